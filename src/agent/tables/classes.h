/*
 * What we know of each loaded class or interface, indexed by signature. The index owns each class_info, and has a leaf
 * lock. For agent threads, and any inside the gate. The members about redefinitions change only with the gate locked.
 */
#pragma once

#include "agent/jvm/jvm.h"
#include "base/vector.h"

#include <stdatomic.h>

/* Lives until its class is unloaded and the housekeeper, holding the gate locked, has reported that. */
struct class_info {
    jweak type;
    char *signature;
    char *name; /* Dotted, as Class.getName() has it. */
    enum jdwp_type_tag tag;
    bool is_system;
    bool is_bootstrap;
    bool is_hidden;
    atomic_bool is_code_known; /* A debugger has listed its methods. */
    int redefinitions_under_way;
    bool has_been_redefined;
    bool may_run_old_code; /* Redefined while frames of it may have been running. */
    struct class_info *next_by_signature;
    struct class_info *next_unloaded;
};

typedef VECTOR(jclass) class_list;

bool classes_open(void);
/* Indexes the classes loaded so far. Those prepared later must be passed to classes_of(). */
void classes_index_loaded(JNIEnv *env);

/* Not for arrays and primitives. NULL only if the VM refuses. */
struct class_info *classes_of(JNIEnv *env, jclass type);
struct class_info *classes_of_method(JNIEnv *env, jmethodID method);
bool classes_any_system(void);
/* False also for NULL. */
bool classes_is_system_method(JNIEnv *env, jmethodID method);

/* Local references to the loaded types with this signature, arrays too. The caller frees the list. */
class_list classes_find(JNIEnv *env, const char *signature);
enum jdwp_type_tag classes_tag(jclass type);
/* Whether the type's loader lives at least as long as `other`: it is the JDK's own, or that type's, or a parent of it.
 */
bool classes_loader_lasts(JNIEnv *env, jclass type, jclass other);
/* The JVMTI status bits. */
jint classes_status(jclass type);

/* The classes unloaded since the last call, chained and out of the index. The caller passes each to classes_free(). */
struct class_info *classes_take_unloaded(void);
void classes_free(JNIEnv *env, struct class_info *class);
