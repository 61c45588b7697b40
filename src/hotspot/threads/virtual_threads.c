#include "hotspot/threads/virtual_threads.h"

#include "base/loop_guard.h"
#include "hotspot/heap/java_maps.h"
#include "hotspot/heap/vm_objects.h"

enum {
    MANY_THREADS = 1000
};

bool virtual_thread_is(struct vm *vm, uint64_t thread) {
    struct klass *klass = object_klass(vm, thread);
    return klass && klass_field(vm, klass, "java.lang.VirtualThread.cont");
}

void virtual_threads_prepare(struct vm *vm) {
    if (!vm->runtime.thread_containers && vm_has(vm, VM_THREAD_VTHREAD))
        vm->runtime.thread_containers = klasses_find_boot(vm, "jdk/internal/vm/ThreadContainers");
}

uint64_t virtual_thread_on(struct vm *vm, const struct platform_thread *carrier) {
    if (!vm_has(vm, VM_THREAD_VTHREAD))
        return 0;
    uint64_t thread = vm_get_object(vm, carrier->address, VM_THREAD_VTHREAD);
    if (thread != carrier->object && virtual_thread_is(vm, thread))
        return thread;
    /* A thread that is being mounted or unmounted has frames on its carrier without being its current thread. */
    uint64_t continuation = object_get(vm, carrier->object, "java.lang.Thread.cont");
    thread = object_get(vm, object_get(vm, continuation, "target"), "val$vthread");
    return virtual_thread_is(vm, thread) ? thread : 0;
}

void virtual_threads_find_mounted(struct vm *vm, const platform_thread_list *carriers, word_list *out) {
    VECTOR_EACH (carrier, carriers) {
        uint64_t thread = virtual_thread_on(vm, carrier);
        if (thread)
            VECTOR_PUSH(out, thread);
    }
}

/* Executors, scopes and the shared containers of pools each keep their threads in a set of their own. */
static bool add_container(struct vm *vm, uint64_t container, word_list *out) {
    uint64_t flock = object_get(vm, container, "flock");
    uint64_t holder = flock ? flock : container;
    uint64_t set = object_get(vm, holder, "threads");
    return (!container || object_klass(vm, container)) &&
           java_key_set_members(vm, set ? set : object_get(vm, holder, "virtualThreads"), out);
}

static bool add_scopes_of(struct vm *vm, uint64_t thread, word_list *out) {
    bool is_whole = true;
    uint64_t scope = object_get(vm, thread, "java.lang.Thread.headStackableScopes");
    for (struct loop_guard guard = {0}; loop_guard_admits(&guard, scope);) {
        is_whole &= add_container(vm, scope, out);
        scope = object_get(vm, scope, "jdk.internal.vm.StackableScope.previous");
    }
    return is_whole && !scope;
}

static bool add_registered_containers(struct vm *vm, struct klass *containers, word_list *out) {
    word_list references = {0};
    bool is_whole = java_key_set_members(vm, klass_get_static(vm, containers, "CONTAINER_REGISTRY"), &references);
    VECTOR_EACH (reference, &references)
        is_whole &= add_container(vm, object_get(vm, *reference, "java.lang.ref.Reference.referent"), out);
    VECTOR_FREE(&references);
    return is_whole;
}

/* The value of a LongAdder. */
static int64_t sum_of(struct vm *vm, uint64_t adder) {
    uint64_t sum = object_get(vm, adder, "base");
    struct java_array cells = object_as_array(vm, object_get(vm, adder, "cells"));
    for (uint32_t i = 0; i < MIN_OF(cells.length, 4096); i++)
        sum += object_get(vm, object_load(vm, cells.elements + (uint64_t)i * cells.element_size), "value");
    return (int64_t)sum;
}

static bool add_root_container(struct vm *vm, struct klass *containers, word_list *out, bool *has_untracked) {
    uint64_t root = klass_get_static(vm, containers, "ROOT_CONTAINER");
    struct klass *klass = object_klass(vm, root);
    *has_untracked = sum_of(vm, klass_get_static(vm, klass, "VTHREAD_COUNT")) > 0;
    return (klass || !root) && java_key_set_members(vm, klass_get_static(vm, klass, "VTHREADS"), out);
}

/* A scope is known only to the thread that opened it, and each thread in it can open more. */
static bool add_scopes(struct vm *vm, const platform_thread_list *carriers, word_list *threads) {
    bool is_whole = true;
    word_list forked = {0};
    VECTOR_EACH (carrier, carriers)
        is_whole &= add_scopes_of(vm, carrier->object, &forked);
    VECTOR_EACH (thread, threads)
        is_whole &= add_scopes_of(vm, *thread, &forked);
    struct map seen = {0};
    for (size_t i = 0; i < forked.count; i++) {
        uint64_t thread = forked.items[i];
        if (map_get(&seen, thread))
            continue;
        map_put(&seen, thread, threads);
        VECTOR_PUSH(threads, thread);
        is_whole &= add_scopes_of(vm, thread, &forked);
    }
    if (forked.count)
        words_make_set(threads);
    map_free(&seen);
    VECTOR_FREE(&forked);
    return is_whole;
}

bool virtual_threads_find_tracked(struct vm *vm, const platform_thread_list *carriers, word_list *out) {
    virtual_threads_prepare(vm);
    struct klass *containers = klass_at(vm, vm->runtime.thread_containers);
    if (!containers)
        return false; /* Starting the first virtual thread loads it. */
    bool is_whole = object_klass(vm, klass_mirror(vm, containers));
    bool has_untracked;
    is_whole &= add_root_container(vm, containers, out, &has_untracked);
    is_whole &= add_registered_containers(vm, containers, out);
    words_make_set(out);
    /* Looking for scopes reads every thread once more, and most programs have none. */
    if (out->count < MANY_THREADS || klasses_find_boot(vm, "jdk/internal/misc/ThreadFlock"))
        is_whole &= add_scopes(vm, carriers, out);
    if (!is_whole)
        warn_partial(vm->warnings, "the JVM's lists of virtual threads cannot all be read; some may be missing");
    return has_untracked;
}

enum thread_status virtual_thread_status(struct vm *vm, struct virtual_states *states, uint64_t thread,
                                         struct klass *klass) {
    struct vm_objects objects = vm_objects_of(vm);
    return virtual_thread_read_status(&objects.objects, states, thread, klass);
}
