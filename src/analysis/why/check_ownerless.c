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
        finding->title = arena_printf(arena, "%s has ended while holding %s", phrase_ended_owner(arena, wait->thing),
                                      phrase_thing(arena, wait->thing));
        finding->explanation = arena_printf(arena, "Only its owner can release it, so it holds up %s for good.",
                                            phrase_count(arena, finding->threads, "thread"));
        finding_add_groups(examination, finding, waiters, NULL);
        finding_add_groups(examination, finding, &behind, NULL);
        finding_add_thing(examination, finding, wait->thing);
        finding_advise(examination->diagnosis, finding,
                       wait->kind == WAIT_MONITOR
                           ? "Look for native code that calls MonitorEnter and can return without MonitorExit."
                           : "Look for a lock() without its unlock() in a finally block, and in the logs for the "
                             "exception that ended that thread.",
                       NULL);
        finding_advise(examination->diagnosis, finding, "See whose lock it is:",
                       arena_printf(arena, "path %%s 0x%llx", (unsigned long long)wait->thing->object));
    }
    VECTOR_FREE(&behind);
}

void check_ownerless(struct examination *examination) {
    VECTOR_EACH (each, &examination->graph->things) {
        if (!(*each)->ended_owner || (*each)->owner || !(*each)->waiters.count)
            continue;
        VECTOR_EACH (waiter, &(*each)->waiters)
            examination_explain(examination, *waiter);
        report_ended_owner(examination, &(*each)->waiters);
    }
}
