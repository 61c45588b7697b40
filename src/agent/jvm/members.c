#include "agent/jvm/members.h"

#include "classfile/descriptor.h"

#include <string.h>

typedef bool (*type_test)(jclass type, void *context);

/* Visits a type, its interfaces, then its superclass: the order of field resolution. Stops at the first that passes. */
static bool any_supertype(JNIEnv *env, jclass type, type_test test, void *context) {
    for (; type; type = JNI(GetSuperclass, type)) {
        if (test(type, context))
            return true;
        jint count = 0;
        JVMTI_OWNED jclass *interfaces = NULL;
        TOLERATE(JVMTI(GetImplementedInterfaces, type, &count, &interfaces), "an unprepared class has none");
        for (jint i = 0; i < count; i++)
            if (any_supertype(env, interfaces[i], test, context))
                return true;
    }
    return false;
}

static bool declares_method(jclass type, void *method) {
    jint count = 0;
    JVMTI_OWNED jmethodID *methods = NULL;
    TOLERATE(JVMTI(GetClassMethods, type, &count, &methods), "an unprepared class has none");
    for (jint i = 0; i < count; i++)
        if (methods[i] == method)
            return true;
    return false;
}

jmethodID members_find_method(JNIEnv *env, jclass type, uint64_t id) {
    jmethodID method = (jmethodID)(uintptr_t)id;
    /* JNI gives an interface no superclass. */
    return any_supertype(env, type, declares_method, method) || declares_method(jvm.object_class, method) ? method
                                                                                                          : NULL;
}

struct field_search {
    jfieldID id;
    const char *name; /* In place of the id. */
    const char *descriptor;
    struct field *found;
};

static bool is_wanted_field(jclass type, jfieldID field, const struct field_search *search) {
    if (!search->name)
        return field == search->id;
    JVMTI_OWNED char *name = NULL;
    JVMTI_OWNED char *descriptor = NULL;
    return !JVMTI(GetFieldName, type, field, &name, &descriptor, NULL) && !strcmp(name, search->name) &&
           !strcmp(descriptor, search->descriptor);
}

static bool declares_field(jclass type, void *context) {
    struct field_search *search = context;
    jint count = 0, modifiers;
    JVMTI_OWNED jfieldID *fields = NULL;
    TOLERATE(JVMTI(GetClassFields, type, &count, &fields), "an unprepared class has none");
    for (jint i = 0; i < count; i++) {
        if (is_wanted_field(type, fields[i], search) && !JVMTI(GetFieldModifiers, type, fields[i], &modifiers)) {
            *search->found = (struct field){fields[i], type, modifiers & ACC_STATIC};
            return true;
        }
    }
    return false;
}

bool members_find_field(JNIEnv *env, jclass type, uint64_t id, struct field *field) {
    return any_supertype(env, type, declares_field,
                         &(struct field_search){.id = (jfieldID)(uintptr_t)id, .found = field});
}

bool members_resolve_field(JNIEnv *env, jclass type, const char *name, const char *descriptor, struct field *field) {
    return any_supertype(env, type, declares_field, &(struct field_search){NULL, name, descriptor, field});
}

struct descriptor {
    const char *text;
    size_t length;
};

static bool descriptor_is(const struct descriptor *descriptor, const char *text) {
    return !strncmp(text, descriptor->text, descriptor->length) && !text[descriptor->length];
}

/* A class that is not prepared hides its interfaces, and gets the benefit of the doubt. Only an array's element type
 * can be such a class. */
static bool may_have_descriptor(jclass type, void *descriptor) {
    JVMTI_OWNED char *signature = NULL;
    jint status = 0;
    TOLERATE(JVMTI(GetClassStatus, type, &status), "it is no array then");
    return !(status & (JVMTI_CLASS_STATUS_PREPARED | JVMTI_CLASS_STATUS_ARRAY)) ||
           (!JVMTI(GetClassSignature, type, &signature, NULL) && descriptor_is(descriptor, signature));
}

jclass members_component_type(JNIEnv *env, jclass array_type) {
    jclass component = JNI(CallObjectMethod, array_type, jvm.get_component_type);
    return jvm_clear_exception(env) ? NULL : component;
}

static bool is_subtype(JNIEnv *env, jclass type, struct descriptor wanted) {
    JVMTI_OWNED char *signature = NULL;
    if (!type || JVMTI(GetClassSignature, type, &signature, NULL))
        return false;
    if (descriptor_is(&wanted, signature))
        return true;
    if (!signature[1] || wanted.length == 1)
        return false;
    if (descriptor_is(&wanted, "Ljava/lang/Object;"))
        return true;
    if (*signature != '[')
        return *wanted.text != '[' && any_supertype(env, type, may_have_descriptor, &wanted);
    if (*wanted.text != '[')
        return descriptor_is(&wanted, "Ljava/lang/Cloneable;") || descriptor_is(&wanted, "Ljava/io/Serializable;");
    return is_subtype(env, members_component_type(env, type), (struct descriptor){wanted.text + 1, wanted.length - 1});
}

bool members_is_instance(JNIEnv *env, jobject object, const char *descriptor, size_t length) {
    return is_subtype(env, JNI(GetObjectClass, object), (struct descriptor){descriptor, length});
}

jint members_method_modifiers(jmethodID method) {
    jint modifiers;
    return JVMTI(GetMethodModifiers, method, &modifiers) ? 0 : modifiers;
}

char members_result_letter(jmethodID method) {
    JVMTI_OWNED char *descriptor = NULL;
    if (JVMTI(GetMethodName, method, NULL, &descriptor, NULL))
        return 'V';
    return *descriptor_result(descriptor);
}

struct bytecode members_bytecode(jmethodID method) {
    jint size;
    unsigned char *bytes;
    return JVMTI(GetBytecodes, method, &size, &bytes) ? (struct bytecode){0} : (struct bytecode){bytes, size};
}

void members_release_variable(jvmtiLocalVariableEntry *variable) {
    jvmti_free(&variable->name);
    jvmti_free(&variable->signature);
    jvmti_free(&variable->generic_signature);
}

jobject members_read_object(JNIEnv *env, jobject object, const char *name) {
    for (jclass type = object ? JNI(GetObjectClass, object) : NULL; type; type = JNI(GetSuperclass, type)) {
        jint count = 0;
        JVMTI_OWNED jfieldID *fields = NULL;
        TOLERATE(JVMTI(GetClassFields, type, &count, &fields), "an unprepared class has none");
        for (jint i = 0; i < count; i++) {
            JVMTI_OWNED char *each = NULL;
            JVMTI_OWNED char *signature = NULL;
            jint access = ACC_STATIC;
            TOLERATE(JVMTI(GetFieldModifiers, type, fields[i], &access), "the VM has just listed it");
            if (!(access & ACC_STATIC) && !JVMTI(GetFieldName, type, fields[i], &each, &signature, NULL) &&
                (*signature == 'L' || *signature == '[') && !strcmp(each, name))
                return JNI(GetObjectField, object, fields[i]);
        }
    }
    return NULL;
}
