#include "analysis/phrases.h"

#include "analysis/waits/application.h"
#include "analysis/waits/frames.h"
#include "analysis/wording.h"
#include "base/cstring.h"
#include "base/text.h"

const char *phrase_shortened(struct arena *arena, const char *text, size_t limit) {
    if (strnlen(text, limit + 1) <= limit)
        return text;
    while (limit && (text[limit] & 0xc0) == 0x80)
        limit--;
    return arena_printf(arena, "%.*s...", (int)limit, text);
}

const char *phrase_number(struct arena *arena, size_t count) {
    return count < 1000 ? arena_printf(arena, "%zu", count)
                        : arena_printf(arena, "%s,%03zu", phrase_number(arena, count / 1000), count % 1000);
}

const char *phrase_count(struct arena *arena, size_t count, const char *noun) {
    return arena_printf(arena, "%s %s%s", phrase_number(arena, count), noun, count == 1 ? "" : "s");
}

const char *phrase_all(struct arena *arena, size_t count, const char *noun) {
    return count == 2 ? arena_printf(arena, "Both %ss", noun)
                      : arena_printf(arena, "All %s", phrase_count(arena, count, noun));
}

const char *phrase_size(struct arena *arena, uint64_t bytes) {
    struct buffer text = {0};
    text_add_size(&text, bytes);
    const char *copy = arena_copy_text(arena, text.data, text.length);
    buffer_free(&text);
    return copy;
}

const char *phrase_thread(struct arena *arena, const struct java_thread *thread) {
    if (*thread->name)
        return arena_printf(arena, "\"%s\"", phrase_shortened(arena, thread->name, LONGEST_SHOWN_NAME));
    return arena_printf(arena, "%sthread #%lld", thread->kind == THREAD_VIRTUAL ? "virtual " : "",
                        (long long)thread->id);
}

const char *phrase_ended_owner(struct arena *arena, const struct thing *thing) {
    return *thing->ended_owner
               ? arena_printf(arena, "\"%s\"", phrase_shortened(arena, thing->ended_owner, LONGEST_SHOWN_NAME))
               : "A thread";
}

const char *phrase_simple_name(const struct klass *klass) {
    const char *dot = strrchr(klass->name, '.');
    return dot && klass->name[0] != '[' ? dot + 1 : klass->name;
}

const char *phrase_location(struct arena *arena, const struct location *location) {
    const struct method *method = location->method;
    if (location->kind == LOCATION_STUB)
        return arena_printf(arena, "the JVM's generated code (%s)", location->symbol);
    if (location->kind == LOCATION_NATIVE && !location->library)
        return arena_printf(arena, "unknown code at 0x%llx", (unsigned long long)location->pc);
    if (location->kind == LOCATION_NATIVE && !location->symbol)
        return arena_printf(arena, "%s+0x%llx", location->library, (unsigned long long)location->offset);
    if (location->kind == LOCATION_NATIVE)
        return arena_printf(arena, "%.*s (%s)", (int)strcspn(location->symbol, "("), location->symbol,
                            location->library);
    if (!method->source_file || location->line < 0)
        return arena_printf(arena, "%s.%s", phrase_simple_name(method->holder), method->name);
    return arena_printf(arena, "%s.%s (%s:%d)", phrase_simple_name(method->holder), method->name, method->source_file,
                        location->line);
}

static const char *with_article(struct arena *arena, const char *name, size_t length) {
    return arena_printf(arena, "%s %.*s", *name && strchr("AEIO", *name) ? "an" : "a", (int)length, name);
}

/* The synchronizers of the JDK are inner classes of the locks that people know. */
const char *phrase_instance(struct arena *arena, const struct klass *klass) {
    const char *name = phrase_simple_name(klass);
    if (string_ends_with(name, "$ConditionObject"))
        return "a Condition";
    if (*name == '[')
        return "an array";
    bool is_inner_part = string_starts_with(klass->name, "java.util.concurrent.") ||
                         (string_starts_with(klass->name, "java.") && string_ends_with(name, "$Lock"));
    return with_article(arena, name, is_inner_part ? strcspn(name, "$") : strlen(name));
}

const char *phrase_thing(struct arena *arena, const struct thing *thing) {
    if (thing->description)
        return thing->description;
    switch (thing->kind) {
    case WAIT_MONITOR:
        return thing->mirrored ? arena_printf(arena, "the monitor of class %s", phrase_simple_name(thing->mirrored))
                               : arena_printf(arena, "the monitor of %s", phrase_instance(arena, thing->klass));
    case WAIT_CLASS:
        return arena_printf(arena, "class %s", phrase_simple_name(thing->klass));
    case WAIT_JOIN:
        return "the end of a thread";
    case WAIT_FUTURE:
        return "the result of a task";
    case WAIT_WORKER:
        return "a task in the queue of an executor";
    case WAIT_CARRIER:
        return "a carrier";
    default:
        return thing->klass ? phrase_instance(arena, thing->klass) : "something unknown";
    }
}

const char *phrase_relation(const struct thing *thing) {
    static const char *const relations[WAIT_KINDS] = {[WAIT_READERS] = "held for reading by",
                                                      [WAIT_WRITER] = "behind the writer",
                                                      [WAIT_CLASS] = "being initialized by",
                                                      [WAIT_FUTURE] = "being run by",
                                                      [WAIT_WORKER] = "served by",
                                                      [WAIT_OUTSIDE] = "served by"};
    return thing->relation ?: relations[thing->kind] ?: "held by";
}

/* With `first` in front. */
static const char *name_threads(struct arena *arena, const thread_list *threads, const struct java_thread *first) {
    const char *name = phrase_thread(arena, first);
    if (threads->count == 2)
        return arena_printf(arena, "%s and %s", name, phrase_thread(arena, threads->items[threads->items[0] == first]));
    return threads->count == 1 ? name
                               : arena_printf(arena, "%s and %s more", name, phrase_number(arena, threads->count - 1));
}

const char *phrase_threads(struct arena *arena, const thread_list *threads) {
    return name_threads(arena, threads, threads->items[0]);
}

const char *phrase_holders(struct arena *arena, const struct thing *thing) {
    return arena_printf(arena, "%s %s", phrase_relation(thing), name_threads(arena, &thing->holders, thing->owner));
}

const char *phrase_wait(struct arena *arena, const struct wait *wait) {
    if (!wait->owner)
        return arena_printf(arena, "waiting for %s", phrase_thing(arena, wait->thing));
    if (wait->kind == WAIT_JOIN)
        return arena_printf(arena, "waiting for %s to end", phrase_thread(arena, wait->owner));
    return arena_printf(arena, "waiting for %s, %s", phrase_thing(arena, wait->thing),
                        phrase_holders(arena, wait->thing));
}

/* By the JDK's frames above the program's own. The first entry that any of them matches counts. */
static const char *name_jdk_work(const struct stack *stack, const struct stack_frame *own) {
    static const struct {
        const char *holder, *method, *phrase;
    } works[] = {
        {"java.lang.Thread", "sleep", "sleeping"},
        {"java.lang.Thread", "join", "waiting for another thread to end"},
        {"java.net.InetAddress", "getAllByName", "looking up a host name"},
        {"java.net.ServerSocket", "accept", "waiting for a connection"},
        {"sun.nio.ch.ServerSocketChannelImpl", "accept", "waiting for a connection"},
        {"java.net.Socket", "connect", "connecting to a server"},
        {"sun.nio.ch.SocketChannelImpl", "connect", "connecting to a server"},
        {"java.net.Socket", "read", "reading from a socket"},
        {"sun.nio.ch.SocketChannelImpl", "read", "reading from a socket"},
        {"java.net.Socket", "write", "writing to a socket"},
        {"sun.nio.ch.SocketChannelImpl", "write", "writing to a socket"},
        {"sun.nio.ch.SelectorImpl", "select", "waiting for network events"},
        {"java.lang.ProcessImpl", "waitFor", "waiting for another process to end"},
        {"java.lang.UNIXProcess", "waitFor", "waiting for another process to end"},
        {"java.io.FileInputStream", "read", "reading from a file or pipe"},
        {"sun.nio.ch.FileChannelImpl", "read", "reading from a file or pipe"},
        {"java.io.FileOutputStream", "write", "writing to a file or pipe"},
        {"sun.nio.ch.FileChannelImpl", "write", "writing to a file or pipe"},
        {"sun.nio.ch.FileChannelImpl", "lock", "waiting for a file's lock"},
        {"java.io.FileInputStream", "open", "opening a file"},
        {"java.io.FileOutputStream", "open", "opening a file"},
        {"sun.nio.ch.FileChannelImpl", "force", "forcing a file to disk"},
        {"java.util.concurrent.ThreadPoolExecutor", "getTask", "idle in its pool"},
        {"java.util.concurrent.ForkJoinPool", "awaitWork", "idle in its pool"},
        {"java.util.concurrent.ForkJoinTask", "", "waiting for a fork-join task"},
    };
    size_t count = own && !location_is_in_jdk(own->location) ? (size_t)(own - stack->frames) : stack->count;
    for (size_t work = 0; work < COUNT_OF(works); work++) {
        for (size_t i = 0; i < count; i++) {
            const struct method *method = stack->frames[i].location->method;
            if (method && string_starts_with(method->name, works[work].method) &&
                string_starts_with(method->holder->name, works[work].holder) &&
                (*works[work].method || strstr(method->name, "waitDone")))
                return works[work].phrase;
        }
    }
    return NULL;
}

static const char *name_state(struct arena *arena, const struct java_thread *thread) {
    const struct stack_frame *top = stack_top_java_frame(thread->stack);
    const struct lock *lock = thread->lock_count && thread->locks[0].klass ? &thread->locks[0] : NULL;
    const char *limit = thread_waits_untimed(thread) ? "with no time limit" : "with a time limit";
    if (lock && lock->kind == LOCK_WAITING)
        return arena_printf(arena, "waiting to be notified on %s %s", phrase_instance(arena, lock->klass), limit);
    if (lock && lock->kind == LOCK_PARKING)
        return arena_printf(arena, "waiting for %s %s", phrase_instance(arena, lock->klass), limit);
    if (lock && lock->kind == LOCK_CLASS_INITIALIZATION)
        return "waiting for a class to be initialized";
    if (thread->status == STATUS_BLOCKED)
        return "waiting for a monitor";
    if (thread->status != STATUS_RUNNABLE)
        return arena_printf(arena, "waiting %s", limit);
    if (thread->kind == THREAD_VIRTUAL && !thread->partner)
        return "waiting for a carrier";
    return !top || top->location->method->access & ACC_NATIVE ? "in native code" : "running";
}

const char *phrase_work(struct arena *arena, const struct java_thread *thread) {
    const char *work = name_jdk_work(thread->stack, stack_own_frame(thread->stack));
    return work ? work : name_state(arena, thread);
}

const char *phrase_activity(struct arena *arena, const struct java_thread *thread) {
    const struct stack_frame *own = stack_blamed_frame(thread->stack);
    const char *work = phrase_work(arena, thread);
    return own ? arena_printf(arena, "%s, in %s", work, phrase_location(arena, own->location)) : work;
}

const char *phrase_span(struct arena *arena, double seconds) {
    if (seconds < 1)
        return arena_printf(arena, "%.0f ms", seconds * 1e3);
    if (seconds < 120)
        return arena_printf(arena, seconds < 10 ? "%.1f s" : "%.0f s", seconds);
    return seconds < 7200 ? arena_printf(arena, "%.0f min", seconds / 60)
                          : arena_printf(arena, "%.0f h", seconds / 3600);
}
