/*
 * Masks the secrets in command lines and settings: values whose names look secret, also inside other values, and
 * credentials in URLs. Where the end of a secret cannot be told, too much is masked rather than too little. A result
 * is the text itself if nothing was masked, and otherwise lies in the arena.
 */
#pragma once

#include "base/arena.h"

#define SECRET_MASK "***"

/* The value of a setting with this name. */
const char *secrets_mask_value(struct arena *arena, const char *name, const char *value);
/* Arguments, in place, of which each is known to be whole. */
void secrets_mask_arguments(struct arena *arena, const char **arguments, size_t count);
/* Any other text, such as arguments that were joined with spaces. */
const char *secrets_mask_text(struct arena *arena, const char *text);
