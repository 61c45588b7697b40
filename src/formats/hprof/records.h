/* The parts of an HPROF file. An object's id is its address, and a class's that of its mirror. */
#pragma once

#include "base/intern.h"
#include "formats/hprof/stream.h"
#include "model/heap.h"

enum {
    INSTANCE_HEADER = 25,
    ARRAY_HEADER = 17
};

struct field_plan {
    uint32_t offset;
    uint8_t type, size; /* In the file. */
};

/* The fields of an instance in the file's order: its own class's first. */
struct class_plan {
    const struct field_plan *fields;
    uint32_t field_count, bytes;
    struct field_plan element; /* Of an array. */
    bool has_flat_fields;
};

struct hprof_writer {
    struct heap *heap;
    struct arena arena;
    struct interner strings;
    uint64_t string_count;
    struct class_plan *plans; /* By shape. */
    _Atomic uint64_t shortened_arrays, unreadable_objects;
};

/* Writes the string's record if it is new, so call it outside any other record until then. Returns its id. */
uint64_t hprof_string(struct hprof_writer *writer, struct hprof_stream *stream, const char *text);

/* The names of classes and fields; also makes the plans. */
void hprof_write_class_names(struct hprof_writer *writer, struct hprof_stream *stream);
void hprof_write_stack_traces(struct hprof_writer *writer, struct hprof_stream *stream,
                              const struct thread_dump *threads);
void hprof_write_classes(struct hprof_writer *writer, struct hprof_stream *stream);
void hprof_write_roots(struct hprof_writer *writer, struct hprof_stream *stream, const struct roots *roots);
void hprof_write_objects(struct hprof_writer *writer, struct hprof_stream *stream, struct heap_cursor *cursor,
                         const struct heap_object *objects, size_t count);
/* An object that holds flat values, and an instance for each of them. False if it cannot be read. */
bool hprof_write_with_flat_values(struct hprof_writer *writer, struct hprof_stream *stream, struct heap_cursor *cursor,
                                  const struct heap_object *object);
