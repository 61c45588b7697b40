#include "debugger/host/calls.h"

#include "base/clock.h"
#include "debugger/host/callers.h"
#include "debugger/host/hazards.h"
#include "debugger/link/replies.h"
#include "debugger/program/objects.h"
#include "debugger/program/thread_facts.h"
#include "debugger/session/ask.h"
#include "debugger/session/session.h"

#include <assert.h>

enum {
    POLL_MS = 50,
    HIT_POLL_MS = 10,
};

/* A thread that waits for a class, or spins, counts as running. */
static const double ALONE_SECONDS = 0.5;

static struct reply *send_call(struct debugger *debugger, uint64_t thread, const struct expr_call *call) {
    assert((debugger->holds_jvm || debugger->lone_thread) && !debugger->facts.is_read_only);
    const struct expr_member *method = call->method;
    uint64_t class = method->holder->id;
    struct buffer rest = {0};
    jdwp_write_id(&rest, method->id);
    jdwp_write_int(&rest, (int32_t)call->argument_count);
    for (size_t i = 0; i < call->argument_count; i++)
        jdwp_write_value(&rest, value_to_jdwp(call->arguments[i]));
    jdwp_write_int(&rest, JDWP_INVOKE_SINGLE_THREADED | (call->is_nonvirtual ? JDWP_INVOKE_NONVIRTUAL : 0));
    bool is_of_interface = ((const struct class *)method->holder)->tag == JDWP_TYPE_TAG_INTERFACE;
    enum jdwp_command command = strcmp(method->name, "<init>") == 0 ? JDWP_CLASS_NEW_INSTANCE
                                : is_of_interface                   ? JDWP_INTERFACE_INVOKE_METHOD
                                                                    : JDWP_CLASS_INVOKE_METHOD;
    struct reply *reply = call->receiver
                              ? SEND(debugger, &debugger->calls, JDWP_OBJECT_INVOKE_METHOD, ID(call->receiver),
                                     ID(thread), ID(class), BYTES(&rest))
                              : SEND(debugger, &debugger->calls, command, ID(class), ID(thread), BYTES(&rest));
    buffer_free(&rest);
    return reply;
}

static struct reply *ask_height(struct debugger *debugger, uint64_t thread) {
    return SEND(debugger, &debugger->calls, JDWP_THREAD_FRAME_COUNT, ID(thread));
}

static size_t await_height(struct debugger *debugger, struct reply *reply) {
    struct jdwp_reader in;
    /* A thread that has ended has no frames to shift. */
    await_if_any(debugger, reply, &in);
    return (size_t)jdwp_read_int(&in);
}

static void note_shift(struct debugger *debugger, uint64_t thread, struct reply *height_before) {
    size_t before = await_height(debugger, height_before), now = await_height(debugger, ask_height(debugger, thread));
    debugger->shift = (struct debugger_shift){thread, now > before ? now - before : 0};
}

/* The call cannot be taken back. Its thread is suspended where it is, like all the others. */
static struct error *give_up(struct debugger *debugger, uint64_t thread, const struct expr_call *call,
                             struct reply *reply, double seconds) {
    POST(debugger, JDWP_THREAD_SUSPEND, ID(thread));
    VECTOR_PUSH(&debugger->late_calls, (struct late_call){thread, reply, debugger->is_logging});
    if (debugger->is_logging)
        return error_new(ERROR_FAILED,
                         "the call of %s has not returned after %.1f s. Its thread waits for it while the others go "
                         "on, and this log point makes no other meanwhile",
                         call->method->name, seconds);
    return error_new(ERROR_FAILED,
                     "the call of %s has not returned after %.1f s; it may need a lock or another thread. The stack "
                     "shows where it is. It goes on when the program does, which then stops when it returns",
                     call->method->name, seconds);
}

static bool is_waiting(struct debugger *debugger, uint64_t thread) {
    struct jdwp_reader in;
    return await_if_any(debugger, SEND(debugger, &debugger->calls, JDWP_THREAD_STATUS, ID(thread)), &in) &&
           jdwp_read_int(&in) != JDWP_STATUS_RUNNING;
}

static void post_to_stopped(struct debugger *debugger, enum jdwp_command command) {
    /* Each is named once, though it may have several events. */
    word_list threads = {0};
    VECTOR_PUSH(&threads, debugger->host_frame.thread);
    VECTOR_EACH (composite, &debugger->undecided) {
        if (!words_contain(&threads, composite->items[0].thread))
            VECTOR_PUSH(&threads, composite->items[0].thread);
    }
    VECTOR_EACH (thread, &threads)
        POST(debugger, command, ID(*thread));
    VECTOR_FREE(&threads);
    VECTOR_EACH (thread, &debugger->kept_threads)
        POST(debugger, command, ID(*thread));
}

/*
 * For a moment, as one of them may have what the call waits for. The caller and the threads at events keep the counts
 * that they have. No event is served meanwhile, so one that comes keeps its own suspension.
 */
static void let_others_run(struct debugger *debugger) {
    post_to_stopped(debugger, JDWP_THREAD_SUSPEND);
    POST(debugger, JDWP_VM_RESUME);
    wire_poll(&debugger->wire, POLL_MS);
    POST(debugger, JDWP_VM_SUSPEND);
    post_to_stopped(debugger, JDWP_THREAD_RESUME);
}

/* As above, for one thread. */
static void let_run(struct debugger *debugger, uint64_t thread) {
    POST(debugger, JDWP_THREAD_RESUME, ID(thread));
    wire_poll(&debugger->wire, POLL_MS);
    POST(debugger, JDWP_THREAD_SUSPEND, ID(thread));
}

static struct error *wait_for_call(struct debugger *debugger, uint64_t thread, const struct expr_call *call,
                                   struct reply *reply) {
    double start = clock_seconds();
    uint64_t holder = 0;
    for (bool needs_others = false, has_looked = false;;) {
        if (needs_others)
            let_others_run(debugger);
        else if (holder)
            let_run(debugger, holder);
        else
            wire_poll(&debugger->wire, debugger->host.is_at_hit ? HIT_POLL_MS : POLL_MS);
        if (!needs_others && debugger->host.is_at_hit && !reply->has_come)
            needs_others = clock_seconds() - start > ALONE_SECONDS || is_waiting(debugger, thread);
        session_take_events(debugger, thread);
        if (reply->has_come || debugger->wire.failure)
            return NULL;
        /* Whatever its status, which the JDK's agent gives as running. */
        if (!has_looked && !debugger->host.is_at_hit && debugger->holds_jvm &&
            (clock_seconds() - start) * 1e3 >= POLL_MS) {
            has_looked = true;
            holder = callers_find_queue_holder(debugger);
        }
        struct error *interrupt = wire_check(&debugger->wire);
        double seconds = clock_seconds() - start;
        bool is_over =
            (interrupt && seconds * 1e3 > WIRE_GRACE_MS) || seconds * 1e3 >= debugger->options.call_timeout_ms;
        error_free(interrupt); /* Giving up has an error of its own. */
        if (is_over)
            return give_up(debugger, thread, call, reply, seconds);
    }
}

static struct error *check_thread(const struct debugger *debugger, uint64_t thread) {
    if (!thread || !(debugger->holds_jvm || debugger->held_by_event || debugger_is_thread_stopped(debugger, thread)))
        return error_new(ERROR_FAILED, "a call needs a thread that is stopped at a breakpoint or after a step");
    if (words_contain(&debugger->held_threads, thread))
        return error_new(ERROR_FAILED, "a call cannot run in a thread that is suspended; resume the thread first");
    if (words_contain(&debugger->returning_threads, thread))
        return error_new(ERROR_FAILED, "the thread has not stopped since it was told to return; step it first");
    VECTOR_EACH (late, &debugger->late_calls) {
        if (late->thread == thread)
            return error_new(ERROR_FAILED, "the thread is still in a call that timed out; continue to let that end");
    }
    return NULL;
}

static struct error *call_in(struct debugger *debugger, uint64_t thread, const struct expr_call *call,
                             struct reply **reply) {
    struct reply *height = ask_height(debugger, thread);
    *reply = send_call(debugger, thread, call);
    struct error *error = wait_for_call(debugger, thread, call, *reply);
    if (error)
        note_shift(debugger, thread, height);
    cache_forget(&debugger->state);
    return error;
}

static bool is_not_at_event(const struct reply *reply) {
    return reply->error == JDWP_ERROR_INVALID_THREAD || reply->error == JDWP_ERROR_THREAD_NOT_SUSPENDED;
}

/* Up to JDK 25, its agent takes a call for a virtual thread that is at no event, never makes it, and spoils the
 * thread's suspend count. */
static struct error *would_lose_call(struct debugger *debugger, uint64_t thread, bool *would) {
    struct debugger_thread facts = {0};
    if (!debugger->facts.has_our_agent && !debugger->host.is_at_hit && !session_is_at_event(debugger, thread))
        TRY(thread_read(debugger, &debugger->state, thread, &debugger->state.arena, &facts));
    *would = facts.is_virtual;
    return NULL;
}

static struct error *call_in_stand_in(struct debugger *debugger, const struct expr_call *call, struct reply **reply) {
    session_hold(debugger);
    if (!debugger->stand_in)
        TRY(callers_find_stand_in(debugger));
    TRY(check_thread(debugger, debugger->stand_in));
    struct debugger_thread facts;
    TRY(thread_read(debugger, &debugger->state, debugger->stand_in, &debugger->state.arena, &facts));
    if (!debugger->host.remark)
        debugger->host.remark = arena_printf(&debugger->host.arena,
                                             "this thread was paused where it can make no call, so \"%s\" has made it, "
                                             "without this thread's locks and thread-local values",
                                             facts.name);
    return call_in(debugger, debugger->stand_in, call, reply);
}

struct error *host_invoke(struct expr_host *host, const struct expr_call *call, struct expr_value *result,
                          uint64_t *thrown) {
    struct debugger *debugger = (struct debugger *)host;
    TRY(check_thread(debugger, debugger->host_frame.thread));
    bool checks_monitors = host->is_at_hit || debugger->checks_monitors;
    if (checks_monitors || !debugger->lone_thread)
        session_hold(debugger);
    if (checks_monitors)
        TRY(host_check_monitors(debugger, call));
    objects_pin(debugger);
    if (!debugger->late_calls.count)
        cache_free(debugger, &debugger->calls);
    debugger->change_count++;
    struct reply *reply = NULL;
    bool would_lose;
    TRY(would_lose_call(debugger, debugger->host_frame.thread, &would_lose));
    if (!would_lose)
        TRY(call_in(debugger, debugger->host_frame.thread, call, &reply));
    if (would_lose || (is_not_at_event(reply) && !host->is_at_hit))
        TRY(call_in_stand_in(debugger, call, &reply));
    if (is_not_at_event(reply))
        return error_new(ERROR_FAILED, "a call needs a thread that is stopped at a breakpoint or after a step, and "
                                       "this one was only paused; step it first");
    struct jdwp_reader in;
    TRY(await(debugger, reply, &in));
    *result = value_from_jdwp(debugger, jdwp_read_value(&in));
    *thrown = value_from_jdwp(debugger, jdwp_read_value(&in)).object;
    objects_pin(debugger);
    return check_read(&in);
}
