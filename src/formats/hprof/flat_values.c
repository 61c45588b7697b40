/* HPROF has no flat values. So each is written as an instance of its own, to which its field or element refers. */
#include "formats/hprof/records.h"

enum {
    DEPTH_SHIFT =
        56, /* A value's id is where it lies, and above that how deep, as it can start where its holder does. */
    LONGEST_ARRAY = (UINT32_MAX - ARRAY_HEADER - ID_BYTES) / ID_BYTES
};

struct flat_writer {
    struct hprof_writer *writer;
    struct hprof_stream *stream;
    struct heap_cursor *cursor;
    bool is_whole;
};

static uint64_t number_at(struct flat_writer *flat, uint64_t address, size_t size) {
    const uint8_t *bytes = heap_bytes(flat->cursor, address, size);
    uint64_t number = 0;
    if (bytes)
        memcpy(&number, bytes, size);
    flat->is_whole &= bytes != NULL;
    return number;
}

static const struct shape *shape_of(const struct flat_writer *flat, const struct flat_type *type) {
    return type ? map_get(&flat->writer->heap->shape_by_klass, type->klass->address) : NULL;
}

/* 0 for null. */
static uint64_t id_of(struct flat_writer *flat, const struct flat_type *type, uint64_t address, uint64_t depth) {
    flat->is_whole &= shape_of(flat, type) != NULL;
    bool is_there = shape_of(flat, type) && (!type->is_nullable || number_at(flat, address + type->null_marker, 1));
    return is_there ? address | depth << DEPTH_SHIFT : 0;
}

/* In the order of the class's plan. */
static void list_fields(const struct shape *shape, java_field_list *out) {
    for (const struct klass *klass = shape->klass; klass; klass = klass->super) {
        for (size_t i = 0; i < klass->field_count; i++) {
            if (!klass->fields[i].is_injected && !(klass->fields[i].access & ACC_STATIC))
                VECTOR_PUSH(out, &klass->fields[i]);
        }
    }
}

static void put_header(struct hprof_stream *stream, int tag, uint64_t id) {
    stream_put(stream, tag, 1);
    stream_put(stream, id, ID_BYTES);
    stream_put(stream, NO_TRACE, 4);
}

static void write_value(struct flat_writer *flat, const struct flat_type *type, uint64_t address, uint64_t depth);

/* The offsets of its fields count from `base`. */
static void write_instance(struct flat_writer *flat, const struct shape *shape, uint64_t id, uint64_t base,
                           uint64_t depth) {
    const struct heap *heap = flat->writer->heap;
    const struct class_plan *plan = &flat->writer->plans[shape->index];
    java_field_list fields = {0};
    list_fields(shape, &fields);
    stream_begin_subrecord(flat->stream);
    put_header(flat->stream, INSTANCE_DUMP, id);
    stream_put(flat->stream, shape->mirror, ID_BYTES);
    stream_put(flat->stream, plan->bytes, 4);
    for (size_t i = 0; i < fields.count; i++) {
        const struct java_field *field = fields.items[i];
        uint64_t address = base + field->offset;
        uint64_t value = field->flat ? id_of(flat, field->flat, address, depth + 1)
                         : plan->fields[i].type == TYPE_OBJECT
                             ? heap_decode(heap, number_at(flat, address, heap->reference_size))
                             : number_at(flat, address, plan->fields[i].size);
        stream_put(flat->stream, value, plan->fields[i].size);
    }
    VECTOR_EACH (field, &fields) {
        if ((*field)->flat)
            write_value(flat, (*field)->flat, base + (*field)->offset, depth + 1);
    }
    VECTOR_FREE(&fields);
}

static void write_value(struct flat_writer *flat, const struct flat_type *type, uint64_t address, uint64_t depth) {
    uint64_t id = id_of(flat, type, address, depth);
    if (id)
        write_instance(flat, shape_of(flat, type), id, address - type->payload_offset, depth);
}

static void write_array(struct flat_writer *flat, const struct heap_object *array) {
    const struct shape *shape = array->shape;
    struct hprof_stream *stream = flat->stream;
    uint64_t length = MIN_OF(array->length, LONGEST_ARRAY), elements = array->address + shape->size;
    flat->writer->shortened_arrays += length < array->length;
    bool is_large = length * ID_BYTES > PIECE_BYTES;
    if (is_large)
        stream_begin_large_subrecord(stream, ARRAY_HEADER + ID_BYTES + length * ID_BYTES);
    else
        stream_begin_subrecord(stream);
    put_header(stream, OBJECT_ARRAY_DUMP, array->address);
    stream_put(stream, length, 4);
    stream_put(stream, shape->mirror, ID_BYTES);
    for (uint64_t i = 0; i < length && !stream->file->error; i++) {
        stream_put(stream, id_of(flat, shape->flat, elements + (i << shape->element_shift), 1), ID_BYTES);
        if (is_large && ((i + 1) % (PIECE_BYTES / ID_BYTES) == 0 || i + 1 == length))
            stream_flush(stream);
    }
    if (is_large)
        stream_end_large_subrecord(stream);
    for (uint64_t i = 0; i < length && !stream->file->error; i++)
        write_value(flat, shape->flat, elements + (i << shape->element_shift), 1);
}

bool hprof_write_with_flat_values(struct hprof_writer *writer, struct hprof_stream *stream, struct heap_cursor *cursor,
                                  const struct heap_object *object) {
    struct flat_writer flat = {writer, stream, cursor, true};
    if (object->shape->kind == SHAPE_FLAT_ARRAY)
        write_array(&flat, object);
    else
        write_instance(&flat, object->shape, object->address, object->address, 0);
    return flat.is_whole;
}
