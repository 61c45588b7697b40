#include "model/heap.h"

void heap_cursor_free(struct heap_cursor *cursor) {
    buffer_free(&cursor->scratch);
    buffer_free(&cursor->joined);
}

/* A reference within a flat value belongs to the last flat field that starts at or before it. */
const struct java_field *heap_field_at(const struct shape *shape, uint32_t offset, bool is_static) {
    const struct java_field *around = NULL;
    for (const struct klass *klass = shape->klass; klass; klass = is_static ? NULL : klass->super) {
        for (size_t i = 0; i < klass->field_count; i++) {
            const struct java_field *field = &klass->fields[i];
            if (field->offset == offset && !!(field->access & ACC_STATIC) == is_static)
                return field;
            if (field->flat && !is_static && field->offset < offset && (!around || field->offset > around->offset))
                around = field;
        }
    }
    return around;
}

void roots_free(struct roots *roots) {
    VECTOR_FREE(&roots->all);
    thread_dump_free(&roots->threads);
}
