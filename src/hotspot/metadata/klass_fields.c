/* A class's fields, from the six-slot records (up to 20) or the compressed stream (21+). */
#include "base/cstring.h"
#include "hotspot/metadata/flat.h"
#include "hotspot/metadata/klass.h"
#include "hotspot/runtime/stream.h"

enum {
    MOST_FIELDS = 65535 + 100
};

struct declared_fields {
    VECTOR(struct java_field) all;
    struct arena *arena; /* For what they point to. */
};

static const char *field_text(struct vm *vm, const struct klass *klass, uint64_t index, bool is_injected,
                              struct arena *arena) {
    if (is_injected)
        return symbol_text_in(vm, vm_word(vm, vm_offset(vm, VM_SYMBOLS) + index * 8), arena);
    return pool_symbol_text_in(vm, vm_get(vm, klass->address, VM_KLASS_CONSTANTS), index, arena);
}

static bool add_field(struct vm *vm, const struct klass *klass, struct declared_fields *fields, struct java_field field,
                      uint64_t name, uint64_t signature) {
    field.name = field_text(vm, klass, name, field.is_injected, fields->arena);
    field.signature = field_text(vm, klass, signature, field.is_injected, fields->arena);
    if (!field.name || !field.signature || fields->all.count == MOST_FIELDS)
        return false;
    if (field.flat)
        field.flat = arena_copy(fields->arena, field.flat, sizeof *field.flat);
    VECTOR_PUSH(&fields->all, field);
    return true;
}

static uint32_t record_slot(struct vm *vm, uint64_t record, enum vm_entry slot) {
    return target_number(vm->target, record + 2 * vm_constant(vm, slot), 2);
}

static bool read_records(struct vm *vm, const struct klass *klass, struct declared_fields *fields) {
    uint64_t array = vm_get(vm, klass->address, VM_KLASS_FIELDS);
    uint64_t record = array + vm_offset(vm, VM_ARRAY_OF_U2), size = 2 * vm_constant(vm, VM_FIELD_FIELD_SLOTS);
    for (uint64_t end = record + 2 * vm_get(vm, array, VM_ARRAY_LENGTH); record + size <= end; record += size) {
        uint32_t access = record_slot(vm, record, VM_FIELD_ACCESS_FLAGS_OFFSET);
        uint32_t packed = record_slot(vm, record, VM_FIELD_HIGH_PACKED_OFFSET) << 16 |
                          record_slot(vm, record, VM_FIELD_LOW_PACKED_OFFSET);
        if (access & FIELD_HAS_GENERIC_SIGNATURE)
            end -= 2; /* Its index is in a slot after all the records. */
        struct java_field field = {.offset = packed >> vm_constant(vm, VM_FIELD_TAG_SIZE) % 32,
                                   .access = access,
                                   .is_injected = access & FIELD_IS_INJECTED};
        if (!add_field(vm, klass, fields, field, record_slot(vm, record, VM_FIELD_NAME_INDEX_OFFSET),
                       record_slot(vm, record, VM_FIELD_SIGNATURE_INDEX_OFFSET)))
            return false;
    }
    return true;
}

static bool has_bit(struct vm *vm, uint32_t flags, enum vm_entry bit) {
    return flags >> vm_constant(vm, bit) % 32 & 1;
}

static bool read_stream(struct vm *vm, const struct klass *klass, struct declared_fields *fields) {
    uint64_t array = vm_get(vm, klass->address, VM_KLASS_FIELDINFO_STREAM);
    uint64_t start = array + vm_offset(vm, VM_ARRAY_OF_U1);
    struct stream stream = {vm, start, start + vm_get(vm, array, VM_ARRAY_LENGTH), false};
    uint64_t count = stream_unsigned(&stream);
    count += stream_unsigned(&stream);
    for (uint64_t i = 0; i < count; i++) {
        uint32_t name = stream_unsigned(&stream), signature = stream_unsigned(&stream);
        struct java_field field = {.offset = stream_unsigned(&stream)};
        field.access = stream_unsigned(&stream);
        uint32_t flags = stream_unsigned(&stream);
        field.is_injected = has_bit(vm, flags, VM_FIELD_BIT_INJECTED);
        int extras = has_bit(vm, flags, VM_FIELD_BIT_INITIALIZED) + has_bit(vm, flags, VM_FIELD_BIT_GENERIC) +
                     has_bit(vm, flags, VM_FIELD_BIT_CONTENDED);
        bool is_flat = vm->runtime.has.value_classes && has_bit(vm, flags, VM_FIELD_BIT_FLAT);
        bool is_nullable = vm->runtime.has.value_classes && has_bit(vm, flags, VM_FIELD_BIT_NULL_MARKER);
        for (extras += is_flat + is_nullable; extras; extras--)
            stream_unsigned(&stream);
        /* Leaving the field out makes the result partial. */
        if (is_flat && !(field.flat = flat_type_of_field(vm, klass, i, is_nullable)))
            return false;
        if (stream.is_broken || !add_field(vm, klass, fields, field, name, signature))
            return false;
    }
    return !stream.is_broken;
}

static bool read_declared(struct vm *vm, const struct klass *klass, struct declared_fields *fields) {
    return (vm_has(vm, VM_KLASS_FIELDINFO_STREAM) ? read_stream : read_records)(vm, klass, fields);
}

void klass_read_fields(struct vm *vm, struct klass *klass) {
    struct klass_record *record = klass_record(klass);
    if (record->has_fields || klass->is_array)
        return;
    record->has_fields = true;
    record->lacks_fields = true;  /* Until they are read, for a class that seems to hold itself. */
    record->is_permanent = false; /* Until another reading has found the same. */
    struct declared_fields fields = {.arena = metadata_arena(vm)};
    record->lacks_fields = !read_declared(vm, klass, &fields);
    if (record->lacks_fields)
        warn_partial(vm->warnings, "some fields of %s cannot be read", klass->name);
    klass->fields = arena_copy(fields.arena, fields.all.items, fields.all.count * sizeof *fields.all.items);
    klass->field_count = fields.all.count;
    VECTOR_FREE(&fields.all);
}

static bool is_same_flat_type(const struct flat_type *a, const struct flat_type *b) {
    if (!a || !b)
        return a == b;
    return a->klass == b->klass && a->payload_offset == b->payload_offset && a->is_nullable == b->is_nullable &&
           a->null_marker == b->null_marker;
}

static bool is_same_field(const struct java_field *a, const struct java_field *b) {
    return a->offset == b->offset && a->access == b->access && a->is_injected == b->is_injected &&
           string_equals(a->name, b->name) && string_equals(a->signature, b->signature) &&
           is_same_flat_type(a->flat, b->flat);
}

bool klass_fields_are_current(struct vm *vm, const struct klass *klass) {
    struct declared_fields now = {.arena = snapshot_arena(vm)};
    bool is_same = read_declared(vm, klass, &now) && now.all.count == klass->field_count;
    for (size_t i = 0; i < now.all.count && is_same; i++)
        is_same = is_same_field(&now.all.items[i], &klass->fields[i]);
    VECTOR_FREE(&now.all);
    return is_same;
}

static const struct java_field *search(struct vm *vm, struct klass *klass, const char *name) {
    const char *dot = strrchr(name, '.');
    for (; klass; klass = klass->super) {
        if (dot && (strncmp(klass->name, name, dot - name) != 0 || klass->name[dot - name]))
            continue;
        klass_read_fields(vm, klass);
        for (size_t i = 0; i < klass->field_count; i++) {
            if (string_equals(klass->fields[i].name, dot ? dot + 1 : name))
                return &klass->fields[i];
        }
        /* Damage has its own warning, and can also leave a class without any field. */
        if (klass->field_count && !klass_record(klass)->lacks_fields)
            layout_miss_field(vm, klass->name, dot ? dot + 1 : name);
    }
    return NULL;
}

const struct java_field *klass_field(struct vm *vm, struct klass *klass, const char *name) {
    struct answer {
        const struct klass *klass;
        const char *name;
        const struct java_field *field;
    };
    uint64_t key = hash_word((uintptr_t)klass) ^ (uintptr_t)name;
    struct answer *answer = map_get(&vm->snapshot.field_by_literal, key);
    if (UNLIKELY(!answer || answer->klass != klass || answer->name != name)) {
        answer = ARENA_NEW(snapshot_arena(vm), struct answer);
        *answer = (struct answer){klass, name, search(vm, klass, name)};
        map_put(&vm->snapshot.field_by_literal, key, answer);
    }
    return answer->field;
}
