#include "model/thread_objects.h"

#include "base/loop_guard.h"
#include "model/value_operations.h"

static uint64_t read_constant(struct objects *objects, struct klass *klass, const char *name) {
    const struct java_field *field = objects_find_field(objects, klass, name);
    return field && field->access & ACC_STATIC
               ? objects_read_field(objects, objects->values->mirror(objects, klass), field)
               : 0;
}

/* The numbers differ between releases, but the constants are there to be read. */
static void read_states(struct objects *objects, struct klass *klass, struct virtual_states *states) {
    static const struct {
        const char *constant;
        enum thread_status status;
    } meanings[] = {
        {"NEW", STATUS_NEW},
        {"STARTED", STATUS_RUNNABLE},
        {"RUNNABLE", STATUS_RUNNABLE},
        {"RUNNING", STATUS_CARRYING},
        {"PARKING", STATUS_RUNNABLE},
        {"PARKED", STATUS_PARKED},
        {"PINNED", STATUS_PARKED},
        {"TIMED_PARKING", STATUS_RUNNABLE},
        {"TIMED_PARKED", STATUS_PARKED_TIMED},
        {"TIMED_PINNED", STATUS_PARKED_TIMED},
        {"UNPARKED", STATUS_RUNNABLE},
        {"YIELDING", STATUS_RUNNABLE},
        {"YIELDED", STATUS_RUNNABLE},
        {"BLOCKING", STATUS_BLOCKED},
        {"BLOCKED", STATUS_BLOCKED},
        {"UNBLOCKED", STATUS_RUNNABLE},
        {"WAITING", STATUS_RUNNABLE},
        {"WAIT", STATUS_IN_WAIT},
        {"TIMED_WAITING", STATUS_RUNNABLE},
        {"TIMED_WAIT", STATUS_IN_TIMED_WAIT},
        {"TERMINATED", STATUS_TERMINATED},
    };
    for (size_t i = 0; i < COUNT_OF(states->status); i++)
        states->status[i] = STATUS_UNKNOWN;
    for (size_t i = 0; i < COUNT_OF(meanings); i++) {
        uint64_t value = read_constant(objects, klass, meanings[i].constant);
        if (objects_find_field(objects, klass, meanings[i].constant) && value < COUNT_OF(states->status))
            states->status[value] = meanings[i].status;
    }
    states->suspended_bit = read_constant(objects, klass, "SUSPENDED");
    states->is_read = true;
}

enum thread_status virtual_thread_read_status(struct objects *objects, struct virtual_states *states, uint64_t thread,
                                              struct klass *klass) {
    if (!states->is_read)
        read_states(objects, klass, states);
    uint64_t state = objects_get_as(objects, thread, klass, "java.lang.VirtualThread.state") & ~states->suspended_bit;
    return state < COUNT_OF(states->status) ? states->status[state] : STATUS_UNKNOWN;
}

uint64_t thread_find_lock_behind_condition(struct objects *objects, struct map *known, uint64_t condition,
                                           uint64_t thread) {
    struct klass *klass = objects_class_of(objects, condition);
    uint64_t lock =
        klass && objects_find_field(objects, klass, "firstWaiter") ? objects_get(objects, condition, "this$0") : 0;
    if (!lock)
        return 0;
    if (!map_get(known, lock)) {
        map_put(known, lock, (void *)lock);
        uint64_t node = objects_get(objects, lock, "tail"), head = objects_get(objects, lock, "head");
        for (struct loop_guard guard = {0}; node != head && loop_guard_admits(&guard, node);
             node = objects_get(objects, node, "prev")) {
            uint64_t queued = objects_get(objects, node, "waiter") | objects_get(objects, node, "thread");
            if (queued)
                map_put(known, queued, (void *)lock);
        }
    }
    return map_get(known, thread) == (void *)lock ? lock : 0;
}
