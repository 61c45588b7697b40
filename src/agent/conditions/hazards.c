#include "agent/conditions/hazards.h"

#include "agent/jvm/members.h"
#include "agent/state/suspension.h"
#include "base/map.h"
#include "base/memory.h"
#include "classfile/idioms.h"
#include "expr/eval/hazards.h"

#include <stdatomic.h>
#include <stdlib.h>

enum {
    HAZARD_BITS = 3,
    FRAMES_AT_FIRST = 256,
};

/* Each is a method's id, which the JVM never uses again, with its hazard below it. */
static _Atomic uint64_t known_methods[4096];

static enum expr_hazard hazard_of(JNIEnv *env, jmethodID method) {
    uint64_t id = (uintptr_t)method;
    _Atomic uint64_t *slot = &known_methods[hash_word(id) % COUNT_OF(known_methods)];
    uint64_t known = *slot;
    if (known >> HAZARD_BITS == id)
        return known & ((1 << HAZARD_BITS) - 1);
    jclass type = NULL;
    JVMTI_OWNED char *signature = NULL;
    JVMTI_OWNED char *name = NULL;
    enum expr_hazard hazard = EXPR_NO_HAZARD;
    if (!JVMTI(GetMethodDeclaringClass, method, &type) && !JVMTI(GetClassSignature, type, &signature, NULL) &&
        !JVMTI(GetMethodName, method, &name, NULL, NULL))
        hazard = expr_hazard_of_method(signature, name, members_method_modifiers(method) & ACC_STATIC);
    JNI(DeleteLocalRef, type);
    *slot = id << HAZARD_BITS | hazard;
    return hazard;
}

/* Sets a bit for each hazard in the frames above the lowest `height`. */
static jvmtiError search_stack(JNIEnv *env, jthread thread, int height, unsigned *hazards) {
    for (jint room = FRAMES_AT_FIRST;; room *= 8) {
        jint count = 0;
        jvmtiFrameInfo *frames = memory_allocate(room, sizeof *frames);
        jvmtiError failure = JVMTI(GetStackTrace, thread, 0, room, frames, &count);
        for (jint i = 0; !failure && i < count - height; i++)
            *hazards |= 1U << hazard_of(env, frames[i].method);
        free(frames);
        if (failure || count < room)
            return failure;
    }
}

struct error *hazards_of_stack(JNIEnv *env, enum expr_hazard *out) {
    unsigned hazards = 0;
    jvmtiError failure = search_stack(env, NULL, 0, &hazards);
    if (failure)
        return error_new(ERROR_FAILED, "the thread's stack cannot be read: %s",
                         jdwp_error_name(jvm_to_jdwp_error(failure)));
    for (*out = EXPR_NO_HAZARD; hazards >>= 1;)
        ++*out;
    return NULL;
}

bool hazards_spare_classes(JNIEnv *env, jthread thread, int height) {
    unsigned hazards = 0;
    return !search_stack(env, thread, height, &hazards) &&
           !(hazards & ~(1U << EXPR_NO_HAZARD | 1U << EXPR_INSIDE_LOCK));
}

static jobject reference(uint64_t handle) {
    return (jobject)(uintptr_t)handle;
}

static bool may_stay_held(JNIEnv *env, jobject object, bool is_initializing) {
    jvmtiMonitorUsage usage = {0};
    if (JVMTI(GetObjectMonitorUsage, object, &usage))
        return false;
    jvmti_free(&usage.waiters);
    jvmti_free(&usage.notify_waiters);
    return usage.owner && (is_initializing || suspension_count(env, usage.owner));
}

struct error *hazards_check_monitors(JNIEnv *env, struct expr_host *host, const struct expr_call *call) {
    const struct expr_member *callee;
    TRY(expr_find_callee(host, call, &callee));
    JVMTI_OWNED struct bytecode code = members_bytecode((jmethodID)(uintptr_t)callee->id);
    enum synchronized_blocks blocks = bytecode_synchronized_blocks(code);
    if (!blocks && !(callee->access & ACC_SYNCHRONIZED))
        return NULL;
    jint count = 0;
    JVMTI_OWNED jobject *owned = NULL;
    jvmtiError failure = JVMTI(GetOwnedMonitorInfo, NULL, &count, &owned);
    if (failure)
        return error_new(ERROR_FAILED, "the thread's monitors cannot be read: %s",
                         jdwp_error_name(jvm_to_jdwp_error(failure)));
    struct expr_monitors held = {arena_allocate(&host->arena, count, sizeof *held.objects), count}, wanted;
    for (jint i = 0; i < count; i++)
        held.objects[i] = (uintptr_t)owned[i];
    TRY(expr_check_monitors(host, call, callee, blocks != SYNCHRONIZES_ON_OTHERS, held, &wanted));
    enum expr_hazard hazard;
    TRY(host->ops->find_hazard(host, &hazard));
    bool is_initializing = hazard == EXPR_INITIALIZING_CLASS;
    for (size_t i = 0; i < wanted.count && (is_initializing || suspension_is_any()); i++)
        if (may_stay_held(env, reference(wanted.objects[i]), is_initializing))
            return expr_refuse_held_monitor(call);
    return NULL;
}
