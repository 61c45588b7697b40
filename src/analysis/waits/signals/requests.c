#include "analysis/waits/signals/requests.h"

#include "analysis/phrases.h"
#include "analysis/waits/counters.h"
#include "analysis/waits/libraries.h"

enum {
    STREAMING_FRAMES = 4,
    SMALLEST_CROWD = 3
};

/* Whether a loop around the wait sends something in each round. Calls in one loop have its end as their last start. */
static bool is_streaming(struct inspector *inspector, const struct stack *stack, size_t entry) {
    for (size_t i = entry + 1; i < MIN_OF(stack->count, entry + 1 + STREAMING_FRAMES); i++) {
        const struct code_call *wait = frame_call(inspector, &stack->frames[i]);
        if (!wait || !call_is_in_loop(wait))
            continue;
        const struct method_calls *code = inspector->read_calls(inspector, stack->frames[i].location->method);
        for (const struct code_call *call = code->calls; call < code->calls + code->count; call++) {
            if (call->last_start == wait->last_start && name_starts_with_any(call->callee.name, " flush send write"))
                return true;
        }
    }
    return false;
}

static bool is_in_loop(struct inspector *inspector, const struct stack *stack, size_t entry) {
    for (size_t i = entry + 1; i < MIN_OF(stack->count, entry + 1 + STREAMING_FRAMES); i++) {
        const struct code_call *call = frame_call(inspector, &stack->frames[i]);
        if (call && call_is_in_loop(call))
            return true;
    }
    return false;
}

static void set_polled(struct wait_reader *reader, struct signal_group *group) {
    const struct java_thread *first = group->waiters.items[0];
    group->is_demand = group->is_polled = true;
    group->is_endless = group->signal.kind->role == SIGNAL_NOTICE && group->signal.kind->verbs.giving &&
                        loop_lacks_deadline(reader->inspector, signal_caller(first, group->signal));
    VECTOR_EACH (waiter, &group->waiters)
        wait_of(reader->graph, *waiter)->is_idle = false;
}

static bool gives_item_back(struct wait_reader *reader, const struct signal_group *group) {
    const struct java_thread *first = group->waiters.items[0];
    uint64_t queue = reader->objects ? signal_find_object(reader, first, group->signal) : 0;
    struct touches *touches = queue ? touches_open(reader, queue, group->signal.kind->verbs) : NULL;
    bool gives = touches && touches_gives_later(touches, first);
    touches_close(touches);
    return gives;
}

static void set_demand(struct wait_reader *reader, struct signal_group *group, bool is_demand) {
    group->is_demand = group->is_for_supply = is_demand;
    VECTOR_EACH (waiter, &group->waiters)
        wait_of(reader->graph, *waiter)->is_idle = !is_demand;
}

void request_judge_wait(struct wait_reader *reader, struct signal_group *group) {
    const struct java_thread *first = group->waiters.items[0];
    const struct lock *blocker = thread_blocker(first);
    size_t count = group->waiters.count;
    if (is_streaming(reader->inspector, first->stack, group->signal.entry))
        set_demand(reader, group, false);
    else if (group->signal.kind->role == SIGNAL_ITEM && count > 1 && reader->objects && gives_item_back(reader, group))
        set_demand(reader, group, true);
    else if (!group->is_demand && is_in_loop(reader->inspector, first->stack, group->signal.entry))
        set_polled(reader, group);
    else if (!group->is_demand && group->signal.kind->role == SIGNAL_NOTICE && blocker && count >= SMALLEST_CROWD)
        reader_doubt(reader, WAIT_SIGNAL,
                     arena_printf(reader->arena, "%s wait on %s with a time limit, as long polls would too",
                                  phrase_count(reader->arena, count, "request"),
                                  phrase_instance(reader->arena, blocker->klass)));
}
