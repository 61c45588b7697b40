/* The inside of a breakpoint of any kind. */
#pragma once

#include "classfile/constant_pool.h"
#include "debugger/breakpoints.h"
#include "debugger/host.h"

/* One request in the JVM. */
struct site {
    enum jdwp_event_kind kind;
    struct class *class; /* NULL for every exception. */
    uint64_t member;
    int64_t index;
    const struct expr_member *field;
    int32_t request;              /* 0 while it is not armed. */
    int32_t count;                /* The hits that the JVM counts by itself before it reports one, or 0. */
    int32_t call_request, passed; /* That count takes in the hits inside our calls, so those are counted here too. */
    bool has_reported;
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
    bool has_blocked;    /* It is a log point, and one of its calls has timed out. */
    word_list warnings;  /* Hashes of those that have been given. */
    struct hit_rule rule;
    bool has_lost_count;      /* A count that the JVM was keeping has been dropped. */
    uint64_t last_at_handler; /* An exception. */

    VECTOR(int32_t) watchers; /* Requests for classes that are yet to be prepared. */
    class_list seen;          /* Those that match. */
    VECTOR(struct site) sites;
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
/* After a hot swap. */
void points_plant_again(struct debugger *debugger, const class_list *classes);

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
void point_disarm(struct debugger *debugger, struct point *point);
/* Both, when no count is lost by it. */
struct error *point_arm_anew(struct debugger *debugger, struct point *point) MUST_USE;
bool point_is_in_agent(const struct debugger *debugger, const struct point *point);

struct error *hit_rule_parse(const char *text, struct hit_rule *rule) MUST_USE;
/* How many more hits it takes until one counts; 0 if none ever will. */
uint64_t point_hits_to_go(const struct point *point);
/* Whether the occurrence is a breakpoint's and stops. If so, this fills in the event, whose warning may be set. */
bool point_stops_at(struct debugger *debugger, const struct occurrence *occurrence, struct debugger_event *event);
/* For a catchpoint. It sets the exception where the occurrence does not tell it. */
bool point_wants_exception(struct debugger *debugger, struct point *point, struct occurrence *hit);
struct error *describe_exception(struct debugger *debugger, const struct occurrence *thrown,
                                 struct debugger_event *event) MUST_USE;
/* As soon as an event comes, however late it is decided on. */
void point_note_report(struct debugger *debugger, int32_t request);
/* Around a call of ours. */
void points_watch_call(struct debugger *debugger, bool is_beginning);
/* For hits that do not count, such as those inside such a call. */
void points_pass_by(struct debugger *debugger, const struct composite *composite);
/* Evaluates the condition. If that fails, a breakpoint stops with the event's warning, and a log point does nothing. */
bool point_test(struct debugger *debugger, struct point *point, struct debugger_event *event);
/* In the state's arena. */
const char *point_format_message(struct debugger *debugger, struct point *point, uint64_t thread);
/* `thread` may be 0. */
void point_warn_once(struct debugger *debugger, struct point *point, uint64_t thread, const char *text);
/* A warning or a message that the agent has made. */
void point_warn(struct debugger *debugger, int32_t request, uint64_t thread, const char *text);
void point_log(struct debugger *debugger, int32_t request, uint64_t thread, const char *text);
