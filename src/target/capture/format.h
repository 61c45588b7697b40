/* The notes that a capture has beyond those of any core. Stored files depend on every value here. */
#pragma once

#include <stdint.h>

#define CAPTURE_NOTE_OWNER "JLOUPE"

enum {
    CAPTURE_VERSION = 1,
    /* Tools that ignore a note's owner must not take these for one of the kernel's. */
    CAPTURE_NOTE_VERSION = 0x4a4c0001,
    CAPTURE_NOTE_LIBRARIES = 0x4a4c0002
};

struct capture_version {
    uint64_t version;
    int64_t time; /* Of the pause, in seconds since 1970. */
};

/* A whole ELF file inside the capture. */
struct capture_library {
    uint64_t address; /* Of its first mapping. */
    uint64_t offset, size;
};
