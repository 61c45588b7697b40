/* The fields that a class declares, with their indexes into its constant pool. */
#include "hotspot/metadata/class_files/rebuild.h"
#include "hotspot/runtime/stream.h"

enum {
    FIELD_FLAGS = 0x50df,
    STRICT_INITIALIZATION = 0x800, /* Before value classes, the JVM had its own use for this bit. */
    LARGEST_FIELD_TABLE = 1 << 22
};

struct field_info {
    uint32_t access, name, descriptor, constant_value, signature;
};

static uint64_t annotations_of(struct rebuild *rebuild, size_t kind, size_t field) {
    uint64_t all = vm_get(rebuild->vm, rebuild->klass, VM_KLASS_ANNOTATIONS);
    struct vm_array by_field = rebuild_array(rebuild, all ? vm_word(rebuild->vm, all + kind) : 0, 8, UINT16_MAX);
    return field < by_field.length ? vm_word(rebuild->vm, by_field.elements + field * 8) : 0;
}

static void add_field(struct rebuild *rebuild, size_t number, struct field_info field) {
    class_add_u2(&rebuild->body,
                 field.access & (FIELD_FLAGS | (rebuild->vm->runtime.has.value_classes ? STRICT_INITIALIZATION : 0)));
    class_add_u2(&rebuild->body, rebuild_check_index(rebuild, field.name, CONSTANT_UTF8));
    class_add_u2(&rebuild->body, rebuild_check_index(rebuild, field.descriptor, CONSTANT_UTF8));
    struct attribute_list list = attributes_begin(&rebuild->pool, &rebuild->body);
    attribute_add_index(&list, "ConstantValue", field.constant_value);
    attribute_add_index(&list, "Signature", rebuild_check_index(rebuild, field.signature, CONSTANT_UTF8));
    rebuild_verbatim(rebuild, &list, "RuntimeVisibleAnnotations",
                     annotations_of(rebuild, ANNOTATIONS_OF_FIELDS, number));
    rebuild_verbatim(rebuild, &list, "RuntimeVisibleTypeAnnotations",
                     annotations_of(rebuild, TYPE_ANNOTATIONS_OF_FIELDS, number));
}

static uint16_t slot_of(struct rebuild *rebuild, uint64_t record, enum vm_entry slot) {
    return rebuild_u2(rebuild, record + 2 * vm_constant(rebuild->vm, slot));
}

/* Up to 20. Injected fields follow the declared ones, and the generic signatures end the array. */
static void add_from_records(struct rebuild *rebuild) {
    struct vm *vm = rebuild->vm;
    struct vm_array slots = rebuild_array(rebuild, vm_get(vm, rebuild->klass, VM_KLASS_FIELDS), 2, LARGEST_FIELD_TABLE);
    size_t count = vm_get(vm, rebuild->klass, VM_KLASS_JAVA_FIELDS_COUNT);
    size_t size = 2 * vm_constant(vm, VM_FIELD_FIELD_SLOTS);
    uint64_t signatures = slots.elements + 2 * slots.length;
    for (uint64_t record = slots.elements; size && record + size <= signatures; record += size)
        signatures -= slot_of(rebuild, record, VM_FIELD_ACCESS_FLAGS_OFFSET) & FIELD_HAS_GENERIC_SIGNATURE ? 2 : 0;
    if (slots.elements + count * size > signatures)
        rebuild_fail(rebuild, "its table of fields is damaged");
    class_add_u2(&rebuild->body, count);
    for (size_t i = 0; i < count && !rebuild->failure; i++) {
        uint64_t record = slots.elements + i * size;
        struct field_info field = {
            .access = slot_of(rebuild, record, VM_FIELD_ACCESS_FLAGS_OFFSET),
            .name = slot_of(rebuild, record, VM_FIELD_NAME_INDEX_OFFSET),
            .descriptor = slot_of(rebuild, record, VM_FIELD_SIGNATURE_INDEX_OFFSET),
            .constant_value = slot_of(rebuild, record, VM_FIELD_INITVAL_INDEX_OFFSET),
        };
        if (field.access & FIELD_HAS_GENERIC_SIGNATURE) {
            field.signature = rebuild_u2(rebuild, signatures);
            signatures += 2;
        }
        add_field(rebuild, i, field);
    }
}

static uint32_t optional_item(struct stream *stream, uint32_t flags, enum vm_entry bit) {
    return flags >> vm_constant(stream->vm, bit) % 32 & 1 ? stream_unsigned(stream) : 0;
}

static void add_from_stream(struct rebuild *rebuild) {
    struct vm *vm = rebuild->vm;
    struct vm_array bytes =
        rebuild_array(rebuild, vm_get(vm, rebuild->klass, VM_KLASS_FIELDINFO_STREAM), 1, LARGEST_FIELD_TABLE);
    struct stream stream = {vm, bytes.elements, bytes.elements + bytes.length, false};
    size_t count = stream_unsigned(&stream);
    stream_unsigned(&stream); /* The count of injected fields. */
    class_add_u2(&rebuild->body, count);
    for (size_t i = 0; i < count && !stream.is_broken; i++) {
        struct field_info field = {.name = stream_unsigned(&stream)};
        field.descriptor = stream_unsigned(&stream);
        stream_unsigned(&stream); /* The offset. */
        field.access = stream_unsigned(&stream);
        uint32_t flags = stream_unsigned(&stream);
        field.constant_value = optional_item(&stream, flags, VM_FIELD_BIT_INITIALIZED);
        field.signature = optional_item(&stream, flags, VM_FIELD_BIT_GENERIC);
        optional_item(&stream, flags, VM_FIELD_BIT_CONTENDED);
        if (vm->runtime.has.value_classes) {
            optional_item(&stream, flags, VM_FIELD_BIT_FLAT);
            optional_item(&stream, flags, VM_FIELD_BIT_NULL_MARKER);
        }
        add_field(rebuild, i, field);
    }
    if (stream.is_broken || count > UINT16_MAX)
        rebuild_fail(rebuild, "its table of fields is damaged");
}

void rebuild_fields(struct rebuild *rebuild) {
    (vm_has(rebuild->vm, VM_KLASS_FIELDINFO_STREAM) ? add_from_stream : add_from_records)(rebuild);
}
