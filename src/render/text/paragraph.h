/* Sentences, wrapped to one width for every command. */
#pragma once

#include "base/buffer.h"

/* Escapes the paragraph and wraps it at spaces. The first line starts with `lead`, and the others are indented as far.
 */
void paragraph_add(struct buffer *text, const char *lead, const char *paragraph);
