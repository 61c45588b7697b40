#include "hotspot/threads/time_limits.h"

#include "target/procfs.h"

#include <linux/futex.h>
#include <string.h>
#include <time.h>

enum {
    DEPTH = 8,
    SYSCALL_WORDS = 5 /* Its number, and the arguments up to a futex's timeout. */
};

static double unit_of(const struct method *method) {
    static const struct {
        const char *holder, *name;
        double unit;
    } waits[] = {
        {"java.util.concurrent.locks.LockSupport", "parkNanos", 1e-9},
        {"java.lang.VirtualThread", "parkNanos", 1e-9},
        {"java.lang.VirtualThread", "sleepNanos", 1e-9},
        {"java.lang.Thread", "sleepNanos", 1e-9},
        {"java.lang.Thread", "sleep", 1e-3},
        {"java.lang.Thread", "join", 1e-3},
        {"java.lang.Object", "wait", 1e-3},
    };
    for (size_t i = 0; i < COUNT_OF(waits); i++) {
        if (method_is(method, waits[i].holder, waits[i].name))
            return waits[i].unit;
    }
    return 0;
}

/* Compiled code has mostly dropped it, and a native method never shows it. */
static double read_argument(struct locals_reader *reader, const struct java_thread *thread) {
    for (size_t i = 0, depth = 0; i < thread->stack->count && depth < DEPTH; i++) {
        const struct method *method = thread->stack->frames[i].location->method;
        double unit = method ? unit_of(method) : 0;
        struct frame_locals locals = unit ? locals_read(reader, thread, i) : (struct frame_locals){0};
        for (size_t k = 0; k < locals.count; k++) {
            const struct local_value *value = &locals.items[k].value;
            if (locals.items[k].is_argument && value->type == 'J' && value->state == LOCAL_KNOWN &&
                (int64_t)value->bits > 0)
                return (double)value->bits * unit;
        }
        depth += method != NULL;
    }
    return 0;
}

struct futex_deadline {
    struct timespec end;
    bool is_by_calendar;
};

/* The C library waits until a point in time, which lies on the thread's stack. Cached pages may be older than the wait.
 */
static bool read_futex_deadline(struct vm *vm, pid_t target_id, struct futex_deadline *out) {
    struct buffer text = {0}, scratch = {0};
    uint64_t words[SYSCALL_WORDS] = {0};
    char *next = procfs_read(target_id, "syscall", &text) ? buffer_string(&text) : NULL;
    for (size_t i = 0; next && i < SYSCALL_WORDS; i++)
        words[i] = strtoull(next, &next, 0);
    buffer_free(&text);
    int operation = (int)words[2];
    size_t size = sizeof out->end;
    const uint8_t *bytes = (operation & FUTEX_CMD_MASK) == FUTEX_WAIT_BITSET && words[4]
                               ? target_span(vm->target, words[4], &size, &scratch)
                               : NULL;
    bool is_read = bytes && size == sizeof out->end;
    if (is_read)
        memcpy(&out->end, bytes, size);
    out->is_by_calendar = operation & FUTEX_CLOCK_REALTIME;
    buffer_free(&scratch);
    return is_read;
}

/* A thread that is not stopped can wake at any moment and use that place for something else, so it is read twice. */
static double read_time_left(struct vm *vm, pid_t target_id) {
    struct futex_deadline first, second;
    struct timespec now;
    if (!vm->target->is_live || !target_id || !read_futex_deadline(vm, target_id, &first) ||
        !read_futex_deadline(vm, target_id, &second) || first.end.tv_sec != second.end.tv_sec ||
        first.end.tv_nsec != second.end.tv_nsec ||
        clock_gettime(first.is_by_calendar ? CLOCK_REALTIME : CLOCK_MONOTONIC, &now))
        return 0;
    double left =
        (double)first.end.tv_sec - (double)now.tv_sec + ((double)first.end.tv_nsec - (double)now.tv_nsec) / 1e9;
    return MAX_OF(left, 0);
}

double time_limit_read(struct vm *vm, struct locals_reader *locals, const struct java_thread *thread, pid_t target_id) {
    double seconds = read_argument(locals, thread);
    /* From JDK 24 a virtual thread keeps it, in the unit of its call. */
    if (!seconds && thread->kind == THREAD_VIRTUAL && !thread->partner)
        seconds = (double)object_get(vm, thread->object, "java.lang.VirtualThread.timeout") *
                  (thread->status == STATUS_IN_TIMED_WAIT ? 1e-3 : 1e-9);
    return seconds ? seconds : read_time_left(vm, target_id);
}
