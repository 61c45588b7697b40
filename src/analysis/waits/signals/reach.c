/*
 * Only a thread that can reach an object can wake its waiters. So the heap is marked as a collector would, but from the
 * static fields and the threads that can run alone. A thread whose blocker gets marked may run again, and marking goes
 * on from it. What is never marked will never be signalled. A Thread leads nowhere unless its own thread can run: every
 * one is in some list, yet no program wakes a thread by searching its task.
 */
#include "analysis/phrases.h"
#include "analysis/waits/frames.h"
#include "analysis/waits/signals/parks.h"
#include "analysis/waits/signals/signals.h"
#include "base/cstring.h"
#include "base/words.h"
#include "model/marks.h"

enum {
    CHECK_INTERVAL = 1 << 16
};

struct marker {
    const struct wait_graph *copy;
    struct heap *heap;
    struct heap_cursor cursor;
    struct marks marks;
    bool *is_thread; /* By shape. */
    bool *can_run;   /* By thread. */
    struct map living;
    struct map parked; /* The Threads that are themselves in question. */
    VECTOR(struct heap_object) pending;
    word_list ended;
    word_list wanted; /* The blockers in question. */
};

static size_t index_of(const struct marker *marker, const struct java_thread *thread) {
    return (size_t)(thread - marker->copy->dump->threads.items);
}

static void mark(struct marker *marker, uint64_t address) {
    struct heap_object object;
    if (!marks_visit(&marker->marks, &marker->cursor, address, &object, heap_object_at) || heap_is_leaf(&object))
        return;
    bool is_thread = object.shape->index < marker->heap->shapes.count && marker->is_thread[object.shape->index];
    if (is_thread && map_get(&marker->living, address))
        return;
    if (is_thread && objects_thread_status(marker->heap->objects, address) == STATUS_TERMINATED)
        VECTOR_PUSH(&marker->ended, address);
    else
        VECTOR_PUSH(&marker->pending, object);
}

static void enter_thread(struct marker *marker, uint64_t address) {
    struct heap_object object;
    if (heap_object_at(&marker->cursor, address, &object))
        VECTOR_PUSH(&marker->pending, object);
}

static bool has_marked_all(struct marker *marker) {
    while (marker->wanted.count && marks_have(&marker->marks, *VECTOR_LAST(&marker->wanted)))
        marker->wanted.count--;
    return !marker->wanted.count;
}

static void mark_pending(struct marker *marker) {
    for (size_t steps = 1; marker->pending.count; steps++) {
        struct heap_object object = marker->pending.items[--marker->pending.count];
        struct edge edge;
        /* A weak reference can be followed, but no finalizer runs for what a stuck thread holds. */
        enum reach reach = object.shape->is_finalizer ? REACH_STRONG : REACH_WEAK;
        for (uint32_t position = 0; heap_may_have_edges_left(&object, position) &&
                                    heap_next_edge(&marker->cursor, &object, reach, &position, &edge);) {
            /* An executor has its threads only in order to interrupt them. */
            if (!marker->parked.count || !map_get(&marker->parked, edge.target) ||
                !string_ends_with(object.shape->klass->name, "ThreadPoolExecutor$Worker"))
                mark(marker, edge.target);
        }
        if (steps % CHECK_INTERVAL == 0 && has_marked_all(marker))
            marker->pending.count = 0;
    }
}

static bool may_run(const struct marker *marker, const struct java_thread *thread) {
    const struct wait *wait = wait_of(marker->copy, thread);
    const struct lock *blocker = thread_blocker(thread);
    if (map_get(&marker->parked, thread->object))
        return marks_have(&marker->marks, thread->object);
    if (!wait->thing)
        return !blocker || !thread_waits_untimed(thread) || wait->is_momentary ||
               marks_have(&marker->marks, blocker->object);
    if (!wait->needs_owner)
        return true;
    if (!wait_is_for_lock(wait) && wait->kind != WAIT_JOIN)
        return !blocker || marks_have(&marker->marks, blocker->object);
    VECTOR_EACH (holder, &wait->thing->holders) {
        if (marker->can_run[index_of(marker, *holder)])
            return true;
    }
    return !wait->thing->holders.count && !wait->is_doomed;
}

static void skip(struct marker *marker, uint64_t address) {
    struct heap_object object;
    if (address)
        marks_visit(&marker->marks, &marker->cursor, address, &object, heap_object_at);
}

/* The JDK lists every thread, in arrays and sets that hold nothing else. */
static void skip_lists_of_threads(struct marker *marker, const struct roots *roots) {
    struct objects *objects = marker->heap->objects;
    MAP_EACH (entry, &marker->parked) {
        uint64_t container = objects_get(objects, entry->key, "container");
        skip(marker, objects_get(objects, objects_get(objects, entry->key, "group"), "threads"));
        skip(marker, objects_get(objects, container, "threads") ?: objects_get(objects, container, "virtualThreads"));
    }
    VECTOR_EACH (root, &roots->all) {
        if (root->kind == ROOT_STATIC && root->owner &&
            string_starts_with(root->owner->klass->name, "jdk.internal.vm.ThreadContainers$RootContainer"))
            skip(marker, root->object);
    }
}

static bool belongs_to_thread(const struct root *root) {
    return root->kind == ROOT_FRAME || root->kind == ROOT_THREAD || root->kind == ROOT_JNI_LOCAL;
}

static void mark_from_all_that_can_run(struct marker *marker, const struct roots *roots) {
    for (bool has_grown = true; has_grown && !has_marked_all(marker);) {
        has_grown = false;
        VECTOR_EACH (thread, &roots->threads.threads) {
            if (marker->can_run[index_of(marker, thread)] || !may_run(marker, thread))
                continue;
            has_grown = marker->can_run[index_of(marker, thread)] = true;
            /* A carrier leads to the task of the thread on it, which speaks for itself. */
            if (thread->object && !(thread->kind == THREAD_PLATFORM && thread->partner))
                enter_thread(marker, thread->object);
        }
        VECTOR_EACH (root, &roots->all) {
            /* The JVM itself keeps every Thread. */
            if (root->kind == ROOT_VM && map_get(&marker->parked, root->object))
                continue;
            if (!belongs_to_thread(root) || marker->can_run[root->thread])
                mark(marker, root->object);
        }
        mark_pending(marker);
    }
}

/* `ended` may be NULL. */
static void condemn(struct wait_graph *graph, struct thing *thing, const char *ended) {
    const struct signal_facts *facts = thing->data;
    struct arena *arena = graph->arena;
    thing->is_open = thing->may_pass = false;
    VECTOR_EACH (waiter, &thing->waiters)
        wait_of(graph, *waiter)->is_idle = false;
    if (thing->holders.count)
        return;
    thing->is_hopeless = true;
    thing->is_suspect = false; /* Of a crowd only a few were examined, and the proof makes them all alike. */
    thing->ended_owner = thing->ended_owner ?: ended;
    const char *proof =
        thing_is_park(thing) ? "No code that can still run has the waiter's Thread, which unpark needs."
        : facts->neighbour
            ? arena_printf(arena, "Only threads that are stuck themselves can reach it, such as %s.", facts->neighbour)
            : "No thread that can still run has a way to reach it.";
    thing->details = facts->state ? arena_printf(arena, "%s %s", facts->state, proof) : proof;
}

struct question {
    struct thing *thing;
    uint64_t blocker; /* In the copy. */
    bool is_abandoned;
    const char *ended;
};

typedef VECTOR(struct question) question_list;

static void list_questions(struct wait_graph *graph, const struct wait_graph *copy, question_list *out) {
    struct map by_id = {0};
    VECTOR_EACH (thread, &copy->dump->threads) {
        if (thread_waits_untimed(thread))
            map_put(&by_id, thread->id, thread);
    }
    VECTOR_EACH (each, &graph->things) {
        struct thing *thing = *each;
        if (thing->kind != WAIT_SIGNAL || !thing->wants_heap || thing->motion == MOTION_MOVED || !thing->waiters.count)
            continue;
        const struct java_thread *waiter = thing->waiters.items[0], *twin = map_get(&by_id, waiter->id);
        if (!twin || stack_hash_of_place(twin->stack) != stack_hash_of_place(waiter->stack))
            continue;
        if (thing_is_park(thing))
            VECTOR_PUSH(out, {.thing = thing, .blocker = twin->object});
        else if (wait_of(copy, twin)->kind == WAIT_SIGNAL && wait_of(copy, twin)->needs_owner && thread_blocker(twin))
            VECTOR_PUSH(out, {.thing = thing, .blocker = thread_blocker(twin)->object});
    }
    map_free(&by_id);
}

/* The task of a thread that has ended may still show what it was to serve. */
static void find_ended_threads(struct marker *marker, question_list *questions, struct arena *arena) {
    struct objects *objects = marker->heap->objects;
    for (size_t i = 0; i < marker->ended.count && !has_marked_all(marker); i++) {
        uint64_t thread = marker->ended.items[i];
        enter_thread(marker, thread);
        mark_pending(marker);
        VECTOR_EACH (question, questions) {
            if (!question->ended && marks_have(&marker->marks, question->blocker))
                question->ended = arena_copy_string(
                    arena, objects_string(objects, objects_get(objects, thread, "java.lang.Thread.name")) ?: "");
        }
    }
}

void signals_settle(struct wait_graph *graph, const struct wait_graph *copy, struct heap *heap) {
    question_list questions = {0};
    list_questions(graph, copy, &questions);
    if (!questions.count)
        return;
    const struct roots *roots = heap_roots(heap);
    struct marker marker = {.copy = copy,
                            .heap = heap,
                            .cursor.heap = heap,
                            .is_thread = memory_allocate(heap->shapes.count, sizeof(bool)),
                            .can_run = memory_allocate(roots->threads.threads.count, sizeof(bool))};
    marks_open(&marker.marks, heap);
    VECTOR_EACH (shape, &heap->shapes)
        marker.is_thread[(*shape)->index] = klass_is_a((*shape)->klass, "java.lang.Thread");
    VECTOR_EACH (thread, &roots->threads.threads)
        map_put(&marker.living, thread->object, (void *)thread);
    VECTOR_EACH (question, &questions) {
        VECTOR_PUSH(&marker.wanted, question->blocker);
        if (thing_is_park(question->thing))
            map_put(&marker.parked, question->blocker, question->thing);
    }
    if (marker.parked.count)
        skip_lists_of_threads(&marker, roots);
    mark_from_all_that_can_run(&marker, roots);
    bool is_whole = !roots->is_partial && !roots->threads.lacks_threads && !heap->is_collecting && heap_is_whole(heap);
    if (!is_whole)
        graph->doubts[WAIT_SIGNAL] = "the heap could not be read whole, so it proves nothing of who can reach them";
    VECTOR_EACH (question, &questions)
        question->is_abandoned = is_whole && !marks_have(&marker.marks, question->blocker);
    find_ended_threads(&marker, &questions, graph->arena);
    VECTOR_EACH (question, &questions) {
        if (question->is_abandoned)
            condemn(graph, question->thing, question->ended);
    }
    marks_close(&marker.marks);
    heap_cursor_free(&marker.cursor);
    map_free(&marker.living);
    map_free(&marker.parked);
    free(marker.is_thread);
    free(marker.can_run);
    VECTOR_FREE(&marker.pending);
    VECTOR_FREE(&marker.ended);
    VECTOR_FREE(&marker.wanted);
    VECTOR_FREE(&questions);
}
