/*
 * A debugging session: a JDWP client for one thread of ours. When one of the JVM's threads stops, all do, unless its
 * breakpoint says otherwise. There is one stop at a time, and further threads wait their turn.
 *
 * Results live in the arena that the caller passes. A thread is known by its JDWP id, and a frame by its thread and
 * its depth from the top. breakpoints.h, threads.h and values.h have the rest of the interface.
 */
#pragma once

#include "base/arena.h"
#include "base/error.h"

#include <stdbool.h>
#include <stdint.h>

struct debugger;
struct sources;

struct debugger_options {
    int interrupt;       /* -1, or a descriptor that fails every wait for the JVM for as long as it is readable. */
    int call_timeout_ms; /* For a method that an expression calls. 0 is five seconds. */
    /* Over a slow link, lists of variables get one round trip for their contents, and show "..." for the rest. */
    bool limits_round_trips;
};

struct debugger_facts {
    const char *jvm_name;
    const char *jvm_version;
    bool has_our_agent;
    bool runs_source_file; /* We have launched it as `java Main.java`. */
    bool is_read_only;     /* A core: it is stopped from the start, and nothing can run. */
};

struct debugger_place {
    const char *class_name; /* As in java.util.Map$Entry. NULL where there is no Java frame. */
    const char *method_name;
    const char *source_name; /* As sources_find() takes it: java/util/Map.java. NULL if the class has none. */
    int line;                /* 0 if it is unknown. */
    bool is_native;
    bool is_obsolete; /* Code that a hot swap has replaced. */
    uint64_t class_id;
};

enum debugger_event_kind {
    DEBUGGER_STOPPED,
    DEBUGGER_LOGGED,             /* `breakpoint`, a log point unless there is a `warning`, has `text` to say. */
    DEBUGGER_BREAKPOINT_CHANGED, /* `breakpoint` has gained places, or has a new `problem`. */
    DEBUGGER_ENDED,              /* The last event. `text` says why, in a line. */
};

enum debugger_stop_reason {
    DEBUGGER_AT_START, /* Before main. The thread has no frames. */
    DEBUGGER_AT_BREAKPOINT,
    DEBUGGER_AT_WATCHPOINT,
    DEBUGGER_AT_EXCEPTION,
    DEBUGGER_AFTER_STEP,
    DEBUGGER_AFTER_PAUSE,
    DEBUGGER_AFTER_CALL, /* A call that had timed out has returned, and its thread is where it was before. */
};

#define DEBUGGER_THROWN_TEXT "The method has not returned. It has thrown "

struct debugger_event {
    enum debugger_event_kind kind;
    enum debugger_stop_reason reason;
    uint64_t thread;
    struct debugger_place place;
    int breakpoint; /* Its id, or 0. */
    /* Of a stop, or NULL: the exception and its message, a field's old and new value, or what a method returned. */
    const char *text;
    const char *warning;         /* Of a stop, or NULL: why the condition could not be evaluated. */
    const char *exception_class; /* At an exception. */
    uint64_t exception;          /* An expression can name it as @ID. */
    bool is_uncaught;
    bool has_thrown;   /* An exception has ended the method that a step out was to finish. `text` is it. */
    bool is_alone;     /* Of a stop: the other threads run. */
    bool is_link_lost; /* Of the end: the JVM did not say that it was ending. */
};

/*
 * Takes a socket whose handshake is done, and closes it on failure too. If the JVM is waiting before main, the first
 * event is that stop. For a read-only server it is a pause.
 */
struct error *debugger_open(int socket, struct debugger_options options, struct debugger **opened);
/* Closes the socket, at which an agent clears all requests and resumes all threads. Takes NULL. */
void debugger_free(struct debugger *debugger);
const struct debugger_facts *debugger_facts(const struct debugger *debugger);
/* Adds the JVM's class path and JDK to where `sources` looks. What cannot be learned is left out. Imports are read
 * from it from then on, so it must outlive the session. */
void debugger_guess_sources(struct debugger *debugger, struct sources *sources);
/* After that: the file of a place that has a source name, or NULL. At a stop, the class's loader gives further hints.
 */
struct source *debugger_find_source(struct debugger *debugger, const struct debugger_place *place);

/* Readable when there may be events. Any call can take some in, so drain debugger_next_event() before each poll. */
int debugger_descriptor(const struct debugger *debugger);
/* Does not wait for an event. It also does the session's own work, such as planting breakpoints in new classes. */
bool debugger_next_event(struct debugger *debugger, struct arena *arena, struct debugger_event *event);

/* The link is of no more use, so DEBUGGER_ENDED has come or is about to. */
bool debugger_has_failed(const struct debugger *debugger);
/* From the moment when a stop is handed out until the next resume or step. */
bool debugger_is_stopped(const struct debugger *debugger);
/* Whether the stop is of one thread alone, and whether a thread is part of the stop. */
bool debugger_are_others_running(const struct debugger *debugger);
bool debugger_is_thread_stopped(const struct debugger *debugger, uint64_t thread);
/* Grows with each call and each assignment, after which what was read before may be out of date. */
unsigned debugger_change_count(const struct debugger *debugger);

struct debugger_shift {
    uint64_t thread;
    size_t frames;
};

/* A call that times out stays on its thread's stack, so the older frames lie deeper. This tells of it once. */
struct debugger_shift debugger_take_shift(struct debugger *debugger);

/* Does nothing to a JVM that runs. */
struct error *debugger_resume(struct debugger *debugger);
/* A stop follows, unless all threads are stopped already. */
struct error *debugger_pause(struct debugger *debugger);

enum debugger_step {
    DEBUGGER_STEP_INTO,
    DEBUGGER_STEP_OVER,
    DEBUGGER_STEP_OUT,
    DEBUGGER_STEP_INSTRUCTION,
};

/*
 * These resume all threads. Any stop of the thread ends the step, and so does a pause. Other threads' stops wait until
 * the program is resumed after it, or until it has taken too long; it then outlasts them. With a `depth` over 0,
 * stepping over or out first lets the frames above that one return.
 */
struct error *debugger_step(struct debugger *debugger, uint64_t thread, size_t depth, enum debugger_step kind);

struct debugger_call {
    int id;                              /* Over 0. */
    const char *method_name;             /* As the call names it. A constructor is `new`. */
    const char *class_name, *descriptor; /* NULL for a dynamic call. */
    int twin;                            /* Or 0: the id of the same call in a second copy of the line's code. */
};

struct debugger_calls {
    struct debugger_call *items;
    size_t count;
};

/* Those that the top frame has yet to make in its line, in their order. */
struct error *debugger_list_calls(struct debugger *debugger, uint64_t thread, struct arena *arena,
                                  struct debugger_calls *calls);
/* Steps over the calls before that one. If the line ends without it, so does the step. */
struct error *debugger_step_into_call(struct debugger *debugger, uint64_t thread, int id);
/* Runs until the frame gets to that line of its method or returns. Line 0 is any later line, so it leaves a loop. */
struct error *debugger_run_until(struct debugger *debugger, uint64_t thread, size_t depth, int line);
/*
 * Steps pass through classes that match these patterns, joined by blanks. The word `default` stands for those that a
 * session begins with, and a minus takes a pattern out again.
 */
struct error *debugger_set_skipped(struct debugger *debugger, const char *text);
const char *debugger_skipped(const struct debugger *debugger);
bool debugger_skips(struct debugger *debugger, const char *class_name);

/* Pops the frames down to that one, and it too. The thread is then about to make the call again. */
struct error *debugger_pop(struct debugger *debugger, uint64_t thread, size_t depth);
/* Makes the top frame return, and steps to its caller. `expression` is NULL for a void method. */
struct error *debugger_force_return(struct debugger *debugger, uint64_t thread, const char *expression);

struct debugger_names {
    const char **items;
    size_t count;
};

struct debugger_swap {
    struct debugger_names redefined;
    size_t not_loaded; /* Class files whose classes the JVM has not loaded. */
    /* Or NULL: the innermost method of the stopped thread that goes on in its old code. */
    const char *stale_method;
    size_t stale_depth;
    bool can_pop_stale;
};

/* Hot swap, all or nothing, from class files and folders of them. Breakpoints are planted again. `thread` may be 0. */
struct error *debugger_redefine(struct debugger *debugger, struct debugger_names paths, uint64_t thread,
                                struct arena *arena, struct debugger_swap *swap);

/* Lets the JVM run on without us. Only debugger_free() may follow either of these. */
struct error *debugger_detach(struct debugger *debugger);
/* Ends the JVM. */
struct error *debugger_terminate(struct debugger *debugger, int status);
