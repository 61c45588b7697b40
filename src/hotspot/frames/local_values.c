/* What the users of locals ask about a value. */
#include "base/text.h"
#include "hotspot/frames/frame_locals.h"
#include "hotspot/heap/object.h"
#include "hotspot/metadata/flat.h"
#include "hotspot/metadata/method_code.h"

enum {
    LONGEST_STRING = 64 << 20
};

bool method_has_nameless_locals(struct vm *vm, const struct method *method, bool has_this) {
    uint64_t code = method_constant_part(vm, method);
    return !method_tables_find(vm, code).variables.length && vm_get(vm, code, VM_CONST_METHOD_MAX_LOCALS) > has_this;
}

static struct local_value value_at(struct vm *vm, uint64_t address, char type) {
    bool is_reference = type == 'L' || type == '[';
    size_t size = is_reference                 ? vm->runtime.reference_size
                  : type == 'J' || type == 'D' ? 8
                  : type == 'I' || type == 'F' ? 4
                  : type == 'S' || type == 'C' ? 2
                                               : 1;
    uint64_t bits = 0;
    if (!type || !strchr("L[ZBCSIJFD", type) || !target_read(vm->target, address, &bits, size))
        return (struct local_value){.state = LOCAL_UNREADABLE};
    return is_reference ? (struct local_value){.type = 'L', .bits = object_load(vm, address)}
                        : local_number(bits, type);
}

static struct local_value flat_value_at(struct vm *vm, uint64_t address, const struct flat_type *type) {
    uint8_t is_set = true;
    if (type->is_nullable && !target_read(vm->target, address + type->null_marker, &is_set, 1))
        return (struct local_value){.state = LOCAL_UNREADABLE};
    if (!is_set)
        return (struct local_value){.type = 'L'};
    java_field_list fields = {0};
    flat_list_fields(type, &fields);
    struct local_value *values = arena_allocate(snapshot_arena(vm), fields.count, sizeof *values);
    for (size_t i = 0; i < fields.count; i++)
        values[i] = value_of_field(vm, address - type->payload_offset, fields.items[i]);
    struct replaced_object object = {type->klass, fields.count, values,
                                     arena_copy(snapshot_arena(vm), fields.items, fields.count * sizeof(void *)), true};
    VECTOR_FREE(&fields);
    return (struct local_value){
        .state = LOCAL_REPLACED, .type = 'L', .replaced = arena_copy(snapshot_arena(vm), &object, sizeof object)};
}

struct local_value value_of_field(struct vm *vm, uint64_t object, const struct java_field *field) {
    uint64_t address = object + field->offset;
    return field->flat ? flat_value_at(vm, address, field->flat) : value_at(vm, address, field->signature[0]);
}

struct local_value value_of_element(struct vm *vm, struct java_array array, uint64_t index, char type) {
    uint64_t address = array.elements + index * array.element_size;
    return array.flat ? flat_value_at(vm, address, array.flat) : value_at(vm, address, type);
}

/* Its characters are in an array, which may be replaced too. */
bool replaced_add_string(struct vm *vm, const struct replaced_object *string, struct buffer *text) {
    const struct java_field *coder = klass_field(vm, string->klass, "java.lang.String.coder");
    struct local_value is_wide = coder ? replaced_field(string, coder) : (struct local_value){.bits = true};
    struct local_value array = replaced_field(string, klass_field(vm, string->klass, "java.lang.String.value"));
    struct java_array real = array.state == LOCAL_KNOWN ? object_as_array(vm, array.bits) : (struct java_array){0};
    struct buffer bytes = {0};
    size_t size = (size_t)real.length * real.element_size;
    bool is_whole = array.replaced || (real.elements && size <= LONGEST_STRING &&
                                       target_read(vm->target, real.elements, buffer_extend(&bytes, size), size));
    for (size_t i = 0; array.replaced && i < array.replaced->count; i++) {
        is_whole &= array.replaced->values[i].state == LOCAL_KNOWN;
        buffer_append(&bytes, &array.replaced->values[i].bits, coder ? 1 : 2);
    }
    if (is_wide.bits)
        text_add_utf16(text, (const uint8_t *)bytes.data, bytes.length / 2);
    else
        text_add_latin1(text, (const uint8_t *)bytes.data, bytes.length);
    buffer_free(&bytes);
    return is_whole && is_wide.state == LOCAL_KNOWN;
}
