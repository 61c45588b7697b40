/*
 * What differs between garbage collectors. Each has a file here. The hooks run under a pause and append to lists that
 * the caller frees. Their state belongs to the snapshot. What they cannot read is 0, and counts a fault.
 */
#pragma once

#include "hotspot/runtime/vm.h"
#include "model/settings.h"

/* A stretch of the heap in which one object follows another. */
struct heap_range {
    uint64_t start, end;
    uint64_t region_size; /* If an object can be larger than that, and run on through the next ranges; else 0. */
    uint64_t marked_end, mark_bitmap; /* Before that address, only objects whose bit is set are alive. */
    bool is_old;                      /* A young collection leaves its objects where they are. */
    bool has_free_chunks;
    bool may_hold_unloaded; /* Dead objects whose classes are gone. */
};

typedef VECTOR(struct heap_range) heap_range_list;

struct collector {
    const char *name;
    enum xx_flag flag; /* The one that selects it. */
    /* The static variables or fields of the heap that it is read through, if any. None is 0 in a JVM that has started.
     */
    enum vm_entry variables[2];
    void (*list_spaces)(struct vm *vm, heap_space_list *out);

    /* NULL if the heap cannot be walked safely. */
    void (*list_ranges)(struct vm *vm, heap_range_list *out);

    /* Where there is no list_ranges: the stretches that may hold objects. If it lists none, any may. */
    void (*list_used)(struct vm *vm, heap_range_list *out);

    /* The rest is only for collectors that move objects while the program runs. */

    /* How the kernel's names start for its threads that sleep unless it collects, and for one that also wakes to look.
     */
    const char *movers[4], *pacer;
    /* Sets the bounds of the addresses that the next two give, where they are not those of the reserved heap. */
    void (*find_bounds)(struct vm *vm, uint64_t *low, uint64_t *high);
    /* Reads the collector's state at the start of a pause. */
    void (*refresh)(struct vm *vm);
    /*
     * The current address of the object behind a non-null reference in the heap or in a handle. For a file, several
     * threads may ask at once.
     */
    uint64_t (*resolve)(struct vm *vm, uint64_t reference);
    /*
     * The same for a reference in a frame, where the two differ. `color` says how up to date the frame is. If that is
     * not known it is 0, and if the reference could then mean either of two objects, `*other` gets the second.
     */
    uint64_t (*resolve_in_frame)(struct vm *vm, uint64_t reference, uint64_t color, uint64_t *other);
    /* False for memory that the collector has freed, where dead objects may still look whole. */
    bool (*is_allocated)(struct vm *vm, uint64_t address);
    /* The color of a JavaThread's frames and handles. That of a chunk is the word after its stack. */
    uint16_t (*color_of_thread)(struct vm *vm, uint64_t thread);
};

extern const struct collector serial_collector, cms_collector, parallel_collector, g1_collector, shenandoah_collector,
    z_collector, generational_z_collector, epsilon_collector;

/* Sets vm->runtime.collector. */
struct error *collector_open(struct vm *vm);

static inline uint64_t collected_heap(struct vm *vm) {
    return vm_static(vm, VM_HEAP);
}

/* Every object lies between the two. Under a pause. */
void collector_find_bounds(struct vm *vm, uint64_t *low, uint64_t *high);

static inline uint16_t collector_color_of_thread(struct vm *vm, uint64_t thread) {
    return vm->runtime.collector->color_of_thread ? vm->runtime.collector->color_of_thread(vm, thread) : 0;
}

/* For a collector whose spaces are all contiguous. */
void list_ranges_of_spaces(struct vm *vm, heap_range_list *out);
/* Shared by the collectors that allocate from ContiguousSpaces. */
struct heap_space contiguous_space(struct vm *vm, const char *name, uint64_t space);

uint64_t g1_region_table(struct vm *vm);
