#include "hotspot/gc/collector.h"
#include "hotspot/salvage/private.h"

struct error *salvage_prepare(struct vm *vm) {
    static const char *(*const steps[])(struct vm *) = {salvage_classes, salvage_threads, salvage_heap, salvage_code,
                                                        salvage_handles};
    vm->collector = &epsilon_collector; /* Until the real one is known, references are taken as they stand. */
    const char *missing = NULL;
    for (size_t i = 0; i < COUNT_OF(steps) && !missing; i++)
        missing = steps[i](vm);
    VECTOR_FREE(&vm->salvage->objects);
    VECTOR_FREE(&vm->salvage->threads);
    if (missing)
        return error_new(ERROR_CORRUPT,
                         "%s has lost the JVM's own variables, and %s cannot be found in what is left, as happens when "
                         "the C heap is lost too and with ZGC; take the core again",
                         vm->target->name, missing);
    warn_partial(vm->warnings, "the JVM's own variables are lost: its threads, classes, code and heap were found by "
                               "searching, but its flags, arguments and counters are unknown");
    return NULL;
}
