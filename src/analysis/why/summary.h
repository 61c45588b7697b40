/* What to say first of a diagnosis that has no finding. */
#pragma once

#include "analysis/why/diagnosis.h"

enum outcome {
    OUTCOME_FOUND,
    OUTCOME_UNSURE,
    OUTCOME_INCOMPLETE, /* Nothing is found or suspected, but some checks could not be made. */
    OUTCOME_CLEAR
};

struct summary {
    enum outcome outcome;
    const char *headline, *remark; /* NULL with findings, as the lists are empty. */
    VECTOR(const char *) doubts;   /* What is unsure, then what was not checked. */
    const char *census;
    VECTOR(const char *) activities; /* Of the threads that are not idle. */
};

/* The texts go into the diagnosis's arena. */
void summary_build(struct diagnosis *diagnosis, struct summary *out);
void summary_free(struct summary *summary);
