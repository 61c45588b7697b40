#include "hotspot/runtime/settings.h"

#include "hotspot/heap/java_maps.h"

enum {
    MOST_ARGUMENTS = 100000,
    DEEPEST_DEFAULTS = 100
};

const char *vm_java_command(struct vm *vm) {
    return vm_c_string(vm, vm_static(vm, VM_ARGUMENTS_JAVA_COMMAND));
}

static int compare_properties(const void *a, const void *b) {
    return strcmp(((const struct property *)a)->name, ((const struct property *)b)->name);
}

/* Properties can hold any object, though they should not. */
static const char *text_of(struct vm *vm, uint64_t object) {
    const char *text = object_string(vm, object);
    const struct klass *klass = text ? NULL : object_klass(vm, object);
    return klass ? arena_printf(snapshot_arena(vm), "(a %s)", klass->name) : text;
}

/* Adds those whose names are not among the sorted ones that are there already. */
static bool add_properties(struct vm *vm, uint64_t properties, property_list *out) {
    /* Up to 8 Properties is just a Hashtable; later it keeps a ConcurrentHashMap. */
    uint64_t map = object_get(vm, properties, "java.util.Properties.map");
    word_list entries = {0};
    bool is_whole = java_map_entries(vm, map ? map : properties, &entries);
    size_t earlier = out->count;
    VECTOR_EACH (entry, &entries) {
        struct property property = {text_of(vm, object_get(vm, *entry, "key")),
                                    text_of(vm, object_get(vm, *entry, map ? "val" : "value"))};
        is_whole &= property.name && property.value;
        if (property.name && property.value &&
            !(earlier && bsearch(&property, out->items, earlier, sizeof property, compare_properties)))
            VECTOR_PUSH(out, property);
    }
    VECTOR_FREE(&entries);
    VECTOR_SORT(out, compare_properties);
    return is_whole;
}

void vm_read_properties(struct vm *vm, property_list *out) {
    REQUIRE(vm_is_paused(vm));
    struct klass *system = klass_at(vm, vm_static(vm, VM_SYSTEM_KLASS));
    uint64_t properties = klass_get_static(vm, system, "props");
    bool is_whole = properties;
    for (int depth = 0; properties && depth < DEEPEST_DEFAULTS; depth++) {
        is_whole &= add_properties(vm, properties, out);
        properties = object_get(vm, properties, "java.util.Properties.defaults");
    }
    if (!is_whole || properties)
        warn_partial(vm->warnings, "some system properties cannot be read");
}

void vm_read_settings(struct vm *vm, struct jvm_settings *out) {
    REQUIRE(vm_is_paused(vm));
    *out = (struct jvm_settings){.memory = shared_arena_hold(vm->snapshot.memory),
                                 .command = vm_java_command(vm),
                                 .collections = vm_get(vm, collected_heap(vm), VM_HEAP_TOTAL_COLLECTIONS)};
    out->initial_heap_bytes = vm->salvage ? 0 : vm_flag_number(vm, XX_INITIAL_HEAP_SIZE);
    out->maximum_heap_bytes = vm_flag_number(vm, XX_MAX_HEAP_SIZE);
    out->object_alignment = vm_flag_number(vm, XX_OBJECT_ALIGNMENT_IN_BYTES);
    out->has_compressed_oops = vm->runtime.oops.is_on;
    out->has_compressed_class_pointers = vm->runtime.klasses.is_on;
    out->has_compact_headers = vm->runtime.compact_klass_shift;
    /* Most releases of Shenandoah leave the count at 0. */
    out->counts_collections = out->collections || vm->runtime.collector != &shenandoah_collector;
    uint64_t faults = vm->target->fault_count;
    uint64_t arguments = vm_static(vm, VM_ARGUMENTS_JVM_ARGS_ARRAY), count = vm_static(vm, VM_ARGUMENTS_NUM_JVM_ARGS);
    for (uint64_t i = 0; i < MIN_OF(count, MOST_ARGUMENTS); i++) {
        const char *argument = vm_c_string(vm, vm_word(vm, arguments + i * 8));
        if (argument)
            VECTOR_PUSH(&out->arguments, argument);
    }
    VECTOR_EACH (flag, &vm->runtime.flags) {
        if (flag->origin)
            VECTOR_PUSH(&out->flags, {flag->name, flag->type, flag->origin, vm_flag_value(vm, flag)});
    }
    vm->runtime.collector->list_spaces(vm, &out->spaces);
    if (faults != vm->target->fault_count)
        warn_partial(vm->warnings, "some of the JVM's arguments, flags or heap figures are not in the target's memory");
    if (vm->snapshot.is_collecting)
        warn_partial(vm->warnings,
                     "the JVM was moving objects in a garbage collection: properties and heap use may be wrong");
}
