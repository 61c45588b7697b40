/* The JVM's performance counters, as jstat and `jcmd PerfCounter.print` read them. */
#include "hotspot/runtime/settings.h"

enum {
    LONGEST_NAME = 1024,
    MOST_COUNTERS = 100000,
    LONGEST_TEXT = 1 << 20
};

static int compare_counters(const void *a, const void *b) {
    return strcmp(((const struct counter *)a)->name, ((const struct counter *)b)->name);
}

static struct counter read_entry(struct vm *vm, uint64_t entry) {
    struct counter counter = {.name = target_string(vm->target, entry + vm_get(vm, entry, VM_COUNTER_NAME_OFFSET),
                                                    LONGEST_NAME, snapshot_arena(vm))};
    uint64_t data = entry + vm_get(vm, entry, VM_COUNTER_DATA_OFFSET),
             length = vm_get(vm, entry, VM_COUNTER_VECTOR_LENGTH);
    if (!length)
        counter.number = (int64_t)vm_word(vm, data);
    else if (!(counter.text = target_string(vm->target, data, MIN_OF(length, LONGEST_TEXT), snapshot_arena(vm))))
        counter.name = NULL;
    return counter;
}

/* The rest of an answer stands without the counters. */
static bool is_described(struct vm *vm, bool warns) {
    static const enum vm_entry entries[] = {VM_COUNTERS,
                                            VM_COUNTERS_ENTRY_OFFSET,
                                            VM_COUNTERS_NUM_ENTRIES,
                                            VM_COUNTER_NAME_OFFSET,
                                            VM_COUNTER_DATA_OFFSET,
                                            VM_COUNTER_VECTOR_LENGTH,
                                            VM_COUNTER_ENTRY_LENGTH};
    for (size_t i = 0; i < COUNT_OF(entries); i++) {
        if (!vm_has(vm, entries[i])) {
            if (warns)
                warn_partial(vm->warnings, "the performance counters are left out: this JVM lacks the table entry %s",
                             entry_rows[entries[i]].names);
            return false;
        }
    }
    return true;
}

uint64_t vm_find_counter(struct vm *vm, const char *name) {
    uint64_t prologue = is_described(vm, false) ? vm_static(vm, VM_COUNTERS) : 0;
    if (!prologue)
        return 0;
    char found[LONGEST_NAME];
    size_t size = strlen(name) + 1;
    uint64_t entry = prologue + vm_get(vm, prologue, VM_COUNTERS_ENTRY_OFFSET);
    for (uint64_t left = MIN_OF(vm_get(vm, prologue, VM_COUNTERS_NUM_ENTRIES), MOST_COUNTERS); left; left--) {
        if (target_read(vm->target, entry + vm_get(vm, entry, VM_COUNTER_NAME_OFFSET), found, size) &&
            memcmp(found, name, size) == 0)
            return entry + vm_get(vm, entry, VM_COUNTER_DATA_OFFSET);
        entry += vm_get(vm, entry, VM_COUNTER_ENTRY_LENGTH);
    }
    return 0;
}

void vm_read_counters(struct vm *vm, counter_list *out) {
    REQUIRE(vm_is_paused(vm));
    if (!is_described(vm, true))
        return;
    uint64_t faults = vm->target->fault_count;
    uint64_t prologue = vm_static(vm, VM_COUNTERS);
    if (faults != vm->target->fault_count || (!prologue && vm->salvage)) {
        warn_partial(vm->warnings, "the performance counters cannot be found");
        return;
    }
    if (!prologue) {
        warn_remark(vm->warnings, "there are no performance counters: %s",
                    vm_flag_number(vm, XX_USE_PERF_DATA) ? "the JVM has discarded them on its way out"
                                                         : "the JVM runs with -XX:-UsePerfData");
        return;
    }
    uint64_t entry = prologue + vm_get(vm, prologue, VM_COUNTERS_ENTRY_OFFSET);
    uint64_t count = vm_get(vm, prologue, VM_COUNTERS_NUM_ENTRIES);
    if (target_has_lost(vm->target, prologue)) {
        warn_partial(vm->warnings, "the performance counters lay in the part of the core that is lost");
        return;
    }
    if (faults != vm->target->fault_count) {
        warn_partial(vm->warnings,
                     "the performance counters are not in %s; a core holds them if the JVM runs with "
                     "-XX:+PerfDisableSharedMem, or its /proc/PID/coredump_filter is 0x3f",
                     vm->target->name);
        return;
    }
    for (uint64_t i = 0; i < MIN_OF(count, MOST_COUNTERS) && vm_may_copy_text(vm); i++) {
        struct counter counter = read_entry(vm, entry);
        uint64_t length = vm_get(vm, entry, VM_COUNTER_ENTRY_LENGTH);
        if (!counter.name || !length)
            break;
        vm_count_text(vm, counter.text);
        VECTOR_PUSH(out, counter);
        entry += length;
    }
    if (out->count != count || entry == prologue)
        warn_partial(vm->warnings, "some performance counters cannot be read");
    VECTOR_SORT(out, compare_counters);
}
