#include "analysis/waits/outside/clients.h"

#include "analysis/waits/libraries.h"
#include "analysis/waits/occupation.h"
#include "analysis/waits/outside/conversation.h"

enum {
    LONGEST_PIPELINE = 32,
    MOST_TRACED = 16 /* Of the unread connections, whose users are searched for. */
};

/* A request with a time limit may be a long poll, which ends by itself. */
static const double OWED_SECONDS = 2, OWED_WITH_LIMIT_SECONDS = 10;

/* Of the HTTP request on a connection. */
enum stage {
    STAGE_UNKNOWN,
    STAGE_RUNNING,   /* On a thread. */
    STAGE_SUSPENDED, /* With a time limit, or it is not known whether it has one. */
    STAGE_SUSPENDED_ENDLESSLY
};

/* `state` is a constant of the server's, which has the names that follow. */
static enum stage stage_by(struct objects *objects, uint64_t state, const char *running, const char *suspended,
                           int64_t timeout) {
    const char *name = objects_string(objects, objects_get(objects, state, "java.lang.Enum.name"));
    if (!string_equals_or_null(name, suspended))
        return string_equals_or_null(name, running) ? STAGE_RUNNING : STAGE_UNKNOWN;
    return timeout > 0 ? STAGE_SUSPENDED : STAGE_SUSPENDED_ENDLESSLY;
}

static enum stage stage_in_tomcat(struct objects *objects, uint64_t socket) {
    uint64_t processor = objects_get(objects, socket, "currentProcessor");
    if (object_is_like(objects, processor, ".AtomicReference"))
        processor = objects_get(objects, processor, "value");
    /* A worker takes the processor away from the socket while it runs the request. */
    if (!processor)
        return object_has_field(objects, socket, "currentProcessor") ? STAGE_RUNNING : STAGE_UNKNOWN;
    return stage_by(objects, objects_get(objects, objects_get(objects, processor, "asyncStateMachine"), "state"),
                    "DISPATCHED", "STARTED", object_number(objects, processor, "asyncTimeout"));
}

static enum stage stage_in_jetty(struct objects *objects, uint64_t endpoint) {
    uint64_t connection = objects_get(objects, endpoint, "_connection");
    connection =
        objects_get(objects, objects_get(objects, connection, "_decryptedEndPoint"), "_connection") ?: connection;
    uint64_t state = objects_get(objects, objects_get(objects, connection, "_channel"), "_state");
    return stage_by(objects, objects_get(objects, state, "_state"), "HANDLING", "WAITING",
                    object_number(objects, state, "_timeoutMs"));
}

/* An upgrade to another protocol takes the decoder of HTTP/1 out of the pipeline. */
static enum stage stage_in_netty(struct objects *objects, uint64_t channel) {
    uint64_t context = objects_get(objects, objects_get(objects, channel, "pipeline"), "head");
    for (int i = 0; context && i < LONGEST_PIPELINE; i++, context = objects_get(objects, context, "next")) {
        uint64_t handler = objects_get(objects, context, "handler");
        if (object_is_like(objects, handler, ".HttpServerCodec") ||
            object_is_like(objects, handler, ".HttpRequestDecoder"))
            return STAGE_SUSPENDED;
    }
    return STAGE_UNKNOWN;
}

struct survey {
    struct outside *outside;
    struct map by_port, awaited_files, states;
    bool has_states;
    size_t traced;
};

static enum stage stage_of(struct survey *survey, const struct open_file *file) {
    struct objects *objects = survey->outside->objects;
    /* Without an event loop there is none. The socket itself leaves the epoll set while its request is suspended. */
    if (!survey->outside->known->watched.count)
        return STAGE_UNKNOWN;
    if (!survey->has_states)
        event_loops_list_states(survey->outside, &survey->states);
    survey->has_states = true;
    uint64_t state = (uint64_t)map_get(&survey->states, file->number);
    return stage_in_tomcat(objects, state) ?: stage_in_jetty(objects, state) ?: stage_in_netty(objects, state);
}

static bool is_in_use(struct outside *outside, const struct open_file *file) {
    holding_list holdings = {0};
    outside_list_holders(outside, file->number, &holdings);
    bool is_used = false;
    VECTOR_EACH (holding, &holdings)
        is_used |= !wait_of(outside->reader->graph, holding->thread)->is_idle &&
                   thread_occupation(holding->thread) != OCCUPATION_IDLE;
    VECTOR_FREE(&holdings);
    return is_used;
}

static void add_silence(struct silences *silences, double seconds) {
    silences->count++;
    silences->longest = MAX_OF(silences->longest, seconds);
}

static void add_connection(struct survey *survey, const struct open_file *file, const struct socket_facts *socket) {
    const char *port = strrchr(socket->local, ':');
    uint64_t key = outside_key("port", port);
    struct clientele *clients = map_get(&survey->by_port, key);
    if (!clients) {
        map_put(&survey->by_port, key, clients = ARENA_NEW(survey->outside->arena, struct clientele));
        clients->address = socket->local;
    }
    clients->reads_any |= socket->bytes_received > socket->unread;
    double seconds = (double)socket->ms_since_received / 1e3;
    if (seconds < OWED_SECONDS || !string_equals(socket->state, "ESTABLISHED") || !socket_heard_last(socket))
        return;
    struct wait_graph *graph = survey->outside->reader->graph;
    if (socket->unread > 0 && survey->traced++ < MOST_TRACED && is_in_use(survey->outside, file))
        clients->is_held_back = true;
    if (!clients->unread.count && !clients->taken.count) {
        clients->next = graph->first_clientele;
        graph->first_clientele = clients;
    }
    add_silence(socket->unread > 0 ? &clients->unread : &clients->taken, seconds);
    enum stage stage = socket->unread > 0 ? STAGE_UNKNOWN : stage_of(survey, file);
    if (stage == STAGE_RUNNING)
        add_silence(&clients->running, seconds);
    if (stage == STAGE_SUSPENDED_ENDLESSLY || (stage == STAGE_SUSPENDED && seconds >= OWED_WITH_LIMIT_SECONDS))
        add_silence(&clients->suspended, seconds);
}

void clients_read(struct outside *outside) {
    const struct surroundings *known = outside->known;
    struct survey survey = {.outside = outside};
    if (!outside->objects)
        return;
    VECTOR_EACH (io, &outside->waits)
        map_put(&survey.awaited_files, (uintptr_t)io->file, io);
    VECTOR_EACH (file, &known->files) {
        const struct socket_facts *socket = file->process == known->survey.process && open_file_is_socket(file)
                                                ? surroundings_socket(known, file->inode)
                                                : NULL;
        if (socket && socket->is_accepted > 0 && string_equals(socket->protocol, "tcp") && strchr(socket->local, ':') &&
            !map_get(&survey.awaited_files, (uintptr_t)file))
            add_connection(&survey, file, socket);
    }
    map_free(&survey.by_port);
    map_free(&survey.awaited_files);
    map_free(&survey.states);
}
