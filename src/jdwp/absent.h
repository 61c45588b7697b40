/*
 * JDWP has no way to say that one value is missing, and an error would spoil the others in the reply. So a read-only
 * server puts one of these strings in its place, whatever the variable's type. No real object has such an id.
 */
#pragma once

#include "jdwp/packet.h"

enum jdwp_absence {
    JDWP_ABSENT_OPTIMIZED_OUT = 2,
    JDWP_ABSENT_UNREADABLE = 3,
    JDWP_ABSENT_BETWEEN_SAFEPOINTS = 4,
    JDWP_ABSENT_OR_ZERO = 5,
};

/* What such an id stands for, or NULL. Only for a server with JDWP_FEATURE_READ_ONLY. Its string adds < and >. */
static inline const char *jdwp_absence_reason(uint64_t object) {
    return object == JDWP_ABSENT_OPTIMIZED_OUT        ? "optimized out"
           : object == JDWP_ABSENT_UNREADABLE         ? "unreadable"
           : object == JDWP_ABSENT_BETWEEN_SAFEPOINTS ? "stopped between safepoints"
           : object == JDWP_ABSENT_OR_ZERO            ? "zero, null or optimized out"
                                                      : NULL;
}
