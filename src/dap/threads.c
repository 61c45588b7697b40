/* The threads request, and the stop's exception. */
#include "debugger/threads.h"

#include "dap/session.h"

#include <inttypes.h>

enum {
    SHORT_LIST = 500
};

/* An editor can list no million threads, so a pause shows a few from each of the commonest stacks. */
static const struct debugger_groups_query SAMPLE = {.depth = 32, .group_count = 100, .thread_count = 5};

struct error *dap_thread_argument(struct dap_call *call, uint64_t *thread) {
    int number = dap_integer(call, call->arguments, dap_required(call, call->arguments, "threadId"), 0);
    TRY(dap_check(call));
    return references_find_thread(&call->session->references, number, thread);
}

static void put_thread(struct dap_call *call, json_object *list, struct map *listed,
                       const struct debugger_thread *thread, size_t alike) {
    if (map_get(listed, thread->id))
        return;
    map_put(listed, thread->id, list);
    struct buffer name = {0};
    buffer_add_string(&name, thread->name);
    if (thread->is_virtual) {
        buffer_printf(&name, "%s(virtual #%" PRId64, name.length ? " " : "", thread->number);
        if (alike > SAMPLE.thread_count)
            buffer_printf(&name, ", one of %zu with this stack", alike);
        buffer_add_char(&name, ')');
    }
    json_object *entry = dap_put_object(list, NULL);
    dap_put_integer(entry, "id", references_thread_number(&call->session->references, thread->id));
    dap_put_text(entry, "name", buffer_string(&name));
    buffer_free(&name);
}

static void put_virtual_sample(struct dap_call *call, json_object *list, struct map *listed) {
    struct dap_session *session = call->session;
    struct debugger_groups groups = {0};
    struct error *error = debugger_group_threads(session->debugger, SAMPLE, &call->arena, &groups);
    if (error)
        dap_send_line(&session->outbox, "console", "Virtual threads are left out: %s", error->message);
    for (size_t i = 0; !error && i < groups.count; i++)
        for (size_t j = 0; groups.items[i].is_virtual && j < groups.items[i].threads.count; j++)
            put_thread(call, list, listed, &groups.items[i].threads.items[j], groups.items[i].thread_count);
    error_free(error);
}

struct error *dap_threads(struct dap_call *call) {
    struct dap_session *session = call->session;
    json_object *list = dap_put_array(call->body, "threads");
    if (!session->debugger)
        return NULL;
    struct debugger_threads threads;
    TRY(debugger_list_threads(session->debugger, &call->arena, &threads));
    struct map listed = {0};
    for (size_t i = 0; i < threads.count; i++)
        if (!threads.items[i].is_virtual)
            put_thread(call, list, &listed, &threads.items[i], 0);
    if (debugger_is_stopped(session->debugger) && session->stop.reason == DEBUGGER_AFTER_PAUSE)
        put_virtual_sample(call, list, &listed);
    /* A core lists every virtual thread, as does an agent with includevirtualthreads=y. */
    for (size_t i = 0; i < threads.count; i++)
        if (threads.count <= SHORT_LIST || map_get(&session->references.thread_numbers, threads.items[i].id))
            put_thread(call, list, &listed, &threads.items[i], 0);
    map_free(&listed);
    return NULL;
}

struct error *dap_exception_info(struct dap_call *call) {
    const struct debugger_event *stop = &call->session->stop;
    uint64_t thread;
    TRY(dap_thread_argument(call, &thread));
    if (stop->reason != DEBUGGER_AT_EXCEPTION || stop->thread != thread)
        return error_new(ERROR_NOT_FOUND, "this thread has not stopped at an exception");
    dap_put_text(call->body, "exceptionId", stop->exception_class);
    dap_put_text(call->body, "description", stop->text);
    dap_put_text(call->body, "breakMode", stop->is_uncaught ? "unhandled" : "always");
    return NULL;
}
