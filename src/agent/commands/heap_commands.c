/* Instances and referrers, among the reachable objects. Each walk tags in an environment that ends with it. */
#include "agent/commands/command.h"

#include "agent/tables/objects.h"

/* The low bits of a tag. Those above number the classes or the object asked about, from 1. */
enum {
    FOUND = 1,
    NUMBER_SHIFT = 1,
};

struct walk {
    jvmtiEnv *tags;
    jlong *counts; /* By number. */
    jlong limit;   /* On counts[1], if not 0. */
};

static jint found(struct walk *walk, jlong number, jlong *tag) {
    if (!(*tag & FOUND)) {
        *tag |= FOUND;
        walk->counts[number]++;
    }
    return walk->limit && walk->counts[1] >= walk->limit ? JVMTI_VISIT_ABORT : JVMTI_VISIT_OBJECTS;
}

static jint JNICALL visit_instance(jvmtiHeapReferenceKind kind UNUSED, const jvmtiHeapReferenceInfo *info UNUSED,
                                   jlong class_tag, jlong referrer_class_tag UNUSED, jlong size UNUSED, jlong *tag,
                                   jlong *referrer_tag UNUSED, jint length UNUSED, void *walk) {
    return class_tag >> NUMBER_SHIFT ? found(walk, class_tag >> NUMBER_SHIFT, tag) : JVMTI_VISIT_OBJECTS;
}

static jint JNICALL visit_referrer(jvmtiHeapReferenceKind kind UNUSED, const jvmtiHeapReferenceInfo *info UNUSED,
                                   jlong class_tag UNUSED, jlong referrer_class_tag UNUSED, jlong size UNUSED,
                                   jlong *tag, jlong *referrer_tag, jint length UNUSED, void *walk) {
    return *tag >> NUMBER_SHIFT && referrer_tag ? found(walk, 1, referrer_tag) : JVMTI_VISIT_OBJECTS;
}

static jvmtiError follow(struct walk *walk, jvmtiHeapReferenceCallback visit) {
    return JVMTI_IN(walk->tags, FollowReferences, 0, NULL, NULL,
                    &(jvmtiHeapCallbacks){.heap_reference_callback = visit}, walk);
}

static enum jdwp_error with_walk(struct command *command, enum jdwp_error (*run)(struct command *, struct walk *)) {
    struct walk walk = {.tags = jvm_new_environment((jvmtiCapabilities){.can_tag_objects = 1})};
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
    CHECK(jvm_to_jdwp_error(
        follow(walk, command->call->command == JDWP_TYPE_INSTANCES ? visit_instance : visit_referrer)));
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
        CHECK(jvm_to_jdwp_error(follow(walk, visit_instance)));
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
