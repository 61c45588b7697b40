/* The heap as an HPROF 1.0.2 file. */
#pragma once

#include "hotspot/heap/census.h"

struct hprof_output {
    /* Appends to the file. Calls come from several threads, but never overlap. */
    struct error *(*write)(void *context, const void *bytes, size_t size);
    void *context;
    bool compresses; /* As a series of gzip members. */

    uint64_t objects, bytes; /* Written. */
};

/* The census must have been opened with `frames_in_chunks`. */
struct error *hprof_write(struct census *census, struct hprof_output *output);
