/* The patterns of the classes that steps pass through, and whose own exceptions catchpoints ignore. */
#pragma once

#include "base/arena.h"
#include "base/vector.h"

#include <stdbool.h>

struct debugger;

typedef VECTOR(const char *) pattern_list;

/* Whether a pattern matches the class, other than one that matches `from` too, where a step has begun. */
bool skipped_from(struct debugger *debugger, const char *class_name, const char *from);
/* Whether JDWP can take it, which it cannot with a star at each end. */
bool skipped_is_plain(const char *pattern);
/* The patterns go into the arena. Free the list. */
pattern_list skipped_split_patterns(const char *text, struct arena *arena);
