/* BigInteger and BigDecimal, as their toString() gives them. */
#include "expr/print/printer.h"

enum {
    BILLION = 1000000000,
    DIGITS_PER_INT = 9, /* A little less than the truth. */
    MOST_INTS = 4096,
};

static void add_magnitude(struct expr_value *magnitude, int32_t count, struct buffer *out) {
    VECTOR(uint32_t) groups = {0};
    for (int32_t first = 0; first < count;) {
        uint64_t rest = 0;
        for (int32_t i = first; i < count; i++) {
            rest = rest << 32 | (uint32_t)magnitude[i].integer;
            magnitude[i].integer = (int64_t)(rest / BILLION);
            rest %= BILLION;
        }
        VECTOR_PUSH(&groups, (uint32_t)rest);
        while (first < count && !magnitude[first].integer)
            first++;
    }
    for (size_t i = groups.count; i--;)
        buffer_printf(out, i + 1 == groups.count ? "%u" : "%09u", groups.items[i]);
    buffer_add_string(out, count ? "" : "0");
    VECTOR_FREE(&groups);
}

/* Prints the object in brief, and gives no digits, if there would be too many. */
static struct error *read_digits(struct printer *printer, const struct printed_object *object, uint64_t integer,
                                 struct buffer *digits, bool *is_negative) {
    struct expr_value fields[2];
    int32_t count = -1;
    TRY(object_read(printer->host, integer, NULL, "signum mag", fields));
    if (fields[1].object)
        TRY(ASK(printer->host, array_length, fields[1].object, &count));
    if (count < 0)
        return error_new(ERROR_FAILED, "it is not constructed yet");
    if (count > MIN_OF(printer->limits.characters / DIGITS_PER_INT + 1, MOST_INTS)) {
        print_identity(printer, object);
        buffer_printf(&printer->text, " (about %lld bits)", count * 32LL);
        return NULL;
    }
    *is_negative = fields[0].integer < 0;
    struct expr_value *magnitude = memory_allocate(count, sizeof *magnitude);
    struct error *error = count ? ASK(printer->host, read_elements, fields[1].object, 'I', 0, count, magnitude) : NULL;
    if (!error)
        add_magnitude(magnitude, count, digits);
    free(magnitude);
    return error;
}

static void print_scaled(struct buffer *out, struct buffer *digit_buffer, bool is_negative, int64_t scale) {
    const char *digits = buffer_string(digit_buffer);
    int count = (int)digit_buffer->length;
    int64_t exponent = count - 1 - scale;
    buffer_add_string(out, is_negative ? "-" : "");
    if (!scale)
        buffer_add_string(out, digits);
    else if (scale < 0 || exponent < -6)
        buffer_printf(out, "%c%s%sE%+lld", *digits, count > 1 ? "." : "", digits + 1, (long long)exponent);
    else if (exponent < 0)
        buffer_printf(out, "0.%.*s%s", (int)-exponent - 1, "00000", digits);
    else
        buffer_printf(out, "%.*s.%s", (int)exponent + 1, digits, digits + exponent + 1);
}

/* As in a BigDecimal, `integer` has the digits if `compact` is the smallest long. */
static struct error *print_number(struct printer *printer, const struct printed_object *object, uint64_t integer,
                                  int64_t compact, int64_t scale) {
    struct buffer digits = {0};
    bool is_negative = compact < 0;
    struct error *error = NULL;
    if (compact == INT64_MIN)
        error = read_digits(printer, object, integer, &digits, &is_negative);
    else
        buffer_add_decimal(&digits, is_negative ? -compact : compact);
    if (digits.length)
        print_scaled(&printer->text, &digits, is_negative, scale);
    buffer_free(&digits);
    return error;
}

struct error *print_big_integer(struct printer *printer, const struct printed_object *object) {
    return print_number(printer, object, object->handle, INT64_MIN, 0);
}

struct error *print_big_decimal(struct printer *printer, const struct printed_object *object) {
    struct expr_value fields[3];
    TRY(object_read(printer->host, object->handle, object->class, "intVal intCompact scale", fields));
    return print_number(printer, object, fields[0].object, fields[1].integer, (int32_t)fields[2].integer);
}
