/* Threads that run no Java code: the collector's, the VM thread, and those of native libraries. */
#include "base/cstring.h"
#include "hotspot/threads/builder.h"

enum {
    LONGEST_NAME = 64
};

/* The JVM exports no list of them. But each was started with its Thread as the argument, which libc keeps. */
static uint64_t find_vm_thread(struct vm *vm, uint64_t thread_pointer) {
    uint64_t control_block = thread_pointer + vm->target->arch->control_block;
    for (uint64_t slot = control_block; slot < control_block + CONTROL_BLOCK_BYTES; slot += 8) {
        uint64_t thread = vm_word(vm, slot);
        const struct mapping *vtable =
            thread && thread % 8 == 0 ? target_mapping_at(vm->target, vm_word(vm, thread)) : NULL;
        if (vtable && vtable->module == vm->libjvm &&
            vm_get(vm, os_thread_of(vm, thread), "OSThread::_pthread_id") - control_block < CONTROL_BLOCK_BYTES)
            return thread;
    }
    return 0;
}

static const char *find_name(struct vm *vm, uint64_t thread, pid_t id) {
    const char *short_name = target_thread_name(vm->target, id);
    const char *name =
        thread ? target_string(vm->target, vm_get(vm, thread, "NamedThread::_name"), LONGEST_NAME, &vm->arena) : NULL;
    /* Not every thread of the VM is a NamedThread, so what stands there must look like a name. */
    bool is_name = name && strlen(name) >= 4;
    for (const char *character = name; is_name && *character; character++)
        is_name = *character >= ' ' && *character <= '~';
    if (is_name)
        return name;
    if (short_name && (!thread || !string_equals(short_name, "java")))
        return short_name;
    return thread ? "VM internal thread" : "native thread";
}

void native_threads_add(struct builder *builder) {
    struct vm *vm = builder->vm;
    struct map java_ids = {0};
    size_t faulted = 0; /* Its index plus one. */
    VECTOR_EACH (thread, &builder->platform_threads)
        map_put(&java_ids, thread->target_id ? thread->target_id : thread->native_id, thread);
    VECTOR_EACH (os_thread, &vm->target->threads) {
        bool has_faulted = os_thread->id == builder->options.fault.thread;
        if (map_get(&java_ids, os_thread->id) || (!builder->options.native_frames && !has_faulted))
            continue;
        struct java_thread thread = {.kind = THREAD_NATIVE, .native_id = os_thread->id, .status = STATUS_UNKNOWN};
        builder->frames.count = 0;
        if (os_thread->has_registers) {
            thread.address = find_vm_thread(vm, os_thread->registers.thread_pointer);
            builder_add_top_native_frames(builder, os_thread->id, &os_thread->registers);
        } else {
            thread.problem = "it is stuck in the kernel, so its registers are not known";
        }
        if (thread.address)
            thread.native_id = (pid_t)vm_get(vm, os_thread_of(vm, thread.address), "OSThread::_thread_id");
        thread.name = find_name(vm, thread.address, os_thread->id);
        thread.stack = builder_share_stack(builder);
        VECTOR_PUSH(&builder->dump->threads, thread);
        faulted = has_faulted ? builder->dump->threads.count : faulted;
    }
    builder->dump->faulted = faulted ? &builder->dump->threads.items[faulted - 1] : NULL;
    map_free(&java_ids);
}
