/*
 * Java expressions, as docs/reference/expressions.md describes them. Nothing here is global.
 * Where a function fails it sets `column`, which may be NULL, to the place of the fault, in characters from 1.
 */
#pragma once

#include "base/vector.h"
#include "expr/host.h"

enum {
    EXPR_NESTING_LIMIT = 64,
    EXPR_LENGTH_LIMIT = 16384, /* In bytes. */
};

/* Any number of threads may evaluate one at once, each with a host of its own. */
struct expr;

/* Errors are of the kind ERROR_USAGE. */
struct error *expr_parse(const char *source, struct expr **out, size_t *column) MUST_USE;
void expr_free(struct expr *expr);
const char *expr_source(const struct expr *expr);
typedef VECTOR(const char *) expr_name_list;
/* Adds the simple names that may be variables, except those that it binds itself. They are the expression's. */
void expr_list_variables(const struct expr *expr, expr_name_list *out);
/*
 * Whether it has a lambda or may name a variable of the session, which the agent cannot evaluate. Unless `host` is
 * NULL, so does a name that in its frame is a static import, or a local around a lambda. That reads no
 * value.
 */
bool expr_needs_debugger(const struct expr *expr, struct expr_host *host);
/*
 * For the agent, which has no source: notes the text with the full names of the classes that the host's frame imports
 * by name. Returns false if an earlier frame has given another text.
 */
bool expr_spell_out(struct expr *expr, struct expr_host *host);
/* That text, or else the source. */
const char *expr_spelled_out(const struct expr *expr);
/*
 * Promises that the frame will always be at the same place, and that the hosts share their struct expr_class, which
 * outlive the expression. It then looks each class name up only once. Call it before other threads see the expression.
 */
void expr_pin(struct expr *expr);

struct error *expr_evaluate(struct expr_host *host, const struct expr *expr, struct expr_value *out,
                            size_t *column) MUST_USE;
/* Parses and evaluates. */
struct error *expr_run(struct expr_host *host, const char *source, struct expr_value *out, size_t *column) MUST_USE;
/* For a condition: the result must be a boolean or a Boolean, and no = may stand where == was likely meant. */
struct error *expr_test(struct expr_host *host, const struct expr *expr, bool *out, size_t *column) MUST_USE;
/* Converts as an assignment to that type would, and never gives EXPR_TEXT: for a value to return or to store. */
struct error *expr_evaluate_as(struct expr_host *host, const struct expr *expr, const char *signature,
                               struct expr_value *out, size_t *column) MUST_USE;

/* Whether it is the first error of its kind to be passed here with this expression. */
bool expr_is_new_failure(const struct expr *expr, const struct error *error);

/* What a simple name is in the host's frame. Each hides those before it. */
enum expr_meaning {
    EXPR_MEANS_NOTHING, /* Or a field of an object that the frame cannot reach. */
    EXPR_MEANS_FIELD,
    EXPR_MEANS_LOCAL, /* A captured one too. */
};

/* How many fields of a described class hold its outer instance and the variables that it has captured. */
size_t expr_count_captures(const struct expr_class *class);
/* It reads no value, so the frame need not be on any stack. It may make a remark. */
struct error *expr_find_meaning(struct expr_host *host, const char *name, enum expr_meaning *out) MUST_USE;

/* Something that can be assigned to. */
struct expr_place {
    enum {
        EXPR_NOWHERE,
        EXPR_IN_LOCAL,
        EXPR_IN_FIELD,
        EXPR_IN_ELEMENT,
    } kind;
    int32_t index;
    const char *signature;
    uint64_t object; /* The array, or what has the field; 0 for a static one. */
    const struct expr_local *local;
    const struct expr_member *field;
};

static inline struct expr_place expr_local_place(const struct expr_local *local) {
    return (struct expr_place){.kind = EXPR_IN_LOCAL, .signature = local->signature, .local = local};
}

/* Where Kotlin, Scala or Groovy keeps that variable in a box, makes the place the field of the box. */
struct error *expr_open_box(struct expr_host *host, struct expr_place *place) MUST_USE;

/* The variable, field or element that `source` names. Any other expression is EXPR_NOWHERE. */
struct error *expr_locate(struct expr_host *host, const char *source, struct expr_place *out) MUST_USE;
/* Stores the value of `source`, and gives it. */
struct error *expr_assign(struct expr_host *host, const struct expr_place *place, const char *source,
                          struct expr_value *out, size_t *column) MUST_USE;

/*
 * Appends what "" + value gives. That calls toString(), except for strings, boxes and null; a passive host gets the
 * object as it prints. It is not escaped.
 */
struct error *expr_add_string(struct expr_host *host, struct expr_value value, struct buffer *out) MUST_USE;

/* Appends two lines, each indented and ended: the source made safe for a terminal, and a caret under the column. */
void expr_add_caret(struct buffer *out, const char *source, size_t column, int indent);

/* A log message: `text {expression} text`, where \{ and \} are plain braces. */
struct expr_message_part {
    bool is_expression;
    const char *text;
};

struct expr_message {
    struct expr_message_part *parts;
    size_t count;
};

/* A format for the warning of a log point whose condition has failed. */
#define EXPR_NOT_LOGGED "its condition cannot be evaluated, and such hits are not logged: %s"

/* Appends the value of one part, or <the reason>. One that does not lie in the data is given once, and then as <?>. */
void expr_add_message_part(struct expr_host *host, const struct expr *part, struct buffer *out);

/* Checks that each expression parses. The parts go into the arena. */
struct error *expr_split_message(const char *source, struct arena *arena, struct expr_message *out,
                                 size_t *column) MUST_USE;

struct expr_candidate {
    const char *name;
    enum {
        EXPR_CANDIDATE_LOCAL,
        EXPR_CANDIDATE_FIELD,
        EXPR_CANDIDATE_METHOD,
        EXPR_CANDIDATE_CLASS,
        EXPR_CANDIDATE_PACKAGE,
        EXPR_CANDIDATE_KEYWORD,
    } kind;
};

struct expr_completion {
    size_t start; /* Each name replaces the text from this byte on. */
    struct expr_candidate *candidates;
    size_t count;
};

/* What the last word of `prefix` could become, sorted, in the host's arena. It runs and changes nothing in the JVM. */
struct expr_completion expr_complete(struct expr_host *host, const char *prefix);
