/* Finding the threads again. Their objects also prove how class pointers and references are compressed. */
#include "hotspot/heap/object.h"
#include "hotspot/salvage/private.h"

enum {
    LARGEST_KLASS_SHIFT = 10,
    LARGEST_OOP_SHIFT = 8
};

static uint64_t object_of(struct vm *vm, uint64_t thread) {
    return vm_get_object(vm, thread, VM_THREAD_OBJECT);
}

static const char *name_of(struct vm *vm, uint64_t thread) {
    return object_string(vm, object_get(vm, object_of(vm, thread), "java.lang.Thread.name"));
}

/* A Thread points back to its JavaThread for as long as that lives. */
static void find_threads(struct vm *vm) {
    VECTOR_EACH (each, &vm->salvage->objects) {
        uint64_t base = vm_get(vm, *each, VM_THREAD_STACK_BASE);
        if (base && base % PAGE_BYTES == 0 && object_get(vm, object_of(vm, *each), "java.lang.Thread.eetop") == *each)
            VECTOR_PUSH(&vm->salvage->threads, *each);
    }
}

/* The header of a mirror stands for java.lang.Class, which gives a base for each shift. Only one finds threads. */
static bool find_klass_compression(struct vm *vm, const struct klass *arrays) {
    uint64_t mirror = klass_mirror(vm, arrays), wide = klasses_find_boot(vm, "java/lang/Class");
    unsigned header_size = klass_array_header_size(arrays);
    vm->runtime.klasses.is_on = vm_word(vm, mirror + 8) != wide || header_size <= 16;
    for (int is_compact = 0; is_compact <= vm_has(vm, VM_MARK_KLASS_SHIFT); is_compact++) {
        vm->runtime.compact_klass_shift = is_compact ? vm_constant(vm, VM_MARK_KLASS_SHIFT) % 64 : 0;
        uint64_t narrow = is_compact ? vm_word(vm, mirror) >> vm->runtime.compact_klass_shift
                                     : target_number(vm->target, mirror + 8, 4);
        for (unsigned shift = 0; shift <= LARGEST_KLASS_SHIFT && narrow; shift++) {
            vm->runtime.klasses.shift = shift;
            vm->runtime.klasses.base = wide - (narrow << shift);
            if (!vm->runtime.klasses.is_on || vm->runtime.klasses.base % PAGE_BYTES == 0)
                find_threads(vm);
            if (vm->salvage->threads.count)
                return true;
        }
    }
    return false;
}

static bool threads_have_names(struct vm *vm) {
    size_t count = 0;
    VECTOR_EACH (thread, &vm->salvage->threads)
        count += name_of(vm, *thread) != NULL;
    return count > vm->salvage->threads.count / 2;
}

/* The VM holds a class's loader as a plain address, and the class's mirror holds it compressed. */
static bool find_oop_compression(struct vm *vm) {
    word_list classes = {0};
    klasses_list(vm, &classes);
    uint64_t wide = 0, narrow = 0;
    for (size_t i = 0; i < classes.count && !(wide && narrow); i++) {
        const struct klass *klass = klass_at(vm, classes.items[i]);
        uint64_t data = vm_get(vm, classes.items[i], VM_KLASS_CLASS_LOADER_DATA);
        wide = vm_get_object(vm, data, VM_LOADER_DATA_CLASS_LOADER);
        narrow = klass ? object_get(vm, klass_mirror(vm, klass), "java.lang.Class.classLoader") : 0;
    }
    VECTOR_FREE(&classes);
    for (unsigned shift = 0; shift <= LARGEST_OOP_SHIFT; shift++) {
        vm->runtime.oops.shift = shift;
        vm->runtime.oops.base = wide - (narrow << shift);
        if (vm->runtime.oops.base % PAGE_BYTES == 0 && threads_have_names(vm))
            return true;
    }
    return false;
}

static bool has_compiler(struct vm *vm) {
    VECTOR_EACH (thread, &vm->salvage->threads) {
        const char *name = name_of(vm, *thread);
        if (name && strstr(name, " CompilerThread"))
            return true;
    }
    return false;
}

static void list_by_links(struct vm *vm, const word_list *threads) {
    struct map followers = {0};
    VECTOR_EACH (thread, threads)
        map_put(&followers, vm_get(vm, *thread, VM_THREAD_NEXT), thread);
    VECTOR_EACH (thread, threads) {
        if (!map_get(&followers, *thread))
            salvage_set_static(vm, VM_NEWEST_THREAD, *thread);
    }
    map_free(&followers);
}

/* The JVM lists them as they were started, which is nearly the order of their ids. */
static void list_by_age(struct vm *vm, word_list *threads) {
    VECTOR(struct { uint64_t id, thread; }) sorted = {0};
    VECTOR_EACH (thread, threads)
        VECTOR_PUSH(&sorted, {object_get(vm, object_of(vm, *thread), "java.lang.Thread.tid"), *thread});
    VECTOR_SORT(&sorted, words_compare_first);
    for (size_t i = 0; i < sorted.count; i++)
        threads->items[i] = sorted.items[i].thread;
    VECTOR_FREE(&sorted);
    uint64_t list = salvage_allocate(vm, vm_size_of(vm, VM_THREADS_LIST));
    salvage_set(vm, list, VM_THREADS_LIST_LENGTH, threads->count);
    salvage_set(vm, list, VM_THREADS_LIST_THREADS, salvage_make_array(vm, threads));
    salvage_set_static(vm, VM_THREADS, list);
}

const char *salvage_threads(struct vm *vm) {
    const struct klass *arrays = klass_at(vm, vm_get(vm, vm->runtime.object_klass, VM_KLASS_ARRAY_KLASSES));
    if (!arrays || !find_klass_compression(vm, arrays))
        return "its threads";
    vm->runtime.oops.is_on = klass_array_element_shift(arrays) == 2;
    vm_set_object_layout(vm);
    if (vm->runtime.oops.is_on && !find_oop_compression(vm))
        return "the way that it compresses references";
    if (vm_has(vm, VM_THREADS))
        list_by_age(vm, &vm->salvage->threads);
    else
        list_by_links(vm, &vm->salvage->threads);
    salvage_set_flag(vm, XX_USE_COMPILER, has_compiler(vm));
    salvage_set_flag(vm, XX_USE_INTERPRETER, true);
    /* Without biased locking no object has a bias, so assuming it does no harm. */
    salvage_set_flag(vm, XX_USE_BIASED_LOCKING, vm_has(vm, VM_MARK_BIASED_LOCK_ALIGNMENT));
    salvage_set_flag(vm, XX_USE_OBJECT_MONITOR_TABLE,
                     vm->runtime.compact_klass_shift || vm->runtime.has.monitor_table_by_default);
    return NULL;
}
