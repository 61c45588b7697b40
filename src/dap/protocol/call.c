#include "dap/protocol/call.h"

#include "base/buffer.h"
#include "base/cstring.h"

#include <stdlib.h>

static void complain(struct dap_call *call, const char *key, const char *expected) {
    if (!call->fault)
        call->fault = error_new(ERROR_USAGE, "`%s` must be %s", key, expected);
}

static json_object *member(struct dap_call *call, json_object *object, const char *key, enum json_type type,
                           const char *expected) {
    json_object *value = json_object_object_get(object, key);
    if (!value || json_object_is_type(value, type))
        return value;
    /* Lua and Lisp have one empty value for both. */
    bool is_empty = (json_object_is_type(value, json_type_array) && !json_object_array_length(value)) ||
                    (json_object_is_type(value, json_type_object) && !json_object_object_length(value));
    if (!is_empty || (type != json_type_array && type != json_type_object))
        complain(call, key, expected);
    return NULL;
}

static const char *text_of(struct dap_call *call, json_object *value, const char *key) {
    const char *text = json_object_get_string(value);
    if (text && strlen(text) != (size_t)json_object_get_string_len(value))
        complain(call, key, "free of NUL characters");
    return text;
}

const char *dap_text(struct dap_call *call, json_object *object, const char *key) {
    return text_of(call, member(call, object, key, json_type_string, "a string"), key);
}

int dap_integer(struct dap_call *call, json_object *object, const char *key, int fallback) {
    json_object *value = json_object_object_get(object, key);
    if (!value)
        return fallback;
    const char *digits = json_object_get_string(value);
    if (string_is_number(digits) && strtoull(digits, NULL, 10) <= INT32_MAX)
        return (int)strtol(digits, NULL, 10);
    complain(call, key, "a whole number from 0 to 2147483647");
    return fallback;
}

bool dap_boolean(struct dap_call *call, json_object *object, const char *key, bool fallback) {
    json_object *value = member(call, object, key, json_type_boolean, "true or false");
    return value ? json_object_get_boolean(value) : fallback;
}

json_object *dap_object(struct dap_call *call, json_object *object, const char *key) {
    return member(call, object, key, json_type_object, "an object");
}

static struct dap_objects elements(struct dap_call *call, json_object *object, const char *key, enum json_type type,
                                   const char *expected) {
    json_object *array = member(call, object, key, json_type_array, expected);
    size_t length = array ? json_object_array_length(array) : 0;
    struct dap_objects found = {arena_allocate(&call->arena, length + 1, sizeof *found.items), 0};
    for (size_t i = 0; i < length; i++) {
        json_object *element = json_object_array_get_idx(array, i);
        if (json_object_is_type(element, type))
            found.items[found.count++] = element;
        else
            complain(call, key, expected);
    }
    return found;
}

struct dap_objects dap_objects(struct dap_call *call, json_object *object, const char *key) {
    return elements(call, object, key, json_type_object, "an array of objects");
}

struct debugger_names dap_texts(struct dap_call *call, json_object *object, const char *key) {
    struct dap_objects values = elements(call, object, key, json_type_string, "an array of strings");
    struct debugger_names texts = {arena_allocate(&call->arena, values.count + 1, sizeof *texts.items), values.count};
    for (size_t i = 0; i < values.count; i++)
        texts.items[i] = text_of(call, values.items[i], key);
    return texts;
}

const char *dap_required(struct dap_call *call, json_object *object, const char *key) {
    if (!json_object_object_get(object, key))
        complain(call, key, "given");
    return key;
}

const char *dap_required_text(struct dap_call *call, json_object *object, const char *key) {
    const char *text = dap_text(call, object, dap_required(call, object, key));
    return text ? text : "";
}

struct error *dap_check(struct dap_call *call) {
    struct error *fault = call->fault;
    call->fault = NULL;
    return fault;
}

const char *dap_join(struct dap_call *call, struct debugger_names names, const char *separator) {
    struct buffer text = {0};
    for (size_t i = 0; i < names.count; i++)
        buffer_printf(&text, "%s%s", i ? separator : "", names.items[i]);
    const char *joined = arena_printf(&call->arena, "%s", buffer_string(&text));
    buffer_free(&text);
    return joined;
}
