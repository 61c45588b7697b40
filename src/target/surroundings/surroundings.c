#include "base/clock.h"
#include "target/facts.h"
#include "target/limits.h"
#include "target/procfs.h"
#include "target/surroundings/private.h"

#include <stdio.h>

enum {
    MANY_THREADS = 200
};

static void read_times(const struct target *process, struct surroundings *out) {
    word_list threads = {0};
    struct buffer file = {0};
    procfs_list_threads(process->process_id, &threads);
    VECTOR_EACH (thread, &threads) {
        char name[48];
        snprintf(name, sizeof name, "task/%d/schedstat", (pid_t)*thread);
        if (procfs_read(process->process_id, name, &file))
            VECTOR_PUSH(&out->times, {(int64_t)*thread, strtoll(buffer_string(&file), NULL, 10) / 1000,
                                      target_thread_name(process, (pid_t)*thread, &out->texts) ?: ""});
    }
    buffer_free(&file);
    VECTOR_FREE(&threads);
}

static void read_ages(pid_t process, struct surroundings *out) {
    word_list threads = {0};
    procfs_list_threads(process, &threads);
    for (size_t i = 0; threads.count >= MANY_THREADS && i < threads.count; i++) {
        double age = procfs_thread_age_seconds(process, (pid_t)threads.items[i]);
        if (age >= 0)
            VECTOR_PUSH(&out->ages, {(int64_t)threads.items[i], (int64_t)(age * 1e3)});
    }
    VECTOR_FREE(&threads);
}

static void read_process(const struct target *process, struct surroundings *out) {
    out->survey = (struct surroundings_survey){process->process_id, (int64_t)(clock_seconds() * 1e3), true,
                                               (int64_t)(clock_calendar_seconds() * 1e3)};
    if (limit_is_set(out->limits.cpu_throttled_periods) && out->limits.cpu_throttled_periods)
        read_times(process, out);
    out->is_known = descriptors_read(process->process_id, process->pid, NULL, out);
    if (!out->is_known)
        return;
    read_ages(process->process_id, out);
    descriptors_read_watched(process->pid, out);
    calls_read(process->process_id, false, out);
    neighbours_add_descendants(out);
    calls_read_lock_holders(out);
    sockets_read(process->pid, out);
    surroundings_sort(out);
    neighbours_add_peers(out);
}

bool surroundings_describe(const struct target *process, struct buffer *out) {
    struct surroundings surroundings;
    target_read_surroundings(process, &surroundings);
    surroundings_write(&surroundings, out);
    surroundings_free(&surroundings);
    return surroundings.is_known;
}

void target_read_surroundings(const struct target *target, struct surroundings *out) {
    *out = (struct surroundings){.limits = target_read_limits(target)};
    struct buffer text = {0};
    if (target->is_live)
        read_process(target, out);
    else if (target_read_fact(target, FACT_SURROUNDINGS, &text))
        surroundings_parse(buffer_string(&text), out);
    buffer_free(&text);
    surroundings_sort(out);
}
