/*
 * A HotSpot JVM in a target. Whatever this layer returns belongs to the vm and lives until vm_close(). One thread uses
 * a vm at a time. A read that fails gives 0 and counts a fault in the target.
 */
#pragma once

#include "base/map.h"
#include "hotspot/runtime/layout.h"
#include "hotspot/runtime/unexported.h"
#include "model/jvm_facts.h"
#include "target/module.h"

struct compression {
    bool is_on;
    uint64_t base;
    unsigned shift;
};

struct vm {
    struct target *target;
    struct module *libjvm;
    struct warnings *warnings;
    struct arena arena;
    struct layout layout;
    struct capabilities has;
    struct unexported unexported;
    struct salvage *salvage; /* Only for a core that has lost the data of libjvm. */

    int release;         /* 8, 11, 17... It is for showing. What differs between releases is in `layout` and `has`. */
    const char *version; /* Of HotSpot, such as "25.472-b08" or "21.0.10+7". */
    const char *build;   /* The long form of java -Xinternalversion. */

    /* The rest is set by vm_prepare(). */
    VECTOR(struct vm_flag) flags;
    const struct vm_flag *flag_by_row[XX_FLAG_COUNT]; /* NULL where the JVM lacks it. */
    struct jvm_facts facts;
    const struct cpu *cpu;
    const struct interpreter_slots *slots; /* Those of the cpu that this release has. */
    const struct collector *collector;
    void *collector_state;
    uint64_t init_completed, vm_exited; /* Where the JVM keeps these two flags; 0 without .symtab. */
    struct warnings_mark before_pause, before_gap;
    bool is_paused;
    bool is_collecting; /* Objects may be moving. */

    struct compression oops, klasses;
    unsigned reference_size;
    unsigned compact_klass_shift; /* 0 without compact headers. */
    unsigned array_length_offset;
    uint64_t object_klass;      /* The Klass of java.lang.Object. */
    uint64_t thread_containers; /* That of ThreadContainers, once it is found. */

    struct code_cache *code;
    struct map klass_by_address, method_by_address, location_by_key, field_by_literal;
    uint32_t location_count;
    uint64_t long_text_bytes;
    struct map monitor_by_object;
    bool monitors_are_indexed, threads_are_settled;
};

/* Reads the tables and the version: all that `ps` needs. A core that has lost them is salvaged whole. */
struct error *vm_open(struct target *target, struct vm **out);
/* Reads the settings that never change once the JVM has started. A process still runs meanwhile. */
struct error *vm_prepare(struct vm *vm);
/* Sets what follows from `oops`, `klasses` and `compact_klass_shift`. */
void vm_set_object_layout(struct vm *vm);
/* Pauses a process, outside a collection if that can be had. Everything but the settings is read under a pause. */
struct error *vm_pause(struct vm *vm);
/*
 * Fails if what was read under the pause must not be shown: the process was killed meanwhile, or the pause reached its
 * bound. The warnings since vm_pause() are then taken back. With or without a pause, it then does vm_check().
 */
struct error *vm_resume(struct vm *vm);
void vm_close(struct vm *vm);

/*
 * Fails if the JVM has turned out to lack something that was read, so that the result must not be shown. vm_prepare(),
 * vm_pause() and vm_resume() do this too.
 */
struct error *vm_check(struct vm *vm) MUST_USE;

/* For choosing between two ways. To lack an entry that the release is known to have leaves a gap all the same. */
static inline bool vm_has(struct vm *vm, enum vm_entry entry) {
    if (!vm->layout.entries[entry].width && layout_expects(vm, entry))
        layout_miss_entry(vm, entry);
    return vm->layout.entries[entry].width;
}

/* A constant's value, a type's size, a field's offset or a static field's address. One that is lacking leaves a gap. */
static inline uint64_t vm_constant(struct vm *vm, enum vm_entry entry) {
    if (UNLIKELY(!vm->layout.entries[entry].width))
        layout_miss_entry(vm, entry);
    return vm->layout.entries[entry].value;
}

#define vm_offset vm_constant
#define vm_size_of vm_constant
/* The field of the struct at `base`, zero-extended. In some releases it may be a static one. */
uint64_t vm_get(struct vm *vm, uint64_t base, enum vm_entry entry);

/* A field that has ceased to be static counts as lacking. */
static inline uint64_t vm_static(struct vm *vm, enum vm_entry entry) {
    if (UNLIKELY(!vm->layout.entries[entry].is_static))
        layout_miss_entry(vm, entry);
    return vm_get(vm, 0, entry);
}

/* Whether the field is a pointer, where other releases have an offset or a number. */
static inline bool vm_is_wide(const struct vm *vm, enum vm_entry entry) {
    return vm->layout.entries[entry].width == 8;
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
const char *vm_c_string(struct vm *vm, uint64_t address);
