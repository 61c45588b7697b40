/*
 * Breakpoints, log points, watchpoints and catchpoints. All may be set before their classes load. The JVM may be
 * running, and is then suspended for a moment at most.
 */
#pragma once

#include "debugger/debugger.h"
#include "debugger/sources/lambda_outline.h"

enum breakpoint_kind {
    /* `target` is a source name or its end (a/b/C.java, b/C.java, C.java), or a class (a.b.C, C, C.Inner). */
    BREAKPOINT_FILE_LINE,
    BREAKPOINT_CLASS_LINE,
    /* `target` is Class.method for all overloads, or Class.method(int, String). A constructor is Class.new. */
    BREAKPOINT_METHOD,
    /* `target` is Class.field. */
    BREAKPOINT_FIELD,
    /* `target` is a class, which takes in its subclasses, or NULL for every exception. */
    BREAKPOINT_EXCEPTION,
};

struct breakpoint_spec {
    enum breakpoint_kind kind;
    const char *target;
    int line;
    /* Of a line: 0 for all its code, N for its Nth lambda from the left alone, or OUTSIDE_LAMBDAS. */
    int lambda;
    struct lambda_outline outline; /* With `lambda`: what the text of the line has. All zero if that is not at hand. */
    bool on_read, on_write;        /* Of a field. */
    uint64_t object;               /* Of a field: only in this object. 0 for any. */
    bool on_caught, on_uncaught;   /* Of an exception. */
    uint64_t thread;               /* Only in this thread. 0 for any. */
    const char *condition;         /* Or NULL. */
    /* Or NULL. Of the hits that pass the condition: N or ==N for that one, >N or >=N, or %N for each Nth. */
    const char *hits;
    /* Or NULL. Logs this and does not stop. Expressions stand in braces; \{ and \} are braces. */
    const char *message;
    bool stops_alone;  /* The other threads run on. */
    bool is_temporary; /* Removed at its first stop. */
    bool is_builtin;   /* A front end's own, of which there can be one. It uses up no number. */
    bool is_hidden;    /* Likewise, but a launch's own. */
};

enum {
    BUILTIN_BREAKPOINT = -1,
    HIDDEN_BREAKPOINT = -2,
    OUTSIDE_LAMBDAS = -1,
};

/* Owned by the session, and valid until it is removed. */
struct breakpoint {
    int id; /* From 1, and never used again. */
    struct breakpoint_spec spec;
    bool is_enabled;
    bool is_resolved; /* It is planted somewhere. */
    /* Of lines and methods. A line with no code moves to the next that has some, so the line may differ. */
    const struct debugger_place *places;
    size_t place_count;
    const char *problem; /* Or NULL: why a class that is loaded did not take it, or what else is amiss. */
    bool awaits_class;   /* For all its problem, a class that is yet to load may take it. */
    uint64_t hit_count;  /* Those that passed the condition, as of debugger_update_hit_counts(). */
};

/* Fails on what can never work, such as a condition that does not parse. The spec is copied. */
struct error *debugger_add_breakpoint(struct debugger *debugger, const struct breakpoint_spec *spec,
                                      const struct breakpoint **added);
struct error *debugger_remove_breakpoint(struct debugger *debugger, int id);
struct error *debugger_enable_breakpoint(struct debugger *debugger, int id, bool is_enabled);
/* Gives it this condition and these hits, each of which may be NULL, and counts its hits from 0. */
struct error *debugger_change_breakpoint(struct debugger *debugger, int id, const char *condition, const char *hits);

/* Threads and objects mean nothing in another JVM. */
static inline bool breakpoint_is_portable(const struct breakpoint *breakpoint) {
    return !breakpoint->spec.thread && !breakpoint->spec.object;
}

/*
 * Gives `to` the breakpoints of `from` under the same numbers, and its skipped classes. `from` may have ended. Doing it
 * again takes over what has changed. Each breakpoint that is lost gets a warning.
 */
void debugger_carry_over(struct debugger *to, const struct debugger *from);

/* Takes in the hits that the JVM has not told of yet, as it need not while they are far from a stop. */
void debugger_update_hit_counts(struct debugger *debugger);

/* NULL if there is none. */
const struct breakpoint *debugger_breakpoint(const struct debugger *debugger, int id);
/* The one with the least id over `id`, or NULL. */
const struct breakpoint *debugger_breakpoint_after(const struct debugger *debugger, int id);

/*
 * The classes that are loaded or on the class path, and after a class and a dot its methods or else its fields, that
 * start with `prefix`. Sorted.
 */
struct debugger_names debugger_complete_target(struct debugger *debugger, const char *prefix, bool wants_fields,
                                               struct arena *arena);
