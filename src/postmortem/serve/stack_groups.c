/* Jloupe.StackGroups. Threads are alike if their part of the reply has the same bytes. */
#include "base/intern.h"
#include "postmortem/serve/backend.h"

struct group {
    size_t order;
    const struct interned *description;
    size_t count;
    word_list named;
};

static int compare_groups(const void *a, const void *b) {
    const struct group *first = a, *second = b;
    return first->count != second->count ? COMPARE(second->count, first->count) : COMPARE(first->order, second->order);
}

static void describe(struct postmortem *server, const struct java_thread *thread, size_t depth, struct buffer *out) {
    size_t count = MIN_OF(thread->stack->count, depth);
    out->length = 0;
    jdwp_write_byte(out, thread->kind == THREAD_VIRTUAL);
    jdwp_write_int(out, status_for_client(thread->status));
    jdwp_write_int(out, (int32_t)count);
    for (size_t i = 0; i < count; i++)
        write_location(server, out, thread->stack->frames[i].location);
}

enum jdwp_error write_stack_groups(struct request *request) {
    int32_t depth = jdwp_read_int(request->in), most_named = jdwp_read_int(request->in);
    if (depth < 0 || most_named < 0)
        return JDWP_ERROR_ILLEGAL_ARGUMENT;
    VECTOR(struct group) groups = {0};
    struct interner descriptions = {0};
    struct buffer bytes = {0};
    struct interned *description = NULL;
    const struct java_thread *last = NULL;
    VECTOR_EACH (thread, &request->server->dump.threads) {
        if (!thread->object)
            continue;
        if (!last || last->stack != thread->stack || last->status != thread->status || last->kind != thread->kind) {
            describe(request->server, last = thread, depth, &bytes);
            description = intern(&descriptions, request->call->arena, bytes.data, bytes.length);
        }
        if (!description->value) {
            VECTOR_PUSH(&groups, {.order = groups.count, .description = description});
            description->value = (void *)groups.count;
        }
        struct group *group = &groups.items[(size_t)description->value - 1];
        if (group->count++ < (size_t)most_named)
            VECTOR_PUSH(&group->named, thread->object);
    }
    VECTOR_SORT(&groups, compare_groups);
    jdwp_write_int(request->out, (int32_t)groups.count);
    VECTOR_EACH (group, &groups) {
        jdwp_write_int(request->out, (int32_t)group->count);
        buffer_append(request->out, group->description->bytes, group->description->size);
        write_ids(request->out, &group->named);
        VECTOR_FREE(&group->named);
    }
    VECTOR_FREE(&groups);
    interner_free(&descriptions);
    buffer_free(&bytes);
    return JDWP_ERROR_NONE;
}
