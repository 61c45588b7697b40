/* Jloupe.StackGroups: a million threads in one reply of a few groups, with ids for only those that are named. */
#include "agent/commands/command.h"

#include "agent/state/continuations.h"
#include "agent/state/threads.h"
#include "base/intern.h"
#include "base/vector.h"

enum {
    /* Each batch is one safepoint, for which the VM sets aside room for this many frames. */
    FRAMES_IN_BATCH = 1 << 18,
    THREADS_IN_BATCH = 4096,
    FRAME_LIMIT = 1 << 16,
};

struct group {
    size_t size;
    size_t order;
    struct buffer description; /* As on the wire, from the kind to the frames. */
    struct buffer thread_ids;
};

struct grouping {
    struct command *command;
    jint frame_limit;
    jint named_limit;
    struct interner by_stack;
    struct buffer key;
    VECTOR(struct group *) groups;
};

static struct group *group_of(struct grouping *grouping, const jvmtiStackInfo *stack, bool is_virtual) {
    struct arena *arena = grouping->command->call->arena;
    struct buffer *key = &grouping->key;
    key->length = 0;
    jdwp_write_byte(key, is_virtual);
    jdwp_write_int(key, values_thread_status(stack->state));
    size_t kind_size = key->length;
    buffer_append(key, stack->frame_buffer, stack->frame_count * sizeof *stack->frame_buffer);
    struct interned *entry = intern(&grouping->by_stack, arena, key->data, key->length);
    if (entry->value)
        return entry->value;
    struct group *group = entry->value = ARENA_NEW(arena, struct group);
    group->order = grouping->groups.count;
    buffer_append(&group->description, key->data, kind_size);
    jdwp_write_int(&group->description, stack->frame_count);
    for (const jvmtiFrameInfo *frame = stack->frame_buffer; frame < stack->frame_buffer + stack->frame_count; frame++)
        values_write_location(grouping->command->env, &group->description, frame->method, frame->location);
    VECTOR_PUSH(&grouping->groups, group);
    return group;
}

static enum jdwp_error add_batch(struct grouping *grouping, const jthread *threads, jint count, bool are_virtual) {
    JNIEnv *env = grouping->command->env;
    JVMTI_OWNED jvmtiStackInfo *stacks = NULL;
    /* A list of one has a path of its own in HotSpot, which fails for a thread that has ended. */
    const jthread twice[] = {*threads, *threads};
    CHECK_JVMTI(GetThreadListStackTraces, MAX_OF(count, 2), count > 1 ? threads : twice, grouping->frame_limit,
                &stacks);
    for (jint i = 0; i < count; i++) {
        if (!(stacks[i].state & JVMTI_THREAD_STATE_ALIVE) || (!are_virtual && jvm_is_agent_thread(env, threads[i])))
            continue;
        struct group *group = group_of(grouping, &stacks[i], are_virtual);
        if (group->size++ < (size_t)grouping->named_limit)
            values_write_object(env, &group->thread_ids, threads[i]);
    }
    return JDWP_ERROR_NONE;
}

static enum jdwp_error add_threads(struct grouping *grouping, const jthread *threads, jint count, bool are_virtual) {
    JNIEnv *env = grouping->command->env;
    jint batch = MIN_OF(THREADS_IN_BATCH, FRAMES_IN_BATCH / MAX_OF(grouping->frame_limit, 1));
    enum jdwp_error error = JDWP_ERROR_NONE;
    for (jint done = 0; done < count && !error; done += batch) {
        if (JNI(PushLocalFrame, LOCAL_FRAME_CAPACITY))
            return JDWP_ERROR_OUT_OF_MEMORY;
        error = add_batch(grouping, threads + done, MIN_OF(batch, count - done), are_virtual);
        JNI(PopLocalFrame, NULL);
    }
    return error;
}

static enum jdwp_error add_all_threads(struct grouping *grouping) {
    jint count, virtual_count = 0;
    JVMTI_OWNED jthread *platform = NULL;
    JVMTI_OWNED jthread *virtual = NULL;
    CHECK_JVMTI(GetAllThreads, &count, &platform);
    CHECK(add_threads(grouping, platform, count, false));
    if (!jvm.virtual_thread_class)
        return JDWP_ERROR_NONE;
    CHECK(threads_find_virtual_in_heap(&virtual_count, &virtual));
    jint built_count = 0;
    for (jint i = 0; i < virtual_count; i++)
        if (!continuations_is_missing(grouping->command->env, virtual[i]))
            virtual[built_count++] = virtual[i];
    return add_threads(grouping, virtual, built_count, true);
}

static int compare_groups(const void *left, const void *right) {
    const struct group *a = *(struct group *const *)left, *b = *(struct group *const *)right;
    return a->size != b->size ? COMPARE(b->size, a->size) : COMPARE(a->order, b->order);
}

static enum jdwp_error stack_groups(struct command *command) {
    struct grouping grouping = {.command = command};
    grouping.frame_limit = jdwp_read_int(command->in);
    grouping.named_limit = jdwp_read_int(command->in);
    if (grouping.frame_limit < 0 || grouping.named_limit < 0 || command->in->failed)
        return JDWP_ERROR_ILLEGAL_ARGUMENT;
    grouping.frame_limit = MIN_OF(grouping.frame_limit, FRAME_LIMIT);
    enum jdwp_error error = add_all_threads(&grouping);
    VECTOR_SORT(&grouping.groups, compare_groups);
    jdwp_write_int(command->out, (int32_t)grouping.groups.count);
    VECTOR_EACH (each, &grouping.groups) {
        struct group *group = *each;
        jdwp_write_int(command->out, (int32_t)group->size);
        buffer_append(command->out, group->description.data, group->description.length);
        jdwp_write_int(command->out, (int32_t)(group->thread_ids.length / JDWP_ID_SIZE));
        buffer_append(command->out, group->thread_ids.data, group->thread_ids.length);
        buffer_free(&group->description);
        buffer_free(&group->thread_ids);
    }
    VECTOR_FREE(&grouping.groups);
    buffer_free(&grouping.key);
    interner_free(&grouping.by_stack);
    return error;
}

const struct command_entry stack_group_commands[] = {
    {JDWP_JLOUPE_STACK_GROUPS, SUBJECT_NONE, OUTSIDE_GATE, stack_groups},
    {0},
};
