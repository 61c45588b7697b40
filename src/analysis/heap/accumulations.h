/* The heap divided among its holders, each byte once, and what accumulates under each. */
#pragma once

#include "analysis/heap/places.h"
#include "analysis/heap/suspects.h"

/* The places of one key that hold memory of their own. */
struct accumulation {
    uint64_t key, bytes, threads;
    uint32_t last_route; /* Of a list through `next_route`. */
    uint32_t largest_place;
    uint32_t member_route; /* Of what accumulates; set by accumulation_describe(). */
};

struct accumulations {
    const struct ownership *ownership;
    VECTOR(struct accumulation) all; /* Largest first. */
    uint32_t *holder_of;             /* By place: itself, or the place above that its bytes count for. */
    uint64_t *held_bytes;            /* By place. */

    /* By route, within one holder. */
    uint64_t *bytes_under;
    uint32_t *largest_child, *next_route;
};

void accumulations_find(const struct ownership *ownership, struct accumulations *out);
void accumulations_free(struct accumulations *accumulations);

/* All but the summary. A suspect is worth the search for its sharers, and an exact count. */
struct leak_suspect accumulation_describe(const struct accumulations *accumulations, struct accumulation *accumulation,
                                          bool is_suspect, struct arena *arena);
