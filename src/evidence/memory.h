/* The memory of a JVM's process. */
#pragma once

#include "evidence/evidence.h"
#include "model/memory_account.h"
#include "model/past_errors.h"

/* The JVM's own figures, in one short reading and with no copy. */
struct error *evidence_read_memory_use(struct evidence *evidence, struct memory_use *out);
/* As cheap. Evidence without such traces gives a zeroed struct. */
struct error *evidence_read_past_errors(struct evidence *evidence, struct past_errors *out);
/*
 * Part of the reading that evidence_open_heap() has begun, so call it while that heap's objects can be read. Returns
 * false for evidence that holds nothing but a heap. The caller frees the account either way.
 */
bool evidence_read_account(struct evidence *evidence, struct memory_account *out);
