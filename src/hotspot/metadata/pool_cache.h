/*
 * Linking turns a bytecode's index into the constant pool into an index into the pool's cache. This leads back. Under a
 * pause.
 */
#pragma once

#include "hotspot/metadata/method.h"
#include "model/calls.h"

/* The index into the pool that a field or call instruction had, or 0. `operand` is as the JVM rewrote it. */
uint16_t pool_cache_original_index(struct vm *vm, uint64_t cache, uint8_t standard_opcode, const uint8_t *operand);

/* The slots that the call at the location passes, with its receiver and appendix. 0 if no call can be read there. */
uint32_t pool_cache_argument_slots(struct vm *vm, const struct location *location);

/*
 * What a field or call instruction with a standard opcode names. A text is NULL if it cannot be read. The holder's name
 * goes into the arena. An invokedynamic has no holder.
 */
struct code_member pool_cache_member(struct vm *vm, uint64_t pool, const uint8_t *instruction, struct arena *arena);
