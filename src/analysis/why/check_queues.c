/* Threads that pile up behind one owner, which is not itself waiting for a thread that is known. */
#include "analysis/waits/executors/executors.h"
#include "analysis/why/chains.h"
#include "base/cstring.h"

enum {
    SHOWN_OWNERS = 4
};

struct queue {
    const struct java_thread *end;
    thread_list behind;
    size_t lock_waiters;
    const struct java_thread *sample; /* The first to wait for the lock that most do. */
    size_t sample_waiters;
};

static void find_busiest_lock(const struct wait_graph *graph, struct queue *queue) {
    struct map waiters_by_lock = {0}, first_by_lock = {0};
    VECTOR_EACH (thread, &queue->behind) {
        const struct wait *wait = wait_of(graph, *thread);
        uint64_t lock = (uintptr_t)wait->thing;
        if (!wait_is_for_lock(wait))
            continue;
        size_t waiters = (size_t)map_get(&waiters_by_lock, lock) + 1;
        map_put(&waiters_by_lock, lock, (void *)waiters);
        if (waiters == 1)
            map_put(&first_by_lock, lock, (void *)*thread);
        if (waiters > queue->sample_waiters) {
            queue->sample = map_get(&first_by_lock, lock);
            queue->sample_waiters = waiters;
        }
        queue->lock_waiters++;
    }
    map_free(&waiters_by_lock);
    map_free(&first_by_lock);
}

/* A worker that has gone to sleep between two tasks is not coming back to unlock anything. */
static bool has_left_lock(const struct wait_graph *graph, const struct queue *queue) {
    const struct java_thread *end = queue->end;
    if (end->status == STATUS_BLOCKED || !(thread_waits_untimed(end) || thread_waits_timed(end)) ||
        !thread_is_idle_worker(end))
        return false;
    VECTOR_EACH (thread, &queue->behind) {
        const struct wait *wait = wait_of(graph, *thread);
        /* Its fellows may have been read just as it held the lock of their queue. */
        if (wait->owner == end && (wait->kind == WAIT_LOCK || wait->kind == WAIT_READERS) &&
            !thread_is_idle_worker(*thread))
            return true;
    }
    return false;
}

/* Whether the waiters that were watched have all had the lock since the first look, and have come again. */
static bool has_turned_over(const struct wait_graph *graph, const struct queue *queue) {
    const struct wait *sample = wait_of(graph, queue->sample);
    VECTOR_EACH (waiter, &sample->thing->waiters) {
        const struct wait *wait = wait_of(graph, *waiter);
        if (wait->is_timed || (wait->is_marked && wait->motion != MOTION_MOVED))
            return false;
    }
    return sample->is_marked && sample->thing->motion == MOTION_MOVED;
}

static void add_witnesses(struct examination *examination, struct finding *finding, struct queue *queue) {
    struct arena *arena = examination->arena;
    const struct wait *wait = wait_of(examination->graph, queue->sample);
    struct map owners = {0};
    finding_add_thing(examination, finding, wait->thing);
    for (const struct java_thread *owner = wait->owner; owner != queue->end && owners.count < SHOWN_OWNERS;) {
        wait = wait_of(examination->graph, owner);
        finding_add_thread(finding, owner, phrase_wait(arena, wait));
        finding_add_thing(examination, finding, wait->thing);
        map_put(&owners, (uintptr_t)owner, queue);
        owner = wait->owner;
    }
    finding_add_thread(finding, queue->end, phrase_activity(arena, queue->end));
    thread_list rest = {0};
    VECTOR_EACH (thread, &queue->behind) {
        if (!map_get(&owners, (uintptr_t)*thread))
            VECTOR_PUSH(&rest, *thread);
    }
    finding_add_groups(examination, finding, &rest, NULL);
    finding_advise(examination->diagnosis, finding, "See the owner's whole stack:",
                   arena_printf(arena, "stack --thread '#%lld' %%s", (long long)queue->end->id));
    VECTOR_FREE(&rest);
    map_free(&owners);
}

static void word_queue(struct examination *examination, struct finding *finding, const struct queue *queue) {
    struct arena *arena = examination->arena;
    const struct wait *wait = wait_of(examination->graph, queue->sample);
    const char *end = phrase_thread(arena, queue->end), *activity = phrase_activity(arena, queue->end);
    const char *count = phrase_count(arena, queue->behind.count, "thread");
    bool is_left = has_left_lock(examination->graph, queue);
    finding->title = is_left ? arena_printf(arena, "%s has gone idle with %s still locked, which holds up %s", end,
                                            phrase_thing(arena, wait->thing), count)
                             : arena_printf(arena, "%s are queued behind %s", count, end);
    if (!is_left && wait_of(examination->graph, queue->end)->kind == WAIT_OUTSIDE)
        finding->title =
            arena_printf(arena, "%s, which %s", finding->title, chain_doing(examination, queue->end, false));
    const char *waiting = arena_printf(arena, "%s %s", phrase_count(arena, queue->sample_waiters, "thread"),
                                       queue->sample_waiters == 1 ? "is" : "are");
    finding->explanation =
        wait->owner == queue->end
            ? arena_printf(arena, "%s %s. That thread is %s.", waiting, phrase_wait(arena, wait), activity)
            : arena_printf(arena, "%s %s. That thread waits in turn, in the end for %s, which is %s.", waiting,
                           phrase_wait(arena, wait), end, activity);
    finding_advise(examination->diagnosis, finding,
                   is_left ? "An earlier task of that thread has left the lock held. Look for a "
                             "lock() without unlock() in a finally block."
                           : "Find out why that takes so long, or move it out from under the lock.",
                   NULL);
}

static void word_initializer(struct examination *examination, struct finding *finding, const struct queue *queue) {
    struct arena *arena = examination->arena;
    const char *name = phrase_simple_name(wait_of(examination->graph, queue->sample)->thing->klass);
    finding->title = arena_printf(arena, "Possible deadlock in the initialization of class %s", name);
    finding->explanation = arena_printf(
        arena,
        "Its static initializer holds up %s, and is itself %s. If it waits for work of theirs, such as a parallel "
        "stream or a lambda of that class, this will not end.",
        phrase_count(arena, queue->behind.count, "thread"), phrase_activity(arena, queue->end));
    finding_advise(examination->diagnosis, finding, "Move the work on other threads out of the static initializer.",
                   NULL);
}

static void report_queue(struct examination *examination, struct queue *queue) {
    find_busiest_lock(examination->graph, queue);
    if (!queue->sample)
        return;
    const struct wait *wait = wait_of(examination->graph, queue->sample);
    /* A latch or a task has no owner to follow, so the circle cannot be proved. */
    struct suspect *initializer = wait->kind == WAIT_CLASS ? suspect_of(examination->suspects, queue->end) : NULL;
    if (!initializer && !has_left_lock(examination->graph, queue) &&
        (queue->lock_waiters < SHORTEST_QUEUE || thread_is_accepting(queue->end) ||
         (queue->lock_waiters <= LONGEST_EVERYDAY_QUEUE && has_turned_over(examination->graph, queue))))
        return;
    /* Any busy program has a few threads behind one that is under way, at times. */
    bool is_everyday = thread_is_under_way(queue->end) && queue->lock_waiters <= LONGEST_EVERYDAY_QUEUE;
    /* Objects move and waiters change, so between two looks a lock is known by its class. */
    const char *name = (wait->thing->mirrored ? wait->thing->mirrored : wait->thing->klass)->name;
    struct finding seen = {.kind = initializer ? FINDING_CLASS_DEADLOCK : FINDING_LOCK_QUEUE,
                           .certainty = is_everyday ? SEEN_WEAKLY : SEEN_ONCE,
                           .threads = queue->behind.count,
                           .key = hash_bytes(name, strlen(name)) + stack_hash_of_place(queue->sample->stack),
                           .identity = hash_word(queue->end->id)};
    if (initializer &&
        !finding_weigh(examination, initializer, &seen, initializer->holds_up_own_code,
                       arena_printf(examination->arena, "%s waits in the static initializer of %s, and holds up %s",
                                    phrase_thread(examination->arena, queue->end),
                                    phrase_simple_name(wait->thing->klass),
                                    phrase_count(examination->arena, queue->behind.count, "thread")))) {
        /* Whatever its end, a long queue is a finding of its own. */
        if (queue->lock_waiters < SHORTEST_QUEUE || initializer->verdict == VERDICT_PASSES)
            return;
        initializer = NULL;
        seen.kind = FINDING_LOCK_QUEUE;
        seen.key = hash_bytes(name, strlen(name));
        seen.is_judged = false;
        seen.certainty = SEEN_ONCE;
    }
    struct finding *finding = finding_begin(examination, seen);
    if (!finding)
        return;
    (initializer ? word_initializer : word_queue)(examination, finding, queue);
    struct stoppage stoppage = {0};
    stoppage_add(examination, &stoppage, queue->end);
    finding->explanation =
        arena_printf(examination->arena, "%s%s", finding->explanation, chain_word_rest(examination, &stoppage));
    add_witnesses(examination, finding, queue);
    if (stoppage.root)
        chain_add_things(examination, finding, &stoppage);
    stoppage_free(&stoppage);
}

void check_queues(struct examination *examination) {
    VECTOR_EACH (thread, &examination->diagnosis->seen.dump.threads) {
        if (!wait_of(examination->graph, thread)->first_behind || map_get(&examination->explained, (uintptr_t)thread))
            continue;
        struct queue queue = {.end = thread};
        wait_graph_add_behind(examination->graph, thread, &queue.behind);
        report_queue(examination, &queue);
        VECTOR_FREE(&queue.behind);
    }
}
