/* How a watch for a stall has ended, as text and as JSON. */
#pragma once

#include "render/why.h"

enum watch_end {
    WATCH_STALLED,
    WATCH_INTERRUPTED,
    WATCH_JVM_EXITED
};

struct watch_result {
    enum watch_end end;
    double seconds;
    bool was_there;              /* The stall, as the watch began. */
    size_t doubts;               /* The alarms after which work stood still that may only have been slow. */
    const char *core;            /* The capture's path, or NULL. */
    struct diagnosis *diagnosis; /* Of the stall, or else the latest. */
};

void watch_print_text(struct output *output, const struct watch_result *result, struct why_view view);
void watch_print_json(struct output *output, const struct watch_result *result, struct why_view view);
