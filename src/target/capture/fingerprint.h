/* Telling whether a page has changed, without keeping its bytes. Private to this folder. */
#pragma once

#include "target/target.h"

typedef unsigned __int128 fingerprint __attribute__((aligned(8)));

struct fingerprint_key {
    uint64_t words[PAGE_BYTES / 8];
};

/* Fails if the kernel has no random bytes to give. */
bool fingerprint_key_make(struct fingerprint_key *out);
/* Whatever two different pages hold, one key in 2^64 gives them the same. */
fingerprint fingerprint_of(const struct fingerprint_key *key, const uint8_t *page);
