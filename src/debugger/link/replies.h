/* Reading the JVM's replies. Nothing here waits or sends. What the JVM sends is not trusted. */
#pragma once

#include "debugger/link/wire.h"

/* For a reply that has an error: what it means to the user. */
struct error *reply_explain(const struct reply *reply) MUST_USE;
/* Fails if the reader has run past the end. */
struct error *check_read(const struct jdwp_reader *body) MUST_USE;
/* In the encoding of base/text.h. */
const char *read_text(struct jdwp_reader *body, struct arena *arena);
