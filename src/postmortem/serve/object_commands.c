/* The contents of objects, arrays, strings and static fields. */
#include "postmortem/serve/backend.h"

enum {
    FIELD_INDEX_BITS = 16
};

uint64_t field_id(const struct klass *holder, size_t index) {
    return holder->address / 8 << FIELD_INDEX_BITS | index;
}

static enum jdwp_error write_field(struct request *request, uint64_t id) {
    const struct served_object *object = &request->object;
    const struct served_type *holder = map_get(&request->server->type_by_id, (id >> FIELD_INDEX_BITS) * 8);
    if (!holder || !type_has_members(holder))
        return JDWP_ERROR_INVALID_FIELDID;
    klass_read_fields(request->vm, holder->klass);
    size_t index = id % (1 << FIELD_INDEX_BITS);
    const struct java_field *field = index < holder->klass->field_count ? &holder->klass->fields[index] : NULL;
    const struct klass *ancestor = object->klass;
    while (ancestor && ancestor != holder->klass)
        ancestor = ancestor->super;
    if (!field || field->is_injected || !(ancestor || field->access & ACC_STATIC))
        return JDWP_ERROR_INVALID_FIELDID;
    uint64_t base = field->access & ACC_STATIC ? klass_intact_mirror(request->vm, holder->klass) : object->address;
    if (!base && field->access & ACC_STATIC)
        warn_partial(request->vm->warnings, "the statics of some classes cannot be read");
    struct jdwp_value value = {JDWP_TAG_STRING, object->id}; /* Each part of an absent value is absent. */
    if (base || field->access & ACC_STATIC)
        value = value_for_client(request->server, value_of_field(request->vm, base, field));
    else if (object->replaced)
        value = value_for_client(request->server, replaced_field(object->replaced, field));
    jdwp_write_value(request->out, value);
    return JDWP_ERROR_NONE;
}

static enum jdwp_error field_values(struct request *request) {
    size_t count = jdwp_read_count(request->in, JDWP_ID_SIZE);
    jdwp_write_int(request->out, (int32_t)count);
    while (count--)
        CHECK(write_field(request, jdwp_read_id(request->in)));
    return JDWP_ERROR_NONE;
}

static enum jdwp_error reference_type(struct request *request) {
    write_type(request->out, type_of_klass(request->server, request->object.klass));
    return JDWP_ERROR_NONE;
}

static enum jdwp_error is_collected(struct request *request) {
    jdwp_write_byte(request->out, false);
    return JDWP_ERROR_NONE;
}

static enum jdwp_error string_value(struct request *request) {
    const struct served_object *object = &request->object;
    if (object->address)
        return write_java_string(request, object->address);
    struct buffer text = {0};
    bool is_whole = !object->replaced || replaced_add_string(request->vm, object->replaced, &text);
    if (!object->replaced)
        buffer_printf(&text, "<%s>", jdwp_absence_reason(object->id));
    jdwp_write_string(request->out, buffer_string(&text));
    buffer_free(&text);
    return is_whole ? JDWP_ERROR_NONE : JDWP_ERROR_ABSENT_INFORMATION;
}

static struct java_array array_of(struct request *request) {
    const struct replaced_object *replaced = request->object.replaced;
    return replaced ? (struct java_array){.length = replaced->count}
                    : object_as_array(request->vm, request->object.address);
}

static enum jdwp_error array_length(struct request *request) {
    jdwp_write_int(request->out, (int32_t)array_of(request).length);
    return JDWP_ERROR_NONE;
}

static enum jdwp_error array_values(struct request *request) {
    struct java_array array = array_of(request);
    int64_t first = jdwp_read_int(request->in), count = jdwp_read_int(request->in);
    count = count == -1 ? array.length - first : count;
    if (first < 0 || first > array.length)
        return JDWP_ERROR_INVALID_INDEX;
    if (count < 0 || first + count > array.length)
        return JDWP_ERROR_INVALID_LENGTH;
    char type = request->object.klass->name[1];
    bool has_references = type == 'L' || type == '[';
    if (count * (jdwp_tag_size((enum jdwp_tag)type) + has_references) > INT32_MAX)
        return JDWP_ERROR_OUT_OF_MEMORY;
    jdwp_write_byte(request->out, type);
    jdwp_write_int(request->out, (int32_t)count);
    for (int64_t i = first; i < first + count; i++) {
        struct local_value value = request->object.replaced ? request->object.replaced->values[i]
                                                            : value_of_element(request->vm, array, i, type);
        /* Numbers in an array have no tags, so nothing can stand in for one. */
        if (!has_references && value.state != LOCAL_KNOWN)
            return JDWP_ERROR_ABSENT_INFORMATION;
        (has_references ? jdwp_write_value : jdwp_write_untagged)(request->out,
                                                                  value_for_client(request->server, value));
    }
    return JDWP_ERROR_NONE;
}

const struct handler_entry object_handlers[] = {
    {JDWP_TYPE_GET_VALUES, SUBJECT_TYPE, field_values},
    {JDWP_OBJECT_GET_VALUES, SUBJECT_OBJECT, field_values},
    {JDWP_OBJECT_REFERENCE_TYPE, SUBJECT_OBJECT, reference_type},
    {JDWP_OBJECT_IS_COLLECTED, SUBJECT_OBJECT, is_collected},
    {JDWP_STRING_VALUE, SUBJECT_STRING, string_value},
    {JDWP_ARRAY_LENGTH, SUBJECT_ARRAY, array_length},
    {JDWP_ARRAY_GET_VALUES, SUBJECT_ARRAY, array_values},
    {0},
};
