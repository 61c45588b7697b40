/*
 * Asynchronous clients, such as java.net.http and Netty's. Their callers wait on a future, and only an event loop
 * touches the socket. What the loop keeps for that socket leads to the future, since it must complete it.
 */
#include "analysis/waits/frames.h"
#include "analysis/waits/outside/conversation.h"

enum {
    DEEPEST_FUTURE_FRAME = 10,
    MOST_STEPS = 100000,
    LONGEST_ARRAY = 4096
};

/* Where event loops keep a socket: the fields that lead from there to its number, and to the state of its client. */
static const struct registration {
    const char *class_name;
    const char *channel, *descriptor;
    const char *state; /* NULL for the object itself. */
} REGISTRATIONS[] = {
    {"sun.nio.ch.SelectionKeyImpl", "channel", "fdVal", "java.nio.channels.SelectionKey.attachment"},
    {"sun.nio.ch.UnixAsynchronousSocketChannelImpl", "fd", "fd", NULL},
    {"io.netty.channel.epoll.AbstractEpollChannel", "socket", "fd", NULL},
};

struct origin {
    const struct open_file *file;
    const struct socket_facts *socket;
    uint64_t request; /* Of java.net.http, if one is under way there. */
    thread_list waiters;
};

struct step {
    uint64_t object;
    struct origin *origin;
};

struct search {
    struct outside *outside;
    struct map waiters; /* From the object on which threads wait to a list of them. */
    struct map seen;
    VECTOR(struct step) steps;
    VECTOR(struct origin *) origins;
};

static bool awaits_future(const struct java_thread *thread) {
    const struct lock *blocker = thread_blocker(thread);
    if (!blocker || string_ends_with(blocker->klass->name, "CloseFuture"))
        return false;
    for (size_t i = 0; i < MIN_OF(thread->stack->count, DEEPEST_FUTURE_FRAME); i++) {
        const struct method *method = thread->stack->frames[i].location->method;
        const char *name = method && !string_equals(method->name, "run") ? method->holder->name : "";
        if (strstr(name, "Future") || strstr(name, "Promise") ||
            (strstr(name, "Blocking") && strstr(name, "Subscriber")))
            return true;
    }
    return false;
}

static void list_waiters(struct search *search) {
    struct wait_reader *reader = search->outside->reader;
    VECTOR_EACH (thread, &reader->dump->threads) {
        const struct wait *wait = wait_of(reader->graph, thread);
        if (wait->thing || wait->is_idle || !awaits_future(thread))
            continue;
        thread_list *list = map_get(&search->waiters, thread_blocker(thread)->object);
        if (!list)
            map_put(&search->waiters, thread_blocker(thread)->object, list = ARENA_NEW(reader->arena, thread_list));
        VECTOR_PUSH(list, thread);
    }
}

static const struct socket_facts *silent_client_at(const struct surroundings *known, const struct open_file *file) {
    const struct socket_facts *socket =
        file && open_file_is_socket(file) ? surroundings_socket(known, file->inode) : NULL;
    return socket && !socket->is_accepted && *socket->remote &&
                   (socket->ms_since_received < 0 || (double)socket->ms_since_received / 1e3 >= BRIEF_SECONDS)
               ? socket
               : NULL;
}

static void add_step(struct search *search, uint64_t object, struct origin *origin) {
    if (object && search->steps.count < MOST_STEPS && !map_get(&search->seen, object)) {
        map_put(&search->seen, object, origin);
        VECTOR_PUSH(&search->steps, {object, origin});
    }
}

static void add_origins(struct search *search, const struct registration *row) {
    struct outside *outside = search->outside;
    struct objects *objects = outside->objects;
    word_list all = {0};
    nearby_list_instances(outside->reader, row->class_name, &all);
    VECTOR_EACH (object, &all) {
        int64_t number = (int64_t)objects_get(objects, objects_get(objects, *object, row->channel), row->descriptor);
        struct origin origin = {.file = surroundings_file(outside->known, outside->known->survey.process, number)};
        if (!(origin.socket = silent_client_at(outside->known, origin.file)))
            continue;
        VECTOR_PUSH(&search->origins, arena_copy(outside->arena, &origin, sizeof origin));
        add_step(search, row->state ? objects_get(objects, *object, row->state) : *object,
                 *VECTOR_LAST(&search->origins));
    }
    VECTOR_FREE(&all);
}

static bool is_shared_kind(const struct klass *klass) {
    static const char *const names[] = {"java.lang.Thread",           "java.lang.Class",
                                        "java.lang.ClassLoader",      "java.lang.ref.Reference",
                                        "java.nio.channels.Selector", "java.util.concurrent.AbstractExecutorService"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (klass_is_a(klass, names[i]))
            return true;
    }
    return false;
}

/* An object with a thread of its own is the client as a whole, which leads to the futures of all its sockets. */
static void list_fields(struct objects *objects, uint64_t object, struct klass *klass, word_list *out) {
    for (; klass; klass = klass->super) {
        objects_read_fields(objects, klass);
        for (const struct java_field *field = klass->fields; field && field < klass->fields + klass->field_count;
             field++) {
            uint64_t value = field->access & ACC_STATIC || !field_is_reference(field)
                                 ? 0
                                 : objects_read_field(objects, object, field);
            if (value && klass_is_a(objects_class_of(objects, value), "java.lang.Thread")) {
                out->count = 0;
                return;
            }
            VECTOR_PUSH(out, value);
        }
    }
}

static void visit(struct search *search, struct step step, word_list *next) {
    struct objects *objects = search->outside->objects;
    struct klass *klass = objects_class_of(objects, step.object);
    thread_list *waiters = map_get(&search->waiters, step.object);
    if (waiters) {
        VECTOR_EACH (waiter, waiters)
            VECTOR_PUSH(&step.origin->waiters, *waiter);
        add_step(search, objects_get(objects, step.object, "next"), step.origin); /* Further waiters of a future. */
        return;
    }
    if (!klass || is_shared_kind(klass))
        return;
    if (!step.origin->request && string_equals(klass->name, "jdk.internal.net.http.HttpRequestImpl"))
        step.origin->request = step.object;
    next->count = 0;
    if (!klass->is_array)
        list_fields(objects, step.object, klass, next);
    else if (klass->name[1] == 'L')
        for (uint32_t i = MIN_OF(objects_length(objects, step.object), LONGEST_ARRAY); i-- > 0;)
            VECTOR_PUSH(next, objects_element(objects, step.object, i));
    VECTOR_EACH (object, next)
        add_step(search, *object, step.origin);
}

static void add_waits(struct outside *outside, const struct origin *origin) {
    static const struct intent asks = {.has_asked = true, .has_just_asked = true};
    struct objects *objects = outside->objects;
    /* Otherwise the future may stand for the end of a subscription. */
    if (!origin->request && !socket_spoke_last(origin->socket))
        return;
    uint64_t limit = objects_get(objects, origin->request, "timeout");
    double timeout =
        (double)objects_get(objects, limit, "seconds") + (double)objects_get(objects, limit, "nanos") / 1e9;
    const char *host =
        objects_string(objects, objects_get(objects, objects_get(objects, origin->request, "uri"), "host"));
    struct inspector *inspector = outside->reader->inspector;
    VECTOR_EACH (waiter, &origin->waiters) {
        bool is_timed = thread_waits_timed(*waiter);
        VECTOR_PUSH(&outside->waits,
                    {*waiter, OPERATION_READ, true, origin->file->number, origin->file, .host = host,
                     .is_timed = limit || is_timed,
                     .timeout = is_timed && !limit ? inspector->mark_wait(inspector, *waiter).timeout : timeout,
                     .intent = &asks});
    }
}

void replies_read(struct outside *outside) {
    const struct surroundings *known = outside->known;
    bool has_silent_client = false;
    VECTOR_EACH (watched, &known->watched)
        has_silent_client |=
            silent_client_at(known, surroundings_file(known, known->survey.process, watched->number)) != NULL;
    struct search search = {.outside = outside};
    if (has_silent_client && outside->objects)
        list_waiters(&search);
    for (size_t i = 0; search.waiters.count && i < COUNT_OF(REGISTRATIONS); i++)
        add_origins(&search, &REGISTRATIONS[i]);
    /* From all sockets at once, so that a future belongs to the nearest. */
    word_list next = {0};
    for (size_t i = 0; i < search.steps.count; i++)
        visit(&search, search.steps.items[i], &next);
    VECTOR_EACH (origin, &search.origins) {
        add_waits(outside, *origin);
        VECTOR_FREE(&(*origin)->waiters);
    }
    MAP_EACH (entry, &search.waiters)
        VECTOR_FREE((thread_list *)entry->value);
    VECTOR_FREE(&next);
    VECTOR_FREE(&search.steps);
    VECTOR_FREE(&search.origins);
    map_free(&search.seen);
    map_free(&search.waiters);
}
