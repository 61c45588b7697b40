#include "debugger/host/rescue.h"

#include "base/clock.h"
#include "base/cstring.h"
#include "debugger/host/callers.h"
#include "debugger/host/calls.h"
#include "debugger/program/class_search.h"
#include "debugger/program/frames.h"
#include "debugger/program/objects.h"
#include "debugger/program/places.h"
#include "debugger/program/thread_facts.h"
#include "debugger/session/ask.h"
#include "debugger/session/session.h"
#include "expr/eval/hazards.h"

enum {
    POLL_MS = 20,
    MOST_ATTEMPTS = 4,
};

static const char THREAD[] = "Ljava/lang/Thread;";
static const double ATTEMPT_SECONDS = 0.5;

enum means {
    MEANS_NONE,
    MEANS_INTERRUPT,
    MEANS_THROW,
};

struct rescue {
    struct late_call call;
    size_t height;      /* Of the thread before the call. */
    uint64_t throwable; /* Or 0, until it is needed. */
    bool was_interrupted, has_acted;
};

/* Of a method without parameters. */
static struct error *call_in(struct debugger *debugger, uint64_t thread, const char *signature, const char *name,
                             struct expr_call call, uint64_t *result) {
    struct class *class;
    TRY(class_named(debugger, signature, NULL, &class));
    if (class)
        TRY(class_load_methods(debugger, class));
    for (size_t i = 0; class && i < class->base.method_count; i++) {
        const struct expr_member *method = &class->base.methods[i];
        if (string_equals(method->name, name) && string_starts_with(method->signature, "()"))
            call.method = method;
    }
    if (!call.method)
        return error_new(ERROR_NOT_FOUND, "%s has no method %s", signature, name);
    struct expr_value value = {0};
    uint64_t thrown = 0, selected = debugger->host_frame.thread;
    debugger->host_frame.thread = thread;
    struct error *error = host_invoke(&debugger->host, &call, &value, &thrown);
    debugger->host_frame.thread = selected;
    *result = value.object;
    return error || !thrown ? error : error_new(ERROR_FAILED, "%s has thrown an exception", name);
}

/* A wait that goes on after an interrupt, as lock() and join() do, would hand the interrupt on to the program. */
static bool ends_at_interrupt(const struct debugger_place *place) {
    const char *name = place->method_name;
    return string_starts_with(place->class_name, "java.util.concurrent.") &&
           (string_starts_with(name, "await")
                ? !strstr(name, "Uninterruptibly") && !strstr(name, "Done")
                : strstr(name, "Interruptibly") || string_equals(name, "get") || string_equals(name, "take"));
}

/*
 * A throw would spoil a class that is being prepared, or the queue of a lock. An interrupt would close a channel.
 * Neither ends a wait for a monitor.
 */
static struct error *choose_means(struct debugger *debugger, const struct rescue *rescue, enum means *means) {
    uint64_t thread = rescue->call.thread;
    struct jdwp_reader in;
    size_t height;
    bool is_in_lock = false, is_interruptible = false, is_native = false, is_waiting = false;
    TRY(frame_count(debugger, thread, &height));
    TRY(await(debugger, ASK(debugger, &debugger->state, JDWP_THREAD_STATUS, ID(thread)), &in));
    int32_t status = jdwp_read_int(&in);
    for (size_t depth = 0; depth + rescue->height < height; depth++) {
        struct frame frame;
        struct debugger_place place;
        TRY(frame_at(debugger, (struct debugger_frame){thread, depth}, &frame));
        TRY(place_of(debugger, frame.location, &place));
        const struct class *class = class_of_id(debugger, frame.location.tag, frame.location.type);
        enum expr_hazard hazard = expr_hazard_of_method(class->base.signature, place.method_name, false);
        if ((hazard && hazard != EXPR_INSIDE_LOCK) || string_starts_with(place.class_name, "sun.nio.ch."))
            return NULL;
        is_in_lock |= hazard || string_starts_with(place.class_name, "java.util.concurrent.");
        is_native |= !depth && frame.location.index < 0;
        is_waiting |= string_starts_with(place.class_name, "java.lang.") &&
                      (string_starts_with(place.method_name, "sleep") || string_starts_with(place.method_name, "wait"));
        is_interruptible |= ends_at_interrupt(&place);
    }
    if (height <= rescue->height || status == JDWP_STATUS_MONITOR)
        return NULL;
    if (status != JDWP_STATUS_RUNNING && (is_waiting || is_interruptible))
        *means = MEANS_INTERRUPT;
    else if (status == JDWP_STATUS_RUNNING && !is_in_lock && !is_native)
        *means = MEANS_THROW;
    return NULL;
}

/* Not by JDWP, since the JDK's agent would hold that interrupt back until the call has ended. */
static struct error *interrupt(struct debugger *debugger, struct rescue *rescue) {
    struct debugger_thread facts;
    uint64_t ignored;
    TRY(thread_read(debugger, &debugger->state, rescue->call.thread, &debugger->state.arena, &facts));
    /* A thread of the program's own class may do more when it is interrupted. */
    struct expr_call call = {.receiver = rescue->call.thread, .is_nonvirtual = !facts.is_virtual};
    TRY(call_in(debugger, debugger->stand_in, THREAD, "interrupt", call, &ignored));
    rescue->has_acted = true;
    return NULL;
}

/*
 * The JDK's agent holds a throw back until the thread leaves its event. So the thread is first brought to a new event,
 * inside the call. Otherwise the throw would hit the program.
 */
static struct error *throw_into(struct debugger *debugger, struct rescue *rescue) {
    enum means means = MEANS_NONE;
    struct jdwp_reader in;
    if (!rescue->throwable)
        TRY(call_in(debugger, debugger->stand_in, "Ljava/lang/Error;", "<init>", (struct expr_call){0},
                    &rescue->throwable));
    if (callers_step_in_call(debugger, rescue->call.thread))
        TRY(choose_means(debugger, rescue, &means));
    if (means != MEANS_THROW)
        return NULL;
    TRY(await(debugger,
              SEND(debugger, &debugger->state, JDWP_THREAD_STOP, ID(rescue->call.thread), ID(rescue->throwable)), &in));
    rescue->has_acted = true;
    return NULL;
}

static struct error *act(struct debugger *debugger, struct rescue *rescue) {
    enum means means = MEANS_NONE;
    bool has_failed_before = rescue->has_acted;
    TRY(choose_means(debugger, rescue, &means));
    if (means && !debugger->stand_in)
        TRY(callers_find_stand_in(debugger));
    if (means == MEANS_INTERRUPT)
        TRY(interrupt(debugger, rescue));
    return means == MEANS_THROW || (means && has_failed_before) ? throw_into(debugger, rescue) : NULL;
}

/* It ends with our suspension of the thread, and with the agent's too if the call has returned. */
static void let_run(struct debugger *debugger, const struct late_call *call) {
    POST(debugger, JDWP_THREAD_RESUME, ID(call->thread));
    double deadline = clock_seconds() + ATTEMPT_SECONDS;
    while (!call->reply->has_come && !debugger->wire.failure && clock_seconds() < deadline) {
        wire_poll(&debugger->wire, POLL_MS);
        session_take_events(debugger, call->thread);
    }
    POST(debugger, JDWP_THREAD_SUSPEND, ID(call->thread));
    cache_forget(&debugger->state);
}

/*
 * Both means leave the thread interrupted. The JDK's agent takes that interrupt away, and gives it back at the
 * thread's next event. So the call that clears it begins with an event.
 */
static struct error *clean_up(struct debugger *debugger, const struct rescue *rescue) {
    struct jdwp_modifier thread = {.kind = JDWP_MODIFIER_THREAD_ONLY, .id = rescue->call.thread};
    struct jdwp_request entries = {JDWP_EVENT_METHOD_ENTRY, JDWP_SUSPEND_NONE, 1, &thread};
    int32_t request = 0;
    uint64_t ignored;
    if (!debugger->facts.has_our_agent)
        TRY(await_request(debugger, session_request(debugger, entries), &request));
    struct error *error = call_in(debugger, thread.id, THREAD, "interrupted", (struct expr_call){0}, &ignored);
    session_clear_request(debugger, JDWP_EVENT_METHOD_ENTRY, &request);
    return error;
}

static struct error *begin(struct debugger *debugger, struct rescue *rescue) {
    struct expr_value flag;
    TRY(frame_count(debugger, rescue->call.thread, &rescue->height));
    rescue->height -= MIN_OF(debugger->shift.frames, rescue->height);
    TRY(object_field(debugger, rescue->call.thread, "interrupted", &flag));
    rescue->was_interrupted = flag.kind == 'Z' && flag.integer;
    return NULL;
}

bool rescue_late_call(struct debugger *debugger) {
    size_t index = debugger->late_calls.count - 1;
    struct rescue rescue = {.call = debugger->late_calls.items[index]};
    session_hold(debugger);
    struct error *error = begin(debugger, &rescue);
    for (int attempt = 0; !error && !rescue.call.reply->has_come && attempt < MOST_ATTEMPTS; attempt++) {
        if (!(error = act(debugger, &rescue)))
            let_run(debugger, &rescue.call);
    }
    error_free(error); /* The call stays, which the caller tells. */
    size_t height = rescue.height;
    if (!rescue.call.reply->has_come)
        error_free(frame_count(debugger, rescue.call.thread, &height)); /* One that has ended has none to shift. */
    debugger->shift = (struct debugger_shift){rescue.call.thread, height - MIN_OF(height, rescue.height)};
    if (!rescue.call.reply->has_come)
        return false;
    debugger->late_calls.items[index] = debugger->late_calls.items[--debugger->late_calls.count];
    POST(debugger, JDWP_THREAD_RESUME, ID(rescue.call.thread));
    cache_forget(&debugger->state);
    if (rescue.has_acted && !rescue.was_interrupted)
        session_warn(debugger, "the thread may be left interrupted", clean_up(debugger, &rescue));
    return true;
}
