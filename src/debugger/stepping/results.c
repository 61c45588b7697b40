#include "debugger/stepping/results.h"

#include "debugger/program/code.h"
#include "debugger/session/session.h"
#include "debugger/stepping/requests.h"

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
