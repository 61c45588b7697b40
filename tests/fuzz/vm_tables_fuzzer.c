/* Reads the input as a loaded libjvm.so: its dynamic symbols, HotSpot's tables, and the flags that they describe. */
#include "fuzz/memory_target.h"
#include "hotspot/runtime/settings.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void read_settings(struct vm *vm) {
    error_free(vm_prepare(vm));
    VECTOR_EACH (flag, &vm->runtime.flags) {
        if (!vm_flag_value(vm, flag).text)
            abort();
    }
    counter_list counters = {0};
    vm_read_counters(vm, &counters);
    VECTOR_FREE(&counters);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct warnings warnings = {0};
    struct target *target = memory_target_open(data, size, &warnings);
    struct vm *vm;
    struct error *error = vm_open(target, &vm);
    if (!error == !vm)
        abort();
    if (vm)
        read_settings(vm);
    error_free(error);
    vm_close(vm);
    target_close(target);
    warnings_free(&warnings);
    return 0;
}
