#include "debugger/control/stops.h"

#include "base/clock.h"
#include "base/cstring.h"
#include "base/log.h"
#include "debugger/breakpoints.h"
#include "debugger/breakpoints/hits.h"
#include "debugger/breakpoints/kinds/exceptions.h"
#include "debugger/host/host.h"
#include "debugger/host/reading.h"
#include "debugger/host/scope.h"
#include "debugger/host/variables.h"
#include "debugger/program/frames.h"
#include "debugger/program/objects.h"
#include "debugger/program/places.h"
#include "debugger/program/thread_facts.h"
#include "debugger/redefinition/watch.h"
#include "debugger/session/ask.h"
#include "debugger/session/session.h"
#include "debugger/stepping/requests.h"

#include <inttypes.h>

enum {
    MOST_ANNOUNCED = 3,
    FRAMES_OF_A_SLEEP = 12,
};

static const double CHECK_SECONDS = 0.5;
/* How long stops wait for a step whose thread waits too, perhaps for them, and for any other step. */
static const double BLOCKED_STEP_SECONDS = 2;
static const double ANY_STEP_SECONDS = 10;

static void describe(struct debugger *debugger, const struct stop *stop, struct debugger_event *event) {
    if (stop->returned.tag && stop->returned.tag != JDWP_TAG_VOID) {
        host_leave_frame(debugger);
        struct expr_value returned = value_from_jdwp(debugger, stop->returned);
        variables_note(debugger, LAST_RETURNED, returned);
        event->text = host_brief(debugger, returned);
    }
    if (event->has_thrown) {
        host_leave_frame(debugger);
        event->text = "an exception. To see which, use a catchpoint.";
        /* It may have been collected, if skipped code has caught it. */
        if (stop->thrown)
            error_free(exception_text(debugger, stop->thrown, &event->text));
    }
    if (stop->breakpoint)
        point_describe_stop(debugger, stop, event);
}

/* `location` is NULL where it has to be looked up. */
static void show(struct debugger *debugger, const struct stop *stop, const struct jdwp_location *location) {
    uint64_t thread = stop->cause.thread;
    bool was_at_event = session_is_at_event(debugger, thread);
    if (stop->stops_alone) {
        session_keep_thread(debugger, thread);
    } else {
        session_hold(debugger);
        session_free_thread(debugger, debugger->lone_thread);
        session_free_thread(debugger, thread);
    }
    if (debugger->step.thread == thread)
        step_cancel(debugger);
    debugger->is_only_paused = stop->reason == DEBUGGER_AFTER_PAUSE && !was_at_event;
    debugger->has_stop = true;
    debugger->waiting_since = 0;
    debugger->last_thread = thread;
    debugger->last_exception = stop->reason == DEBUGGER_AT_EXCEPTION ? stop->cause.object : 0;
    debugger->stepped_thread = stop->reason == DEBUGGER_AFTER_STEP ? thread : 0;
    debugger->lone_thread = stop->stops_alone ? thread : 0;
    struct debugger_event event = {DEBUGGER_STOPPED,
                                   stop->reason,
                                   thread,
                                   .breakpoint = stop->breakpoint,
                                   .warning = stop->warning,
                                   .has_thrown =
                                       stop->has_thrown && stop->reason != DEBUGGER_AT_EXCEPTION && !stop->field,
                                   .is_alone = stop->stops_alone};
    /* Whatever the front end asks for next shares one round trip. */
    ask_frames(debugger, thread);
    ask_thread(debugger, &debugger->state, thread);
    thread_remember(debugger, thread);
    ask_again(debugger);
    describe(debugger, stop, &event);
    struct frame top = {0};
    /* A thread may have no frames, and the stop then has no place. Any other cause shows when they are asked for. */
    if (location)
        top.location = *location;
    else
        error_free(frame_at(debugger, (struct debugger_frame){thread, 0}, &top));
    ask_scope(debugger, top.location);
    redefinition_watch_check(debugger, top.location);
    session_warn(debugger, "the place of this stop is not known", place_of(debugger, top.location, &event.place));
    LOG("stop for reason %d in thread %" PRIu64 " at %s:%d, breakpoint %d", event.reason, thread,
        event.place.class_name ? event.place.class_name : "no frame", event.place.line, event.breakpoint);
    session_emit(debugger, event);
}

void stops_show_thread(struct debugger *debugger, uint64_t thread, enum debugger_stop_reason reason) {
    show(debugger, &(struct stop){.cause.thread = thread, .reason = reason}, NULL);
}

/* One that has ended has no name. */
static struct debugger_thread facts_of(struct debugger *debugger, uint64_t id) {
    struct debugger_thread thread = {.name = "", .state = "ended"};
    error_free(thread_read(debugger, &debugger->state, id, &debugger->state.arena, &thread));
    return thread;
}

static void tell(struct debugger *debugger, uint64_t id, const char *what) {
    struct debugger_thread thread = facts_of(debugger, id);
    const char *text =
        arena_printf(&debugger->state.arena, "Thread %lld \"%s\" %s.", (long long)thread.number, thread.name, what);
    session_emit(debugger, (struct debugger_event){DEBUGGER_LOGGED, .thread = id, .text = text, .warning = text});
}

/* A step that has followed a coroutine to another thread does not hear of that thread's end. */
static bool is_step_under_way(struct debugger *debugger) {
    if (debugger->step.thread && !debugger->step.end_request &&
        string_equals(facts_of(debugger, debugger->step.thread).state, "ended"))
        step_cancel(debugger);
    return debugger->step.thread;
}

void stops_add(struct debugger *debugger, struct stop stop) {
    uint64_t thread = stop.cause.thread;
    if (!debugger->has_stop &&
        (debugger->step.thread == thread || debugger->step.is_put_off || !is_step_under_way(debugger))) {
        /* A stop shows the top frame, even that of a condition's call that has timed out. */
        show(debugger, &stop, stop.is_in_call ? NULL : &stop.cause.location);
        return;
    }
    session_keep_thread(debugger, thread);
    thread_remember(debugger, thread);
    if (debugger->step.thread == thread)
        step_cancel(debugger);
    stop.warning = stop.warning ? memory_copy_string(stop.warning) : NULL;
    VECTOR_PUSH(&debugger->waiting_stops, stop);
    if (debugger->waiting_stops.count > MOST_ANNOUNCED)
        return;
    const char *place = stop.breakpoint > 0 ? arena_printf(&debugger->state.arena, "breakpoint %d", stop.breakpoint)
                        : stop.breakpoint   ? "an uncaught exception"
                                            : "the end of its step";
    tell(debugger, thread,
         arena_printf(&debugger->state.arena, "waits at %s, and is shown when you next continue", place));
}

static struct stop take_waiting(struct debugger *debugger, size_t index) {
    struct stop *items = debugger->waiting_stops.items, stop = items[index];
    memmove(items + index, items + index + 1, (--debugger->waiting_stops.count - index) * sizeof stop);
    return stop;
}

void stops_drop_waiting(struct debugger *debugger, uint64_t thread) {
    for (size_t i = debugger->waiting_stops.count; i--;) {
        if (debugger->waiting_stops.items[i].cause.thread != thread)
            continue;
        free((char *)take_waiting(debugger, i).warning);
        session_free_thread(debugger, thread);
    }
}

static bool is_still_wanted(const struct debugger *debugger, const struct stop *stop) {
    const struct breakpoint *breakpoint = debugger_breakpoint(debugger, stop->breakpoint);
    return !stop->breakpoint || stop->is_temporary || (breakpoint && breakpoint->is_enabled);
}

/* A read from a socket counts as running, and the sleep of a virtual thread as waiting, so the frames decide. */
static bool is_step_blocked(struct debugger *debugger) {
    session_hold(debugger);
    struct debugger_frames frames = {0};
    /* A thread without frames is not blocked. */
    error_free(debugger_frames(debugger, debugger->step.thread, 0, FRAMES_OF_A_SLEEP, &debugger->state.arena, &frames));
    for (size_t i = 0; i < frames.count; i++) {
        if (string_starts_with(frames.items[i].method_name, "sleep"))
            return false;
    }
    return frames.count &&
           (frames.items[0].is_native || !string_equals(facts_of(debugger, debugger->step.thread).state, "running"));
}

static void check_step(struct debugger *debugger) {
    double now = clock_seconds();
    debugger->next_wait_check = now + CHECK_SECONDS;
    if (!debugger->waiting_since)
        debugger->waiting_since = now;
    double waited = now - debugger->waiting_since;
    if (!waited || !is_step_under_way(debugger) || waited < BLOCKED_STEP_SECONDS ||
        (waited < ANY_STEP_SECONDS && !is_step_blocked(debugger)))
        return;
    debugger->step.is_put_off = true;
    tell(debugger, debugger->step.thread,
         "has not ended its step, and may need a thread that waits. The step goes on when you continue");
}

bool stops_serve_waiting(struct debugger *debugger) {
    double deadline = stops_deadline(debugger);
    if (!deadline)
        debugger->waiting_since = 0;
    if (session_has_due_stop(debugger)) {
        session_enter(debugger);
        struct stop stop = take_waiting(debugger, 0);
        if (is_still_wanted(debugger, &stop))
            show(debugger, &stop, NULL);
        else
            session_free_thread(debugger, stop.cause.thread);
        free((char *)stop.warning);
    } else if (deadline && clock_seconds() >= deadline) {
        session_enter(debugger);
        check_step(debugger);
    } else {
        return false;
    }
    session_release(debugger);
    return true;
}

double stops_deadline(const struct debugger *debugger) {
    bool is_waiting = debugger->waiting_stops.count && debugger->step.thread && !debugger->has_stop;
    return is_waiting ? MAX_OF(debugger->next_wait_check, CHECK_SECONDS) : 0;
}
