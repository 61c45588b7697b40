#include "analysis/waits/waits.h"

#include "analysis/waits/deadlocks.h"
#include "analysis/waits/frames.h"
#include "base/cstring.h"

enum {
    JOIN_DEPTH = 16, /* From the top of a stack. */
    FUTURE_IS_NEW = 0,
    STAMPED_LOCK_HOLDERS = 0xff /* Its state counts readers in seven bits, and has the writer in the next. */
};

struct reader {
    struct inspector *inspector;
    struct arena *arena;
    struct wait_graph *graph;
    struct map thread_by_object, thread_by_termination;
};

static const struct java_thread *thread_of_object(struct reader *reader, uint64_t object) {
    if (object && !reader->thread_by_object.count) {
        VECTOR_EACH (thread, &reader->graph->dump->threads)
            map_put(&reader->thread_by_object, thread->object, thread);
    }
    return object ? map_get(&reader->thread_by_object, object) : NULL;
}

/* A thread that joins a virtual one parks on a latch that the other counts down. */
static const struct java_thread *thread_of_termination(struct reader *reader, uint64_t latch) {
    struct objects *objects = reader->inspector->objects;
    if (!reader->thread_by_termination.count) {
        map_put(&reader->thread_by_termination, 0, reader);
        VECTOR_EACH (thread, &reader->graph->dump->threads) {
            uint64_t termination = objects_get(objects, thread->object, "java.lang.VirtualThread.termination");
            if (termination)
                map_put(&reader->thread_by_termination, objects_get(objects, termination, "sync"), thread);
        }
    }
    return map_get(&reader->thread_by_termination, latch);
}

static void set_owner_by_object(struct reader *reader, struct wait *wait, enum wait_kind kind, uint64_t object) {
    struct objects *objects = reader->inspector->objects;
    const struct java_thread *owner = thread_of_object(reader, object);
    bool has_ended = object && objects_thread_status(objects, object) == STATUS_TERMINATED;
    if (has_ended && kind != WAIT_FUTURE) {
        const char *name = objects_string(objects, objects_get(objects, object, "java.lang.Thread.name"));
        wait->ended_owner =
            name && *name
                ? name
                : arena_printf(reader->arena, "#%lld", (long long)objects_get(objects, object, "java.lang.Thread.tid"));
    }
    wait->owner = has_ended ? NULL : owner;
    wait->kind = wait->owner || wait->ended_owner ? kind : WAIT_NONE;
}

static bool is_held_anonymously(struct objects *objects, uint64_t object, struct klass *klass) {
    return (objects_get_as(objects, object, klass, "java.util.concurrent.locks.StampedLock.state") &
            STAMPED_LOCK_HOLDERS) ||
           (objects_find_field(objects, klass, "java.util.concurrent.locks.ReentrantReadWriteLock$Sync.firstReader") &&
            objects_get_as(objects, object, klass, "state"));
}

/* A thread that comes back from a condition takes its lock again, however long that takes. */
static bool is_relocking(const struct java_thread *thread) {
    return stack_find(thread->stack, JOIN_DEPTH,
                      "java.util.concurrent.locks.AbstractQueuedSynchronizer$ConditionObject", NULL) ||
           stack_find(thread->stack, JOIN_DEPTH,
                      "java.util.concurrent.locks.AbstractQueuedLongSynchronizer$ConditionObject", NULL);
}

static void read_parking(struct reader *reader, const struct java_thread *thread, const struct lock *lock,
                         struct wait *wait) {
    struct objects *objects = reader->inspector->objects;
    struct klass *klass = (struct klass *)lock->klass;
    uint64_t object = lock->object, other;
    /* Any thread may be allowed to release a synchronizer of the program's own. */
    bool is_reentrant = string_starts_with(klass->name, "java.util.concurrent.locks.Reentrant");
    bool takes_again = is_reentrant && is_relocking(thread);
    wait->needs_owner |= takes_again;
    if (lock->owner && lock->owner->status != STATUS_TERMINATED) {
        wait->kind = WAIT_LOCK;
        wait->needs_owner &= is_reentrant;
        wait->owner = lock->owner;
    } else if ((other =
                    objects_get_as(objects, object, klass,
                                   "java.util.concurrent.locks.AbstractOwnableSynchronizer.exclusiveOwnerThread"))) {
        set_owner_by_object(reader, wait, WAIT_LOCK, other);
        wait->needs_owner &= is_reentrant;
    } else if ((other = objects_get_as(objects, object, klass,
                                       "java.util.concurrent.locks.ReentrantReadWriteLock$Sync.firstReader"))) {
        set_owner_by_object(reader, wait, WAIT_READERS, other);
        /* A reader is kept out by a waiting writer, if at all: it may just not have woken yet. */
        wait->needs_owner &=
            takes_again ||
            stack_find(thread->stack, JOIN_DEPTH, "java.util.concurrent.locks.ReentrantReadWriteLock$WriteLock", NULL);
    } else if (is_held_anonymously(objects, object, klass)) {
        wait->kind = WAIT_HOLDERS;
    } else if ((other = objects_get_as(objects, object, klass, "java.util.concurrent.FutureTask.runner"))) {
        /* The future of a periodic task does not end when a run does. */
        if (objects_get_as(objects, object, klass, "java.util.concurrent.FutureTask.state") == FUTURE_IS_NEW &&
            !objects_get_as(objects, object, klass, "period"))
            set_owner_by_object(reader, wait, WAIT_FUTURE, other);
    } else if (string_equals(klass->name, "java.util.concurrent.CountDownLatch$Sync") &&
               stack_find(thread->stack, JOIN_DEPTH, "java.lang.VirtualThread", "joinNanos")) {
        wait->owner = thread_of_termination(reader, object);
        wait->kind = wait->owner ? WAIT_JOIN : WAIT_NONE;
    }
}

/* Only JNI can leave a monitor locked behind. The owner might instead be a thread that could not be read. */
static void read_entering(struct reader *reader, const struct lock *lock, struct wait *wait) {
    wait->owner = lock->owner;
    wait->needs_owner = lock->owner;
    if (!lock->owner && lock->is_owner_missing && !reader->graph->dump->lacks_threads)
        wait->ended_owner = "";
    wait->kind = wait->owner || wait->ended_owner ? WAIT_MONITOR : WAIT_NONE;
}

static void read_wait(struct reader *reader, const struct java_thread *thread, struct wait *wait) {
    const struct lock *lock = thread_awaited_lock(thread);
    if (!lock && thread->lock_count && thread->locks[0].kind == LOCK_WAITING)
        lock = &thread->locks[0];
    if (!lock || !lock->klass)
        return;
    *wait = (struct wait){.needs_owner = thread_waits_untimed(thread),
                          .object = lock->object,
                          .klass = lock->klass,
                          .mirrored = lock->mirrored};
    if (lock->kind == LOCK_PARKING) {
        read_parking(reader, thread, lock, wait);
    } else if (lock->kind == LOCK_CLASS_INITIALIZATION) {
        wait->kind = lock->owner ? WAIT_CLASS : WAIT_NONE;
        wait->owner = lock->owner;
        wait->needs_owner = true;
    } else if (lock->kind != LOCK_WAITING) {
        read_entering(reader, lock, wait);
    } else if (stack_find(thread->stack, JOIN_DEPTH, "java.lang.Thread", "join")) {
        wait->owner = thread_of_object(reader, lock->object);
        wait->kind = wait->owner ? WAIT_JOIN : WAIT_NONE;
    }
    /* Joining oneself is a usual way to keep a server alive. */
    if (wait->kind == WAIT_JOIN && wait->owner == thread)
        *wait = (struct wait){0};
    wait->is_timed =
        !wait->needs_owner && (thread->status == STATUS_PARKED_TIMED || thread->status == STATUS_IN_TIMED_WAIT);
    /* A thread that runs at the edge of a synchronized block may be leaving it. */
    if (wait->kind == WAIT_MONITOR)
        wait->is_momentary = thread->status != STATUS_BLOCKED;
    else if (wait->kind != WAIT_NONE && wait->kind != WAIT_CLASS)
        wait->is_momentary = reader->inspector->is_interrupted(reader->inspector, thread);
    wait->needs_owner &= !wait->is_momentary;
}

/* Inside Object.wait() a thread owns the monitor for a moment before it sleeps, and again after it has woken. */
static void drop_waits_of_owners(struct wait_graph *graph) {
    VECTOR_EACH (thread, &graph->dump->threads) {
        const struct wait *wait = wait_of(graph, thread);
        const struct java_thread *owner = wait->kind == WAIT_MONITOR ? wait->owner : NULL;
        if (owner && wait_of(graph, owner)->kind == WAIT_JOIN && wait_of(graph, owner)->object == wait->object)
            *wait_of(graph, owner) = (struct wait){0};
    }
}

void wait_graph_read(struct inspector *inspector, const struct thread_dump *dump, struct arena *arena,
                     struct wait_graph *out) {
    *out = (struct wait_graph){.dump = dump, .waits = memory_allocate(dump->threads.count, sizeof *out->waits)};
    struct reader reader = {.inspector = inspector, .arena = arena, .graph = out};
    VECTOR_EACH (thread, &dump->threads) {
        if (thread->lock_count)
            read_wait(&reader, thread, wait_of(out, thread));
    }
    drop_waits_of_owners(out);
    map_free(&reader.thread_by_object);
    map_free(&reader.thread_by_termination);
}

static const struct java_thread *owner_in(const void *graph, const struct java_thread *thread) {
    return wait_of(graph, thread)->owner;
}

void wait_graph_trace(struct wait_graph *graph) {
    cycles_find(graph->dump, owner_in, graph, &graph->cycles);
    VECTOR_EACH (first, &graph->cycles) {
        for (struct wait *wait = wait_of(graph, *first); !wait->is_in_cycle; wait = wait_of(graph, wait->owner)) {
            wait->is_in_cycle = true;
            wait->end = *first;
        }
    }
    /* Backwards, so that each list comes out in the order of the dump. */
    for (size_t index = graph->dump->threads.count; index--;) {
        const struct java_thread *thread = &graph->dump->threads.items[index], *last = thread;
        struct wait *wait = &graph->waits[index];
        if (!wait->owner || wait->is_in_cycle)
            continue;
        while (!wait_of(graph, last)->end && wait_of(graph, last)->owner)
            last = wait_of(graph, last)->owner;
        const struct java_thread *end = wait_of(graph, last)->end ? wait_of(graph, last)->end : last;
        for (const struct java_thread *each = thread; each != last; each = wait_of(graph, each)->owner)
            wait_of(graph, each)->end = end;
        wait->next_behind = wait_of(graph, end)->first_behind;
        wait_of(graph, end)->first_behind = thread;
    }
}

void wait_graph_add_behind(const struct wait_graph *graph, const struct java_thread *end, thread_list *out) {
    for (const struct java_thread *each = wait_of(graph, end)->first_behind; each;
         each = wait_of(graph, each)->next_behind)
        VECTOR_PUSH(out, each);
}

void wait_graph_free(struct wait_graph *graph) {
    free(graph->waits);
    VECTOR_FREE(&graph->cycles);
    *graph = (struct wait_graph){0};
}
