#include "target/sleepers.h"

#include "base/parallel.h"
#include "target/pause/waits.h"
#include "target/procfs.h"

#include <unistd.h>

enum {
    LINE_BYTES = 256
};

/* 0 if the thread has ended or never run, or if the kernel does not count. */
static uint64_t parse_turns(const char *schedstat) {
    const char *last = strrchr(schedstat, ' ');
    return last ? strtoull(last, NULL, 10) : 0;
}

static uint64_t count_turns(const struct sleepers *sleepers, pid_t id, int *file, char line[LINE_BYTES]) {
    return procfs_read_thread(sleepers->folder, id, "schedstat", file, line, LINE_BYTES) ? parse_turns(line) : 0;
}

bool thread_has_run_since(pid_t id, uint64_t turns) {
    struct buffer schedstat = {0};
    bool has_run = !procfs_read(id, "schedstat", &schedstat) || parse_turns(buffer_string(&schedstat)) != turns;
    buffer_free(&schedstat);
    return has_run;
}

bool sleepers_open(struct sleepers *sleepers, struct target *target) {
    char line[LINE_BYTES];
    *sleepers = (struct sleepers){.target = target, .folder = procfs_open_threads(target->process_id)};
    return count_turns(sleepers, target->pid, NULL, line) &&
           procfs_read_thread(sleepers->folder, target->pid, "syscall", NULL, line, sizeof line);
}

void sleepers_close(struct sleepers *sleepers) {
    VECTOR_EACH (sleeper, &sleepers->all) {
        if ((*sleeper)->counts >= 0)
            close((*sleeper)->counts);
    }
    if (sleepers->target && sleepers->folder >= 0)
        close(sleepers->folder);
    VECTOR_FREE(&sleepers->all);
    map_free(&sleepers->by_id);
    map_free(&sleepers->by_inner_id);
    arena_free(&sleepers->arena);
    *sleepers = (struct sleepers){0};
}

static bool shares_ids(const struct sleepers *sleepers) {
    return sleepers->target->inner_id == sleepers->target->process_id;
}

static struct sleeper *add(struct sleepers *sleepers, pid_t id) {
    struct process_status status = {.inner_id = id};
    if (!shares_ids(sleepers) && !procfs_status(id, &status))
        return NULL;
    struct sleeper *sleeper = ARENA_NEW(&sleepers->arena, struct sleeper);
    *sleeper = (struct sleeper){.id = id, .inner_id = status.inner_id, .counts = -1};
    VECTOR_PUSH(&sleepers->all, sleeper);
    map_put(&sleepers->by_id, id, sleeper);
    map_put(&sleepers->by_inner_id, sleeper->inner_id, sleeper);
    return sleeper;
}

void sleepers_list(struct sleepers *sleepers) {
    word_list ids = {0};
    procfs_list_threads(sleepers->target->pid, &ids);
    VECTOR_EACH (id, &ids) {
        if (!map_get(&sleepers->by_id, *id))
            add(sleepers, (pid_t)*id);
    }
    VECTOR_FREE(&ids);
}

struct sleeper *sleepers_find(struct sleepers *sleepers, pid_t inner_id) {
    struct sleeper *known = map_get(&sleepers->by_inner_id, inner_id);
    if (known || inner_id <= 0)
        return known;
    if (shares_ids(sleepers))
        return add(sleepers, inner_id);
    sleepers_list(sleepers);
    return map_get(&sleepers->by_inner_id, inner_id);
}

static bool would_notice_stop(const struct sleepers *sleepers, char *line) {
    struct system_call call = {.number = strtol(line, &line, 10)};
    for (size_t i = 0; i < COUNT_OF(call.arguments); i++)
        call.arguments[i] = strtoull(line, &line, 16);
    enum wait_kind kind = wait_kind_of(&call);
    return kind != WAIT_GOES_ON && (kind != WAIT_CAN_RESTART || !sleepers->target->arch->restart_call);
}

bool sleeper_look(struct sleepers *sleepers, struct sleeper *sleeper) {
    char line[LINE_BYTES];
    sleeper->turns = count_turns(sleepers, sleeper->id, &sleeper->counts, line);
    sleeper->cpu_seconds = sleeper->turns ? (double)strtoull(line, NULL, 10) / 1e9 : 0;
    /* The kernel gives this only for a thread that is off its CPU: the call and its arguments, if any, sp and pc. */
    sleeper->has_ended = !procfs_read_thread(sleepers->folder, sleeper->id, "syscall", NULL, line, sizeof line);
    char *last = strrchr(line, ' ');
    sleeper->is_asleep = last && sleeper->turns;
    sleeper->would_notice_stop = last && would_notice_stop(sleepers, line);
    if (!sleeper->is_asleep)
        return false;
    sleeper->pc = strtoull(last, NULL, 16);
    *last = '\0';
    sleeper->sp = strtoull(strrchr(line, ' ') ?: "", NULL, 16);
    sleeper->has_ended = !sleeper->sp; /* A first thread that has exited stays listed. */
    return sleeper->is_asleep = sleeper->sp;
}

struct looks {
    struct sleepers *sleepers;
    const sleeper_list *due;
};

static void look_at_one(void *context, size_t worker UNUSED, size_t number) {
    const struct looks *looks = context;
    sleeper_look(looks->sleepers, looks->due->items[number]);
}

void sleepers_look(struct sleepers *sleepers, const sleeper_list *due) {
    parallel_for(procfs_workers(due->count), due->count, look_at_one, &(struct looks){sleepers, due});
}

bool sleeper_has_slept(const struct sleepers *sleepers, const struct sleeper *sleeper) {
    char line[LINE_BYTES];
    int file = sleeper->counts;
    return sleeper->is_asleep && count_turns(sleepers, sleeper->id, file < 0 ? NULL : &file, line) == sleeper->turns;
}

struct os_thread sleeper_describe(const struct sleepers *sleepers, const struct sleeper *sleeper) {
    struct os_thread thread = {.id = sleeper->id,
                               .inner_id = sleeper->inner_id,
                               .has_registers = sleeper->is_asleep,
                               .is_unstopped = true,
                               .turns = sleeper->turns,
                               .cpu_seconds = sleeper->cpu_seconds};
    if (sleeper->is_asleep) {
        thread.registers.pc = sleeper->pc;
        register_set(&thread.registers, sleepers->target->arch->sp_register, sleeper->sp);
    }
    return thread;
}
