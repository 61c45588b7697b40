/* The JVM around us: its environments, what it can do, and the few Java classes that we use. */
#pragma once

#include "agent/jvm/newer_jvmti.h"
#include "base/macros.h"
#include "jdwp/constants.h"

struct jvm {
    JavaVM *java;
    jvmtiEnv *jvmti; /* Its tags are object ids. */
    jvmtiCapabilities can;
    int release;
    bool has_virtual_threads;
    /* From VM initialization on. */
    jclass object_class, class_class, string_class, thread_class, group_class, loader_class, throwable_class;
    jclass module_class;         /* NULL before JDK 9. */
    jclass virtual_thread_class; /* NULL without virtual threads. */
    jmethodID get_component_type;
};

extern struct jvm jvm;

#define JVMTI(function, ...) (*jvm.jvmti)->function(jvm.jvmti, __VA_ARGS__)
#define JNI(function, ...) (*env)->function(env, ##__VA_ARGS__)

/* Marks a pointer to what JVMTI allocated, to be released at the end of its scope. */
#define JVMTI_OWNED __attribute__((cleanup(jvmti_free)))
void jvmti_free(void *pointer_to_memory);

#define CHECK_JVMTI(...) CHECK(jvm_to_jdwp_error(JVMTI(__VA_ARGS__)))

enum jdwp_error jvm_to_jdwp_error(jvmtiError error);

enum {
    /* Costs nothing, and keeps -Xcheck:jni quiet about the long lists that JVMTI returns. */
    LOCAL_FRAME_CAPACITY = 65000,
};

bool jvm_open(JavaVM *java);
/* Takes those of the wanted capabilities that the VM has. NULL on failure. */
jvmtiEnv *jvm_new_environment(jvmtiCapabilities wanted);
bool jvm_take_debugging_capabilities(bool standby);
bool jvm_find_classes(JNIEnv *env);

/* Returns whether there was one. */
bool jvm_clear_exception(JNIEnv *env);
bool jvm_is_virtual(JNIEnv *env, jthread thread);
/* The virtual thread on a carrier, or NULL. */
jthread jvm_mounted_thread(jthread carrier);
/* 0 for a thread that is not alive. */
int jvm_frame_count(jthread thread);
bool jvm_is_native(jmethodID method);
bool jvm_is_obsolete(jmethodID method);

/* Starts a thread that no debugger sees or suspends. */
bool jvm_start_agent_thread(JNIEnv *env, const char *name, jvmtiStartFunction run);
bool jvm_is_agent_thread(JNIEnv *env, jthread thread);

/* A line on standard error. */
void jvm_warn(const char *format, ...) PRINTF_LIKE(1);
