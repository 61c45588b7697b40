/* What describes a reference type, a class loader or a module. */
#include "agent/commands/command.h"

#include "agent/commands/invoke.h"
#include "agent/tables/classes.h"
#include "jdwp/request.h"

static const jint SYNTHETIC = (jint)0xf0000000;

static enum jdwp_error signature(struct command *command) {
    return command_write_signature(command, command->subject,
                                   command->call->command == JDWP_TYPE_SIGNATURE_WITH_GENERIC);
}

static enum jdwp_error class_loader(struct command *command) {
    jobject loader;
    CHECK_JVMTI(GetClassLoader, command->subject, &loader);
    values_write_object(command->env, command->out, loader);
    return JDWP_ERROR_NONE;
}

static enum jdwp_error modifiers(struct command *command) {
    jint bits;
    CHECK_JVMTI(GetClassModifiers, command->subject, &bits);
    jdwp_write_int(command->out, bits);
    return JDWP_ERROR_NONE;
}

struct member {
    char *name, *descriptor, *generic;
    jint modifiers;
    jboolean is_synthetic;
};

/* Releases the member's strings. */
static void write_member(struct command *command, const void *id, struct member *member, bool is_generic) {
    jdwp_write_id(command->out, (uintptr_t)id);
    jdwp_write_string(command->out, member->name);
    jdwp_write_string(command->out, member->descriptor);
    if (is_generic)
        jdwp_write_string(command->out, member->generic);
    jdwp_write_int(command->out, member->modifiers | (member->is_synthetic ? SYNTHETIC : 0));
    jvmti_free(&member->name);
    jvmti_free(&member->descriptor);
    jvmti_free(&member->generic);
}

static enum jdwp_error fields(struct command *command) {
    jclass type = command->subject;
    jint count;
    JVMTI_OWNED jfieldID *ids = NULL;
    CHECK_JVMTI(GetClassFields, type, &count, &ids);
    jdwp_write_int(command->out, count);
    for (jint i = 0; i < count; i++) {
        struct member field = {0};
        TOLERATE(JVMTI(IsFieldSynthetic, type, ids[i], &field.is_synthetic), "it counts as not synthetic");
        CHECK_JVMTI(GetFieldModifiers, type, ids[i], &field.modifiers);
        CHECK_JVMTI(GetFieldName, type, ids[i], &field.name, &field.descriptor, &field.generic);
        write_member(command, ids[i], &field, command->call->command == JDWP_TYPE_FIELDS_WITH_GENERIC);
    }
    return JDWP_ERROR_NONE;
}

static enum jdwp_error methods(struct command *command) {
    jint count;
    JVMTI_OWNED jmethodID *ids = NULL;
    struct class_info *class = classes_of(command->env, command->subject);
    if (class)
        class->is_code_known = true;
    CHECK_JVMTI(GetClassMethods, command->subject, &count, &ids);
    jdwp_write_int(command->out, count);
    for (jint i = 0; i < count; i++) {
        struct member method = {0};
        TOLERATE(JVMTI(IsMethodSynthetic, ids[i], &method.is_synthetic), "it counts as not synthetic");
        CHECK_JVMTI(GetMethodModifiers, ids[i], &method.modifiers);
        CHECK_JVMTI(GetMethodName, ids[i], &method.name, &method.descriptor, &method.generic);
        write_member(command, ids[i], &method, command->call->command == JDWP_TYPE_METHODS_WITH_GENERIC);
    }
    return JDWP_ERROR_NONE;
}

static enum jdwp_error source_text(struct command *command) {
    JVMTI_OWNED char *text = NULL;
    if (command->call->command == JDWP_TYPE_SOURCE_FILE)
        CHECK_JVMTI(GetSourceFileName, command->subject, &text);
    else
        CHECK_JVMTI(GetSourceDebugExtension, command->subject, &text);
    jdwp_write_string(command->out, text);
    return JDWP_ERROR_NONE;
}

/* Members and local classes count; anonymous ones, and those nested more deeply, do not. */
static bool is_nested(jclass type, const char *outer) {
    JVMTI_OWNED char *inner = NULL;
    return !JVMTI(GetClassSignature, type, &inner, NULL) && jdwp_type_is_nested(inner, outer);
}

/* Those that the loader has been asked for, and if `outer` is not NULL, only those nested in it. */
static enum jdwp_error write_loader_classes(struct command *command, jobject loader, const char *outer) {
    jint count, written = 0;
    JVMTI_OWNED jclass *types = NULL;
    CHECK_JVMTI(GetClassLoaderClasses, loader, &count, &types);
    size_t place = jdwp_reserve_int(command->out);
    for (jint i = 0; i < count; i++) {
        if (!outer || is_nested(types[i], outer)) {
            values_write_type(command->env, command->out, types[i]);
            written++;
        }
    }
    jdwp_patch_int(command->out, place, written);
    return JDWP_ERROR_NONE;
}

static enum jdwp_error nested_types(struct command *command) {
    jobject loader;
    JVMTI_OWNED char *outer = NULL;
    CHECK_JVMTI(GetClassLoader, command->subject, &loader);
    CHECK_JVMTI(GetClassSignature, command->subject, &outer, NULL);
    return write_loader_classes(command, loader, outer);
}

static enum jdwp_error visible_classes(struct command *command) {
    return write_loader_classes(command, command->subject, NULL);
}

static enum jdwp_error status(struct command *command) {
    jdwp_write_int(command->out,
                   classes_status(command->subject) & ~(JVMTI_CLASS_STATUS_ARRAY | JVMTI_CLASS_STATUS_PRIMITIVE));
    return JDWP_ERROR_NONE;
}

static enum jdwp_error interfaces(struct command *command) {
    jint count;
    JVMTI_OWNED jclass *types = NULL;
    CHECK_JVMTI(GetImplementedInterfaces, command->subject, &count, &types);
    values_write_objects(command->env, command->out, types, count);
    return JDWP_ERROR_NONE;
}

static enum jdwp_error class_object(struct command *command) {
    values_write_object(command->env, command->out, command->subject);
    return JDWP_ERROR_NONE;
}

static enum jdwp_error reflected_type(struct command *command) {
    values_write_type(command->env, command->out, command->subject);
    return JDWP_ERROR_NONE;
}

static enum jdwp_error class_file_version(struct command *command) {
    jint minor, major;
    CHECK_JVMTI(GetClassVersionNumbers, command->subject, &minor, &major);
    jdwp_write_int(command->out, major);
    jdwp_write_int(command->out, minor);
    return JDWP_ERROR_NONE;
}

static enum jdwp_error constant_pool(struct command *command) {
    jint count, size;
    JVMTI_OWNED unsigned char *bytes = NULL;
    CHECK_JVMTI(GetConstantPool, command->subject, &count, &size, &bytes);
    jdwp_write_int(command->out, count);
    jdwp_write_int(command->out, size);
    buffer_append(command->out, bytes, size);
    return JDWP_ERROR_NONE;
}

static enum jdwp_error superclass(struct command *command) {
    JNIEnv *env = command->env;
    values_write_object(env, command->out, JNI(GetSuperclass, command->subject));
    return JDWP_ERROR_NONE;
}

static enum jdwp_error module_of_type(struct command *command) {
    JNIEnv *env = command->env;
    if (!jvm.module_class)
        return JDWP_ERROR_NOT_IMPLEMENTED;
    values_write_object(env, command->out, JNI(GetModule, command->subject));
    return JDWP_ERROR_NONE;
}

static enum jdwp_error ask_module(struct command *command, const char *method, const char *descriptor,
                                  jobject *answer) {
    JNIEnv *env = command->env;
    jmethodID getter = JNI(GetMethodID, jvm.module_class, method, descriptor);
    *answer = getter ? JNI(CallObjectMethod, command->subject, getter) : NULL;
    return jvm_clear_exception(env) ? JDWP_ERROR_INTERNAL : JDWP_ERROR_NONE;
}

static enum jdwp_error module_name(struct command *command) {
    jstring name;
    CHECK(ask_module(command, "getName", "()Ljava/lang/String;", &name));
    return values_write_string(command->env, command->out, name);
}

static enum jdwp_error module_loader(struct command *command) {
    jobject loader;
    CHECK(ask_module(command, "getClassLoader", "()Ljava/lang/ClassLoader;", &loader));
    values_write_object(command->env, command->out, loader);
    return JDWP_ERROR_NONE;
}

const struct command_entry type_commands[] = {
    {JDWP_TYPE_SIGNATURE, SUBJECT_TYPE, OUTSIDE_GATE, signature},
    {JDWP_TYPE_CLASS_LOADER, SUBJECT_TYPE, OUTSIDE_GATE, class_loader},
    {JDWP_TYPE_MODIFIERS, SUBJECT_TYPE, OUTSIDE_GATE, modifiers},
    {JDWP_TYPE_FIELDS, SUBJECT_TYPE, OUTSIDE_GATE, fields},
    {JDWP_TYPE_METHODS, SUBJECT_TYPE, OUTSIDE_GATE, methods},
    {JDWP_TYPE_SOURCE_FILE, SUBJECT_TYPE, OUTSIDE_GATE, source_text},
    {JDWP_TYPE_NESTED_TYPES, SUBJECT_TYPE, OUTSIDE_GATE, nested_types},
    {JDWP_TYPE_STATUS, SUBJECT_TYPE, OUTSIDE_GATE, status},
    {JDWP_TYPE_INTERFACES, SUBJECT_TYPE, OUTSIDE_GATE, interfaces},
    {JDWP_TYPE_CLASS_OBJECT, SUBJECT_TYPE, OUTSIDE_GATE, class_object},
    {JDWP_TYPE_SOURCE_DEBUG_EXTENSION, SUBJECT_TYPE, OUTSIDE_GATE, source_text},
    {JDWP_TYPE_SIGNATURE_WITH_GENERIC, SUBJECT_TYPE, OUTSIDE_GATE, signature},
    {JDWP_TYPE_FIELDS_WITH_GENERIC, SUBJECT_TYPE, OUTSIDE_GATE, fields},
    {JDWP_TYPE_METHODS_WITH_GENERIC, SUBJECT_TYPE, OUTSIDE_GATE, methods},
    {JDWP_TYPE_CLASS_FILE_VERSION, SUBJECT_TYPE, OUTSIDE_GATE, class_file_version},
    {JDWP_TYPE_CONSTANT_POOL, SUBJECT_TYPE, OUTSIDE_GATE, constant_pool},
    {JDWP_TYPE_MODULE, SUBJECT_TYPE, OUTSIDE_GATE, module_of_type},
    {JDWP_CLASS_SUPERCLASS, SUBJECT_TYPE, OUTSIDE_GATE, superclass},
    {JDWP_CLASS_INVOKE_METHOD, SUBJECT_TYPE, OUTSIDE_GATE, invoke_command},
    {JDWP_CLASS_NEW_INSTANCE, SUBJECT_TYPE, OUTSIDE_GATE, invoke_command},
    {JDWP_INTERFACE_INVOKE_METHOD, SUBJECT_TYPE, OUTSIDE_GATE, invoke_command},
    {JDWP_CLASS_OBJECT_REFLECTED_TYPE, SUBJECT_TYPE, OUTSIDE_GATE, reflected_type},
    {JDWP_LOADER_VISIBLE_CLASSES, SUBJECT_LOADER, OUTSIDE_GATE, visible_classes},
    {JDWP_MODULE_NAME, SUBJECT_MODULE, OUTSIDE_GATE, module_name},
    {JDWP_MODULE_CLASS_LOADER, SUBJECT_MODULE, OUTSIDE_GATE, module_loader},
    {0},
};
