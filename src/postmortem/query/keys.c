#include "postmortem/query/keys.h"

#include "base/cstring.h"
#include "expr/types/conversions.h"

static const struct expr_limits WHOLE = {.depth = 3, .elements = 1000, .characters = 1 << 24, .length = 1 << 28};

static bool is_big_number(const char *signature) {
    return string_equals(signature, "Ljava/math/BigDecimal;") || string_equals(signature, "Ljava/math/BigInteger;");
}

/* Appends its text, and gives its kind: 's' for a string, 'n' for a big number, 'v' for another value, or else 0. */
static struct error *add_contents(struct expr_host *view, struct expr_value value, struct buffer *out, char *kind) {
    bool is_string = false;
    const char *signature;
    TRY(value_read_string(view, value, out, &is_string));
    *kind = is_string ? 's' : 0;
    if (is_string || value.kind != EXPR_OBJECT || !value.object)
        return NULL;
    TRY(value_signature(view, value, &signature));
    *kind = is_big_number(signature)                                                    ? 'n'
            : !expr_view_address(value) || string_equals(signature, "Ljava/util/UUID;") ? 'v'
                                                                                        : 0;
    return !*kind || expr_print(view, value, WHOLE, out) ? NULL : error_new(ERROR_CORRUPT, "a value cannot be read");
}

static bool read_contents(struct term_scope *scope, struct term *term, struct expr_value *value, struct buffer *out,
                          char *kind) {
    if (!term_evaluate(scope, term, value))
        return false;
    struct error *error = add_contents(scope->view, *value, out, kind);
    if (error)
        term_refuse(scope, term, error);
    return !error;
}

static bool is_real(struct expr_value value) {
    return value.kind == 'F' || value.kind == 'D';
}

void key_add_identity(struct term_scope *scope, struct term *term, struct buffer *out) {
    struct expr_value value;
    char kind = 0;
    if (!read_contents(scope, term, &value, out, &kind)) {
        buffer_add_string(out, scope->failure->message);
        kind = '!';
    } else if (!kind) {
        /* As equals() has it, all NaNs are one. */
        if (is_real(value))
            value.real = primitive_cast(value, 'D').real;
        buffer_add_hex(out, is_real(value) && __builtin_isnan(value.real) ? UINT64_MAX : value.object, 0);
        kind = value.kind;
    }
    buffer_append(out, (char[]){0, kind}, 2);
}

struct sort_key key_of_term(struct term_scope *scope, struct term *term) {
    struct expr_value value;
    struct buffer text = {0};
    struct sort_key key = {.kind = SORT_NOTHING};
    char kind = 0;
    if (!read_contents(scope, term, &value, &text, &kind) || value_is_null(value)) {
        buffer_free(&text);
        return key;
    }
    if (kind == 'n')
        key = key_of_number(strtold(buffer_string(&text), NULL));
    else if (!kind && kind_is_primitive(value.kind))
        key = key_of_number(is_real(value) ? (long double)primitive_cast(value, 'D').real : (long double)value.integer);
    else if (kind || expr_print(scope->view, value, EXPR_IN_BRIEF, &text))
        key = (struct sort_key){.kind = SORT_TEXT, .text = buffer_take_string(&text)};
    if (__builtin_isnan(key.number))
        key = (struct sort_key){.kind = SORT_NOTHING};
    buffer_free(&text);
    return key;
}

int key_compare(const struct sort_key *first, const struct sort_key *second, bool is_reversed) {
    if (first->kind != second->kind)
        return COMPARE(first->kind, second->kind);
    int order = first->kind == SORT_TEXT ? strcmp(first->text, second->text) : COMPARE(second->number, first->number);
    return is_reversed ? COMPARE(0, order) : order;
}

struct listed_sum sum_of_term(struct term_scope *scope, struct term *term) {
    struct expr_value value;
    if (!term_evaluate(scope, term, &value) || value_is_null(value))
        return (struct listed_sum){0};
    if (!kind_is_primitive(value.kind)) {
        term_refuse(scope, term, error_new(ERROR_UNSUPPORTED, "only primitives and their boxes can be added up"));
        return (struct listed_sum){0};
    }
    return is_real(value) ? (struct listed_sum){.is_real = true, .real = primitive_cast(value, 'D').real}
                          : (struct listed_sum){.whole = value.integer, .real = (double)value.integer};
}

void sum_add(struct listed_sum *sum, struct listed_sum term) {
    sum->real += term.real;
    sum->is_real |= term.is_real | __builtin_add_overflow(sum->whole, term.whole, &sum->whole);
}
