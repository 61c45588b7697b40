#include "analysis/waits/motion.h"

#include "analysis/waits/counters.h"
#include "analysis/waits/executors/executors.h"
#include "analysis/waits/frames.h"
#include "base/cstring.h"
#include "base/words.h"

enum {
    MOST_MARKED = 1000,
    MARKED_WAITERS = 4,
    MARKED_IN_LINE = 200, /* At a queue or a semaphore, any one of the waiters may be the only one that is served. */
    MARKED_HOLDERS = 8,
    WAKEUPS_OF_ONE_ROUND = 3, /* A thread that hands something over may wait for a lock or two on its way. */
    WAITING_FRAMES = 12,      /* They hold the node with which a thread queues, which is new in each wait. */
};

struct marker {
    struct wait_graph *graph;
    struct inspector *inspector;
    size_t count;
};

static void mark(struct marker *marker, const struct java_thread *thread) {
    struct inspector *inspector = marker->inspector;
    struct wait *wait = wait_of(marker->graph, thread);
    if (wait->is_marked || marker->count == MOST_MARKED)
        return;
    marker->count++;
    wait->is_marked = true;
    wait->mark = inspector->mark_wait(inspector, thread);
    if (thread_waits_timed(thread) && !wait->owner && !wait_is_long(wait))
        wait->counters = thread_hash_counters(inspector, thread);
    wait->is_endless =
        (thread->status == STATUS_SLEEPING || thread_is_yielding(thread)) && thread_polls_endlessly(inspector, thread);
    frame_object_list held = {0};
    /* Where wakeups are not counted, two looks without objects would seem to show the same wait. */
    if (thread->status != STATUS_RUNNABLE && inspector->list_frame_objects &&
        !inspector->list_frame_objects(inspector, thread, WAITING_FRAMES, &held))
        wait->mark.is_place_only |= thread->kind == THREAD_VIRTUAL && !thread->partner;
    VECTOR_EACH (each, &held)
        wait->held_objects = hash_word(wait->held_objects + each->object);
    VECTOR_FREE(&held);
}

static bool matters(const struct wait_graph *graph, const struct thing *thing) {
    const struct wait *first = thing->waiters.count ? wait_of(graph, thing->waiters.items[0]) : NULL;
    return thing->backlog || thing->is_suspect || thing_is_outlined_executor(thing) || thing->wants_heap ||
           thing_is_dead(thing) ||
           (first && (first->is_in_cycle || first->first_behind || thing->is_bottleneck ||
                      (!first->is_idle && (thing->waiters.count > 1 || thing->holders.count))));
}

static void mark_thing(struct marker *marker, const struct thing *thing) {
    bool is_line = thing->kind == WAIT_SIGNAL && thing->is_bottleneck && !thing->has_progress;
    /* From both ends: where waits time out, the newest are the likeliest to be there still. */
    for (size_t i = 0; i < MIN_OF(thing->waiters.count, is_line ? MARKED_IN_LINE : MARKED_WAITERS); i++)
        mark(marker, thing->waiters.items[i % 2 ? thing->waiters.count - 1 - i / 2 : i / 2]);
    for (size_t i = 0; i < MIN_OF(thing->holders.count, MARKED_HOLDERS); i++)
        mark(marker, wait_graph_end(marker->graph, thing->holders.items[i]));
    if (thing->owner)
        mark(marker, wait_graph_end(marker->graph, thing->owner));
}

void motion_mark_threads(struct wait_graph *graph, struct inspector *inspector, const thread_list *threads) {
    struct marker marker = {.graph = graph, .inspector = inspector};
    for (size_t i = 0; inspector->mark_wait && i < threads->count; i++)
        mark(&marker, threads->items[i]);
}

void motion_mark(struct wait_graph *graph, struct inspector *inspector) {
    struct marker marker = {.graph = graph, .inspector = inspector};
    for (int round = 0; inspector->mark_wait && round < 2; round++) {
        VECTOR_EACH (each, &graph->things) {
            const struct thing *thing = *each;
            bool is_urgent = thing->is_bottleneck || thing->is_suspect || thing->wants_heap;
            if (is_urgent == !round && matters(graph, thing))
                mark_thing(&marker, thing);
        }
    }
}

static bool is_at_same_place(const struct java_thread *before, const struct java_thread *after) {
    return before->status == after->status && before->stack->count == after->stack->count &&
           stack_hash_of_place(before->stack) == stack_hash_of_place(after->stack);
}

static enum motion compare_marks(const struct java_thread *thread, const struct wait *before,
                                 const struct wait *after) {
    const struct wait_mark *old = &before->mark, *new = &after->mark;
    if (old->is_place_only || new->is_place_only)
        return MOTION_UNKNOWN;
    /* One of the threads that wait for a monitor wakes now and then to look at it. */
    if (thread->status == STATUS_BLOCKED)
        return MOTION_STILL;
    if (thread_waits_timed(thread) && old->deadline && new->deadline)
        return old->deadline == new->deadline ? MOTION_STILL : MOTION_MOVED;
    bool is_counted = old->target_id && old->target_id == new->target_id;
    bool holds_the_same = before->held_objects == after->held_objects;
    if ((is_counted && new->wakeups - old->wakeups > (uint64_t)old->was_stopped + new->was_stopped) ||
        (!holds_the_same && old->epoch && old->epoch == new->epoch))
        return MOTION_MOVED;
    if (thread->status == STATUS_RUNNABLE)
        return old->is_in_kernel && new->is_in_kernel ? MOTION_STILL : MOTION_UNKNOWN;
    return is_counted || holds_the_same ? MOTION_STILL : MOTION_UNKNOWN;
}

/*
 * Objects and wakeups are read a moment after the stack. If the thread woke only in that moment, what it did then
 * shows in neither look. Where wakeups are not counted, only a sleep shorter than the watch must have ended before.
 */
static bool is_repeating(const struct wait *before, const struct wait *after, double seconds) {
    const struct wait_mark *old = &before->mark, *new = &after->mark;
    bool is_counted = old->target_id && old->target_id == new->target_id;
    uint64_t unseen =
        (uint64_t)old->was_stopped + new->was_stopped + WAKEUPS_OF_ONE_ROUND *(old->has_woken + new->has_woken);
    return before->counters == after->counters &&
           (is_counted ? new->wakeups - old->wakeups > unseen : old->timeout <= seconds);
}

struct comparison {
    const struct wait_graph *earlier;
    struct wait_graph *later;
    struct map earlier_by_id, later_by_id, earlier_by_key, earlier_by_object;
};

static void index_threads(const struct wait_graph *graph, struct map *out) {
    VECTOR_EACH (thread, &graph->dump->threads) {
        if (thread_has_id(thread))
            map_put(out, thread->id, thread);
    }
}

static void index_things(const struct wait_graph *graph, struct map *out) {
    VECTOR_EACH (thing, &graph->things) {
        if ((*thing)->key)
            map_put(out, (*thing)->key + (*thing)->kind, *thing);
    }
}

/* The same thing in another graph, by its waiters or else by its key. May be NULL. */
static const struct thing *twin_of(const struct thing *thing, const struct wait_graph *other, const struct map *by_id,
                                   const struct map *by_key) {
    VECTOR_EACH (waiter, &thing->waiters) {
        const struct java_thread *thread = map_get(by_id, (*waiter)->id);
        const struct thing *twin = thread ? wait_of(other, thread)->thing : NULL;
        if (twin && twin->kind == thing->kind && twin->key == thing->key && is_at_same_place(thread, *waiter))
            return twin;
    }
    return thing->key ? map_get(by_key, thing->key + thing->kind) : NULL;
}

static void index_signals(const struct wait_graph *graph, struct map *out) {
    VECTOR_EACH (thing, &graph->things) {
        if ((*thing)->kind == WAIT_SIGNAL && (*thing)->has_progress)
            map_put(out, (*thing)->object, *thing);
    }
}

/* Where waiters give up and come again, none may be in both looks. The object is, unless a collection has moved it. */
static const struct thing *earlier_of(const struct comparison *comparison, const struct thing *thing) {
    const struct thing *twin =
        twin_of(thing, comparison->earlier, &comparison->earlier_by_id, &comparison->earlier_by_key);
    return twin || thing->kind != WAIT_SIGNAL ? twin : map_get(&comparison->earlier_by_object, thing->object);
}

/* A worker may be back at the same place with its next request, so only the same objects prove that it is not. */
static enum motion compare_polled(const struct comparison *comparison, const struct thing *before,
                                  const struct thing *after) {
    size_t stayed = 0, repeating = 0;
    bool has_changed = false;
    VECTOR_EACH (waiter, &before->waiters) {
        const struct java_thread *again = map_get(&comparison->later_by_id, (*waiter)->id);
        const struct wait *old = wait_of(comparison->earlier, *waiter);
        const struct wait *new = again ? wait_of(comparison->later, again) : NULL;
        if (!new || new->thing != after)
            continue;
        stayed++;
        if (!old->is_marked || !new->is_marked)
            continue;
        repeating += new->is_repeating;
        has_changed |= old->held_objects != new->held_objects || old->counters != new->counters;
    }
    if (!stayed)
        return MOTION_MOVED;
    return stayed == before->waiters.count && repeating && !has_changed && !after->holders.count ? MOTION_STILL
                                                                                                 : MOTION_UNKNOWN;
}

/*
 * A leak is judged by the loans that have stayed out. The others may go round, and one that has just changed hands can
 * seem to have no holder.
 */
static bool has_progressed(const struct thing *before, const struct thing *after) {
    if (!after->stamps.fewest_leaked)
        return before->progress != after->progress;
    word_list earlier = {0};
    for (size_t i = 0; i < before->stamps.count; i++)
        VECTOR_PUSH(&earlier, before->stamps.items[i]);
    words_make_set(&earlier);
    size_t stayed = 0;
    for (size_t i = 0; i < after->stamps.unheld; i++)
        stayed += words_contain(&earlier, after->stamps.items[i]);
    VECTOR_FREE(&earlier);
    return stayed < after->stamps.fewest_leaked;
}

/* No thread waited for that peer in the earlier look, so its silence began since, and is not known to pass. */
static bool has_just_begun(const struct wait_graph *earlier, const struct thing *thing) {
    if (thing->kind != WAIT_OUTSIDE || !thing->is_suspect || !thing->has_progress || !thing->party)
        return false;
    VECTOR_EACH (old, &earlier->things) {
        if (string_equals_or_null((*old)->party, thing->party) && !(*old)->may_pass)
            return false;
    }
    return true;
}

/* The kernel's own clock says that it has lasted, though single waiters may time out and others follow. */
static bool has_lasted(const struct thing *thing) {
    return thing->kind == WAIT_OUTSIDE && thing->is_telling && thing->watch_seconds <= 0;
}

/* A thread can be without the object for a moment, or be unreadable, so one look does not prove that none has it. */
static bool has_lost_holders(const struct thing *before, const struct thing *after) {
    return (after->kind == WAIT_OUTSIDE || after->kind == WAIT_SIGNAL) && after->is_suspect && !after->wants_heap &&
           !after->ended_owner && before->holders.count && !after->holders.count;
}

static enum motion compare_thing(const struct comparison *comparison, const struct thing *before,
                                 const struct thing *after) {
    if (!before && !has_just_begun(comparison->earlier, after))
        return MOTION_MOVED;
    if (has_lasted(after))
        return MOTION_STILL;
    if (!before)
        return MOTION_UNKNOWN;
    if (has_progressed(before, after))
        return MOTION_MOVED;
    if (after->is_polled && !after->has_progress)
        return compare_polled(comparison, before, after);
    bool is_still = after->has_progress && before->has_progress, has_stayed = false, is_blurred = false;
    /* Where a source counts the progress itself, its waiters may wake to look, or give up. */
    if (is_still && (after->kind != WAIT_SIGNAL || after->is_polled))
        return MOTION_STILL;
    VECTOR_EACH (waiter, &before->waiters) {
        const struct java_thread *again = map_get(&comparison->later_by_id, (*waiter)->id);
        const struct wait *wait = again ? wait_of(comparison->later, again) : NULL;
        bool has_moved = !wait || wait->thing != after || wait->motion == MOTION_MOVED;
        if (has_moved && !wait_of(comparison->earlier, *waiter)->is_timed)
            return MOTION_MOVED;
        has_stayed |= !has_moved;
        is_still |= !has_moved && wait->motion == MOTION_STILL;
        /* Under a collector that moves objects at any time, some cannot be read, so that other waits can seem old. */
        is_blurred |= !has_moved && !wait->is_timed && !wait->mark.epoch && wait_may_be_new(wait);
    }
    return is_still && !is_blurred ? MOTION_STILL : has_stayed ? MOTION_UNKNOWN : MOTION_MOVED;
}

void motion_compare(const struct wait_graph *earlier, struct wait_graph *later, double seconds) {
    struct comparison comparison = {.earlier = earlier, .later = later};
    if (!later->things.count && !later->first_clientele)
        return;
    index_threads(earlier, &comparison.earlier_by_id);
    index_threads(later, &comparison.later_by_id);
    index_things(earlier, &comparison.earlier_by_key);
    index_signals(earlier, &comparison.earlier_by_object);
    VECTOR_EACH (thread, &later->dump->threads) {
        struct wait *wait = wait_of(later, thread);
        const struct java_thread *before = wait->is_marked ? map_get(&comparison.earlier_by_id, thread->id) : NULL;
        if (wait->is_marked && (!before || !is_at_same_place(before, thread))) {
            wait->motion = MOTION_MOVED;
        } else if (before && wait_of(earlier, before)->is_marked) {
            wait->motion = compare_marks(thread, wait_of(earlier, before), wait);
            wait->earlier_timeout = wait->motion == MOTION_STILL ? wait_of(earlier, before)->mark.timeout : 0;
            wait->holds_the_same = wait_of(earlier, before)->held_objects == wait->held_objects;
            wait->is_repeating = wait->motion == MOTION_MOVED && is_repeating(wait_of(earlier, before), wait, seconds);
        }
    }
    VECTOR_EACH (each, &later->things) {
        const struct thing *before = earlier_of(&comparison, *each);
        (*each)->motion = compare_thing(&comparison, before, *each);
        (*each)->earlier_backlog = before ? before->backlog : 0;
        (*each)->tasks_done = before && before->counts_tasks ? LESS_BY((*each)->progress, before->progress) : 0;
        if ((*each)->motion == MOTION_STILL && !has_lasted(*each) && has_lost_holders(before, *each))
            (*each)->motion = MOTION_UNKNOWN;
        /* The looks themselves take time, which only the kernel's clock counts. */
        if ((*each)->motion == MOTION_STILL && !has_lasted(*each) && before->watch_seconds > seconds) {
            (*each)->motion = MOTION_UNKNOWN;
            if (before->is_timed_by_looks) {
                (*each)->is_timed_by_looks = true;
                (*each)->watch_seconds = before->watch_seconds - seconds;
            }
        }
    }
    map_free(&comparison.earlier_by_id);
    map_free(&comparison.later_by_id);
    map_free(&comparison.earlier_by_key);
    map_free(&comparison.earlier_by_object);
}

static void adopt(struct thing *thing, const struct thing *twin, const struct map *by_id) {
    thing->description = twin->description;
    thing->details = twin->details;
    thing->title = twin->title;
    thing->headline = twin->headline;
    thing->ended_owner = twin->ended_owner;
    thing->is_open = twin->is_open;
    thing->is_hopeless = twin->is_hopeless;
    thing->is_suspect = twin->is_suspect;
    thing->is_telling = twin->is_telling;
    thing->may_pass = twin->may_pass;
    thing_drop_holders(thing);
    VECTOR_EACH (holder, &twin->holders) {
        const struct java_thread *thread = map_get(by_id, (*holder)->id);
        if (thread)
            thing_add_holder(thing, thread);
        thing->is_open |= !thread;
    }
    thing->remedies.count = 0;
    VECTOR_EACH (remedy, &twin->remedies)
        VECTOR_PUSH(&thing->remedies, *remedy);
}

void wait_graph_adopt(struct wait_graph *graph, const struct wait_graph *copy) {
    struct map by_id = {0}, copy_by_id = {0}, copy_by_key = {0};
    index_threads(graph, &by_id);
    index_threads(copy, &copy_by_id);
    index_things(copy, &copy_by_key);
    VECTOR_EACH (each, &graph->things) {
        bool is_wanted = (*each)->wants_heap && (*each)->kind != WAIT_SIGNAL;
        const struct thing *twin = is_wanted ? twin_of(*each, copy, &copy_by_id, &copy_by_key) : NULL;
        if (twin && has_progressed(*each, twin))
            (*each)->motion = MOTION_MOVED;
        else if (twin)
            adopt(*each, twin, &by_id);
    }
    map_free(&by_id);
    map_free(&copy_by_id);
    map_free(&copy_by_key);
}
