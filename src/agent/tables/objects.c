#include "agent/tables/objects.h"

#include "base/map.h"
#include "base/vector.h"

#include <pthread.h>

enum {
    FIRST_SWEEP = 4096
};

struct object {
    uint64_t id;
    jweak weak; /* A strong one for a value object, where JNI would throw. */
    jobject strong;
    bool has_identity;
    int64_t sendings;
    bool is_collection_disabled;
    bool is_touched;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct map by_id;
static uint64_t last_id;
static size_t next_sweep = FIRST_SWEEP;
static bool are_all_suspended;
static VECTOR(uint64_t) touched;

static void update_strength(JNIEnv *env, struct object *object) {
    bool is_kept = object->is_collection_disabled || object->is_touched;
    if (is_kept && !object->strong) {
        object->strong = JNI(NewGlobalRef, object->weak);
    } else if (!is_kept && object->strong) {
        JNI(DeleteGlobalRef, object->strong);
        object->strong = NULL;
    }
}

static void touch(JNIEnv *env, struct object *object) {
    if (!are_all_suspended || object->is_touched)
        return;
    object->is_touched = true;
    VECTOR_PUSH(&touched, object->id);
    update_strength(env, object);
}

static void destroy(JNIEnv *env, struct object *object) {
    jobject alive = JNI(NewLocalRef, object->weak);
    if (alive) {
        TOLERATE(JVMTI(SetTag, alive, 0), "the object gets another id next time");
        JNI(DeleteLocalRef, alive);
    }
    if (object->strong)
        JNI(DeleteGlobalRef, object->strong);
    if (object->has_identity)
        JNI(DeleteWeakGlobalRef, object->weak);
    else
        JNI(DeleteGlobalRef, object->weak);
    free(object);
}

/* A client need not dispose of ids, so those of collected objects go whenever the table has doubled. */
static void sweep(JNIEnv *env) {
    struct map survivors = {0};
    MAP_EACH (entry, &by_id) {
        struct object *object = entry->value;
        if (JNI(IsSameObject, object->weak, NULL))
            destroy(env, object);
        else
            map_put(&survivors, entry->key, object);
    }
    map_free(&by_id);
    by_id = survivors;
    next_sweep = MAX_OF(2 * by_id.count, FIRST_SWEEP);
}

uint64_t objects_id(JNIEnv *env, jobject reference) {
    if (!reference)
        return 0;
    pthread_mutex_lock(&lock);
    jlong tag = 0;
    TOLERATE(JVMTI(GetTag, reference, &tag), "it counts as untagged");
    struct object *object = map_get(&by_id, tag);
    if (!object) {
        if (by_id.count >= next_sweep)
            sweep(env);
        object = memory_allocate(1, sizeof *object);
        *object = (struct object){.id = ++last_id, .has_identity = jvm_has_identity(env, reference)};
        object->weak = object->has_identity ? JNI(NewWeakGlobalRef, reference) : JNI(NewGlobalRef, reference);
        TOLERATE(JVMTI(SetTag, reference, (jlong)object->id), "the object gets another id next time");
        map_put(&by_id, object->id, object);
    }
    object->sendings++;
    touch(env, object);
    uint64_t id = object->id;
    pthread_mutex_unlock(&lock);
    return id;
}

jobject objects_get(JNIEnv *env, uint64_t id) {
    pthread_mutex_lock(&lock);
    struct object *object = map_get(&by_id, id);
    jobject reference = object ? JNI(NewLocalRef, object->weak) : NULL;
    if (reference)
        touch(env, object);
    pthread_mutex_unlock(&lock);
    return reference;
}

static bool set_collection_disabled(JNIEnv *env, uint64_t id, bool is_disabled) {
    pthread_mutex_lock(&lock);
    struct object *object = map_get(&by_id, id);
    if (object) {
        object->is_collection_disabled = is_disabled;
        touch(env, object);
        update_strength(env, object);
    }
    bool is_kept = object && object->strong;
    pthread_mutex_unlock(&lock);
    return is_kept;
}

bool objects_disable_collection(JNIEnv *env, uint64_t id) {
    return set_collection_disabled(env, id, true);
}

void objects_enable_collection(JNIEnv *env, uint64_t id) {
    set_collection_disabled(env, id, false);
}

void objects_dispose(JNIEnv *env, uint64_t id, int32_t sendings) {
    pthread_mutex_lock(&lock);
    struct object *object = map_get(&by_id, id);
    if (object && (object->sendings -= sendings) <= 0)
        destroy(env, map_remove(&by_id, id));
    pthread_mutex_unlock(&lock);
}

void objects_set_all_suspended(JNIEnv *env, bool is_suspended) {
    pthread_mutex_lock(&lock);
    are_all_suspended = is_suspended;
    while (!is_suspended && touched.count) {
        struct object *object = map_get(&by_id, touched.items[--touched.count]);
        if (object) {
            object->is_touched = false;
            update_strength(env, object);
        }
    }
    pthread_mutex_unlock(&lock);
}

void objects_release_all(JNIEnv *env) {
    pthread_mutex_lock(&lock);
    MAP_EACH (entry, &by_id)
        destroy(env, entry->value);
    map_free(&by_id);
    VECTOR_FREE(&touched);
    next_sweep = FIRST_SWEEP;
    pthread_mutex_unlock(&lock);
}
