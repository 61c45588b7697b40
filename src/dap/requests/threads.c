/* The threads request, and the stop's exception. */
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
                       const struct debugger_thread *thread, const char *remark) {
    if (map_get(listed, thread->id))
        return;
    map_put(listed, thread->id, list);
    struct buffer name = {0};
    buffer_add_string(&name, thread->name);
    if (thread->is_virtual)
        buffer_printf(&name, "%s(virtual #%" PRId64 "%s)", name.length ? " " : "", thread->number, remark);
    json_object *entry = dap_put_object(list, NULL);
    dap_put_integer(entry, "id", references_thread_number(&call->session->references, thread->id));
    dap_put_text(entry, "name", buffer_string(&name));
    buffer_free(&name);
}

/* It is taken once a stop, as the JDK's agent needs seconds for many threads. */
static const struct debugger_groups *take_sample(struct dap_session *session) {
    struct references *references = &session->references;
    if (references->thread_sample)
        return references->thread_sample;
    struct debugger_groups *groups = ARENA_NEW(&references->stop_arena, struct debugger_groups);
    struct error *error = debugger_group_threads(session->debugger, SAMPLE, &references->stop_arena, groups);
    if (error || groups->warning)
        dap_send_line(&session->outbox, "console", "Threads are missing: %s", error ? error->message : groups->warning);
    if (error)
        groups->count = 0;
    error_free(error);
    return references->thread_sample = groups;
}

static void put_virtual_sample(struct dap_call *call, json_object *list, struct map *listed) {
    const struct debugger_groups *groups = take_sample(call->session);
    for (size_t i = 0; i < groups->count; i++) {
        const struct debugger_group *group = &groups->items[i];
        const char *remark = group->thread_count <= SAMPLE.thread_count
                                 ? ""
                                 : arena_printf(&call->arena, ", one of %zu%s with this stack", group->thread_count,
                                                groups->warning ? " or more" : "");
        for (size_t j = 0; group->is_virtual && j < group->threads.count; j++)
            put_thread(call, list, listed, &group->threads.items[j], remark);
    }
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
            put_thread(call, list, &listed, &threads.items[i], "");
    if (debugger_is_stopped(session->debugger) && session->stop.reason == DEBUGGER_AFTER_PAUSE)
        put_virtual_sample(call, list, &listed);
    /* An agent with includevirtualthreads=y may list every virtual thread. */
    for (size_t i = 0; i < threads.count; i++)
        if (threads.count <= SHORT_LIST || map_get(&session->references.thread_numbers, threads.items[i].id))
            put_thread(call, list, &listed, &threads.items[i], "");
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
