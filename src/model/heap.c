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

void shape_find_referent(struct objects *objects, struct shape *shape) {
    const struct java_field *referent = objects_find_field(objects, shape->klass, "java.lang.ref.Reference.referent");
    const struct java_field *discovered =
        objects_find_field(objects, shape->klass, "java.lang.ref.Reference.discovered");
    const struct java_field *next = objects_find_field(objects, shape->klass, "java.lang.ref.Reference.next");
    if (referent && discovered && next) {
        shape->referent = referent->offset;
        shape->discovered = discovered->offset;
        shape->next = next->offset;
        shape->is_finalizer = klass_is_a(shape->klass, "java.lang.ref.FinalReference");
        shape->referent_reach =
            shape->is_finalizer || klass_is_a(shape->klass, "java.lang.ref.SoftReference") ? REACH_SOFT : REACH_WEAK;
    }
}

/*
 * A Reference is spent once the collector has dealt with it. Only then does a finalizer hold its object, and only then
 * is `discovered` the list of pending references; before, marking chains unrelated ones through it.
 */
struct edge heap_reference_edge(struct heap_cursor *cursor, const struct heap_object *object, enum reach reach,
                                bool wants_referent) {
    const struct shape *shape = object->shape;
    uint64_t referent = heap_load_field(cursor, object->address, shape->referent);
    bool is_spent = !referent || heap_load_field(cursor, object->address, shape->next);
    if (!wants_referent)
        return (struct edge){is_spent ? heap_load_field(cursor, object->address, shape->discovered) : 0, EDGE_FIELD,
                             shape->discovered};
    return (struct edge){reach >= shape->referent_reach || (shape->is_finalizer && is_spent) ? referent : 0, EDGE_FIELD,
                         shape->referent};
}

void roots_sort(struct roots *roots) {
    size_t starts[ROOT_LOST + 2] = {0};
    VECTOR_EACH (root, &roots->all)
        starts[root->kind + 1]++;
    for (int kind = 0; kind <= ROOT_LOST; kind++)
        starts[kind + 1] += starts[kind];
    struct root *sorted = memory_allocate(roots->all.capacity, sizeof *sorted);
    VECTOR_EACH (root, &roots->all)
        sorted[starts[root->kind]++] = *root;
    free(roots->all.items);
    roots->all.items = sorted;
}
