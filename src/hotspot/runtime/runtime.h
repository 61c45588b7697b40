/* What is fixed once a JVM has started: its layouts, flags and settings. Reading it needs no pause. */
#pragma once

#include "base/shared_arena.h"
#include "base/warnings.h"
#include "hotspot/runtime/layout.h"
#include "hotspot/runtime/unexported.h"
#include "model/jvm_facts.h"

struct compression {
    bool is_on;
    uint64_t base;
    unsigned shift;
};

struct runtime {
    struct shared_arena *memory; /* Only for what is made once. */
    struct layout layout;
    struct capabilities has;
    struct unexported unexported;
    struct warnings_mark before_gap;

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
    uint64_t init_completed, vm_exited; /* Where the JVM keeps these two flags; 0 without .symtab. */

    struct compression oops, klasses;
    unsigned reference_size;
    unsigned compact_klass_shift; /* 0 without compact headers. */
    unsigned array_length_offset;
    uint64_t object_klass;      /* The Klass of java.lang.Object. */
    uint64_t thread_containers; /* That of ThreadContainers, once it has been loaded and found. */
};
