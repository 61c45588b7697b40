/* What is broken though no thread waits for it just now, such as a leaked pool whose borrowers give up at once. */
#include "analysis/why/examination.h"

static void report(struct examination *examination, const struct thing *thing, bool has_two_looks) {
    struct finding *finding =
        finding_begin(examination, (struct finding){.kind = thing->finding,
                                                    .certainty = has_two_looks ? UNCHANGED : SEEN_ONCE,
                                                    .key = thing->key + thing->kind,
                                                    .is_judged = true});
    if (!finding)
        return;
    finding->title = thing->title;
    finding->explanation = thing->details;
    finding_add_thing(examination, finding, thing);
    VECTOR_EACH (remedy, &thing->remedies)
        finding_advise(examination->diagnosis, finding, remedy->text, remedy->arguments);
}

void check_unawaited(struct examination *examination) {
    bool has_two_looks = examination->diagnosis->seconds_between, has_pool = false;
    VECTOR_EACH (each, &examination->graph->things) {
        const struct thing *thing = *each;
        has_pool |= thing->kind == WAIT_LOAN;
        if (thing->kind != WAIT_LOAN || !thing->is_suspect || thing->waiters.count || thing->motion == MOTION_MOVED)
            continue;
        examination->needs_patience = true;
        if (has_two_looks ? thing->motion == MOTION_STILL : thing->is_telling)
            report(examination, thing, has_two_looks);
        else
            check_note_unsure(examination, thing->finding, thing->title);
    }
    if (!has_pool && !examination->graph->unchecked[WAIT_LOAN] && !examination->graph->doubts[WAIT_LOAN])
        check_note(examination->diagnosis, FINDING_EXHAUSTED_POOL, CHECK_CLEAR,
                   "none that a thread waits for or is near");
}
