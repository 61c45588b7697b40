#include "agent/conditions/deadlock.h"

#include "agent/jvm/members.h"
#include "agent/state/suspension.h"
#include "base/cstring.h"

enum {
    LONGEST_CHAIN = 16,
    /* In a StampedLock's state, in every release. */
    WRITE_BIT = 128,
};

static jobject awaited_lock(JNIEnv *env, jthread thread) {
    const jint parked = JVMTI_THREAD_STATE_PARKED | JVMTI_THREAD_STATE_WAITING_INDEFINITELY;
    jint state;
    jobject lock = members_read_object(env, thread, "parkBlocker");
    bool is_parked = !JVMTI(GetThreadState, thread, &state) && (state & parked) == parked;
    return is_parked && JNI(IsSameObject, lock, members_read_object(env, thread, "parkBlocker")) ? lock : NULL;
}

/* The owner of the lock or the monitor that the thread waits for, or NULL. */
static jthread awaited_thread(JNIEnv *env, jthread thread) {
    jobject lock = awaited_lock(env, thread);
    if (lock)
        return members_read_object(env, lock, "exclusiveOwnerThread");
    jint state;
    jvmtiMonitorUsage usage = {0};
    if (JVMTI(GetThreadState, thread, &state) || !(state & JVMTI_THREAD_STATE_BLOCKED_ON_MONITOR_ENTER) ||
        JVMTI(GetCurrentContendedMonitor, thread, &lock) || !lock || JVMTI(GetObjectMonitorUsage, lock, &usage))
        return NULL;
    jvmti_free(&usage.waiters);
    jvmti_free(&usage.notify_waiters);
    return usage.owner;
}

/* The threads run meanwhile, so each link is read again once those after it are known to hold. */
static bool waits_for(JNIEnv *env, jthread waiter, jthread thread, int links_left) {
    jthread owner = awaited_thread(env, waiter);
    if (!owner || JNI(IsSameObject, owner, thread))
        return owner;
    return links_left && waits_for(env, owner, thread, links_left - 1) &&
           JNI(IsSameObject, owner, awaited_thread(env, waiter));
}

/* A reader of a ReentrantReadWriteLock never waits to read again, so it wants to write. */
static bool holds_read_lock(JNIEnv *env, jthread thread, jobject lock) {
    if (JNI(IsSameObject, members_read_object(env, lock, "firstReader"), thread))
        return true;
    jobject holds = members_read_object(env, lock, "readHolds");
    jobject table = members_read_object(env, members_read_object(env, thread, "threadLocals"), "table");
    for (jsize i = holds && table ? JNI(GetArrayLength, table) : 0; i--;) {
        jobject entry = JNI(GetObjectArrayElement, table, i);
        if (!JNI(IsSameObject, members_read_object(env, entry, "referent"), holds))
            continue;
        jobject counter = members_read_object(env, entry, "value");
        struct field count;
        return counter && members_resolve_field(env, JNI(GetObjectClass, counter), "count", "I", &count) &&
               JNI(GetIntField, counter, count.id) > 0;
    }
    return false;
}

static bool is_of_class(jclass type, const char *beginning) {
    JVMTI_OWNED char *signature = NULL;
    return !JVMTI(GetClassSignature, type, &signature, NULL) && string_starts_with(signature, beginning);
}

/* The lock's own frames do not count, as they have read its state. */
static bool has_long_local(jthread thread, jlong wanted) {
    for (jint depth = 0, count = jvm_frame_count(thread); depth < count; depth++) {
        jmethodID method;
        jlocation index;
        jclass type;
        jint slots;
        if (JVMTI(GetFrameLocation, thread, depth, &method, &index) || JVMTI(GetMethodDeclaringClass, method, &type) ||
            is_of_class(type, "Ljava/") || JVMTI(GetMaxLocals, method, &slots))
            continue;
        for (jint slot = 0; slot + 1 < slots; slot++) {
            jlong value;
            if (!JVMTI(GetLocalLong, thread, depth, slot, &value) && value == wanted)
                return true;
        }
    }
    return false;
}

/* A StampedLock's writer is whoever has the stamp, which is the lock's state, and is never given out again. */
static bool holds_write_stamp(JNIEnv *env, jthread thread, jobject lock) {
    jclass type = JNI(GetObjectClass, lock);
    struct field field;
    if (!is_of_class(type, "Ljava/util/concurrent/locks/StampedLock;") ||
        !members_resolve_field(env, type, "state", "J", &field))
        return false;
    jlong stamp = JNI(GetLongField, lock, field.id);
    if (!(stamp & WRITE_BIT))
        return false;
    struct thread_state *state = suspension_state(env, thread);
    suspension_hold(state);
    bool holds = has_long_local(thread, stamp);
    suspension_restore(state);
    suspension_drop_if_unused(env, state);
    return holds && JNI(GetLongField, lock, field.id) == stamp;
}

bool deadlock_is_proved(JNIEnv *env, jthread thread) {
    jobject lock = awaited_lock(env, thread);
    return lock &&
           (waits_for(env, thread, thread, LONGEST_CHAIN) || holds_read_lock(env, thread, lock) ||
            holds_write_stamp(env, thread, lock)) &&
           JNI(IsSameObject, lock, awaited_lock(env, thread));
}
