#include "debugger/stepping/compiled_callers.h"

#include "debugger/program/frames.h"
#include "debugger/program/places.h"
#include "debugger/program/thread_facts.h"
#include "debugger/session/ask.h"
#include "debugger/session/session.h"
#include "debugger/session/skipped.h"
#include "debugger/stepping/requests.h"

enum {
    LAST_RELEASE_THAT_LOSES_STEPS = 26
};

static struct error *discard_code(struct debugger *debugger, struct jdwp_location location) {
    int32_t request = 0;
    TRY(await_request(debugger, step_request_breakpoint(debugger, location, 0), &request));
    session_clear_request(debugger, JDWP_EVENT_BREAKPOINT, &request);
    return NULL;
}

static struct error *discard_up_to_end(struct debugger *debugger) {
    const struct step *step = &debugger->step;
    struct debugger_thread thread;
    TRY(thread_read(debugger, &debugger->state, step->thread, &debugger->state.arena, &thread));
    if (!thread.is_virtual)
        return NULL;
    size_t count;
    TRY(frame_count(debugger, step->thread, &count));
    size_t own_depth = count - step->height;
    for (size_t depth = MAX_OF(own_depth, 1); depth < count; depth++) {
        struct frame frame;
        struct debugger_place place;
        TRY(frame_at(debugger, (struct debugger_frame){step->thread, depth}, &frame));
        TRY(place_of(debugger, frame.location, &place));
        const struct expr_member *method =
            class_method(class_of_id(debugger, frame.location.tag, frame.location.type), frame.location.method);
        if (!method || !place.line || (step->from && skipped_from(debugger, place.class_name, step->from)))
            continue;
        TRY(discard_code(debugger, frame.location));
        if (depth > own_depth && !method_only_forwards(method))
            break;
    }
    return NULL;
}

void step_discard_compiled_callers(struct debugger *debugger) {
    if (!debugger->facts.has_our_agent && debugger->has_virtual_threads &&
        debugger->release <= LAST_RELEASE_THAT_LOSES_STEPS)
        session_warn(debugger, "the step may run past the end of this method", discard_up_to_end(debugger));
}
