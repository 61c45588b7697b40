/* For the evidence: makes a list of classes, and reads their loaders and sources from the objects. */
#pragma once

#include "model/class_list.h"

struct class_list_builder {
    struct objects *objects;
    const char *pattern;
    struct warnings *warnings;
    struct class_list *list;
    struct map loader_by_object, source_by_url;
};

/* The list holds `memory`, and is made in it. The pattern is that of a shell; NULL matches all. */
void class_list_begin(struct class_list_builder *builder, struct objects *objects, struct shared_arena *memory,
                      const char *pattern, struct warnings *warnings, struct class_list *out);
/* For each class that is no array. It sets the loader and the source, and returns whether the class matches. */
bool class_list_add(struct class_list_builder *builder, struct loaded_class loaded, uint64_t loader_object);
void class_list_end(struct class_list_builder *builder);
