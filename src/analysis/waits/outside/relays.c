#include "analysis/waits/outside/relays.h"

#include "analysis/waits/signals/callbacks.h"

enum {
    MOST_STEPS = 100000,
    LONGEST_ARRAY = 4096,
    FARTHEST_CONNECTION = 2 /* From its reader thread's frames. */
};

struct step {
    uint64_t object;
    struct relay *relay;
    size_t distance;
};

struct search {
    struct objects *objects;
    const struct map *waiters;
    struct map seen;
    VECTOR(struct step) steps;
    word_list next;
};

static void add_step(struct search *search, struct step step) {
    if (step.object && search->steps.count < MOST_STEPS && !map_get(&search->seen, step.object)) {
        map_put(&search->seen, step.object, step.relay);
        VECTOR_PUSH(&search->steps, step);
    }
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

/* Returns whether one of them is a thread. */
static bool list_fields(struct objects *objects, uint64_t object, struct klass *klass, word_list *out) {
    bool has_thread = false;
    for (; klass; klass = klass->super) {
        objects_read_fields(objects, klass);
        for (size_t i = 0; i < klass->field_count; i++) {
            const struct java_field *field = &klass->fields[i];
            uint64_t value = field->access & ACC_STATIC || !field_is_reference(field)
                                 ? 0
                                 : objects_read_field(objects, object, field);
            has_thread |= value && klass_is_a(objects_class_of(objects, value), "java.lang.Thread");
            VECTOR_PUSH(out, value);
        }
    }
    return has_thread;
}

static void visit(struct search *search, struct step step) {
    struct objects *objects = search->objects;
    struct klass *klass = objects_class_of(objects, step.object);
    const thread_list *waiters = map_get(search->waiters, step.object);
    bool is_connection = step.relay->is_reader_thread && step.distance < FARTHEST_CONNECTION;
    if (!klass || (!waiters && is_shared_kind(klass) && !(is_connection && !string_starts_with(klass->name, "java."))))
        return;
    search->next.count = 0;
    if (waiters) {
        VECTOR_EACH (waiter, waiters)
            VECTOR_PUSH(&step.relay->waiters, *waiter);
        VECTOR_PUSH(&search->next, objects_get(objects, step.object, "next")); /* Further waiters of a future. */
    } else if (klass->is_array) {
        uint32_t length = klass->name[1] == 'L' ? objects_length(objects, step.object) : 0;
        for (uint32_t i = 0; i < MIN_OF(length, LONGEST_ARRAY); i++)
            VECTOR_PUSH(&search->next, objects_element(objects, step.object, i));
    } else if (list_fields(objects, step.object, klass, &search->next) && !is_connection) {
        return; /* An object with a thread of its own is the client as a whole, and leads to all of its sockets. */
    }
    uint64_t callback = callback_kept_by(objects, step.object, klass);
    if (callback)
        VECTOR_PUSH(&step.relay->callbacks, callback);
    if (!step.relay->request && string_equals(klass->name, "jdk.internal.net.http.HttpRequestImpl"))
        step.relay->request = step.object;
    step.relay->is_streaming |= string_ends_with(klass->name, "ResponseContent$ChunkedBodyParser") ||
                                string_ends_with(klass->name, "ResponseContent$UnknownLengthBodyParser") ||
                                objects_get_as(objects, step.object, klass, "jdk.internal.net.http.Stream.response");
    VECTOR_EACH (object, &search->next)
        add_step(search, (struct step){*object, step.relay, step.distance + 1});
}

void relays_find_waiters(struct objects *objects, struct relay *relays, size_t count, const struct map *waiters) {
    struct search search = {.objects = objects, .waiters = waiters};
    for (size_t i = 0; i < count; i++) {
        VECTOR_EACH (start, &relays[i].starts)
            add_step(&search, (struct step){*start, &relays[i], 0});
    }
    for (size_t i = 0; i < search.steps.count; i++)
        visit(&search, search.steps.items[i]);
    VECTOR_FREE(&search.next);
    VECTOR_FREE(&search.steps);
    map_free(&search.seen);
}

struct io_wait relay_wait(struct objects *objects, const struct relay *relay) {
    uint64_t limit = objects_get(objects, relay->request, "timeout");
    return (struct io_wait){
        .is_on_socket = true,
        .descriptor = relay->file->number,
        .file = relay->file,
        .host = objects_string(objects, objects_get(objects, objects_get(objects, relay->request, "uri"), "host")),
        .is_timed = limit,
        .timeout = (double)objects_get(objects, limit, "seconds") + (double)objects_get(objects, limit, "nanos") / 1e9};
}

void relay_free(struct relay *relay) {
    VECTOR_FREE(&relay->starts);
    VECTOR_FREE(&relay->waiters);
    VECTOR_FREE(&relay->callbacks);
}
