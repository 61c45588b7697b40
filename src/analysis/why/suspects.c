#include "analysis/why/suspects.h"

#include "analysis/waits/frames.h"
#include "base/cstring.h"

enum {
    /* One of the threads that wait for a monitor wakes to look at it: soon at first, and then each second. */
    WAKEUPS_OF_MONITOR = 6,
    OWN_CODE_DEPTH = 4
};

static const double LONGEST_BACK_OFF_SECONDS = 10;
static const double RETRY_SHARE = 0.4; /* Of the longest watch. */

struct reader {
    struct inspector *inspector;
    const struct wait_graph *graph;
};

/* `awaited` may be NULL. */
static void add_member(struct reader *reader, struct suspect *suspect, const struct java_thread *thread,
                       const struct lock *awaited) {
    struct suspect_member member = {.id = thread->id,
                                    .is_timed = wait_of(reader->graph, thread)->is_timed,
                                    .has_lock_watch = awaited,
                                    .mark = reader->inspector->mark_wait(reader->inspector, thread),
                                    .watch = awaited ? reader->inspector->start_lock_watch(reader->inspector, awaited)
                                                     : (struct lock_watch){0}};
    VECTOR_PUSH(&suspect->members, member);
    suspect->threads += hash_word(thread->id);
    suspect->places += stack_hash_of_place(thread->stack);
    suspect->waits_long &= !member.is_timed || member.mark.timeout > LONGEST_BACK_OFF_SECONDS;
}

bool cycle_is_watchable(const struct wait_graph *graph, const struct java_thread *first) {
    const struct java_thread *member = first;
    do {
        const struct thing *thing = wait_of(graph, member)->thing;
        if (thing->kind > WAIT_FUTURE || thing->is_open || thing->holders.count > 1)
            return false;
        member = thing->owner;
    } while (member != first);
    return true;
}

static void read_circle(struct reader *reader, const struct java_thread *first, struct suspects *out) {
    const struct java_thread *member = first;
    bool needs_owner = true;
    do {
        needs_owner &= wait_of(reader->graph, member)->needs_owner;
        member = wait_of(reader->graph, member)->owner;
    } while (member != first);
    if (needs_owner || !cycle_is_watchable(reader->graph, first))
        return;
    struct suspect suspect = {.thread = first, .waits_long = true};
    do {
        const struct wait *wait = wait_of(reader->graph, member);
        bool is_watchable = wait_is_for_lock(wait) || wait->kind == WAIT_FUTURE;
        add_member(reader, &suspect, member, is_watchable ? thread_awaited_lock(member) : NULL);
        member = wait->owner;
    } while (member != first);
    VECTOR_PUSH(&out->all, suspect);
}

static bool runs_code_of(const struct java_thread *thread, const struct klass *klass) {
    size_t length = strlen(klass->name);
    for (size_t i = 0; i < MIN_OF(thread->stack->count, OWN_CODE_DEPTH); i++) {
        const struct method *method = thread->stack->frames[i].location->method;
        if (method && string_starts_with(method->holder->name, klass->name) && method->holder->name[length] == '$')
            return true;
    }
    return false;
}

static void read_initializer(struct reader *reader, const struct java_thread *end, struct suspects *out) {
    struct suspect suspect = {.thread = end, .is_initializer = true};
    const struct lock *awaited = NULL;
    for (const struct java_thread *each = wait_of(reader->graph, end)->first_behind; each;
         each = wait_of(reader->graph, each)->next_behind) {
        const struct wait *wait = wait_of(reader->graph, each);
        if (wait->kind != WAIT_CLASS)
            continue;
        awaited = awaited ? awaited : thread_awaited_lock(each);
        suspect.holds_up_own_code |= runs_code_of(each, wait->thing->klass);
    }
    if (!awaited)
        return;
    add_member(reader, &suspect, end, awaited);
    VECTOR_PUSH(&out->all, suspect);
}

void suspects_read(struct inspector *inspector, const struct wait_graph *graph, struct suspects *out) {
    struct reader reader = {.inspector = inspector, .graph = graph};
    *out = (struct suspects){0};
    if (!inspector->mark_wait)
        return;
    VECTOR_EACH (first, &graph->cycles)
        read_circle(&reader, *first, out);
    VECTOR_EACH (thread, &graph->dump->threads) {
        const struct wait *wait = wait_of(graph, thread);
        if (wait->first_behind && !wait->owner && (thread->status == STATUS_PARKED || thread->status == STATUS_IN_WAIT))
            read_initializer(&reader, thread, out);
    }
    VECTOR_EACH (suspect, &out->all)
        map_put(&out->by_thread, (uintptr_t)suspect->thread, suspect);
}

static bool has_changed(const struct suspect *suspect, bool for_sure) {
    VECTOR_EACH (member, &suspect->members) {
        if (for_sure ? member->watch.is_change_sure : member->watch.has_changed)
            return true;
    }
    return false;
}

/* Whether watching on could show it to end by itself. */
static bool may_yet_pass(struct probe *probe, const struct suspect *suspect, double elapsed, double limit) {
    if (has_changed(suspect, false))
        return false;
    if (suspect->is_initializer)
        return !suspect->holds_up_own_code;
    VECTOR_EACH (member, &suspect->members) {
        const struct wait_mark *mark = &member->mark;
        if (!member->is_timed || mark->timeout >= limit)
            continue;
        /* Threads that back off in step can fail many times in a row. What follows a timeout takes a moment too. */
        if (elapsed < limit * RETRY_SHARE || elapsed < 1.2 * mark->timeout ||
            (!mark->timeout && probe->count_wakeups(probe, mark->target_id) <= mark->wakeups + mark->was_stopped))
            return true;
    }
    return false;
}

bool suspects_sample(struct suspects *suspects, struct probe *probe) {
    bool is_open = false;
    VECTOR_EACH (suspect, &suspects->all) {
        if (has_changed(suspect, true))
            continue;
        VECTOR_EACH (member, &suspect->members) {
            if (member->has_lock_watch)
                probe->update_lock_watch(probe, &member->watch);
        }
        is_open = true;
    }
    return is_open;
}

bool suspects_may_yet_pass(const struct suspects *suspects, struct probe *probe, double elapsed, double limit) {
    VECTOR_EACH (suspect, &suspects->all) {
        if (may_yet_pass(probe, suspect, elapsed, limit))
            return true;
    }
    return false;
}

/* Of a suspect that both looks show, with its members in any order. */
static enum verdict compare(const struct suspect *before, const struct suspect *after, double seconds) {
    struct map by_id = {0};
    VECTOR_EACH (member, &after->members)
        map_put(&by_id, member->id, member);
    bool has_passed = false, is_renewed = false, is_unclear = false, was_blind = false, has_locks = false;
    VECTOR_EACH (old, &before->members) {
        const struct suspect_member *new = map_get(&by_id, old->id) ?: old;
        bool has_moved = old->watch.address != new->watch.address;
        /* A thread sleeps again after one stop, and for the next. */
        int64_t wakeups =
            (int64_t)(new->mark.wakeups - old->mark.wakeups) - old->mark.was_stopped - new->mark.was_stopped;
        has_passed |= old->watch.is_change_sure || (old->watch.has_changed && !has_moved);
        was_blind |= has_moved || old->watch.has_had_new_head;
        has_locks |= old->has_lock_watch && old->watch.kind != LOCK_CLASS_INITIALIZATION;
        bool has_run_out = old->mark.timeout && old->mark.timeout < seconds;
        if (old->is_timed && old->mark.deadline && old->mark.deadline == new->mark.deadline)
            is_unclear |= has_run_out; /* Then it only waits for a CPU. */
        else if (old->is_timed)
            is_renewed |= old->mark.deadline || has_run_out;
        else if (before->is_initializer)
            is_unclear |= !before->holds_up_own_code && wakeups > 0;
        else /* It may have had its lock for too short a time to be seen. */
            is_unclear |= old->watch.kind != LOCK_PARKING && (double)wakeups > WAKEUPS_OF_MONITOR + seconds;
    }
    map_free(&by_id);
    if (has_passed)
        return VERDICT_PASSES;
    if (is_unclear || (is_renewed && (was_blind || !has_locks)))
        return VERDICT_UNKNOWN;
    return is_renewed ? VERDICT_RETRIED : VERDICT_SAME_WAIT;
}

/* A thread that keeps its lock and tries again and again is not always in its wait. */
static enum verdict judge_vanished(const struct suspect *suspect, const struct map *living) {
    bool has_ended = suspect->is_initializer;
    VECTOR_EACH (member, &suspect->members)
        has_ended |= !map_get(living, member->id);
    return has_ended || has_changed(suspect, false) ? VERDICT_PASSES : VERDICT_UNKNOWN;
}

void suspects_judge(struct suspects *earlier, struct suspects *later, const struct thread_dump *dump) {
    struct map by_threads = {0}, passing = {0}, living = {0};
    VECTOR_EACH (suspect, &later->all)
        map_put(&by_threads, suspect->threads, suspect);
    VECTOR_EACH (thread, &dump->threads) {
        if (earlier->all.count)
            map_put(&living, thread->id, thread);
    }
    VECTOR_EACH (before, &earlier->all) {
        struct suspect *after = map_get(&by_threads, before->threads);
        before->verdict = after ? compare(before, after, earlier->watched_seconds) : judge_vanished(before, &living);
        before->is_seen_again = after;
        if (after)
            after->verdict = before->verdict;
        if (before->verdict == VERDICT_PASSES)
            map_put(&passing, before->places, before);
    }
    /* Other threads have come to where some were seen to get on. */
    VECTOR_EACH (suspect, &later->all) {
        if (suspect->verdict == VERDICT_NONE_YET)
            suspect->verdict = map_get(&passing, suspect->places) ? VERDICT_PASSES : VERDICT_UNKNOWN;
    }
    map_free(&by_threads);
    map_free(&passing);
    map_free(&living);
}

struct suspect *suspect_of(const struct suspects *suspects, const struct java_thread *thread) {
    return map_get(&suspects->by_thread, (uintptr_t)thread);
}

void suspects_free(struct suspects *suspects) {
    VECTOR_EACH (suspect, &suspects->all)
        VECTOR_FREE(&suspect->members);
    VECTOR_FREE(&suspects->all);
    map_free(&suspects->by_thread);
}
