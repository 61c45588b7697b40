/* Class names as users write them, with the package or the outer classes left out. Nothing here asks the JVM. */
#pragma once

#include <stdbool.h>

/* Whether `given` is the end of that name, from a dot or a dollar sign on. The two count as the same. */
bool class_name_matches(const char *given, const char *name);
/* Whether `given` matches a class around that one. */
bool class_name_is_nested_in(const char *given, const char *name);
