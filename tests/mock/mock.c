#include "mock/mock.h"

#include "base/text.h"
#include "expr/types/arithmetic.h"
#include "expr/types/value_text.h"

enum {
    LONGEST_ARRAY = 100000,
    MOST_OBJECTS = 20000,
};

static struct mock *mock_of(struct expr_host *host) {
    return (struct mock *)host;
}

static struct error *require(struct expr_host *host, bool is_well_typed) {
    if (!is_well_typed && !mock_of(host)->is_damaged)
        abort();
    return is_well_typed ? NULL : error_new(ERROR_CORRUPT, "damaged");
}

static struct error *fetch(struct expr_host *host, uint64_t object, uint64_t part) {
    struct mock *mock = mock_of(host);
    uint64_t key = hash_word(object) + part;
    if (!host->ops->await_deferred || map_get(&mock->fetched, key))
        return NULL;
    VECTOR_PUSH(&mock->requested, key);
    if (host->may_defer)
        return error_new(ERROR_FAILED, "later");
    mock_await_deferred(host);
    return NULL;
}

bool mock_await_deferred(struct expr_host *host) {
    struct mock *mock = mock_of(host);
    bool has_requests = mock->requested.count;
    VECTOR_EACH (key, &mock->requested)
        map_put(&mock->fetched, *key, mock);
    mock->requested.count = 0;
    mock->round_trips += has_requests;
    return has_requests;
}

static struct error *read_local(struct expr_host *host, const struct expr_local *local, struct expr_value *out) {
    *out = local ? mock_of(host)->local_values[local->slot] : mock_of(host)->receiver;
    return NULL;
}

static struct error *write_local(struct expr_host *host, const struct expr_local *local, struct expr_value value) {
    TRY(require(host, value.kind == signature_kind(local->signature)));
    mock_of(host)->local_values[local->slot] = value;
    return NULL;
}

static struct error *find_class(struct expr_host *host, const char *signature, struct expr_class *from UNUSED,
                                struct expr_class **out) {
    *out = mock_class(mock_of(host), signature);
    return NULL;
}

static struct error *each_class(struct expr_host *host, void (*visit)(void *, const char *), void *context) {
    VECTOR_EACH (class, &mock_of(host)->classes)
        visit(context, (*class)->signature);
    return NULL;
}

static struct error *describe(struct expr_host *host, struct expr_class *class, enum expr_part part UNUSED) {
    return require(host, *class->signature == 'L');
}

static struct error *is_initialized(struct expr_host *host UNUSED, struct expr_class *class UNUSED, bool *out) {
    *out = true;
    return NULL;
}

static struct error *class_of(struct expr_host *host, uint64_t object, struct expr_class **out) {
    *out = mock_object(mock_of(host), object)->class;
    return fetch(host, object, 0);
}

static struct error *mirror_of(struct expr_host *host, struct expr_class *class, uint64_t *out) {
    struct mock *mock = mock_of(host);
    *out = (uintptr_t)map_get(&mock->shared, (uintptr_t) class);
    if (!*out) {
        *out = mock_allocate(mock, mock_class(mock, CLASS_SIGNATURE), 0);
        mock_object(mock, *out)->values[1].integer = (int64_t) class->id;
        map_put(&mock->shared, (uintptr_t) class, (void *)*out);
    }
    return NULL;
}

static struct error *mirrored_class(struct expr_host *host, uint64_t mirror, struct expr_class **out) {
    struct mock *mock = mock_of(host);
    TRY(require(host, mock_object(mock, mirror)->class == mock_class(mock, CLASS_SIGNATURE)));
    uint64_t index = mock_object(mock, mirror)->values[1].integer;
    *out = index < mock->classes.count ? mock->classes.items[index] : NULL;
    return NULL;
}

static struct error *find_slot(struct expr_host *host, uint64_t object, const struct expr_member *field,
                               struct expr_value **out) {
    struct mock *mock = mock_of(host);
    TRY(require(host, object ? mock_object(mock, object)->class == field->holder : field->access & ACC_STATIC));
    TRY(require(host, !object || !(field->access & ACC_STATIC)));
    *out = object ? &mock_object(mock, object)->values[field->id] : &mock->statics[field->id];
    return NULL;
}

static struct error *read_fields(struct expr_host *host, uint64_t object, const struct expr_member *const *fields,
                                 size_t count, struct expr_value *out) {
    for (size_t i = 0; i < count; i++) {
        struct expr_value *slot;
        TRY(find_slot(host, object, fields[i], &slot));
        out[i] = *slot;
    }
    return fetch(host, object, 1);
}

static struct error *write_field(struct expr_host *host, uint64_t object, const struct expr_member *field,
                                 struct expr_value value) {
    struct expr_value *slot;
    TRY(find_slot(host, object, field, &slot));
    TRY(require(host, slot->kind == value.kind));
    *slot = value;
    return NULL;
}

static struct error *array_length(struct expr_host *host, uint64_t array, int32_t *out) {
    TRY(require(host, *mock_object(mock_of(host), array)->class->signature == '['));
    *out = mock_object(mock_of(host), array)->length;
    return fetch(host, array, 2);
}

static struct error *check_range(struct expr_host *host, const struct mock_object *array, char kind, int32_t first,
                                 int32_t count) {
    if (first < 0 || count < 1 || count > array->length - first)
        abort();
    return require(host, *array->class->signature == '[' && array->values->kind == kind);
}

static struct error *read_elements(struct expr_host *host, uint64_t array, char kind, int32_t first, int32_t count,
                                   struct expr_value *out) {
    TRY(check_range(host, mock_object(mock_of(host), array), kind, first, count));
    memcpy(out, mock_object(mock_of(host), array)->values + first, count * sizeof *out);
    return fetch(host, array, 3 + (uint64_t)first);
}

static struct error *write_elements(struct expr_host *host, uint64_t array, int32_t first, int32_t count,
                                    const struct expr_value *values) {
    TRY(check_range(host, mock_object(mock_of(host), array), values->kind, first, count));
    memcpy(mock_object(mock_of(host), array)->values + first, values, count * sizeof *values);
    return NULL;
}

static struct error *read_string(struct expr_host *host, uint64_t string, size_t enough, struct buffer *out) {
    struct mock *mock = mock_of(host);
    TRY(require(host, mock_object(mock, string)->class == mock_class(mock, STRING_SIGNATURE)));
    uint64_t characters = mock_object(mock, string)->values->object;
    for (size_t i = 0; characters && i < MIN_OF(enough, (size_t)mock_object(mock, characters)->length); i++)
        text_add_code_point(out, (uint16_t)mock_object(mock, characters)->values[i].integer);
    return fetch(host, string, 1);
}

static struct error *new_array(struct expr_host *host, struct expr_class *class, int32_t length, uint64_t *out) {
    TRY(require(host, length >= 0 && *class->signature == '['));
    if (length > LONGEST_ARRAY || (mock_of(host)->objects.count + 1) * MAX_OF(length / 1000, 1) > MOST_OBJECTS)
        return error_new(ERROR_FAILED, "the heap is full");
    *out = mock_allocate(mock_of(host), class, length);
    return NULL;
}

static struct error *new_string(struct expr_host *host, const char *text, uint64_t *out) {
    struct mock *mock = mock_of(host);
    if (strlen(text) > LONGEST_ARRAY)
        return error_new(ERROR_FAILED, "the heap is full");
    utf16_list units = {0};
    utf16_add_text(&units, text);
    uint64_t characters = mock_allocate(mock, mock_class(mock, "[C"), (int32_t)units.count);
    for (size_t i = 0; i < units.count; i++)
        mock_object(mock, characters)->values[i].integer = units.items[i];
    VECTOR_FREE(&units);
    *out = mock_allocate(mock, mock_class(mock, STRING_SIGNATURE), 0);
    mock_object(mock, *out)->values->object = characters;
    return NULL;
}

static struct error *object_at(struct expr_host *host, uint64_t number, uint64_t *out) {
    *out = number;
    return number - 1 < mock_of(host)->objects.count ? NULL : error_new(ERROR_NOT_FOUND, "there is no such object");
}

const struct expr_host_ops mock_ops = {
    .read_local = read_local,
    .find_class = find_class,
    .each_class = each_class,
    .describe = describe,
    .is_initialized = is_initialized,
    .class_of = class_of,
    .mirror_of = mirror_of,
    .mirrored_class = mirrored_class,
    .read_fields = read_fields,
    .array_length = array_length,
    .read_elements = read_elements,
    .read_string = read_string,
    .write_local = write_local,
    .write_field = write_field,
    .write_elements = write_elements,
    .new_string = new_string,
    .new_array = new_array,
    .invoke = mock_invoke,
    .object_at = object_at,
};
