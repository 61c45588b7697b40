#include "hotspot/scope_values.h"

enum {
    DEEPEST_NESTING = 200,
    SLOT_BYTES = 4
};

struct wanted_object {
    uint32_t id;
    uint32_t class_constant;
};

struct stream scope_stream(struct vm *vm, const struct blob *blob, uint32_t offset) {
    return (struct stream){vm, blob->scopes + offset, blob->scopes_end, false};
}

static void read_location(struct stream *stream, struct scope_value *value) {
    struct vm *vm = stream->vm;
    uint32_t bits = stream_unsigned(stream);
    value->slot.is_register = bits & vm_constant(vm, "Location::WHERE_MASK");
    value->slot.number =
        (bits >> vm_constant(vm, "Location::OFFSET_SHIFT") % 32) * (value->slot.is_register ? 1 : SLOT_BYTES);
    value->is_narrow = (bits & vm_constant(vm, "Location::TYPE_MASK")) == vm_constant(vm, "Location::narrowoop");
}

static struct scope_value read_value(struct stream *stream, struct wanted_object *wanted, int depth);

static void skip_list(struct stream *stream, struct wanted_object *wanted, int depth) {
    for (uint32_t count = stream_unsigned(stream); count && !stream->is_broken; count--)
        read_value(stream, wanted, depth);
}

static struct scope_value read_value(struct stream *stream, struct wanted_object *wanted, int depth) {
    uint32_t tag = stream_unsigned(stream);
    stream->is_broken |= tag > TAG_MERGE || depth > DEEPEST_NESTING;
    struct scope_value value = {.tag = stream->is_broken ? TAG_MARKER : tag};
    if (value.tag == TAG_LOCATION)
        read_location(stream, &value);
    else if (value.tag != TAG_MARKER)
        value.number = stream_unsigned(stream);

    if (value.tag == TAG_LONG || value.tag == TAG_DOUBLE) {
        stream_unsigned(stream);
    } else if (value.tag == TAG_OBJECT || value.tag == TAG_BOX) {
        if (stream->vm->unexported.objects_have_root_flag)
            stream_byte(stream);
        struct scope_value mirror = read_value(stream, wanted, depth + 1);
        if (wanted && wanted->id == value.number && mirror.tag == TAG_OOP)
            wanted->class_constant = mirror.number;
        skip_list(stream, wanted, depth + 1);
    } else if (value.tag == TAG_MERGE) {
        read_value(stream, wanted, depth + 1);
        read_value(stream, wanted, depth + 1);
        skip_list(stream, wanted, depth + 1);
    }
    return value;
}

struct scope_value scope_value_read(struct stream *stream) {
    return read_value(stream, NULL, 0);
}

uint32_t scope_object_class(struct vm *vm, const struct code_site *site, uint32_t id) {
    struct wanted_object wanted = {.id = id};
    struct stream stream = scope_stream(vm, site->blob, site->objects);
    if (site->objects)
        skip_list(&stream, &wanted, 0);
    return wanted.class_constant;
}
