/*
 * The JVM around us: its environments, what it can do, and the few Java classes that we use. `jvm` is filled in by VM
 * initialization and only read afterwards. The functions take no lock, and are for any thread of the JVM.
 *
 * Throughout the agent, `env` is the calling thread's. A reference that is passed stays the caller's, and one that is
 * returned is local, unless a header says otherwise.
 */
#pragma once

#include "agent/jvm/newer_jvmti.h"
#include "base/log.h"
#include "base/macros.h"
#include "jdwp/constants.h"

struct jvm {
    JavaVM *java;
    jvmtiEnv *jvmti; /* Its tags are object ids. */
    jvmtiCapabilities can;
    int release;
    bool has_virtual_threads;
    bool knows_value_objects; /* It has them only with --enable-preview. */
    /* From VM initialization on. */
    jclass object_class, class_class, string_class, thread_class, group_class, loader_class, throwable_class;
    jclass module_class;         /* NULL before JDK 9. */
    jclass virtual_thread_class; /* NULL without virtual threads. */
    jmethodID get_component_type;
};

extern struct jvm jvm;

/* Calls a function of the main environment, or of another. An error is logged, and the caller must look at it. */
#define JVMTI(function, ...) JVMTI_IN(jvm.jvmti, function, __VA_ARGS__)
#define JVMTI_IN(jvmti, function, ...) jvmti_logged(__FILE__, #function, (*(jvmti))->function(jvmti, ##__VA_ARGS__))
/* Goes on after an error, for the reason given. */
#define TOLERATE(call, reason) ((void)!(call))
/* Uses the caller's `env`. */
#define JNI(function, ...) (*env)->function(env, ##__VA_ARGS__)

/* Marks a pointer to what JVMTI allocated, to be released at the end of its scope. */
#define JVMTI_OWNED __attribute__((cleanup(jvmti_free)))
void jvmti_free(void *pointer_to_memory);

#define CHECK_JVMTI(...) CHECK(jvm_to_jdwp_error(JVMTI(__VA_ARGS__)))

enum jdwp_error jvm_to_jdwp_error(jvmtiError error);
/* For an error that no reply can carry: tells the user what follows from it, unless the thread or the VM has ended. */
void jvm_warn_if_failed(jvmtiError error, const char *consequence);

static inline MUST_USE jvmtiError jvmti_logged(const char *file, const char *function, jvmtiError error) {
    if (UNLIKELY(error) && log_is_on())
        log_write(file, "%s gave JVMTI error %d (%s)", function, error, jdwp_error_name(jvm_to_jdwp_error(error)));
    return error;
}

enum {
    /* Costs nothing, and keeps -Xcheck:jni quiet about the long lists that JVMTI returns. */
    LOCAL_FRAME_CAPACITY = 65000,
};

/* While the agent loads; jvm_find_classes() at VM initialization. */
bool jvm_open(JavaVM *java);
/* Takes those of the wanted capabilities that the VM has. NULL on failure. The caller owns it. */
jvmtiEnv *jvm_new_environment(jvmtiCapabilities wanted);
void jvm_dispose_environment(jvmtiEnv *jvmti);
bool jvm_take_debugging_capabilities(bool standby);
bool jvm_find_classes(JNIEnv *env);

/* Returns whether there was one. */
bool jvm_clear_exception(JNIEnv *env);
/* False for a value object, which JDK 28 has as a preview. Not for NULL. */
bool jvm_has_identity(JNIEnv *env, jobject object);
/* Whether the instances of a class may be value objects. */
bool jvm_may_be_value_class(jclass type);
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

/* A line on standard error, and in the log. */
void jvm_warn(const char *format, ...) PRINTF_LIKE(1);
