/*
 * What the debugger has to show. The caller of repl_run() turns each into text or JSON. A result and all that it points
 * to are valid only while it is being shown.
 */
#pragma once

#include "debugger/breakpoints.h"
#include "debugger/threads.h"
#include "debugger/values.h"

enum result_kind {
    RESULT_SESSION,
    RESULT_STOP,
    RESULT_LOG,
    RESULT_OUTPUT,
    RESULT_END,
    RESULT_BREAKPOINT,
    RESULT_BREAKPOINTS,
    RESULT_STACK,
    RESULT_FRAME,
    RESULT_SOURCE,
    RESULT_VALUE,
    RESULT_VARIABLES,
    RESULT_THREADS,
    RESULT_LOCKS,
    RESULT_MESSAGE,
    RESULT_HELP,
    RESULT_ERROR,
};

/* Each member says which kinds have it. */
struct result {
    enum result_kind kind;
    struct debugger *debugger;
    size_t input_line; /* Of the last command that was read. */
    /* LOG, OUTPUT, END, MESSAGE, HELP and ERROR. Of a VALUE its expression, of SOURCE its path, and of LOCKS what is
     * not shown. */
    const char *text;

    int pid; /* SESSION: of a JVM that we launched, or 0. */

    const struct debugger_event *event;   /* STOP and LOG. */
    const struct debugger_thread *thread; /* STOP, STACK and FRAME. */
    const struct debugger_place *place;   /* STOP and FRAME. */
    const char *source_line;              /* STOP and FRAME, or NULL. */
    bool is_nearby;                       /* STOP: a step within the method of the last stop. */

    bool is_on_stderr; /* OUTPUT. */
    int exit_status;   /* END, or -1. */
    bool is_failure;   /* END. */

    const struct breakpoint *breakpoint;

    /* STACK, SOURCE, VARIABLES and THREADS show a page: where it starts, and how much there is. */
    size_t first, total;
    size_t current; /* The selected frame of STACK and FRAME, or the line of SOURCE, which may be 0. */
    const struct debugger_frames *frames;
    const char *const *lines;
    size_t count; /* Of `lines` or `locks`. */

    const struct debugger_variable *value;
    int display; /* VALUE: its number, or 0. */
    const struct debugger_variables *variables;

    const struct debugger_groups *groups;
    bool is_one_group; /* With all its frames, and a page of its threads. */
    const char *more;  /* Of a page, or NULL: the command for the next. */
    const struct debugger_locks *locks;

    const char *expression; /* ERROR, or NULL: where the fault is, */
    size_t column;          /* in characters from 1. */
};
