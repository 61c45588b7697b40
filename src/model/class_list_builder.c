#include "model/class_list_builder.h"

#include "model/value_operations.h"

#include <fnmatch.h>

enum {
    DEEPEST_DELEGATION = 1000
};

static struct class_loader *find_loader(struct class_list_builder *builder, uint64_t object, int depth) {
    struct objects *objects = builder->objects;
    struct class_loader *loader = map_get(&builder->loader_by_object, object);
    if (loader)
        return loader;
    loader = ARENA_NEW(&builder->list->memory->arena, struct class_loader);
    map_put(&builder->loader_by_object, object, loader);
    loader->object = object;
    if (object) {
        const struct klass *klass = objects_class_of(objects, object);
        if (!klass)
            warn_partial(builder->warnings, "a class loader cannot be read; its name and parent are missing");
        loader->class_name = klass ? klass->name : "unknown";
        loader->name = objects_string(objects, objects_get(objects, object, "java.lang.ClassLoader.name"));
        if (klass && depth < DEEPEST_DELEGATION)
            loader->parent =
                find_loader(builder, objects_get(objects, object, "java.lang.ClassLoader.parent"), depth + 1);
    }
    loader->number = builder->list->loaders.count;
    VECTOR_PUSH(&builder->list->loaders, loader);
    return loader;
}

static const char *read_source(struct class_list_builder *builder, const struct klass *klass) {
    struct objects *objects = builder->objects;
    uint64_t domain = objects->values->protection_domain(objects, klass);
    uint64_t source = objects_get(objects, domain, "java.security.ProtectionDomain.codesource");
    uint64_t url = objects_get(objects, source, "java.security.CodeSource.location");
    char *text = map_get(&builder->source_by_url, url);
    if (text || !url)
        return text;
    const char *protocol = objects_string(objects, objects_get(objects, url, "java.net.URL.protocol"));
    const char *host = objects_string(objects, objects_get(objects, url, "java.net.URL.host"));
    const char *path = objects_string(objects, objects_get(objects, url, "java.net.URL.path"));
    if (!protocol || !path)
        return NULL;
    const char *authority =
        host && *host ? objects_string(objects, objects_get(objects, url, "java.net.URL.authority")) : NULL;
    text = arena_printf(&builder->list->memory->arena, "%s:%s%s%s", protocol, authority ? "//" : "",
                        authority ? authority : "", path);
    map_put(&builder->source_by_url, url, text);
    return text;
}

static void tell_loaders_apart(struct class_list_builder *builder) {
    struct map first_by_names = {0};
    VECTOR_EACH (each, &builder->list->loaders) {
        struct class_loader *loader = *each;
        loader->application = loader_read_application(builder->objects, loader->object);
        loader->state = loader_read_state(builder->objects, loader->object);
        if (!loader->example)
            continue;
        loader->source = read_source(builder, loader->example);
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

void class_list_begin(struct class_list_builder *builder, struct objects *objects, struct shared_arena *memory,
                      const char *pattern, struct warnings *warnings, struct class_list *out) {
    *out = (struct class_list){.memory = shared_arena_hold(memory)};
    *builder = (struct class_list_builder){.objects = objects, .pattern = pattern, .warnings = warnings, .list = out};
    find_loader(builder, 0, 0);
}

bool class_list_add(struct class_list_builder *builder, struct loaded_class loaded, uint64_t loader_object) {
    const struct klass *klass = loaded.klass;
    struct class_loader *loader = loaded.loader = find_loader(builder, loader_object, 0);
    loader->class_count++;
    if (loader->object && !strchr(klass->name, '/') &&
        (!loader->example || strcmp(klass->name, loader->example->name) < 0))
        loader->example = klass;
    if (builder->pattern && fnmatch(builder->pattern, klass->name, 0) != 0)
        return false;
    loaded.source = read_source(builder, klass);
    VECTOR_PUSH(&builder->list->classes, loaded);
    return true;
}

void class_list_end(struct class_list_builder *builder) {
    tell_loaders_apart(builder);
    VECTOR_SORT(&builder->list->classes, compare_classes);
    map_free(&builder->loader_by_object);
    map_free(&builder->source_by_url);
}
