/* What keeps objects alive from outside the heap. */
#pragma once

#include "hotspot/heap/heap.h"
#include "hotspot/threads/thread_dump.h"

/* In the order in which they best explain why an object is alive. */
enum root_kind {
    ROOT_STATIC,
    ROOT_FRAME,
    ROOT_THREAD,
    ROOT_JNI_LOCAL,
    ROOT_JNI_GLOBAL,
    ROOT_CLASS,
    ROOT_LOADER,
    ROOT_VM
};

struct root {
    uint64_t object;
    enum root_kind kind;
    uint32_t thread, frame;    /* Indexes into the dump's threads, and into that thread's stack. */
    uint32_t offset;           /* Of a static field. */
    const struct shape *owner; /* The class of a static field. */
};

struct roots {
    VECTOR(struct root) all; /* By kind. An object can be there many times. */
    struct thread_dump threads;
    bool is_partial; /* Some of the threads' are missing. */
};

struct root_options {
    bool frames_in_chunks; /* They are edges from the chunk as well. */
    bool skip_untracked;   /* Do not search the heap for virtual threads. */
};

/* Also prepares the heap for heap_next_edge(). */
void roots_read(struct heap *heap, struct root_options options, struct roots *out);
void roots_free(struct roots *roots);
