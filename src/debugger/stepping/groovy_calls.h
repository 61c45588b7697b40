/*
 * What Groovy's compiler makes of a call. Up to Groovy 3, it takes a CallSite from an array, then works out the
 * arguments, and then calls the site. The names of the sites are in methods of their own.
 */
#pragma once

#include "debugger/program/code.h"

struct groovy_calls {
    struct constant_text *names; /* By the index of the instruction that calls a site. Elsewhere all zero. */
    /* A statement may have a second copy for primitive values, and a test chooses. Both are 0 if none lies ahead. */
    size_t test, second_copy;
};

/* Of a method that has come to the instruction `from`. The names are in the pool, and their array in the arena. */
struct error *groovy_read_calls(struct debugger *debugger, const struct class *class, const struct constant_pool *pool,
                                struct bytecode code, size_t from, struct arena *arena,
                                struct groovy_calls *calls) MUST_USE;
