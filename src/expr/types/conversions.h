/*
 * Values with their types, and Java's conversions between types. Making a box or a string, or loading a class, needs
 * the JVM to run, and fails as runtime.h says where it may not.
 */
#pragma once

#include "expr/types/runtime.h"

/* A primitive value with a reference type is a box that the JVM has not had to make yet. */
struct operand {
    struct expr_value value;
    const char *type; /* The static one. Where it is NULL, the value's own stands in. */
    bool is_constant; /* So an int may narrow, and a string is interned. */
};

static inline bool operand_is_primitive(const struct operand *operand) {
    return operand->type && !operand->type[1];
}

static inline struct operand primitive_operand(struct expr_value value) {
    return (struct operand){.value = value, .type = primitive_of_kind(value.kind)->signature};
}

/* Of a primitive type or its box; else 0. The type may be NULL. */
static inline char unboxed_kind(const char *type) {
    return !type ? 0 : type[1] ? signature_unboxed(type) : *type;
}

static inline const char *literal_type(struct expr_value value) {
    if (value.kind == EXPR_OBJECT)
        return NULL;
    return value.kind == EXPR_TEXT ? STRING_SIGNATURE : primitive_of_kind(value.kind)->signature;
}

/* The class of a reference, or of a primitive's box. NULL for null, and where that class is not loaded. */
struct error *value_class(struct expr_host *host, struct expr_value value, struct expr_class **out);
/* Its signature, which is NULL for null. */
struct error *value_signature(struct expr_host *host, struct expr_value value, const char **out);
/* For an error message. */
const char *operand_type_name(struct expr_host *host, const struct operand *operand);

/* Takes the primitive out of a box. Any other value comes back as it is. */
struct error *value_unbox(struct expr_host *host, struct expr_value value, struct expr_value *out);
/* Appends a string's text. Anything else, null too, sets `is_string` to false. */
struct error *value_read_string(struct expr_host *host, struct expr_value value, struct buffer *out, bool *is_string);
/* The box that valueOf() shares for a primitive, or null if it would make a new one. It runs no code. */
struct error *value_find_box(struct expr_host *host, struct expr_value value, struct expr_value *out);
/* Has the JVM make the box or the string, if it has none yet. */
struct error *operand_to_object(struct expr_host *host, const struct operand *operand, struct expr_value *out);

/* For reference types. `near` may be NULL; else it descends from `sub`, or its loader knows that name. */
struct error *type_is_subtype(struct expr_host *host, const char *sub, struct expr_class *near, const char *super,
                              bool *out);
/* False for null. The type is the one that code in `from` means by that signature. */
struct error *value_is_instance(struct expr_host *host, struct expr_value value, const char *signature,
                                struct expr_class *from, bool *out);

/* For a variable or a parameter. The result can be passed to the host. */
struct error *convert_for_assignment(struct expr_host *host, const struct operand *operand, const char *signature,
                                     struct expr_class *from, struct expr_value *out);
struct error *convert_by_cast(struct expr_host *host, struct operand *operand, const char *signature,
                              struct expr_class *from);
