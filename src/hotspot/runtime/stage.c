#include "hotspot/runtime/stage.h"

#include "base/cstring.h"
#include "target/procfs.h"
#include "target/symbols.h"

struct error *stage_too_early(const struct target *target) {
    return error_new(ERROR_FAILED, "the JVM in %s %s", target->name,
                     target->is_live ? "is still starting; try again in a moment"
                                     : "was still starting; if it died, see its output or its hs_err file");
}

bool stage_is_launcher(const struct target *target) {
    VECTOR_EACH (module, &target->modules) {
        if (string_equals((*module)->name, "libjli.so") || string_ends_with((*module)->path, "/bin/java"))
            return true;
    }
    return false;
}

enum load_stage stage_of_loading(const struct target *target) {
    struct process_status status;
    if (!target->is_live || !procfs_status(target->pid, &status) || status.catches_faults)
        return LOAD_IS_OVER;
    return status.thread_count == 1 ? LOAD_HAS_NO_JVM_YET : LOAD_MAY_GO_ON;
}

void stage_find_variables(struct vm *vm) {
    if (vm->salvage)
        return;
    vm->runtime.init_completed = symbols_find_private(vm->libjvm, "_ZL15_init_completed");
    vm->runtime.vm_exited = symbols_find_private(vm->libjvm, "_ZN7VM_Exit10_vm_exitedE");
}

static bool is_starting(struct vm *vm) {
    uint8_t is_complete;
    if (vm->runtime.init_completed)
        return target_read(vm->target, vm->runtime.init_completed, &is_complete, 1) && !is_complete;
    /* Without .symtab: the main thread is alone until the classes of references are initialized. */
    return !vm->salvage && vm_has(vm, VM_THREAD_COUNT) && vm_static(vm, VM_THREAD_COUNT) <= 1;
}

void stage_remark(struct vm *vm) {
    if (is_starting(vm))
        warn_remark(vm->warnings, "the JVM is still starting, so some of its threads and classes are not there yet");
    else if (vm->runtime.vm_exited && target_number(vm->target, vm->runtime.vm_exited, 1) == 1)
        warn_remark(vm->warnings, "the JVM is exiting: it runs no more Java code, and only native code is left to end");
}

struct error *stage_ended(struct target *target, struct warnings_mark mark, struct error *error) {
    warnings_go_back(target->warnings, mark);
    error_free(error); /* It only followed from the end. */
    return error_new(ERROR_NOT_FOUND, "%s has exited or was killed while it was being read; look for its core file",
                     target->name);
}
