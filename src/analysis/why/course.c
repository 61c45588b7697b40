#include "analysis/why/course.h"

#include "analysis/waits/frames.h"
#include "analysis/waits/occupation.h"

static const double LEAST_CORES = 0.05;

struct track {
    const struct java_thread *last;
    size_t seen;
    bool has_moved, has_left_call;
    double cores;
    bool is_measured;
};

/* Locations are kept once in a series, so equal stacks are one. */
static bool have_same_methods(const struct stack *a, const struct stack *b) {
    for (size_t i = 0; i < a->count && a->count == b->count; i++) {
        if (a->frames[i].location->method != b->frames[i].location->method)
            return false;
    }
    return a->count == b->count;
}

static void follow(struct track *track, const struct dated_dump *earlier, const struct java_thread *before,
                   const struct dated_dump *last) {
    const struct java_thread *after = track->last;
    double old = dated_dump_cpu_seconds(earlier, before), new = dated_dump_cpu_seconds(last, after);
    bool has_times = old >= 0 && new >= 0;
    track->seen++;
    /* One of the threads that wait for a monitor wakes now and then to look at it. */
    track->has_moved |=
        before->stack != after->stack || before->status != after->status ||
        (has_times && new - old > (after->status == STATUS_BLOCKED ? 1e-3 * (last->seconds - earlier->seconds) : 0));
    track->has_left_call |= before->status != STATUS_RUNNABLE || !have_same_methods(before->stack, after->stack);
    if (has_times && !track->is_measured && last->seconds > earlier->seconds) {
        track->cores = (new - old) / (last->seconds - earlier->seconds);
        track->is_measured = true;
    }
}

static int compare_burners(const void *a, const void *b) {
    const struct burner *first = a, *second = b;
    return COMPARE(second->cores, first->cores) ?: COMPARE(first->thread->id, second->thread->id);
}

static void follow_all(const struct dump_series *series, const struct map *by_id) {
    const struct dated_dump *last = VECTOR_LAST(&series->dumps);
    for (const struct dated_dump *earlier = series->dumps.items; earlier < last; earlier++) {
        VECTOR_EACH (thread, &earlier->dump.threads) {
            struct track *track = map_get(by_id, thread->id);
            if (track)
                follow(track, earlier, thread, last);
        }
        VECTOR_EACH (thread, &earlier->own_threads) {
            struct track *track = map_get(by_id, ~(uint64_t)thread->native_id);
            if (track)
                follow(track, earlier, thread, last);
        }
    }
}

void course_build(const struct dump_series *series, const struct wait_graph *graph, struct course *out) {
    const struct dated_dump *last = VECTOR_LAST(&series->dumps);
    VECTOR(struct track) tracks = {0};
    struct map by_id = {0};
    thread_list unmoved = {0};
    *out = (struct course){.dumps = series->dumps.count, .seconds = last->seconds};
    VECTOR_EACH (thread, &graph->dump->threads)
        VECTOR_PUSH(&tracks, {.last = thread});
    VECTOR_EACH (thread, &last->own_threads) /* The collector's can be what burns. */
        VECTOR_PUSH(&tracks, {.last = thread});
    VECTOR_EACH (track, &tracks)
        map_put(&by_id,
                track->last->kind == THREAD_NATIVE ? ~(uint64_t)track->last->native_id : (uint64_t)track->last->id,
                track);
    follow_all(series, &by_id);
    VECTOR_EACH (track, &tracks) {
        const struct java_thread *thread = track->last;
        bool is_in_all = track->seen + 1 == out->dumps;
        out->has_cpu_times |= track->is_measured;
        if (track->cores >= LEAST_CORES)
            VECTOR_PUSH(&out->burners, {thread, track->cores,
                                        is_in_all && !track->has_left_call && thread->status == STATUS_RUNNABLE &&
                                            thread_is_under_way(thread)});
        if (is_in_all && !track->has_moved && thread->stack->count && !wait_of(graph, thread)->is_idle &&
            (wait_of(graph, thread)->thing || thread_occupation(thread) != OCCUPATION_IDLE))
            VECTOR_PUSH(&unmoved, thread);
    }
    VECTOR_SORT(&out->burners, compare_burners);
    stack_groups_build(&unmoved, GROUP_BY_PLACE, &out->unmoved);
    stack_groups_rank(&out->unmoved);
    VECTOR_FREE(&unmoved);
    VECTOR_FREE(&tracks);
    map_free(&by_id);
}

void course_free(struct course *course) {
    stack_groups_free(&course->unmoved);
    VECTOR_FREE(&course->burners);
    VECTOR_FREE(&course->lines);
}
