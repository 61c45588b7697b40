/* What is broken though no thread waits for it just now, such as a leaked pool whose borrowers give up at once. */
#include "analysis/waits/signals/stocks.h"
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

/* A caller that happens to be waiting may have led to a finding on the same object. */
static struct finding *find_finding_on(struct diagnosis *diagnosis, const struct stock *stock) {
    VECTOR_EACH (finding, &diagnosis->findings) {
        VECTOR_EACH (exhibit, &finding->exhibits) {
            if (exhibit->address == stock->object || exhibit->address == stock->sync)
                return finding;
        }
    }
    return NULL;
}

static void judge_stock(struct examination *examination, const struct stock *stock) {
    struct diagnosis *diagnosis = examination->diagnosis;
    enum certainty certainty = diagnosis->seconds_between ? UNCHANGED : SEEN_ONCE;
    /* The objects of a process are read after its threads, so the two need not fit in one look. */
    bool is_shown = stock->is_lost && (diagnosis->seconds_between || diagnosis->jvm->file);
    struct finding *finding = find_finding_on(diagnosis, stock);
    examination->needs_patience = true;
    if (finding && stock->is_lost) {
        finding->certainty = MIN_OF(finding->certainty, certainty);
        finding->is_judged = true;
    }
    if (finding && is_shown && finding->exhibits.count == 1 && finding->kind == stock->finding) {
        finding->title = stock->title;
        finding->explanation = stock->details;
    }
    if (!finding && !is_shown)
        check_note_unsure(examination, stock->finding, stock->title);
    if (finding || !is_shown)
        return;
    finding = finding_begin(
        examination,
        (struct finding){.kind = stock->finding, .certainty = certainty, .key = stock->key, .is_judged = true});
    if (!finding)
        return;
    finding->title = stock->title;
    finding->explanation = stock->details;
    if (stock->holder)
        finding_add_thread(finding, stock->holder, "holds the lock, and is idle");
    VECTOR_PUSH(&finding->exhibits, {"turns callers away", stock->klass->name, .address = stock->object});
    finding_advise(diagnosis, finding, stock->advice, NULL);
    finding_advise(diagnosis, finding, "See what leads to it:",
                   arena_printf(examination->arena, "path %%s 0x%llx", (unsigned long long)stock->object));
}

void check_stocks(struct examination *examination) {
    for (const struct stock *stock = examination->graph->first_stock; stock; stock = stock->next) {
        if (stock->motion != MOTION_MOVED)
            judge_stock(examination, stock);
    }
}

void check_unawaited(struct examination *examination) {
    bool has_two_looks = examination->diagnosis->seconds_between, has_pool = false;
    VECTOR_EACH (each, &examination->graph->things) {
        const struct thing *thing = *each;
        has_pool |= thing->kind == WAIT_LOAN;
        if ((thing->kind != WAIT_LOAN && !thing->backlog) || !thing->is_suspect || thing->waiters.count ||
            thing->motion == MOTION_MOVED)
            continue;
        examination->needs_patience = true;
        examination_watch(examination, thing);
        if (has_two_looks ? thing->motion == MOTION_STILL : thing->is_telling)
            report(examination, thing, has_two_looks);
        else
            check_note_unsure(examination, thing->finding, thing->title);
    }
    if (!has_pool && !examination->graph->unchecked[WAIT_LOAN] && !examination->graph->doubts[WAIT_LOAN])
        check_note(examination->diagnosis, FINDING_EXHAUSTED_POOL, CHECK_CLEAR, "none of a known library was found");
}
