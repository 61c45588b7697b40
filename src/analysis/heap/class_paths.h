/* The paths from the roots to the instances of a class: one for each holder. */
#pragma once

#include "analysis/heap/root_paths.h"

/* The goal has a class. The heap's visits should cover dead objects too, so that those are counted. */
struct error *class_paths_find(struct heap *heap, struct path_goal goal, size_t limit, struct root_paths *out);
