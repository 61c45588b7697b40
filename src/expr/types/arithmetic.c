#include "expr/types/arithmetic.h"

static int64_t saturate(double real, int64_t lowest, int64_t highest) {
    if (__builtin_isnan(real))
        return 0;
    return real <= (double)lowest ? lowest : real >= (double)highest ? highest : (int64_t)real;
}

static struct expr_value wrap(char kind, int64_t integer) {
    switch (kind) {
    case 'B':
        return integer_value(kind, (int8_t)integer);
    case 'S':
        return integer_value(kind, (int16_t)integer);
    case 'C':
        return integer_value(kind, (uint16_t)integer);
    case 'I':
        return integer_value(kind, (int32_t)integer);
    default:
        return integer_value(kind, integer);
    }
}

static struct expr_value round_to(char kind, double real) {
    return kind == 'F' ? (struct expr_value){.kind = 'F', .single = (float)real}
                       : (struct expr_value){.kind = 'D', .real = real};
}

static double real_of(struct expr_value value) {
    return value.kind == 'F' ? value.single : value.real;
}

struct expr_value primitive_cast(struct expr_value value, char kind) {
    if (value.kind == kind)
        return value;
    if (kind_is_integral(value.kind)) {
        if (kind == 'F') /* By way of double, a long would be rounded twice. */
            return (struct expr_value){.kind = 'F', .single = (float)value.integer};
        return kind == 'D' ? round_to('D', (double)value.integer) : wrap(kind, value.integer);
    }
    if (!kind_is_integral(kind))
        return round_to(kind, real_of(value));
    return wrap(kind, kind == 'J' ? saturate(real_of(value), INT64_MIN, INT64_MAX)
                                  : saturate(real_of(value), INT32_MIN, INT32_MAX));
}

bool primitive_fits(struct expr_value value, char kind) {
    return kind_is_integral(value.kind) && value.kind != 'J' && (kind == 'B' || kind == 'S' || kind == 'C') &&
           wrap(kind, value.integer).integer == value.integer;
}

static char promote(char left, char right) {
    if (left == 'D' || right == 'D')
        return 'D';
    if (left == 'F' || right == 'F')
        return 'F';
    return left == 'J' || right == 'J' ? 'J' : 'I';
}

static bool is_shift(enum operation operation) {
    return operation >= OP_SHIFT_LEFT && operation <= OP_SHIFT_UNSIGNED;
}

static bool is_comparison(enum operation operation) {
    return operation >= OP_EQUAL && operation <= OP_AT_LEAST;
}

char unary_kind(enum operation operation, char operand) {
    if (operation == OP_NOT)
        return operand == 'Z' ? 'Z' : 0;
    bool suits = operation == OP_COMPLEMENT ? kind_is_integral(operand) : kind_is_numeric(operand);
    return suits ? promote(operand, 'I') : 0;
}

char binary_kind(enum operation operation, char left, char right) {
    if (left == 'Z' && right == 'Z')
        return operation <= OP_UNEQUAL ? 'Z' : 0;
    if (!kind_is_numeric(left) || !kind_is_numeric(right) || operation <= OP_AND_ALSO)
        return 0;
    if (is_comparison(operation))
        return 'Z';
    if (operation < OP_PLUS && !(kind_is_integral(left) && kind_is_integral(right)))
        return 0;
    return promote(left, is_shift(operation) ? 'I' : right);
}

char conditional_kind(char left, const struct expr_value *left_constant, char right,
                      const struct expr_value *right_constant) {
    if (left == right)
        return kind_is_primitive(left) ? left : 0;
    if (!kind_is_numeric(left) || !kind_is_numeric(right))
        return 0;
    if ((left == 'B' && right == 'S') || (left == 'S' && right == 'B'))
        return 'S';
    if (right == 'I' && right_constant && primitive_fits(*right_constant, left))
        return left;
    if (left == 'I' && left_constant && primitive_fits(*left_constant, right))
        return right;
    return promote(left, right);
}

struct expr_value unary_apply(enum operation operation, struct expr_value operand) {
    if (operation == OP_NOT)
        return integer_value('Z', !operand.integer);
    char kind = promote(operand.kind, 'I');
    if (!kind_is_integral(kind))
        return operation == OP_MINUS ? round_to(kind, -real_of(operand)) : operand;
    uint64_t bits = operand.integer;
    return wrap(kind, (int64_t)(operation == OP_MINUS ? -bits : operation == OP_COMPLEMENT ? ~bits : bits));
}

/* fmod() would make the agent link libm. Each subtraction here is exact. */
static double real_remainder(double dividend, double divisor) {
    if (!__builtin_isfinite(dividend) || __builtin_isnan(divisor) || divisor == 0)
        return __builtin_nan("");
    double rest = __builtin_fabs(dividend), unit = __builtin_fabs(divisor), step = unit;
    while (step * 2 <= rest)
        step *= 2;
    while (rest >= unit) {
        if (rest >= step)
            rest -= step;
        step /= 2;
    }
    return __builtin_copysign(rest, dividend);
}

static bool compare(enum operation operation, bool is_less, bool is_equal, bool is_greater) {
    switch (operation) {
    case OP_EQUAL:
        return is_equal;
    case OP_UNEQUAL:
        return !is_equal;
    case OP_LESS:
        return is_less;
    case OP_GREATER:
        return is_greater;
    case OP_AT_MOST:
        return is_less || is_equal;
    default:
        return is_greater || is_equal;
    }
}

/* A double has over twice the bits of a float, so rounding a float's result twice does no harm. */
static struct expr_value apply_to_reals(enum operation operation, char kind, double a, double b) {
    switch (operation) {
    case OP_PLUS:
        return round_to(kind, a + b);
    case OP_MINUS:
        return round_to(kind, a - b);
    case OP_TIMES:
        return round_to(kind, a * b);
    case OP_DIVIDE:
        return round_to(kind, a / b);
    case OP_REMAINDER:
        return round_to(kind, real_remainder(a, b));
    default:
        return integer_value('Z', compare(operation, (a < b), a == b, (a > b)));
    }
}

static uint64_t apply_to_integers(enum operation operation, char kind, int64_t a, int64_t b) {
    int distance = (int)(b & (kind == 'J' ? 63 : 31));
    switch (operation) {
    case OP_OR_ELSE:
    case OP_OR:
        return a | b;
    case OP_XOR:
        return a ^ b;
    case OP_AND_ALSO:
    case OP_AND:
        return a & b;
    case OP_SHIFT_LEFT:
        return (uint64_t)a << distance;
    case OP_SHIFT_RIGHT:
        return a >> distance;
    case OP_SHIFT_UNSIGNED:
        return (kind == 'J' ? (uint64_t)a : (uint32_t)a) >> distance;
    case OP_PLUS:
        return (uint64_t)a + b;
    case OP_MINUS:
        return (uint64_t)a - b;
    case OP_TIMES:
        return (uint64_t)a * b;
    case OP_DIVIDE:
        return b == -1 ? -(uint64_t)a : (uint64_t)(a / b);
    case OP_REMAINDER:
        return b == -1 ? 0 : a % b;
    default:
        return 0;
    }
}

bool binary_apply(enum operation operation, struct expr_value left, struct expr_value right, struct expr_value *out) {
    char kind = left.kind == 'Z' ? 'Z' : promote(left.kind, is_shift(operation) ? 'I' : right.kind);
    if (kind == 'F' || kind == 'D') {
        *out =
            apply_to_reals(operation, kind, real_of(primitive_cast(left, kind)), real_of(primitive_cast(right, kind)));
        return true;
    }
    int64_t a = left.integer, b = right.integer;
    if (is_comparison(operation))
        *out = integer_value('Z', compare(operation, (a < b), a == b, (a > b)));
    else if (!b && (operation == OP_DIVIDE || operation == OP_REMAINDER))
        return false;
    else
        *out = wrap(kind, (int64_t)apply_to_integers(operation, kind, a, b));
    return true;
}
