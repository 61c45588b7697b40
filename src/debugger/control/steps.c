#include "debugger/control/steps.h"

#include "base/cstring.h"
#include "debugger/control/events.h"
#include "debugger/control/running.h"
#include "debugger/control/stops.h"
#include "debugger/program/frames.h"
#include "debugger/program/places.h"
#include "debugger/program/thread_facts.h"
#include "debugger/session/session.h"
#include "debugger/stepping/compiled_callers.h"
#include "debugger/stepping/coroutines.h"
#include "debugger/stepping/passing.h"
#include "debugger/stepping/requests.h"
#include "debugger/stepping/results.h"
#include "debugger/stepping/steps.h"

/* Notes where the step begins. Its origin stays zero for a thread that has no frames yet. */
static struct error *begin(struct debugger *debugger, uint64_t thread, size_t depth) {
    TRY(control_check_free(debugger, thread));
    size_t count;
    struct frame top = {0}, frame = {0};
    struct debugger_place top_place, place;
    TRY(frame_count(debugger, thread, &count));
    if (count || depth) {
        TRY(frame_at(debugger, (struct debugger_frame){thread, 0}, &top));
        TRY(frame_at(debugger, (struct debugger_frame){thread, depth}, &frame));
    }
    TRY(place_of(debugger, top.location, &top_place));
    TRY(place_of(debugger, frame.location, &place));
    step_cancel(debugger);
    if (thread != debugger->stepped_thread)
        step_forget_end(debugger);
    debugger->step = (struct step){.thread = thread,
                                   .height = count - depth,
                                   .is_unwinding = depth > 0,
                                   .is_in_yield = top_place.class_name &&
                                                  string_equals(top_place.class_name, "jdk.internal.vm.Continuation"),
                                   .stops_alone = debugger->lone_thread,
                                   .thrown = thread == debugger->last_thread ? debugger->last_exception : 0,
                                   .line = place.line,
                                   .from = place.class_name ? place.class_name : "",
                                   .origin = frame.location};
    return NULL;
}

/* The request and the resume share a round trip. */
static struct error *start_step(struct debugger *debugger, enum debugger_step kind) {
    struct step *step = &debugger->step;
    step->kind = kind;
    step_discard_compiled_callers(debugger);
    if (!step->is_unwinding)
        step_watch_returns(debugger, step->origin);
    step_follow_coroutine(debugger);
    step->thread_number = await_thread_number(debugger, ask_thread_number(debugger, &debugger->state, step->thread));
    session_drop_state(debugger);
    struct reply *end = step_request_thread_end(debugger);
    struct reply *throws = step_request_throws(debugger);
    /* JDK 21 shows the frames of a yield, but never tells of their end, which a step out would wait for. */
    enum debugger_step first = step->is_unwinding ? DEBUGGER_STEP_OUT : kind;
    if (step->is_in_yield && first == DEBUGGER_STEP_OUT)
        first = DEBUGGER_STEP_OVER;
    struct reply *reply = step_request(debugger, first, step->is_unwinding ? NULL : step->from);
    struct reply *entries = step_request_entries(debugger, first);
    stops_drop_waiting(debugger, step->thread);
    control_run(debugger);
    error_free(await_request(debugger, end, &step->end_request)); /* The step's own request fails too. */
    if (throws)
        error_free(await_request(debugger, throws, &step->throw_request)); /* An exception has no name then. */
    if (entries)
        error_free(await_request(debugger, entries, &step->entry_request)); /* Most steps do without. */
    struct error *error = await_request(debugger, reply, &step->request);
    if (error)
        error_free(debugger_pause(debugger)); /* The step's own error is the cause. */
    return error;
}

struct error *debugger_step(struct debugger *debugger, uint64_t thread, size_t depth, enum debugger_step kind) {
    TRY(begin(debugger, thread, kind == DEBUGGER_STEP_OVER || kind == DEBUGGER_STEP_OUT ? depth : 0));
    struct step *step = &debugger->step;
    if (!step->origin.type)
        return start_step(debugger, DEBUGGER_STEP_INTO);
    if (kind == DEBUGGER_STEP_INSTRUCTION)
        step->from = NULL;
    if (kind != DEBUGGER_STEP_OUT)
        return start_step(debugger, kind);
    step->leaves_inlined = step_is_in_inline_function(debugger, step->origin);
    if (step->leaves_inlined)
        return start_step(debugger, DEBUGGER_STEP_OVER);
    step->wants_result = depth || !step->is_in_yield;
    return start_step(debugger, kind);
}

struct error *debugger_step_into_call(struct debugger *debugger, uint64_t thread, int id) {
    TRY(control_check_free(debugger, thread));
    struct debugger_calls calls;
    TRY(debugger_list_calls(debugger, thread, &debugger->state.arena, &calls));
    const struct debugger_call *call = calls.items;
    for (; calls.count && call->id != id; calls.count--)
        call++;
    if (!calls.count)
        return error_new(ERROR_NOT_FOUND, "this line has no such call left to make");
    struct debugger_call kept = *call;
    kept.method_name = arena_printf(&debugger->lasting.arena, "%s", call->method_name);
    if (call->class_name) {
        kept.class_name = arena_printf(&debugger->lasting.arena, "%s", call->class_name);
        kept.descriptor = arena_printf(&debugger->lasting.arena, "%s", call->descriptor);
    }
    TRY(begin(debugger, thread, 0));
    struct step *step = &debugger->step;
    step->call = kept;
    if (step_is_at_call(step, step->origin.index)) {
        step->from = step_class_of_call(step);
        return start_step(debugger, DEBUGGER_STEP_INTO);
    }
    step->approaches_call = true;
    word_list indexes = {0};
    VECTOR_PUSH(&indexes, kept.id - 1);
    if (kept.twin)
        VECTOR_PUSH(&indexes, kept.twin - 1);
    struct error *error = step_plant(debugger, &indexes, &step->call_requests);
    if (error)
        step_cancel(debugger);
    return error ? error : start_step(debugger, DEBUGGER_STEP_OVER);
}

/* At an exception, an agent takes the frame's end for a throw, and a step out would wait for the catch. */
struct error *step_after_return(struct debugger *debugger, uint64_t thread, struct jdwp_value result) {
    TRY(begin(debugger, thread, 0));
    struct step *step = &debugger->step;
    step->returned = result;
    step->kind = DEBUGGER_STEP_OUT;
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
    TRY(begin(debugger, thread, depth));
    debugger->step.goal_line = line;
    struct error *error = debugger->step.line ? step_plant_goals(debugger, line)
                                              : error_new(ERROR_NOT_FOUND, "this frame has no line numbers");
    if (error)
        step_cancel(debugger);
    return error ? error : start_step(debugger, DEBUGGER_STEP_OUT);
}
