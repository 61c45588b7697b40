/*
 * Values as text and as trees. This runs no code in the JVM. The text is safe for a terminal. What cannot be read
 * appears as <the reason>.
 */
#pragma once

#include "expr/expr.h"

struct expr_limits {
    int depth;       /* Levels of objects that show their contents. Strings, boxes and enums show at any level. */
    int elements;    /* Of each array or collection, and fields of each object. */
    int characters;  /* Of each string. */
    int length;      /* Once the text has this many bytes, what is left becomes "...". */
    int width;       /* Longer values are broken into indented lines. With 0 there is one line. */
    int round_trips; /* For a host with await_deferred(): what is not known after this many becomes "...". 0 is no
                        limit. */
};

/* For a value that was asked for, and for one line in a list of variables. */
#define EXPR_IN_FULL ((struct expr_limits){.depth = 3, .elements = 100, .characters = 4096, .length = 16384})
#define EXPR_IN_BRIEF ((struct expr_limits){.depth = 1, .elements = 10, .characters = 100, .length = 160})

/* Returns false if a part could not be read. */
bool expr_print(struct expr_host *host, struct expr_value value, struct expr_limits limits, struct buffer *out);

/* Whether the object prints as one value or as a collection, and not as a list of its fields. */
bool expr_is_understood(struct expr_host *host, uint64_t object);

/* What a row of a variable tree shows. The text is in the host's arena. */
struct expr_summary {
    const char *text;
    const char *type;    /* Of the value itself, as in source: "int", "java.util.ArrayList", "byte[]"; "" for null. */
    int64_t indexed;     /* How many elements or entries it has; 0 if there are too many to count. */
    size_t added_fields; /* Of a collection: how many fields its class adds to the JDK's. */
    bool has_named;      /* Whether it has fields to show. */
    bool is_damaged;     /* A part could not be read. */
};

/* Many values share their round trips. */
void expr_summarize(struct expr_host *host, const struct expr_value *values, size_t count, struct expr_limits limits,
                    struct expr_summary *out);

struct expr_child {
    const char *name;     /* "size", "[3]", or a map's key as it prints. */
    const char *accessor; /* Appended to an expression for the parent, it gives one for the child. May be NULL. */
    struct expr_value value;
    struct expr_value key;   /* Of a map's entry; else of the kind EXPR_VOID. */
    struct expr_place place; /* For expr_assign(). EXPR_NOWHERE for a member of a set, which would be misplaced. */
};

struct expr_children {
    struct expr_child *items; /* In the host's arena. */
    size_t count;
};

/* The instance fields, inherited ones too; those of a collection as well. */
struct error *expr_named_children(struct expr_host *host, struct expr_value value, struct expr_children *out) MUST_USE;
/* A page of the elements of an array or a collection, or of a map's entries, in the order of iteration. */
struct error *expr_indexed_children(struct expr_host *host, struct expr_value value, int64_t first, int64_t count,
                                    struct expr_children *out) MUST_USE;

/* "[Ljava/lang/String;" as "java.lang.String[]", or as "String[]". It is not escaped. */
void expr_add_type_name(struct buffer *out, const char *signature, bool with_package);
