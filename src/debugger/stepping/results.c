#include "debugger/stepping/results.h"

#include "debugger/program/code.h"
#include "debugger/program/frames.h"
#include "debugger/session/ask.h"
#include "debugger/session/session.h"
#include "debugger/stepping/requests.h"

/* Each exception costs round trips, so a step hears of only as many as there are round trips in this time. */
static const double THROWS_SECONDS = 1;
static const double LEAST_ROUND_TRIP_SECONDS = 0.0002;

void step_watch_exit(struct debugger *debugger) {
    struct step *step = &debugger->step;
    step_clear_aids(debugger);
    struct jdwp_modifier class = {.kind = JDWP_MODIFIER_CLASS_ONLY, .id = step->origin.type};
    struct reply *reply = step_request_in_thread(debugger, JDWP_EVENT_METHOD_EXIT_WITH_RETURN_VALUE, class, 0);
    session_warn(debugger, "the result will not be known", await_request(debugger, reply, &step->exit_request));
}

void step_watch_returns(struct debugger *debugger, struct jdwp_location location) {
    struct step *step = &debugger->step;
    if (!step->wants_result)
        return;
    step->deeper_returns = 0;
    const struct expr_member *method =
        class_method(class_of_id(debugger, location.tag, location.type), location.method);
    struct bytecode code = {0};
    if (method && location.index >= 0)
        error_free(method_code(debugger, method, &code)); /* Without it the event is asked for at once. */
    if (!bytecode_length(code, location.index) || bytecode_returns(code, location.index)) {
        step_watch_exit(debugger);
        return;
    }
    word_list returns = {0};
    BYTECODE_EACH(index, code) {
        if (bytecode_returns(code, index))
            VECTOR_PUSH(&returns, index);
    }
    struct error *error = step_plant(debugger, &returns, &step->returns);
    if (error)
        step_watch_exit(debugger);
    error_free(error); /* That does the same, only slowly. */
}

struct reply *step_request_throws(struct debugger *debugger) {
    struct jdwp_modifier any = {.kind = JDWP_MODIFIER_EXCEPTION_ONLY, .caught = true, .uncaught = true};
    return debugger->step.wants_result ? step_request_in_thread(debugger, JDWP_EVENT_EXCEPTION, any, 0) : NULL;
}

/* Skipped code that has caught the method's exception may throw others before the step ends. */
static bool has_origin_frame(struct debugger *debugger) {
    const struct step *step = &debugger->step;
    size_t height = step_height_now(debugger);
    struct jdwp_reader in;
    if (height < step->height || !await_if_any(debugger,
                                               SEND(debugger, &debugger->state, JDWP_THREAD_FRAMES, ID(step->thread),
                                                    INT(height - step->height), INT(1)),
                                               &in))
        return false;
    return jdwp_read_count(&in, FRAME_ENTRY_SIZE) && frame_read(&in).location.method == step->origin.method;
}

void step_take_throw(struct debugger *debugger, uint64_t exception) {
    struct step *step = &debugger->step;
    bool is_costly = ++step->throws * MAX_OF(debugger->round_trip_seconds, LEAST_ROUND_TRIP_SECONDS) > THROWS_SECONDS;
    bool has_frame = has_origin_frame(debugger);
    if (has_frame)
        step->thrown = is_costly ? 0 : exception;
    if (is_costly || !has_frame)
        session_clear_request(debugger, JDWP_EVENT_EXCEPTION, &step->throw_request);
}
