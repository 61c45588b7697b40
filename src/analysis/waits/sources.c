/* The sources of waits, and what they share. */
#include "analysis/waits/executors/executors.h"
#include "analysis/waits/inventory.h"
#include "analysis/waits/locks/locks.h"
#include "analysis/waits/nearby.h"
#include "analysis/waits/outside/outside.h"
#include "analysis/waits/pools/pools.h"
#include "analysis/waits/signals/signals.h"
#include "analysis/waits/signals/stocks.h"

enum {
    LARGEST_LOCAL_TABLE = 1 << 16
};

#define KIND(kind) (1u << (kind))

static const struct {
    wait_source *read;
    unsigned needs_objects_for; /* The kinds of wait that go unchecked without objects. With 0 it runs all the same. */
    bool reads_heap;            /* It is run in the reading of a heap too. */
    wait_source *outline;       /* Without objects, it tells what stacks alone show. Either function may be NULL. */
} sources[] = {
    {locks_read, .reads_heap = true},
    {read_write_locks_read, .needs_objects_for = KIND(WAIT_READERS), .reads_heap = true, .outline = locks_outline},
    {cache_entries_read, .reads_heap = false},
    {executors_read, .reads_heap = true},
    {endings_read, .needs_objects_for = KIND(WAIT_FUTURE), .reads_heap = true},
    {pools_read, .needs_objects_for = KIND(WAIT_LOAN), .reads_heap = true, .outline = pools_outline},
    {outside_read, .reads_heap = false},
    {hooks_read, .outline = hooks_outline},
    {piped_streams_read, .needs_objects_for = KIND(WAIT_SIGNAL)},
    {row_locks_read, .needs_objects_for = KIND(WAIT_SIGNAL)},
    {ring_buffers_read, .needs_objects_for = KIND(WAIT_SIGNAL)},
    {signals_read, .needs_objects_for = KIND(WAIT_SIGNAL), .reads_heap = true, .outline = signals_read},
    {stocks_read, .needs_objects_for = KIND(WAIT_SIGNAL)},
    {periodic_tasks_read, .needs_objects_for = KIND(WAIT_SIGNAL)},
    {permits_read, .reads_heap = false},
    {NULL, .needs_objects_for = KIND(WAIT_WORKER) | KIND(WAIT_OUTSIDE), .outline = executors_outline},
};

static void reader_free(struct wait_reader *reader) {
    map_free(&reader->thread_by_object);
    map_free(&reader->class_by_name);
    map_free(&reader->consumer_by_queue);
    nearby_free(reader->nearby);
    inventory_free(reader->inventory);
}

void wait_graph_read(struct wait_graph *graph, struct inspector *inspector, const struct observation *seen,
                     struct heap *heap) {
    struct wait_reader reader = {.graph = graph,
                                 .dump = graph->dump,
                                 .arena = graph->arena,
                                 .objects = inspector->objects,
                                 .inspector = inspector,
                                 .seen = seen,
                                 .heap = heap};
    for (size_t i = 0; i < COUNT_OF(sources); i++) {
        unsigned unchecked = reader.objects ? 0 : sources[i].needs_objects_for;
        for (enum wait_kind kind = 0; kind < WAIT_KINDS; kind++) {
            if (unchecked & KIND(kind))
                graph->unchecked[kind] = "stacks show only a part of this; a process, a capture or a core would tell";
        }
        if (!unchecked && sources[i].read && (!heap || sources[i].reads_heap))
            sources[i].read(&reader);
        if (!reader.objects && sources[i].outline)
            sources[i].outline(&reader);
    }
    reader_free(&reader);
}

const struct java_thread *reader_thread_of(struct wait_reader *reader, uint64_t object) {
    if (object && !reader->thread_by_object.count) {
        VECTOR_EACH (thread, &reader->dump->threads) {
            if (thread->status != STATUS_TERMINATED)
                map_put(&reader->thread_by_object, thread->object, thread);
        }
    }
    return object ? map_get(&reader->thread_by_object, object) : NULL;
}

const char *reader_thread_name(struct wait_reader *reader, uint64_t thread_object) {
    struct objects *objects = reader->objects;
    const char *name = objects_string(objects, objects_get(objects, thread_object, "java.lang.Thread.name"));
    return name && *name ? arena_copy_string(reader->arena, name)
                         : arena_printf(reader->arena, "#%lld",
                                        (long long)objects_get(objects, thread_object, "java.lang.Thread.tid"));
}

bool reader_add_holder(struct wait_reader *reader, struct thing *thing, uint64_t thread_object) {
    const struct java_thread *thread = reader_thread_of(reader, thread_object);
    bool has_ended = thread_object && objects_thread_status(reader->objects, thread_object) == STATUS_TERMINATED;
    if (has_ended)
        thing->ended_owner = reader_thread_name(reader, thread_object);
    else if (thread)
        thing_add_holder(thing, thread);
    return has_ended || thread;
}

/* The table is probed linearly from the local's hash. */
uint64_t reader_thread_local(struct wait_reader *reader, const struct java_thread *thread, uint64_t local) {
    struct objects *objects = reader->objects;
    uint64_t table =
        objects_get(objects, objects_get(objects, thread->object, "java.lang.Thread.threadLocals"), "table");
    uint32_t length = objects_length(objects, table);
    uint32_t hash = length ? objects_get(objects, local, "java.lang.ThreadLocal.threadLocalHashCode") : 0;
    for (uint32_t i = 0; i < MIN_OF(length, LARGEST_LOCAL_TABLE); i++) {
        uint64_t entry = objects_element(objects, table, (hash + i) & (length - 1));
        if (!entry)
            break;
        if (objects_get(objects, entry, "java.lang.ref.Reference.referent") == local)
            return objects_get(objects, entry, "value");
    }
    return 0;
}

const struct lock *thread_blocker(const struct java_thread *thread) {
    const struct lock *lock = thread_awaited_lock(thread);
    if (!lock && thread->lock_count && thread->locks[0].kind == LOCK_WAITING)
        lock = &thread->locks[0];
    return lock && lock->klass && (lock->kind == LOCK_PARKING || lock->kind == LOCK_WAITING) ? lock : NULL;
}

struct wait *reader_set_wait(struct wait_reader *reader, const struct java_thread *thread, struct thing *thing) {
    struct wait *wait = wait_graph_set(reader->graph, thread, thing);
    struct inspector *inspector = reader->inspector;
    wait->is_momentary = inspector->is_interrupted && inspector->is_interrupted(inspector, thread);
    wait->needs_owner &= !wait->is_momentary;
    return wait;
}
