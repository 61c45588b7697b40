/* The records of strings and classes. */
#include "formats/hprof/records.h"

/* Analysers find what a class's constants hold through this made-up static field, as in the JVM's own dumps. */
static const char CONSTANTS_FIELD[] = "<resolved_references>";

static struct field_plan plan_field(const char *signature, uint32_t offset) {
    static const char letters[] = TYPE_LETTERS;
    static const uint8_t sizes[] = {1, 2, 4, 8, 1, 2, 4, 8};
    const char *letter = *signature ? strchr(letters, *signature) : NULL;
    return letter ? (struct field_plan){offset, TYPE_BOOLEAN + (letter - letters), sizes[letter - letters]}
                  : (struct field_plan){offset, TYPE_OBJECT, ID_BYTES};
}

uint64_t hprof_string(struct hprof_writer *writer, struct hprof_stream *stream, const char *text) {
    struct interned *entry = intern(&writer->strings, &writer->arena, text, strlen(text));
    if (!entry->value) {
        entry->value = (void *)++writer->string_count;
        stream_begin_record(stream, RECORD_STRING, ID_BYTES + entry->size);
        stream_put(stream, writer->string_count, ID_BYTES);
        buffer_append(&stream->bytes, text, entry->size);
    }
    return (uintptr_t)entry->value;
}

static bool is_listed(const struct java_field *field, bool is_static) {
    return !field->is_injected && !!(field->access & ACC_STATIC) == is_static;
}

/* The collectors' filler is an int[] under another name. What is not as it is named is written by its size. */
static struct field_plan plan_element(const struct heap *heap, const struct shape *shape) {
    struct field_plan element = plan_field(shape->kind == SHAPE_OBJECT_ARRAY ? "L" : shape->klass->name + 1, 0);
    unsigned size = element.type == TYPE_OBJECT ? heap->reference_size : element.size;
    bool fits =
        size == 1u << shape->element_shift && (element.type == TYPE_OBJECT) == (shape->kind == SHAPE_OBJECT_ARRAY);
    return fits ? element : plan_field(&"BSIJ"[shape->element_shift], 0);
}

static struct class_plan plan_class(struct hprof_writer *writer, const struct shape *shape) {
    VECTOR(struct field_plan) fields = {0};
    uint32_t bytes = 0;
    bool has_flat_fields = false;
    struct field_plan element =
        shape->kind >= SHAPE_OBJECT_ARRAY ? plan_element(writer->heap, shape) : (struct field_plan){0};
    for (const struct klass *klass = shape->klass; klass; klass = klass->super) {
        for (size_t i = 0; i < klass->field_count; i++) {
            if (!is_listed(&klass->fields[i], false))
                continue;
            /* A wild offset still needs its place in the record. */
            uint32_t offset = klass->fields[i].offset < shape->size ? klass->fields[i].offset : 0;
            struct field_plan field = plan_field(klass->fields[i].signature, offset);
            field.offset = ALIGN_DOWN(offset, field.type == TYPE_OBJECT ? writer->heap->reference_size : field.size);
            VECTOR_PUSH(&fields, field);
            bytes += field.size;
            has_flat_fields |= klass->fields[i].flat != NULL;
        }
    }
    struct class_plan plan = {arena_copy(&writer->arena, fields.items, fields.count * sizeof *fields.items),
                              fields.count, bytes, element, has_flat_fields};
    VECTOR_FREE(&fields);
    return plan;
}

void hprof_write_class_names(struct hprof_writer *writer, struct hprof_stream *stream) {
    writer->plans = arena_allocate(&writer->arena, writer->heap->shapes.count, sizeof *writer->plans);
    hprof_string(writer, stream, CONSTANTS_FIELD);
    VECTOR_EACH (each, &writer->heap->shapes) {
        const struct shape *shape = *each;
        const struct klass *klass = shape->klass;
        writer->plans[shape->index] = plan_class(writer, shape);
        if (!shape->mirror)
            continue;
        for (size_t i = 0; i < klass->field_count; i++)
            hprof_string(writer, stream, klass->fields[i].name);
        uint64_t name = hprof_string(writer, stream, heap_class_details(writer->heap, shape).internal_name);
        stream_begin_record(stream, RECORD_LOAD_CLASS, 2 * (4 + ID_BYTES));
        stream_put(stream, shape->index + 1, 4);
        stream_put(stream, shape->mirror, ID_BYTES);
        stream_put(stream, NO_TRACE, 4);
        stream_put(stream, name, ID_BYTES);
    }
}

static uint64_t read_number(struct heap_cursor *cursor, uint64_t slot, size_t size) {
    const uint8_t *bytes = heap_bytes(cursor, slot, size);
    uint64_t value = 0;
    if (bytes)
        memcpy(&value, bytes, size);
    return value;
}

/* `constants` is 0 unless the fields are the static ones. */
static void put_fields(struct hprof_writer *writer, struct hprof_stream *stream, const struct shape *shape,
                       bool is_static, uint64_t constants) {
    const struct klass *klass = shape->klass;
    struct heap_cursor cursor = {.heap = writer->heap};
    size_t count = 0;
    for (size_t i = 0; i < klass->field_count; i++)
        count += is_listed(&klass->fields[i], is_static);
    bool has_constants = constants && count < UINT16_MAX;
    stream_put(stream, count + has_constants, 2);
    for (size_t i = 0; i < klass->field_count; i++) {
        if (!is_listed(&klass->fields[i], is_static))
            continue;
        struct field_plan field = plan_field(klass->fields[i].signature, klass->fields[i].offset);
        uint64_t slot = shape->mirror + field.offset;
        stream_put(stream, hprof_string(writer, stream, klass->fields[i].name), ID_BYTES);
        stream_put(stream, field.type, 1);
        if (is_static)
            stream_put(stream,
                       field.type == TYPE_OBJECT ? heap_load(&cursor, slot) : read_number(&cursor, slot, field.size),
                       field.size);
    }
    if (has_constants) {
        stream_put(stream, hprof_string(writer, stream, CONSTANTS_FIELD), ID_BYTES);
        stream_put(stream, TYPE_OBJECT, 1);
        stream_put(stream, constants, ID_BYTES);
    }
    heap_cursor_free(&cursor);
}

void hprof_write_classes(struct hprof_writer *writer, struct hprof_stream *stream) {
    VECTOR_EACH (each, &writer->heap->shapes) {
        const struct shape *shape = *each;
        if (!shape->mirror)
            continue;
        struct class_details details = heap_class_details(writer->heap, shape);
        uint64_t domain = objects_get(writer->heap->objects, shape->mirror, "protectionDomain");
        stream_begin_subrecord(stream);
        stream_put(stream, CLASS_DUMP, 1);
        stream_put(stream, shape->mirror, ID_BYTES);
        stream_put(stream, NO_TRACE, 4);
        uint64_t ids[] = {details.super_mirror,
                          shape->loader,
                          objects_get(writer->heap->objects, shape->mirror, "signers"),
                          domain ? domain : objects_get(writer->heap->objects, shape->mirror, "protection_domain"),
                          0,
                          0};
        for (size_t i = 0; i < COUNT_OF(ids); i++)
            stream_put(stream, ids[i], ID_BYTES);
        stream_put(stream, writer->plans[shape->index].bytes, 4);
        stream_put(stream, 0, 2); /* Constant pool entries. */
        put_fields(writer, stream, shape, true, details.constants);
        put_fields(writer, stream, shape, false, 0);
    }
}
