#include "hotspot/runtime/facts.h"

#include "hotspot/gc/collector.h"
#include "hotspot/runtime/flags.h"

static const char *product_name(struct vm *vm) {
    const char *end = strstr(vm->runtime.build, " (");
    return arena_copy_text(runtime_arena(vm), vm->runtime.build,
                           end ? (size_t)(end - vm->runtime.build) : strlen(vm->runtime.build));
}

const char *vm_jdk_version(struct vm *vm) {
    const char *start = vm->runtime.has.jdk_numbering ? NULL : strstr(vm->runtime.build, "(1.");
    return start ? arena_copy_text(runtime_arena(vm), start + 1, strcspn(start + 1, ")")) : vm->runtime.version;
}

static const char *execution_mode(struct vm *vm) {
    /* Without the flags, compiled code does not tell the last two apart. */
    return !vm_flag_number(vm, XX_USE_COMPILER)     ? "interpreted"
           : vm->salvage                            ? NULL
           : vm_flag_number(vm, XX_USE_INTERPRETER) ? "mixed"
                                                    : "compiled";
}

void vm_describe(struct vm *vm) {
    const struct target *target = vm->target;
    const char *name = arena_copy_string(runtime_arena(vm), target->name);
    vm->runtime.facts = (struct jvm_facts){
        .name = name,
        .file = target->is_live ? NULL : name,
        .process_id = target->process_id,
        .inner_id = target->inner_id,
        .time = target->time,
        .warnings = vm->warnings,
        .release = vm->runtime.release,
        .product = product_name(vm),
        .version = vm_jdk_version(vm),
        .vm_version = vm->runtime.version,
        .build = vm->runtime.build,
        .library = arena_copy_string(runtime_arena(vm), vm->libjvm->path),
        .cpu = target->arch->name,
        .collector = vm->runtime.collector->name,
        .execution_mode = execution_mode(vm),
        .has_lost_variables = vm->salvage,
        .frees_memory = vm->runtime.collector != &epsilon_collector,
        .has_modules = vm->runtime.has.modules,
        .has_virtual_threads = vm->runtime.has.virtual_threads,
        .monitors_pin_carriers = !vm->runtime.has.unmounting_in_monitors,
        .has_decimal_native_ids = vm->runtime.has.decimal_native_id,
        .has_two_spaces_before_sp = vm->runtime.has.two_spaces_before_sp,
        .has_spaced_deadlocks = vm->runtime.has.spaced_deadlocks,
    };
}
