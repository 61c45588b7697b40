/* What needs the JVM to run or allocate. On a host that is read-only or passive, each gives an error that says so. */
#pragma once

#include "expr/types/classes.h"

static inline bool host_can_run(const struct expr_host *host) {
    return host->ops->invoke && !host->is_passive;
}

/* `action` is such as "call size()". */
struct error *refuse_read_only(const char *action) __attribute__((returns_nonnull));

/* For a host that can run code at other times: a clause that says why no class may be loaded now. Else NULL. */
struct error *runtime_why_not_load(struct expr_host *host, const char **out);
/* Whether a class may be loaded, linked or initialized now. */
struct error *runtime_may_load(struct expr_host *host, bool *out);

/* An exception becomes an error. */
struct error *runtime_invoke(struct expr_host *host, const struct expr_call *call, struct expr_value *out);
/* Calls the method with that exact signature, which a class of the JDK declares. */
struct error *runtime_call(struct expr_host *host, const char *holder, const char *name, const char *signature,
                           uint64_t receiver, const struct expr_value *arguments, size_t count, struct expr_value *out);

/* A JVM tells nothing about a class that it has loaded but not linked. Returns whether it can be described now. */
bool runtime_link(struct expr_host *host, struct expr_class *class);
/* Loads the class if it is not loaded yet. Gives NULL if it cannot be had. */
struct error *runtime_load_class(struct expr_host *host, const char *signature, struct expr_class *from,
                                 struct expr_class **out);
/* The same, but that is an error. */
struct error *runtime_require_class(struct expr_host *host, const char *signature, struct expr_class *from,
                                    struct expr_class **out);
struct error *runtime_initialize(struct expr_host *host, struct expr_class *class);

/* `values` may be NULL. */
struct error *runtime_new_array(struct expr_host *host, const char *signature, struct expr_class *from,
                                const struct expr_value *values, int32_t length, struct expr_value *out);
