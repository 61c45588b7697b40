/* What a launch adds to a session: the JVMs of a wrapper, and the compiler's option for a source file. */
#include "debugger/breakpoints.h"
#include "debugger/launch/family.h"
#include "debugger/launch/launch.h"
#include "debugger/launch/source_programs.h"

static bool next_event_of_wrapper(struct launched *wrapper, struct debugger **debugger, struct arena *arena,
                                  struct debugger_event *event) {
    if (family_next_event(wrapper->family, debugger, arena, event))
        return true;
    if (!launched_wait(wrapper, 0))
        return false;
    pid_t left = wrapper->signal ? 0 : family_direct_jvm(wrapper->family);
    bool may_call = !left && !wrapper->is_outlived && launched_may_still_call(wrapper);
    family_outlast_wrapper(wrapper->family, may_call);
    if (left && !wrapper->is_outlived) {
        wrapper->is_outlived = true;
        const char *text = arena_printf(arena, "The command has exited with status %d, and has left JVM %d running.",
                                        wrapper->status, left);
        *event = (struct debugger_event){DEBUGGER_LOGGED, .text = text, .warning = text};
        return true;
    }
    if (!left && !may_call && family_take_miss(wrapper->family)) {
        const char *text = "No breakpoint was hit, because no JVM that the command started has loaded its "
                           "class. " LAUNCH_DAEMON_ADVICE;
        *event = (struct debugger_event){DEBUGGER_LOGGED, .text = text, .warning = text};
        return true;
    }
    *event = (struct debugger_event){DEBUGGER_ENDED, .text = "the program has ended"};
    return !left && !may_call;
}

bool launched_next_event(struct launched *jvm, struct debugger **debugger, struct arena *arena,
                         struct debugger_event *event) {
    while (jvm && jvm->family ? next_event_of_wrapper(jvm, debugger, arena, event)
                              : debugger_next_event(*debugger, arena, event)) {
        if (jvm && event->kind == DEBUGGER_STOPPED && event->reason == DEBUGGER_AT_START)
            source_program_prepare(*debugger);
        if (event->kind != DEBUGGER_BREAKPOINT_CHANGED || event->breakpoint != HIDDEN_BREAKPOINT)
            return true;
    }
    return false;
}

int launched_descriptor(const struct launched *jvm, const struct debugger *debugger) {
    bool is_held = debugger_is_stopped(debugger) && !debugger_has_failed(debugger);
    return jvm && jvm->family && !is_held ? family_descriptor(jvm->family) : debugger_descriptor(debugger);
}
