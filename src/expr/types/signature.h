/*
 * Types by their signatures, and the kinds of value that they hold. Signatures are those of class files, as in
 * Ljava/lang/String; or [I. Nothing here asks a host.
 */
#pragma once

#include "expr/host.h"

#define OBJECT_SIGNATURE "Ljava/lang/Object;"
#define STRING_SIGNATURE "Ljava/lang/String;"
#define CLASS_SIGNATURE "Ljava/lang/Class;"

/* The classes that are made for an expression's lambdas have this in their names. */
#define LAMBDA_CLASS_STEM "JloupeLambda"

struct primitive_type {
    const char *signature, *name, *box;
};

/* By letter, with gaps. */
extern const struct primitive_type primitive_types['Z' - 'A' + 1];

/* These count void in, and give NULL for any other type. */
static inline const struct primitive_type *primitive_of_kind(char kind) {
    return kind >= 'A' && kind <= 'Z' && primitive_types[kind - 'A'].name ? &primitive_types[kind - 'A'] : NULL;
}

const struct primitive_type *primitive_named(const char *name);

static inline char signature_kind(const char *signature) {
    return *signature == '[' ? (char)EXPR_OBJECT : *signature;
}

/* What follows the first type in a list of parameters. It stops at a ')' or the end. */
const char *signature_skip(const char *signature);
const char *signature_result(const char *method_signature);
/* The kind inside a box, or 0. */
char signature_unboxed(const char *signature);
/* As in source, with the package. */
const char *signature_name(struct arena *arena, const char *signature);

static inline bool kind_is_integral(char kind) {
    return kind == 'I' || kind == 'J' || kind == 'C' || kind == 'B' || kind == 'S';
}

static inline bool kind_is_numeric(char kind) {
    return kind_is_integral(kind) || kind == 'D' || kind == 'F';
}

static inline bool kind_is_primitive(char kind) {
    return kind_is_numeric(kind) || kind == 'Z';
}

/* By identity or by a widening primitive conversion. */
bool kind_widens(char from, char to);
