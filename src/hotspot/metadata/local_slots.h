/*
 * What the slots of a method's locals hold at one place. The JVM works this out on demand and keeps no table. Under a
 * pause. The slots live as long as the snapshot, and `is_known` is false for code that cannot be followed.
 */
#pragma once

#include "hotspot/metadata/method.h"

/* In the order of the load and store instructions. A long or double is followed by an empty slot. */
enum slot_content {
    HOLDS_NOTHING,
    HOLDS_INT,
    HOLDS_LONG,
    HOLDS_FLOAT,
    HOLDS_DOUBLE,
    HOLDS_REFERENCE,
    HOLDS_MASK = 7,
    HOLDS_ARGUMENT = 8,        /* Added if nothing has been stored there since the call. */
    HOLDS_FOR_AN_INSTANT = 16, /* Added if the instruction is about to store another kind of value there. */
};

struct local_slots {
    uint32_t count;
    bool is_known; /* False for code that this analysis does not cover, such as subroutines. */
    const uint8_t *contents;
    const uint8_t *is_live; /* Set by local_slot_is_live(). */
    uint32_t passed;        /* Set by local_slots_passed(). */
    bool has_passed;
};

/* Before the instruction at the location. Computed once for each. */
const struct local_slots *local_slots_at(struct vm *vm, const struct location *location);
/* Whether the method is known to read the slot, on some path, before it stores there. */
bool local_slot_is_live(struct vm *vm, const struct location *location, uint32_t slot);
/* The slots of the operand stack that the call at the location hands to its callee; 0 if there is no call. */
uint32_t local_slots_passed(struct vm *vm, const struct location *location);
/* By the first letter of a descriptor. */
enum slot_content slot_content_of(char type);
