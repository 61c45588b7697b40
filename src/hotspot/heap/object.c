#include "hotspot/heap/object.h"

#include "base/cstring.h"
#include "base/text.h"
#include "hotspot/gc/collector.h"
#include "hotspot/metadata/flat.h"

enum {
    LONGEST_STRING = 16 << 20,
    USUAL_OBJECT_BYTES = 512
};

uint64_t object_from_wide(struct vm *vm, uint64_t wide) {
    return wide && vm->runtime.collector->resolve ? vm->runtime.collector->resolve(vm, wide) : wide;
}

uint64_t object_from_narrow(struct vm *vm, uint32_t narrow) {
    return narrow ? object_from_wide(vm, vm->runtime.oops.base + ((uint64_t)narrow << vm->runtime.oops.shift)) : 0;
}

uint64_t object_load(struct vm *vm, uint64_t slot) {
    uint64_t object = vm->runtime.oops.is_on ? object_from_narrow(vm, target_number(vm->target, slot, 4))
                                             : object_from_wide(vm, vm_word(vm, slot));
    if (vm->snapshot.orders_reads && object)
        target_order_reads(vm->target, slot, object, USUAL_OBJECT_BYTES);
    return object;
}

uint64_t vm_get_object(struct vm *vm, uint64_t base, enum vm_entry entry) {
    uint64_t value = vm_get(vm, base, entry);
    if (value && vm->runtime.layout.entries[entry].is_handle)
        value = vm_word(vm, value);
    return object_from_wide(vm, value);
}

static struct klass *klass_from_narrow(struct vm *vm, uint64_t narrow) {
    return klass_at(vm, vm->runtime.klasses.base + (narrow << vm->runtime.klasses.shift));
}

static struct klass *klass_in_header(struct vm *vm, uint64_t object) {
    if (!object || object % 8)
        return NULL;
    if (!vm->runtime.klasses.is_on)
        return klass_at(vm, vm_word(vm, object + 8));
    if (!vm->runtime.compact_klass_shift)
        return klass_from_narrow(vm, target_number(vm->target, object + 8, 4));
    uint64_t mark = vm_word(vm, object);
    struct klass *klass = klass_from_narrow(vm, mark >> vm->runtime.compact_klass_shift);
    /* An object that a collection has just copied keeps its class only in the copy. */
    if (!klass && (mark & MARK_LOCK_BITS) == MARK_FORWARDED)
        klass = klass_from_narrow(vm, vm_word(vm, mark & ~(uint64_t)7) >> vm->runtime.compact_klass_shift);
    return klass;
}

struct klass *object_klass(struct vm *vm, uint64_t object) {
    return klass_general(klass_in_header(vm, object));
}

struct klass *object_mirrored_klass(struct vm *vm, uint64_t object) {
    const struct klass *klass = object_klass(vm, object);
    if (!klass || !string_equals(klass->name, "java.lang.Class"))
        return NULL;
    return klass_at(vm, vm_word(vm, object + vm_static(vm, VM_MIRROR_KLASS_OFFSET)));
}

uint64_t klass_intact_mirror(struct vm *vm, const struct klass *klass) {
    uint64_t mirror = klass_mirror(vm, klass);
    return vm->snapshot.is_collecting || object_mirrored_klass(vm, mirror) ? mirror : 0;
}

uint64_t object_read_field(struct vm *vm, uint64_t object, const struct java_field *field) {
    uint64_t slot = object + field->offset;
    if (UNLIKELY(field->flat)) {
        warn_partial(vm->warnings, "the field %s holds a flat value object, which is not understood here", field->name);
        return 0;
    }
    switch (field->signature[0]) {
    case 'L':
    case '[':
        return object_load(vm, slot);
    case 'J':
    case 'D':
        return vm_word(vm, slot);
    case 'I':
    case 'F':
        return (uint64_t)(int32_t)target_number(vm->target, slot, 4);
    case 'S':
        return (uint64_t)(int16_t)target_number(vm->target, slot, 2);
    case 'C':
        return target_number(vm->target, slot, 2);
    default:
        return (uint64_t)(int8_t)target_number(vm->target, slot, 1);
    }
}

uint64_t object_get_as(struct vm *vm, uint64_t object, struct klass *klass, const char *field) {
    const struct java_field *found = klass ? klass_field(vm, klass, field) : NULL;
    return found && !(found->access & ACC_STATIC) ? object_read_field(vm, object, found) : 0;
}

uint64_t object_get(struct vm *vm, uint64_t object, const char *field) {
    return object_get_as(vm, object, object_klass(vm, object), field);
}

uint64_t klass_get_static(struct vm *vm, struct klass *klass, const char *field) {
    const struct java_field *found = klass ? klass_field(vm, klass, field) : NULL;
    if (!found || !(found->access & ACC_STATIC))
        return 0;
    while (found < klass->fields || found >= klass->fields + klass->field_count)
        klass = klass->super;
    return object_read_field(vm, klass_mirror(vm, klass), found);
}

struct java_array object_as_array(struct vm *vm, uint64_t object) {
    const struct klass *klass = klass_in_header(vm, object);
    if (!klass || !klass->is_array)
        return (struct java_array){0};
    const struct flat_type *flat =
        klass_record(klass)->has_flat_elements ? flat_type_of_array(vm, klass->address) : NULL;
    if (klass_record(klass)->has_flat_elements && !flat)
        return (struct java_array){0};
    int32_t length = (int32_t)target_number(vm->target, object + vm->runtime.array_length_offset, 4);
    if (vm->snapshot.orders_reads && length > 0)
        target_order_reads(vm->target, object, object, (uint64_t)length << klass_array_element_shift(klass));
    return (struct java_array){object + klass_array_header_size(klass), MAX_OF(length, 0),
                               1u << klass_array_element_shift(klass), flat};
}

bool object_add_string(struct vm *vm, uint64_t string, size_t most_units, struct buffer *out) {
    uint64_t characters = object_get(vm, string, "java.lang.String.value");
    struct java_array value = object_as_array(vm, characters);
    if (!characters && klass_is_a(object_klass(vm, string), "[C"))
        value = object_as_array(vm, string);
    size_t unit = value.element_size == 2 || object_get(vm, string, "java.lang.String.coder") ? 2 : 1;
    size_t size = MIN_OF((size_t)value.length * value.element_size / unit, most_units) * unit;
    uint8_t last; /* A length that lies must not take memory. */
    if (!value.elements || !size || !target_read(vm->target, value.elements + size - 1, &last, 1))
        return value.elements && !size;
    uint8_t few[256], *bytes = size <= sizeof few ? few : memory_allocate(size, 1);
    bool is_read = target_read(vm->target, value.elements, bytes, size);
    if (is_read)
        (unit == 2 ? text_add_utf16 : text_add_latin1)(out, bytes, size / unit);
    if (bytes != few)
        free(bytes);
    return is_read;
}

const char *object_string(struct vm *vm, uint64_t string) {
    if (!vm_may_copy_text(vm))
        return NULL;
    struct buffer text = {0};
    bool is_whole = object_add_string(vm, string, LONGEST_STRING + 1, &text) && text.length <= LONGEST_STRING;
    const char *copy = !is_whole     ? NULL
                       : text.length ? arena_copy_text(snapshot_arena(vm), text.data, text.length)
                                     : "";
    buffer_free(&text);
    return vm_count_text(vm, copy);
}
