/*
 * The Java heap as a graph of objects, whatever evidence holds it. An object is named by its address, a multiple of 8.
 * The loops that run once for each object, visiting and tracing, belong to the evidence, and so are compiled against
 * its own decoding; an analysis pays one indirect call for an object or edge that it asks about singly. Up to
 * `workers` cursors may be used in parallel, while nothing else of the heap is.
 */
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "base/map.h"
#include "base/shared_arena.h"
#include "model/jvm_facts.h"
#include "model/objects.h"

enum shape_kind {
    SHAPE_INSTANCE,
    SHAPE_MIRROR,
    SHAPE_CHUNK,
    SHAPE_OBJECT_ARRAY,
    SHAPE_PRIMITIVE_ARRAY,
    SHAPE_FLAT_ARRAY /* Of value objects. Its `references` are those within each element. */
};

/* Each includes those before it. */
enum reach {
    REACH_STRONG,
    REACH_SOFT, /* And what only awaits being found by the collector and finalized. */
    REACH_WEAK, /* And phantom. */
};

/* What the objects of one class look like. */
struct shape {
    struct klass *klass;
    uint32_t index; /* In heap->shapes. */
    enum shape_kind kind;
    uint32_t size; /* Of an instance, or of the header of an array or chunk. */
    uint32_t element_shift;
    const struct flat_type *flat; /* The elements of a flat array; NULL if they are not understood. */
    bool is_loaded; /* False for a class of the shared archive that the program has not used; the JVM hides those. */

    /* The rest is there once the roots have been asked for. */
    uint32_t reference_count, static_count;
    const uint32_t *references, *statics; /* Offsets; statics lie in the mirror. */
    uint32_t referent, discovered, next;  /* Offsets in a java.lang.ref.Reference; else 0. */
    bool is_finalizer;
    enum reach referent_reach;
    uint64_t mirror, loader;
    bool is_loader;
    bool is_plain;     /* Its objects have no edges but their fields or elements. */
    bool is_permanent; /* Its loader is one of the JVM's own, so it is never unloaded. */
};

struct heap_object {
    uint64_t address, size;
    const struct shape *shape;
    uint32_t length; /* Of an array. */
};

/* A window on the objects' bytes, for one thread. Zeroed but for its heap, it is ready. */
struct heap_cursor {
    struct heap *heap;
    uint64_t start, end;
    const uint8_t *bytes;
    size_t window; /* How much of a process to read at a time. */
    struct buffer scratch, joined;
};

enum edge_kind {
    EDGE_FIELD,
    EDGE_STATIC,
    EDGE_ELEMENT,
    EDGE_CLASS,    /* From an object to its class, if that can be unloaded. */
    EDGE_HELD,     /* From a loader or class to what the VM keeps for it. */
    EDGE_IN_FRAME, /* From a stack chunk. */
};

struct edge {
    uint64_t target;
    enum edge_kind kind;
    uint32_t place; /* A field's offset, or an element's index. */
};

/* In the order in which they best explain why an object is alive. */
enum root_kind {
    ROOT_STATIC,
    ROOT_THREAD,
    ROOT_FRAME,
    ROOT_JNI_LOCAL,
    ROOT_JNI_GLOBAL,
    ROOT_CLASS,
    ROOT_LOADER,
    ROOT_VM,
    ROOT_LOST /* In a dump that is cut short, for what no other root reaches. It may be garbage. */
};

struct root {
    uint64_t object;
    enum root_kind kind;
    uint32_t thread, frame;    /* Indexes into the dump's threads, and into that thread's stack. */
    uint32_t offset;           /* Of a static field. */
    const struct shape *owner; /* The class of a static field. */
};

struct roots {
    VECTOR(struct root) all; /* By kind. An object can be there many times. */
    struct thread_dump threads;
    bool is_partial; /* Some of the threads' are missing. */
};

/* Puts them in the order of their kinds, and otherwise keeps it. */
void roots_sort(struct roots *roots);
void roots_free(struct roots *roots);

enum coverage {
    COVERS_ALL,       /* Dead objects too. */
    COVERS_REACHABLE, /* Through references of any strength, because the heap cannot be walked. */
    COVERS_LIVE,      /* What a full collection would keep: strongly or softly reachable. */
};

/* Gets the objects in batches. Calls with the same `worker` never overlap. */
typedef void heap_visitor(void *context, size_t worker, struct heap_cursor *cursor, const struct heap_object *objects,
                          size_t count);

struct heap_options {
    bool only_live;        /* Visits leave out what a full collection would free. */
    bool frames_in_chunks; /* The frames of virtual threads are roots, though they are edges from their chunks as well.
                            */
    bool skip_untracked;   /* Do not search the heap for virtual threads. */
};

/* For those who follow the strong references themselves. */
#define HEAP_OF_LIVE_OBJECTS ((struct heap_options){.only_live = true, .skip_untracked = true})

/* What few ask about a class. */
struct class_details {
    const char *internal_name; /* With slashes, as the JVM has it. */
    uint32_t modifiers;
    uint64_t super_mirror; /* That of Object for every array. */
    bool may_be_interface; /* The evidence records no interfaces, and nothing shows this to be a class. */
    uint64_t constants;    /* The array of what its constant pool has resolved, or 0. */
};

struct marks;

/* The functions below that call these state their contracts. */
struct heap_operations {
    /* A heap has one of these two: the first if its objects lie at their addresses as the JVM has them. */
    const uint8_t *(*move)(struct heap_cursor *cursor, uint64_t address, size_t size);
    const uint8_t *(*part)(struct heap_cursor *cursor, uint64_t object, uint64_t offset, size_t size);
    bool (*object_at)(struct heap_cursor *cursor, uint64_t address, struct heap_object *out);
    bool (*next_edge)(struct heap_cursor *cursor, const struct heap_object *object, enum reach reach,
                      uint32_t *position, struct edge *out);
    const struct shape *(*mirrored_shape)(struct heap_cursor *cursor, uint64_t mirror);
    bool (*is_object)(struct heap_cursor *cursor, uint64_t address);
    bool (*has_lost)(const struct heap *heap, uint64_t address);
    const struct roots *(*roots)(struct heap *heap);
    void (*trace)(struct marks *marks, struct heap *heap, const struct roots *roots, enum reach reach);
    bool (*visit)(struct heap *heap, const char *progress_label, heap_visitor *visit, void *context);
    void (*settle_coverage)(struct heap *heap);
    void (*read_module)(struct heap *heap, struct klass *klass);
    struct class_details (*class_details)(struct heap *heap, const struct shape *shape);
    bool (*implements)(struct heap *heap, const struct shape *shape, const char *interface);
    struct error *(*conclude)(const struct heap *heap);
    void (*close)(struct heap *heap);
};

struct heap {
    struct shared_arena *memory; /* Keeps its shapes, classes and roots until it is closed. */
    const struct heap_operations *operations;
    const struct jvm_facts *jvm;
    struct objects *objects;
    size_t workers;                /* Of a visit or a trace. */
    uint64_t low, high;            /* Every object lies between. */
    VECTOR(struct shape *) shapes; /* Of the loaded classes. */
    struct map shape_by_klass;     /* By the class's address. */

    /* How the bytes of a field name an object. */
    unsigned reference_size, reference_shift;
    uint64_t reference_base;
    uint64_t (*resolve)(const struct heap *heap, uint64_t reference); /* NULL unless references can be out of date. */

    /* How far it can be trusted. Visits and traces change these. */
    enum coverage coverage;
    bool is_collecting;         /* Objects were moving. */
    bool lacks_classes;         /* Some that are loaded cannot be read. */
    uint64_t broken_references; /* They lead to no object. */
    bool has_loose_ends;        /* That is no loss here: the JVM leaves unused objects of its archive out of a dump. */
    uint64_t bytes_not_understood;
};

/* Whether what has been traced so far is all that there is. */
static inline bool heap_is_whole(const struct heap *heap) {
    return !heap->lacks_classes && (!heap->broken_references || heap->has_loose_ends);
}

void heap_cursor_free(struct heap_cursor *cursor);

/*
 * Only for a heap that has `move`, so analyses use heap_part() and its kin. Valid until the cursor's next call; NULL if
 * the bytes are not all there.
 */
static inline const uint8_t *heap_bytes(struct heap_cursor *cursor, uint64_t address, size_t size) {
    if (LIKELY(address >= cursor->start && address + size <= cursor->end && address < cursor->end))
        return cursor->bytes + (address - cursor->start);
    return cursor->heap->operations->move(cursor, address, size);
}

/* Asks the CPU for bytes that will soon be read, if they are in the cursor's window. */
static inline void heap_prefetch(const struct heap_cursor *cursor, uint64_t address) {
    if (address - cursor->start < cursor->end - cursor->start)
        __builtin_prefetch(cursor->bytes + (address - cursor->start));
}

/* Of 4 or 8 bytes; 0 if they are not there. */
static inline uint64_t heap_bytes_to_number(const uint8_t *bytes, size_t size) {
    uint64_t wide = 0;
    uint32_t narrow = 0;
    if (bytes && size == 8)
        memcpy(&wide, bytes, 8);
    else if (bytes)
        memcpy(&narrow, bytes, 4);
    return wide | narrow;
}

static inline uint64_t heap_number(struct heap_cursor *cursor, uint64_t address, size_t size) {
    return heap_bytes_to_number(heap_bytes(cursor, address, size), size);
}

/* The object that a reference field's bytes mean. */
static inline uint64_t heap_decode(const struct heap *heap, uint64_t value) {
    if (value && heap->reference_size == 4)
        value = heap->reference_base + (value << heap->reference_shift);
    return UNLIKELY(heap->resolve && value) ? heap->resolve(heap, value) : value;
}

static inline uint64_t heap_load(struct heap_cursor *cursor, uint64_t slot) {
    return heap_decode(cursor->heap, heap_number(cursor, slot, cursor->heap->reference_size));
}

/* As heap_bytes(), in any heap: one field at its offset, or primitive elements at an offset from the shape's size on.
 */
static inline const uint8_t *heap_part(struct heap_cursor *cursor, uint64_t object, uint64_t offset, size_t size) {
    const struct heap_operations *operations = cursor->heap->operations;
    return operations->part ? operations->part(cursor, object, offset, size)
                            : heap_bytes(cursor, object + offset, size);
}

static inline uint64_t heap_field_number(struct heap_cursor *cursor, uint64_t object, uint32_t offset, size_t size) {
    return heap_bytes_to_number(heap_part(cursor, object, offset, size), size);
}

static inline uint64_t heap_load_field(struct heap_cursor *cursor, uint64_t object, uint32_t offset) {
    return heap_decode(cursor->heap, heap_field_number(cursor, object, offset, cursor->heap->reference_size));
}

/* False if no object of a known class starts there. */
static inline bool heap_object_at(struct heap_cursor *cursor, uint64_t address, struct heap_object *out) {
    return cursor->heap->operations->object_at(cursor, address, out);
}

/* Once the roots have been asked for: the object's next non-null reference. `*position` starts at 0. False after the
 * last. */
static inline bool heap_next_edge(struct heap_cursor *cursor, const struct heap_object *object, enum reach reach,
                                  uint32_t *position, struct edge *out) {
    return cursor->heap->operations->next_edge(cursor, object, reach, position, out);
}

/* False only if heap_next_edge() would give no more. */
static inline bool heap_may_have_edges_left(const struct heap_object *object, uint32_t position) {
    const struct shape *shape = object->shape;
    return !shape->is_plain || position < (shape->kind == SHAPE_OBJECT_ARRAY ? object->length : shape->reference_count);
}

static inline bool heap_is_leaf(const struct heap_object *object) {
    return !heap_may_have_edges_left(object, 0);
}

/* For the evidence: sets what a shape has if it is that of a java.lang.ref.Reference. */
void shape_find_referent(struct objects *objects, struct shape *shape);
/* For the evidence: one of the two edges of such an object that depend on its state. The target may be 0. */
struct edge heap_reference_edge(struct heap_cursor *cursor, const struct heap_object *object, enum reach reach,
                                bool wants_referent);

/* The field at an offset of an instance, or with `is_static` of the class's mirror. May be NULL. */
const struct java_field *heap_field_at(const struct shape *shape, uint32_t offset, bool is_static);

/* The class that a mirror stands for; NULL for a primitive type or a class that is not loaded. */
static inline const struct shape *heap_mirrored_shape(struct heap_cursor *cursor, uint64_t mirror) {
    return cursor->heap->operations->mirrored_shape(cursor, mirror);
}

/* Whether a value that may be no reference at all is the address of an object. */
static inline bool heap_is_object(struct heap_cursor *cursor, uint64_t address) {
    return cursor->heap->operations->is_object(cursor, address);
}

/* Whether the address lay in a part that the evidence has lost. */
static inline bool heap_has_lost(const struct heap *heap, uint64_t address) {
    return heap->operations->has_lost(heap, address);
}

/* They are read once, and belong to the heap. */
static inline const struct roots *heap_roots(struct heap *heap) {
    return heap->operations->roots(heap);
}

/* Marks all that can be reached from the roots. */
static inline void heap_trace(struct heap *heap, const struct roots *roots, enum reach reach, struct marks *marks) {
    heap->operations->trace(marks, heap, roots, reach);
}

/* Visits each object of the coverage once. If it returns false the coverage has changed: forget them, and call it
 * again. */
static inline bool heap_visit(struct heap *heap, const char *progress_label, heap_visitor *visit, void *context) {
    return heap->operations->visit(heap, progress_label, visit, context);
}

/* For a visitor that cannot forget: after this, heap_visit() succeeds. */
static inline void heap_settle_coverage(struct heap *heap) {
    heap->operations->settle_coverage(heap);
}

/* Sets the class's `module` and `module_version`. */
static inline void heap_read_module(struct heap *heap, struct klass *klass) {
    heap->operations->read_module(heap, klass);
}

static inline struct class_details heap_class_details(struct heap *heap, const struct shape *shape) {
    return heap->operations->class_details(heap, shape);
}

static inline bool heap_class_implements(struct heap *heap, const struct shape *shape, const char *interface) {
    return heap->operations->implements(heap, shape, interface);
}

/* After the work, and before its result is shown: warns of what it has left out, and fails if it must not be shown. */
static inline MUST_USE struct error *heap_conclude(const struct heap *heap) {
    return heap->operations->conclude(heap);
}

/* Takes NULL. */
static inline void heap_close(struct heap *heap) {
    if (heap)
        heap->operations->close(heap);
}
