/* Values as the keys that instances are grouped and sorted by. */
#pragma once

#include "postmortem/query/terms.h"

/* Appends bytes that are the same for equal values of the term, and for equal failures. */
void key_add_identity(struct term_scope *scope, struct term *term, struct buffer *out);

struct sort_key {
    enum {
        SORT_NUMBER, /* The largest first. */
        SORT_TEXT,
        SORT_NOTHING /* Null or a failure. It comes last, also in reverse. */
    } kind;
    long double number; /* It holds any long. */
    char *text;         /* The key's own. */
};

static inline struct sort_key key_of_number(long double number) {
    return (struct sort_key){.number = number};
}

struct sort_key key_of_term(struct term_scope *scope, struct term *term);
int key_compare(const struct sort_key *first, const struct sort_key *second, bool is_reversed);

/* The term's value as a sum of one. Null and a failure give 0. */
struct listed_sum sum_of_term(struct term_scope *scope, struct term *term);
void sum_add(struct listed_sum *sum, struct listed_sum term);
