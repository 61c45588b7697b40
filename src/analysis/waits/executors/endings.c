/* Waits for a whole group of threads to end: an executor that is shut down or closed, or a structured scope. */
#include "analysis/phrases.h"
#include "analysis/waits/collections.h"
#include "analysis/waits/executors/executors.h"
#include "analysis/waits/frames.h"
#include "analysis/waits/libraries.h"
#include "analysis/waits/nearby.h"
#include "base/cstring.h"

enum {
    WAIT_DEPTH = 16,
    MOST_GROUPS = 1000,
    MOST_MEMBERS = 1000
};

static const struct group_kind {
    struct method_pattern waits[2]; /* Its class is the group's. */
    const char *members;            /* A set of threads, or of workers that have one. */
    const char *description;
} kinds[] = {
    {{{"java.util.concurrent.ThreadPoolExecutor", "awaitTermination"}}, "workers", "an executor to terminate"},
    {{{"java.util.concurrent.ThreadPerTaskExecutor", "awaitTermination"}}, "threads", "an executor to terminate"},
    {{{"jdk.internal.misc.ThreadFlock", "awaitAll"}}, "threads", "the subtasks of a StructuredTaskScope"},
};

static void add_members(struct wait_reader *reader, struct thing *thing, const struct group_kind *kind) {
    struct objects *objects = reader->objects;
    word_list members = {0};
    collection_list(objects, objects_get(objects, thing->object, kind->members), MOST_MEMBERS, &members);
    VECTOR_EACH (member, &members) {
        const struct java_thread *thread =
            reader_thread_of(reader, *member) ?: reader_thread_of(reader, objects_get(objects, *member, "thread"));
        if (thread)
            thing_add_holder(thing, thread);
        thing->progress += thread ? hash_word(thread->id) + objects_get(objects, *member, "completedTasks") : 0;
    }
    VECTOR_FREE(&members);
}

/* A server's main thread may wait like this on purpose, for an executor that gets its tasks from outside. */
static bool may_serve(const struct wait_reader *reader, const struct java_thread *waiter) {
    VECTOR_EACH (thread, &reader->dump->threads) {
        if (thread_is_accepting(thread) || stack_find(thread->stack, WAIT_DEPTH, "sun.nio.ch.SelectorImpl", NULL))
            return string_equals(waiter->name, "main");
    }
    return false;
}

/* A scheduled executor with tasks to come is not idle. */
static void doubt_open_executor(struct wait_reader *reader, const struct java_thread *thread, uint64_t executor,
                                const struct group_kind *kind) {
    struct objects *objects = reader->objects;
    struct thing crew = {.object = executor};
    add_members(reader, &crew, kind);
    bool is_idle = !objects_get(objects, objects_get(objects, executor, "workQueue"), "size");
    VECTOR_EACH (worker, &crew.holders)
        is_idle &= thread_is_idle_worker(*worker);
    VECTOR_FREE(&crew.holders);
    map_free(&crew.holder_set);
    if (is_idle && !may_serve(reader, thread))
        reader_doubt(reader, WAIT_SIGNAL,
                     arena_printf(reader->arena, "%s waits for the end of an idle executor that nobody has shut down",
                                  phrase_thread(reader->arena, thread)));
}

static void add_waiter(struct wait_reader *reader, const struct java_thread *thread, const struct group_kind *kind,
                       size_t frame) {
    uint64_t group = frames_find_object(reader, thread, frame + 1, kind->waits->holder);
    if (!group)
        return;
    /* A negative state is that of a pool that has not been shut down, for which its workers' end would do nothing. */
    if (object_number(reader->objects, group, "ctl") < 0) {
        doubt_open_executor(reader, thread, group, kind);
        return;
    }
    bool is_new;
    struct thing *thing = wait_graph_thing(reader->graph, WAIT_FUTURE, group, &is_new);
    if (is_new) {
        thing->object = group;
        thing->klass = objects_class_of(reader->objects, group);
        thing->description = kind->description;
        thing->relation = "kept going by";
        /* Any one member that is at work may yet cancel the rest. */
        thing->is_open = true;
        add_members(reader, thing, kind);
    }
    if (thing->holders.count)
        reader_set_wait(reader, thread, thing);
}

void endings_read(struct wait_reader *reader) {
    const struct stack *plain = NULL;
    size_t groups = 0;
    VECTOR_EACH (thread, &reader->dump->threads) {
        if (thread->stack == plain || wait_of(reader->graph, thread)->thing || groups == MOST_GROUPS ||
            !(thread_waits_untimed(thread) || thread_waits_timed(thread)))
            continue;
        plain = thread->stack;
        for (const struct group_kind *kind = kinds; kind < kinds + COUNT_OF(kinds); kind++) {
            size_t frame = stack_match(thread->stack, WAIT_DEPTH, kind->waits);
            if (frame == SIZE_MAX)
                continue;
            add_waiter(reader, thread, kind, frame);
            plain = NULL;
            groups++;
            break;
        }
    }
}
