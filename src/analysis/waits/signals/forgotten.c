#include "analysis/waits/signals/forgotten.h"

#include "analysis/waits/application.h"
#include "analysis/waits/frames.h"
#include "analysis/waits/inventory.h"
#include "analysis/waits/signals/operands.h"
#include "base/cstring.h"

enum {
    PLACE_FRAMES = 4,
    SMALLEST_SAMPLED = 32 /* The search meets all of fewer. */
};

/* The waits at one place. */
struct crowd {
    size_t count;
    size_t room; /* Of the largest collection in which the program is seen to keep one of their queues. */
};

uint64_t signal_place_of(const struct signal_group *group) {
    const struct stack *stack = group->waiters.items[0]->stack;
    uint64_t place = 0;
    for (size_t i = group->signal.entry; i < MIN_OF(stack->count, group->signal.entry + PLACE_FRAMES); i++)
        place = hash_word(place + (uintptr_t)stack->frames[i].location);
    return place;
}

/* As in lock.newCondition().await(), which shows the condition to nobody. */
static bool awaits_unnamed_condition(struct wait_reader *reader, const struct stack_frame *caller) {
    const struct code_call *call = frame_call(reader->inspector, caller);
    return call && call != calls_of(reader, caller->location->method)->calls && call->operand_count &&
           !call->operands[0] && string_equals(call[-1].callee.name, "newCondition");
}

/*
 * Libraries keep their idle workers deep inside, where only a copy of the heap would find what leads to them. So
 * theirs count only if they keep the JVM alive or are virtual, and wait at no queue.
 */
static bool may_be_forgotten(struct wait_reader *reader, const struct signal_group *group) {
    const struct java_thread *first = group->waiters.items[0];
    const struct stack_frame *caller = signal_caller(first, group->signal);
    if (!caller || (location_is_in_jdk(caller->location) &&
                    !string_ends_with(caller->location->method->holder->name, ".ExecutorCompletionService")))
        return false;
    if (awaits_unnamed_condition(reader, caller))
        return false;
    return (group->signal.kind->role == SIGNAL_NOTICE && (!first->is_daemon || first->kind == THREAD_VIRTUAL)) ||
           stack_application_frame(first->stack);
}

/* From what the takers of a queue park on, to the length of the longest array on the way to it. */
static void list_kept_queues(struct wait_reader *reader, struct map *out) {
    static const char *const blockers[] = {"notEmpty", "available", "transferer"};
    VECTOR_EACH (each, inventory_list(reader)) {
        if (each->is_behind_thread || (each->thread && thread_waits_untimed(each->thread)))
            continue;
        uint64_t blocker = 0;
        for (size_t i = 0; i < COUNT_OF(blockers) && !blocker; i++)
            blocker = objects_get(reader->objects, each->object, blockers[i]);
        map_put(out, blocker ?: each->object, (void *)(uintptr_t)MAX_OF(each->among, 1));
    }
}

static struct crowd *crowd_of(struct wait_reader *reader, struct map *crowds, const struct signal_group *group) {
    uint64_t place = signal_place_of(group);
    struct crowd *crowd = map_get(crowds, place);
    if (!crowd)
        map_put(crowds, place, crowd = ARENA_NEW(reader->arena, struct crowd));
    return crowd;
}

/*
 * The search meets only a few of a server's sessions. If the collection that has those is large enough for all the
 * threads that wait at their place, it is taken to have the rest too.
 */
void forgotten_list(struct wait_reader *reader, struct signal_group *groups, size_t count, signal_group_list *out) {
    struct map kept = {0}, crowds = {0};
    signal_group_list unseen = {0};
    const struct java_thread *known = NULL;
    bool is_candidate = false;
    list_kept_queues(reader, &kept);
    for (struct signal_group *group = groups; group && group < groups + count; group++) {
        const struct java_thread *first = group->waiters.items[0];
        if (group->is_examined || !group->signal.kind->verbs.giving || !thread_waits_untimed(first) ||
            !thread_blocker(first))
            continue;
        if (!known || known->stack != first->stack || known->is_daemon != first->is_daemon)
            is_candidate = may_be_forgotten(reader, group);
        known = first;
        if (!is_candidate)
            continue;
        struct crowd *crowd = crowd_of(reader, &crowds, group);
        size_t room = (size_t)map_get(&kept, thread_blocker(first)->object);
        crowd->count++;
        crowd->room = MAX_OF(crowd->room, room);
        if (!room)
            VECTOR_PUSH(&unseen, group);
    }
    VECTOR_EACH (group, &unseen) {
        const struct crowd *crowd = crowd_of(reader, &crowds, *group);
        if (crowd->count > crowd->room || crowd->count < SMALLEST_SAMPLED)
            VECTOR_PUSH(out, *group);
    }
    VECTOR_FREE(&unseen);
    map_free(&kept);
    map_free(&crowds);
}
