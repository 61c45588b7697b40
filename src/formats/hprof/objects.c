/* The records of instances and arrays. */
#include "formats/hprof/records.h"

static inline uint8_t *put_value(const struct heap *heap, uint8_t *next, const uint8_t *source,
                                 struct field_plan field) {
    uint64_t value = 0;
    /* Constant sizes make each copy a single move. */
    if (field.type == TYPE_OBJECT) {
        heap->reference_size == 4 ? memcpy(&value, source, 4) : memcpy(&value, source, 8);
        return put_number(next, heap_decode(heap, value), ID_BYTES);
    }
    switch (field.size) {
    case 8:
        memcpy(&value, source, 8);
        return put_number(next, value, 8);
    case 4:
        memcpy(&value, source, 4);
        return put_number(next, value, 4);
    case 2:
        memcpy(&value, source, 2);
        return put_number(next, value, 2);
    default:
        return put_number(next, *source, 1);
    }
}

static inline uint8_t *put_header(uint8_t *next, int tag, uint64_t address) {
    return put_number(put_number(put_number(next, tag, 1), address, ID_BYTES), NO_TRACE, 4);
}

static bool write_instance(struct hprof_writer *writer, struct hprof_stream *stream, struct heap_cursor *cursor,
                           const struct heap_object *object) {
    const struct class_plan *plan = &writer->plans[object->shape->index];
    const uint8_t *bytes = heap_bytes(cursor, object->address, object->shape->size);
    if (!bytes)
        return false;
    stream_begin_subrecord(stream);
    uint8_t *next = put_header((uint8_t *)buffer_extend(&stream->bytes, INSTANCE_HEADER + plan->bytes), INSTANCE_DUMP,
                               object->address);
    next = put_number(put_number(next, object->shape->mirror, ID_BYTES), plan->bytes, 4);
    for (uint32_t i = 0; i < plan->field_count; i++)
        next = put_value(writer->heap, next, bytes + plan->fields[i].offset, plan->fields[i]);
    return true;
}

/* Elements that are not in the target are written as zeros, since the record has promised them. */
static bool put_elements(struct hprof_stream *stream, struct heap_cursor *cursor, const struct heap_object *array,
                         struct field_plan element, uint64_t first, uint64_t count) {
    unsigned shift = array->shape->element_shift;
    const uint8_t *source =
        count ? heap_bytes(cursor, array->address + array->shape->size + (first << shift), count << shift) : NULL;
    uint8_t *next = (uint8_t *)buffer_extend(&stream->bytes, count * element.size);
    if (!source)
        memset(next, 0, count * element.size);
    else if (element.size == 1)
        memcpy(next, source, count);
    for (uint64_t i = 0; source && element.size > 1 && i < count; i++)
        next = put_value(cursor->heap, next, source + (i << shift), element);
    return source || !count;
}

static bool write_array(struct hprof_writer *writer, struct hprof_stream *stream, struct heap_cursor *cursor,
                        const struct heap_object *array) {
    const struct shape *shape = array->shape;
    bool holds_objects = shape->kind == SHAPE_OBJECT_ARRAY;
    struct field_plan element = writer->plans[shape->index].element;
    uint64_t header = ARRAY_HEADER + (holds_objects ? ID_BYTES : 1), length = array->length;
    if (UNLIKELY(header + length * element.size > UINT32_MAX)) {
        length = (UINT32_MAX - header) / element.size; /* A record's length has 32 bits. */
        writer->shortened_arrays++;
    }
    bool is_large = length * element.size > PIECE_BYTES;
    if (is_large)
        stream_begin_large_subrecord(stream, header + length * element.size);
    else
        stream_begin_subrecord(stream);
    uint8_t *next = put_header((uint8_t *)buffer_extend(&stream->bytes, header),
                               holds_objects ? OBJECT_ARRAY_DUMP : PRIMITIVE_ARRAY_DUMP, array->address);
    next = put_number(next, length, 4);
    holds_objects ? put_number(next, shape->mirror, ID_BYTES) : put_number(next, element.type, 1);
    if (!is_large)
        return put_elements(stream, cursor, array, element, 0, length);
    bool is_whole = true;
    for (uint64_t first = 0, step = PIECE_BYTES / element.size; first < length && !stream->file->error; first += step) {
        is_whole &= put_elements(stream, cursor, array, element, first, MIN_OF(step, length - first));
        stream_flush(stream);
    }
    stream_end_large_subrecord(stream);
    return is_whole;
}

static inline bool write_object(struct hprof_writer *writer, struct hprof_stream *stream, struct heap_cursor *cursor,
                                const struct heap_object *object) {
    const struct shape *shape = object->shape;
    if (UNLIKELY(shape->kind == SHAPE_FLAT_ARRAY || writer->plans[shape->index].has_flat_fields))
        return hprof_write_with_flat_values(writer, stream, cursor, object);
    if (shape->kind >= SHAPE_OBJECT_ARRAY)
        return write_array(writer, stream, cursor, object);
    return write_instance(writer, stream, cursor, object);
}

void hprof_write_objects(struct hprof_writer *writer, struct hprof_stream *stream, struct heap_cursor *cursor,
                         const struct heap_object *objects, size_t count) {
    for (const struct heap_object *object = objects; object < objects + count && !stream->file->error; object++) {
        const struct shape *mirrored =
            object->shape->kind == SHAPE_MIRROR ? heap_mirrored_shape(cursor, object->address) : NULL;
        stream->objects++;
        if (mirrored && mirrored->mirror == object->address)
            continue; /* The class's own record stands for it. */
        if (!write_object(writer, stream, cursor, object))
            writer->unreadable_objects++;
    }
}
