/*
 * A HotSpot JVM in a target. These rules hold for every header under hotspot/ that does not state others.
 *
 * Lifetimes. What a reader returns belongs to the present snapshot. It is valid until the next vm_pause() or
 * vm_close(), and beyond both for whoever holds snapshot.memory, as the model's results do. A list that a reader
 * fills or appends to is the caller's to free.
 * Pauses. Whatever is not part of the runtime is read under a pause. A file always counts as paused.
 * Failure. A read that fails gives 0 or NULL, and counts a fault in the target. A reader that can go on keeps what it
 * has and warns. Nothing may be shown before vm_resume() or vm_check() has succeeded.
 * One thread uses a vm at a time.
 */
#pragma once

#include "base/require.h"
#include "hotspot/runtime/runtime.h"
#include "hotspot/runtime/snapshot.h"
#include "target/module.h"

static const double COLLECTION_WAIT_SECONDS = 3.0;

struct vm {
    struct target *target; /* It and its warnings outlive the vm. */
    struct module *libjvm;
    struct warnings *warnings;
    struct salvage *salvage; /* Only for a core that has lost the data of libjvm. */
    struct runtime runtime;
    struct metadata_cache metadata;
    struct snapshot snapshot;
};

/* One that knows nothing yet, for vm_open() and for tests that fill it in by hand. Close it with vm_close(). */
struct vm *vm_new(void);
/*
 * Reads the tables and the version: all that `ps` needs. A core that has lost them is salvaged whole. Needs no pause.
 * On failure `*out` is NULL.
 */
struct error *vm_open(struct target *target, struct vm **out);
/* Reads the settings that never change once the JVM has started. A process still runs meanwhile. */
struct error *vm_prepare(struct vm *vm);
/* Sets what follows from `oops`, `klasses` and `compact_klass_shift`. */
void vm_set_object_layout(struct vm *vm);
/*
 * Starts a new snapshot, and pauses a process: outside a collection, if that can be had. On failure the process runs,
 * and the snapshot before is over all the same.
 */
struct error *vm_pause(struct vm *vm);
/*
 * Starts a new snapshot of a process and stops nothing. It counts as a pause for every reader, and vm_resume() ends it,
 * with any hold. The caller must find out whether what it has read can be trusted.
 */
struct error *vm_begin_running(struct vm *vm);
/* Says that such a reading must be thrown away. `why` is a constant. */
void vm_doubt(struct vm *vm, enum reading_need need, const char *why);
/* After threads have run within a reading: reads the bounds of the code and the collector's state anew. */
void vm_refresh(struct vm *vm);
/* Watches a running process, so that waiting costs it no pause. False if the collection outlasts the deadline. */
bool vm_await_end_of_collection(struct vm *vm, double deadline);
/*
 * Fails if what was read under the pause must not be shown: the process was killed meanwhile, or the pause reached its
 * bound. The warnings since vm_pause() are then taken back. With or without a pause, it then does vm_check().
 */
struct error *vm_resume(struct vm *vm);
/* Takes NULL. It leaves the target open. */
void vm_close(struct vm *vm);

static inline bool vm_is_paused(const struct vm *vm) {
    return vm->snapshot.is_paused || !vm->target->is_live;
}

static inline struct arena *runtime_arena(const struct vm *vm) {
    return &vm->runtime.memory->arena;
}

static inline struct arena *metadata_arena(const struct vm *vm) {
    return &vm->metadata.memory->arena;
}

static inline struct arena *snapshot_arena(const struct vm *vm) {
    return &vm->snapshot.memory->arena;
}

/*
 * Fails if the JVM has turned out to lack something that was read, so that the result must not be shown. vm_prepare(),
 * vm_pause() and vm_resume() do this too.
 */
struct error *vm_check(struct vm *vm) MUST_USE;

/* For choosing between two ways. To lack an entry that the release is known to have leaves a gap all the same. */
static inline bool vm_has(struct vm *vm, enum vm_entry entry) {
    if (!vm->runtime.layout.entries[entry].width && layout_expects(vm, entry))
        layout_miss_entry(vm, entry);
    return vm->runtime.layout.entries[entry].width;
}

/* A constant's value, a type's size, a field's offset or a static field's address. One that is lacking leaves a gap. */
static inline uint64_t vm_constant(struct vm *vm, enum vm_entry entry) {
    if (UNLIKELY(!vm->runtime.layout.entries[entry].width))
        layout_miss_entry(vm, entry);
    return vm->runtime.layout.entries[entry].value;
}

#define vm_offset vm_constant
#define vm_size_of vm_constant
/* The field of the struct at `base`, zero-extended. In some releases it may be a static one. */
uint64_t vm_get(struct vm *vm, uint64_t base, enum vm_entry entry);

/* A field that has ceased to be static counts as lacking. */
static inline uint64_t vm_static(struct vm *vm, enum vm_entry entry) {
    if (UNLIKELY(!vm->runtime.layout.entries[entry].is_static))
        layout_miss_entry(vm, entry);
    return vm_get(vm, 0, entry);
}

/* Whether the field is a pointer, where other releases have an offset or a number. */
static inline bool vm_is_wide(const struct vm *vm, enum vm_entry entry) {
    return vm->runtime.layout.entries[entry].width == 8;
}

static inline uint64_t vm_word(struct vm *vm, uint64_t address) {
    return target_word(vm->target, address);
}

/*
 * Many pointers in a damaged core can share one long text. So each text that is kept is counted, and once there is far
 * too much, vm_may_copy_text() warns and says no.
 */
const char *vm_count_text(struct vm *vm, const char *text);
bool vm_may_copy_text(struct vm *vm);
/* NULL for a null or unreadable pointer. */
const char *vm_c_string_in(struct vm *vm, uint64_t address, struct arena *arena);

static inline const char *vm_c_string(struct vm *vm, uint64_t address) {
    return vm_c_string_in(vm, address, snapshot_arena(vm));
}
