/* Visiting every object by the best means that the collector and its state allow. */
#pragma once

#include "hotspot/heap/marks.h"

enum coverage {
    COVERS_ALL,       /* Dead objects too. */
    COVERS_REACHABLE, /* Through references of any strength, because the heap cannot be walked. */
    COVERS_LIVE,      /* What a full collection would keep: strongly or softly reachable. */
};

struct census {
    struct heap *heap;
    enum coverage coverage;
    uint64_t bytes_not_understood;
    bool has_roots;
    struct root_options root_options;
    struct roots roots;
    struct marks marks; /* Unless it covers all. */
};

/* Decides the coverage from the collector. A walk that then fails can still change it. */
void census_open(struct census *census, struct heap *heap, bool only_live, struct root_options root_options);
/* Returns false if the walk has failed in a way that tracing will mend: forget what was visited, and call it again. */
bool census_visit(struct census *census, const char *progress_label, heap_visitor *visit, void *context);
const struct roots *census_roots(struct census *census);
/* Says in the vm's warnings what the visits left out. */
void census_warn(const struct census *census);
void census_close(struct census *census);

/* Appends every instance of a class, by its name. */
void census_find_instances(struct vm *vm, const char *class_name, word_list *out);
