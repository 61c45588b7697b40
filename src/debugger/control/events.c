/*
 * The session never has more than one suspension of the JVM. An event that comes while it has one gives its own back at
 * once, and waits among the undecided ones. So a call that resumes its thread once always gets to run.
 */
#include "debugger/control/events.h"

#include "base/clock.h"
#include "debugger/breakpoints/classes.h"
#include "debugger/breakpoints/counts.h"
#include "debugger/breakpoints/hits.h"
#include "debugger/control/stops.h"
#include "debugger/host/callers.h"
#include "debugger/link/replies.h"
#include "debugger/program/objects.h"
#include "debugger/redefinition/watch.h"
#include "debugger/session/ask.h"
#include "debugger/session/session.h"
#include "debugger/stepping/steps.h"
#include "expr/eval/prepared_counts.h"
#include "jdwp/extension.h"

#include <assert.h>
#include <sys/timerfd.h>

/* A stream of hits that do not stop must not keep the front end from its user. */
static const double TURN_SECONDS = 0.02;
static const double ALONE_SECONDS = 1;
static const int ALONE_POLL_MS = 50;

static void decide(struct debugger *debugger, const struct composite *composite) {
    struct stop chosen = {0};
    struct jdwp_value returned = {0};
    uint64_t thrown = 0;
    bool has_thrown = false, has_chosen = false, is_stepping = debugger->step.thread == composite->items[0].thread;
    bool steps_alone = debugger->step.stops_alone;
    words_remove(&debugger->returning_threads, composite->items[0].thread);
    for (const struct jvm_event *each = composite->items; each < composite->items + composite->count; each++) {
        struct stop stop = {*each, DEBUGGER_AFTER_STEP, .stops_alone = is_stepping && steps_alone};
        bool stops;
        if (each->kind == JDWP_EVENT_VM_START) {
            stop.reason = DEBUGGER_AT_START;
            stops = composite->policy != JDWP_SUSPEND_NONE && !debugger->skips_start_stop;
        } else if ((stops = step_ends_at(debugger, each))) {
            returned = debugger->step.returned;
            has_thrown = debugger->step.has_thrown;
            thrown = debugger->step.thrown;
        } else {
            stop.warning = each->request == composite->warned ? composite->warning : NULL;
            stops = point_stops_at(debugger, each, &stop);
        }
        /* A breakpoint says more than the step that has come to it. */
        if (stops &&
            ((chosen.breakpoint <= 0 && (stop.breakpoint || !has_chosen)) || (stop.warning && !chosen.warning))) {
            chosen = stop;
            has_chosen = true;
        }
    }
    chosen.is_in_call = debugger_take_shift(debugger).frames;
    chosen.returned = returned;
    chosen.has_thrown = has_thrown;
    chosen.thrown = thrown;
    chosen.stops_alone &= !is_stepping || steps_alone;
    if (has_chosen)
        stops_add(debugger, chosen);
}

static void take_note(struct debugger *debugger, const struct incoming *incoming, uint64_t caller) {
    struct jdwp_reader in = {incoming->bytes, incoming->size, false};
    enum jdwp_note_kind kind = jdwp_read_byte(&in);
    int32_t request = jdwp_read_int(&in);
    uint64_t thread = jdwp_read_id(&in);
    struct arena arena = {0};
    const char *text = read_text(&in, &arena);
    if (kind == JDWP_NOTE_LOG && (thread != caller || debugger->step.is_alone))
        point_log(debugger, request, thread, text);
    else if (kind == JDWP_NOTE_WARNING)
        point_warn(debugger, request, thread, text);
    else if (kind == JDWP_NOTE_DISABLED)
        point_give_up(debugger, request, thread, text);
    else if (kind == JDWP_NOTE_DROPPED)
        point_count_dropped(debugger, request, strtoull(text, NULL, 10));
    else if (kind == JDWP_NOTE_CONDITION_FAILED)
        VECTOR_PUSH(&debugger->failed_conditions, (struct failed_condition){thread, request, memory_copy_string(text)});
    arena_free(&arena);
}

static void attach_warning(struct debugger *debugger, struct composite *composite) {
    size_t kept = 0;
    VECTOR_EACH (failed, &debugger->failed_conditions) {
        if (failed->thread != composite->items[0].thread) {
            debugger->failed_conditions.items[kept++] = *failed;
            continue;
        }
        composite->warning = arena_printf(&composite->arena, "%s", failed->reason);
        composite->warned = failed->request;
        free(failed->reason);
    }
    debugger->failed_conditions.count = kept;
}

/* Does what cannot wait, and returns whether anything is left to decide. */
static bool serve_at_once(struct debugger *debugger, const struct composite *composite, uint64_t caller) {
    bool is_left = false;
    for (const struct jvm_event *each = composite->items; each < composite->items + composite->count; each++) {
        if (redefinition_watch_owns(debugger, each))
            continue;
        if (each->kind == JDWP_EVENT_CLASS_PREPARE && debugger->prepared_counts &&
            each->request == debugger->prepared_counts_request)
            expr_prepared_counts_note(debugger->prepared_counts, each->signature);
        else if (each->kind == JDWP_EVENT_CLASS_PREPARE)
            point_take_prepared_class(debugger, each);
        else if (each->kind == JDWP_EVENT_VM_DEATH)
            debugger->is_dying = true;
        else if (each->kind == JDWP_EVENT_THREAD_DEATH)
            step_take_thread_end(debugger, each);
        else
            is_left |= !point_take_tally(debugger, each->request, each->thread == caller && !debugger->step.is_alone);
    }
    redefinition_watch_serve(debugger, composite);
    return is_left;
}

static bool ends_running_alone(const struct step *step, const struct composite *composite) {
    bool has_moved = false;
    for (const struct jvm_event *each = composite->items; each < composite->items + composite->count; each++)
        has_moved |= each->request == step->request || each->location.method != step->origin.method ||
                     each->location.index != step->origin.index;
    return step->is_alone && composite->items[0].thread == step->thread && has_moved;
}

static void take_composite(struct debugger *debugger, struct composite *composite, uint64_t caller) {
    uint64_t thread = composite->items[0].thread;
    /* During the stop of one thread this may be inside a command, which must not be disturbed by a decision. */
    bool is_held_for_this = debugger->lone_thread && !debugger->holds_jvm;
    if (is_held_for_this)
        session_hold(debugger);
    session_enter(debugger);
    attach_warning(debugger, composite);
    if (!debugger->holds_jvm) {
        session_take_suspension(debugger, composite->policy, thread);
        if (serve_at_once(debugger, composite, 0))
            decide(debugger, composite);
        session_release(debugger);
        return;
    }
    bool is_left = serve_at_once(debugger, composite, caller);
    bool is_urgent = is_left && ends_running_alone(&debugger->step, composite);
    if (is_urgent) {
        POST(debugger, JDWP_THREAD_SUSPEND, ID(thread));
        debugger->step.is_alone = false;
    } else if (is_left && thread == debugger->rousing.thread) {
        is_left = callers_take_event(debugger, composite);
    } else if (is_left && thread == caller) {
        is_left = false;
    }
    if (composite->policy == JDWP_SUSPEND_ALL)
        POST(debugger, JDWP_VM_RESUME);
    else if (composite->policy == JDWP_SUSPEND_EVENT_THREAD)
        POST(debugger, JDWP_THREAD_RESUME, ID(thread));
    if (!is_left && is_held_for_this)
        session_release(debugger);
    if (!is_left)
        return;
    VECTOR_PUSH(&debugger->undecided, *composite);
    if (is_urgent) {
        struct composite *first = debugger->undecided.items;
        memmove(first + 1, first, (debugger->undecided.count - 1) * sizeof *first);
        *first = *composite;
    }
    composite->arena = (struct arena){0};
}

void events_take_incoming(struct debugger *debugger, uint64_t caller) {
    assert(debugger->wire.first_incoming);
    struct incoming *incoming = wire_take_incoming(&debugger->wire);
    struct composite composite = {0};
    if (incoming->command == JDWP_JLOUPE_NOTE)
        take_note(debugger, incoming, caller);
    else if (incoming->command == JDWP_EVENT_COMPOSITE && composite_read(&composite, incoming))
        take_composite(debugger, &composite, caller);
    else if (incoming->command == JDWP_EVENT_COMPOSITE)
        wire_reject(&debugger->wire);
    arena_free(&composite.arena);
    free(incoming);
}

void events_drop_undecided(struct debugger *debugger, uint64_t thread) {
    assert(debugger->is_stopped);
    session_take_events(debugger, 0);
    stops_drop_waiting(debugger, thread);
    size_t kept = 0;
    VECTOR_EACH (composite, &debugger->undecided) {
        if (composite->items[0].thread != thread) {
            debugger->undecided.items[kept++] = *composite;
            continue;
        }
        arena_free(&composite->arena);
    }
    debugger->undecided.count = kept;
}

void events_run_alone(struct debugger *debugger) {
    assert(debugger->is_stopped);
    struct step *step = &debugger->step;
    step->is_alone = true;
    POST(debugger, JDWP_THREAD_RESUME, ID(step->thread));
    double deadline = clock_seconds() + ALONE_SECONDS;
    while (step->is_alone && !debugger->wire.failure && clock_seconds() < deadline) {
        wire_poll(&debugger->wire, ALONE_POLL_MS);
        session_take_events(debugger, step->thread);
    }
    if (step->is_alone)
        POST(debugger, JDWP_THREAD_SUSPEND, ID(step->thread));
    step->is_alone = false;
}

/* At the end of a call the agent suspends the thread, which by then has the JVM's count of its own accord. */
static bool end_late_call(struct debugger *debugger) {
    VECTOR_EACH (late, &debugger->late_calls) {
        if (!late->reply->has_come)
            continue;
        uint64_t thread = late->thread;
        bool is_quiet = late->is_of_log_point;
        *late = debugger->late_calls.items[--debugger->late_calls.count];
        words_remove(&debugger->returning_threads, thread);
        session_hold(debugger);
        POST(debugger, JDWP_THREAD_RESUME, ID(thread));
        cache_forget(&debugger->state);
        if (is_quiet || debugger->has_stop)
            session_release(debugger);
        else
            stops_show_thread(debugger, thread, DEBUGGER_AFTER_CALL);
        return true;
    }
    return false;
}

static void decide_oldest(struct debugger *debugger) {
    assert(debugger->holds_jvm && (!debugger->has_stop || debugger->lone_thread));
    struct composite composite = debugger->undecided.items[0];
    memmove(debugger->undecided.items, debugger->undecided.items + 1, --debugger->undecided.count * sizeof composite);
    decide(debugger, &composite);
    session_release(debugger);
    /* The others may make any number of hits during one stop. */
    if (debugger->lone_thread && !debugger->holds_jvm)
        cache_free(debugger, &debugger->state);
    arena_free(&composite.arena);
}

/* Returns false if there was nothing to do. */
static bool work_once(struct debugger *debugger) {
    struct wire *wire = &debugger->wire;
    if (debugger->lone_thread) {
        objects_pin(debugger);
        session_release(debugger);
    }
    wire_exchange(wire);
    /* A stream of events must not put these off. */
    if (wire->first_incoming && (end_late_call(debugger) || redefinition_watch_poll(debugger)))
        return true;
    if (!wire->failure && !debugger->is_dying && stops_serve_waiting(debugger))
        return true;
    if (wire->first_incoming) {
        events_take_incoming(debugger, 0);
    } else if (wire->failure || debugger->is_dying) {
        session_emit(debugger,
                     (struct debugger_event){.kind = DEBUGGER_ENDED,
                                             .text = debugger->is_dying ? "the JVM has exited" : wire->failure,
                                             .is_link_lost = !debugger->is_dying});
        wire->failure = debugger->is_dying ? "the JVM has exited" : wire->failure;
        debugger->has_ended = true;
    } else if ((!debugger->has_stop || debugger->lone_thread) && debugger->undecided.count) {
        decide_oldest(debugger);
    } else {
        return end_late_call(debugger) || redefinition_watch_poll(debugger);
    }
    return true;
}

static void set_timer(struct debugger *debugger, double when) {
    if (!when && !debugger->is_timer_set)
        return;
    struct itimerspec time = {.it_value = {(time_t)when, (long)((when - (double)(time_t)when) * 1e9)}};
    timerfd_settime(debugger->timer, TFD_TIMER_ABSTIME, &time, NULL);
    debugger->is_timer_set = when > 0;
}

/* When work is due that no packet will announce, or 0. */
static double next_deadline(const struct debugger *debugger) {
    double check = stops_deadline(debugger), poll = redefinition_watch_deadline(debugger);
    return check && poll ? MIN_OF(check, poll) : check + poll;
}

static const char *move_text(struct arena *arena, const char *text) {
    const char *copy = text ? arena_copy_text(arena, text, strlen(text)) : NULL;
    free((char *)text);
    return copy;
}

bool debugger_next_event(struct debugger *debugger, struct arena *arena, struct debugger_event *event) {
    double start = clock_seconds();
    while (!debugger->events.count) {
        bool has_worked = !debugger->has_ended && work_once(debugger);
        wire_flush(&debugger->wire);
        if (!has_worked || (!debugger->events.count && clock_seconds() - start > TURN_SECONDS)) {
            set_timer(debugger, has_worked ? start : next_deadline(debugger));
            return false;
        }
    }
    *event = debugger->events.items[debugger->events_taken++];
    if (debugger->events_taken == debugger->events.count)
        debugger->events_taken = debugger->events.count = 0;
    event->text = move_text(arena, event->text);
    event->warning = move_text(arena, event->warning);
    if (event->kind == DEBUGGER_STOPPED || event->kind == DEBUGGER_ENDED)
        debugger->is_stopped = event->kind == DEBUGGER_STOPPED;
    return true;
}
