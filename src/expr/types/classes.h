/*
 * A host's classes: their ancestors, their members, and the fields of their objects. These describe classes as they
 * need to, and run no Java code. Classes and members stay the host's.
 */
#pragma once

#include "base/vector.h"
#include "expr/types/arithmetic.h"

#define ASK(host, operation, ...) (host)->ops->operation(host, __VA_ARGS__)

typedef VECTOR(struct expr_class *) class_vector;

static inline bool class_is_array(const struct expr_class *class) {
    return *class->signature == '[';
}

static inline const char *class_name(struct expr_host *host, const struct expr_class *class) {
    return signature_name(&host->arena, class->signature);
}

/* The class and its superclasses, nearest first; then all their interfaces. Nothing for an array class. */
struct error *class_list_ancestors(struct expr_host *host, struct expr_class *class, class_vector *out);

/* Each of these gives NULL where there is none. */
/* The class itself counts. */
struct error *class_find_ancestor(struct expr_host *host, struct expr_class *class, const char *signature,
                                  struct expr_class **out);
struct error *class_find_superclass(struct expr_host *host, struct expr_class *class, const char *signature,
                                    struct expr_class **out);
/* Goes through a class and its superclasses, describing each, and ends with NULL. `steps` starts at 0. */
struct error *class_step_up(struct expr_host *host, struct expr_class **class, int *steps);
/* The nearest, whatever its access. */
struct error *class_find_field(struct expr_host *host, struct expr_class *class, const char *name,
                               const struct expr_member **out);
/* An inner class's reference to its outer instance. */
struct error *class_find_outer_field(struct expr_host *host, struct expr_class *class, const struct expr_member **out);

bool share_package(const struct expr_class *a, const struct expr_class *b);
/* Whether javac would let code in `from`, which may be NULL, use the member. */
bool member_is_accessible(const struct expr_member *member, const struct expr_class *from);
/* Of a field's value or a method's result. NULL for a type variable, which says nothing about the value. */
const char *member_type(const struct expr_member *member);

enum {
    MOST_NAMED_FIELDS = 4
};

/* Reads instance fields in one request. `names` has spaces between them. `class` may be NULL for the object's own. */
struct error *object_read(struct expr_host *host, uint64_t object, struct expr_class *class, const char *names,
                          struct expr_value *out);
struct error *class_has_fields(struct expr_host *host, struct expr_class *class, const char *names, bool *out);
/* The first of the names; NULL if the class lacks it. */
struct error *class_find_first_field(struct expr_host *host, struct expr_class *class, const char *names,
                                     const struct expr_member **out);

/* Every instance field, those of superclasses first. Free the list. */
typedef VECTOR(const struct expr_member *) member_vector;
struct error *class_list_instance_fields(struct expr_host *host, struct expr_class *class, member_vector *out);

static inline bool objects_are_same(struct expr_host *host, uint64_t a, uint64_t b) {
    return a == b || (a && b && host->ops->is_same_object && ASK(host, is_same_object, a, b));
}
