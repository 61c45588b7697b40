/*
 * All that a session holds, for src/debugger alone. One thread uses it. This has no code, so every layer may include
 * it.
 */
#pragma once

#include "base/intern.h"
#include "base/words.h"
#include "debugger/link/composite.h"
#include "debugger/session/step.h"
#include "debugger/values.h"
#include "expr/host.h"

/* A zeroed struct is empty. It must stay in its place. */
struct cache {
    struct arena arena;
    struct interner questions;
};

/* A note of the agent's that belongs to the thread's next event. */
struct failed_condition {
    uint64_t thread;
    int32_t request;
    char *reason;
};

/* A call that has timed out. */
struct late_call {
    uint64_t thread;
    struct reply *reply;
    bool is_of_log_point; /* So its end is no stop. */
};

/* See host/variables.h. It owns its name and its text. */
struct session_variable {
    char *name;
    struct expr_value value;
};

struct known_hazard {
    bool is_known;
    enum expr_hazard kind;
};

/* See redefinition/detection.h. All zero under our agent. */
struct redefinition_watch {
    uint64_t count_field;           /* Class.classRedefinedCount. */
    VECTOR(struct class *) classes; /* Those whose code is known. */
    struct cache counts;
    struct reply **asked; /* The counts of the first so many classes, while a poll is under way. */
    size_t asked_count;
    double last_poll;
    struct class *instrumentation;
    int32_t prepare_request;
    VECTOR(int32_t) hooks;
};

struct debugger {
    struct expr_host host; /* First, so that its operations can cast back. */
    struct expr_host_ops host_ops;
    struct debugger_frame host_frame;
    struct jdwp_location host_location;
    size_t distance_of_this;  /* From the host's frame to the one that has its `this`. See host/enclosing.h. */
    size_t doubtful_distance; /* Or 0: to the first enclosing frame that may be of another call. */
    bool checks_monitors;     /* Before a call that the user has not written, as before one at a hit. */
    struct sources *sources;  /* The front end's, or NULL. */
    VECTOR(struct session_variable) variables;
    struct known_hazard hazard;
    struct expr_prepared_counts *prepared_counts; /* NULL until a hit needs them. */

    struct wire wire;
    /* A way up, since events must be served while a lower layer waits. See session_take_events(). */
    void (*take_incoming)(struct debugger *debugger, uint64_t caller);
    /* Another, for the launch's own breakpoint, which runs this and does not stop. */
    void (*at_hidden_breakpoint)(struct debugger *debugger, uint64_t thread);
    struct buffer question;
    struct reply *last_deferred;
    int descriptor; /* An epoll of the socket and of `timer`. */
    int timer;      /* For work that no packet announces. */
    bool is_timer_set;
    bool is_logging; /* The host is at the hit of a log point. */
    int features;
    struct debugger_options options;
    struct debugger_facts facts;
    double round_trip_seconds;

    struct cache lasting; /* What does not change: facts of classes. */
    struct cache state;   /* What holds until the JVM runs. */
    struct buffer working_set;
    struct map classes;                          /* By id. */
    struct map hinting_classes, hinting_domains; /* By id, those that have been asked where their code is from. */
    struct class *string_class;
    struct class_path *class_path; /* NULL until it is needed. */
    struct map objects;            /* Those handed out since the JVM last ran, to their tags. */
    word_list unpinned;            /* Those of them that a collection could still take. */
    word_list pinned;              /* The others. */
    word_list kept;                /* Pinned for variables of the session, once for each. */
    struct map long_strings;       /* To their beginnings, in the lasting arena. */

    uint64_t held_by_event;   /* Without `holds_jvm`: the thread whose event is being decided on, if suspended by it. */
    bool holds_jvm;           /* We have exactly one suspension of the whole JVM. */
    bool is_stopped;          /* The front end knows of it. */
    bool has_stop;            /* A stop has been made, and may still be among the events. */
    uint64_t lone_thread;     /* Or 0: the stop is of this thread alone, and the JVM is held only for moments. */
    word_list kept_threads;   /* It, and those whose stops wait. Without `holds_jvm`, we have one suspension of each. */
    bool skips_start_stop;    /* The user has asked to run before hearing of the start. */
    bool is_dying, has_ended; /* The JVM has said so; we have. */
    uint64_t last_thread;
    bool is_only_paused;                /* That thread was at no event when its stop was made. */
    uint64_t last_exception;            /* Or 0: the one at which that thread has stopped. */
    VECTOR(struct composite) undecided; /* Those that came while it was stopped. They hold no suspension. */
    VECTOR(struct failed_condition) failed_conditions;
    VECTOR(struct debugger_event) events; /* Their text and warning are owned. */
    size_t events_taken;
    struct step step;
    uint64_t stepped_thread;           /* Or 0: the stop is the end of its step. See step_forget_end(). */
    VECTOR(struct stop) waiting_stops; /* See control/stops.h. */
    double waiting_since, next_wait_check;
    struct rousing {
        uint64_t thread; /* Or 0. See host/callers.h. */
        int32_t request;
        bool drops_hits;
    } rousing;
    uint64_t stand_in;
    char *skipped;
    struct cache calls;
    VECTOR(struct late_call) late_calls;
    struct debugger_shift shift;
    unsigned change_count;
    int32_t prepared_counts_request;

    VECTOR(struct point *) points;
    struct map point_by_request;
    int last_point_id;
    struct redefinition_watch redefinitions;
    bool awaits_death; /* The JVM will wait for us before it ends. */
    word_list held_threads;
    word_list returning_threads; /* Not heard from since a forced return, which the next method to run would take. */
    word_list recent_threads;    /* Those that have stopped or been described, the latest last. */
    word_list listed_threads;    /* By the last debugger_list_threads(). */
    word_list named_threads;     /* On the last page of groups. */
    const struct expr_member *thread_number;
    int release; /* Of the JDK. */
    bool has_virtual_threads;
};
