#include "base/cstring.h"
#include "base/text.h"
#include "expr/eval/builtins.h"
#include "expr/types/value_text.h"

struct string_call {
    struct expr_host *host;
    utf16_list self, other;
    bool other_is_string;
    int64_t numbers[2];
    size_t number_count;
};

static bool matches_at(const struct string_call *call, size_t start) {
    size_t count = call->other.count;
    return start <= call->self.count && count <= call->self.count - start &&
           (!count || memcmp(call->self.items + start, call->other.items, count * sizeof *call->other.items) == 0);
}

static int64_t length_of(const struct string_call *call) {
    return (int64_t)call->self.count;
}

static int64_t is_empty(const struct string_call *call) {
    return !call->self.count;
}

static int64_t hash_code(const struct string_call *call) {
    uint32_t hash = 0;
    VECTOR_EACH (unit, &call->self)
        hash = hash * 31 + *unit;
    return (int32_t)hash;
}

static int64_t equals(const struct string_call *call) {
    return call->other_is_string && call->self.count == call->other.count && matches_at(call, 0);
}

static int64_t starts_with(const struct string_call *call) {
    return matches_at(call, 0);
}

static int64_t ends_with(const struct string_call *call) {
    return matches_at(call, call->self.count - call->other.count);
}

static int64_t index_of(const struct string_call *call) {
    for (size_t start = 0; start <= call->self.count; start++)
        if (matches_at(call, start))
            return (int64_t)start;
    return -1;
}

static int64_t contains(const struct string_call *call) {
    return index_of(call) >= 0;
}

static int64_t char_at(const struct string_call *call) {
    return call->self.items[call->numbers[0]];
}

/* The parameters are i for an int, s for a string that is not null, and o for anything. */
static const struct string_method {
    const char *name, *parameters;
    char result;
    int64_t (*answer)(const struct string_call *call);
} string_methods[] = {
    {"equals", "o", 'Z', equals},          {"length", "", 'I', length_of},       {"isEmpty", "", 'Z', is_empty},
    {"startsWith", "s", 'Z', starts_with}, {"endsWith", "s", 'Z', ends_with},    {"contains", "s", 'Z', contains},
    {"indexOf", "s", 'I', index_of},       {"hashCode", "", 'I', hash_code},     {"charAt", "i", 'C', char_at},
    {"substring", "i", EXPR_TEXT, NULL},   {"substring", "ii", EXPR_TEXT, NULL},
};

static struct error *read_units(struct expr_host *host, struct expr_value value, utf16_list *out, bool *is_string) {
    if (value.kind == EXPR_TEXT) {
        *is_string = true;
        utf16_add_text(out, value.text);
        return NULL;
    }
    struct buffer text = {0};
    struct error *error = value_read_string(host, value, &text, is_string);
    utf16_add_text(out, buffer_string(&text));
    buffer_free(&text);
    return error;
}

static struct error *read_arguments(struct string_call *call, const char *parameters, struct arguments arguments,
                                    bool *suit) {
    for (size_t i = 0; i < arguments.count && *suit; i++) {
        struct expr_value value = arguments.items[i].value;
        if (parameters[i] == 'i') {
            TRY(value_unbox(call->host, value, &value));
            *suit = kind_widens(value.kind, 'I');
            call->numbers[call->number_count++] = value.integer;
        } else {
            TRY(read_units(call->host, value, &call->other, &call->other_is_string));
            *suit = call->other_is_string || parameters[i] == 'o';
        }
    }
    return NULL;
}

static struct error *answer(const struct string_call *call, const struct string_method *method, struct operand *out) {
    int64_t length = length_of(call), start = call->numbers[0];
    int64_t end = method->result == 'C' ? start + 1 : call->number_count == 2 ? call->numbers[1] : length;
    if (start < 0 || start > end || end > length)
        return error_new(ERROR_FAILED, "index %lld is out of bounds for a string of length %lld",
                         (long long)(start < 0 || start > end || method->result == 'C' ? start : end),
                         (long long)length);
    if (method->answer) {
        *out = primitive_operand(integer_value(method->result, method->answer(call)));
        return NULL;
    }
    struct buffer text = {0};
    for (int64_t i = start; i < end; i++)
        text_add_code_point(&text, call->self.items[i]);
    *out = (struct operand){.value = text_value_take(&call->host->arena, &text), .type = STRING_SIGNATURE};
    return NULL;
}

static bool is_ascii(const char *text) {
    while (*text && !(*text & 0x80))
        text++;
    return !*text;
}

/* The commonest condition of all needs no UTF-16, as a text in ASCII has but one form. */
static struct error *equals_text(struct expr_host *host, struct expr_value receiver, const char *other,
                                 struct operand *out, bool *is_done) {
    struct buffer text = {0};
    struct error *error = value_read_string(host, receiver, &text, is_done);
    *out = primitive_operand(integer_value('Z', string_equals(buffer_string(&text), other)));
    buffer_free(&text);
    return error;
}

struct error *builtin_string_call(struct expr_host *host, const char *name, struct expr_value receiver,
                                  struct arguments arguments, struct operand *out, bool *is_done) {
    const struct string_method *method = NULL;
    for (size_t i = 0; i < COUNT_OF(string_methods) && !method; i++)
        if (string_equals(string_methods[i].name, name) && strlen(string_methods[i].parameters) == arguments.count)
            method = &string_methods[i];
    /* The real substring() can return the string itself, which == would tell. */
    if (!method || (method->result == EXPR_TEXT && host_can_run(host)))
        return NULL;
    if (method->answer == equals && arguments.items[0].value.kind == EXPR_TEXT &&
        is_ascii(arguments.items[0].value.text))
        return equals_text(host, receiver, arguments.items[0].value.text, out, is_done);
    struct string_call call = {.host = host};
    bool suits = true;
    struct error *error = read_arguments(&call, method->parameters, arguments, &suits);
    if (!error && suits)
        error = read_units(host, receiver, &call.self, is_done);
    if (!error && *is_done)
        error = answer(&call, method, out);
    VECTOR_FREE(&call.self);
    VECTOR_FREE(&call.other);
    return error;
}
