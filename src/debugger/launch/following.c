/* What a launch adds to a session: the JVMs of a wrapper, and the compiler's option for a source file. */
#include "debugger/breakpoints.h"
#include "debugger/launch/family.h"
#include "debugger/launch/launch.h"
#include "debugger/session/session.h"

/* The source launcher passes no -g to javac, and has no way to be told to. */
static void prepare_source_program(struct debugger *debugger) {
    const struct breakpoint *added;
    struct breakpoint_spec spec = {BREAKPOINT_METHOD, "com.sun.tools.javac.main.Arguments.validate",
                                   .condition = "this.options.values.put(\"-g\", \"-g\") != null && this == null",
                                   .is_hidden = true};
    debugger->facts.runs_source_file = true;
    session_warn(debugger, "the program will have no locals", debugger_add_breakpoint(debugger, &spec, &added));
}

static bool next_event_of_wrapper(struct launched *wrapper, struct debugger **debugger, struct arena *arena,
                                  struct debugger_event *event) {
    if (family_next_event(wrapper->family, debugger, arena, event))
        return true;
    *event = (struct debugger_event){DEBUGGER_ENDED, .text = "the program has ended"};
    return launched_wait(wrapper, 0);
}

bool launched_next_event(struct launched *jvm, struct debugger **debugger, struct arena *arena,
                         struct debugger_event *event) {
    if (jvm && jvm->family)
        return next_event_of_wrapper(jvm, debugger, arena, event);
    while (debugger_next_event(*debugger, arena, event)) {
        if (jvm && jvm->runs_source_file && event->kind == DEBUGGER_STOPPED && event->reason == DEBUGGER_AT_START)
            prepare_source_program(*debugger);
        if (event->kind != DEBUGGER_BREAKPOINT_CHANGED || event->breakpoint != HIDDEN_BREAKPOINT)
            return true;
    }
    return false;
}

int launched_descriptor(const struct launched *jvm, const struct debugger *debugger) {
    bool is_held = debugger_is_stopped(debugger) && !debugger_has_failed(debugger);
    return jvm && jvm->family && !is_held ? family_descriptor(jvm->family) : debugger_descriptor(debugger);
}
