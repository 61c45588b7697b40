/* Java's operators and conversions on primitive values. Nothing here asks a host. */
#pragma once

#include "expr/types/signature.h"

enum operation {
    OP_NONE,
    OP_OR_ELSE,
    OP_AND_ALSO,
    OP_OR,
    OP_XOR,
    OP_AND,
    OP_EQUAL,
    OP_UNEQUAL,
    OP_LESS,
    OP_GREATER,
    OP_AT_MOST,
    OP_AT_LEAST,
    OP_SHIFT_LEFT,
    OP_SHIFT_RIGHT,
    OP_SHIFT_UNSIGNED,
    OP_PLUS,
    OP_MINUS,
    OP_TIMES,
    OP_DIVIDE,
    OP_REMAINDER,
    OP_NOT,
    OP_COMPLEMENT,
};

static inline struct expr_value integer_value(char kind, int64_t integer) {
    return (struct expr_value){.kind = kind, .integer = integer};
}

static inline struct expr_value object_value(uint64_t object) {
    return (struct expr_value){.kind = EXPR_OBJECT, .object = object};
}

static inline bool value_is_null(struct expr_value value) {
    return value.kind == EXPR_OBJECT && !value.object;
}

/* A cast between numeric kinds, or to the same kind. */
struct expr_value primitive_cast(struct expr_value value, char kind);
/* Whether it is an int or narrower that a byte, short or char can hold: such a constant needs no cast. */
bool primitive_fits(struct expr_value value, char kind);

/* The kind of the result, or 0 if the operator does not take such operands. */
char unary_kind(enum operation operation, char operand);
char binary_kind(enum operation operation, char left, char right);
/* Of `? :`. A constant is NULL where that branch is none. */
char conditional_kind(char left, const struct expr_value *left_constant, char right,
                      const struct expr_value *right_constant);

/* The kinds must suit the operator. */
struct expr_value unary_apply(enum operation operation, struct expr_value operand);
/* False for an integer division by zero. */
bool binary_apply(enum operation operation, struct expr_value left, struct expr_value right, struct expr_value *out);
