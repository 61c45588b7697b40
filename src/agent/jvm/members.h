/*
 * Methods and fields. Their ids are the VM's own, so one from a peer is looked for in its class before any use. These
 * keep no state, and are for any thread of the JVM.
 */
#pragma once

#include "agent/jvm/jvm.h"
#include "base/access_flags.h"
#include "classfile/bytecode.h"

#include <stdint.h>

struct field {
    jfieldID id;
    jclass owner;
    bool is_static;
};

/* These search the type and all that it inherits from. The method is NULL if there is none. */
jmethodID members_find_method(JNIEnv *env, jclass type, uint64_t id);
bool members_find_field(JNIEnv *env, jclass type, uint64_t id, struct field *field);
/* As the VM resolves a field reference. */
bool members_resolve_field(JNIEnv *env, jclass type, const char *name, const char *descriptor, struct field *field);

/* Whether the object's class or a supertype has this descriptor. May run Java code, so call it outside the gate. */
bool members_is_instance(JNIEnv *env, jobject object, const char *descriptor, size_t length);
/* NULL on failure. Runs Java code. */
jclass members_component_type(JNIEnv *env, jclass array_type);

jint members_method_modifiers(jmethodID method);
/* The first letter of the result's descriptor. */
char members_result_letter(jmethodID method);

/* Empty for a native or abstract method. Mark the variable JVMTI_OWNED: the pointer comes first. */
struct bytecode members_bytecode(jmethodID method);

void members_release_variable(jvmtiLocalVariableEntry *variable);
/* An instance field of any reference type. NULL if there is no such field, or no object. */
jobject members_read_object(JNIEnv *env, jobject object, const char *name);
