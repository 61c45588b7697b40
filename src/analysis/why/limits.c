#include "analysis/why/limits.h"

static const enum finding_kind KINDS[] = {FINDING_FULL_HEAP,       FINDING_FULL_METASPACE, FINDING_FULL_DIRECT_MEMORY,
                                          FINDING_FULL_CODE_CACHE, FINDING_FULL_CONTAINER, FINDING_THREAD_LEAK,
                                          FINDING_OUT_OF_MEMORY};

static void forget(struct diagnosis *diagnosis, enum finding_kind kind) {
    size_t kept = 0;
    VECTOR_EACH (finding, &diagnosis->findings) {
        if (finding->kind == kind)
            finding_free(finding);
        else
            diagnosis->findings.items[kept++] = *finding;
    }
    diagnosis->findings.count = kept;
    diagnosis->checks[kind] = (struct check){0};
}

struct finding *limit_finding(struct limit_survey *survey, enum finding_kind kind, enum certainty certainty) {
    finding_list *findings = &survey->diagnosis->findings;
    uint64_t key = findings->count;
    VECTOR_PUSH(findings, {.kind = kind, .certainty = certainty, .key = key, .is_judged = true});
    return VECTOR_LAST(findings);
}

void diagnosis_judge_limits(struct diagnosis *diagnosis, const struct heap_knowledge *known) {
    struct limit_survey survey = {.diagnosis = diagnosis, .arena = &diagnosis->arena, .known = known};
    for (size_t i = 0; i < COUNT_OF(KINDS); i++)
        forget(diagnosis, KINDS[i]);
    shortages_find(&survey);
    check_heap(&survey);
    check_memory_limits(&survey);
    check_thread_leaks(&survey);
    check_past_errors(&survey);
    findings_rank(diagnosis);
}
