/* A read-write lock names its first reader. Each of the others keeps its own count, in a thread local. */
#include "analysis/phrases.h"
#include "analysis/waits/frames.h"
#include "analysis/waits/locks/locks.h"

enum {
    LOCK_DEPTH = 16 /* From the top of a stack. */
};

#define SYNC "java.util.concurrent.locks.ReentrantReadWriteLock$Sync"

/* They are in the upper half of the state, which is an int or a long. */
static uint64_t count_read_holds(struct objects *objects, const struct lock *lock) {
    const struct java_field *field = objects_find_field(objects, (struct klass *)lock->klass, "state");
    uint64_t state = field ? objects_read_field(objects, lock->object, field) : 0;
    return field && *field->signature == 'J' ? state >> 32 : (uint32_t)state >> 16;
}

static void find_readers(struct wait_reader *reader, struct thing *thing, uint64_t holds) {
    struct objects *objects = reader->objects;
    uint64_t sync = thing->object, local = objects_get(objects, sync, SYNC ".readHolds"), found = 0;
    if (reader_add_holder(reader, thing, objects_get(objects, sync, SYNC ".firstReader")))
        found = objects_get(objects, sync, SYNC ".firstReaderHoldCount");
    bool is_steady = !reader->dump->lacks_threads;
    VECTOR_EACH (thread, &reader->dump->threads) {
        if (found >= holds)
            break;
        uint64_t count = objects_get(objects, reader_thread_local(reader, thread, local), "count");
        if (count)
            thing_add_holder(thing, thread);
        found += count;
        is_steady &= thread->status != STATUS_RUNNABLE || !stack_find(thread->stack, LOCK_DEPTH, SYNC, NULL);
    }
    /* A thread's locals end with it. But one that is taking or leaving the lock has yet to bring its count in step. */
    if (found < holds && !thing->ended_owner) {
        thing->is_open = true;
        thing->ended_owner = is_steady ? "" : NULL;
    }
}

static struct thing *thing_of(struct wait_reader *reader, enum wait_kind kind, const struct lock *lock, bool *is_new) {
    struct thing *thing = wait_graph_thing(reader->graph, kind, lock->object, is_new);
    thing->object = lock->object;
    thing->klass = lock->klass;
    thing->needs_all = kind == WAIT_READERS;
    return thing;
}

static void add_writer(struct wait_reader *reader, const struct java_thread *thread, const struct lock *lock) {
    bool is_new;
    struct thing *readers = thing_of(reader, WAIT_READERS, lock, &is_new);
    if (is_new)
        find_readers(reader, readers, count_read_holds(reader->objects, lock));
    struct wait *wait = reader_set_wait(reader, thread, readers);
    if (thread_is_relocking(thread)) {
        wait->needs_owner = !wait->is_momentary;
        wait->is_timed = false;
    }
    if (thing_has_holder(readers, thread) && !readers->title) {
        readers->title = arena_printf(reader->arena, "%s waits for a write lock while it holds the read lock itself",
                                      phrase_thread(reader->arena, thread));
        readers->details = "A read lock cannot be upgraded.";
        thing_advise(readers, "Release the read lock before taking the write lock, and then check again.", NULL);
    }
    /* The queue's order is not read, so any of the writers may be the one that keeps the readers out. */
    thing_add_holder(thing_of(reader, WAIT_WRITER, lock, NULL), thread);
}

static bool wants_to_write(const struct java_thread *thread) {
    return thread_is_relocking(thread) ||
           stack_find(thread->stack, LOCK_DEPTH, "java.util.concurrent.locks.ReentrantReadWriteLock$WriteLock", NULL);
}

void read_write_locks_read(struct wait_reader *reader) {
    thread_list readers = {0};
    VECTOR_EACH (thread, &reader->dump->threads) {
        const struct lock *lock = thread_blocker(thread);
        if (!lock || wait_of(reader->graph, thread)->thing || !klass_is_a(lock->klass, SYNC) ||
            !count_read_holds(reader->objects, lock))
            continue;
        if (wants_to_write(thread))
            add_writer(reader, thread, lock);
        else
            VECTOR_PUSH(&readers, thread);
    }
    VECTOR_EACH (thread, &readers) {
        struct thing *writers = thing_of(reader, WAIT_WRITER, thread_blocker(*thread), NULL);
        /* Readers that a writer has let in wake each other in turn, so one look cannot tell that this one will not. */
        writers->is_open = true;
        if (writers->holders.count)
            reader_set_wait(reader, *thread, writers);
        else
            wait_of(reader->graph, *thread)->is_momentary = true;
    }
    VECTOR_FREE(&readers);
}
