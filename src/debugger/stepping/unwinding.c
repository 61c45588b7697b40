#include "debugger/stepping/unwinding.h"

#include "debugger/program/code.h"
#include "debugger/program/frames.h"
#include "debugger/session/ask.h"
#include "debugger/session/session.h"
#include "debugger/stepping/requests.h"

enum {
    FEWEST_LEAPT = 32,
    /* Enough to get out of the making of an exception, where an agent in standby reports it. */
    FIRST_BAR = 16,
};

/* Finds where the stepping frame goes on, and how often the frames above will pass there. False if that is unknown. */
static bool find_arrival(struct debugger *debugger, struct jdwp_location *arrival, int32_t *passes, bool *is_there) {
    const struct step *step = &debugger->step;
    struct jdwp_reader in;
    await_if_any(debugger, ask_frames(debugger, step->thread), &in);
    size_t height = jdwp_read_count(&in, FRAME_ENTRY_SIZE);
    if (height <= step->height)
        return false;
    struct jdwp_reader above = in;
    jdwp_read_bytes(&in, (height - step->height) * FRAME_ENTRY_SIZE);
    *arrival = frame_read(&in).location;
    const struct expr_member *method =
        class_method(class_of_id(debugger, arrival->tag, arrival->type), arrival->method);
    if (!method || arrival->index < 0)
        return false;
    struct bytecode code = {0};
    error_free(method_code(debugger, method, &code)); /* Without it there is no instruction. */
    size_t length = bytecode_length(code, arrival->index);
    if (!length || !bytecode_runs_straight(code, arrival->index))
        return false;
    struct jdwp_location top = frame_read(&above).location;
    for (*passes = 0; --height > step->height;) {
        struct jdwp_location each = frame_read(&above).location;
        *passes += each.type == arrival->type && each.method == arrival->method && each.index == arrival->index;
    }
    arrival->index += (int64_t)length;
    *is_there = top.method == arrival->method && top.index == arrival->index;
    return true;
}

static bool leap(struct debugger *debugger, size_t height) {
    struct step *step = &debugger->step;
    struct jdwp_location arrival;
    int32_t passes;
    bool is_there;
    step->leap.height = height;
    if (!find_arrival(debugger, &arrival, &passes, &is_there) || (is_there && !passes))
        return false;
    session_clear_request(debugger, JDWP_EVENT_SINGLE_STEP, &step->request);
    struct jdwp_modifier any = {.kind = JDWP_MODIFIER_EXCEPTION_ONLY, .caught = true, .uncaught = true};
    struct reply *throw = step_request_in_thread(debugger, JDWP_EVENT_EXCEPTION, any, 0);
    struct reply *breakpoint = step_request_breakpoint(debugger, arrival, passes + 1);
    /* Steps do the same, only slowly. */
    error_free(await_request(debugger, throw, &step->leap.throw));
    error_free(await_request(debugger, breakpoint, &step->leap.arrival));
    /* The JDK's agent takes the first hit that it would report where its last step ended for that step, and drops it.
     */
    if (is_there)
        error_free(
            await_request(debugger, step_request_breakpoint(debugger, arrival, passes), &step->leap.early_arrival));
    return step->leap.throw &&step->leap.arrival && (!is_there || step->leap.early_arrival);
}

void step_judge_leap(struct debugger *debugger, size_t height, bool has_thrown) {
    struct step *step = &debugger->step;
    if (!has_thrown && 2 * height <= step->leap.height + step->height)
        return;
    step->leap.barred = MAX_OF(step->leap.next_bar, FIRST_BAR);
    step->leap.next_bar = 2 * step->leap.barred;
}

bool step_unwind(struct debugger *debugger, size_t height) {
    struct step *step = &debugger->step;
    if (step->leap.barred) {
        step->leap.barred--;
    } else if (height >= step->height + FEWEST_LEAPT) {
        if (leap(debugger, height))
            return true;
        step_clear_aids(debugger);
        step_judge_leap(debugger, height, true);
    }
    return step_request_anew(debugger, DEBUGGER_STEP_OUT, NULL);
}
