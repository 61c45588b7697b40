/*
 * JNI and JVMTI have a function for each type. These pick it by the first letter of a descriptor, and check nothing.
 * They keep no state, are for any thread of the JVM, and leave JNI's exceptions pending.
 */
#pragma once

#include "agent/jvm/members.h"
#include "jdwp/packet.h"

/* The letter, the type in JNI's function names, the C type and the member of jvalue. */
#define PRIMITIVE_TYPES(X)                                                                                             \
    X('Z', Boolean, jboolean, z)                                                                                       \
    X('B', Byte, jbyte, b)                                                                                             \
    X('C', Char, jchar, c)                                                                                             \
    X('S', Short, jshort, s)                                                                                           \
    X('I', Int, jint, i)                                                                                               \
    X('J', Long, jlong, j)                                                                                             \
    X('F', Float, jfloat, f)                                                                                           \
    X('D', Double, jdouble, d)
#define VALUE_TYPES(X) PRIMITIVE_TYPES(X) X('L', Object, jobject, l)

/* 'L' for every kind of reference, else the letter itself. */
static inline char typed_kind(int letter) {
    return (char)(jdwp_tag_is_object(letter) ? 'L' : letter);
}

jvalue typed_get_field(JNIEnv *env, jobject object, struct field field, char letter);
void typed_set_field(JNIEnv *env, jobject object, struct field field, char letter, jvalue value);

/* Of primitives, packed as in C. */
void typed_get_elements(JNIEnv *env, jarray array, char letter, jint first, jint count, void *elements);
void typed_set_elements(JNIEnv *env, jarray array, char letter, jint first, jint count, const void *elements);
/* `letter` is that of the elements. NULL on failure. May run Java code, so call it outside the gate. */
jarray typed_new_array(JNIEnv *env, jclass array_type, char letter, jint length);

/* Booleans, bytes, chars and shorts go as ints. */
jvmtiError typed_get_local(jthread thread, jint depth, jint slot, char letter, jvalue *value);
jvmtiError typed_set_local(jthread thread, jint depth, jint slot, char letter, jvalue value);
/* The type that JVMTI has a function for. */
char typed_slot_kind(int letter);

struct java_call {
    jclass type;
    jmethodID method;
    jobject receiver; /* NULL for a static method or a constructor. */
    bool constructs;
    bool is_nonvirtual;
    char result_letter;
    const jvalue *arguments;
};

/* Outside the gate. An exception is left pending. */
jvalue typed_call(JNIEnv *env, const struct java_call *call);
