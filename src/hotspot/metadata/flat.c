#include "hotspot/metadata/flat.h"

enum {
    DEEPEST_NESTING = 16,
    LARGEST_VALUE = 1 << 12
};

bool klass_is_value_class(struct vm *vm, uint64_t klass) {
    return vm->runtime.has.value_classes && vm_get(vm, klass, VM_KLASS_KIND) == vm_constant(vm, VM_KIND_VALUE);
}

/* Each field lies within the value, and the values within values are few, so that any walk into them is short. */
static bool is_sound(const struct flat_type *type, int depth, size_t *budget) {
    java_field_list fields = {0};
    flat_list_fields(type, &fields);
    bool is_fine = depth < DEEPEST_NESTING && klass_record(type->klass)->layout_helper <= LARGEST_VALUE;
    for (size_t i = 0; i < fields.count && is_fine; i++) {
        const struct java_field *field = fields.items[i];
        is_fine = --*budget && field->offset >= type->payload_offset &&
                  field->offset < (uint32_t)klass_record(type->klass)->layout_helper &&
                  (!field->flat || is_sound(field->flat, depth + 1, budget));
    }
    VECTOR_FREE(&fields);
    return is_fine;
}

static const struct flat_type *describe(struct vm *vm, uint64_t address, bool is_nullable) {
    struct klass *klass = klass_at(vm, address);
    if (!klass || klass_record(klass)->layout_helper <= 0 || !klass_is_value_class(vm, address))
        return NULL;
    for (struct klass *each = klass; each; each = each->super) {
        klass_read_fields(vm, each);
        if (klass_record(each)->lacks_fields)
            return NULL;
    }
    uint64_t members = vm_get(vm, address, VM_KLASS_VALUE_MEMBERS);
    struct flat_type type = {klass, vm_get(vm, members, VM_VALUE_PAYLOAD_OFFSET), is_nullable, 0};
    if (is_nullable)
        type.null_marker = vm_get(vm, members, VM_VALUE_NULL_MARKER_OFFSET) - type.payload_offset;
    size_t budget = LARGEST_VALUE;
    if (!type.payload_offset || type.null_marker >= LARGEST_VALUE || !is_sound(&type, 0, &budget))
        return NULL;
    return arena_copy(snapshot_arena(vm), &type, sizeof type);
}

const struct flat_type *flat_type_of_field(struct vm *vm, const struct klass *holder, size_t index, bool is_nullable) {
    uint64_t records = vm_get(vm, holder->address, VM_KLASS_FLAT_FIELDS) + vm_offset(vm, VM_FLAT_FIELDS);
    return describe(vm, vm_get(vm, records + index * vm_size_of(vm, VM_FLAT_FIELD), VM_FLAT_FIELD_KLASS), is_nullable);
}

const struct flat_type *flat_type_of_array(struct vm *vm, uint64_t array_klass) {
    uint64_t layout = target_number(vm->target, array_klass + vm_size_of(vm, VM_OBJECT_ARRAY_KLASS), 4);
    if (layout < FIRST_FLAT_LAYOUT || layout > LAST_FLAT_LAYOUT)
        return NULL;
    return describe(vm, vm_get(vm, array_klass, VM_OBJECT_ARRAY_ELEMENT_KLASS), layout >= FIRST_NULLABLE_LAYOUT);
}
