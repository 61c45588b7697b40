/* The patterns of the classes that steps pass through, and whose own exceptions catchpoints ignore. */
#pragma once

#include "base/arena.h"
#include "base/vector.h"

typedef VECTOR(const char *) pattern_list;

/* The patterns go into the arena. Free the list. */
pattern_list skipped_split_patterns(const char *text, struct arena *arena);
