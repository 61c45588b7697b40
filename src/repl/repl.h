/* The debugger's command language, at a terminal or as a script on standard input. */
#pragma once

#include "debugger/launch/launch.h"
#include "debugger/sources/sources.h"
#include "repl/result.h"

struct repl_options {
    struct debugger *debugger;
    struct sources *sources;
    struct launched *jvm; /* Or NULL. */
    int interrupt;        /* From signals_watch(). */
    bool is_interactive;
    bool stops_on_error;
    void (*show)(void *context, const struct result *result);
    /* Returns -1, or if output is left, the descriptor that has to become writable. */
    int (*flush)(void *context);
    /* Or NULL. Kills `jvm`, and sets it and `debugger` anew. The old debugger is then the caller's to free. */
    struct error *(*relaunch)(void *context);
    void *context;
};

/* Fails if a script's command did, or if the JVM or the link to it was lost. It keeps `debugger` up to date. */
struct error *repl_run(struct repl_options *options);
