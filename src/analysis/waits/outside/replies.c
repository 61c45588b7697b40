/*
 * Threads that wait for a socket without touching it: callers of java.net.http and of Netty, of a client with a reader
 * thread, and the workers of Tomcat and Jetty. They wait on a future or a monitor, and a relay wakes them.
 */
#include "analysis/waits/frames.h"
#include "analysis/waits/outside/conversation.h"
#include "analysis/waits/outside/relays.h"

enum {
    YOUNG_FRAMES = 12
};

/* Where event loops keep a socket: the fields that lead from there to its number, and to the state of its user. */
static const struct registration {
    const char *class_name;
    const char *channel, *descriptor;
    const char *state; /* NULL for the object itself. */
} REGISTRATIONS[] = {
    {"sun.nio.ch.SelectionKeyImpl", "channel", "fdVal", "java.nio.channels.SelectionKey.attachment"},
    {"sun.nio.ch.UnixAsynchronousSocketChannelImpl", "fd", "fd", NULL},
    {"io.netty.channel.epoll.AbstractEpollChannel", "socket", "fd", NULL},
};

/* What a waiting thread's youngest frames are about. */
enum purpose {
    IN_FUTURE = 1,
    IN_READ = 2,
    IN_WRITE = 4
};

static unsigned purposes_of(const struct java_thread *thread) {
    unsigned purposes = 0;
    for (size_t i = 0; i < MIN_OF(thread->stack->count, YOUNG_FRAMES); i++) {
        const struct method *method = thread->stack->frames[i].location->method;
        if (!method || string_equals(method->name, "run"))
            continue;
        const char *holder = method->holder->name;
        if (strstr(holder, "Future") || strstr(holder, "Promise") ||
            (strstr(holder, "Blocking") && strstr(holder, "Subscriber")))
            purposes |= IN_FUTURE;
        /* Netty completes the promise of a write once the socket has taken the data. */
        purposes |= string_ends_with(holder, "ChannelPromise") ? IN_WRITE : 0;
        purposes |= string_starts_with(method->name, "read") ? IN_READ : 0;
        purposes |= strcasestr(method->name, "write") || string_starts_with(method->name, "flush") ? IN_WRITE : 0;
    }
    return purposes;
}

/* Returns the purposes of all. */
static unsigned list_waiters(struct wait_reader *reader, struct map *by_blocker) {
    unsigned purposes = 0;
    VECTOR_EACH (thread, &reader->dump->threads) {
        const struct wait *wait = wait_of(reader->graph, thread);
        const struct lock *blocker = wait->thing || wait->is_idle ? NULL : thread_blocker(thread);
        if (!blocker || string_ends_with(blocker->klass->name, "CloseFuture"))
            continue;
        thread_list *list = map_get(by_blocker, blocker->object);
        if (!list) {
            list = ARENA_NEW(reader->arena, thread_list);
            map_put(by_blocker, blocker->object, list);
        }
        VECTOR_PUSH(list, thread);
        purposes |= purposes_of(thread);
    }
    return purposes;
}

/* Gives it if it has been silent for a moment, and if a thread with one of these purposes could be waiting for it. */
static const struct socket_facts *awaitable_socket(const struct surroundings *known, const struct open_file *file,
                                                   unsigned purposes) {
    const struct socket_facts *socket =
        file && open_file_is_socket(file) ? surroundings_socket(known, file->inode) : NULL;
    if (!socket || !*socket->remote ||
        (socket->ms_since_received >= 0 && (double)socket->ms_since_received / 1e3 < BRIEF_SECONDS))
        return NULL;
    if (socket->is_accepted)
        return purposes & (socket->unsent > 0 ? IN_WRITE : IN_READ) ? socket : NULL;
    return purposes & IN_FUTURE || socket_spoke_last(socket) ? socket : NULL;
}

void event_loops_list_states(struct outside *outside, struct map *out) {
    struct objects *objects = outside->objects;
    word_list all = {0};
    for (const struct registration *row = REGISTRATIONS; row < REGISTRATIONS + COUNT_OF(REGISTRATIONS); row++) {
        all.count = 0;
        nearby_list_instances(outside->reader, row->class_name, &all);
        VECTOR_EACH (object, &all) {
            uint64_t number = objects_get(objects, objects_get(objects, *object, row->channel), row->descriptor);
            uint64_t state = row->state ? objects_get(objects, *object, row->state) : *object;
            if (state)
                map_put(out, number, (void *)state);
        }
    }
    VECTOR_FREE(&all);
}

static void add_event_loops(struct outside *outside, unsigned purposes, relay_list *relays) {
    const struct surroundings *known = outside->known;
    struct objects *objects = outside->objects;
    bool has_any = false;
    VECTOR_EACH (watched, &known->watched)
        has_any |=
            awaitable_socket(known, surroundings_file(known, known->survey.process, watched->number), purposes) != NULL;
    word_list all = {0};
    for (const struct registration *row = REGISTRATIONS; has_any && row < REGISTRATIONS + COUNT_OF(REGISTRATIONS);
         row++) {
        all.count = 0;
        nearby_list_instances(outside->reader, row->class_name, &all);
        VECTOR_EACH (object, &all) {
            int64_t number =
                (int64_t)objects_get(objects, objects_get(objects, *object, row->channel), row->descriptor);
            struct relay relay = {.file = surroundings_file(known, known->survey.process, number)};
            relay.socket = awaitable_socket(known, relay.file, purposes);
            if (!relay.socket)
                continue;
            VECTOR_PUSH(&relay.starts, row->state ? objects_get(objects, *object, row->state) : *object);
            VECTOR_PUSH(relays, relay);
        }
    }
    VECTOR_FREE(&all);
}

static void add_reader_threads(struct outside *outside, relay_list *relays) {
    frame_object_list held = {0};
    VECTOR_EACH (io, &outside->waits) {
        struct relay relay = {io->file, awaitable_socket(outside->known, io->file, 0), .is_reader_thread = true};
        if (!relay.socket || io->operation != OPERATION_READ || !io->intent->listens)
            continue;
        held.count = 0;
        frames_list_objects(outside->reader, io->thread, io->thread->stack->count, &held);
        VECTOR_EACH (each, &held)
            VECTOR_PUSH(&relay.starts, each->object);
        VECTOR_PUSH(relays, relay);
    }
    VECTOR_FREE(&held);
}

/* The future of Process.onExit() is completed by the child's reaper, whose task has the process id. */
static void add_reapers(struct outside *outside, relay_list *relays) {
    VECTOR_EACH (thread, &outside->reader->dump->threads) {
        if (!stack_find(thread->stack, 1, "java.lang.ProcessHandleImpl", "waitForProcessExit0"))
            continue;
        uint64_t task = frames_find_object(outside->reader, thread, YOUNG_FRAMES, "java.lang.ProcessHandleImpl$1");
        struct relay relay = {.child = (int64_t)objects_get(outside->objects, task, "val$pid")};
        if (!relay.child)
            continue;
        VECTOR_PUSH(&relay.starts, task);
        VECTOR_PUSH(relays, relay);
    }
}

static void add_child_waits(struct outside *outside, const struct relay *relay) {
    VECTOR_EACH (waiter, &relay->waiters) {
        if (purposes_of(*waiter) & IN_FUTURE)
            VECTOR_PUSH(&outside->waits,
                        {*waiter, OPERATION_AWAIT_CHILD, .descriptor = NOT_TOLD, .child = relay->child,
                         .is_timed = thread_waits_timed(*waiter), .intent = intent_of(outside, *waiter)});
    }
}

/* A future that a socket leads to may also stand for the end of a subscription. */
static enum operation operation_of(struct outside *outside, const struct relay *relay,
                                   const struct java_thread *waiter) {
    unsigned purposes = purposes_of(waiter);
    if (relay->socket->is_accepted) {
        if (waiter != relay->waiters.items[0])
            return OPERATION_NONE;
        return purposes & IN_WRITE && relay->socket->unsent > 0 ? OPERATION_WRITE
               : purposes & IN_READ                             ? OPERATION_READ
                                                                : OPERATION_NONE;
    }
    bool spoke_last = socket_spoke_last(relay->socket);
    if (purposes & IN_FUTURE && !relay->is_reader_thread && (relay->request || spoke_last))
        return OPERATION_READ;
    const struct intent *intent = intent_of(outside, waiter);
    return spoke_last && intent->has_just_asked && !intent->listens ? OPERATION_READ : OPERATION_NONE;
}

static void add_waits(struct outside *outside, const struct relay *relay) {
    static const struct intent asks = {.has_asked = true, .has_just_asked = true}, takes_body = {.is_in_body = true},
                               streams = {.is_in_stream = true};
    struct inspector *inspector = outside->reader->inspector;
    struct io_wait io = relay_wait(outside->objects, relay);
    bool has_limit = io.is_timed;
    io.intent = relay->socket->is_accepted ? &takes_body : relay->is_streaming ? &streams : &asks;
    VECTOR_EACH (waiter, &relay->waiters) {
        io.thread = *waiter;
        io.operation = operation_of(outside, relay, *waiter);
        io.is_timed = has_limit || thread_waits_timed(*waiter);
        if (!has_limit)
            io.timeout = io.is_timed && inspector->mark_wait ? inspector->mark_wait(inspector, *waiter).timeout : 0;
        if (io.operation)
            VECTOR_PUSH(&outside->waits, io);
    }
}

void replies_read(struct outside *outside) {
    if (!outside->objects || !outside->known->is_known)
        return;
    struct map waiters = {0};
    relay_list relays = {0};
    unsigned purposes = list_waiters(outside->reader, &waiters);
    if (waiters.count) {
        add_event_loops(outside, purposes, &relays);
        add_reader_threads(outside, &relays);
    }
    if (purposes & IN_FUTURE)
        add_reapers(outside, &relays);
    relays_find_waiters(outside->objects, relays.items, relays.count, &waiters);
    VECTOR_EACH (relay, &relays) {
        (relay->child ? add_child_waits : add_waits)(outside, relay);
        relay_free(relay);
    }
    MAP_EACH (entry, &waiters)
        VECTOR_FREE((thread_list *)entry->value);
    VECTOR_FREE(&relays);
    map_free(&waiters);
}
