#include "debugger/control/steps.h"

#include "base/clock.h"
#include "base/cstring.h"
#include "debugger/control/events.h"
#include "debugger/control/running.h"
#include "debugger/program/frames.h"
#include "debugger/program/places.h"
#include "debugger/program/thread_facts.h"
#include "debugger/session/session.h"
#include "debugger/stepping/steps.h"

/* Watching for a method's exit keeps its thread interpreted, so a method that takes longer does not tell its result. */
static const double EXIT_WATCH_SECONDS = 1;

/* Notes where the step begins. The location stays zero for a thread that has no frames yet. */
static struct error *begin(struct debugger *debugger, uint64_t thread, size_t depth, struct jdwp_location *location,
                           struct debugger_place *place) {
    TRY(control_check_free(debugger, thread));
    size_t count;
    struct frame top = {0}, frame = {0};
    struct debugger_place top_place;
    TRY(frame_count(debugger, thread, &count));
    if (count || depth) {
        TRY(frame_at(debugger, (struct debugger_frame){thread, 0}, &top));
        TRY(frame_at(debugger, (struct debugger_frame){thread, depth}, &frame));
    }
    TRY(place_of(debugger, top.location, &top_place));
    TRY(place_of(debugger, frame.location, place));
    *location = frame.location;
    step_cancel(debugger);
    debugger->step = (struct step){.thread = thread,
                                   .height = count - depth,
                                   .is_unwinding = depth > 0,
                                   .is_in_yield = top_place.class_name &&
                                                  string_equals(top_place.class_name, "jdk.internal.vm.Continuation"),
                                   .line = place->line,
                                   .origin = frame.location};
    return NULL;
}

/* The request and the resume share a round trip. */
static struct error *start_step(struct debugger *debugger, enum debugger_step kind, const char *from,
                                uint64_t exit_class) {
    struct step *step = &debugger->step;
    step->kind = kind;
    session_drop_state(debugger);
    struct reply *exit = NULL;
    if (exit_class)
        exit = step_request_in_thread(debugger, JDWP_EVENT_METHOD_EXIT_WITH_RETURN_VALUE, JDWP_SUSPEND_EVENT_THREAD,
                                      (struct jdwp_modifier){.kind = JDWP_MODIFIER_CLASS_ONLY, .id = exit_class});
    /* JDK 21 shows the frames of a yield, but never tells of their end, which a step out would wait for. */
    enum debugger_step first = step->is_unwinding ? DEBUGGER_STEP_OUT : kind;
    if (step->is_in_yield && first == DEBUGGER_STEP_OUT)
        first = DEBUGGER_STEP_OVER;
    struct reply *reply = step_request(debugger, first, step->is_unwinding ? NULL : from);
    control_run(debugger);
    step->exit_deadline = clock_seconds() + EXIT_WATCH_SECONDS;
    if (exit)
        /* The step works without it, and shows no result. */
        error_free(await_request(debugger, exit, &step->exit_request));
    struct error *error = await_request(debugger, reply, &step->request);
    if (error)
        error_free(debugger_pause(debugger)); /* The step's own error is the cause. */
    return error;
}

struct error *debugger_step(struct debugger *debugger, uint64_t thread, size_t depth, enum debugger_step kind) {
    struct jdwp_location location = {0};
    struct debugger_place place = {0};
    TRY(begin(debugger, thread, kind == DEBUGGER_STEP_OVER || kind == DEBUGGER_STEP_OUT ? depth : 0, &location,
              &place));
    if (!location.type)
        return start_step(debugger, DEBUGGER_STEP_INTO, "", 0);
    const struct expr_member *method =
        class_method(class_of_id(debugger, location.tag, location.type), location.method);
    bool has_result = kind == DEBUGGER_STEP_OUT && method && !string_ends_with(method->signature, ")V");
    return start_step(debugger, kind, kind == DEBUGGER_STEP_INSTRUCTION ? NULL : place.class_name,
                      has_result ? location.type : 0);
}

/* At an exception, an agent takes the frame's end for a throw, and a step out would wait for the catch. */
struct error *step_after_return(struct debugger *debugger, uint64_t thread, struct jdwp_value result) {
    struct jdwp_location location = {0};
    struct debugger_place place = {0};
    TRY(begin(debugger, thread, 0, &location, &place));
    struct step *step = &debugger->step;
    step->returned = result;
    step->kind = DEBUGGER_STEP_OUT;
    step->returning_class = place.class_name;
    struct debugger_thread facts = {0};
    /* The request below fails for the same reason. */
    error_free(thread_read(debugger, &debugger->state, thread, &debugger->state.arena, &facts));
    struct error *error =
        await_request(debugger, step_request(debugger, DEBUGGER_STEP_INSTRUCTION, NULL), &step->request);
    events_drop_undecided(debugger, thread);
    words_remove(&debugger->returning_threads, thread);
    VECTOR_PUSH(&debugger->returning_threads, thread);
    /* So that no other stop comes first. But the JDK's agent would not stop a virtual thread again. */
    if (debugger->facts.has_our_agent || !facts.is_virtual)
        events_run_alone(debugger);
    session_drop_state(debugger);
    control_run(debugger);
    return error;
}

struct error *debugger_run_until(struct debugger *debugger, uint64_t thread, size_t depth, int line) {
    struct jdwp_location location = {0};
    struct debugger_place place = {0};
    TRY(begin(debugger, thread, depth, &location, &place));
    debugger->step.goal_line = line;
    struct error *error = place.line ? step_plant_goals(debugger, location, line)
                                     : error_new(ERROR_NOT_FOUND, "this frame has no line numbers");
    if (error)
        step_cancel(debugger);
    return error ? error : start_step(debugger, DEBUGGER_STEP_OUT, place.class_name, 0);
}
