#include "hotspot/runtime/facts.h"

#include "hotspot/gc/collector.h"
#include "hotspot/runtime/flags.h"

static const char *product_name(struct vm *vm) {
    const char *end = strstr(vm->build, " (");
    return arena_copy_text(&vm->arena, vm->build, end ? (size_t)(end - vm->build) : strlen(vm->build));
}

const char *vm_jdk_version(struct vm *vm) {
    const char *start = vm->has.jdk_numbering ? NULL : strstr(vm->build, "(1.");
    return start ? arena_copy_text(&vm->arena, start + 1, strcspn(start + 1, ")")) : vm->version;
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
    vm->facts = (struct jvm_facts){
        .name = target->name,
        .file = target->is_live ? NULL : target->name,
        .process_id = target->process_id,
        .inner_id = target->inner_id,
        .time = target->time,
        .warnings = vm->warnings,
        .release = vm->release,
        .product = product_name(vm),
        .version = vm_jdk_version(vm),
        .vm_version = vm->version,
        .build = vm->build,
        .library = vm->libjvm->path,
        .cpu = target->arch->name,
        .collector = vm->collector->name,
        .execution_mode = execution_mode(vm),
        .has_lost_variables = vm->salvage,
        .frees_memory = vm->collector != &epsilon_collector,
        .has_modules = vm->has.modules,
        .has_virtual_threads = vm->has.virtual_threads,
        .monitors_pin_carriers = !vm->has.unmounting_in_monitors,
        .has_decimal_native_ids = vm->has.decimal_native_id,
        .has_two_spaces_before_sp = vm->has.two_spaces_before_sp,
        .has_spaced_deadlocks = vm->has.spaced_deadlocks,
    };
}
