/* The wait graph made small enough to draw: as trees, of threads and of what they wait for. */
#pragma once

#include "analysis/waits/waits.h"

enum picture_kind {
    PICTURE_THREADS, /* One that others wait for, or all the rest that wait for one thing. */
    PICTURE_AWAITED,
    PICTURE_ENDED_THREAD
};

struct picture_node {
    enum picture_kind kind;
    const struct java_thread *thread; /* The one that it names, or one that waits for it. */
    const char *label, *detail;
    const char *relation; /* To the node that it points at, such as "held by". */
    int parent;           /* That node, which comes earlier; -1 for a tree's root. */
    int cycle;            /* The node that a root points at, if it does; else -1. */
    bool is_stuck;        /* It is part of a cycle, or the end of the waiting for another reason that will not pass. */
    size_t hidden;        /* Threads behind it that are not drawn. */
    size_t alike;         /* Of a root: the further trees like its own, which are not drawn. */
};

struct wait_picture {
    VECTOR(struct picture_node) nodes; /* Tree by tree, the gravest first. */
    size_t hidden;                     /* Threads in the trees that are not drawn. */
};

/* The texts go into the arena. */
void wait_picture_build(const struct wait_graph *graph, struct arena *arena, struct wait_picture *out);
