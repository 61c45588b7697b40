/* The JDK's pipes between threads. Each notes the thread that last used either side, and its waits wake every second.
 */
#include "analysis/phrases.h"
#include "analysis/waits/libraries.h"
#include "analysis/waits/signals/signals.h"
#include "analysis/waits/signals/touches.h"

enum {
    WAIT_DEPTH = 6
};

static const struct method_pattern WRITING[] = {
    {"java.io.PipedInputStream", "awaitSpace"}, {"java.io.PipedReader", "receive"}, {0}};

/* Whether the search finds no other thread with the pipe. */
static bool is_alone_with(struct wait_reader *reader, const struct java_thread *thread, uint64_t pipe) {
    holding_list holders = {0};
    nearby_add_statics_of(reader, thread);
    bool is_shared = nearby_find_holders(reader, (struct nearby_question){.object = pipe}, &holders);
    VECTOR_EACH (holder, &holders)
        is_shared |= holder->thread != thread;
    VECTOR_FREE(&holders);
    return !is_shared;
}

static void judge_unserved(struct wait_reader *reader, const struct java_thread *thread, struct thing *thing,
                           bool is_own) {
    const char *title =
        arena_printf(reader->arena, "%s waits for %s, %s", phrase_thread(reader->arena, thread), thing->description,
                     is_own ? "and is at both of its ends" : "which no thread has ever read");
    if (!is_alone_with(reader, thread, thing->object)) {
        reader_doubt(reader, WAIT_SIGNAL, title);
        return;
    }
    thing->title = title;
    thing->details = nearby_is_exhaustive(reader)
                         ? "No other thread has the pipe."
                         : "No other thread has the pipe close at hand, and it is not known whether one has it at all.";
    thing->is_suspect = true;
    thing_advise(thing, "Write and read a pipe in different threads, or collect the data in a buffer instead.", NULL);
}

static void read_wait(struct wait_reader *reader, const struct java_thread *thread, const struct lock *blocker) {
    struct objects *objects = reader->objects;
    uint64_t pipe = blocker->object, in = objects_get(objects, pipe, "in"), out = objects_get(objects, pipe, "out");
    bool writes = stack_match(thread->stack, WAIT_DEPTH, WRITING) != SIZE_MAX;
    uint64_t other = writes ? objects_get(objects, pipe, "readSide") : objects_get(objects, pipe, "writeSide");
    if (!writes && !other && is_alone_with(reader, thread, pipe))
        reader_doubt(reader, WAIT_SIGNAL,
                     arena_printf(reader->arena,
                                  "%s reads %s that no thread has ever written to, and no other was seen to have it",
                                  phrase_thread(reader->arena, thread),
                                  phrase_instance(reader->arena, blocker->klass)));
    /* A reader that awaits another thread's data is like any that awaits work. */
    if (writes ? in != out : other != thread->object || (int32_t)in >= 0)
        return;
    bool is_new;
    struct thing *thing = wait_graph_thing(reader->graph, WAIT_SIGNAL, pipe + writes, &is_new);
    reader_set_wait(reader, thread, thing);
    if (!is_new)
        return;
    thing->object = pipe;
    thing->klass = blocker->klass;
    thing->description = arena_printf(reader->arena, "%s %s", writes ? "room in" : "data from",
                                      phrase_instance(reader->arena, blocker->klass));
    thing->relation = "read by";
    thing->is_open = thing->has_progress = true;
    thing->progress = out;
    thing->watch_seconds = POLLED_STILL_SECONDS;
    /* If the other side's thread has ended, the waiter is about to get an exception. */
    if (!other || other == thread->object)
        judge_unserved(reader, thread, thing, other);
    else if (reader_thread_of(reader, other))
        thing_add_holder(thing, reader_thread_of(reader, other));
}

void piped_streams_read(struct wait_reader *reader) {
    VECTOR_EACH (thread, &reader->dump->threads) {
        const struct lock *blocker = thread_waits_timed(thread) ? thread_blocker(thread) : NULL;
        if (blocker && !wait_of(reader->graph, thread)->thing &&
            (klass_is_a(blocker->klass, "java.io.PipedInputStream") ||
             klass_is_a(blocker->klass, "java.io.PipedReader")))
            read_wait(reader, thread, blocker);
    }
}
