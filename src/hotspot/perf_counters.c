/* The JVM's performance counters, as jstat and `jcmd PerfCounter.print` read them. */
#include "hotspot/vm_facts.h"

enum {
    LONGEST_NAME = 1024,
    MOST_COUNTERS = 100000,
    LONGEST_TEXT = 1 << 20
};

static int compare_counters(const void *a, const void *b) {
    return strcmp(((const struct counter *)a)->name, ((const struct counter *)b)->name);
}

static struct counter read_entry(struct vm *vm, uint64_t entry) {
    struct counter counter = {.name = target_string(vm->target, entry + vm_get(vm, entry, "PerfDataEntry::name_offset"),
                                                    LONGEST_NAME, &vm->arena)};
    uint64_t data = entry + vm_get(vm, entry, "PerfDataEntry::data_offset"),
             length = vm_get(vm, entry, "PerfDataEntry::vector_length");
    if (!length)
        counter.number = (int64_t)vm_word(vm, data);
    else if (!(counter.text = target_string(vm->target, data, MIN_OF(length, LONGEST_TEXT), &vm->arena)))
        counter.name = NULL;
    return counter;
}

void vm_read_counters(struct vm *vm, counter_list *out) {
    uint64_t faults = vm->target->fault_count;
    uint64_t prologue = vm_static(vm, "PerfMemory::_prologue");
    if (faults != vm->target->fault_count || (!prologue && vm->salvage)) {
        warn_partial(vm->warnings, "the performance counters cannot be found");
        return;
    }
    if (!prologue) {
        warn_remark(vm->warnings, "there are no performance counters: %s",
                    vm_flag_number(vm, "UsePerfData") ? "the JVM has discarded them on its way out"
                                                      : "the JVM runs with -XX:-UsePerfData");
        return;
    }
    uint64_t entry = prologue + vm_get(vm, prologue, "PerfDataPrologue::entry_offset");
    uint64_t count = vm_get(vm, prologue, "PerfDataPrologue::num_entries");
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
        uint64_t length = vm_get(vm, entry, "PerfDataEntry::entry_length");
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
