/* The inside of a breakpoint of any kind. */
#pragma once

#include "classfile/constant_pool.h"
#include "debugger/breakpoints.h"
#include "debugger/host/host.h"

enum {
    /* Each holds up one thread, and the first that is heard of stops the others. */
    SITE_ALARMS = 8
};

/* One request in the JVM. */
struct site {
    enum jdwp_event_kind kind;
    struct class *class; /* NULL for every exception. */
    uint64_t member;
    int64_t index;
    const struct expr_member *field;
    int32_t request; /* 0 while it is not armed. */
    bool is_tally;   /* The request suspends nothing. See point_counts.c. */
    int32_t alarms[SITE_ALARMS];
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

struct point {
    struct breakpoint shown;
    struct arena arena;
    const char *class_name; /* As the user gave it. */
    const char *member;
    const char *parameters;       /* Without the parentheses; NULL for all overloads. */
    const struct class *moved_in; /* Or NULL: in the source file of this class, the line has moved */
    int moved_to;                 /* to this one. */
    struct expr *condition;
    struct expr_message message;
    struct expr **parts; /* For each part of that; NULL for plain text. */
    int late_call_count; /* Of a log point: its calls that have timed out. */
    word_list warnings;  /* Hashes of those that have been given. */
    struct hit_rule rule;
    bool has_passes;          /* Our agent is letting hits pass. */
    int32_t tally_length;     /* If not 0, its sites are tallies, whose alarms come after so many hits. */
    bool is_near_stop;        /* Too near for either. */
    bool is_uprooted;         /* It has lost sites to a redefinition, */
    uint64_t look_before;     /* and this sums up how it was shown until then. */
    uint64_t last_at_handler; /* An exception. */

    VECTOR(int32_t) watchers; /* Requests for classes that are yet to be prepared. */
    class_list seen;          /* Those that match. */
    VECTOR(struct site) sites;
    VECTOR(struct site) retired; /* Their requests are cleared, but events of theirs may be on the way. */
    VECTOR(struct debugger_place) places;
};

static inline bool point_is_of_line(const struct point *point) {
    return point->shown.spec.kind == BREAKPOINT_FILE_LINE || point->shown.spec.kind == BREAKPOINT_CLASS_LINE;
}

void points_free(struct debugger *debugger);

/* Whether `given` is the end of that name, from a dot or a dollar sign on. The two count as the same. */
bool class_name_matches(const char *given, const char *name);

/* Watches for classes, and looks at those that are loaded. */
struct error *point_resolve(struct debugger *debugger, struct point *point) MUST_USE;
void point_meet_class(struct debugger *debugger, const struct occurrence *prepared);
/* After a redefinition, with the JVM held: the first drops the sites in these classes, and the second finds new ones.
 * It announces the points that have changed, or with `is_announced` all that it has planted. */
void points_uproot(struct debugger *debugger, const class_list *classes);
void points_plant_again(struct debugger *debugger, bool is_announced);
/* One of these classes in whose code the point has a breakpoint, or NULL. */
const struct class *point_class_among(const struct point *point, const class_list *classes);
/* Makes the error the point's problem, tells the user, and frees it. Takes NULL. */
void point_report_error(struct debugger *debugger, struct point *point, struct error *error);
void point_give_warning(struct debugger *debugger, const struct point *point, const char *text);

/* These add the sites in one class, which for every exception is NULL, or set the point's problem. */
struct error *point_find_line(struct debugger *debugger, struct point *point, struct class *class) MUST_USE;
struct error *point_find_method(struct debugger *debugger, struct point *point, struct class *class) MUST_USE;
struct error *point_find_field(struct debugger *debugger, struct point *point, struct class *class) MUST_USE;
struct error *point_find_exception(struct debugger *debugger, struct point *point, struct class *class) MUST_USE;
/* For a line that none of the classes seen has: moves to the next one with code, if no other class can have it. */
struct error *point_move_line(struct debugger *debugger, struct point *point) MUST_USE;
struct error *point_add_site(struct debugger *debugger, struct point *point, struct site site) MUST_USE;
/* Moves a site at the start of a constructor to where the captured variables have been stored. */
struct error *site_skip_prologue(struct debugger *debugger, struct site *site) MUST_USE;
/* A short name can mean files in several packages. */
bool classes_share_source(const struct class *a, const struct class *b);
/* The name has slashes. */
bool point_has_seen(const struct point *point, struct constant_text name);
/* Returns false if the JVM does not give them. Else the pool must be freed. */
bool class_read_constants(struct debugger *debugger, const struct class *class, struct constant_pool *pool);
/* Leaves out the sites that lack a variable of the condition or message, where others on the line have all. */
struct error *point_choose_sites(struct debugger *debugger, struct point *point) MUST_USE;

struct error *point_arm(struct debugger *debugger, struct point *point) MUST_USE;
/* An error means only that its count may be short. */
struct error *point_disarm(struct debugger *debugger, struct point *point) MUST_USE;
/* Replaces its requests by ones that fit its state, and loses no hit. It suspends the JVM, for events_release(). */
struct error *point_request_anew(struct debugger *debugger, struct point *point) MUST_USE;
/* Clears the site's requests. Its events that are on the way still count. */
void point_retire_site(struct debugger *debugger, struct point *point, struct site *site);
/* From now on those events do not count: none of them, or none of tallies. */
void point_forget_retired(struct debugger *debugger, struct point *point, bool only_tallies);
/* NULL unless the request is a site's. `point` is set, or made NULL, in any case. */
struct site *point_find_site(struct debugger *debugger, int32_t request, struct point **point);
/* Whether each hit has to be looked at here, before it is known to count. */
bool point_is_evaluated_here(const struct debugger *debugger, const struct point *point);
bool point_is_in_agent(const struct debugger *debugger, const struct point *point);

struct error *hit_rule_parse(const char *text, struct hit_rule *rule) MUST_USE;
/* How many more hits it takes until one counts; 0 if none ever will. */
uint64_t point_hits_to_go(const struct point *point);
/* Counts a hit that has passed the condition, and returns whether the rule wants it. It may suspend the JVM. */
bool point_count_hit(struct debugger *debugger, struct point *point);
/* Takes an event of a tally or its alarm as soon as it comes, and returns whether it was one. */
bool point_take_tally(struct debugger *debugger, int32_t request, bool is_in_call);
/* Has every hit hold its thread again. It may suspend the JVM. */
struct error *point_end_shortcut(struct debugger *debugger, struct point *point) MUST_USE;
/* Whether the occurrence is a breakpoint's and stops. If so, this fills in the event, whose warning may be set. */
bool point_stops_at(struct debugger *debugger, const struct occurrence *occurrence, struct debugger_event *event);
/* For a catchpoint. It sets the exception where the occurrence does not tell it. */
bool point_wants_exception(struct debugger *debugger, struct point *point, struct occurrence *hit);
struct error *describe_exception(struct debugger *debugger, const struct occurrence *thrown,
                                 struct debugger_event *event) MUST_USE;
/* Evaluates the condition. If that fails, a breakpoint stops with the event's warning, and a log point does nothing. */
bool point_test(struct debugger *debugger, struct point *point, struct debugger_event *event);
/* In the state's arena. */
const char *point_format_message(struct debugger *debugger, struct point *point, uint64_t thread);
/* `thread` may be 0. */
void point_warn_once(struct debugger *debugger, struct point *point, uint64_t thread, const char *text);
/* A warning or a message that the agent has made. */
void point_warn(struct debugger *debugger, int32_t request, uint64_t thread, const char *text);
void point_log(struct debugger *debugger, int32_t request, uint64_t thread, const char *text);
