/* The attributes of a class itself. */
#include "hotspot/metadata/class_files/rebuild.h"

enum {
    INNER_CLASS_SLOTS = 4,
    ENCLOSING_METHOD_SLOTS = 2,
    PREVIEW_MINOR_VERSION = 0xffff,
    HAS_IDENTITY = 0x20
};

static void add_index_from(struct rebuild *rebuild, uint64_t address, enum constant_tag tag) {
    class_add_u2(&rebuild->body, rebuild_check_index(rebuild, rebuild_u2(rebuild, address), tag));
}

/* One array has the inner classes, and then perhaps the enclosing method. */
static void add_inner_classes(struct rebuild *rebuild, struct attribute_list *list) {
    struct vm_array slots = rebuild_array(rebuild, vm_get(rebuild->vm, rebuild->klass, VM_KLASS_INNER_CLASSES), 2,
                                          UINT16_MAX * INNER_CLASS_SLOTS + ENCLOSING_METHOD_SLOTS);
    size_t count = slots.length / INNER_CLASS_SLOTS;
    uint64_t end = slots.elements + count * INNER_CLASS_SLOTS * 2;
    if (slots.length % INNER_CLASS_SLOTS == ENCLOSING_METHOD_SLOTS && rebuild_u2(rebuild, end)) {
        attribute_begin(list, "EnclosingMethod");
        add_index_from(rebuild, end, CONSTANT_CLASS);
        add_index_from(rebuild, end + 2, CONSTANT_NAME_AND_TYPE);
        attribute_end(list);
    }
    if (!count)
        return;
    /* A JVM with value classes marks the classes of any file that is no preview as having an identity. */
    bool is_preview = rebuild_class_fact(rebuild, VM_CLASS_MINOR_VERSION) == PREVIEW_MINOR_VERSION;
    uint16_t added_flags = rebuild->vm->runtime.has.value_classes && !is_preview ? HAS_IDENTITY : 0;
    attribute_begin(list, "InnerClasses");
    class_add_u2(list->out, count);
    for (uint64_t entry = slots.elements; entry < end; entry += INNER_CLASS_SLOTS * 2) {
        add_index_from(rebuild, entry, CONSTANT_CLASS);
        add_index_from(rebuild, entry + 2, CONSTANT_CLASS);
        add_index_from(rebuild, entry + 4, CONSTANT_UTF8);
        class_add_u2(list->out, rebuild_u2(rebuild, entry + 6) & ~added_flags);
    }
    attribute_end(list);
}

static void add_indexes(struct rebuild *rebuild, struct attribute_list *list, const char *name, uint64_t array,
                        enum constant_tag tag) {
    struct vm_array indexes = rebuild_array(rebuild, array, 2, UINT16_MAX);
    if (!indexes.length)
        return;
    attribute_begin(list, name);
    class_add_u2(list->out, indexes.length);
    for (size_t i = 0; i < indexes.length; i++)
        add_index_from(rebuild, indexes.elements + i * 2, tag);
    attribute_end(list);
}

/* The word after the descriptor is the signature, or a small count; a count does not name a generic type. */
static uint16_t component_signature(struct rebuild *rebuild, uint64_t component) {
    uint16_t index = rebuild_u2(rebuild, component + COMPONENT_SIGNATURE_AFTER_COUNT);
    if (index)
        return rebuild_check_index(rebuild, index, CONSTANT_UTF8);
    index = rebuild_u2(rebuild, component + COMPONENT_COUNT_OR_SIGNATURE);
    const struct pool_entry *entry = pool_builder_at(&rebuild->pool, index);
    bool is_type =
        entry->tag == CONSTANT_UTF8 && entry->text.length && entry->text.bytes[entry->text.length - 1] == ';';
    return is_type && (strchr(entry->text.bytes, '<') || entry->text.bytes[strspn(entry->text.bytes, "[")] == 'T')
               ? index
               : 0;
}

static void add_record(struct rebuild *rebuild, struct attribute_list *list, uint64_t array) {
    struct vm *vm = rebuild->vm;
    if (!array)
        return;
    struct vm_array components = rebuild_array(rebuild, array, 8, UINT16_MAX);
    attribute_begin(list, "Record");
    class_add_u2(list->out, components.length);
    for (size_t i = 0; i < components.length; i++) {
        uint64_t component = vm_word(vm, components.elements + i * 8);
        add_index_from(rebuild, component + COMPONENT_NAME, CONSTANT_UTF8);
        add_index_from(rebuild, component + COMPONENT_DESCRIPTOR, CONSTANT_UTF8);
        struct attribute_list own = attributes_begin(list->pool, list->out);
        attribute_add_index(&own, "Signature", component_signature(rebuild, component));
        rebuild_verbatim(rebuild, &own, "RuntimeVisibleAnnotations", vm_word(vm, component + COMPONENT_ANNOTATIONS));
        rebuild_verbatim(rebuild, &own, "RuntimeVisibleTypeAnnotations",
                         vm_word(vm, component + COMPONENT_TYPE_ANNOTATIONS));
    }
    attribute_end(list);
}

static void add_nest_and_record(struct rebuild *rebuild, struct attribute_list *list) {
    struct vm *vm = rebuild->vm;
    uint64_t start = rebuild->klass + vm_offset(vm, VM_KLASS_INNER_CLASSES);
    uint64_t gap = rebuild->klass + vm_offset(vm, VM_KLASS_SOURCE_DEBUG_EXTENSION) - start;
    bool is_like_11 = vm->runtime.has.nests_alone && gap == NEST_GAP_IN_11;
    if (!is_like_11 && (!vm->runtime.has.nests_and_records || gap != NEST_GAP_FROM_17)) {
        rebuild->losses |= LOST_NESTS;
        return;
    }
    uint64_t host = start + NEST_HOST_INDEX_IN_11;
    if (vm_has(vm, VM_KLASS_NEST_HOST_INDEX))
        host = rebuild->klass + vm_offset(vm, VM_KLASS_NEST_HOST_INDEX);
    else if (!is_like_11)
        host = rebuild->klass + vm_offset(vm, VM_KLASS_ITABLE_LEN) + NEST_HOST_INDEX_AFTER_ITABLE_LENGTH;
    attribute_add_index(list, "NestHost", rebuild_check_index(rebuild, rebuild_u2(rebuild, host), CONSTANT_CLASS));
    add_indexes(rebuild, list, "NestMembers", vm_word(vm, start + NEST_MEMBERS), CONSTANT_CLASS);
    if (is_like_11)
        return;
    add_indexes(rebuild, list, "PermittedSubclasses", vm_word(vm, start + PERMITTED_SUBCLASSES), CONSTANT_CLASS);
    add_record(rebuild, list, vm_word(vm, start + RECORD_COMPONENTS));
}

static void add_text_index(struct rebuild *rebuild, struct attribute_list *list, const char *name,
                           enum vm_entry field) {
    attribute_add_index(list, name, rebuild_check_index(rebuild, rebuild_class_fact(rebuild, field), CONSTANT_UTF8));
}

void rebuild_class_attributes(struct rebuild *rebuild) {
    enum {
        FIRST_VERSION_WITH_NESTS = 55
    };
    struct vm *vm = rebuild->vm;
    struct attribute_list list = attributes_begin(&rebuild->pool, &rebuild->body);
    add_text_index(rebuild, &list, "Signature", VM_CLASS_GENERIC_SIGNATURE_INDEX);
    add_text_index(rebuild, &list, "SourceFile", VM_CLASS_SOURCE_FILE_INDEX);
    const char *debug_text = vm_c_string(vm, vm_get(vm, rebuild->klass, VM_KLASS_SOURCE_DEBUG_EXTENSION));
    if (debug_text) {
        attribute_begin(&list, "SourceDebugExtension");
        buffer_add_string(list.out, debug_text);
        attribute_end(&list);
    }
    uint64_t annotations = vm_get(vm, rebuild->klass, VM_KLASS_ANNOTATIONS);
    if (annotations) {
        rebuild_verbatim(rebuild, &list, "RuntimeVisibleAnnotations", vm_word(vm, annotations + ANNOTATIONS_OF_CLASS));
        rebuild_verbatim(rebuild, &list, "RuntimeVisibleTypeAnnotations",
                         vm_word(vm, annotations + TYPE_ANNOTATIONS_OF_CLASS));
    }
    if (rebuild->major_version >= FIRST_VERSION_WITH_NESTS)
        add_nest_and_record(rebuild, &list);
    if (vm->runtime.has.value_classes) {
        uint64_t slot = rebuild->klass + vm_offset(vm, VM_KLASS_FLAT_FIELDS) + LOADABLE_DESCRIPTORS_AFTER_FLAT_FIELDS;
        add_indexes(rebuild, &list, "LoadableDescriptors", vm_word(vm, slot), CONSTANT_UTF8);
    }
    rebuild_bootstrap_methods(rebuild, &list);
    add_inner_classes(rebuild, &list);
}
