/* Instances and referrers, among the reachable objects. Each walk tags in an environment that ends with it. */
#include "agent/commands/command.h"

#include "agent/gate/gate.h"
#include "agent/state/continuations.h"
#include "agent/state/suspension.h"
#include "agent/tables/objects.h"
#include "base/vector.h"

/* The low bits of a tag. Those above number the classes or the object asked about, from 1. */
enum {
    FOUND = 1,
    UNBUILT = 2, /* A virtual thread that a walk from the roots must not enter: see continuations_is_missing(). */
    REACHED = 4, /* Such a walk has come to it. */
    NUMBER_SHIFT = 3,
};

typedef VECTOR(jweak) weak_list;

struct walk {
    JNIEnv *env;
    jvmtiEnv *tags;
    jlong *counts; /* By number. */
    jlong limit;   /* On counts[1], if not 0. */
};

static void count_once(struct walk *walk, jlong number, jlong *tag) {
    if (!(*tag & FOUND)) {
        *tag |= FOUND;
        walk->counts[number]++;
    }
}

static bool is_full(const struct walk *walk) {
    return walk->limit && walk->counts[1] >= walk->limit;
}

static jint how_to_go_on(const struct walk *walk, jlong *tag) {
    if (is_full(walk))
        return JVMTI_VISIT_ABORT;
    if (!(*tag & UNBUILT))
        return JVMTI_VISIT_OBJECTS;
    *tag |= REACHED;
    return 0;
}

static jint JNICALL visit_instance(jvmtiHeapReferenceKind kind UNUSED, const jvmtiHeapReferenceInfo *info UNUSED,
                                   jlong class_tag, jlong referrer_class_tag UNUSED, jlong size UNUSED, jlong *tag,
                                   jlong *referrer_tag UNUSED, jint length UNUSED, void *walk) {
    if (class_tag >> NUMBER_SHIFT)
        count_once(walk, class_tag >> NUMBER_SHIFT, tag);
    return how_to_go_on(walk, tag);
}

static jint JNICALL visit_referrer(jvmtiHeapReferenceKind kind UNUSED, const jvmtiHeapReferenceInfo *info UNUSED,
                                   jlong class_tag UNUSED, jlong referrer_class_tag UNUSED, jlong size UNUSED,
                                   jlong *tag, jlong *referrer_tag, jint length UNUSED, void *walk) {
    if (*tag >> NUMBER_SHIFT && referrer_tag)
        count_once(walk, 1, referrer_tag);
    return how_to_go_on(walk, tag);
}

/* From the roots if `start` is NULL. */
static enum jdwp_error follow_from(struct walk *walk, jobject start, jvmtiHeapReferenceCallback visit) {
    return jvm_to_jdwp_error(JVMTI_IN(walk->tags, FollowReferences, 0, NULL, start,
                                      &(jvmtiHeapCallbacks){.heap_reference_callback = visit}, walk));
}

static enum jdwp_error change_tag(struct walk *walk, jobject object, jlong added, jlong removed, jlong *before) {
    CHECK(jvm_to_jdwp_error(JVMTI_IN(walk->tags, GetTag, object, before)));
    return jvm_to_jdwp_error(JVMTI_IN(walk->tags, SetTag, object, (*before | added) & ~removed));
}

/* It leaves only weak references, as a local one would make a dead thread reachable. */
static enum jdwp_error mark_unbuilt_threads(struct walk *walk, weak_list *marked) {
    JNIEnv *env = walk->env;
    if (JNI(PushLocalFrame, LOCAL_FRAME_CAPACITY))
        return JDWP_ERROR_OUT_OF_MEMORY;
    jint count = 0;
    JVMTI_OWNED jthread *threads = NULL;
    enum jdwp_error error = threads_find_virtual_in_heap(&count, &threads);
    for (jint i = 0; i < count && !error; i++) {
        jlong before;
        if (continuations_is_missing(env, threads[i]) && !(error = change_tag(walk, threads[i], UNBUILT, 0, &before)))
            VECTOR_PUSH(marked, JNI(NewWeakGlobalRef, threads[i]));
    }
    JNI(PopLocalFrame, NULL);
    return error;
}

/* A walk that starts at an object reads no thread's stack, so it can enter these. */
static enum jdwp_error follow_unbuilt(struct walk *walk, jweak marked, jvmtiHeapReferenceCallback visit) {
    JNIEnv *env = walk->env;
    jthread thread = JNI(NewLocalRef, marked);
    jlong before = 0;
    if (thread)
        CHECK(change_tag(walk, thread, 0, UNBUILT | REACHED, &before));
    return before & REACHED && !is_full(walk) ? follow_from(walk, thread, visit) : JDWP_ERROR_NONE;
}

static void with_gate_locked(JNIEnv *env, void (*run)(JNIEnv *)) {
    gate_lock_exempt(env);
    run(env);
    gate_unlock(env);
}

static enum jdwp_error follow(struct walk *walk, jvmtiHeapReferenceCallback visit) {
    if (!jvm.virtual_thread_class)
        return follow_from(walk, NULL, visit);
    JNIEnv *env = walk->env;
    weak_list marked = {0};
    /* So that no thread is begun between the marking and the walk. */
    with_gate_locked(env, suspension_suspend_all);
    enum jdwp_error error = mark_unbuilt_threads(walk, &marked);
    if (!error)
        error = follow_from(walk, NULL, visit);
    VECTOR_EACH (thread, &marked) {
        if (!error)
            error = follow_unbuilt(walk, *thread, visit);
        JNI(DeleteWeakGlobalRef, *thread);
    }
    with_gate_locked(env, suspension_resume_all);
    VECTOR_FREE(&marked);
    return error;
}

static enum jdwp_error with_walk(struct command *command, enum jdwp_error (*run)(struct command *, struct walk *)) {
    struct walk walk = {.env = command->env, .tags = jvm_new_environment((jvmtiCapabilities){.can_tag_objects = 1})};
    if (!walk.tags)
        return JDWP_ERROR_OUT_OF_MEMORY;
    enum jdwp_error error = run(command, &walk);
    jvm_dispose_environment(walk.tags);
    return error;
}

static enum jdwp_error list_found(struct command *command, struct walk *walk) {
    JNIEnv *env = command->env;
    static const jlong wanted[] = {FOUND, 1 << NUMBER_SHIFT | FOUND};
    walk->counts = arena_allocate(command->call->arena, 2, sizeof *walk->counts);
    walk->limit = jdwp_read_int(command->in);
    if (walk->limit < 0 || command->in->failed)
        return JDWP_ERROR_ILLEGAL_ARGUMENT;
    CHECK(jvm_to_jdwp_error(JVMTI_IN(walk->tags, SetTag, command->subject, 1 << NUMBER_SHIFT)));
    CHECK(follow(walk, command->call->command == JDWP_TYPE_INSTANCES ? visit_instance : visit_referrer));
    jint count;
    JVMTI_OWNED jobject *objects = NULL;
    CHECK(
        jvm_to_jdwp_error(JVMTI_IN(walk->tags, GetObjectsWithTags, COUNT_OF(wanted), wanted, &count, &objects, NULL)));
    values_write_tagged_objects(env, command->out, objects, count);
    return JDWP_ERROR_NONE;
}

static enum jdwp_error count_instances(struct command *command, struct walk *walk) {
    JNIEnv *env = command->env;
    size_t count = jdwp_read_count(command->in, JDWP_ID_SIZE);
    CHECK(command_check_read(command));
    walk->counts = arena_allocate(command->call->arena, count + 1, sizeof *walk->counts);
    jlong *tags = arena_allocate(command->call->arena, count, sizeof *tags);
    /* A class that is gone keeps the number 0, which counts nothing. One named twice keeps its first number. */
    for (size_t i = 0; i < count; i++) {
        jclass type = objects_get(env, jdwp_read_id(command->in));
        if (type && !JVMTI_IN(walk->tags, GetTag, type, &tags[i]) && !tags[i])
            CHECK(jvm_to_jdwp_error(JVMTI_IN(walk->tags, SetTag, type, tags[i] = (jlong)(i + 1) << NUMBER_SHIFT)));
    }
    if (count)
        CHECK(follow(walk, visit_instance));
    jdwp_write_int(command->out, (int32_t)count);
    for (size_t i = 0; i < count; i++)
        jdwp_write_long(command->out, walk->counts[tags[i] >> NUMBER_SHIFT]);
    return JDWP_ERROR_NONE;
}

static enum jdwp_error instances_or_referrers(struct command *command) {
    return with_walk(command, list_found);
}

static enum jdwp_error instance_counts(struct command *command) {
    return with_walk(command, count_instances);
}

const struct command_entry heap_commands[] = {
    {JDWP_VM_INSTANCE_COUNTS, SUBJECT_NONE, OUTSIDE_GATE, instance_counts},
    {JDWP_TYPE_INSTANCES, SUBJECT_TYPE, OUTSIDE_GATE, instances_or_referrers},
    {JDWP_OBJECT_REFERRING_OBJECTS, SUBJECT_OBJECT, OUTSIDE_GATE, instances_or_referrers},
    {0},
};
