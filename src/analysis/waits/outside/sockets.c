/* The threads that expect the same of one peer wait for one thing. */
#include "analysis/waits/executors/executors.h"
#include "analysis/waits/outside/conversation.h"

enum {
    FEWEST_BEYOND_POLLING = 3
};

/* For a peer that answers on other connections: it works, and this request is only slow so far. */
static const double SLOW_SECONDS = 10;

static const struct {
    const char *description; /* With %s for the peer. */
    const char *remedy;
} WORDS[] = {
    [EXPECTS_ANSWER] = {"an answer from %s", "Find out why that server does not answer."},
    [EXPECTS_REST] = {"the rest of an answer from %s", "Find out why that server stopped sending."},
    [EXPECTS_GREETING] = {"the first words of %s",
                          "Check that the right server listens there, and that it is not stuck."},
    [EXPECTS_HANDSHAKE] = {"a handshake with %s",
                           "Check that the right server listens there, and that it is not stuck."},
    [EXPECTS_CONNECTION] = {"a connection to %s",
                            "Check the address, any firewall on the way, and whether that server still accepts."},
    [EXPECTS_ROOM] = {"%s to read what was sent",
                      "Find out why that peer does not read. A socket's timeout does not cover writing."},
    [EXPECTS_BODY] = {"the rest of a request from %s",
                      "Put a proxy that buffers requests in front, or shorten the timeout."},
    [EXPECTS_DATA] = {"data from %s", "Find out why that peer sends nothing."},
    [EXPECTS_MESSAGE] = {"the next message from %s", NULL},
    [EXPECTS_REQUEST] = {"a request from %s", NULL},
};

struct group {
    struct thing *thing;
    const char *peer;
    struct conversation oldest;
    size_t count;
    bool has_untimed;
    double timeout; /* The longest. */
};

static const char *name_peer(struct outside *outside, const struct conversation *talk) {
    const struct socket_facts *socket = talk->socket;
    if (socket && socket->is_accepted > 0)
        return arena_printf(outside->arena, "a client of %s", socket->local);
    if (socket && *socket->remote)
        return socket->remote;
    if (talk->io->address)
        return talk->io->address;
    if (phrase_standard_stream(talk->io->descriptor))
        return arena_printf(outside->arena, "the peer of %s", phrase_standard_stream(talk->io->descriptor));
    return talk->io->descriptor >= 0 ? arena_printf(outside->arena, "the peer of socket %d", (int)talk->io->descriptor)
                                     : "a socket's peer";
}

static const char *with_substitute(struct arena *arena, const char *words, const char *peer) {
    const char *place = strstr(words, "%s");
    return arena_printf(arena, "%.*s%s%s", (int)(place - words), words, peer, place + 2);
}

static bool answers_others(const struct surroundings *known, const struct conversation *talk) {
    VECTOR_EACH (other, &known->sockets) {
        if (other != talk->socket && other->bytes_received > 0 && other->ms_since_received >= 0 &&
            (double)other->ms_since_received / 1e3 < MIN_OF(talk->silence - BRIEF_SECONDS, SILENT_SECONDS) &&
            string_equals(other->remote, talk->socket->remote))
            return true;
    }
    return false;
}

static const char *tell_timeout(struct arena *arena, const struct group *group) {
    if (group->has_untimed)
        return "no timeout";
    return group->timeout > 0 ? arena_printf(arena, "a timeout of %s", phrase_span(arena, group->timeout))
                              : "a timeout";
}

static void tell_traffic(struct outside *outside, const struct group *group) {
    struct arena *arena = outside->arena;
    const struct conversation *talk = &group->oldest;
    const struct socket_facts *socket = talk->socket;
    const char *which = group->count > 1 ? "The oldest connection" : "The connection";
    if (!socket)
        return;
    const char *sentence = NULL;
    if (talk->expectation == EXPECTS_CONNECTION && talk->silence > 0)
        sentence = arena_printf(arena, "%s got no reply to %s.", which,
                                phrase_count(arena, socket->retransmits + 1, "attempt"));
    else if (talk->silence >= 0)
        sentence =
            arena_printf(arena, "%s, from %s, has been silent for %s.", which,
                         socket->is_accepted > 0 ? socket->remote : socket->local, phrase_span(arena, talk->silence));
    outside_add_detail(outside, group->thing, sentence);
    if (talk->expectation == EXPECTS_CONNECTION)
        return;
    if (socket->bytes_delivered > 0 && socket->bytes_received >= 0)
        outside_add_detail(
            outside, group->thing,
            arena_printf(arena, "It has delivered %s and received %s.",
                         phrase_size(arena, socket->bytes_delivered - !socket->is_accepted),
                         socket->bytes_received ? phrase_size(arena, socket->bytes_received) : "nothing"));
    if (socket->unsent > 0 && string_equals(socket->protocol, "tcp"))
        outside_add_detail(
            outside, group->thing,
            arena_printf(arena, "Its send queue holds %s%s.", phrase_size(arena, socket->unsent),
                         socket->retransmits > 0
                             ? ", which the peer does not acknowledge: its host or the network may be down"
                             : ""));
    if (socket->peer_unread > 0 && socket->peer)
        outside_add_detail(
            outside, group->thing,
            arena_printf(arena, "The peer has left %s unread.", phrase_size(arena, socket->peer_unread)));
}

static const struct open_file *owner_of(const struct surroundings *known, int64_t inode) {
    const struct open_file *found = NULL;
    VECTOR_EACH (file, &known->files) {
        if (inode > 0 && file->inode == inode && open_file_is_socket(file) &&
            (!found || file->process == known->survey.process))
            found = file;
    }
    return found;
}

/* False if no request on that socket waits for a worker. */
static bool tell_own_queue(struct outside *outside, struct thing *thing, const struct open_file *far) {
    const struct thing *executor = executor_with_queued_socket(outside->reader, far->number);
    if (!executor)
        return false;
    bool calls_itself = true;
    VECTOR_EACH (worker, &executor->holders) {
        thing_add_holder(thing, *worker);
        calls_itself &= wait_of(outside->reader->graph, *worker)->thing == thing;
    }
    thing->relation = "to be given by";
    outside_add_detail(
        outside, thing,
        arena_printf(outside->arena, "There the request waits in the queue of %s.", executor->queue_name));
    thing->title = calls_itself
                       ? arena_printf(outside->arena, "The server calls itself, and every worker of %s waits for %s",
                                      executor->queue_name, thing->description)
                       : NULL;
    thing_advise(thing, "Call that code directly, or let other threads serve the inner requests.", NULL);
    return true;
}

static void tell_own_peer(struct outside *outside, struct thing *thing, const struct open_file *far) {
    if (outside->objects && tell_own_queue(outside, thing, far))
        return;
    const struct java_thread *server = outside->objects ? outside_user_of(outside, far->number, thing) : NULL;
    if (!server)
        return;
    if (wait_of(outside->reader->graph, server)->thing) {
        thing->relation = "served by";
        thing_add_holder(thing, server);
    } else {
        outside_add_detail(outside, thing,
                           arena_printf(outside->arena, "There %s has the connection, and is %s.",
                                        phrase_thread(outside->arena, server),
                                        phrase_activity(outside->arena, server)));
    }
}

static void tell_peer(struct outside *outside, const struct group *group) {
    const struct surroundings *known = outside->known;
    const struct socket_facts *socket = group->oldest.socket;
    struct thing *thing = group->thing;
    const struct open_file *far = owner_of(known, socket->peer), *owner = far ? far : owner_of(known, socket->listener);
    const struct neighbour *neighbour = owner ? surroundings_neighbour(known, owner->process) : NULL;
    if (owner)
        outside_add_detail(outside, thing,
                           arena_printf(outside->arena, "The other end is %s%s.", neighbour ? "" : "in ",
                                        phrase_process(outside, owner->process)));
    if (neighbour) {
        struct blockage blockage = blockage_of(outside, neighbour);
        thing->party = phrase_process(outside, neighbour->process);
        if (blockage.kind >= BLOCKAGE_LOCKED)
            outside_add_detail(outside, thing, blockage_sentence(outside, neighbour, &blockage));
        /* However young the silence is, such a peer cannot end it. */
        thing->is_telling |= neighbour->state == 'T';
        /* A parked virtual thread and a Unix socket both count nothing. */
        if (!thing->has_progress && !group->oldest.io->call) {
            thing->has_progress = true;
            thing->progress = blockage.progress;
        }
    }
    const struct socket_facts *listener = surroundings_socket(known, socket->listener);
    if (listener && socket->peer <= 0 && listener->unread > 0)
        outside_add_detail(
            outside, thing,
            arena_printf(outside->arena, "Its listener has not accepted this connection, and has %s in its queue%s.",
                         phrase_count(outside->arena, listener->unread, "connection"),
                         listener->unsent >= 0 && listener->unread > listener->unsent ? ", which is full" : ""));
    if (far && !neighbour)
        tell_own_peer(outside, thing, far);
}

/* A slow reader has at least begun. This is known only of a peer on the same host. */
static bool has_peer_read_nothing(const struct socket_facts *socket) {
    return socket->peer_unread > 0 && socket->peer_unread >= socket->bytes_delivered - 1 && socket->bytes_delivered > 0;
}

static void judge_time(struct outside *outside, const struct group *group) {
    const struct conversation *talk = &group->oldest;
    struct thing *thing = group->thing;
    const struct socket_facts *socket = talk->socket;
    if (!socket || talk->silence < 0) {
        /* In thread dumps, a slow reader shows only when the writer wakes. */
        thing->watch_seconds = !outside->objects && talk->expectation == EXPECTS_ROOM ? SLOW_SECONDS : STILL_SECONDS;
        return;
    }
    bool is_slow = talk->expectation <= EXPECTS_REST && answers_others(outside->known, talk);
    double patience = conversation_patience(talk), left = (is_slow ? SLOW_SECONDS : patience) - talk->silence;
    /* A connection's attempts are counted in whole seconds, so the one under way has lasted a part of another. */
    thing->watch_seconds = MAX_OF(left - (talk->expectation == EXPECTS_CONNECTION ? 0.5 : 0), 0);
    thing->is_telling = thing->watch_seconds <= 0;
    /* Where normal work has no long silences, one that has just begun counts once it has outlasted a watch. */
    if (patience <= SILENT_SECONDS && left <= SILENT_SECONDS)
        thing->watch_seconds = MIN_OF(thing->watch_seconds, LONGEST_WATCH_SECONDS);
    /* A slow reader makes room in large steps, and in between only its own queue shows that it reads. */
    if (talk->expectation == EXPECTS_ROOM && socket->retransmits <= 0) {
        thing->is_telling = talk->silence >= (has_peer_read_nothing(socket) ? SILENT_SECONDS : SLOW_SECONDS);
        thing->watch_seconds = MAX_OF(thing->watch_seconds, STILL_SECONDS);
    }
    thing->may_pass = talk->silence < BRIEF_SECONDS || (is_slow && left > SILENT_SECONDS);
    thing->has_progress = socket->bytes_received >= 0 || talk->expectation == EXPECTS_CONNECTION;
    thing->progress = hash_word(socket->inode) + hash_word(socket->bytes_received + 1) * 3 +
                      hash_word(socket->bytes_delivered + 1) * 5 +
                      (talk->expectation == EXPECTS_ROOM ? socket->peer_unread : 0);
    if (is_slow)
        outside_add_detail(outside, thing, "The same server answers on other connections.");
}

static void word_group(struct outside *outside, const struct group *group) {
    struct arena *arena = outside->arena;
    const struct conversation *talk = &group->oldest;
    struct thing *thing = group->thing;
    const char *host = talk->io->host;
    thing->party = group->peer;
    thing->description = with_substitute(
        arena, WORDS[talk->expectation].description,
        host && !(talk->socket && talk->socket->is_accepted > 0) && !strstr(group->peer, host)
            ? arena_printf(arena, "%s (%s)", group->peer, phrase_shortened(arena, host, LONGEST_SHOWN_NAME))
            : group->peer);
    thing->title =
        arena_printf(arena, "%s for %s, with %s",
                     group->count > 1 ? arena_printf(arena, "%s wait", phrase_count(arena, group->count, "thread"))
                                      : arena_printf(arena, "%s waits", phrase_thread(arena, talk->io->thread)),
                     thing->description, tell_timeout(arena, group));
    outside_add_detail(outside, thing, arena_printf(arena, "The wait has %s.", tell_timeout(arena, group)));
    tell_traffic(outside, group);
    judge_time(outside, group);
    if (talk->debt == DEBT_NONE || thing->may_pass)
        return;
    if (talk->socket)
        tell_peer(outside, group);
    thing->is_suspect = talk->debt == DEBT_SURE || (talk->debt == DEBT_LIKELY && group->count >= FEWEST_BEYOND_POLLING);
    if (!thing->is_suspect && talk->debt >= DEBT_POSSIBLE && thing->is_telling)
        outside->reader->graph->doubts[WAIT_OUTSIDE] =
            arena_printf(arena, "%s, silent for %s; normal work, such as a long poll, looks the same", thing->title,
                         phrase_span(arena, talk->silence));
    if (outside->objects && talk->expectation == EXPECTS_ANSWER)
        transactions_tell(outside, thing);
    if (!thing->holders.count)
        thing_advise(thing, WORDS[talk->expectation].remedy, NULL);
    if (group->has_untimed && talk->expectation != EXPECTS_ROOM)
        thing_advise(thing, "Give the client a timeout, so that a silent peer cannot keep threads for ever.", NULL);
}

void sockets_describe(struct outside *outside, const struct io_wait *io, struct thing *thing) {
    struct conversation talk = conversation_of(outside->known, io);
    struct group group = {thing, name_peer(outside, &talk), talk, 1, !io->is_timed, io->timeout};
    thing->finding = FINDING_SILENT_PEER;
    word_group(outside, thing->data = arena_copy(outside->arena, &group, sizeof group));
}

void sockets_add_things(struct outside *outside) {
    VECTOR(struct group *) groups = {0};
    VECTOR_EACH (io, &outside->waits) {
        if (!io->is_on_socket || io->operation == OPERATION_ACCEPT)
            continue;
        struct conversation talk = conversation_of(outside->known, io);
        const char *peer = name_peer(outside, &talk);
        bool is_brief = talk.silence >= 0 && talk.silence < BRIEF_SECONDS;
        uint64_t key = outside_key(WORDS[talk.expectation].description, peer);
        struct thing *thing = outside_await(outside, io, key + hash_word(2 * talk.debt + is_brief));
        struct wait *wait = wait_of(outside->reader->graph, io->thread);
        wait->is_idle = talk.debt == DEBT_NONE;
        if (thing) {
            thing->finding = FINDING_SILENT_PEER;
            thing->data =
                arena_copy(outside->arena, &(struct group){thing, peer, .oldest = talk}, sizeof(struct group));
            VECTOR_PUSH(&groups, thing->data);
        }
        struct group *group = wait->thing->data;
        group->count++;
        group->has_untimed |= !io->is_timed;
        group->timeout = MAX_OF(group->timeout, io->timeout);
        /* Times are read one after the other, so of nearly equal ones the first stays. */
        if (talk.silence > group->oldest.silence + BRIEF_SECONDS)
            group->oldest = talk;
    }
    VECTOR_EACH (group, &groups)
        word_group(outside, *group);
    VECTOR_FREE(&groups);
}

void lookup_add_thing(struct outside *outside, const struct io_wait *io) {
    struct arena *arena = outside->arena;
    const struct socket_facts *socket = io->file ? surroundings_socket(outside->known, io->file->inode) : NULL;
    struct thing *thing = outside_await(outside, io, outside_key("name", io->host ? io->host : ""));
    if (!thing)
        return;
    thing->finding = FINDING_SILENT_PEER;
    thing->party =
        socket && *socket->remote ? arena_printf(arena, "name server %s", socket->remote) : "the name service";
    thing->description = io->host ? arena_printf(arena, "the address of %s from %s",
                                                 phrase_shortened(arena, io->host, LONGEST_SHOWN_NAME), thing->party)
                                  : arena_printf(arena, "an answer from %s", thing->party);
    thing->title = arena_printf(arena, "A name lookup hangs: %s waits for %s", phrase_thread(arena, io->thread),
                                thing->description);
    thing->details =
        "Only the resolver's own timeouts and attempts limit a lookup; no timeout of a socket or client does.";
    thing->is_suspect = true;
    thing->watch_seconds = STILL_SECONDS;
    /* The thread wakes for each attempt. A new lookup shows in what it has read, since each reads the hosts file. */
    thing->has_progress = io->call && io->call->bytes >= 0;
    thing->progress = thing->has_progress ? hash_word(io->thread->id) + io->call->bytes : 0;
    thing_advise(thing, "Check the name servers in the process's /etc/resolv.conf, and the way to them.", NULL);
}
