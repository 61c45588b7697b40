/*
 * Java values, types and locations on the wire. A value's type is the first letter of its descriptor. Writing an object
 * gives it an id, so these are for agent threads and any thread inside the gate. The buffer stays the caller's.
 */
#pragma once

#include "agent/jvm/typed_calls.h"
#include "jdwp/packet.h"

void values_write_object(JNIEnv *env, struct buffer *out, jobject object);
void values_write_tagged_object(JNIEnv *env, struct buffer *out, jobject object);
void values_write_objects(JNIEnv *env, struct buffer *out, const jobject *objects, jint count);
void values_write_tagged_objects(JNIEnv *env, struct buffer *out, const jobject *objects, jint count);
/* The characters; none for NULL. */
enum jdwp_error values_write_string(JNIEnv *env, struct buffer *out, jstring string);
/* With its tag. */
void values_write(JNIEnv *env, struct buffer *out, char letter, jvalue value);
/* The type tag, then the id. */
void values_write_type(JNIEnv *env, struct buffer *out, jclass type);
/* All zeros for a NULL method. */
void values_write_location(JNIEnv *env, struct buffer *out, jmethodID method, jlocation index);

/* From JVMTI's state bits. */
enum jdwp_thread_status values_thread_status(jint bits);

enum jdwp_error values_from_wire(JNIEnv *env, struct jdwp_value wire, jvalue *value);
/* Also checks that the value fits a variable with this descriptor. May run Java code, so call it outside the gate. */
enum jdwp_error values_from_wire_as(JNIEnv *env, struct jdwp_value wire, const char *descriptor, jvalue *value);
