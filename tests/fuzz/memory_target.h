/* A target whose only memory is a fuzzer's input, as the mapping of a libjvm.so that has no file. */
#pragma once

#include "target/target.h"

enum {
    MEMORY_START = 0x100000
};

/* The bytes are copied, and filled up with zeros to a whole page. */
struct target *memory_target_open(const uint8_t *bytes, size_t size, struct warnings *warnings);
