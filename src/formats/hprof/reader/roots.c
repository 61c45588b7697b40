/* The roots of a dump, and the references in the objects of each class. */
#include "formats/hprof/reader/dump.h"

static void read_references(struct heap_dump *dump, struct dumped_class *class, offset_list *offsets) {
    struct shape *shape = &class->shape;
    shape_find_referent(&dump->objects, shape);
    offsets->count = 0;
    for (const struct klass *klass = class->closest ? &class->klass : NULL; klass; klass = klass->super) {
        for (size_t i = 0; i < klass->field_count; i++) {
            const struct java_field *field = &klass->fields[i];
            if (field_is_reference(field) && !(field->access & ACC_STATIC) && field->offset != shape->referent &&
                field->offset != shape->discovered)
                VECTOR_PUSH(offsets, field->offset);
        }
    }
    shape->reference_count = offsets->count;
    for (size_t i = 0; i < class->klass.field_count; i++) {
        const struct java_field *field = &class->klass.fields[i];
        if (field_is_reference(field) && field->access & ACC_STATIC)
            VECTOR_PUSH(offsets, field->offset);
    }
    shape->static_count = offsets->count - shape->reference_count;
    shape->references = arena_copy(dump->arena, offsets->items, offsets->count * sizeof *offsets->items);
    shape->statics = shape->references + shape->reference_count;
}

/* A loader that is lost with the end of the file may have been the JVM's own. */
static bool is_permanent(struct heap_dump *dump, uint64_t loader) {
    const struct klass *klass = objects_class_of(&dump->objects, loader);
    return !klass || loader_is_built_in(klass);
}

static void complete_shapes(struct heap_dump *dump) {
    if (dump->class_class->shape.references)
        return;
    offset_list offsets = {0};
    VECTOR_EACH (class, &dump->classes) {
        struct shape *shape = &(*class)->shape;
        read_references(dump, *class, &offsets);
        shape->is_permanent = is_permanent(dump, shape->loader);
        shape->is_loader = klass_is_a(shape->klass, "java.lang.ClassLoader");
        shape->is_plain = shape->is_permanent && !shape->is_loader && !shape->referent && shape->kind != SHAPE_MIRROR;
        if (shape->is_permanent)
            continue;
        word_list *defined = map_get(&dump->classes_by_loader, shape->loader);
        if (!defined)
            map_put(&dump->classes_by_loader, shape->loader, defined = ARENA_NEW(dump->arena, word_list));
        VECTOR_PUSH(defined, shape->mirror);
    }
    VECTOR_FREE(&offsets);
}

static void add(const struct heap_dump *dump, struct roots *roots, struct root root) {
    if (root.object && (dump->is_partial || dump_entry(dump, root.object)))
        VECTOR_PUSH(&roots->all, root);
}

static void add_classes(const struct heap_dump *dump, struct roots *roots) {
    VECTOR_EACH (class, &dump->classes) {
        const struct shape *shape = &(*class)->shape;
        if (!shape->is_permanent)
            continue;
        for (uint32_t i = 0; i < shape->static_count; i++)
            add(dump, roots,
                (struct root){.object = dump_reference(dump, (*class)->record + shape->statics[i]),
                              .kind = ROOT_STATIC,
                              .offset = shape->statics[i],
                              .owner = shape});
        add(dump, roots, (struct root){.object = shape->mirror, .kind = ROOT_CLASS, .owner = shape});
        add(dump, roots, (struct root){.object = shape->loader, .kind = ROOT_LOADER});
    }
}

static void add_threads(const struct heap_dump *dump, struct roots *roots) {
    VECTOR_EACH (thread, &roots->threads.threads) {
        uint32_t index = thread - roots->threads.threads.items;
        const held_list *held = dump_held_by(dump, thread);
        if (!thread->is_untracked)
            add(dump, roots, (struct root){.object = thread->object, .kind = ROOT_THREAD, .thread = index});
        for (size_t i = 0; held && i < held->count; i++) {
            bool has_frame = held->items[i].frame < thread->stack->count;
            add(dump, roots,
                (struct root){.object = held->items[i].object,
                              .kind = has_frame && !held->items[i].is_handle ? ROOT_FRAME : ROOT_JNI_LOCAL,
                              .thread = index,
                              .frame = has_frame ? held->items[i].frame : 0});
        }
    }
}

/* Those of a thread come once more as the JVM's, in case the file lacks that thread. */
static void add_others(struct heap_dump *dump, struct roots *roots) {
    struct map known = {0};
    VECTOR_EACH (root, &roots->all)
        map_put(&known, root->object, dump);
    VECTOR_EACH (record, &dump->root_records) {
        uint64_t object = dump_reference(dump, *record + 1);
        if (**record == JNI_GLOBAL || !map_get(&known, object))
            add(dump, roots,
                (struct root){.object = object, .kind = **record == JNI_GLOBAL ? ROOT_JNI_GLOBAL : ROOT_VM});
    }
    map_free(&known);
}

void dump_read_roots(struct heap_dump *dump, struct roots *out) {
    *out = (struct roots){0};
    complete_shapes(dump);
    heap_dump_read_threads(dump, false, &out->threads);
    add_classes(dump, out);
    add_threads(dump, out);
    add_others(dump, out);
    roots_sort(out);
    out->is_partial = out->threads.lacks_threads || dump->lacks_virtual_frames;
    if (dump->is_partial)
        warn_partial(dump->facts->warnings, "objects that no root in the file reaches count as held by something that "
                                            "it has lost, though some may be garbage");
    else if (out->is_partial)
        warn_partial(dump->facts->warnings, "the roots in stacks that the file lacks are missing, so objects that only "
                                            "they hold count as unreachable");
}
