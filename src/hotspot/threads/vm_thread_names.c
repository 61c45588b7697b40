/* Most are NamedThreads, which store their name. The others have it only in their code, so their class must be told. */
#include "hotspot/threads/vm_thread_names.h"

#include "base/cstring.h"
#include "hotspot/arch/cpu.h"
#include "hotspot/threads/native_threads.h"
#include "target/symbols.h"

enum {
    LONGEST_NAME = 64,
    KERNEL_NAME_LENGTH = 15,
    METHODS_SEARCHED = 32,
    VTABLE_HEADER_BYTES = 16,
    OS_STATE_ON_CONDITION = 4
};

/* A name that ends in # is numbered. From "G1 Main" on they are of early updates of 8, which store few names. */
static const struct {
    const char *name, *vtable;
} classes[] = {
    {PERIODIC_THREAD_NAME, "_ZTV13WatcherThread"},
    {"AsyncLog Thread", "_ZTV14AsyncLogWriter"},
    {"JFR Thread Sampler", "_ZTV16JfrThreadSampler"},
    {"JFR Sampler Thread", "_ZTV16JfrSamplerThread"},
    {"JFR CPU Sampler Thread", "_ZTV19JfrCPUSamplerThread"},
    {"G1 Main Concurrent Mark GC Thread", "_ZTV20ConcurrentMarkThread"},
    {"G1 Concurrent Refinement Thread#", "_ZTV24ConcurrentG1RefineThread"},
    {"String Deduplication Thread", "_ZTV19G1StringDedupThread"},
    {"Concurrent Mark-Sweep GC Thread", "_ZTV25ConcurrentMarkSweepThread"},
};

/* One of the virtual methods, name(), does nothing but return it. */
static const char *name_from_code(struct vm *vm, uint64_t vtable) {
    for (uint64_t i = 0; vm->runtime.cpu->returned_address && i < METHODS_SEARCHED; i++) {
        uint64_t method = vm_word(vm, vtable + 8 * i);
        if (module_at(vm->target, method) != vm->libjvm)
            break;
        uint64_t returned = vm->runtime.cpu->returned_address(vm, method);
        const char *text = returned ? target_string(vm->target, returned, LONGEST_NAME, snapshot_arena(vm)) : NULL;
        for (size_t row = 0; text && row < COUNT_OF(classes); row++) {
            if (string_equals(text, classes[row].name))
                return text;
        }
    }
    return NULL;
}

const char *vm_thread_name(struct vm *vm, uint64_t address) {
    const char *name = name_from_code(vm, vm_word(vm, address));
    if (name)
        return name;
    name = target_string(vm->target, vm_get(vm, address, VM_NAMED_THREAD_NAME), LONGEST_NAME, snapshot_arena(vm));
    /* It may be no NamedThread, so what stands there must look like a name. */
    bool is_name = name && strlen(name) >= 4;
    for (const char *character = name; is_name && *character; character++)
        is_name = *character >= ' ' && *character <= '~';
    return is_name ? name : NULL;
}

static const char *name_from_kernel(struct vm *vm, const struct java_thread *thread) {
    const char *cut = target_thread_name(vm->target, thread->target_id, snapshot_arena(vm));
    for (size_t row = 0; cut && row < COUNT_OF(classes); row++) {
        if (strncmp(cut, classes[row].name, KERNEL_NAME_LENGTH) == 0)
            return classes[row].name;
    }
    return NULL;
}

static const char *name_from_symbols(struct vm *vm, const struct java_thread *thread) {
    for (size_t row = 0; row < COUNT_OF(classes); row++) {
        uint64_t vtable = symbols_find_private(vm->libjvm, classes[row].vtable);
        if (vtable && vtable + VTABLE_HEADER_BYTES == vm_word(vm, thread->address))
            return classes[row].name;
    }
    return NULL;
}

/* The thread with the highest number is started first. */
static size_t number_of(struct vm *vm, const struct java_thread *thread, const unnamed_thread_list *threads) {
    size_t later = 0;
    VECTOR_EACH (other, threads)
        later +=
            (*other)->native_id > thread->native_id && vm_word(vm, (*other)->address) == vm_word(vm, thread->address);
    return later;
}

void vm_threads_name_the_rest(struct vm *vm, const unnamed_thread_list *threads) {
    struct java_thread *waiting = NULL;
    size_t waiting_count = 0;
    VECTOR_EACH (each, threads) {
        struct java_thread *thread = *each;
        const char *name = name_from_kernel(vm, thread);
        name = name ? name : name_from_symbols(vm, thread);
        if (name && string_ends_with(name, "#"))
            name = arena_printf(snapshot_arena(vm), "%s%zu", name, number_of(vm, thread, threads));
        if (name) {
            thread->name = name;
        } else if (thread->os_state == OS_STATE_ON_CONDITION) {
            waiting = thread;
            waiting_count++;
        }
    }
    /* Of the VM's own threads, only this one notes that it waits. */
    if (waiting_count == 1 && !vm->runtime.cpu->returned_address)
        waiting->name = PERIODIC_THREAD_NAME;
}
