#include "analysis/waits/outside/outside.h"

#include "analysis/waits/outside/private.h"

enum {
    FARTHEST_STREAM = 7 /* A Scanner is this far from its descriptor. */
};

struct thing *outside_await(struct outside *outside, const struct io_wait *io, uint64_t identity) {
    bool is_new;
    struct thing *thing = wait_graph_thing(outside->reader->graph, WAIT_OUTSIDE, identity, &is_new);
    wait_graph_set(outside->reader->graph, io->thread, thing)->is_timed = io->is_timed;
    if (!is_new)
        return NULL;
    thing->key = identity;
    thing->is_open = true;
    return thing;
}

void outside_add_detail(struct outside *outside, struct thing *thing, const char *sentence) {
    if (sentence)
        thing->details = thing->details ? arena_printf(outside->arena, "%s %s", thing->details, sentence) : sentence;
}

const char *phrase_standard_stream(int64_t descriptor) {
    static const char *const names[] = {"standard input", "standard output", "standard error"};
    return descriptor >= 0 && descriptor < (int64_t)COUNT_OF(names) ? names[descriptor] : NULL;
}

/* These lead to descriptors that whoever has them need not be using. */
static bool leads_to_many(UNUSED void *context, UNUSED uint64_t object, const struct klass *klass) {
    return klass_is_a(klass, "java.lang.Process") || klass_is_a(klass, "java.nio.channels.Selector") ||
           klass->is_array || klass_is_a(klass, "java.util.AbstractCollection") ||
           klass_is_a(klass, "java.util.AbstractMap");
}

static uint64_t descriptor_object(struct outside *outside, int64_t descriptor) {
    if (!outside->has_descriptor_objects) {
        word_list all = {0};
        nearby_list_instances(outside->reader, "java.io.FileDescriptor", &all);
        VECTOR_EACH (object, &all)
            map_put(&outside->descriptor_objects, objects_get(outside->objects, *object, "fd"), (void *)*object);
        VECTOR_FREE(&all);
        outside->has_descriptor_objects = true;
    }
    return (uint64_t)map_get(&outside->descriptor_objects, descriptor);
}

void outside_list_holders(struct outside *outside, int64_t descriptor, holding_list *out) {
    struct nearby_question question = {descriptor_object(outside, descriptor), FARTHEST_STREAM, leads_to_many, NULL};
    if (question.object)
        nearby_find_holders(outside->reader, question, out);
}

const struct java_thread *outside_user_of(struct outside *outside, int64_t descriptor, const struct thing *thing) {
    holding_list holdings = {0};
    outside_list_holders(outside, descriptor, &holdings);
    const struct java_thread *user = NULL;
    VECTOR_EACH (holding, &holdings) {
        const struct wait *wait = wait_of(outside->reader->graph, holding->thread);
        if (!user && wait->thing != thing && !wait->is_idle)
            user = holding->thread;
    }
    VECTOR_FREE(&holdings);
    return user;
}

void outside_read(struct wait_reader *reader) {
    if (!reader->seen)
        return;
    struct outside outside = {reader, reader->objects, reader->arena, .known = reader->seen->surroundings};
    operations_read(&outside);
    replies_read(&outside);
    VECTOR_EACH (io, &outside.waits) {
        if (io->operation == OPERATION_ACCEPT)
            wait_of(reader->graph, io->thread)->is_idle = true;
        else if (io->operation == OPERATION_LOOK_UP)
            lookup_add_thing(&outside, io);
        else if (io->operation == OPERATION_AWAIT_CHILD)
            child_add_thing(&outside, io);
        else if (!io->is_on_socket)
            file_add_thing(&outside, io);
    }
    sockets_add_things(&outside);
    native_mutexes_add_things(&outside);
    listeners_add_things(&outside);
    clients_read(&outside);
    VECTOR_EACH (io, &outside.waits) {
        if (!outside.known->is_known && outside.objects && !wait_of(reader->graph, io->thread)->is_idle)
            reader->graph->doubts[WAIT_OUTSIDE] =
                "only a process or a capture tells how long the other end has been silent";
    }
    VECTOR_FREE(&outside.waits);
    map_free(&outside.intent_by_stack);
    map_free(&outside.descriptor_objects);
}
