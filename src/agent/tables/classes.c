#include "agent/tables/classes.h"

#include "agent/gate/pending_work.h"
#include "agent/options.h"
#include "base/map.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

/* Its tags are class_info addresses, and their freeing is how we hear of unloading. */
static jvmtiEnv *tags;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct map by_signature;
static _Atomic(struct class_info *) unloaded;
static atomic_bool any_system;

/* Old VMs call this inside a collection, where neither a lock nor the JVM may be used. */
static void JNICALL on_class_freed(jvmtiEnv *jvmti UNUSED, jlong tag) {
    struct class_info *class = (struct class_info *)(intptr_t)tag;
    class->next_unloaded = unloaded;
    while (!atomic_compare_exchange_weak(&unloaded, &class->next_unloaded, class)) {
    }
    pending_work_signal();
}

bool classes_open(void) {
    tags = jvm_new_environment((jvmtiCapabilities){.can_tag_objects = 1, .can_generate_object_free_events = 1});
    jvmtiEventCallbacks callbacks = {.ObjectFree = on_class_freed};
    return tags && !JVMTI_IN(tags, SetEventCallbacks, &callbacks, sizeof callbacks) &&
           !JVMTI_IN(tags, SetEventNotificationMode, JVMTI_ENABLE, JVMTI_EVENT_OBJECT_FREE, NULL);
}

static uint64_t key_of(const char *signature) {
    return hash_bytes(signature, strlen(signature));
}

static char *name_of(const char *signature) {
    char *name = memory_copy_string(signature + 1);
    name[strlen(name) - 1] = '\0';
    /* A hidden class has a dot in its signature where its name has a slash. */
    for (char *next = name; *next; next++)
        *next = (char)(*next == '/' ? '.' : *next == '.' ? '/' : *next);
    return name;
}

/* Up to JDK 14 its name ends in a slash and a number, and since then in a dot and an address. */
static bool is_hidden(const char *signature) {
    const char *slash = strrchr(signature, '/');
    return strchr(signature, '.') || (slash && slash[1] >= '0' && slash[1] <= '9');
}

static struct class_info *tagged_info(jclass type) {
    jlong tag = 0;
    TOLERATE(JVMTI_IN(tags, GetTag, type, &tag), "it counts as untagged");
    return (struct class_info *)(intptr_t)tag;
}

static struct class_info *add(JNIEnv *env, jclass type) {
    JVMTI_OWNED char *signature = NULL;
    jobject loader = NULL;
    if (JVMTI(GetClassSignature, type, &signature, NULL) || *signature != 'L' || JVMTI(GetClassLoader, type, &loader))
        return NULL;
    struct class_info *class = memory_allocate(1, sizeof *class);
    *class = (struct class_info){.type = JNI(NewWeakGlobalRef, type),
                                 .signature = memory_copy_string(signature),
                                 .name = name_of(signature),
                                 .tag = classes_tag(type),
                                 .is_bootstrap = !loader,
                                 .is_hidden = is_hidden(signature),
                                 .next_by_signature = map_get(&by_signature, key_of(signature))};
    JNI(DeleteLocalRef, loader);
    class->is_system = options_is_system_class(class->name);
    if (class->is_system)
        any_system = true;
    map_put(&by_signature, key_of(signature), class);
    TOLERATE(JVMTI_IN(tags, SetTag, type, (jlong)(intptr_t) class), "it fails only once the VM is dead");
    return class;
}

struct class_info *classes_of(JNIEnv *env, jclass type) {
    struct class_info *class = tagged_info(type);
    if (class)
        return class;
    pthread_mutex_lock(&lock);
    class = tagged_info(type);
    if (!class)
        class = add(env, type);
    pthread_mutex_unlock(&lock);
    return class;
}

struct class_info *classes_of_method(JNIEnv *env, jmethodID method) {
    jclass type;
    if (!method || JVMTI(GetMethodDeclaringClass, method, &type))
        return NULL;
    struct class_info *class = classes_of(env, type);
    JNI(DeleteLocalRef, type);
    return class;
}

bool classes_any_system(void) {
    return any_system;
}

bool classes_is_system_method(JNIEnv *env, jmethodID method) {
    struct class_info *class = any_system ? classes_of_method(env, method) : NULL;
    return class && class->is_system;
}

void classes_index_loaded(JNIEnv *env) {
    jint count = 0;
    JVMTI_OWNED jclass *types = NULL;
    jvm_warn_if_failed(JVMTI(GetLoadedClasses, &count, &types), "classes that are loaded already may not be found");
    for (jint i = 0; i < count; i++)
        classes_of(env, types[i]);
}

/* Arrays are never prepared, and the JDK's own classes may be while the VM hides events, as it mounts a thread. */
static bool may_escape_index(const char *signature) {
    static const char *const prefixes[] = {"[", "Ljava/", "Ljdk/", "Lsun/"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (!strncmp(signature, prefixes[i], strlen(prefixes[i])))
            return true;
    return false;
}

static void search_loaded(const char *signature, class_list *found) {
    jint count = 0;
    JVMTI_OWNED jclass *types = NULL;
    TOLERATE(JVMTI(GetLoadedClasses, &count, &types), "the class is then not found");
    for (jint i = 0; i < count; i++) {
        JVMTI_OWNED char *candidate = NULL;
        if (!JVMTI(GetClassSignature, types[i], &candidate, NULL) && !strcmp(candidate, signature))
            VECTOR_PUSH(found, types[i]);
    }
}

class_list classes_find(JNIEnv *env, const char *signature) {
    class_list found = {0};
    pthread_mutex_lock(&lock);
    for (struct class_info *class = map_get(&by_signature, key_of(signature)); class;
         class = class->next_by_signature) {
        jclass type = strcmp(class->signature, signature) ? NULL : JNI(NewLocalRef, class->type);
        if (type)
            VECTOR_PUSH(&found, type);
    }
    pthread_mutex_unlock(&lock);
    if (!found.count && may_escape_index(signature))
        search_loaded(signature, &found);
    return found;
}

enum jdwp_type_tag classes_tag(jclass type) {
    jboolean is_interface = false;
    TOLERATE(JVMTI(IsInterface, type, &is_interface), "the class is known to be valid");
    if (is_interface)
        return JDWP_TYPE_TAG_INTERFACE;
    return classes_status(type) & JVMTI_CLASS_STATUS_ARRAY ? JDWP_TYPE_TAG_ARRAY : JDWP_TYPE_TAG_CLASS;
}

static bool is_built_in(JNIEnv *env, jobject loader) {
    const struct class_info *class = classes_of(env, JNI(GetObjectClass, loader));
    return class && (strstr(class->name, "jdk.internal.loader.ClassLoaders$") == class->name ||
                     strstr(class->name, "sun.misc.Launcher$") == class->name);
}

bool classes_loader_lasts(JNIEnv *env, jclass type, jclass other) {
    jobject loader, holder;
    jfieldID parent = JNI(GetFieldID, jvm.loader_class, "parent", "Ljava/lang/ClassLoader;");
    if (jvm_clear_exception(env) || JVMTI(GetClassLoader, type, &loader) || JVMTI(GetClassLoader, other, &holder))
        return false;
    while (holder && !JNI(IsSameObject, holder, loader))
        holder = JNI(GetObjectField, holder, parent);
    return holder || !loader || is_built_in(env, loader);
}

jint classes_status(jclass type) {
    jint status;
    return JVMTI(GetClassStatus, type, &status) ? 0 : status;
}

static void unindex(struct class_info *class) {
    uint64_t key = key_of(class->signature);
    struct class_info *first = map_remove(&by_signature, key), **link = &first;
    while (*link != class)
        link = &(*link)->next_by_signature;
    *link = class->next_by_signature;
    if (first)
        map_put(&by_signature, key, first);
}

struct class_info *classes_take_unloaded(void) {
    struct class_info *taken = atomic_exchange(&unloaded, NULL);
    pthread_mutex_lock(&lock);
    for (struct class_info *class = taken; class; class = class->next_unloaded)
        unindex(class);
    pthread_mutex_unlock(&lock);
    return taken;
}

void classes_free(JNIEnv *env, struct class_info *class) {
    JNI(DeleteWeakGlobalRef, class->type);
    free(class->signature);
    free(class->name);
    free(class);
}
