#include "agent/wire/values.h"

#include "agent/gate/gate.h"
#include "agent/jvm/members.h"
#include "agent/tables/classes.h"
#include "agent/tables/objects.h"
#include "agent/tables/views.h"
#include "classfile/descriptor.h"

/* The members of a jvalue all start at its lowest byte. */
_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "values are narrowed by taking their first bytes");

static enum jdwp_tag tag_of(JNIEnv *env, jobject object) {
    if (!object)
        return JDWP_TAG_OBJECT;
    const struct {
        jclass type;
        enum jdwp_tag tag;
    } special[] = {{jvm.string_class, JDWP_TAG_STRING},
                   {jvm.thread_class, JDWP_TAG_THREAD},
                   {jvm.group_class, JDWP_TAG_THREAD_GROUP},
                   {jvm.loader_class, JDWP_TAG_CLASS_LOADER},
                   {jvm.class_class, JDWP_TAG_CLASS_OBJECT}};
    for (size_t i = 0; i < COUNT_OF(special); i++)
        if (JNI(IsInstanceOf, object, special[i].type))
            return special[i].tag;
    jclass type = JNI(GetObjectClass, object);
    bool is_array = classes_status(type) & JVMTI_CLASS_STATUS_ARRAY;
    JNI(DeleteLocalRef, type);
    return is_array ? JDWP_TAG_ARRAY : JDWP_TAG_OBJECT;
}

void values_write_object(JNIEnv *env, struct buffer *out, jobject object) {
    jdwp_write_id(out, objects_id(env, object));
}

void values_write_tagged_object(JNIEnv *env, struct buffer *out, jobject object) {
    jdwp_write_byte(out, tag_of(env, object));
    values_write_object(env, out, object);
}

void values_write_objects(JNIEnv *env, struct buffer *out, const jobject *objects, jint count) {
    jdwp_write_int(out, count);
    for (jint i = 0; i < count; i++)
        values_write_object(env, out, objects[i]);
}

void values_write_tagged_objects(JNIEnv *env, struct buffer *out, const jobject *objects, jint count) {
    jdwp_write_int(out, count);
    for (jint i = 0; i < count; i++)
        values_write_tagged_object(env, out, objects[i]);
}

void values_write(JNIEnv *env, struct buffer *out, char letter, jvalue value) {
    if (typed_kind(letter) == 'L')
        values_write_tagged_object(env, out, value.l);
    else
        jdwp_write_value(out, (struct jdwp_value){(enum jdwp_tag)letter, (uint64_t)value.j});
}

void values_write_type(JNIEnv *env, struct buffer *out, jclass type) {
    jdwp_write_byte(out, classes_tag(type));
    values_write_object(env, out, type);
}

void values_write_location(JNIEnv *env, struct buffer *out, jmethodID method, jlocation index) {
    jclass type;
    if (!method || JVMTI(GetMethodDeclaringClass, method, &type)) {
        jdwp_write_location(out, (struct jdwp_location){.tag = JDWP_TYPE_TAG_CLASS});
        return;
    }

    values_write_type(env, out, type);
    jdwp_write_id(out, jvm_is_obsolete(method) ? 0 : (uintptr_t)method);
    jdwp_write_long(out, views_index_to_wire(method, index));
    JNI(DeleteLocalRef, type);
}

enum jdwp_error values_from_wire(JNIEnv *env, struct jdwp_value wire, jvalue *value) {
    value->j = (jlong)(wire.tag == JDWP_TAG_BOOLEAN ? wire.bits != 0 : wire.bits);
    if (!jdwp_tag_is_object(wire.tag) || !wire.bits)
        return JDWP_ERROR_NONE;
    value->l = objects_get(env, wire.bits);
    return value->l ? JDWP_ERROR_NONE : JDWP_ERROR_INVALID_OBJECT;
}

enum jdwp_error values_from_wire_as(JNIEnv *env, struct jdwp_value wire, const char *descriptor, jvalue *value) {
    GATE_ASSERT_OUTSIDE();
    CHECK(values_from_wire(env, wire, value));
    char kind = typed_kind(*descriptor);
    if (typed_kind(wire.tag) != kind ||
        (kind == 'L' && value->l && !members_is_instance(env, value->l, descriptor, descriptor_length(descriptor))))
        return JDWP_ERROR_TYPE_MISMATCH;
    return JDWP_ERROR_NONE;
}

enum jdwp_error values_write_string(JNIEnv *env, struct buffer *out, jstring string) {
    const char *text = string ? JNI(GetStringUTFChars, string, NULL) : NULL;
    /* A string whose constructor has not run yet has no characters, which is no error. */
    if (jvm_clear_exception(env))
        return JDWP_ERROR_OUT_OF_MEMORY;
    jdwp_write_string(out, text);
    if (text)
        JNI(ReleaseStringUTFChars, string, text);
    return JDWP_ERROR_NONE;
}

enum jdwp_thread_status values_thread_status(jint bits) {
    if (!(bits & JVMTI_THREAD_STATE_ALIVE))
        return bits & JVMTI_THREAD_STATE_TERMINATED ? JDWP_STATUS_ZOMBIE : JDWP_STATUS_NOT_STARTED;
    if (bits & JVMTI_THREAD_STATE_SLEEPING)
        return JDWP_STATUS_SLEEPING;
    if (bits & JVMTI_THREAD_STATE_BLOCKED_ON_MONITOR_ENTER)
        return JDWP_STATUS_MONITOR;
    return bits & JVMTI_THREAD_STATE_WAITING ? JDWP_STATUS_WAIT : JDWP_STATUS_RUNNING;
}
