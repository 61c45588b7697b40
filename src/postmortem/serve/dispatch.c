#include "hotspot/threads/virtual_threads.h"
#include "postmortem/serve/backend.h"

static enum jdwp_error read_object(struct request *request, enum subject subject, uint64_t id) {
    static const struct {
        const char *class_name;
        enum jdwp_error otherwise;
    } kinds[] = {
        [SUBJECT_OBJECT] = {"java.lang.Object", JDWP_ERROR_INVALID_OBJECT},
        [SUBJECT_STRING] = {"java.lang.String", JDWP_ERROR_INVALID_STRING},
        [SUBJECT_ARRAY] = {"java.lang.Object", JDWP_ERROR_INVALID_ARRAY},
        [SUBJECT_THREAD] = {"java.lang.Thread", JDWP_ERROR_INVALID_THREAD},
        [SUBJECT_LIVE_THREAD] = {"java.lang.Thread", JDWP_ERROR_INVALID_THREAD},
        [SUBJECT_GROUP] = {"java.lang.ThreadGroup", JDWP_ERROR_INVALID_THREAD_GROUP},
        [SUBJECT_LOADER] = {"java.lang.ClassLoader", JDWP_ERROR_INVALID_CLASS_LOADER},
        [SUBJECT_MIRROR] = {"java.lang.Class", JDWP_ERROR_INVALID_CLASS},
        [SUBJECT_MODULE] = {"java.lang.Module", JDWP_ERROR_INVALID_MODULE},
    };
    if (!id && subject == SUBJECT_LOADER)
        return JDWP_ERROR_NONE; /* The bootstrap loader. */
    request->object = object_by_id(request->server, id);
    const struct klass *klass = request->object.klass;
    if (!klass)
        return subject == SUBJECT_MODULE ? JDWP_ERROR_INVALID_MODULE : JDWP_ERROR_INVALID_OBJECT;
    if (!klass_is_a(klass, kinds[subject].class_name) || (subject == SUBJECT_ARRAY && !klass->is_array))
        return kinds[subject].otherwise;
    request->thread = map_get(&request->server->thread_by_object, id);
    return subject == SUBJECT_LIVE_THREAD && !request->thread ? JDWP_ERROR_INVALID_THREAD : JDWP_ERROR_NONE;
}

static enum jdwp_error read_subject(struct request *request, enum subject subject) {
    uint64_t id = jdwp_read_id(request->in);
    if (subject != SUBJECT_TYPE && subject != SUBJECT_METHOD)
        return read_object(request, subject, id);
    request->type = map_get(&request->server->type_by_id, id);
    if (!request->type)
        return object_by_id(request->server, id).klass ? JDWP_ERROR_INVALID_CLASS : JDWP_ERROR_INVALID_OBJECT;
    if (subject == SUBJECT_TYPE)
        return JDWP_ERROR_NONE;
    request->method = method_at(request->vm, jdwp_read_id(request->in));
    return request->method && request->method->holder == request->type->klass ? JDWP_ERROR_NONE
                                                                              : JDWP_ERROR_INVALID_METHODID;
}

static enum jdwp_error run(const struct handler_entry *handler, struct request *request) {
    if (handler->subject)
        CHECK(read_subject(request, handler->subject));
    const struct target *target = request->vm->target;
    uint64_t faults = target->fault_count;
    CHECK(handler->run(request));
    /* A failed read gives zeros. Values say for themselves when they are missing; what describes a type cannot. */
    if (request->type && target->fault_count != faults && handler->command != JDWP_TYPE_GET_VALUES &&
        handler->command != JDWP_TYPE_INSTANCES)
        warn_partial(request->vm->warnings,
                     "part of %s is not in the target's memory; what a debugger shows of it may be incomplete",
                     request->type->signature);
    return JDWP_ERROR_NONE;
}

/* Whatever would change the JVM has no handler. */
static enum jdwp_error execute(void *context, struct jdwp_call *call) {
    struct session *session = context;
    struct postmortem *server = session->server;
    const struct handler_entry *handler = map_get(&server->handler_by_command, call->command);
    if (!handler)
        return JDWP_ERROR_NOT_IMPLEMENTED;
    struct request request = {
        .server = server, .session = session, .vm = server->vm, .call = call, .in = &call->in, .out = call->out};
    pthread_mutex_lock(&server->mutex);
    enum jdwp_error error = run(handler, &request);
    /* The warning names what the JVM lacks. What has been decoded since may be wrong, so no later answer is given. */
    if (server->vm->runtime.layout.gap)
        error = JDWP_ERROR_INTERNAL;
    if (server->options.after_command)
        server->options.after_command(server->options.context);
    pthread_mutex_unlock(&server->mutex);
    return error;
}

void postmortem_serve(struct postmortem *server, struct jdwp_link *link) {
    struct session session = {.server = server};
    jdwp_serve(link, &(struct jdwp_backend){.context = &session, .execute = execute});
    map_free(&session.thread_suspensions);
    arena_free(&session.arena);
}

static void read_threads(struct postmortem *server) {
    virtual_threads_prepare(server->vm);
    thread_dump_read(server->vm, (struct thread_dump_options){.skip_unmounted = server->options.skip_unmounted},
                     &server->dump);
    size_t nameless = 0;
    VECTOR_EACH (thread, &server->dump.threads) {
        if (thread->object)
            map_put(&server->thread_by_object, thread->object, thread);
        nameless += !thread->object && thread->stack->count;
    }
    if (server->vm->snapshot.is_collecting)
        warn_partial(server->vm->warnings,
                     "as objects were being moved, a debugger may show fields that are stale or wrong");
    if (nameless)
        warn_partial(server->vm->warnings,
                     "%zu threads have no Thread object that can be read, and are left out; `jloupe stack` shows them",
                     nameless);
}

struct error *postmortem_open(struct heap *heap, struct postmortem_options options, struct postmortem **out) {
    REQUIRE(!heap_vm(heap)->target->is_live);
    static const struct handler_entry *const tables[] = {vm_handlers,      control_handlers, type_handlers,
                                                         member_handlers,  object_handlers,  thread_handlers,
                                                         monitor_handlers, frame_handlers,   heap_handlers};
    struct postmortem *server = memory_allocate(1, sizeof *server);
    *server = (struct postmortem){.vm = heap_vm(heap),
                                  .heap = heap,
                                  .options = options,
                                  .mutex = PTHREAD_MUTEX_INITIALIZER,
                                  .locals = locals_reader_open(heap_vm(heap))};
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        for (const struct handler_entry *entry = tables[i]; entry->run; entry++)
            map_put(&server->handler_by_command, entry->command, (void *)entry);
    }
    read_threads(server);
    types_read(server);
    struct error *gap = vm_check(heap_vm(heap));
    *out = !gap && server->thread_by_object.count && server->string_klass ? server : NULL;
    if (*out)
        return NULL;
    postmortem_close(server);
    TRY(gap);
    return error_new(ERROR_FAILED,
                     "the threads or classes of %s cannot be read; the JVM was starting or exiting, or its memory is "
                     "missing. `jloupe stack` may still show frames",
                     heap_vm(heap)->target->name);
}

void postmortem_close(struct postmortem *server) {
    if (!server)
        return;
    types_free(server);
    marks_close(&server->reachable);
    locals_reader_close(server->locals);
    thread_dump_free(&server->dump);
    map_free(&server->handler_by_command);
    map_free(&server->thread_by_object);
    map_free(&server->locals_by_thread);
    map_free(&server->id_by_replaced);
    map_free(&server->id_by_method);
    map_free(&server->shared_id_by_own);
    interner_free(&server->value_by_key);
    VECTOR_FREE(&server->replaced);
    free(server);
}
