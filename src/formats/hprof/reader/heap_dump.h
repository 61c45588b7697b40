/*
 * An HPROF file as evidence. Its bytes are read where they lie, and must outlive the dump. Results keep their classes
 * and texts after it is closed, as evidence/evidence.h describes. One thread uses it at a time.
 */
#pragma once

#include "model/class_list.h"
#include "model/heap.h"
#include "model/observation.h"
#include "model/values.h"

enum {
    HEAP_DUMP_MOST_OBJECTS = 1 << 30
};

struct heap_dump;

bool heap_dump_recognizes(const uint8_t *bytes, size_t size);
bool heap_dump_has_end(const uint8_t *bytes, size_t size);
/* For a dump in parts. The size of a part's whole segments. */
size_t heap_dump_measure_part(const uint8_t *bytes, size_t size);
/* The size of the main file's header and whole records, without what it has of the first of the parts that are left. */
size_t heap_dump_measure_head(const uint8_t *bytes, size_t size, const uint8_t *part, size_t part_size);
/*
 * Reads through the file once, and completes the facts, which have their name and warnings and outlive the dump. What
 * is cut off or damaged gets a warning. It fails as soon as it has met more than `most_objects`; `*out` is NULL then.
 */
struct error *heap_dump_open(const uint8_t *bytes, size_t size, uint64_t most_objects, struct jvm_facts *facts,
                             struct heap_dump **out);
/* Takes NULL. */
void heap_dump_close(struct heap_dump *dump);

/* A heap that is `only_counted` may be asked for nothing but a visit, and for the shapes and sizes in that. */
struct heap *heap_dump_open_heap(struct heap_dump *dump, struct heap_options options, bool only_counted);
/* They are the dump's. */
struct objects *heap_dump_objects(struct heap_dump *dump);
void heap_dump_list_classes(struct heap_dump *dump, const char *pattern, struct class_list *out);
void heap_dump_read_threads(struct heap_dump *dump, bool skip_unmounted, struct thread_dump *out);
/* The objects that a frame holds, numbered in the file's order. They live in the arena. */
struct frame_locals heap_dump_read_locals(struct heap_dump *dump, const struct java_thread *thread, size_t frame,
                                          struct arena *arena);
void heap_dump_observe(struct heap_dump *dump, struct observation *out,
                       void (*inspect)(void *context, struct inspector *inspector), void *context);
