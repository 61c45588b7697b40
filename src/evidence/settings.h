/* How the JVM of some evidence was started and is set up. */
#pragma once

#include "evidence/evidence.h"
#include "model/settings.h"

struct settings_request {
    bool properties, counters;
    bool secrets; /* They are masked otherwise. */
};

/* The caller frees the settings. On failure they are empty. */
struct error *evidence_read_settings(struct evidence *evidence, struct settings_request request,
                                     struct jvm_settings *out);
