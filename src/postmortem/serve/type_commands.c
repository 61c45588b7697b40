/* What describes a type, a class loader or a module. */
#include "base/intern.h"
#include "hotspot/metadata/klass_facts.h"
#include "jdwp/request.h"
#include "postmortem/serve/backend.h"

enum {
    PRIMITIVE_MODIFIERS = 0x411, /* public, final and abstract */
    DEEPEST_DELEGATION = 1000
};

void write_signature(struct request *request, const struct served_type *type, bool with_generic) {
    jdwp_write_string(request->out, type->signature);
    if (with_generic)
        jdwp_write_string(request->out,
                          type_has_members(type) ? klass_generic_signature(request->vm, type->klass) : NULL);
}

static enum jdwp_error signature(struct request *request) {
    write_signature(request, request->type, request->call->command == JDWP_TYPE_SIGNATURE_WITH_GENERIC);
    return JDWP_ERROR_NONE;
}

static enum jdwp_error class_loader(struct request *request) {
    jdwp_write_id(request->out, request->type->loader);
    return JDWP_ERROR_NONE;
}

static enum jdwp_error class_object(struct request *request) {
    jdwp_write_id(request->out, request->type->mirror);
    return JDWP_ERROR_NONE;
}

static enum jdwp_error modifiers(struct request *request) {
    const struct klass *klass = request->type->klass;
    jdwp_write_int(request->out, klass ? (int32_t)klass_modifiers(request->vm, klass) : PRIMITIVE_MODIFIERS);
    return JDWP_ERROR_NONE;
}

static enum jdwp_error status(struct request *request) {
    jdwp_write_int(request->out, request->type->status);
    return JDWP_ERROR_NONE;
}

static enum jdwp_error source_text(struct request *request) {
    struct vm *vm = request->vm;
    if (!type_has_members(request->type))
        return JDWP_ERROR_ABSENT_INFORMATION;
    const char *text = request->call->command == JDWP_TYPE_SOURCE_FILE
                           ? klass_source_file(vm, request->type->klass)
                           : vm_c_string(vm, vm_get(vm, request->type->id, VM_KLASS_SOURCE_DEBUG_EXTENSION));
    jdwp_write_string(request->out, text);
    return text ? JDWP_ERROR_NONE : JDWP_ERROR_ABSENT_INFORMATION;
}

static enum jdwp_error class_file_version(struct request *request) {
    if (!type_has_members(request->type))
        return JDWP_ERROR_ABSENT_INFORMATION;
    uint32_t version = klass_file_version(request->vm, request->type->klass);
    jdwp_write_int(request->out, (int32_t)(version >> 16));
    jdwp_write_int(request->out, (uint16_t)version);
    return JDWP_ERROR_NONE;
}

static enum jdwp_error superclass(struct request *request) {
    const struct served_type *type = request->type;
    struct klass *super = type->klass && type->tag != JDWP_TYPE_TAG_INTERFACE ? type->klass->super : NULL;
    /* To the JVM, String[] extends Object[]. */
    while (super && super->is_array)
        super = super->super;
    jdwp_write_id(request->out, super ? type_of_klass(request->server, super)->id : 0);
    return JDWP_ERROR_NONE;
}

static enum jdwp_error interfaces(struct request *request) {
    word_list list = {0};
    bool is_whole = !type_has_members(request->type) || klass_list_interfaces(request->vm, request->type->id, &list);
    VECTOR_EACH (address, &list) {
        struct klass *klass = klass_at(request->vm, *address);
        is_whole &= klass && type_of_klass(request->server, klass);
    }
    write_ids(request->out, &list);
    VECTOR_FREE(&list);
    return is_whole ? JDWP_ERROR_NONE : JDWP_ERROR_ABSENT_INFORMATION;
}

/* The JVM's record of what a loader has been asked for is not exported. These are the classes that it would find. */
static enum jdwp_error write_visible(struct request *request, uint64_t loader, const char *outer) {
    struct interner seen = {0};
    size_t place = jdwp_reserve_int(request->out);
    int32_t count = 0;
    for (int depth = 0; depth < DEEPEST_DELEGATION; depth++) {
        VECTOR_EACH (each, &request->server->types) {
            const struct served_type *type = *each;
            if (type->loader != loader || (outer && !jdwp_type_is_nested(type->signature, outer)))
                continue;
            struct interned *name = intern(&seen, request->call->arena, type->signature, strlen(type->signature));
            /* A hidden class has a suffix after a slash, and no loader finds it. */
            if (!name->value && !strchr(type->klass->name, '/')) {
                name->value = name;
                write_type(request->out, type);
                count++;
            }
        }
        if (!loader)
            break;
        loader = object_get(request->vm, loader, "java.lang.ClassLoader.parent");
    }
    jdwp_patch_int(request->out, place, count);
    interner_free(&seen);
    return JDWP_ERROR_NONE;
}

static enum jdwp_error nested_types(struct request *request) {
    return write_visible(request, request->type->loader, request->type->signature);
}

static enum jdwp_error visible_classes(struct request *request) {
    return write_visible(request, request->object.address, NULL);
}

static enum jdwp_error reflected_type(struct request *request) {
    const struct served_type *type = type_of_mirror(request->server, request->object.address);
    if (!type)
        return JDWP_ERROR_INVALID_CLASS;
    write_type(request->out, type);
    return JDWP_ERROR_NONE;
}

static enum jdwp_error module_of_type(struct request *request) {
    jdwp_write_id(request->out, object_get(request->vm, request->type->mirror, "java.lang.Class.module"));
    return request->vm->runtime.has.modules ? JDWP_ERROR_NONE : JDWP_ERROR_NOT_IMPLEMENTED;
}

static enum jdwp_error module_name(struct request *request) {
    return write_java_string(request, object_get(request->vm, request->object.address, "java.lang.Module.name"));
}

static enum jdwp_error module_loader(struct request *request) {
    jdwp_write_id(request->out, object_get(request->vm, request->object.address, "java.lang.Module.loader"));
    return JDWP_ERROR_NONE;
}

const struct handler_entry type_handlers[] = {
    {JDWP_TYPE_SIGNATURE, SUBJECT_TYPE, signature},
    {JDWP_TYPE_SIGNATURE_WITH_GENERIC, SUBJECT_TYPE, signature},
    {JDWP_TYPE_CLASS_LOADER, SUBJECT_TYPE, class_loader},
    {JDWP_TYPE_CLASS_OBJECT, SUBJECT_TYPE, class_object},
    {JDWP_TYPE_MODIFIERS, SUBJECT_TYPE, modifiers},
    {JDWP_TYPE_STATUS, SUBJECT_TYPE, status},
    {JDWP_TYPE_SOURCE_FILE, SUBJECT_TYPE, source_text},
    {JDWP_TYPE_SOURCE_DEBUG_EXTENSION, SUBJECT_TYPE, source_text},
    {JDWP_TYPE_CLASS_FILE_VERSION, SUBJECT_TYPE, class_file_version},
    {JDWP_TYPE_INTERFACES, SUBJECT_TYPE, interfaces},
    {JDWP_TYPE_NESTED_TYPES, SUBJECT_TYPE, nested_types},
    {JDWP_TYPE_MODULE, SUBJECT_TYPE, module_of_type},
    {JDWP_CLASS_SUPERCLASS, SUBJECT_TYPE, superclass},
    {JDWP_CLASS_OBJECT_REFLECTED_TYPE, SUBJECT_MIRROR, reflected_type},
    {JDWP_LOADER_VISIBLE_CLASSES, SUBJECT_LOADER, visible_classes},
    {JDWP_MODULE_NAME, SUBJECT_MODULE, module_name},
    {JDWP_MODULE_CLASS_LOADER, SUBJECT_MODULE, module_loader},
    {0},
};
