/* The JVM's lists of its classes. */
#include "base/cstring.h"
#include "base/loop_guard.h"
#include "hotspot/metadata/klass.h"

enum {
    MOST_CLASSES = 1 << 22
};

/* Zeros end a list as its last link would. But a class is constructed, and so has a vtable, before any list has it. */
static bool is_wiped(struct vm *vm, uint64_t klass) {
    return !vm_word(vm, klass);
}

/* In 8 the loaders' lists are not exported, but every class hangs in the tree of subclasses, or from its element. */
bool klasses_list_by_hierarchy(struct vm *vm, word_list *out) {
    size_t first = out->count;
    struct map children = {0}, arrays = {0};
    bool is_whole = true;
    VECTOR_PUSH(out, vm->runtime.object_klass);
    for (size_t i = first; i < out->count && out->count <= MOST_CLASSES; i++) {
        uint64_t child = vm_get(vm, out->items[i], VM_KLASS_SUBKLASS);
        for (; child && !map_get(&children, child); child = vm_get(vm, child, VM_KLASS_NEXT_SIBLING)) {
            map_put(&children, child, out);
            VECTOR_PUSH(out, child);
        }
        bool is_array = (int32_t)vm_get(vm, out->items[i], VM_KLASS_LAYOUT_HELPER) < 0;
        /* An array class is met both ways, and so its children are met twice. */
        is_whole &= (!child || is_array) && !is_wiped(vm, out->items[i]);
        uint64_t array = vm_get(vm, out->items[i], is_array ? VM_KLASS_HIGHER_DIMENSION : VM_KLASS_ARRAY_KLASSES);
        if (array && !map_get(&arrays, array)) {
            map_put(&arrays, array, out);
            VECTOR_PUSH(out, array);
        }
    }
    map_free(&children);
    map_free(&arrays);
    return is_whole && out->count <= MOST_CLASSES;
}

static bool list_of_loader(struct vm *vm, uint64_t loader_data, word_list *out) {
    struct loop_guard guard = {0};
    /* The newest class of a running JVM may lie in a page that was cached before it was there. */
    if (vm->snapshot.orders_reads)
        target_order_reads(vm->target, loader_data, vm_get(vm, loader_data, VM_LOADER_DATA_KLASSES), PAGE_BYTES);
    for (uint64_t klass = vm_get(vm, loader_data, VM_LOADER_DATA_KLASSES); loop_guard_admits(&guard, klass);
         klass = vm_get(vm, klass, VM_KLASS_NEXT_LINK)) {
        /* Its loader lies beside its link.  */
        if (out->count > MOST_CLASSES || is_wiped(vm, klass) ||
            (vm->runtime.has.loader_before_listing && !vm_get(vm, klass, VM_KLASS_CLASS_LOADER_DATA)))
            return false;
        VECTOR_PUSH(out, klass);
    }
    return !guard.has_looped;
}

bool klasses_list(struct vm *vm, word_list *out) {
    uint64_t faults = vm->target->fault_count;
    bool is_whole = true;
    if (vm_has(vm, VM_LOADER_DATA_KLASSES)) {
        struct loop_guard guard = {0};
        for (uint64_t data = vm_static(vm, VM_FIRST_LOADER_DATA); loop_guard_admits(&guard, data);
             data = vm_get(vm, data, VM_LOADER_DATA_NEXT))
            is_whole &= list_of_loader(vm, data, out);
        is_whole &= !guard.has_looped;
    } else {
        is_whole = klasses_list_by_hierarchy(vm, out);
    }
    words_make_set(out);
    /* The lists run from the newest to the oldest, so one that ends early lacks Object. */
    return is_whole && faults == vm->target->fault_count && out->count &&
           bsearch(&vm->runtime.object_klass, out->items, out->count, sizeof *out->items, words_compare_first);
}

static bool is_being_defined(struct vm *vm, uint64_t klass) {
    return (uint8_t)vm_get(vm, klass, VM_KLASS_INIT_STATE) == vm_constant(vm, VM_KLASS_STATE_ALLOCATED);
}

/* Without the JVM's variables the loaders are known by their classes, so a lost class can hide a whole loader. */
static bool may_lack_loaders(struct vm *vm) {
    word_list addresses = {0};
    bool may_lack = vm->salvage && !klasses_list_by_hierarchy(vm, &addresses);
    VECTOR_FREE(&addresses);
    return may_lack;
}

bool klasses_read(struct vm *vm, klass_list *out) {
    REQUIRE(vm_is_paused(vm));
    word_list addresses = {0};
    bool is_whole = klasses_list(vm, &addresses) && !may_lack_loaders(vm);
    size_t unreadable = 0;
    if (vm->snapshot.orders_reads)
        target_forget_memory(vm->target); /* The same goes for their names and fields. */
    VECTOR_EACH (address, &addresses) {
        uint64_t faults = vm->target->fault_count;
        struct klass *klass = klass_at(vm, *address);
        if (klass)
            VECTOR_PUSH(out, klass);
        else
            unreadable += !is_being_defined(vm, *address) || faults != vm->target->fault_count;
    }
    VECTOR_FREE(&addresses);
    if (!is_whole)
        warn_partial(vm->warnings,
                     "the JVM's list of classes is damaged; some classes are missing, and so their objects");
    if (unreadable)
        warn_partial(vm->warnings, "%zu classes cannot be read, and are missing with their objects", unreadable);
    return is_whole && !unreadable;
}

uint64_t klasses_find_boot(struct vm *vm, const char *internal_name) {
    word_list candidates = {0};
    if (vm_has(vm, VM_LOADER_DATA_KLASSES))
        list_of_loader(vm, vm_get(vm, vm->runtime.object_klass, VM_KLASS_CLASS_LOADER_DATA), &candidates);
    else
        klasses_list_by_hierarchy(vm, &candidates);
    struct buffer name = {0};
    uint64_t found = 0;
    for (size_t i = 0; i < candidates.count && !found; i++) {
        name.length = 0;
        if (symbol_add_bytes(vm, vm_get(vm, candidates.items[i], VM_KLASS_NAME), &name) &&
            string_equals(buffer_string(&name), internal_name))
            found = candidates.items[i];
    }
    buffer_free(&name);
    VECTOR_FREE(&candidates);
    return found;
}
