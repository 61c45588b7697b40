/*
 * A semaphore as the bulkhead of asynchronous calls. No thread holds a permit: a callback releases it when a future
 * completes. So the permit's holder is the thread that computes that future, or the socket that leads to it.
 */
#include "analysis/waits/libraries.h"
#include "analysis/waits/outside/conversation.h"
#include "analysis/waits/outside/outside.h"
#include "analysis/waits/outside/relays.h"
#include "analysis/waits/signals/callbacks.h"

enum {
    MOST_FUTURES = 32,  /* That depend on one task. */
    MOST_CALLBACKS = 64 /* Of one socket. */
};

/* Enough for the waiters to be compared in two looks, however long the peer has been silent. */
static const double SHORTEST_WATCH_SECONDS = 0.01;

static bool has_releasing_dependent(struct objects *objects, struct touches *touches, uint64_t future) {
    uint64_t futures[MOST_FUTURES] = {future};
    size_t count = 1, steps = 0;
    for (size_t i = 0; i < count; i++) {
        for (uint64_t link = objects_get(objects, futures[i], "java.util.concurrent.CompletableFuture.stack");
             link && steps++ < MOST_FUTURES - 1; link = objects_get(objects, link, "next")) {
            if (touches_task_gives(touches, callback_kept_by(objects, link, objects_class_of(objects, link))))
                return true;
            futures[count++] = objects_get(objects, link, "dep");
        }
    }
    return false;
}

static void add_computing_threads(struct wait_reader *reader, struct thing *permit, struct touches *touches) {
    static const struct method_pattern computing[] = {
        {"CompletableFuture$AsyncRun", "run"}, {"CompletableFuture$AsyncSupply", "run"}, {0}};
    frame_object_list held = {0};
    VECTOR_EACH (thread, &reader->dump->threads) {
        size_t frame = stack_match(thread->stack, SIZE_MAX, computing);
        held.count = 0;
        if (frame != SIZE_MAX)
            frames_list_objects(reader, thread, frame + 1, &held);
        VECTOR_EACH (each, &held) {
            if (each->frame == frame && has_releasing_dependent(reader->objects, touches, each->object))
                thing_add_holder(permit, thread);
        }
    }
    VECTOR_FREE(&held);
    if (permit->holders.count)
        permit->relation = "to be released after the work of";
}

static void list_relays(struct outside *outside, relay_list *out) {
    const struct surroundings *known = outside->known;
    struct map states = {0}, no_waiters = {0};
    event_loops_list_states(outside, &states);
    MAP_EACH (entry, &states) {
        struct relay relay = {.file = surroundings_file(known, known->survey.process, (int64_t)entry->key)};
        relay.socket =
            relay.file && open_file_is_socket(relay.file) ? surroundings_socket(known, relay.file->inode) : NULL;
        if (!relay.socket || !*relay.socket->remote || relay.socket->is_accepted > 0)
            continue;
        VECTOR_PUSH(&relay.starts, (uint64_t)entry->value);
        VECTOR_PUSH(out, relay);
    }
    relays_find_waiters(outside->objects, out->items, out->count, &no_waiters);
    map_free(&states);
}

static bool releases(const struct relay *relay, struct touches *touches) {
    for (size_t i = 0; i < MIN_OF(relay->callbacks.count, MOST_CALLBACKS); i++) {
        if (touches_task_gives(touches, relay->callbacks.items[i]))
            return true;
    }
    return false;
}

/* The waiters then wait for the answer itself. */
static void pass_to_answer(struct outside *outside, struct thing *permit, const struct io_wait *io, size_t calls) {
    struct arena *arena = outside->arena;
    struct thing *answer = wait_graph_thing(outside->reader->graph, WAIT_OUTSIDE, permit->object, NULL);
    sockets_describe(outside, io, answer);
    size_t count = permit->waiters.count;
    answer->key = outside_key(permit->description, answer->party);
    answer->is_open = true;
    answer->is_suspect = !answer->may_pass;
    answer->has_progress &= answer->watch_seconds > 0;
    answer->watch_seconds = MAX_OF(answer->watch_seconds, SHORTEST_WATCH_SECONDS);
    answer->description =
        arena_printf(arena, "%s, whose holders wait for %s", permit->description, answer->description);
    answer->title = arena_printf(arena, "%s %s for %s",
                                 count > 1 ? phrase_count(arena, count, "thread") : phrase_thread(arena, io->thread),
                                 count > 1 ? "wait" : "waits", answer->description);
    answer->details = arena_printf(arena, "A callback releases each permit when its call ends, and %s %s under way. %s",
                                   phrase_count(arena, calls, "such call"), calls > 1 ? "are" : "is", answer->details);
    VECTOR_EACH (waiter, &permit->waiters)
        reader_set_wait(outside->reader, *waiter, answer);
    permit->is_suspect = permit->wants_heap = permit->is_bottleneck = false;
}

/* Any one answer would free a permit, so the youngest silence counts. */
static void follow_sockets(struct outside *outside, struct thing *permit, const relay_list *relays,
                           struct touches *touches) {
    const struct relay *youngest = NULL;
    size_t calls = 0;
    VECTOR_EACH (relay, relays) {
        if (!releases(relay, touches))
            continue;
        if (relay->is_streaming || !socket_spoke_last(relay->socket))
            return;
        calls++;
        youngest = !youngest || relay->socket->ms_since_sent < youngest->socket->ms_since_sent ? relay : youngest;
    }
    if (!youngest)
        return;
    static const struct intent asks = {.has_asked = true, .has_just_asked = true};
    struct io_wait io = relay_wait(outside->objects, youngest);
    io.thread = permit->waiters.items[0];
    io.operation = OPERATION_READ;
    io.intent = &asks;
    pass_to_answer(outside, permit, &io, calls);
}

static bool lacks_holders(const struct wait_graph *graph, const struct thing *thing) {
    return thing->kind == WAIT_SIGNAL && thing->waiters.count && !thing->holders.count && !thing->may_pass &&
           klass_is_a(thing->klass, "java.util.concurrent.Semaphore") &&
           !wait_of(graph, thing->waiters.items[0])->is_idle && !wait_of(graph, thing->waiters.items[0])->is_momentary;
}

void permits_read(struct wait_reader *reader) {
    if (!reader->objects || !reader->inspector->read_calls)
        return;
    struct outside outside = {reader, reader->objects, reader->arena, .known = reader->seen->surroundings};
    relay_list relays = {0};
    bool has_relays = false;
    for (size_t i = 0, count = reader->graph->things.count; i < count; i++) {
        struct thing *permit = reader->graph->things.items[i];
        if (!lacks_holders(reader->graph, permit))
            continue;
        if (!has_relays && outside.known->is_known)
            list_relays(&outside, &relays);
        has_relays = true;
        struct touches *touches = touches_open(reader, permit->object, (struct verbs){" release", NULL});
        add_computing_threads(reader, permit, touches);
        permit->is_suspect &= !permit->holders.count;
        if (!permit->holders.count)
            follow_sockets(&outside, permit, &relays, touches);
        touches_close(touches);
    }
    VECTOR_EACH (relay, &relays)
        relay_free(relay);
    VECTOR_FREE(&relays);
    map_free(&outside.descriptor_objects);
}
