#include "base/log.h"
#include "hotspot/gc/collector.h"
#include "hotspot/salvage/private.h"

static bool has_lost(struct vm *vm, enum vm_entry variable) {
    return target_has_lost(vm->target, vm_offset(vm, variable));
}

/* Arguments and counters are read as ever where a cut has spared their variables. */
static void warn_of_salvage(struct vm *vm) {
    bool lacks_arguments = has_lost(vm, VM_ARGUMENTS_JVM_ARGS_ARRAY) || has_lost(vm, VM_ARGUMENTS_NUM_JVM_ARGS);
    bool lacks_command = has_lost(vm, VM_ARGUMENTS_JAVA_COMMAND);
    warn_partial(vm->warnings,
                 "the JVM's own variables are %s: its threads, classes, code and heap were found by searching, but its "
                 "flags%s are unknown",
                 vm->salvage->is_damaged ? "damaged, and taken as lost" : "lost",
                 lacks_arguments && lacks_command ? " and its command line"
                 : lacks_arguments                ? " and its JVM arguments"
                 : lacks_command                  ? " and its main class"
                                                  : "");
}

struct error *salvage_prepare(struct vm *vm) {
    static const struct {
        const char *name;
        const char *(*run)(struct vm *vm);
    } steps[] = {{"classes", salvage_classes},          {"threads", salvage_threads}, {"heap", salvage_heap},
                 {"allocation buffers", salvage_tlabs}, {"code", salvage_code},       {"handles", salvage_handles}};
    vm->runtime.collector = &epsilon_collector; /* Until the real one is known, references are taken as they stand. */
    const char *missing = NULL;
    for (size_t i = 0; i < COUNT_OF(steps) && !missing; i++) {
        missing = steps[i].run(vm);
        LOG("salvage of the %s: %s", steps[i].name, missing ? "failed" : "done");
    }
    VECTOR_FREE(&vm->salvage->objects);
    VECTOR_FREE(&vm->salvage->threads);
    if (missing)
        return error_new(ERROR_CORRUPT,
                         "%s has lost the JVM's own variables, and %s cannot be found in what is left, as happens when "
                         "the C heap is lost too and with ZGC; take the core again",
                         vm->target->name, missing);
    warn_of_salvage(vm);
    return NULL;
}
