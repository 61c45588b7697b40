/* What is told about a file that has been written. */
#pragma once

#include "model/heap.h"

struct capture_summary {
    uint64_t stored_bytes, apparent_bytes;
    size_t threads;
};

struct dump_summary {
    uint64_t objects, bytes;
    enum coverage coverage;
    uint64_t bytes_not_understood;
};
