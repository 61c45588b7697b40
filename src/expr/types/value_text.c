#include "expr/types/value_text.h"

#include "base/text.h"
#include "expr/types/signature.h"

#include <inttypes.h>
#include <stdio.h>

/* digits * 10^exponent. No decimal point goes to or comes from libc, because a JVM sets the locale. */
struct decimal {
    uint64_t digits;
    int exponent;
};

static struct decimal nearest_decimal(double real, int digit_count) {
    char text[48];
    snprintf(text, sizeof text, "%.*e", digit_count - 1, real);
    struct decimal decimal = {0};
    const char *next = text;
    for (; *next != 'e'; next++)
        if (*next >= '0' && *next <= '9')
            decimal.digits = decimal.digits * 10 + (*next - '0');
    decimal.exponent = (int)strtol(next + 1, NULL, 10) - (digit_count - 1);
    return decimal;
}

static bool reads_back(struct decimal decimal, double real, bool is_float) {
    char text[48];
    snprintf(text, sizeof text, "%" PRIu64 "e%d", decimal.digits, decimal.exponent);
    return (is_float ? strtof(text, NULL) : strtod(text, NULL)) == real;
}

/* Java takes at least two digits. */
static struct decimal shortest_decimal(double real, bool is_float) {
    for (int digit_count = 2; digit_count < 17; digit_count++) {
        struct decimal decimal = nearest_decimal(real, digit_count);
        if (reads_back(decimal, real, is_float))
            return decimal;
        /* Above a power of two there is twice the room that there is below it. */
        decimal.digits++;
        if (reads_back(decimal, real, is_float))
            return decimal;
    }
    return nearest_decimal(real, 17);
}

static void add_positive_real(struct buffer *out, double real, bool is_float) {
    struct decimal decimal = shortest_decimal(real, is_float);
    for (; decimal.digits % 10 == 0; decimal.digits /= 10)
        decimal.exponent++;
    char digits[24];
    int count = snprintf(digits, sizeof digits, "%" PRIu64, decimal.digits);
    int before_point = count + decimal.exponent;
    if (before_point < -2 || before_point > 7)
        buffer_printf(out, "%c.%sE%d", *digits, count > 1 ? digits + 1 : "0", before_point - 1);
    else if (before_point <= 0)
        buffer_printf(out, "0.%.*s%s", -before_point, "00", digits);
    else if (before_point >= count)
        buffer_printf(out, "%s%.*s.0", digits, before_point - count, "000000");
    else
        buffer_printf(out, "%.*s.%s", before_point, digits, digits + before_point);
}

static void add_real(struct buffer *out, double real, bool is_float) {
    if (__builtin_isnan(real)) {
        buffer_add_string(out, "NaN");
        return;
    }
    if (__builtin_signbit(real))
        buffer_add_char(out, '-');
    if (real == 0 || __builtin_isinf(real))
        buffer_add_string(out, real == 0 ? "0.0" : "Infinity");
    else
        add_positive_real(out, __builtin_fabs(real), is_float);
}

void add_plain_value(struct buffer *out, struct expr_value value) {
    switch (value.kind) {
    case 'Z':
        buffer_add_string(out, value.integer ? "true" : "false");
        break;
    case 'C':
        text_add_code_point(out, (uint16_t)value.integer);
        break;
    case 'F':
        add_real(out, value.single, true);
        break;
    case 'D':
        add_real(out, value.real, false);
        break;
    case EXPR_TEXT:
        buffer_add_string(out, value.text);
        break;
    case EXPR_OBJECT:
        buffer_add_string(out, "null");
        break;
    default:
        buffer_add_decimal(out, value.integer);
    }
}

struct expr_value text_value_take(struct arena *arena, struct buffer *text) {
    struct buffer joined = {0};
    text_add_modified_utf8(&joined, (const uint8_t *)buffer_string(text), text->length);
    struct expr_value value = {.kind = EXPR_TEXT, .text = arena_copy_text(arena, joined.data, joined.length)};
    buffer_free(&joined);
    buffer_free(text);
    return value;
}

void utf16_add_text(utf16_list *out, const char *text) {
    size_t length = strlen(text);
    if (out->count + length > out->capacity) {
        out->capacity = out->count + length;
        out->items = memory_resize(out->items, out->capacity, sizeof *out->items);
    }
    for (const char *end = text + length; text < end;) {
        uint32_t code_point = *text & 0x80 ? text_next_code_point(&text, end) : (uint32_t)*text++;
        if (code_point >= 0x10000) {
            VECTOR_PUSH(out, 0xd800 + ((code_point - 0x10000) >> 10));
            code_point = 0xdc00 + (code_point & 0x3ff);
        }
        VECTOR_PUSH(out, code_point);
    }
}
