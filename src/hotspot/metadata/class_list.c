#include "hotspot/metadata/class_list.h"

#include "hotspot/heap/object.h"
#include "hotspot/heap/vm_objects.h"
#include "model/class_list_builder.h"

/* NULL for a class that is still being parsed, or whose definition failed. */
static const char *read_state(struct vm *vm, uint64_t klass) {
    uint64_t state = vm_get(vm, klass, VM_KLASS_INIT_STATE) & UINT8_MAX;
    if (state == vm_constant(vm, VM_KLASS_STATE_ALLOCATED))
        return NULL;
    if (state == vm_constant(vm, VM_KLASS_STATE_INITIALIZATION_ERROR))
        return "failed";
    if (state == vm_constant(vm, VM_KLASS_STATE_FULLY_INITIALIZED))
        return "initialized";
    if (state == vm_constant(vm, VM_KLASS_STATE_BEING_INITIALIZED))
        return "initializing";
    return state == vm_constant(vm, VM_KLASS_STATE_LINKED) ? "linked" : "loaded";
}

/* Redefining a class leaves a twin behind, which holds the old code and a pool that names the real class. */
static bool is_old_version(struct vm *vm, uint64_t klass) {
    uint64_t holder = vm_get(vm, vm_get(vm, klass, VM_KLASS_CONSTANTS), VM_POOL_HOLDER);
    return holder && holder != klass;
}

static bool is_interface(struct vm *vm, const struct klass *klass) {
    return vm_get(vm, klass->address, VM_KLASS_ACCESS_FLAGS) & ACC_INTERFACE;
}

static bool is_hidden(struct vm *vm, const struct klass *klass) {
    if (!vm->runtime.has.anonymous_bit_in_class)
        return strchr(klass->name, '/');
    uint64_t flags = klass->address + vm_offset(vm, VM_KLASS_MINOR_VERSION) - MISC_FLAGS_BEFORE_MINOR_VERSION;
    return target_number(vm->target, flags, 2) & MISC_IS_ANONYMOUS;
}

static void add_class(struct vm *vm, struct class_list_builder *builder, struct klass *klass) {
    uint64_t faults = vm->target->fault_count;
    const char *state = read_state(vm, klass->address);
    builder->list->is_partial |= faults != vm->target->fault_count;
    if (!state || is_old_version(vm, klass->address))
        return;
    uint64_t data = vm_get(vm, klass->address, VM_KLASS_CLASS_LOADER_DATA);
    struct loaded_class loaded = {
        .klass = klass, .state = state, .is_interface = is_interface(vm, klass), .is_hidden = is_hidden(vm, klass)};
    if (class_list_add(builder, loaded, vm_get_object(vm, data, VM_LOADER_DATA_CLASS_LOADER)))
        klass_read_module(vm, klass);
}

void class_list_read(struct vm *vm, const char *pattern, struct class_list *out) {
    REQUIRE(vm_is_paused(vm));
    struct vm_objects objects = vm_objects_of(vm);
    struct class_list_builder builder;
    class_list_begin(&builder, &objects.objects, vm->snapshot.memory, pattern, vm->warnings, out);
    klass_list klasses = {0};
    out->is_partial = !klasses_read(vm, &klasses);
    uint64_t faults = vm->target->fault_count;
    VECTOR_EACH (klass, &klasses) {
        if (!(*klass)->is_array)
            add_class(vm, &builder, *klass);
    }
    class_list_end(&builder);
    if (faults != vm->target->fault_count)
        warn_partial(vm->warnings, "some facts about classes and loaders cannot be read, and are missing");
    VECTOR_FREE(&klasses);
}

static const char *internal_name(struct vm *vm, const struct klass *klass) {
    return klass ? symbol_text(vm, vm_get(vm, klass->address, VM_KLASS_NAME)) : NULL;
}

void class_list_read_hierarchy(struct vm *vm, struct hierarchy *out) {
    REQUIRE(vm_is_paused(vm));
    word_list addresses = {0};
    klasses_list(vm, &addresses);
    VECTOR_EACH (address, &addresses) {
        const struct klass *klass = klass_at(vm, *address);
        const char *name = klass && !klass->is_array ? internal_name(vm, klass) : NULL;
        if (name)
            hierarchy_add(out, name, internal_name(vm, klass->super), is_interface(vm, klass));
    }
    VECTOR_FREE(&addresses);
}
