/* An array of objects' addresses at four bytes each, or at six if they can lie more than 32 GiB apart. */
#pragma once

#include "base/memory.h"

#include <stdint.h>
#include <stdlib.h>

/* Set the first two. The addresses are multiples of 8, from `base` to below `base + span`. */
struct compact_addresses {
    uint64_t base, span;
    uint32_t *low;
    uint16_t *high;
};

static inline void compact_addresses_resize(struct compact_addresses *addresses, size_t count) {
    addresses->low = memory_resize(addresses->low, count, sizeof *addresses->low);
    if (addresses->span / 8 > (uint64_t)UINT32_MAX + 1)
        addresses->high = memory_resize(addresses->high, count, sizeof *addresses->high);
}

static inline void compact_addresses_set(const struct compact_addresses *addresses, size_t index, uint64_t address) {
    uint64_t words = (address - addresses->base) / 8;
    addresses->low[index] = (uint32_t)words;
    if (addresses->high)
        addresses->high[index] = (uint16_t)(words >> 32);
}

static inline uint64_t compact_addresses_get(const struct compact_addresses *addresses, size_t index) {
    return addresses->base +
           8 * ((addresses->high ? (uint64_t)addresses->high[index] << 32 : 0) | addresses->low[index]);
}

/* Gives up all but the array of low halves, for the caller to use as it likes and to free. */
static inline uint32_t *compact_addresses_take(struct compact_addresses *addresses) {
    uint32_t *low = addresses->low;
    free(addresses->high);
    addresses->low = NULL;
    addresses->high = NULL;
    return low;
}
