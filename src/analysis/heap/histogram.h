/* Objects and bytes by class. */
#pragma once

#include "base/arena.h"
#include "model/heap.h"

struct histogram_row {
    const char *name, *module, *module_version;
    int64_t instances, bytes;
};

struct histogram {
    struct arena arena;
    VECTOR(struct histogram_row) rows; /* Largest first. */
    int64_t instances, bytes;
    enum coverage coverage;
    uint64_t bytes_not_understood;
};

/* The result does not depend on the heap. False, and empty, if heap_visit() is. */
bool histogram_build(struct heap *heap, struct histogram *out);
/* The classes that changed. They are matched by name, without the suffix that sets a hidden class apart in one run. */
void histogram_subtract(const struct histogram *later, const struct histogram *earlier, struct histogram *out);
void histogram_free(struct histogram *histogram);
