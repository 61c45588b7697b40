/*
 * Primitives as Java writes them, and text as Java counts it. Text is in the encoding of base/text.h. Nothing here asks
 * a host.
 */
#pragma once

#include "base/vector.h"
#include "expr/host.h"

/* What "" + value gives for a primitive, for EXPR_TEXT and for null. */
void add_plain_value(struct buffer *out, struct expr_value value);
/* A copy in the arena, with surrogates that have come together joined. Frees the buffer. */
struct expr_value text_value_take(struct arena *arena, struct buffer *text);

typedef VECTOR(uint16_t) utf16_list;

void utf16_add_text(utf16_list *out, const char *text);
