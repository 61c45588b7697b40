/* The JVM around us: its environments, what it can do, and the few Java classes that we use. */
#pragma once

#include "agent/jvm/newer_jvmti.h"
#include "base/macros.h"
#include "jdwp/constants.h"

struct vm {
    JavaVM *java;
    jvmtiEnv *ti; /* Its tags are object ids. */
    jvmtiCapabilities can;
    int release;
    bool has_virtual_threads;
    /* From VM initialization on. */
    jclass object_class, class_class, string_class, thread_class, group_class, loader_class, throwable_class;
    jclass module_class;         /* NULL before JDK 9. */
    jclass virtual_thread_class; /* NULL without virtual threads. */
    jmethodID get_component_type;
};

extern struct vm vm;

#define TI(function, ...) (*vm.ti)->function(vm.ti, __VA_ARGS__)
#define JNI(function, ...) (*env)->function(env, ##__VA_ARGS__)

/* Marks a pointer to what JVMTI allocated, to be released at the end of its scope. */
#define VM_OWNED __attribute__((cleanup(vm_release)))
void vm_release(void *pointer_to_memory);

#define CHECK_TI(...) CHECK(vm_error(TI(__VA_ARGS__)))

enum jdwp_error vm_error(jvmtiError error);

enum {
    ACCESS_STATIC = 0x8,
    ACCESS_NATIVE = 0x100,
    ACCESS_ABSTRACT = 0x400,
    /* Costs nothing, and keeps -Xcheck:jni quiet about the long lists that JVMTI returns. */
    LOCAL_FRAME_CAPACITY = 65000,
};

bool vm_open(JavaVM *java);
/* Takes those of the wanted capabilities that the VM has. NULL on failure. */
jvmtiEnv *vm_new_environment(jvmtiCapabilities wanted);
bool vm_take_debugging_capabilities(bool standby);
bool vm_find_classes(JNIEnv *env);

/* Returns whether there was one. */
bool vm_clear_exception(JNIEnv *env);
bool vm_is_virtual(JNIEnv *env, jthread thread);
/* The virtual thread on a carrier, or NULL. */
jthread vm_mounted_thread(jthread carrier);
/* 0 for a thread that is not alive. */
int vm_frame_count(jthread thread);
bool vm_is_native(jmethodID method);
bool vm_is_obsolete(jmethodID method);

/* Starts a thread that no debugger sees or suspends. */
bool vm_start_agent_thread(JNIEnv *env, const char *name, jvmtiStartFunction run);
bool vm_is_agent_thread(JNIEnv *env, jthread thread);

/* A line on standard error. */
void vm_warn(const char *format, ...) PRINTF_LIKE(1);
