/* Virtual threads that pile up. No number of them is too large, so only two looks can show a leak. */
#pragma once

#include "analysis/why/diagnosis.h"

/* A glance at the carriers, for whether a second look at very many virtual threads is worth its time. */
struct growth_glance {
    struct diagnosis *diagnosis;
    uint64_t wakeups;
    bool has_begun;
};

/*
 * After the first look. Sets `wants_time` if the threads may be piling up. Returns true if that takes a glance, whose
 * watcher then sets it.
 */
bool growth_ask_for_time(struct diagnosis *diagnosis);
struct watcher growth_watcher(struct growth_glance *glance);
/* Sets `growth` in the later of two looks that have been compared. */
void growth_compare(struct diagnosis *later, const struct diagnosis *earlier);
