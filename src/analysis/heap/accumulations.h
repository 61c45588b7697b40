/* The heap divided among its holders, each byte once, and what accumulates under each. */
#pragma once

#include "analysis/heap/places.h"
#include "analysis/heap/suspects.h"

#define TIMES " \u00d7 "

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

/* All but the summary and the sharers. */
struct suspect accumulation_describe(const struct accumulations *accumulations, struct accumulation *accumulation,
                                     struct arena *arena);
/* Adds the holders of other places that refer to much of it. */
void accumulation_find_sharers(const struct accumulations *accumulations, const struct accumulation *accumulation,
                               struct arena *arena, struct suspect *suspect);
