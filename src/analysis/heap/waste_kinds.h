/* The searches for each kind of waste. They add to a table of shares by route, and say no more of who holds it. */
#pragma once

#include "analysis/heap/places.h"
#include "analysis/heap/waste.h"

struct waste_search {
    const struct routes *routes;
    struct route_share *shares[WASTE_KINDS];
    bool shows_values;
    struct waste *out;
};

static inline void waste_add(struct waste_search *search, enum waste_kind kind, uint32_t visit, uint64_t bytes) {
    uint32_t route = search->routes->visits.items[visit].route;
    struct route_share *share = &search->shares[kind][route];
    *share = (struct route_share){route, visit, share->objects + 1, share->bytes + bytes, NULL};
}

void waste_find_duplicates(struct waste_search *search);
void waste_find_slack(struct waste_search *search);
