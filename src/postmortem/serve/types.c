/* The types that a debugger can name. */
#include "base/cstring.h"
#include "hotspot/metadata/class_files/rebuilt_class.h"
#include "hotspot/metadata/class_list.h"
#include "hotspot/metadata/klass_facts.h"
#include "postmortem/serve/backend.h"

static enum jdwp_tag tag_of_instances(const struct klass *klass) {
    static const struct {
        const char *name;
        enum jdwp_tag tag;
    } special[] = {{"java.lang.String", JDWP_TAG_STRING},
                   {"java.lang.Thread", JDWP_TAG_THREAD},
                   {"java.lang.ThreadGroup", JDWP_TAG_THREAD_GROUP},
                   {"java.lang.ClassLoader", JDWP_TAG_CLASS_LOADER},
                   {"java.lang.Class", JDWP_TAG_CLASS_OBJECT}};
    for (size_t i = 0; i < COUNT_OF(special); i++) {
        if (klass_is_a(klass, special[i].name))
            return special[i].tag;
    }
    return klass->is_array ? JDWP_TAG_ARRAY : JDWP_TAG_OBJECT;
}

static struct served_type *add(struct postmortem *server, struct served_type type) {
    struct served_type *kept = arena_copy(snapshot_arena(server->vm), &type, sizeof type);
    map_put(&server->type_by_id, type.id, kept);
    return kept;
}

struct served_type *type_of_klass(struct postmortem *server, struct klass *klass) {
    struct vm *vm = server->vm;
    struct served_type *known = map_get(&server->type_by_id, klass->address);
    if (known)
        return known;
    uint64_t mirror = klass_mirror(vm, klass);
    bool is_interface = !klass->is_array && vm_get(vm, klass->address, VM_KLASS_ACCESS_FLAGS) & ACC_INTERFACE;
    return add(server, (struct served_type){.id = klass->address,
                                            .klass = klass,
                                            .tag = klass->is_array ? JDWP_TYPE_TAG_ARRAY
                                                   : is_interface  ? JDWP_TYPE_TAG_INTERFACE
                                                                   : JDWP_TYPE_TAG_CLASS,
                                            .value_tag = tag_of_instances(klass),
                                            .signature = klass_signature(vm, klass),
                                            .mirror = mirror,
                                            .loader = object_get(vm, mirror, "java.lang.Class.classLoader")});
}

struct served_type *type_of_mirror(struct postmortem *server, uint64_t mirror) {
    struct vm *vm = server->vm;
    struct klass *klass = object_mirrored_klass(vm, mirror);
    if (klass)
        return type_of_klass(server, klass);
    struct served_type *known = map_get(&server->type_by_id, mirror);
    if (known || !mirror || vm_word(vm, mirror + vm_static(vm, VM_MIRROR_KLASS_OFFSET)))
        return known;
    /* A primitive type is known by its array class, which only void lacks. */
    const struct klass *array = klass_at(vm, vm_word(vm, mirror + vm_static(vm, VM_MIRROR_ARRAY_KLASS_OFFSET)));
    return add(server, (struct served_type){.id = mirror,
                                            .tag = JDWP_TYPE_TAG_CLASS,
                                            .signature = array ? array->name + 1 : "V",
                                            .mirror = mirror});
}

void write_type(struct buffer *out, const struct served_type *type) {
    jdwp_write_byte(out, type->tag);
    jdwp_write_id(out, type->id);
}

static int32_t status_of(const char *state) {
    return (string_equals(state, "loaded") ? 0 : JDWP_CLASS_VERIFIED | JDWP_CLASS_PREPARED) |
           (string_equals(state, "initialized") ? JDWP_CLASS_INITIALIZED : 0) |
           (string_equals(state, "failed") ? JDWP_CLASS_ERROR : 0);
}

void types_read(struct postmortem *server) {
    struct class_list list;
    class_list_read(server->vm, NULL, &list);
    VECTOR_EACH (loaded, &list.classes) {
        struct served_type *type = type_of_klass(server, loaded->klass);
        type->status = status_of(loaded->state);
        VECTOR_PUSH(&server->types, type);
        if (!type->loader && type->value_tag == JDWP_TAG_STRING)
            server->string_klass = loaded->klass;
    }
    class_list_free(&list);
    VECTOR_EACH (shape, &server->heap->shapes) {
        if ((*shape)->klass->is_array)
            VECTOR_PUSH(&server->types, type_of_klass(server, (*shape)->klass));
    }
}

void types_free(struct postmortem *server) {
    MAP_EACH (entry, &server->type_by_id)
        rebuilt_class_free(((struct served_type *)entry->value)->rebuilt);
    map_free(&server->type_by_id);
    VECTOR_FREE(&server->types);
}
