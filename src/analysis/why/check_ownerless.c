/* Locks that lead to no living thread: their owner has ended, or they do not record who holds them. */
#include "analysis/why/examination.h"

static void report_ended_owner(struct examination *examination, const thread_list *waiters) {
    struct arena *arena = examination->arena;
    const struct wait *wait = wait_of(examination->graph, waiters->items[0]);
    thread_list behind = {0};
    bool needs_owner = false;
    VECTOR_EACH (waiter, waiters) {
        wait_graph_add_behind(examination->graph, *waiter, &behind);
        needs_owner |= wait_of(examination->graph, *waiter)->needs_owner;
    }
    struct finding *finding =
        finding_begin(examination, (struct finding){.kind = FINDING_ENDED_OWNER,
                                                    .certainty = needs_owner ? CERTAIN : SEEN_ONCE,
                                                    .threads = waiters->count + behind.count,
                                                    .key = stack_hash_of_place(waiters->items[0]->stack)});
    if (finding) {
        finding->title = arena_printf(arena, "%s has ended while holding %s", phrase_ended_owner(arena, wait),
                                      phrase_awaited(arena, wait));
        finding->explanation = arena_printf(arena, "Only its owner can release it, so it holds up %s for good.",
                                            phrase_count(arena, finding->threads, "thread"));
        finding_add_groups(examination, finding, waiters, NULL);
        finding_add_groups(examination, finding, &behind, NULL);
        finding_add_awaited(examination, finding, wait);
        finding_advise(examination->diagnosis, finding,
                       wait->kind == WAIT_MONITOR
                           ? "Look for native code that calls MonitorEnter and can return without MonitorExit."
                           : "Look for a lock() without its unlock() in a finally block, and in the logs for the "
                             "exception that ended that thread.",
                       NULL);
        finding_advise(examination->diagnosis, finding, "See whose lock it is:",
                       arena_printf(arena, "path %%s 0x%llx", (unsigned long long)wait->object));
    }
    VECTOR_FREE(&behind);
}

static void report_unknown_holders(struct examination *examination, const thread_list *waiters) {
    struct arena *arena = examination->arena;
    const struct wait *wait = wait_of(examination->graph, waiters->items[0]);
    struct finding *finding = finding_begin(
        examination, (struct finding){.kind = FINDING_LOCK_QUEUE,
                                      .certainty = waiters->count > LONGEST_EVERYDAY_QUEUE ? SEEN_ONCE : SEEN_WEAKLY,
                                      .threads = waiters->count,
                                      .key = hash_bytes(wait->klass->name, strlen(wait->klass->name)),
                                      .identity = hash_word(waiters->items[0]->id)});
    if (!finding)
        return;
    finding->title = arena_printf(arena, "%s are queued for %s", phrase_count(arena, waiters->count, "thread"),
                                  phrase_awaited(arena, wait));
    finding->explanation = "It is held, but it does not record by whom. A holder may be stuck, may have ended, or may "
                           "be among these threads, trying to take the lock again.";
    finding_add_groups(examination, finding, waiters, NULL);
    VECTOR_PUSH(&finding->exhibits, {.role = "held", .description = wait->klass->name, .address = wait->object});
    finding_advise(examination->diagnosis, finding,
                   "Look for a thread in code that this lock guards:", "stack --group %s");
}

void check_ownerless(struct examination *examination) {
    stack_group_list locks = {0};
    struct map index_by_object = {0};
    VECTOR_EACH (thread, &examination->diagnosis->seen.dump.threads) {
        const struct wait *wait = wait_of(examination->graph, thread);
        if (!wait->ended_owner && wait->kind != WAIT_HOLDERS)
            continue;
        if (!map_get(&index_by_object, wait->object)) {
            VECTOR_PUSH(&locks, {{0}});
            map_put(&index_by_object, wait->object, (void *)locks.count);
        }
        VECTOR_PUSH(&locks.items[(size_t)map_get(&index_by_object, wait->object) - 1].threads, thread);
        if (wait->ended_owner)
            examination_explain(examination, thread);
    }
    VECTOR_EACH (lock, &locks) {
        if (wait_of(examination->graph, lock->threads.items[0])->ended_owner)
            report_ended_owner(examination, &lock->threads);
        else if (lock->threads.count >= SHORTEST_QUEUE)
            report_unknown_holders(examination, &lock->threads);
    }
    stack_groups_free(&locks);
    map_free(&index_by_object);
}
