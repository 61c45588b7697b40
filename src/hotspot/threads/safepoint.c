#include "hotspot/threads/safepoint.h"

#include "hotspot/runtime/unexported_variables.h"
#include "hotspot/threads/platform_thread.h"
#include "target/symbols.h"

struct safepoint_variables safepoint_find_variables(struct vm *vm) {
    return (struct safepoint_variables){
        symbols_find_private(vm->libjvm, "_ZN20SafepointSynchronize6_stateE"),
        symbols_find_private(vm->libjvm, "_ZN20SafepointSynchronize18_safepoint_counterE"),
        symbols_find_private(vm->libjvm, "_ZN8VMThread17_cur_vm_operationE")};
}

const char *safepoint_explain_no_variables(struct vm *vm) {
    struct module *libjvm = vm->libjvm;
    enum module_file file = module_open_file(libjvm);
    if (file == MODULE_FILE_MATCHES)
        return "libjvm.so has no .symtab; install the JDK's debug symbols";
    return arena_printf(snapshot_arena(vm), "%s is %s; name a copy of the JDK that ran with --sysroot",
                        file == MODULE_FILE_DIFFERS ? libjvm->file_path : libjvm->path,
                        file == MODULE_FILE_DIFFERS ? "another build" : "missing");
}

struct safepoint_state safepoint_read(struct vm *vm, struct safepoint_variables variables) {
    REQUIRE(vm_is_paused(vm));
    uint64_t state = variables.state ? target_number(vm->target, variables.state, 4) : 0;
    struct safepoint_state safepoint = {.is_awaited = state == SAFEPOINT_IS_SYNCHRONIZING,
                                        .is_reached = state == SAFEPOINT_IS_SYNCHRONIZED,
                                        .number =
                                            variables.counter ? target_number(vm->target, variables.counter, 4) : 0,
                                        .operation = variables.operation ? vm_word(vm, variables.operation) : 0};
    if (safepoint.operation)
        target_read(vm->target, vm_word(vm, safepoint.operation), safepoint.operation_functions,
                    sizeof safepoint.operation_functions);
    return safepoint;
}

static bool is_in_java(struct vm *vm, const struct java_thread *thread) {
    return vm_get(vm, thread->address, VM_THREAD_STATE) == vm_constant(vm, VM_STATE_IN_JAVA);
}

void safepoint_list_late(struct vm *vm, const struct thread_dump *dump, thread_list *out) {
    REQUIRE(vm_is_paused(vm));

    bool takes_only_java = false;
    VECTOR_EACH (thread, &dump->threads)
        takes_only_java |=
            vm->runtime.has.safepoint_waits_in_vm && thread->kind == THREAD_PLATFORM && is_in_java(vm, thread);
    VECTOR_EACH (thread, &dump->threads) {
        if (thread->kind == THREAD_PLATFORM && (!takes_only_java || is_in_java(vm, thread)) &&
            platform_thread_is_running(vm, &(struct platform_thread){.address = thread->address}))
            VECTOR_PUSH(out, thread->partner ? thread->partner : thread);
    }
}

const char *safepoint_operation_name(struct vm *vm, const struct safepoint_state *safepoint) {
    for (size_t i = 0; safepoint->operation && i < COUNT_OF(safepoint->operation_functions); i++) {
        uint64_t start;
        const char *name = symbols_function_at(vm->libjvm, safepoint->operation_functions[i], &start);
        const char *end = name ? strstr(name, "::doit()") : NULL;
        if (end)
            return arena_copy_text(snapshot_arena(vm), name, end - name);
    }
    return NULL;
}
