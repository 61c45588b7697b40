/* Threads that run no Java code: the collector's, the VM thread, and those of native libraries. */
#include "hotspot/threads/native_threads.h"

#include "base/cstring.h"
#include "hotspot/threads/builder.h"
#include "hotspot/threads/vm_thread_names.h"

#include <sys/syscall.h>
#include <unistd.h>

static bool is_vm_record(struct vm *vm, uint64_t address) {
    const struct mapping *vtable =
        address && address % 8 == 0 ? target_mapping_at(vm->target, vm_word(vm, address)) : NULL;
    return vtable && vtable->module == vm->libjvm;
}

/* The JVM exports no list of them. But each was started with its Thread as the argument, which libc keeps. */
static uint64_t find_vm_thread(struct vm *vm, uint64_t thread_pointer) {
    uint64_t control_block = thread_pointer + vm->target->arch->control_block;
    for (uint64_t slot = control_block; slot < control_block + CONTROL_BLOCK_BYTES; slot += 8) {
        uint64_t thread = vm_word(vm, slot);
        if (is_vm_record(vm, thread) &&
            vm_get(vm, os_thread_of(vm, thread), VM_OS_THREAD_PTHREAD_ID) - control_block < CONTROL_BLOCK_BYTES)
            return thread;
    }
    return 0;
}

/*
 * The thread pointer of an unstopped thread is not known. But glibc keeps its list of robust locks in the same record,
 * ahead of the argument. Failing that, the search starts at the top of the stack, which leads up to the record.
 */
static uint64_t find_unstopped_vm_thread(struct vm *vm, const struct os_thread *os_thread) {
    enum {
        MOST_STACK_BYTES = 16 << 10
    };
    uint64_t start = 0, size = CONTROL_BLOCK_BYTES;
    size_t list_size;
    if (syscall(SYS_get_robust_list, os_thread->id, &start, &list_size) != 0 || !start) {
        start = register_value(&os_thread->registers, vm->target->arch->sp_register);
        size = MOST_STACK_BYTES;
    }
    for (uint64_t slot = start; start && slot < start + size; slot += 8) {
        uint64_t thread = vm_word(vm, slot);
        if (is_vm_record(vm, thread) &&
            (pid_t)vm_get(vm, os_thread_of(vm, thread), VM_OS_THREAD_ID) == os_thread->inner_id)
            return thread;
    }
    return 0;
}

/* All but its stack, and the name of one that has no record in the VM or no name there. */
static struct java_thread describe(struct vm *vm, const struct os_thread *os_thread) {
    struct java_thread thread = {
        .kind = THREAD_NATIVE,
        .address = os_thread->is_unstopped    ? find_unstopped_vm_thread(vm, os_thread)
                   : os_thread->has_registers ? find_vm_thread(vm, os_thread->registers.thread_pointer)
                                              : 0,
        .native_id = os_thread->id,
        .target_id = os_thread->id,
        .status = STATUS_UNKNOWN,
    };
    if (thread.address) {
        uint64_t record = os_thread_of(vm, thread.address);
        thread.native_id = (pid_t)vm_get(vm, record, VM_OS_THREAD_ID);
        thread.os_state = target_number(vm->target, record + vm->runtime.unexported.os_thread_state, 4);
        thread.name = vm_thread_name(vm, thread.address);
    }
    return thread;
}

static const char *fallback_name(struct vm *vm, const struct java_thread *thread) {
    const char *cut = target_thread_name(vm->target, thread->target_id, snapshot_arena(vm));
    if (cut && (!thread->address || !string_equals(cut, "java")))
        return cut;
    return thread->address ? "VM internal thread" : "native thread";
}

const char *native_thread_name(struct vm *vm, pid_t target_id, pid_t inner_id) {
    struct java_thread thread =
        describe(vm, &(struct os_thread){.id = target_id, .inner_id = inner_id, .is_unstopped = true});
    return thread.name ? thread.name : fallback_name(vm, &thread);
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
        struct java_thread thread = describe(vm, os_thread);
        builder->frames.count = 0;
        if (os_thread->has_registers)
            builder_add_top_native_frames(builder, os_thread->id, &os_thread->registers);
        else
            thread.problem = "it is stuck in the kernel, so its registers are not known";
        thread.name = thread.name ? thread.name : fallback_name(vm, &thread);
        thread.stack = builder_share_stack(builder);
        VECTOR_PUSH(&builder->dump->threads, thread);
        faulted = has_faulted ? builder->dump->threads.count : faulted;
    }
    builder->dump->faulted = faulted ? &builder->dump->threads.items[faulted - 1] : NULL;
    map_free(&java_ids);
}

void native_threads_complete_names(struct vm *vm, struct thread_dump *dump) {
    REQUIRE(dump->memory == vm->snapshot.memory);
    unnamed_thread_list unnamed = {0};
    VECTOR_EACH (thread, &dump->threads) {
        if (thread->kind == THREAD_NATIVE && thread->address && !vm_thread_name(vm, thread->address))
            VECTOR_PUSH(&unnamed, thread);
    }
    vm_threads_name_the_rest(vm, &unnamed);
    VECTOR_FREE(&unnamed);
}

void native_threads_list_own(struct vm *vm, const struct thread_dump *dump, thread_list *out) {
    static const struct stack no_frames;
    REQUIRE(dump->memory == vm->snapshot.memory);
    struct map java_ids = {0}, java_vtables = {0};
    VECTOR_EACH (thread, &dump->threads) {
        if (thread->kind != THREAD_PLATFORM)
            break;
        map_put(&java_ids, thread->target_id, thread);
        map_put(&java_vtables, vm_word(vm, thread->address), thread);
    }
    unnamed_thread_list unnamed = {0};
    VECTOR_EACH (os_thread, &vm->target->threads) {
        if (map_get(&java_ids, os_thread->id))
            continue;
        struct java_thread found = describe(vm, os_thread);
        /* A Java thread that is starting or ending has a record, but is not in the JVM's list. */
        if (!found.address || map_get(&java_vtables, vm_word(vm, found.address)))
            continue;
        struct java_thread *thread = arena_copy(snapshot_arena(vm), &found, sizeof found);
        thread->stack = &no_frames;
        if (!thread->name) {
            thread->name = fallback_name(vm, thread);
            VECTOR_PUSH(&unnamed, thread);
        }
        VECTOR_PUSH(out, thread);
    }
    vm_threads_name_the_rest(vm, &unnamed);
    VECTOR_FREE(&unnamed);
    map_free(&java_ids);
    map_free(&java_vtables);
}
