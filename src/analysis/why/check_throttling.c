/* A cgroup that runs out of its CPU quota stops all threads for the rest of each period. */
#include "analysis/why/examination.h"

enum {
    FEWEST_PERIODS = 3,
    PERIODS_BEYOND_START = 600, /* Any JVM is throttled while it starts. */
    SHOWN_USERS = 3
};

/* Between two looks, or in the whole life of the cgroup. */
struct usage {
    uint64_t periods, throttled;
    VECTOR(struct thread_time) times; /* The most first. */
    int64_t total_us;
};

static int compare_times(const void *a, const void *b) {
    return COMPARE(((const struct thread_time *)b)->cpu_us, ((const struct thread_time *)a)->cpu_us);
}

static struct usage usage_since(const struct surroundings *now, const struct surroundings *before) {
    struct usage usage = {.periods = now->limits.cpu_periods, .throttled = now->limits.cpu_throttled_periods};
    if (before) {
        usage.periods = LESS_BY(usage.periods, before->limits.cpu_periods);
        usage.throttled = LESS_BY(usage.throttled, before->limits.cpu_throttled_periods);
    }
    VECTOR_EACH (time, &now->times) {
        const struct thread_time *earlier = before ? surroundings_time(before, time->thread) : NULL;
        int64_t used = time->cpu_us - (earlier ? earlier->cpu_us : 0);
        if (used > 0 && used < INT64_MAX - usage.total_us) {
            VECTOR_PUSH(&usage.times, {time->thread, used, time->name});
            usage.total_us += used;
        }
    }
    VECTOR_SORT(&usage.times, compare_times);
    return usage;
}

static const struct java_thread *thread_on(const struct thread_dump *dump, int64_t target_id) {
    VECTOR_EACH (thread, &dump->threads) {
        if (thread->target_id == target_id)
            return thread->kind == THREAD_PLATFORM && thread->partner ? thread->partner : thread;
    }
    return NULL;
}

static void word_finding(struct examination *examination, struct finding *finding, const struct usage *usage,
                         const char *span) {
    struct arena *arena = examination->arena;
    const struct observation *seen = &examination->diagnosis->seen;
    const struct process_limits *limits = &examination->diagnosis->surroundings.limits;
    double allowed_us = (double)usage->periods * (double)limits->cpu_quota_us;
    finding->title = arena_printf(arena, "The cgroup's quota of %.2g CPUs throttles the JVM, in %llu of %llu periods",
                                  (double)limits->cpu_quota_us / (double)limits->cpu_period_us,
                                  (unsigned long long)usage->throttled, (unsigned long long)usage->periods);
    const char *users = "";
    for (size_t i = 0; i < MIN_OF(usage->times.count, SHOWN_USERS); i++) {
        const struct thread_time *time = &usage->times.items[i];
        const struct java_thread *thread = thread_on(&seen->dump, time->thread);
        double percent = 100 * (double)time->cpu_us / MAX_OF(allowed_us, (double)usage->total_us);
        if (i && percent < 5)
            break;
        users = arena_printf(arena, "%s%s%.0f%% went to %s", users, i ? ", " : " Of the quota, ", percent,
                             thread ? phrase_thread(arena, thread) : arena_printf(arena, "\"%s\"", time->name));
        if (thread && thread->kind != THREAD_NATIVE && thread->stack->count)
            finding_add_thread(finding, thread, arena_printf(arena, "uses %.0f%% of the quota", percent));
    }
    finding->explanation = arena_printf(
        arena,
        "That is %s. Once the quota is used up, every thread stands still for the rest of a period of %llu ms.%s%s%s",
        span, (unsigned long long)limits->cpu_period_us / 1000, users, *users ? "." : "",
        *users && (double)usage->total_us < allowed_us / 2
            ? " Most went to other processes of the cgroup, or to threads that have ended."
            : "");
    finding_advise(examination->diagnosis, finding, "Raise the CPU limit, or see what uses the time.", "profile %s");
}

void check_throttling(struct examination *examination, const struct diagnosis *earlier) {
    struct diagnosis *diagnosis = examination->diagnosis;
    const struct surroundings *now = &diagnosis->surroundings;
    const struct process_limits *limits = &now->limits;
    if (limits->cpu_quota_us == LIMIT_NONE) {
        check_note(diagnosis, FINDING_CPU_THROTTLING, CHECK_NOT_APPLICABLE, "there is no quota");
        return;
    }
    if (!limit_is_set(limits->cpu_quota_us) || !limit_is_set(limits->cpu_throttled_periods) || !limits->cpu_period_us) {
        check_note(diagnosis, FINDING_CPU_THROTTLING, CHECK_NOT_DONE,
                   now->is_known ? "the process's cgroup cannot be seen"
                                 : "only a process or a capture tells its cgroup");
        return;
    }
    struct usage usage = usage_since(now, earlier ? &earlier->surroundings : NULL);
    const char *span = earlier ? "between two snapshots" : "since the cgroup was made";
    /* Periods in which nothing runs are not counted, so a burst in an idle cgroup must not look like all the time. */
    double all_periods = earlier ? MAX_OF((double)(now->survey.clock_ms - earlier->surroundings.survey.clock_ms) * 1e3 /
                                              (double)limits->cpu_period_us,
                                          (double)usage.periods)
                                 : (double)usage.periods;
    bool is_mostly = (double)usage.throttled >= all_periods / 2 && usage.throttled;
    bool is_telling = earlier ? usage.throttled >= FEWEST_PERIODS : usage.periods >= PERIODS_BEYOND_START;
    struct finding seen = {
        .kind = FINDING_CPU_THROTTLING, .certainty = earlier ? UNCHANGED : SEEN_ONCE, .is_judged = true};
    struct finding *finding = is_mostly && is_telling ? finding_begin(examination, seen) : NULL;
    if (finding)
        word_finding(examination, finding, &usage, span);
    else
        check_note(diagnosis, FINDING_CPU_THROTTLING, is_mostly ? CHECK_PARTLY_DONE : CHECK_CLEAR,
                   arena_printf(examination->arena, "%llu of %.0f periods throttled %s",
                                (unsigned long long)usage.throttled, all_periods, span));
    diagnosis->wants_time |= !earlier && usage.throttled;
    VECTOR_FREE(&usage.times);
}
