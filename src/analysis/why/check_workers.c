/* Executors that are known only by their workers' stacks, so that nothing is seen to wait for them. */
#include "analysis/waits/executors/executors.h"
#include "analysis/why/chains.h"

static bool is_reported(const struct diagnosis *diagnosis, const struct java_thread *thread) {
    VECTOR_EACH (finding, &diagnosis->findings) {
        VECTOR_EACH (witness, &finding->witnesses) {
            VECTOR_EACH (each, &witness->threads) {
                if (*each == thread)
                    return true;
            }
        }
    }
    return false;
}

/* That of the worker that has moved the most. Only some are marked, and they speak for the rest. */
static enum motion motion_of_workers(const struct wait_graph *graph, const struct thing *thing) {
    bool is_known = true;
    VECTOR_EACH (worker, &thing->holders) {
        const struct wait *wait = wait_of(graph, wait_graph_end(graph, *worker));
        if (wait->motion == MOTION_MOVED)
            return MOTION_MOVED;
        is_known &= !wait->is_marked || wait->motion == MOTION_STILL;
    }
    return thing->motion == MOTION_STILL && !is_known ? MOTION_UNKNOWN : thing->motion;
}

static void judge(struct examination *examination, const struct thing *thing) {
    double seconds = examination->diagnosis->seconds_between;
    enum motion motion = seconds ? motion_of_workers(examination->graph, thing) : MOTION_UNKNOWN;
    bool has_lasted = motion == MOTION_STILL && !thing->is_open;
    if (!has_lasted && (!thing->is_telling || motion == MOTION_MOVED)) {
        check_note_unsure(examination, thing->finding, thing->title);
        return;
    }
    struct finding *finding = finding_begin(examination, (struct finding){.kind = thing->finding,
                                                                          .certainty = seconds ? UNCHANGED : SEEN_ONCE,
                                                                          .threads = thing->holders.count,
                                                                          .key = thing->key,
                                                                          .is_judged = true});
    if (!finding)
        return;
    finding->title = thing->title;
    finding->explanation = thing->details;
    finding_add_groups(examination, finding, &thing->holders, NULL);
    VECTOR_EACH (remedy, &thing->remedies)
        finding_advise(examination->diagnosis, finding, remedy->text, remedy->arguments);
}

void check_workers(struct examination *examination) {
    VECTOR_EACH (each, &examination->graph->things) {
        const struct thing *thing = *each;
        if (!thing_is_outlined_executor(thing))
            continue;
        const struct java_thread *worker = thing->holders.items[0];
        /* The finding on a lock has said it already. */
        if (thing->finding == FINDING_NO_CARRIER || !wait_is_for_lock(wait_of(examination->graph, worker)) ||
            !is_reported(examination->diagnosis, worker))
            judge(examination, thing);
    }
}
