/* A dump's objects behind model/heap.h. A cursor's window stays empty: it remembers one object's record instead. */
#include "base/parallel.h"
#include "base/require.h"
#include "formats/hprof/reader/dump.h"
#include "model/trace.h"

#include <inttypes.h>

enum {
    BATCH = 256
};

struct dumped_heap {
    struct heap heap;
    struct heap_dump *dump;
    struct roots roots;
    struct marks live;
    bool has_roots;
};

static inline struct heap_dump *dump_behind(const struct heap *heap) {
    return ((const struct dumped_heap *)heap)->dump;
}

static inline ALWAYS_INLINE bool object_at(struct heap_cursor *cursor, uint64_t address, struct heap_object *out) {
    const struct heap_dump *dump = dump_behind(cursor->heap);
    uint64_t entry = dump_entry(dump, address);
    if (UNLIKELY(!entry))
        return false;
    const struct dumped_class *class = entry_class(dump, entry);
    const uint8_t *start = entry_record(dump, entry);
    if (class->shape.kind == SHAPE_INSTANCE) {
        __builtin_prefetch(start + 2 * dump->id_size + 9);
        *out = (struct heap_object){address, class->shape.size, &class->shape, 0};
        return true;
    }
    struct record record;
    record_read(start, dump->end - start, dump->id_size, &record);
    *out = dump_object_of(dump, class, &record);
    return true;
}

/* NULL if no object is there. */
static inline const uint8_t *record_of(struct heap_cursor *cursor, const struct heap_dump *dump, uint64_t address) {
    if (cursor->window != address) {
        uint64_t entry = dump_entry(dump, address);
        cursor->window = address;
        cursor->bytes = entry ? entry_record(dump, entry) : NULL;
    }
    return cursor->bytes;
}

static const uint8_t *part(struct heap_cursor *cursor, uint64_t object, uint64_t offset, size_t size) {
    const struct heap_dump *dump = dump_behind(cursor->heap);
    const uint8_t *start = record_of(cursor, dump, object), *source;
    struct record record;
    size_t width = size;
    if (!start || !record_read(start, dump->end - start, dump->id_size, &record))
        return NULL;
    if (record.tag == INSTANCE_DUMP && offset <= record.length && size <= offset) {
        source = record.data + record.length - offset;
    } else if (record.tag == PRIMITIVE_ARRAY_DUMP) {
        uint64_t first = offset - dump->arrays[record.type]->shape.size;
        width = type_size(record.type, 0);
        if (first > record.length * width || size > record.length * width - first || (first | size) & (width - 1))
            return NULL;
        source = record.data + first;
    } else {
        return NULL;
    }
    if (width == 1 || !size)
        return source;
    cursor->scratch.length = 0;
    uint8_t *swapped = (uint8_t *)buffer_extend(&cursor->scratch, size);
    for (size_t i = 0; i < size; i++)
        swapped[i] = source[i ^ (width - 1)];
    return swapped;
}

static uint64_t resolve(const struct heap *heap, uint64_t reference) {
    return reference << dump_behind(heap)->id_shift;
}

static const struct shape *mirrored_shape(struct heap_cursor *cursor, uint64_t mirror) {
    const struct klass *klass = objects_mirrored(cursor->heap->objects, mirror);
    return klass ? &class_behind(klass)->shape : NULL;
}

/* What comes after the fields or elements: `index` counts from 0. Its target may be null. False after the last. */
static bool read_further_edge(struct heap_cursor *cursor, const struct heap_object *object, enum reach reach,
                              uint32_t index, struct edge *out) {
    const struct heap_dump *dump = dump_behind(cursor->heap);
    const struct shape *shape = object->shape;
    if (index-- == 0) {
        *out = (struct edge){shape->is_permanent ? 0 : shape->mirror, EDGE_CLASS, 0};
        return true;
    }
    if (shape->referent) {
        *out = heap_reference_edge(cursor, object, reach, index == 0);
        return index < 2;
    }
    const struct shape *mirrored = shape->kind == SHAPE_MIRROR ? mirrored_shape(cursor, object->address) : NULL;
    const word_list *held = shape->is_loader ? map_get(&dump->classes_by_loader, object->address) : NULL;
    if (mirrored) {
        const struct dumped_class *class = class_behind(mirrored->klass);
        if (index < mirrored->static_count) {
            uint32_t offset = mirrored->statics[index];
            *out = (struct edge){dump_reference(dump, class->record + offset), EDGE_STATIC, offset};
            return true;
        }
        index -= mirrored->static_count;
        held = &class->held;
    }
    if (!held || index >= held->count)
        return false;
    *out = (struct edge){held->items[index], EDGE_HELD, 0};
    return true;
}

static inline ALWAYS_INLINE bool next_edge(struct heap_cursor *cursor, const struct heap_object *object,
                                           enum reach reach, uint32_t *position, struct edge *out) {
    const struct heap_dump *dump = dump_behind(cursor->heap);
    const struct shape *shape = object->shape;
    bool is_array = shape->kind == SHAPE_OBJECT_ARRAY;
    uint32_t count = is_array ? object->length : shape->reference_count;
    const uint8_t *start = *position < count ? record_of(cursor, dump, object->address) : NULL;
    if (start && LIKELY(*start != CLASS_DUMP)) {
        const uint8_t *data = start + 2 * dump->id_size + 9, *end = data + class_behind(shape->klass)->instance_bytes;
        while (*position < count) {
            uint32_t index = (*position)++, place = is_array ? index : shape->references[index];
            uint64_t target = dump_reference(dump, is_array ? data + index * dump->id_size : end - place);
            if (target) {
                *out = (struct edge){target, is_array ? EDGE_ELEMENT : EDGE_FIELD, place};
                return true;
            }
        }
    }
    *position = MAX_OF(*position, count);
    while (UNLIKELY(!shape->is_plain) && read_further_edge(cursor, object, reach, (*position)++ - count, out)) {
        if (out->target)
            return true;
    }
    return false;
}

static bool is_object(struct heap_cursor *cursor, uint64_t address) {
    return dump_entry(dump_behind(cursor->heap), address);
}

static bool has_lost(const struct heap *heap, uint64_t address) {
    return dump_behind(heap)->is_partial && !dump_entry(dump_behind(heap), address);
}

static const struct roots *roots(struct heap *heap) {
    struct dumped_heap *self = (struct dumped_heap *)heap;
    if (self->has_roots)
        return &self->roots;
    self->has_roots = true;
    dump_read_roots(self->dump, &self->roots);
    if (self->dump->is_partial)
        dump_adopt_orphans(self->dump, heap, &self->roots);
    return &self->roots;
}

static void work(struct trace_worker *worker) {
    trace_work_with(worker, object_at, next_edge);
}

static void trace(struct marks *marks, struct heap *heap, const struct roots *from, enum reach reach) {
    trace_run(marks, heap, from, reach, work);
}

struct visitor {
    struct dumped_heap *heap;
    heap_visitor *visit;
    void *context;
    _Atomic uint64_t bytes_not_understood;
};

static void visit_chunk(void *context, size_t worker, size_t number) {
    struct visitor *visitor = context;
    const struct heap_dump *dump = visitor->heap->dump;
    const struct marks *live = visitor->heap->heap.coverage == COVERS_LIVE ? &visitor->heap->live : NULL;
    struct heap_cursor cursor = {.heap = &visitor->heap->heap};
    struct heap_object batch[BATCH];
    struct record record;
    size_t count = 0;
    CHUNK_EACH(at, &record, &dump->chunks.items[number], dump) {
        __builtin_prefetch(at + 1024);
        if (!record_is_object(&record) || (live && !marks_have(live, record.id << dump->id_shift)))
            continue;
        const struct dumped_class *class = dump_class_of(dump, &record);
        /* Of two records with one id, cursors see only that in the index. */
        if (LIKELY(class) &&
            (!dump->entries || entry_record(dump, dump_entry(dump, record.id << dump->id_shift)) == at))
            batch[count++] = dump_object_of(dump, class, &record);
        else if (!class)
            visitor->bytes_not_understood += next_record - at;
        if (count == BATCH) {
            visitor->visit(visitor->context, worker, &cursor, batch, count);
            count = 0;
        }
    }
    visitor->visit(visitor->context, worker, &cursor, batch, count);
    heap_cursor_free(&cursor);
    progress_advance(1);
}

static bool visit(struct heap *heap, const char *progress_label, heap_visitor *each, void *context) {
    struct dumped_heap *self = (struct dumped_heap *)heap;
    if (heap->coverage == COVERS_LIVE && !self->live.granules) {
        marks_open(&self->live, heap);
        trace(&self->live, heap, roots(heap), REACH_SOFT);
    }
    struct visitor visitor = {.heap = self, .visit = each, .context = context};
    progress_begin(progress_label, self->dump->chunks.count);
    parallel_for(heap->workers, self->dump->chunks.count, visit_chunk, &visitor);
    progress_end();
    heap->bytes_not_understood = MAX_OF(heap->bytes_not_understood, visitor.bytes_not_understood);
    return true;
}

/* The coverage never changes. */
static void settle_coverage(UNUSED struct heap *heap) {
}

/* The file records no modules. */
static void read_module(UNUSED struct heap *heap, UNUSED struct klass *klass) {
}

/* A class without instances of its own counts as abstract. */
static struct class_details class_details(UNUSED struct heap *heap, const struct shape *shape) {
    const struct dumped_class *class = class_behind(shape->klass);
    return (struct class_details){.internal_name = shape->klass->name,
                                  .modifiers = class->has_subclass && !class->closest ? ACC_ABSTRACT : 0,
                                  .may_be_interface = dump_may_be_interface(class)};
}

static bool implements(UNUSED struct heap *heap, const struct shape *shape, const char *interface) {
    return dump_seems_to_implement(shape->klass, interface);
}

static struct error *conclude(const struct heap *heap) {
    const struct heap_dump *dump = dump_behind(heap);
    dump_remark_on_sizes(dump);
    if (heap->bytes_not_understood)
        warn_partial(heap->jvm->warnings,
                     "%" PRIu64
                     " bytes of the file are objects whose class is missing or does not fit; they are left out",
                     heap->bytes_not_understood);
    if (heap->broken_references && !heap->has_loose_ends)
        warn_partial(heap->jvm->warnings,
                     "%" PRIu64 " references lead to objects that the file lacks, so sizes may be too small",
                     heap->broken_references);
    return NULL;
}

static void close_heap(struct heap *heap) {
    struct dumped_heap *self = (struct dumped_heap *)heap;
    roots_free(&self->roots);
    marks_close(&self->live);
    VECTOR_FREE(&heap->shapes);
    map_free(&heap->shape_by_klass);
    shared_arena_release(&heap->memory);
    free(self);
}

struct heap *heap_dump_open_heap(struct heap_dump *dump, struct heap_options options, bool only_counted) {
    static const struct heap_operations operations = {.part = part,
                                                      .object_at = object_at,
                                                      .next_edge = next_edge,
                                                      .mirrored_shape = mirrored_shape,
                                                      .is_object = is_object,
                                                      .has_lost = has_lost,
                                                      .roots = roots,
                                                      .trace = trace,
                                                      .visit = visit,
                                                      .settle_coverage = settle_coverage,
                                                      .read_module = read_module,
                                                      .class_details = class_details,
                                                      .implements = implements,
                                                      .conclude = conclude,
                                                      .close = close_heap};
    REQUIRE(!only_counted || !options.only_live);
    if (!only_counted)
        dump_build_index(dump);
    struct dumped_heap *self = memory_allocate(1, sizeof *self);
    self->dump = dump;
    self->heap = (struct heap){.memory = shared_arena_hold(dump->memory),
                               .operations = &operations,
                               .jvm = dump->facts,
                               .objects = &dump->objects,
                               .workers = parallel_workers(),
                               .low = dump->low,
                               .high = dump->high,
                               .reference_size = dump->id_size,
                               .resolve = dump->id_shift ? resolve : NULL,
                               .coverage = options.only_live ? COVERS_LIVE : COVERS_ALL,
                               .lacks_classes = dump->is_partial,
                               .has_loose_ends = !dump->is_partial && !dump->bytes_not_understood,
                               .bytes_not_understood = dump->bytes_not_understood};
    VECTOR_EACH (class, &dump->classes) {
        VECTOR_PUSH(&self->heap.shapes, &(*class)->shape);
        map_put(&self->heap.shape_by_klass, (*class)->klass.address, &(*class)->shape);
    }
    return &self->heap;
}
