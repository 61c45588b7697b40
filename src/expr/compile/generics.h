/*
 * Generic types, as far as they are needed to find a lambda's members and overloads. Nothing is checked against them:
 * the compiled code checks each object where it is used. Types live in the host's arena.
 */
#pragma once

#include "expr/types/conversions.h"

struct type {
    const char *signature;    /* Erased. NULL for the type of null. */
    struct expr_class *class; /* Or NULL, if it is to be found by its signature. */
    const struct type *const *arguments;
    size_t argument_count;      /* 0 for a raw type. */
    const struct type *element; /* Of an array. */
    const char *variable;       /* The name of a type variable that is being inferred. */
    bool is_unknown;            /* Nothing has told what it is, so `signature` is only a bound. */
    bool is_lower_bound;        /* It stands after `? super`. Any other wildcard counts as its bound. */
};

extern const struct type UNKNOWN_TYPE, NULL_TYPE;

struct type_variable {
    struct type_variable *next;
    const char *name;
    const char *bound;        /* In a generic signature. */
    const struct type *value; /* Or NULL. */
    bool is_inferred;         /* Else the value is given. */
    bool is_hint;             /* The value comes from the context, and yields to an argument's. */
};

static inline char type_kind(const struct type *type) {
    return type->signature ? signature_kind(type->signature) : (char)EXPR_OBJECT;
}

static inline bool type_is(const struct type *type, const char *signature) {
    return type->signature && strcmp(type->signature, signature) == 0;
}

/* Whether no part of it is unknown. */
bool type_is_complete(const struct type *type);

/* The first of that name, or NULL. */
struct type_variable *variable_named(struct type_variable *variables, const char *name);
/* Reads a descriptor or a generic signature, and moves past it. Given variables are replaced by their values. */
const struct type *type_read(struct expr_host *host, const char **text, struct type_variable *variables);
const struct type *type_of(struct expr_host *host, const char *text);
const struct type *type_of_kind(struct expr_host *host, char kind);
const struct type *type_of_class(struct expr_host *host, struct expr_class *class);
const struct type *type_boxed(struct expr_host *host, const struct type *type);
const struct type *type_array(struct expr_host *host, const struct type *element);
/* Puts the <T:..> that `text` may start with before the `outer` ones, to be inferred, and moves past them. */
struct type_variable *variables_read(struct expr_host *host, const char **text, struct type_variable *outer);
/* Those of the parameters, and then that of the result. The method's own variables are put before the others. */
const struct type **method_read_types(struct expr_host *host, const struct expr_member *method,
                                      struct type_variable **variables);

/* `class` with its own variables as arguments, which are to be inferred. */
struct error *type_of_declaration(struct expr_host *host, struct expr_class *class, struct type_variable **variables,
                                  const struct type **out);
/* What the variables of `holder` are in a type that descends from it. */
struct error *variables_of_holder(struct expr_host *host, const struct type *type, struct expr_class *holder,
                                  struct type_variable **out);
/* Gives variables in `formal` the values that `actual` has in their places. */
struct error *type_unify(struct expr_host *host, const struct type *formal, const struct type *actual, bool is_hint,
                         struct type_variable *variables);
/* With M extends Map<K, D>, a TreeMap of unknown contents becomes a TreeMap<K, D>. */
struct error *variables_complete_by_bounds(struct expr_host *host, struct type_variable *variables);
/* Replaces variables by their values, or else by their bounds. */
const struct type *type_substitute(struct expr_host *host, const struct type *type, struct type_variable *variables);
/* The nearest type that both descend from. Either may be NULL. */
struct error *type_join(struct expr_host *host, const struct type *a, const struct type *b, const struct type **out);
/* The class that a class type names; Object for any other reference type. */
struct error *type_class(struct expr_host *host, const struct type *type, struct expr_class **out);

/*
 * The type of an object that has been `declared` so. Where that does not tell a collection's elements, the first of
 * them do. With `may_iterate`, a collection whose fields are not understood is asked for them.
 */
struct error *type_of_object(struct expr_host *host, uint64_t object, const struct type *declared, bool may_iterate,
                             const struct type **out);
