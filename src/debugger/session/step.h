/* The step that is under way, and the stops that wait their turn: the parts of a session's state that run a program. */
#pragma once

#include "debugger/debugger.h"
#include "debugger/link/composite.h"
#include "expr/host.h"

typedef VECTOR(int32_t) request_ids;

/* See stepping/unwinding.h. */
struct leap {
    int32_t arrival, early_arrival, throw; /* Requests, while one is under way. */
    size_t height;                         /* Where it began. */
    size_t barred, next_bar; /* How many frames must be left one by one first, and after the next poor leap. */
};

/* See stepping/coroutines.h. */
struct resumption {
    uint64_t state; /* The object, which is kept from collection. Or 0. */
    int32_t request;
};

struct coroutine_step {
    struct resumption own, caller;
    request_ids suspensions; /* Breakpoints where the function leaves its thread. */
    size_t entry_height;     /* Of invokeSuspend(), while the step is on its way from there into the function. */
    bool has_goals;          /* Of debugger_run_until(), which each new thread needs again. */
};

struct step {
    uint64_t thread; /* 0 if there is no step. */
    enum debugger_step kind;
    size_t height;     /* The frames from the one that steps down to the bottom. */
    bool is_unwinding; /* Frames above that one have yet to return. */
    bool is_in_yield;  /* The thread is virtual and unmounted. */
    bool is_alone;     /* Only this thread runs, until it reports from another place than `origin`. */
    bool stops_alone;  /* The other threads run on at its end. */
    bool is_put_off;   /* It takes so long that other threads' stops no longer wait for it. */
    struct jdwp_location origin;
    int line;         /* Where that frame was. */
    const char *from; /* The class that it does not skip, as it began there. NULL if it skips nothing. */
    int32_t request;
    int32_t end_request;   /* For the end of its thread, */
    int64_t thread_number; /* which can no longer be asked about then. */
    request_ids goals;     /* Breakpoints at which it ends. */
    int goal_line;         /* Of debugger_run_until(). */
    struct leap leap;
    struct coroutine_step coroutine;

    bool wants_result; /* See stepping/results.h. */
    request_ids returns;
    int deeper_returns;
    int32_t exit_request;
    struct jdwp_value returned; /* Its tag is 0 until it is known. */
    bool has_thrown;            /* The frame has gone without a return. */
    int32_t throw_request;
    int throws;
    uint64_t thrown; /* The last exception in or above the frame, or 0. */

    int32_t entry_request; /* See step_enters() in stepping/passing.h. */
    int entries;

    struct debugger_call call; /* The one to enter, if its id is not 0. That is its instruction's index plus 1. */
    bool approaches_call;      /* It has yet to come to that instruction, */
    request_ids call_requests; /* where these breakpoints are. */
    bool leaves_inlined;       /* It is a step out of an inline function, and so goes over that function's lines. */
    bool is_on_detour; /* It is passing code that its line has called, and does not end when it is back on that line. */
};

static inline bool step_is_at_call(const struct step *step, int64_t index) {
    return index >= 0 && (index + 1 == step->call.id || index + 1 == step->call.twin);
}

/* The class that a step into the call does not skip. */
static inline const char *step_class_of_call(const struct step *step) {
    return step->call.class_name ? step->call.class_name : step->from;
}

/* A stop that has been decided on. It is described only when it is shown, as objects are known for one stop. */
struct stop {
    struct jvm_event cause;
    enum debugger_stop_reason reason;
    int breakpoint;
    bool is_temporary; /* So its breakpoint is gone. */
    bool stops_alone;
    bool has_thrown;                 /* As of struct step. */
    uint64_t thrown;                 /* As of struct step. */
    bool is_in_call;                 /* A call of its condition has timed out, and is on top. */
    const struct expr_member *field; /* Of a watchpoint. */
    struct jdwp_value returned;      /* Its tag is 0 if there is none. */
    const char *warning;             /* Owned while the stop waits. */
};
