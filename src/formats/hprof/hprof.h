/* The heap as an HPROF 1.0.2 file. */
#pragma once

#include "base/error.h"
#include "model/heap.h"

struct hprof_output {
    /* Appends to the file. Calls come from several threads, but never overlap. */
    struct error *(*write)(void *context, const void *bytes, size_t size);
    void *context;
    bool compresses; /* As a series of gzip members. */

    uint64_t objects, bytes; /* Written. */
};

/* The heap must have been opened with `frames_in_chunks`. */
struct error *hprof_write(struct heap *heap, struct hprof_output *output);
