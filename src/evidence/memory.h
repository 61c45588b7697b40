/* The memory of a JVM's process. */
#pragma once

#include "evidence/evidence.h"
#include "model/memory_account.h"

/* The JVM's own figures, in one short reading and with no copy. */
struct error *evidence_read_memory_use(struct evidence *evidence, struct memory_use *out);
/*
 * Part of the reading that evidence_open_heap() has begun, so call it while that heap's objects can be read. Returns
 * false for evidence that holds nothing but a heap. The caller frees the account either way.
 */
bool evidence_read_account(struct evidence *evidence, struct memory_account *out);
