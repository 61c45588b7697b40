/*
 * A point is the inside of a breakpoint, log point, watchpoint or catchpoint, and a site is one place where it is set.
 * The session owns its points. Their sites move in memory whenever events are served, so keep no pointer to one.
 */
#pragma once

#include "classfile/constant_pool.h"
#include "debugger/breakpoints.h"
#include "debugger/program/classes.h"
#include "expr/expr.h"

enum {
    /* Each holds up one thread, and the first that is heard of stops the others. */
    SITE_ALARMS = 8
};

/* An instruction that tells a loop's next round from a new call. See loops.h. */
struct loop_edge {
    int64_t index;
    bool jumps_back;
    int32_t request;
};

/* One request in the JVM. */
struct site {
    enum jdwp_event_kind kind;
    struct class *class; /* NULL for every exception. */
    uint64_t member;
    int64_t index;
    const struct expr_member *field;
    int32_t request; /* 0 while it is not armed. */
    bool is_tally;   /* The request suspends nothing. See counts.h. */
    int32_t alarms[SITE_ALARMS];
    struct loop_edge *edges; /* In the point's arena. */
    size_t edge_count;
    struct debugger_place place;
    bool lacks_variable, awaits_class, is_left_out; /* See point_choose_sites(). */
};

static inline struct jdwp_location site_location(const struct site *site) {
    return (struct jdwp_location){site->class->tag, site->class->base.id, site->member, site->index};
}

struct hit_rule {
    enum {
        HITS_ALL,
        HITS_ONLY,
        HITS_FROM,
        HITS_EVERY,
    } kind;
    uint64_t number;
};

struct uncaught {
    uint64_t thread, exception;
    size_t height; /* Of the thread's stack. */
};

struct point {
    struct breakpoint shown;
    struct arena arena;
    const char *class_name; /* As the user gave it. */
    const char *member;
    const char *parameters;       /* Without the parentheses; NULL for all overloads. */
    const struct class *moved_in; /* Or NULL: in the source file of this class, the line has moved */
    int moved_to;                 /* to this one. */
    bool needs_debugger;          /* Its expressions use what only we know, so the agent cannot evaluate them. */
    struct expr *condition;
    struct expr_message message;
    struct expr **parts; /* For each part of that; NULL for plain text. */
    int late_call_count; /* Of a log point: its calls that have timed out. */
    word_list warnings;  /* Hashes of those that have been given. */
    struct hit_rule rule;
    bool has_passes;            /* Our agent is letting hits pass. */
    int32_t tally_length;       /* If not 0, its sites are tallies, whose alarms come after so many hits. */
    bool is_near_stop;          /* Too near for either. */
    bool has_dropped_sites;     /* It has lost sites to a redefinition, */
    uint64_t shown_hash_before; /* and this sums up how it was shown until then. */
    uint64_t last_at_handler;   /* An exception. */
    struct uncaught last_uncaught;

    word_list looping_threads; /* Their next hit is a jump back, and no call. */
    VECTOR(int32_t) watchers;  /* Requests for classes that are yet to be prepared. */
    class_list seen;           /* Those that match. */
    VECTOR(struct site) sites;
    VECTOR(struct site) retired; /* Their requests are cleared, but events of theirs may be on the way. */
    VECTOR(struct debugger_place) places;
};

static inline bool point_is_of_line(const struct point *point) {
    return point->shown.spec.kind == BREAKPOINT_FILE_LINE || point->shown.spec.kind == BREAKPOINT_CLASS_LINE;
}

/* Its id, or while it is being added, the one that it will get. */
int point_number(const struct debugger *debugger, const struct point *point);
/* How many more hits it takes until one counts; 0 if none ever will. */
uint64_t point_hits_to_go(const struct point *point);
/* The name has slashes. */
bool point_has_seen(const struct point *point, struct constant_text name);
/* Tells the front end that the point has changed. An error becomes its problem, and is freed. */
void point_announce(struct debugger *debugger, struct point *point, struct error *error);
/* Makes the error the point's problem, tells the user, and frees it. Takes NULL. */
void point_report_error(struct debugger *debugger, struct point *point, struct error *error);
void point_give_warning(struct debugger *debugger, const struct point *point, const char *text);
/* `thread` may be 0. */
void point_warn_once(struct debugger *debugger, struct point *point, uint64_t thread, const char *text);
