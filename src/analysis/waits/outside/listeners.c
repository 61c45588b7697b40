/* Connections that wait in the kernel's queue while no thread accepts them, as when a server is at its limit. */
#include "analysis/waits/frames.h"
#include "analysis/waits/libraries.h"
#include "analysis/waits/outside/private.h"

enum {
    FARTHEST_LISTENER = 3
};

/* The epoll set that it is in, or NOT_TOLD. */
static int64_t find_set(const struct surroundings *known, const struct open_file *file) {
    VECTOR_EACH (watched, &known->watched) {
        if (watched->number == file->number)
            return watched->set;
    }
    return NOT_TOLD;
}

/* A thread is about to accept them, or a client in this JVM waits for it and tells of it. */
static bool is_attended(const struct outside *outside, const struct open_file *file) {
    int64_t set = find_set(outside->known, file);
    VECTOR_EACH (call, &outside->known->calls) {
        if (set != NOT_TOLD && call->kind == CALL_EVENTS && call->descriptor == set)
            return true;
    }
    VECTOR_EACH (io, &outside->waits) {
        const struct socket_facts *socket = io->file ? surroundings_socket(outside->known, io->file->inode) : NULL;
        if (io->operation == OPERATION_ACCEPT ? !io->file || io->file == file
                                              : socket && socket->listener == file->inode)
            return true;
    }
    return false;
}

static bool has_accepting_code(struct inspector *inspector, const struct stack *stack) {
    for (size_t i = 0; inspector->read_calls && i < stack->count; i++) {
        const struct method *method = stack->frames[i].location->method;
        const struct method_calls *code = method ? inspector->read_calls(inspector, method) : NULL;
        for (size_t k = 0; code && k < code->count; k++) {
            const struct code_member *callee = &code->calls[k].callee;
            if (strcasestr(callee->name, "accept") && string_starts_with(callee->descriptor, "()L"))
                return true;
        }
    }
    return false;
}

/* The nearest speaks for all. */
static void add_acceptors(struct outside *outside, const struct open_file *file, struct thing *thing) {
    holding_list holdings = {0};
    outside_list_holders(outside, file->number, &holdings);
    VECTOR_EACH (holding, &holdings) {
        if (!thing->holders.count && holding->distance <= FARTHEST_LISTENER &&
            has_accepting_code(outside->reader->inspector, holding->thread->stack))
            thing_add_holder(thing, holding->thread);
    }
    VECTOR_FREE(&holdings);
}

/* Those that have come in at its port. Their sum changes as they come and go. */
static size_t count_accepted(const struct surroundings *known, const struct socket_facts *listener, uint64_t *sum) {
    size_t count = 0;
    VECTOR_EACH (file, &known->files) {
        const struct socket_facts *socket =
            file->process == known->survey.process ? surroundings_socket(known, file->inode) : NULL;
        if (socket && socket->is_accepted > 0 && string_ends_with(socket->local, strrchr(listener->local, ':'))) {
            count++;
            *sum += hash_word((uint64_t)socket->inode);
        }
    }
    return count;
}

static bool is_at_tomcats_limit(const struct thing *thing) {
    const struct lock *blocker = thing->holders.count ? thread_blocker(thing->holders.items[0]) : NULL;
    return blocker && string_ends_with(blocker->klass->name, ".LimitLatch$Sync");
}

static void add_thing(struct outside *outside, const struct open_file *file, const struct socket_facts *listener) {
    struct arena *arena = outside->arena;
    uint64_t key = outside_key("listener", listener->local);
    struct thing *thing = wait_graph_thing(outside->reader->graph, WAIT_OUTSIDE, key, NULL);
    thing->key = key;
    thing->finding = FINDING_STARVED_EXECUTOR;
    thing->backlog = (size_t)listener->unread;
    thing->backlog_noun = "connection";
    thing->description = thing->queue_name = arena_printf(arena, "the listener on %s", listener->local);
    thing->relation = "to be accepted by";
    thing->is_open = thing->is_bottleneck = thing->has_progress = thing->is_progress_partial = true;
    thing->watch_seconds = STILL_SECONDS;
    add_acceptors(outside, file, thing);
    const char *open = phrase_count(arena, count_accepted(outside->known, listener, &thing->progress), "connection");
    thing->headline = arena_printf(arena, "The server on %s accepts no connections, with %zu waiting", listener->local,
                                   thing->backlog);
    thing->details = arena_printf(arena, "The server has %s open.", open);
    if (is_at_tomcats_limit(thing)) {
        thing->headline =
            arena_printf(arena, "Tomcat has reached maxConnections on %s, with %s open and %zu more waiting",
                         listener->local, open, thing->backlog);
        thing->details = "Tomcat accepts a further connection only when one is closed.";
        thing_advise(thing,
                     "Look for asynchronous requests that are never completed and for idle clients, or raise "
                     "maxConnections.",
                     NULL);
    } else if (!thing->holders.count && find_set(outside->known, file) == NOT_TOLD) {
        thing->is_suspect = true;
        thing->title = arena_printf(arena, "%s, and no thread is in code that would accept them", thing->headline);
        thing_advise(thing, "Look in the logs for an exception that ended the thread which accepted them.", NULL);
    }
}

void listeners_add_things(struct outside *outside) {
    const struct surroundings *known = outside->known;
    if (!outside->objects)
        return;
    VECTOR_EACH (file, &known->files) {
        const struct socket_facts *socket = file->process == known->survey.process && open_file_is_socket(file)
                                                ? surroundings_socket(known, file->inode)
                                                : NULL;
        if (socket && socket->unread > 0 && string_equals(socket->state, "LISTEN") &&
            string_equals(socket->protocol, "tcp") && strchr(socket->local, ':') && !is_attended(outside, file))
            add_thing(outside, file, socket);
    }
}
