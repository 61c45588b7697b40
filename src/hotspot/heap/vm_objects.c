#include "hotspot/heap/vm_objects.h"

#include "hotspot/heap/object.h"
#include "hotspot/heap/vm_values.h"

static struct klass *class_of(struct objects *objects, uint64_t object) {
    return object_klass(objects_vm(objects), object);
}

static void read_fields(struct objects *objects, struct klass *klass) {
    klass_read_fields(objects_vm(objects), klass);
}

static const struct java_field *find_field(struct objects *objects, struct klass *klass, const char *name) {
    return klass_field(objects_vm(objects), klass, name);
}

static uint64_t read_field(struct objects *objects, uint64_t object, const struct java_field *field) {
    return object_read_field(objects_vm(objects), object, field);
}

static uint64_t reference_at(struct objects *objects, uint64_t object, uint32_t offset) {
    return object_load(objects_vm(objects), object + offset);
}

static uint32_t length(struct objects *objects, uint64_t array) {
    return object_as_array(objects_vm(objects), array).length;
}

static uint64_t element(struct objects *objects, uint64_t array, uint32_t index) {
    struct java_array slots = object_as_array(objects_vm(objects), array);
    return index < slots.length
               ? object_load(objects_vm(objects), slots.elements + (uint64_t)index * slots.element_size)
               : 0;
}

static const char *string(struct objects *objects, uint64_t object) {
    return object_string(objects_vm(objects), object);
}

static struct klass *mirrored(struct objects *objects, uint64_t mirror) {
    return object_mirrored_klass(objects_vm(objects), mirror);
}

static enum thread_status thread_status(struct objects *objects, uint64_t thread) {
    return thread_object_status(objects_vm(objects), &((struct vm_objects *)objects)->states, thread);
}

struct vm_objects vm_objects_of(struct vm *vm) {
    REQUIRE(vm_is_paused(vm));
    static const struct objects_operations operations = {class_of, read_fields, find_field, read_field, reference_at,
                                                         length,   element,     string,     mirrored,   thread_status};
    return (struct vm_objects){.objects = {&operations, &vm_value_operations, vm->target->is_live}, .vm = vm};
}
