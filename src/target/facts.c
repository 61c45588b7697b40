#include "target/facts.h"

#include "base/cstring.h"
#include "target/limits.h"
#include "target/monotonic.h"
#include "target/procfs.h"
#include "target/residency/residency.h"
#include "target/surroundings.h"

static const struct {
    const char *name;
    bool (*describe)(const struct target *process, struct buffer *out); /* NULL for the file of that name in /proc. */
} FACTS[FACT_COUNT] = {
    [FACT_STATUS] = {"status", NULL},
    [FACT_SMAPS] = {"smaps", NULL},
    [FACT_LIMITS] = {"limits", limits_describe},
    [FACT_RESIDENT] = {"resident", residency_describe},
    [FACT_SURROUNDINGS] = {"surroundings", surroundings_describe},
    [FACT_MONOTONIC] = {"monotonic", monotonic_describe},
};

const char *target_fact_name(enum target_fact fact) {
    return FACTS[fact].name;
}

bool target_read_fact(const struct target *target, enum target_fact fact, struct buffer *out) {
    out->length = 0;
    if (target->is_live)
        return FACTS[fact].describe ? FACTS[fact].describe(target, out)
                                    : procfs_read(target->pid, FACTS[fact].name, out) && out->length;
    VECTOR_EACH (kept, &target->facts) {
        if (string_equals(kept->name, FACTS[fact].name)) {
            buffer_append(out, kept->text, kept->length);
            return true;
        }
    }
    return false;
}
