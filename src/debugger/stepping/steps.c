#include "debugger/stepping/steps.h"

#include "base/cstring.h"
#include "debugger/program/frames.h"
#include "debugger/program/places.h"
#include "debugger/session/ask.h"
#include "debugger/session/session.h"
#include "debugger/stepping/calls.h"
#include "debugger/stepping/coroutines.h"
#include "debugger/stepping/passing.h"
#include "debugger/stepping/requests.h"
#include "debugger/stepping/results.h"
#include "debugger/stepping/unwinding.h"

enum {
    /* Each costs a round trip, and so many cost as much as getting back to the frame without hearing of them. */
    MOST_DEEPER_RETURNS = 16,
};

static bool began_in(struct debugger *debugger, const class_list *classes) {
    const struct step *step = &debugger->step;
    return step->origin.type && class_list_has(classes, class_of_id(debugger, step->origin.tag, step->origin.type));
}

void step_clear_goals(struct debugger *debugger, const class_list *classes) {
    struct step *step = &debugger->step;
    if (!began_in(debugger, classes))
        return;
    VECTOR_EACH (goal, &step->goals)
        session_clear_request(debugger, JDWP_EVENT_BREAKPOINT, goal);
    step_clear_breakpoints(debugger, &step->call_requests);
    step_unfollow_coroutine(debugger);
    if (step->returns.count)
        step_watch_exit(debugger);
    if (step->leap.arrival) {
        step_clear_aids(debugger);
        step_request_anew(debugger, DEBUGGER_STEP_OUT, NULL);
    }
}

struct error *step_plant_goals_again(struct debugger *debugger, const class_list *classes) {
    if (!debugger->step.goals.count || !began_in(debugger, classes))
        return NULL;
    debugger->step.goals.count = 0;
    return step_plant_goals(debugger, debugger->step.goal_line);
}

/* In the stepping frame or one above it. Returns whether the step goes on. */
static bool go_on(struct debugger *debugger, struct jdwp_location location, size_t height) {
    struct step *step = &debugger->step;
    step_clear_aids(debugger);
    step->is_unwinding = height > step->height;
    if (step->is_unwinding)
        return step_unwind(debugger, height);
    step_watch_returns(debugger, location);
    return step_request_anew(debugger, step->kind, step->from);
}

/* After frames above the stepping one have returned. Returns whether the step goes on. */
static bool unwind_further(struct debugger *debugger, const struct jvm_event *event) {
    struct step *step = &debugger->step;
    size_t height = step_height_now(debugger);
    bool has_thrown = event->request == step->leap.throw;
    if (step->leap.arrival)
        step_judge_leap(debugger, height, has_thrown);
    struct debugger_place place = {0};
    if (height == step->height)
        error_free(place_of(debugger, event->location, &place)); /* It has no line then, so the step ends there. */
    if (height > step->height ||
        (height == step->height && (step->kind == DEBUGGER_STEP_OUT || place.line == step->line)))
        return go_on(debugger, event->location, height);
    step_clear_aids(debugger);
    step->is_unwinding = false;
    return false;
}

void step_leave_old_code(struct debugger *debugger) {
    struct step *step = &debugger->step;
    bool is_by_line = step->kind == DEBUGGER_STEP_INTO || step->kind == DEBUGGER_STEP_OVER;
    if (debugger->facts.has_our_agent || !step->request || !is_by_line || step->is_unwinding)
        return;
    struct jdwp_reader in;
    await_if_any(debugger, ask_frames(debugger, step->thread), &in);
    size_t height = jdwp_read_count(&in, FRAME_ENTRY_SIZE);
    bool runs_old_code = false;
    for (size_t left = height; left && left >= MIN_OF(height, step->height); left--)
        runs_old_code |= !frame_read(&in).location.method;
    if (!runs_old_code)
        return;
    step->is_unwinding = height > step->height;
    step_request_anew(debugger, step->is_unwinding ? DEBUGGER_STEP_OUT : step->kind,
                      step->is_unwinding ? NULL : step->from);
}

/* Returns whether the step goes on. */
static bool take_return(struct debugger *debugger, struct jdwp_location location) {
    struct step *step = &debugger->step;
    size_t height = step_height_now(debugger);
    if (height == step->height)
        step_watch_exit(debugger);
    return height <= step->height || ++step->deeper_returns < MOST_DEEPER_RETURNS || go_on(debugger, location, height);
}

/* On the way to the call that is to be entered, which may lead over later lines. Returns whether the step goes on. */
static bool approach_call(struct debugger *debugger, const struct jvm_event *event) {
    struct step *step = &debugger->step;
    struct jdwp_location at = event->location;
    if (at.method != step->origin.method || step_height_now(debugger) != step->height)
        return step_has_request(&step->call_requests, event->request);
    if (!step_is_at_call(step, at.index))
        return step->origin.index < at.index && at.index < MAX_OF(step->call.id, step->call.twin);
    step_clear_breakpoints(debugger, &step->call_requests);
    step->kind = DEBUGGER_STEP_INTO;
    step->from = step_class_of_call(step);
    step->approaches_call = false;
    return step_request_anew(debugger, step->kind, step->from);
}

static bool ends_at(struct debugger *debugger, const struct jvm_event *jvm_event) {
    struct step *step = &debugger->step;
    int32_t request = jvm_event->request;
    if (!step->thread || !request || step_takes_coroutine_event(debugger, jvm_event) ||
        jvm_event->thread != step->thread)
        return false;
    if (request == step->throw_request) {
        step_take_throw(debugger, jvm_event->object);
        return false;
    }
    if (request == step->exit_request) {
        uint64_t method = jvm_event->location.method;
        if ((method == step->origin.method || !method) && step_height_now(debugger) == step->height) {
            step->returned = jvm_event->value;
            step_clear_aids(debugger);
        }
        return false;
    }
    if (step_has_request(&step->returns, request))
        return !take_return(debugger, jvm_event->location);
    if (step_has_request(&step->goals, request))
        return step_height_now(debugger) <= step->height;
    if (request == step->entry_request)
        return step_enters(debugger, jvm_event->location) && !step_passes(debugger, jvm_event->location);
    if (request != step->request && !step_has_request(&step->call_requests, request) && request != step->leap.arrival &&
        request != step->leap.early_arrival && request != step->leap.throw)
        return false;
    if (step->is_unwinding && unwind_further(debugger, jvm_event))
        return false;
    if (step->approaches_call && approach_call(debugger, jvm_event))
        return false;
    step->has_thrown |= step->wants_result && !step->returned.tag && step_height_now(debugger) < step->height;
    /* The frame is gone, or the step has no use for these, and another frame at its height must not pass for it. */
    step_clear_aids(debugger);
    session_clear_request(debugger, JDWP_EVENT_EXCEPTION, &step->throw_request);
    step_clear_breakpoints(debugger, &step->goals);
    return !step_passes(debugger, jvm_event->location);
}

void step_take_thread_end(struct debugger *debugger, const struct jvm_event *jvm_event) {
    const struct step *step = &debugger->step;
    if (jvm_event->request != step->end_request)
        return;
    const char *text = arena_printf(&debugger->state.arena, "Thread %lld has ended, and its step with it.",
                                    (long long)step->thread_number);
    session_emit(debugger,
                 (struct debugger_event){DEBUGGER_LOGGED, .thread = step->thread, .text = text, .warning = text});
    step_cancel(debugger);
}

bool step_ends_at(struct debugger *debugger, const struct jvm_event *jvm_event) {
    bool ends = ends_at(debugger, jvm_event);
    if (ends)
        step_tell_of_missed_call(debugger);
    return ends;
}
