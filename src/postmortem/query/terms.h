/* The expressions of a query, evaluated with one instance after another as `this`. */
#pragma once

#include "analysis/heap/listing.h"
#include "postmortem/expr_view.h"
#include "postmortem/query/query.h"

struct term {
    const char *option, *source;
    struct map expr_by_shape; /* What a class's name means depends on the class of `this`, and is kept in the tree. */
    uint64_t tried, failed, failed_searches;
    bool lacks_answers; /* A failure was not one of the data, such as a null, so the result may lack something. */
    struct error *first_error;
    size_t column;
};

typedef VECTOR(struct term) term_list;

struct term_scope {
    struct expr_host *view;
    struct heap *heap;
    struct klass *object_class;
    struct instance instance;
    struct local locals[4];
    size_t entered;
    struct error *failure; /* The last. */
    struct term *hopeless; /* A term that names an unknown class, so that the query had better end. */
};

/* Checks and appends one term, or with `takes_several` those between commas. It does nothing for a NULL source. */
MUST_USE struct error *terms_add(term_list *terms, struct arena *arena, const char *option, const char *source,
                                 bool takes_several, struct query_fault *fault);
void terms_free(term_list *terms);

void term_scope_open(struct term_scope *scope, struct heap *heap);
void term_scope_close(struct term_scope *scope);
/* Ends the values of the instance before. */
void term_scope_enter(struct term_scope *scope, const struct instance *instance);

/* These return false on failure, which the term counts and the scope keeps. Boxes come as their primitives. */
bool term_test(struct term_scope *scope, struct term *term, bool *out);
bool term_evaluate(struct term_scope *scope, struct term *term, struct expr_value *out);
/* Counts the value that the term has just given as a failure. Takes the error. */
void term_refuse(struct term_scope *scope, struct term *term, struct error *error);
/* `is_counted` is false for a term that has been evaluated for this instance before. */
struct listed_value term_show(struct term_scope *scope, struct term *term, bool is_counted, struct arena *arena);

/* Warns of the term's failures. Fails if there was nothing else. `effect` says what became of those instances. */
MUST_USE struct error *term_conclude(const struct term_scope *scope, const struct term *term, const char *effect,
                                     struct query_fault *fault);
