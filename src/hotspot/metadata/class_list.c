#include "hotspot/metadata/class_list.h"

#include "hotspot/heap/object.h"
#include "hotspot/heap/vm_objects.h"

#include <fnmatch.h>

enum {
    DEEPEST_DELEGATION = 1000
};

struct reader {
    struct vm *vm;
    struct class_list *list;
    struct map loader_by_object, source_by_url;
};

static struct class_loader *find_loader(struct reader *reader, uint64_t object, int depth) {
    struct vm *vm = reader->vm;
    struct class_loader *loader = map_get(&reader->loader_by_object, object);
    if (loader)
        return loader;
    loader = ARENA_NEW(snapshot_arena(vm), struct class_loader);
    map_put(&reader->loader_by_object, object, loader);
    loader->object = object;
    if (object) {
        const struct klass *klass = object_klass(vm, object);
        if (!klass)
            warn_partial(vm->warnings, "a class loader cannot be read; its name and parent are missing");
        loader->class_name = klass ? klass->name : "unknown";
        if (vm->runtime.has.modules)
            loader->name = object_string(vm, object_get(vm, object, "java.lang.ClassLoader.name"));
        if (klass && depth < DEEPEST_DELEGATION)
            loader->parent = find_loader(reader, object_get(vm, object, "java.lang.ClassLoader.parent"), depth + 1);
    }
    loader->number = reader->list->loaders.count;
    VECTOR_PUSH(&reader->list->loaders, loader);
    return loader;
}

static const char *read_source(struct reader *reader, const struct klass *klass) {
    struct vm *vm = reader->vm;
    uint64_t mirror = klass_mirror(vm, klass);
    uint64_t domain = object_get(vm, mirror, "java.lang.Class.protection_domain");
    if (!domain)
        domain = object_get(vm, mirror, "java.lang.Class.protectionDomain");
    uint64_t source = object_get(vm, domain, "java.security.ProtectionDomain.codesource");
    uint64_t url = object_get(vm, source, "java.security.CodeSource.location");
    char *text = map_get(&reader->source_by_url, url);
    if (text || !url)
        return text;
    const char *protocol = object_string(vm, object_get(vm, url, "java.net.URL.protocol"));
    const char *host = object_string(vm, object_get(vm, url, "java.net.URL.host"));
    const char *path = object_string(vm, object_get(vm, url, "java.net.URL.path"));
    if (!protocol || !path)
        return NULL;
    const char *authority = host && *host ? object_string(vm, object_get(vm, url, "java.net.URL.authority")) : NULL;
    text = arena_printf(snapshot_arena(vm), "%s:%s%s%s", protocol, authority ? "//" : "", authority ? authority : "",
                        path);
    map_put(&reader->source_by_url, url, text);
    return text;
}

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

static void add_class(struct reader *reader, struct klass *klass, const char *pattern) {
    struct vm *vm = reader->vm;
    uint64_t faults = vm->target->fault_count;
    const char *state = read_state(vm, klass->address);
    reader->list->is_partial |= faults != vm->target->fault_count;
    if (!state || is_old_version(vm, klass->address))
        return;
    uint64_t data = vm_get(vm, klass->address, VM_KLASS_CLASS_LOADER_DATA);
    struct class_loader *loader = find_loader(reader, vm_get_object(vm, data, VM_LOADER_DATA_CLASS_LOADER), 0);
    loader->class_count++;
    if (loader->object && !strchr(klass->name, '/') &&
        (!loader->example || strcmp(klass->name, loader->example->name) < 0))
        loader->example = klass;
    if (pattern && fnmatch(pattern, klass->name, 0) != 0)
        return;
    klass_read_module(vm, klass);
    VECTOR_PUSH(&reader->list->classes, {
                                            .klass = klass,
                                            .loader = loader,
                                            .state = state,
                                            .source = read_source(reader, klass),
                                            .is_interface = is_interface(vm, klass),
                                            .is_hidden = is_hidden(vm, klass),
                                        });
}

static void tell_loaders_apart(struct reader *reader) {
    struct vm_objects objects = vm_objects_of(reader->vm);
    struct map first_by_names = {0};
    VECTOR_EACH (each, &reader->list->loaders) {
        struct class_loader *loader = *each;
        loader->application = loader_read_application(&objects.objects, loader->object);
        loader->state = loader_read_state(&objects.objects, loader->object);
        if (!loader->example)
            continue;
        loader->source = read_source(reader, loader->example);
        uint64_t key = hash_word(hash_bytes(loader->class_name, strlen(loader->class_name))) ^
                       hash_bytes(loader->example->name, strlen(loader->example->name));
        loader->twin = map_get(&first_by_names, key);
        if (!loader->twin)
            map_put(&first_by_names, key, loader);
    }
    map_free(&first_by_names);
}

static int compare_classes(const void *a, const void *b) {
    const struct loaded_class *first = a, *second = b;
    int order = COMPARE(first->loader->number, second->loader->number);
    order = order ? order : strcmp(first->klass->name, second->klass->name);
    return order ? order : COMPARE(first->klass->address, second->klass->address);
}

void class_list_read(struct vm *vm, const char *pattern, struct class_list *out) {
    REQUIRE(vm_is_paused(vm));
    *out = (struct class_list){.memory = shared_arena_hold(vm->snapshot.memory)};
    struct reader reader = {.vm = vm, .list = out};
    klass_list klasses = {0};
    out->is_partial = !klasses_read(vm, &klasses);
    uint64_t faults = vm->target->fault_count;
    find_loader(&reader, 0, 0);
    VECTOR_EACH (klass, &klasses) {
        if (!(*klass)->is_array)
            add_class(&reader, *klass, pattern);
    }
    tell_loaders_apart(&reader);
    if (faults != vm->target->fault_count)
        warn_partial(vm->warnings, "some facts about classes and loaders cannot be read, and are missing");
    VECTOR_SORT(&out->classes, compare_classes);
    VECTOR_FREE(&klasses);
    map_free(&reader.loader_by_object);
    map_free(&reader.source_by_url);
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
