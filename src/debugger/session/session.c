#include "debugger/session/session.h"

#include "debugger/link/replies.h"
#include "debugger/session/ask.h"

#include <assert.h>

const struct debugger_facts *debugger_facts(const struct debugger *debugger) {
    return &debugger->facts;
}

int debugger_descriptor(const struct debugger *debugger) {
    return debugger->descriptor;
}

bool debugger_has_failed(const struct debugger *debugger) {
    return debugger->wire.failure;
}

bool debugger_is_stopped(const struct debugger *debugger) {
    return debugger->is_stopped;
}

bool debugger_is_thread_stopped(const struct debugger *debugger, uint64_t thread) {
    return debugger->is_stopped && (!debugger->lone_thread || words_contain(&debugger->kept_threads, thread));
}

bool debugger_are_others_running(const struct debugger *debugger) {
    return debugger->lone_thread;
}

void session_enter(struct debugger *debugger) {
    if (!debugger->holds_jvm && debugger->lone_thread)
        cache_forget(&debugger->state);
    else if (!debugger->holds_jvm)
        session_drop_state(debugger);
}

void session_drop_state(struct debugger *debugger) {
    VECTOR_EACH (object, &debugger->pinned)
        POST(debugger, JDWP_OBJECT_ENABLE_COLLECTION, ID(*object));
    VECTOR_FREE(&debugger->pinned);
    VECTOR_FREE(&debugger->unpinned);
    map_free(&debugger->objects);
    arena_free(&debugger->host.arena);
    cache_free(debugger, &debugger->state);
}

static void post_to_kept(struct debugger *debugger, enum jdwp_command command) {
    VECTOR_EACH (thread, &debugger->kept_threads)
        POST(debugger, command, ID(*thread));
}

void session_take_suspension(struct debugger *debugger, enum jdwp_suspend_policy policy, uint64_t thread) {
    debugger->holds_jvm = policy == JDWP_SUSPEND_ALL;
    debugger->held_by_event = policy == JDWP_SUSPEND_EVENT_THREAD ? thread : 0;
    if (debugger->holds_jvm)
        post_to_kept(debugger, JDWP_THREAD_RESUME);
}

void session_keep_thread(struct debugger *debugger, uint64_t thread) {
    if (words_contain(&debugger->kept_threads, thread))
        return;
    if (debugger->held_by_event == thread)
        debugger->held_by_event = 0;
    else
        session_hold(debugger);
    VECTOR_PUSH(&debugger->kept_threads, thread);
}

void session_free_thread(struct debugger *debugger, uint64_t thread) {
    if (words_remove(&debugger->kept_threads, thread) && !debugger->holds_jvm)
        POST(debugger, JDWP_THREAD_RESUME, ID(thread));
}

bool session_has_due_stop(const struct debugger *debugger) {
    return !debugger->has_stop && debugger->waiting_stops.count &&
           (!debugger->step.thread || debugger->step.is_put_off);
}

void session_hold(struct debugger *debugger) {
    if (debugger->holds_jvm)
        return;
    if (!debugger->facts.is_read_only)
        POST(debugger, JDWP_VM_SUSPEND);
    if (debugger->held_by_event)
        POST(debugger, JDWP_THREAD_RESUME, ID(debugger->held_by_event));
    post_to_kept(debugger, JDWP_THREAD_RESUME);
    debugger->held_by_event = 0;
    debugger->holds_jvm = true;
    cache_forget(&debugger->state);
}

struct error *session_check_writable(const struct debugger *debugger) {
    if (debugger->facts.is_read_only)
        return error_new(ERROR_UNSUPPORTED, "this is a core or a capture, where nothing can run or change");
    return debugger->wire.failure ? error_new(ERROR_FAILED, "%s", debugger->wire.failure) : NULL;
}

bool session_has_suspended(const struct debugger *debugger, uint64_t thread) {
    return debugger->holds_jvm || debugger->held_by_event == thread || words_contain(&debugger->held_threads, thread) ||
           words_contain(&debugger->kept_threads, thread);
}

bool session_is_at_event(const struct debugger *debugger, uint64_t thread) {
    bool is = (debugger->has_stop && thread == debugger->last_thread && !debugger->is_only_paused) ||
              thread == debugger->held_by_event || words_contain(&debugger->kept_threads, thread);
    VECTOR_EACH (composite, &debugger->undecided)
        is |= composite->items[0].thread == thread && composite->policy != JDWP_SUSPEND_NONE;
    return is;
}

void session_emit(struct debugger *debugger, struct debugger_event event) {
    event.text = event.text ? memory_copy_string(event.text) : NULL;
    event.warning = event.warning ? memory_copy_string(event.warning) : NULL;
    VECTOR_PUSH(&debugger->events, event);
}

void session_warn(struct debugger *debugger, const char *consequence, struct error *error) {
    /* The loss of the link gets its own event. */
    if (error && !debugger->wire.failure) {
        const char *text = arena_printf(&debugger->state.arena, "Warning: %s: %s", consequence, error->message);
        session_emit(debugger, (struct debugger_event){DEBUGGER_LOGGED, .text = text, .warning = error->message});
    }
    error_free(error);
}

struct reply *session_request(struct debugger *debugger, struct jdwp_request request) {
    struct buffer body = {0};
    jdwp_write_request(&body, &request);
    struct reply *reply = SEND(debugger, &debugger->state, JDWP_REQUEST_SET, BYTES(&body));
    buffer_free(&body);
    return reply;
}

struct error *await_request(struct debugger *debugger, struct reply *reply, int32_t *id) {
    struct jdwp_reader in;
    TRY(await(debugger, reply, &in));
    *id = jdwp_read_int(&in);
    return check_read(&in);
}

void session_clear_request(struct debugger *debugger, enum jdwp_event_kind kind, int32_t *id) {
    if (!*id)
        return;
    POST(debugger, JDWP_REQUEST_CLEAR, BYTE(kind), INT(*id));
    map_remove(&debugger->point_by_request, (uint32_t)*id);
    *id = 0;
}

void session_release(struct debugger *debugger) {
    assert(!(debugger->holds_jvm && debugger->held_by_event));
    if ((debugger->has_stop && !debugger->lone_thread) || debugger->undecided.count)
        return;
    if (debugger->held_by_event) {
        POST(debugger, JDWP_THREAD_RESUME, ID(debugger->held_by_event));
    } else if (debugger->holds_jvm && !session_has_due_stop(debugger)) {
        post_to_kept(debugger, JDWP_THREAD_SUSPEND);
        POST(debugger, JDWP_VM_RESUME);
    } else {
        return;
    }
    debugger->holds_jvm = false;
    debugger->stand_in = 0;
    debugger->held_by_event = 0;
    cache_forget(&debugger->state);
}

void session_await_death(struct debugger *debugger) {
    if (debugger->awaits_death)
        return;
    debugger->awaits_death = true;
    POST(debugger, JDWP_REQUEST_SET, BYTE(JDWP_EVENT_VM_DEATH), BYTE(JDWP_SUSPEND_ALL), INT(0));
}

struct debugger_shift debugger_take_shift(struct debugger *debugger) {
    struct debugger_shift shift = debugger->shift;
    debugger->shift = (struct debugger_shift){0};
    return shift;
}

unsigned debugger_change_count(const struct debugger *debugger) {
    return debugger->change_count;
}

void session_take_events(struct debugger *debugger, uint64_t caller) {
    while (debugger->wire.first_incoming)
        debugger->take_incoming(debugger, caller);
}

void session_hold_if_instrumented(struct debugger *debugger) {
    if (debugger->redefinitions.instrumentation)
        session_hold(debugger);
}
