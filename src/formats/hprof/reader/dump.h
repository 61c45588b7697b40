/*
 * What the parts of the reader share. An object's address is its id, or eight times that where ids are serial numbers.
 * An instance field's offset counts back from the end of the record, since a class's own fields come before those that
 * it inherits. A static field's counts from the start of its class's record.
 */
#pragma once

#include "base/intern.h"
#include "formats/hprof/reader/heap_dump.h"
#include "formats/hprof/reader/records.h"
#include "model/marks.h"
#include "model/thread_objects.h"

enum {
    RECORD_HEADER = 9,
    OFFSET_BITS = 40,
    MOST_CLASSES = 1 << 22
};

/* Whole records of the heap, for one job. */
struct chunk {
    const uint8_t *start, *end;
    uint64_t lowest, highest; /* Of its objects' ids. */
};

/* How the JVM laid its objects out. */
struct object_layout {
    unsigned header, reference, alignment;
    bool fills_gaps;   /* Fields go into the gaps between inherited ones. */
    bool packs_arrays; /* Elements follow the length at once, and not at the next multiple of 8. */
    bool is_assumed;   /* The addresses do not show it. */
};

/* The room that the fields of a class take, with its free places of 1, 2 and 4 bytes. */
struct field_space {
    uint32_t end, gaps[3];
};

struct dumped_class {
    struct klass klass;
    struct shape shape;
    const uint8_t *record; /* NULL for one that the file lacks. */
    struct dumped_class *next_of_name;
    uint32_t depth;
    uint32_t instance_bytes; /* In the file, with inherited fields. */
    uint32_t mirror_size;
    uint64_t domain;  /* Its ProtectionDomain. */
    uint64_t closest; /* The least distance from an instance to the object after it. 0 if it has no instance. */
    uint8_t element_type;
    bool has_subclass;
    struct field_space space;
    word_list held; /* What the JVM keeps for it. */
};

typedef VECTOR(const uint8_t *) record_list;

struct held_object {
    uint64_t object;
    uint32_t frame; /* UINT32_MAX if it is of none. */
    uint32_t order; /* In the file. */
    bool is_handle;
};

typedef VECTOR(struct held_object) held_list;

struct heap_dump {
    struct objects objects;
    struct jvm_facts *facts;
    struct shared_arena *memory;
    struct arena *arena; /* That of `memory`. */
    const uint8_t *bytes, *end;
    size_t id_size;
    unsigned id_shift;
    bool is_partial;

    /* From the scan. The maps lead to the bodies of records, which are whole. */
    struct map string_by_id, name_by_class, class_by_serial, frame_by_id, trace_by_serial;
    struct map closest_by_class;
    VECTOR(struct chunk) chunks;
    record_list class_records, root_records;
    uint64_t object_count, id_bits;
    uint64_t low, high; /* Every object lies between. */

    VECTOR(struct dumped_class *) classes; /* By their shapes' indexes. */
    struct map class_by_id, classes_by_loader;
    struct interner class_by_name;
    struct dumped_class *class_class, *arrays[TYPE_LONG + 1];
    struct object_layout layout;

    /* The index: the objects' addresses, and by the number of each its shape's index and its place in the file. */
    struct marks starts;
    uint64_t *entries;
    uint64_t searched_bytes; /* For want of it. */
    uint64_t bytes_not_understood;

    /* Read at their first use. */
    struct thread_dump threads;
    struct map held_by_thread; /* From its object to a held_list, sorted by frame. */
    bool lacks_virtual_frames;
    struct virtual_states states;
    struct map text_by_id;
};

static inline struct heap_dump *dump_of(struct objects *objects) {
    return (struct heap_dump *)objects;
}

static inline struct dumped_class *class_behind(const struct klass *klass) {
    return (struct dumped_class *)klass;
}

static inline uint64_t dump_reference(const struct heap_dump *dump, const uint8_t *bytes) {
    return get_id(bytes, dump->id_size) << dump->id_shift;
}

/* The steps of opening, in their order. */
struct error *dump_scan(struct heap_dump *dump, const uint8_t *first, uint64_t most_objects);
struct error *dump_read_classes(struct heap_dump *dump);
void dump_find_sizes(struct heap_dump *dump);
void dump_prepare_objects(struct heap_dump *dump);

/* The text of a string record, or NULL. */
const char *dump_text(struct heap_dump *dump, uint64_t id);
/* As Class.getName() gives it; NULL if the file does not name the class. */
const char *dump_class_name(struct heap_dump *dump, uint64_t id);
/* The one that the boot loader has defined, or else any. May be NULL. */
struct dumped_class *dump_find_class(struct heap_dump *dump, const char *name);
/* By the field's name; 0 if either is missing. */
uint64_t dump_read_static(struct heap_dump *dump, const char *class_name, const char *field);
/* The text of a char[], or NULL. */
const char *dump_read_chars(struct heap_dump *dump, uint64_t array);
/* Says where the objects' sizes come from. */
void dump_remark_on_sizes(const struct heap_dump *dump);
/* Of a record whose size its class alone does not tell. */
uint64_t dump_special_size(const struct heap_dump *dump, const struct dumped_class *class, const struct record *record);

/* NULL if its class is missing, or does not fit it. */
static inline ALWAYS_INLINE struct dumped_class *dump_class_of(const struct heap_dump *dump,
                                                               const struct record *record) {
    if (record->tag == PRIMITIVE_ARRAY_DUMP)
        return dump->arrays[record->type];
    if (UNLIKELY(record->tag == CLASS_DUMP))
        return map_get(&dump->class_by_id, record->id) ? dump->class_class : NULL;
    struct dumped_class *class = map_get(&dump->class_by_id, record->type);
    bool fits = class && (record->tag == INSTANCE_DUMP ? !class->element_type && class->instance_bytes == record->length
                                                       : class->element_type == TYPE_OBJECT);
    return LIKELY(fits) ? class : NULL;
}

static inline uint64_t array_size(uint32_t header, uint32_t length, unsigned element_shift, unsigned alignment) {
    return (header + ((uint64_t)length << element_shift) + alignment - 1) & -(uint64_t)alignment;
}

static inline ALWAYS_INLINE struct heap_object
dump_object_of(const struct heap_dump *dump, const struct dumped_class *class, const struct record *record) {
    const struct shape *shape = &class->shape;
    struct heap_object object = {record->id << dump->id_shift, shape->size, shape, 0};
    if (class->element_type) {
        object.length = record->length;
        object.size = array_size(shape->size, record->length, shape->element_shift, dump->layout.alignment);
    } else if (UNLIKELY(shape->kind != SHAPE_INSTANCE)) {
        object.size = dump_special_size(dump, class, record);
    }
    return object;
}

/* Runs the statement that follows for each record of a chunk, which lies from `at` to `next_record`. */
#define CHUNK_EACH(at, record, chunk, dump)                                                                            \
    for (const uint8_t *(at) = (chunk)->start, *next_record;                                                           \
         (at) < (chunk)->end &&                                                                                        \
         (next_record = (at) + record_read(at, (chunk)->end - (at), (dump)->id_size, record)) > (at);                  \
         (at) = next_record)

/* Does nothing the second time. */
void dump_build_index(struct heap_dump *dump);

/* With the index, from any thread. 0 if no object is there. */
static inline uint64_t dump_entry(const struct heap_dump *dump, uint64_t address) {
    return marks_have(&dump->starts, address) ? dump->entries[marks_number_of(&dump->starts, address)] : 0;
}

static inline struct dumped_class *entry_class(const struct heap_dump *dump, uint64_t entry) {
    return dump->classes.items[entry >> OFFSET_BITS];
}

static inline const uint8_t *entry_record(const struct heap_dump *dump, uint64_t entry) {
    return dump->bytes + (entry & ((UINT64_C(1) << OFFSET_BITS) - 1));
}

/* Reads an object's record, and returns its class or NULL. It builds the index once that pays. */
struct dumped_class *dump_find(struct heap_dump *dump, uint64_t address, struct record *out);

/* They are the dump's, and have no locks or partners yet. */
const struct thread_dump *dump_threads(struct heap_dump *dump);
/* What the thread's frames and handles hold; NULL if nothing. */
const held_list *dump_held_by(const struct heap_dump *dump, const struct java_thread *thread);
/* The part of that which is in one frame. */
held_list dump_held_in_frame(const struct heap_dump *dump, const struct java_thread *thread, size_t frame);
void dump_read_roots(struct heap_dump *dump, struct roots *out);
/* Adds roots for the objects that the others do not reach. */
void dump_adopt_orphans(const struct heap_dump *dump, struct heap *heap, struct roots *roots);
/* By the JDK's abstract classes and by names, since the file records no interfaces. */
bool dump_seems_to_implement(const struct klass *klass, const char *interface);
/* Nothing shows it to be a class. */
bool dump_may_be_interface(const struct dumped_class *class);
