#include "hotspot/heap/vm_values.h"

#include "hotspot/frames/frame_locals.h"
#include "hotspot/heap/vm_objects.h"
#include "hotspot/metadata/class_list.h"
#include "hotspot/metadata/klass_facts.h"

static struct local_value field(struct objects *objects, uint64_t object, const struct java_field *which) {
    return value_of_field(objects_vm(objects), object, which);
}

static bool length(struct objects *objects, uint64_t array, uint32_t *out) {
    struct java_array shape = object_as_array(objects_vm(objects), array);
    *out = shape.length;
    return shape.elements;
}

static struct local_value element(struct objects *objects, uint64_t array, uint32_t index, char type) {
    return value_of_element(objects_vm(objects), object_as_array(objects_vm(objects), array), index, type);
}

static bool add_string(struct objects *objects, struct local_value string, size_t enough, struct buffer *out) {
    return string.replaced ? replaced_add_string(objects_vm(objects), string.replaced, out)
                           : object_add_string(objects_vm(objects), string.bits, enough, out);
}

static bool has_lost(struct objects *objects, uint64_t address) {
    return target_has_lost(objects_vm(objects)->target, address);
}

static const char *signature(struct objects *objects, const struct klass *klass) {
    return klass_signature(objects_vm(objects), klass);
}

static uint64_t mirror(struct objects *objects, const struct klass *klass) {
    return klass_intact_mirror(objects_vm(objects), klass);
}

static uint64_t protection_domain(struct objects *objects, const struct klass *klass) {
    uint64_t object = klass_mirror(objects_vm(objects), klass);
    return objects_get(objects, object, "java.lang.Class.protection_domain")
               ?: objects_get(objects, object, "java.lang.Class.protectionDomain");
}

static bool describe(struct objects *objects, const struct klass *klass, uint32_t *access, klass_list *interfaces) {
    struct vm *vm = objects_vm(objects);
    word_list addresses = {0};
    bool is_whole = klass_list_interfaces(vm, klass->address, &addresses);
    VECTOR_EACH (address, &addresses) {
        struct klass *interface = klass_at(vm, *address);
        is_whole &= interface && !interface->is_array;
        if (is_whole)
            VECTOR_PUSH(interfaces, interface);
    }
    VECTOR_FREE(&addresses);
    *access = vm_get(vm, klass->address, VM_KLASS_ACCESS_FLAGS);
    return is_whole;
}

static void list_classes(struct objects *objects, struct class_list *out) {
    class_list_read(objects_vm(objects), NULL, out);
}

static bool list_array_classes(struct objects *objects, klass_list *out) {
    klass_list klasses = {0};
    bool is_whole = klasses_read(objects_vm(objects), &klasses);
    VECTOR_EACH (klass, &klasses) {
        if ((*klass)->is_array)
            VECTOR_PUSH(out, klass_general(*klass));
    }
    VECTOR_FREE(&klasses);
    return is_whole;
}

const struct value_operations vm_value_operations = {
    .field = field,
    .length = length,
    .element = element,
    .add_string = add_string,
    .has_lost = has_lost,
    .signature = signature,
    .mirror = mirror,
    .protection_domain = protection_domain,
    .describe = describe,
    .list_classes = list_classes,
    .list_array_classes = list_array_classes,
};
