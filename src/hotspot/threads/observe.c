#include "hotspot/threads/observe.h"

#include "hotspot/runtime/flags.h"
#include "hotspot/threads/crash.h"
#include "hotspot/threads/inspector.h"
#include "hotspot/threads/progress.h"
#include "target/monotonic.h"

static bool omits_loop_polls(struct vm *vm) {
    enum {
        OPTIMIZING_LEVEL = 4
    };
    return !(
        vm->salvage || vm_flag_number(vm, XX_USE_COUNTED_LOOP_SAFEPOINTS) ||
        (vm_flag_number(vm, XX_TIERED_COMPILATION) && vm_flag_number(vm, XX_TIERED_STOP_AT_LEVEL) < OPTIMIZING_LEVEL));
}

struct observed_variables observe_find_variables(struct vm *vm) {
    return (struct observed_variables){crash_find_variable(vm), safepoint_find_variables(vm)};
}

struct safepoint_state observe_paused(struct vm *vm, const struct observed_variables *variables,
                                      struct observation *out,
                                      void (*inspect)(void *context, struct inspector *inspector), void *context) {
    struct thread_dump_options options = {0};
    *out = (struct observation){.core_signal = vm->target->signal, .is_collecting = vm->snapshot.is_collecting};
    out->nano_time = target_read_monotonic(vm->target);
    crash_read(vm, variables->crash, &out->crash, &options.fault);
    uint64_t losses = vm->target->loss_count;
    thread_dump_read(vm, options, &out->dump);
    struct safepoint_state state = safepoint_read(vm, variables->safepoint);
    out->safepoint = (struct safepoint){.is_known = variables->safepoint.state,
                                        .is_awaited = state.is_awaited,
                                        .number = state.number,
                                        .operation = state.operation};
    if (state.is_awaited || state.operation)
        safepoint_list_late(vm, &out->dump, &out->safepoint.late);
    out->safepoint.omits_loop_polls = out->safepoint.late.count && omits_loop_polls(vm);
    out->heap = heap_use_read(vm);

    struct inspector *inspector = vm_inspector_open(vm, &out->dump);
    inspect(context, inspector);
    out->lacks_objects = losses != vm->target->loss_count;
    vm_inspector_close(inspector);
    return state;
}

void observe_complete(struct vm *vm, const struct safepoint_state *safepoint, struct observation *out) {
    locations_name_native(vm);
    if (!out->safepoint.is_known && !vm->salvage)
        out->safepoint.why_unknown = safepoint_explain_no_variables(vm);
    if (out->safepoint.late.count)
        out->safepoint.operation_name = safepoint_operation_name(vm, safepoint);
}

static void update_lock_watch(struct probe *probe, struct lock_watch *watch) {
    progress_update_lock_watch(((struct vm_probe *)probe)->vm, watch);
}

static uint64_t count_wakeups(struct probe *probe, pid_t target_id) {
    return progress_count_wakeups(((struct vm_probe *)probe)->vm, target_id);
}

struct vm_probe vm_probe_of(struct vm *vm) {
    return (struct vm_probe){{update_lock_watch, count_wakeups}, vm};
}
