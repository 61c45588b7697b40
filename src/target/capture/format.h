/* The notes that a capture has beyond those of any core. Stored files depend on every value here. */
#pragma once

#include <stdint.h>

#define CAPTURE_NOTE_OWNER "JLOUPE"

enum {
    CAPTURE_VERSION_WHOLE = 1,
    CAPTURE_VERSION_WITH_GAPS = 2,
    /* Tools that ignore a note's owner must not take these for one of the kernel's. */
    CAPTURE_NOTE_VERSION = 0x4a4c0001,
    CAPTURE_NOTE_LIBRARIES = 0x4a4c0002,
    CAPTURE_NOTE_GAPS = 0x4a4c0003,
    CAPTURE_NOTE_FACT = 0x4a4c0004 /* A name, a NUL, and the text of that fact: see target/facts.h. */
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

enum gap_reason {
    GAP_UNREADABLE = 1,   /* Reading it failed, or could have blocked. */
    GAP_NOT_RESIDENT = 2, /* Shared memory outside the heap, which reading could have allocated. */
    GAP_UNUSED = 3        /* Nothing is lost: it is free heap, or lies beyond the end of its file. */
};

/* Whole pages of a stored mapping that the capture lacks. No segment covers them. */
struct capture_gap {
    uint64_t start, end;
    uint64_t reason;
};
