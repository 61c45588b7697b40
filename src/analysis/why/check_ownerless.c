/* Locks whose owner has ended. */
#include "analysis/why/chains.h"

static void report_ended_owner(struct examination *examination, const thread_list *waiters) {
    struct arena *arena = examination->arena;
    const struct wait *wait = wait_of(examination->graph, waiters->items[0]);
    struct stoppage stoppage = {0};
    bool is_doomed = false;
    VECTOR_EACH (waiter, waiters) {
        stoppage_add(examination, &stoppage, *waiter);
        is_doomed |= wait_of(examination->graph, *waiter)->is_doomed;
    }
    /* Readers come and go while a process is read, so a count that does not add up must be seen twice. */
    bool is_weak = wait->thing->is_open && !examination->jvm->file;
    bool is_unsettled = is_weak && examination->diagnosis->seconds_between && wait->thing->motion == MOTION_UNKNOWN;
    if (is_unsettled)
        check_note_unsure(examination, FINDING_ENDED_OWNER,
                          arena_printf(arena, "%s, and not all of its readers were found",
                                       chain_first_link(examination, wait->thing)));
    struct finding *finding =
        is_unsettled || (is_weak && wait->thing->motion == MOTION_MOVED)
            ? NULL
            : finding_begin(examination, (struct finding){.kind = FINDING_ENDED_OWNER,
                                                          .certainty = is_doomed ? CERTAIN
                                                                       : is_weak ? SEEN_WEAKLY
                                                                                 : SEEN_ONCE,
                                                          .threads = waiters->count + stoppage.behind.count,
                                                          .key = stack_hash_of_place(waiters->items[0]->stack)});
    if (finding) {
        finding->title = arena_printf(arena, "%s has ended while holding %s", phrase_ended_owner(arena, wait->thing),
                                      phrase_thing(arena, wait->thing));
        finding->explanation =
            arena_printf(arena, "Only its owner can release it, so it holds up %s for good.%s",
                         phrase_count(arena, finding->threads, "thread"), chain_word_rest(examination, &stoppage));
        finding_add_groups(examination, finding, waiters, NULL);
        finding_add_groups(examination, finding, &stoppage.behind, NULL);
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
    stoppage_free(&stoppage);
}

void check_ownerless(struct examination *examination) {
    VECTOR_EACH (each, &examination->graph->things) {
        if (!(*each)->ended_owner || (*each)->kind > WAIT_CLASS || (*each)->owner || !(*each)->waiters.count)
            continue;
        VECTOR_EACH (waiter, &(*each)->waiters)
            examination_explain(examination, *waiter);
        report_ended_owner(examination, &(*each)->waiters);
    }
}
