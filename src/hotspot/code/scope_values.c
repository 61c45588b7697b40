#include "hotspot/code/scope_values.h"

enum {
    DEEPEST_NESTING = 200,
    SLOT_BYTES = 4
};

struct wanted_object {
    uint32_t id;
    struct scope_object found;
};

struct stream scope_stream(struct vm *vm, const struct blob *blob, uint32_t offset) {
    return (struct stream){vm, blob->scopes + offset, blob->scopes_end, false};
}

static enum scope_content content_of(struct vm *vm, uint64_t type) {
    static const struct {
        enum vm_entry name;
        enum scope_content content;
    } types[] = {
        {VM_LOCATION_INVALID, CONTENT_NONE},       {VM_LOCATION_OOP, CONTENT_OOP},
        {VM_LOCATION_NORMAL, CONTENT_NARROW},      {VM_LOCATION_NARROWOOP, CONTENT_NARROW_OOP},
        {VM_LOCATION_INT_IN_LONG, CONTENT_NARROW}, {VM_LOCATION_LNG, CONTENT_WIDE},
        {VM_LOCATION_DBL, CONTENT_WIDE},
    };
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        if (type == vm_constant(vm, types[i].name))
            return types[i].content;
    }
    return CONTENT_OTHER;
}

static void read_location(struct stream *stream, struct scope_value *value) {
    struct vm *vm = stream->vm;
    uint32_t bits = stream_unsigned(stream);
    value->slot.is_register = bits & vm_constant(vm, VM_LOCATION_WHERE_MASK);
    value->slot.number =
        (bits >> vm_constant(vm, VM_LOCATION_OFFSET_SHIFT) % 32) * (value->slot.is_register ? 1 : SLOT_BYTES);
    value->content = content_of(vm, bits & vm_constant(vm, VM_LOCATION_TYPE_MASK));
}

/* A double's halves are stored with their bits reversed, which makes round numbers short. */
static uint64_t read_reversed(struct stream *stream) {
    uint32_t stored = stream_unsigned(stream), half = 0;
    for (int bit = 0; bit < 32; bit++, stored >>= 1)
        half = half << 1 | (stored & 1);
    return half;
}

static uint64_t read_number(struct stream *stream, enum scope_tag tag) {
    if (tag == TAG_DOUBLE) {
        uint64_t high = read_reversed(stream);
        return high << 32 | read_reversed(stream);
    }
    if (tag != TAG_INT && tag != TAG_LONG)
        return stream_unsigned(stream);
    uint64_t low = (uint32_t)stream_signed(stream);
    return tag == TAG_INT ? low : low | (uint64_t)stream_signed(stream) << 32;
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
        value.number = read_number(stream, value.tag);
    if (value.tag != TAG_OBJECT && value.tag != TAG_BOX && value.tag != TAG_MERGE)
        return value;

    /* JDK 22, and some vendors' earlier builds, put a boolean before the class. That is a constant, so its tag is
     * larger. */
    struct stream ahead = *stream;
    if (value.tag != TAG_MERGE && stream_byte(&ahead) < TAG_OOP)
        *stream = ahead;
    if (wanted && wanted->id == value.number)
        wanted->found = (struct scope_object){value.tag, *stream};
    read_value(stream, wanted, depth + 1);
    /* A merge has its pointer after its selector, and an object may have its properties after its class. */
    if (value.tag == TAG_MERGE || stream->vm->runtime.has.value_classes)
        read_value(stream, wanted, depth + 1);
    skip_list(stream, wanted, depth + 1);
    return value;
}

struct scope_value scope_value_read(struct stream *stream) {
    return read_value(stream, NULL, 0);
}

struct scope_object scope_object_find(struct vm *vm, const struct code_site *site, uint32_t id) {
    struct wanted_object wanted = {id, {TAG_MARKER, {.vm = vm, .is_broken = true}}};
    struct stream stream = scope_stream(vm, site->blob, site->objects);
    if (site->objects)
        skip_list(&stream, &wanted, 0);
    return wanted.found;
}
