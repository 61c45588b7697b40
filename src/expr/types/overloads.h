/*
 * Choosing among methods of one name, and passing them their arguments. The methods stay the host's, and the caller
 * frees the lists.
 */
#pragma once

#include "expr/types/conversions.h"

struct arguments {
    struct operand *items;
    size_t count;
};

struct overload {
    const struct expr_member *method; /* NULL if none applies. */
    bool gathers;                     /* The last arguments go into an array. */
};

size_t method_parameter_count(const struct expr_member *method);
/* Adds the methods of that name that a class declares or inherits, but for those that a listed one overrides. */
struct error *overloads_list(struct expr_host *host, struct expr_class *class, const char *name, member_vector *out);
/* As javac chooses. Where it would find none, private methods count, and then the arguments' own classes. */
struct error *overloads_choose(struct expr_host *host, const member_vector *methods, struct arguments arguments,
                               struct overload *out);
/* The error for when none applies. */
struct error *overloads_refuse(struct expr_host *host, const member_vector *methods, struct arguments arguments)
    __attribute__((returns_nonnull));
struct error *overload_invoke(struct expr_host *host, struct overload overload, uint64_t receiver, bool is_nonvirtual,
                              struct arguments arguments, struct expr_value *out);
