#include "expr/parse/lexer.h"

#include <inttypes.h>

struct number {
    int radix;
    struct buffer digits; /* Without the point and the underscores. */
    size_t fraction_digits;
    int64_t exponent;
    bool is_real;
    char suffix; /* In lower case, or 0. */
};

/* An underscore is taken only between two digits. Returns how many there were. */
static size_t read_digits(const char **next, int radix, struct buffer *out) {
    size_t count = 0;
    for (;; count++) {
        const char *digit = *next + (count ? strspn(*next, "_") : 0);
        if (digit_value(*digit) >= radix)
            return count;
        buffer_add_char(out, *digit);
        *next = digit + 1;
    }
}

static bool read_exponent(const char **next, struct number *number) {
    bool is_negative = **next == '-';
    *next += is_negative || **next == '+';
    struct buffer digits = {0};
    bool has_digits = read_digits(next, 10, &digits);
    int64_t magnitude = strtoll(buffer_string(&digits), NULL, 10);
    number->exponent = MIN_OF(magnitude, 1000000) * (is_negative ? -1 : 1);
    buffer_free(&digits);
    return has_digits;
}

static bool read_parts(const char **next, struct number *number) {
    int prefix = **next == '0' ? (*next)[1] | 0x20 : 0;
    number->radix = prefix == 'x' ? 16 : prefix == 'b' ? 2 : 10;
    *next += number->radix == 10 ? 0 : 2;
    read_digits(next, number->radix, &number->digits);
    bool has_point = **next == '.' && number->radix != 2;
    if (has_point) {
        ++*next;
        number->fraction_digits = read_digits(next, number->radix, &number->digits);
    }
    bool has_exponent = number->radix != 2 && (**next | 0x20) == (number->radix == 16 ? 'p' : 'e');
    if (has_exponent) {
        ++*next;
        if (!read_exponent(next, number))
            return false;
    }
    if (**next && strchr("lLfFdD", **next))
        number->suffix = (char)(*(*next)++ | 0x20);
    number->is_real = has_point || has_exponent || (number->suffix && number->suffix != 'l');
    if (number->is_real && (number->suffix == 'l' || (number->radix != 10 && !has_exponent)))
        return false;
    return number->digits.length && !is_name_part(**next);
}

/* libc gets no decimal point, because a JVM sets the locale. */
static struct error *convert_real(struct number *number, struct token *token) {
    const char *digits = buffer_string(&number->digits);
    struct buffer text = {0};
    if (number->radix == 16)
        buffer_printf(&text, "0x%sp%" PRId64, digits, number->exponent - 4 * (int64_t)number->fraction_digits);
    else
        buffer_printf(&text, "%se%" PRId64, digits, number->exponent - (int64_t)number->fraction_digits);
    bool is_float = number->suffix == 'f';
    double real = is_float ? strtof(buffer_string(&text), NULL) : strtod(buffer_string(&text), NULL);
    buffer_free(&text);
    if (__builtin_isinf(real) || (real == 0 && digits[strspn(digits, "0")]))
        return error_new(ERROR_USAGE, "this number is too %s for a %s", real == 0 ? "small" : "large",
                         is_float ? "float" : "double");
    token->value = primitive_cast((struct expr_value){.kind = 'D', .real = real}, is_float ? 'F' : 'D');
    return NULL;
}

static struct error *convert_integer(struct number *number, struct token *token) {
    const char *digits = buffer_string(&number->digits);
    int radix = number->radix == 10 && *digits == '0' ? 8 : number->radix;
    bool is_long = number->suffix == 'l', overflows = false;
    uint64_t magnitude = 0;
    for (; *digits; digits++) {
        if (digit_value(*digits) >= radix)
            return error_new(ERROR_USAGE, "a number that starts with 0 is octal, and has no digit %c", *digits);
        overflows |= __builtin_mul_overflow(magnitude, radix, &magnitude) ||
                     __builtin_add_overflow(magnitude, digit_value(*digits), &magnitude);
    }
    uint64_t all_bits = is_long ? UINT64_MAX : UINT32_MAX;
    uint64_t largest = radix == 10 ? all_bits / 2 + 1 : all_bits;
    if (overflows || magnitude > largest)
        return error_new(ERROR_USAGE, "this number is too large for %s",
                         is_long || overflows ? "a long"
                         : radix == 16        ? "an int; put L after a long, or @ before an object's address"
                                              : "an int; put L after a long");
    token->needs_minus = radix == 10 && magnitude == largest;
    token->value = primitive_cast(integer_value('J', (int64_t)magnitude), is_long ? 'J' : 'I');
    return NULL;
}

struct error *lexer_read_number(const char **next, struct token *token) {
    struct number number = {0};
    const char *end = *next;
    struct error *error = !read_parts(&end, &number) ? error_new(ERROR_USAGE, "this number is malformed")
                          : number.is_real           ? convert_real(&number, token)
                                                     : convert_integer(&number, token);
    buffer_free(&number.digits);
    token->kind = TOKEN_LITERAL;
    if (!error)
        *next = end;
    return error;
}
