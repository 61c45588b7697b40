#include "analysis/waits/locks/locks.h"

#include "analysis/waits/frames.h"
#include "base/cstring.h"

enum {
    JOIN_DEPTH = 16, /* From the top of a stack. */
    FUTURE_IS_NEW = 0
};

struct lock_reader {
    struct wait_reader *reader;
    struct map thread_by_termination;
};

bool thread_is_relocking(const struct java_thread *thread) {
    return stack_find(thread->stack, JOIN_DEPTH,
                      "java.util.concurrent.locks.AbstractQueuedSynchronizer$ConditionObject", NULL) ||
           stack_find(thread->stack, JOIN_DEPTH,
                      "java.util.concurrent.locks.AbstractQueuedLongSynchronizer$ConditionObject", NULL);
}

/* `holder` may be NULL. */
static struct thing *thing_of_lock(struct wait_reader *reader, enum wait_kind kind, const struct lock *lock,
                                   const struct java_thread *holder) {
    struct thing *thing =
        wait_graph_thing(reader->graph, kind, kind == WAIT_CLASS ? (uintptr_t)lock->klass : lock->object, NULL);
    thing->object = lock->object;
    thing->klass = lock->klass;
    thing->mirrored = lock->mirrored;
    if (holder)
        thing_add_holder(thing, holder);
    return thing;
}

/* A thread that joins a virtual one parks on a latch that the other counts down. */
static const struct java_thread *thread_of_termination(struct lock_reader *own, uint64_t latch) {
    struct objects *objects = own->reader->objects;
    if (!own->thread_by_termination.count) {
        map_put(&own->thread_by_termination, 0, own);
        VECTOR_EACH (thread, &own->reader->dump->threads) {
            uint64_t termination = objects_get(objects, thread->object, "java.lang.VirtualThread.termination");
            if (termination)
                map_put(&own->thread_by_termination, objects_get(objects, termination, "sync"), thread);
        }
    }
    return map_get(&own->thread_by_termination, latch);
}

/* Joining oneself is a usual way for a main method to keep a server alive, whichever thread a launcher runs it in. */
static void set_join(struct wait_reader *reader, const struct java_thread *thread, const struct lock *lock,
                     const struct java_thread *joined) {
    if (joined == thread && (stack_is_in_main(thread->stack) || thread_waits_timed(thread)))
        wait_of(reader->graph, thread)->is_idle = true;
    else if (joined)
        reader_set_wait(reader, thread, thing_of_lock(reader, WAIT_JOIN, lock, joined));
}

/* Any thread may be allowed to release a synchronizer of the program's own. */
static void set_lock_wait(struct wait_reader *reader, const struct java_thread *thread, struct thing *thing) {
    bool is_reentrant = string_starts_with(thing->klass->name, "java.util.concurrent.locks.Reentrant");
    struct wait *wait = reader_set_wait(reader, thread, thing);
    if (is_reentrant && thread_is_relocking(thread)) {
        wait->needs_owner = !wait->is_momentary;
        wait->is_timed = false;
    }
    wait->needs_owner &= is_reentrant;
}

static void read_parking(struct lock_reader *own, const struct java_thread *thread, const struct lock *lock) {
    struct wait_reader *reader = own->reader;
    struct objects *objects = reader->objects;
    struct klass *klass = (struct klass *)lock->klass;
    uint64_t object = lock->object, other;
    if (lock->owner && lock->owner->status != STATUS_TERMINATED) {
        set_lock_wait(reader, thread, thing_of_lock(reader, WAIT_LOCK, lock, lock->owner));
    } else if (!objects) {
        return;
    } else if ((other =
                    objects_get_as(objects, object, klass,
                                   "java.util.concurrent.locks.AbstractOwnableSynchronizer.exclusiveOwnerThread"))) {
        struct thing *thing = thing_of_lock(reader, WAIT_LOCK, lock, NULL);
        if (reader_add_holder(reader, thing, other))
            set_lock_wait(reader, thread, thing);
    } else if ((other = objects_get_as(objects, object, klass, "java.util.concurrent.FutureTask.runner"))) {
        const struct java_thread *runner = reader_thread_of(reader, other);
        /* The future of a periodic task does not end when a run does. */
        if (runner &&
            objects_get_as(objects, object, klass, "java.util.concurrent.FutureTask.state") == FUTURE_IS_NEW &&
            !objects_get_as(objects, object, klass, "period"))
            reader_set_wait(reader, thread, thing_of_lock(reader, WAIT_FUTURE, lock, runner));
    } else if (string_equals(klass->name, "java.util.concurrent.CountDownLatch$Sync") &&
               stack_find(thread->stack, JOIN_DEPTH, "java.lang.VirtualThread", "joinNanos")) {
        set_join(reader, thread, lock, thread_of_termination(own, object));
    }
}

/* Only JNI can leave a monitor locked behind. The owner might instead be a thread that could not be read. */
static void read_entering(struct wait_reader *reader, const struct java_thread *thread, const struct lock *lock) {
    if (!lock->owner && (!lock->is_owner_missing || reader->dump->lacks_threads))
        return;
    struct thing *thing = thing_of_lock(reader, WAIT_MONITOR, lock, lock->owner);
    struct wait *wait = wait_graph_set(reader->graph, thread, thing);
    thing->ended_owner = lock->owner ? NULL : "";
    /* A thread that runs at the edge of a synchronized block may be leaving it. */
    wait->is_momentary = thread->status != STATUS_BLOCKED;
    wait->needs_owner = lock->owner && !wait->is_momentary;
}

static void read_wait(struct lock_reader *own, const struct java_thread *thread) {
    struct wait_reader *reader = own->reader;
    const struct lock *lock = thread_blocker(thread) ?: thread_awaited_lock(thread);
    if (!lock || !lock->klass)
        return;
    if (lock->kind == LOCK_PARKING) {
        read_parking(own, thread, lock);
    } else if (lock->kind == LOCK_CLASS_INITIALIZATION) {
        if (lock->owner)
            wait_graph_set(reader->graph, thread, thing_of_lock(reader, WAIT_CLASS, lock, lock->owner))->needs_owner =
                true;
    } else if (lock->kind != LOCK_WAITING) {
        read_entering(reader, thread, lock);
    } else if (stack_find(thread->stack, JOIN_DEPTH, "java.lang.Thread", "join")) {
        set_join(reader, thread, lock, reader_thread_of(reader, lock->object));
    }
}

/* Inside Object.wait() a thread owns the monitor for a moment before it sleeps, and again after it has woken. */
static void drop_waits_of_owners(struct wait_graph *graph) {
    VECTOR_EACH (each, &graph->things) {
        const struct thing *monitor = *each;
        if (monitor->kind != WAIT_MONITOR || !monitor->holders.count)
            continue;
        const struct wait *wait = wait_of(graph, monitor->holders.items[0]);
        if (wait->kind == WAIT_JOIN && wait->thing->object == monitor->object)
            wait_graph_set(graph, monitor->holders.items[0], NULL)->is_momentary = true;
    }
}

void locks_read(struct wait_reader *reader) {
    struct lock_reader own = {.reader = reader};
    VECTOR_EACH (thread, &reader->dump->threads) {
        if (thread->lock_count)
            read_wait(&own, thread);
    }
    drop_waits_of_owners(reader->graph);
    map_free(&own.thread_by_termination);
}
