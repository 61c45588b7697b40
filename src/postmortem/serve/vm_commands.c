/* What the VirtualMachine command set tells. */
#include "base/cstring.h"
#include "hotspot/heap/java_maps.h"
#include "hotspot/runtime/settings.h"
#include "jdwp/extension.h"
#include "postmortem/serve/backend.h"

enum {
    LAST_KNOWN_RELEASE = 27
};

static const char *property(const struct jvm_settings *settings, const char *name, const char *otherwise) {
    VECTOR_EACH (each, &settings->properties) {
        if (string_equals(each->name, name))
            return each->value;
    }
    return otherwise;
}

static enum jdwp_error version(struct request *request) {
    struct vm *vm = request->vm;
    struct jvm_settings settings = {0};
    vm_read_properties(vm, &settings.properties);
    bool is_old = !vm->runtime.has.modules;
    int major = is_old ? 1 : MIN_OF(vm->runtime.release, LAST_KNOWN_RELEASE), minor = is_old ? vm->runtime.release : 0;
    const char *java = property(&settings, "java.version", is_old ? "1.8.0" : vm->runtime.version);
    const char *name = property(&settings, "java.vm.name", "HotSpot");
    jdwp_write_string(request->out, arena_printf(request->call->arena,
                                                 "Java Debug Wire Protocol (jloupe " JLOUPE_VERSION
                                                 ", read-only) version %d.%d\nJVM version %s (%s), from %s",
                                                 major, minor, java, name, vm->target->name));
    jdwp_write_int(request->out, major);
    jdwp_write_int(request->out, minor);
    jdwp_write_string(request->out, java);
    jdwp_write_string(request->out, name);
    jvm_settings_free(&settings);
    return JDWP_ERROR_NONE;
}

static void write_paths(struct request *request, const char *list) {
    size_t place = jdwp_reserve_int(request->out);
    int32_t count = 0;
    char *rest = *list ? arena_copy_text(request->call->arena, list, strlen(list)) : NULL;
    for (; rest; count++)
        jdwp_write_string(request->out, strsep(&rest, ":"));
    jdwp_patch_int(request->out, place, count);
}

static enum jdwp_error class_paths(struct request *request) {
    struct jvm_settings settings = {0};
    vm_read_properties(request->vm, &settings.properties);
    jdwp_write_string(request->out, property(&settings, "user.dir", ""));
    write_paths(request, property(&settings, "java.class.path", ""));
    write_paths(request, property(&settings, "sun.boot.class.path", ""));
    jvm_settings_free(&settings);
    return JDWP_ERROR_NONE;
}

static enum jdwp_error list_classes(struct request *request) {
    enum jdwp_command command = request->call->command;
    const char *wanted =
        command == JDWP_VM_CLASSES_BY_SIGNATURE ? jdwp_read_string(request->in, request->call->arena) : NULL;
    size_t place = jdwp_reserve_int(request->out);
    int32_t count = 0;
    VECTOR_EACH (each, &request->server->types) {
        const struct served_type *type = *each;
        if (!type_is_prepared(type) || (wanted && !string_equals(wanted, type->signature)))
            continue;
        write_type(request->out, type);
        if (!wanted)
            write_signature(request, type, command == JDWP_VM_ALL_CLASSES_WITH_GENERIC);
        jdwp_write_int(request->out, type->status);
        count++;
    }
    jdwp_patch_int(request->out, place, count);
    return JDWP_ERROR_NONE;
}

/* Those of the boot layer, and any other that has a loaded class. */
static enum jdwp_error all_modules(struct request *request) {
    struct vm *vm = request->vm;
    if (!vm->runtime.has.modules)
        return JDWP_ERROR_NOT_IMPLEMENTED;
    word_list modules = {0};
    VECTOR_EACH (type, &request->server->types) {
        uint64_t module = object_get(vm, (*type)->mirror, "java.lang.Class.module");
        if (module)
            VECTOR_PUSH(&modules, module);
    }
    struct klass *system = klass_at(vm, klasses_find_boot(vm, "java/lang/System"));
    uint64_t by_name = object_get(vm, klass_get_static(vm, system, "bootLayer"), "java.lang.ModuleLayer.nameToModule");
    /* It is a HashMap, perhaps behind a view. */
    uint64_t viewed = object_get(vm, by_name, "m");
    word_list entries = {0};
    java_map_entries(vm, viewed ? viewed : by_name, &entries);
    VECTOR_EACH (entry, &entries)
        VECTOR_PUSH(&modules, object_get(vm, *entry, "value"));
    words_make_set(&modules);
    write_ids(request->out, &modules);
    VECTOR_FREE(&entries);
    VECTOR_FREE(&modules);
    return JDWP_ERROR_NONE;
}

static enum jdwp_error id_sizes(struct request *request) {
    for (int kind = 0; kind < 5; kind++)
        jdwp_write_int(request->out, JDWP_ID_SIZE);
    return JDWP_ERROR_NONE;
}

/* Requests for events are all taken, so that an IDE's saved breakpoints raise no errors. */
static enum jdwp_error capabilities(struct request *request) {
    enum {
        REDEFINE = 7,
        POP_FRAMES = 10,
        EARLY_RETURN = 20,
        OLD_COUNT = 7,
        COUNT = 32
    };
    for (int i = 0; i < (request->call->command == JDWP_VM_CAPABILITIES ? OLD_COUNT : COUNT); i++)
        jdwp_write_byte(request->out, i < REDEFINE || (i > POP_FRAMES && i < EARLY_RETURN));
    return JDWP_ERROR_NONE;
}

static enum jdwp_error protocol_version(struct request *request) {
    jdwp_write_int(request->out, JDWP_JLOUPE_PROTOCOL);
    jdwp_write_int(request->out, JDWP_FEATURE_STACK_GROUPS | JDWP_FEATURE_READ_ONLY);
    return JDWP_ERROR_NONE;
}

const struct handler_entry vm_handlers[] = {
    {JDWP_VM_VERSION, SUBJECT_NONE, version},
    {JDWP_VM_CLASS_PATHS, SUBJECT_NONE, class_paths},
    {JDWP_VM_CLASSES_BY_SIGNATURE, SUBJECT_NONE, list_classes},
    {JDWP_VM_ALL_CLASSES, SUBJECT_NONE, list_classes},
    {JDWP_VM_ALL_CLASSES_WITH_GENERIC, SUBJECT_NONE, list_classes},
    {JDWP_VM_ALL_MODULES, SUBJECT_NONE, all_modules},
    {JDWP_VM_ID_SIZES, SUBJECT_NONE, id_sizes},
    {JDWP_VM_CAPABILITIES, SUBJECT_NONE, capabilities},
    {JDWP_VM_CAPABILITIES_NEW, SUBJECT_NONE, capabilities},
    {JDWP_JLOUPE_VERSION_OF_PROTOCOL, SUBJECT_NONE, protocol_version},
    {0},
};
