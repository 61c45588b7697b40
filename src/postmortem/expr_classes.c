#include "postmortem/expr_classes.h"

#include "base/cstring.h"

#include <inttypes.h>

enum {
    MOST_NAMED_COPIES = 8
};

struct expr_class *view_class_of_klass(struct view *view, struct klass *klass) {
    struct view_class *known = map_get(&view->class_by_klass, klass->address);
    if (!known) {
        known = ARENA_NEW(&view->arena, struct view_class);
        *known = (struct view_class){.class.signature = VIEW_ASK(view, signature, klass), .klass = klass};
        map_put(&view->class_by_klass, klass->address, known);
    }
    return &known->class;
}

static uint64_t hash_signature(const char *signature) {
    return hash_bytes(signature, strlen(signature));
}

static void read_class_list(struct view *view) {
    if (view->has_class_list)
        return;
    view->has_class_list = true;
    VIEW_ASK(view, list_classes, &view->class_list);
    view->host.lacks_classes |= view->class_list.is_partial;
    VECTOR_EACH (loaded, &view->class_list.classes) {
        struct view_class *class = (struct view_class *)view_class_of_klass(view, loaded->klass);
        uint64_t hash = hash_signature(class->class.signature);
        class->loaded = loaded;
        class->same_hash = map_get(&view->class_by_signature_hash, hash);
        map_put(&view->class_by_signature_hash, hash, class);
    }
}

static struct expr_class *find_array_class(struct view *view, const char *signature) {
    klass_list klasses = {0};
    struct expr_class *found = NULL;
    view->host.lacks_classes |= !VIEW_ASK(view, list_array_classes, &klasses);
    for (size_t i = 0; i < klasses.count && !found; i++) {
        found = view_class_of_klass(view, klasses.items[i]);
        found = string_equals(found->signature, signature) ? found : NULL;
    }
    VECTOR_FREE(&klasses);
    return found;
}

static struct view_class *next_named(struct view_class *class, const char *signature) {
    while (class && !string_equals(class->class.signature, signature))
        class = class->same_hash;
    return class;
}

static struct error *refuse_copies(struct view *view, struct view_class *first) {
    const char *signature = first->class.signature;
    struct buffer copies = {0};
    int count = 0;
    for (struct view_class *each = first; each && count < MOST_NAMED_COPIES;
         each = next_named(each->same_hash, signature))
        buffer_printf(&copies, "%s@0x%" PRIx64 " (loader %u)", count++ ? ", " : "", VIEW_ASK(view, mirror, each->klass),
                      each->loaded->loader->number);
    struct error *error =
        error_new(ERROR_FAILED, "several loaders have a class %s; in place of its name, write one of %s",
                  first->klass->name, buffer_string(&copies));
    buffer_free(&copies);
    return error;
}

struct error *view_find_class(struct expr_host *host, const char *signature, struct expr_class *from,
                              struct expr_class **out) {
    struct view *view = view_of(host);
    if (*signature == '[') {
        *out = find_array_class(view, signature);
        return NULL;
    }
    read_class_list(view);
    struct view_class *first =
        next_named(map_get(&view->class_by_signature_hash, hash_signature(signature)), signature);
    *out = first ? &first->class : NULL;
    if (!first || !next_named(first->same_hash, signature))
        return NULL;
    /* A loader that has defined a class gets its own. Failing that, it asks its parent. */
    const struct loaded_class *user = from ? ((struct view_class *)from)->loaded : NULL;
    const struct class_loader *loader = user ? user->loader : NULL;
    for (size_t steps = 0; loader && steps < view->class_list.loaders.count; loader = loader->parent, steps++) {
        for (struct view_class *each = first; each; each = next_named(each->same_hash, signature)) {
            if (each->loaded->loader == loader) {
                *out = &each->class;
                return NULL;
            }
        }
    }
    return refuse_copies(view, first);
}

struct error *view_each_class(struct expr_host *host, void (*visit)(void *context, const char *signature),
                              void *context) {
    struct view *view = view_of(host);
    read_class_list(view);
    view->searches++;
    VECTOR_EACH (loaded, &view->class_list.classes)
        visit(context, view_class_of_klass(view, loaded->klass)->signature);
    return NULL;
}

struct error *view_is_initialized(struct expr_host *host, struct expr_class *class, bool *out) {
    read_class_list(view_of(host));
    const struct loaded_class *loaded = ((struct view_class *)class)->loaded;
    *out = loaded && !string_equals(loaded->state, "loaded") && !string_equals(loaded->state, "linked");
    return NULL;
}

static bool describe_header(struct view *view, struct expr_class *class) {
    klass_list interfaces = {0};
    bool is_whole = VIEW_ASK(view, describe, klass_behind(class), &class->access, &interfaces);
    class->interfaces = arena_allocate(&view->arena, interfaces.count, sizeof *class->interfaces);
    class->interface_count = 0;
    VECTOR_EACH (interface, &interfaces)
        class->interfaces[class->interface_count++] = view_class_of_klass(view, *interface);
    VECTOR_FREE(&interfaces);
    return is_whole;
}

struct error *view_describe(struct expr_host *host, struct expr_class *class, enum expr_part part UNUSED) {
    struct view *view = view_of(host);
    struct klass *klass = klass_behind(class);
    if (((struct view_class *)class)->is_described)
        return NULL;
    if (klass->is_array || !describe_header(view, class))
        return error_new(ERROR_CORRUPT, "the class %s is damaged", klass->name);
    objects_read_fields(view->objects, klass);
    class->super = klass->super ? view_class_of_klass(view, klass->super) : NULL;
    class->fields = arena_allocate(&view->arena, klass->field_count, sizeof *class->fields);
    for (const struct java_field *field = klass->fields; field < klass->fields + klass->field_count; field++)
        if (!field->is_injected && *field->signature && strchr("ZBCSIJFDL[", *field->signature))
            class->fields[class->field_count++] = (struct expr_member){.name = field->name,
                                                                       .signature = field->signature,
                                                                       .access = field->access,
                                                                       .holder = class,
                                                                       .id = (uintptr_t)field};
    ((struct view_class *)class)->is_described = true;
    return NULL;
}
