/*
 * The ring buffer of the LMAX Disruptor, through which Log4j's asynchronous loggers pass their events. A producer that
 * finds it full parks for an instant and looks again, so no object stands for its wait.
 */
#include "analysis/phrases.h"
#include "analysis/waits/libraries.h"
#include "analysis/waits/nearby.h"
#include "analysis/waits/signals/signals.h"

enum {
    PRODUCER_DEPTH = 8,
    SEQUENCER_FRAMES = 3,
    MOST_GATES = 1000
};

static const struct method_pattern producing[] = {{"ProducerSequencer", "next"}, {0}};
static const struct method_pattern consuming[] = {
    {".disruptor.BatchEventProcessor", "run"}, {".disruptor.WorkProcessor", "run"}, {0}};

/* The position of the consumer that is furthest behind, which is what producers wait for. */
static int64_t read_gate(struct objects *objects, uint64_t sequencer) {
    uint64_t gates = objects_get(objects, sequencer, "gatingSequences");
    int64_t least = INT64_MAX;
    for (uint32_t i = 0; i < MIN_OF(objects_length(objects, gates), MOST_GATES); i++)
        least = MIN_OF(least, (int64_t)objects_get(objects, objects_element(objects, gates, i), "value"));
    return least;
}

/* A consumer that waits at its barrier is held up by another, or by a producer. Returns whether there is any. */
static bool add_consumers(struct wait_reader *reader, struct thing *thing, int64_t gate) {
    static const struct method_pattern waiting[] = {{"SequenceBarrier", "waitFor"}, {0}};
    struct objects *objects = reader->objects;
    bool has_any = false;
    VECTOR_EACH (thread, &reader->dump->threads) {
        size_t loop = stack_match(thread->stack, SIZE_MAX, consuming);
        if (loop == SIZE_MAX)
            continue;
        uint64_t processor = frames_find_object(reader, thread, thread->stack->count,
                                                thread->stack->frames[loop].location->method->holder->name);
        has_any |= !processor;
        if (objects_get(objects, objects_get(objects, processor, "sequenceBarrier"), "sequencer") != thing->object)
            continue;
        has_any = true;
        if ((int64_t)objects_get(objects, objects_get(objects, processor, "sequence"), "value") <= gate &&
            stack_match(thread->stack, loop, waiting) == SIZE_MAX)
            thing_add_holder(thing, thread);
    }
    return has_any;
}

static void describe(struct wait_reader *reader, struct thing *thing, const struct java_thread *producer) {
    static const struct method_pattern logging[] = {{".log4j.core.async.", ""}, {0}};
    struct arena *arena = reader->arena;
    bool is_log = stack_match(producer->stack, SIZE_MAX, logging) != SIZE_MAX;
    size_t size = objects_get(reader->objects, thing->object, "bufferSize");
    int64_t gate = read_gate(reader->objects, thing->object);
    thing->description = is_log ? "room in Log4j's ring buffer" : "room in a Disruptor's ring buffer";
    thing->relation = "emptied by";
    thing->details = arena_printf(arena, "The buffer is full, with %s.", phrase_count(arena, size, "event"));
    thing->is_open = thing->is_bottleneck = thing->is_polled = thing->has_progress = true;
    thing->progress = (uint64_t)gate;
    /* A consumer moves on only after a whole batch, which may be the whole buffer. */
    thing->is_progress_partial = true;
    thing->watch_seconds = POLLED_STILL_SECONDS;
    bool has_consumer = add_consumers(reader, thing, gate);
    thing->key = hash_word(size) + (thing->holders.count ? hash_word((uint64_t)thing->holders.items[0]->id) : 0);
    if (!has_consumer) {
        thing->is_suspect = true;
        thing->details = arena_printf(arena, "%s No thread runs an event processor for it.", thing->details);
        thing->title = arena_printf(arena, "%s waits for %s, and no thread was found that empties it",
                                    phrase_thread(arena, producer), thing->description);
        thing_advise(thing, "Look in the logs and in standard error for an exception that ended the consumer.", NULL);
    } else if (thing_has_holder(thing, producer)) {
        thing->title = arena_printf(arena, "%s waits for %s that it empties itself", phrase_thread(arena, producer),
                                    thing->description);
    }
    if (is_log)
        thing_advise(thing,
                     "With log4j2.asyncQueueFullPolicy=Discard and log4j2.discardThreshold=ERROR, Log4j drops events "
                     "instead of waiting.",
                     NULL);
}

void ring_buffers_read(struct wait_reader *reader) {
    VECTOR_EACH (thread, &reader->dump->threads) {
        size_t frame = stack_match(thread->stack, PRODUCER_DEPTH, producing);
        if (frame == SIZE_MAX || wait_of(reader->graph, thread)->thing)
            continue;
        struct objects *objects = reader->objects;
        uint64_t sequencer = frames_find_object(reader, thread, frame + SEQUENCER_FRAMES,
                                                thread->stack->frames[frame].location->method->holder->name);
        int64_t claimed = (int64_t)(object_has_field(objects, sequencer, "nextValue")
                                        ? objects_get(objects, sequencer, "nextValue")
                                        : objects_get(objects, objects_get(objects, sequencer, "cursor"), "value"));
        int64_t last_behind = claimed - (int64_t)objects_get(objects, sequencer, "bufferSize");
        if (!sequencer || (!thread_waits_timed(thread) && last_behind < read_gate(objects, sequencer)))
            continue;
        bool is_new;
        struct thing *thing = wait_graph_thing(reader->graph, WAIT_SIGNAL, sequencer, &is_new);
        struct wait *wait = wait_graph_set(reader->graph, thread, thing);
        wait->is_timed = false;
        wait->needs_owner = true;
        if (!is_new)
            continue;
        thing->object = sequencer;
        thing->klass = objects_class_of(objects, sequencer);
        describe(reader, thing, thread);
    }
}
