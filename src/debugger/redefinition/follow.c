#include "debugger/redefinition/follow.h"

#include "base/log.h"
#include "debugger/breakpoints/classes.h"
#include "debugger/program/frames.h"
#include "debugger/redefinition/detection.h"
#include "debugger/session/ask.h"
#include "debugger/session/session.h"
#include "debugger/stepping/steps.h"

struct survey {
    class_list running_old_code;
    bool is_instrumenting; /* A thread is inside java.lang.instrument. */
};

static void survey_stack(struct debugger *debugger, uint64_t thread, struct survey *survey) {
    struct jdwp_reader in;
    /* A thread that has ended runs no code. */
    await_if_any(debugger, ask_frames(debugger, thread), &in);
    for (size_t left = jdwp_read_count(&in, FRAME_ENTRY_SIZE); left; left--) {
        struct jdwp_location location = frame_read(&in).location;
        struct class *class = class_of_id(debugger, location.tag, location.type);
        survey->is_instrumenting |= class == debugger->redefinitions.instrumentation;
        if (!location.method && !class_list_has(&survey->running_old_code, class))
            VECTOR_PUSH(&survey->running_old_code, class);
    }
}

static struct error *survey_stacks(struct debugger *debugger, uint64_t thread, struct survey *survey) {
    struct jdwp_reader in;
    TRY(await(debugger, ASK(debugger, &debugger->state, JDWP_VM_ALL_THREADS), &in));
    size_t count = jdwp_read_count(&in, JDWP_ID_SIZE);
    struct jdwp_reader ahead = in;
    for (size_t i = 0; i < count; i++)
        ask_frames(debugger, jdwp_read_id(&ahead));
    for (size_t i = 0; i < count; i++)
        survey_stack(debugger, jdwp_read_id(&in), survey);
    /* It may be virtual, and so not listed. */
    if (thread)
        survey_stack(debugger, thread, survey);
    return NULL;
}

static void warn_of_gaps(struct debugger *debugger, const class_list *classes, enum redefinition_cause cause,
                         uint64_t thread) {
    struct arena *arena = &debugger->state.arena;
    struct survey survey = {0};
    bool is_surveyed = false;
    VECTOR_EACH (point, &debugger->points) {
        const struct class *class = (*point)->shown.is_enabled ? point_class_among(*point, classes) : NULL;
        if (!class)
            continue;
        if (!is_surveyed)
            point_report_error(debugger, *point, survey_stacks(debugger, thread, &survey));
        is_surveyed = true;
        if (cause == REDEFINED_EARLIER && !survey.is_instrumenting)
            point_give_warning(debugger, *point,
                               arena_printf(arena,
                                            "a native agent has redefined %s or a superclass, and hits since then may "
                                            "have been missed; jloupe's agent would miss none",
                                            class->name));
        /* The start of a method is behind every call of it that is under way. */
        if (point_is_of_line(*point) && class_list_has(&survey.running_old_code, class)) {
            point_warn_once(debugger, *point, 0,
                            arena_printf(arena,
                                         "another agent has changed %s. Calls that were under way go on in the old "
                                         "code, which has no breakpoints; new calls stop",
                                         class->name));
        }
    }
    VECTOR_FREE(&survey.running_old_code);
}

void redefinitions_follow(struct debugger *debugger, const class_list *classes, enum redefinition_cause cause,
                          uint64_t thread) {
    VECTOR_EACH (class, classes)
        LOG("%s has been redefined by %s", (*class)->name ? (*class)->name : "a class",
            cause == REDEFINED_BY_US ? "the debugger" : "another agent");
    session_hold(debugger);
    classes_forget_code(debugger, classes);
    if (cause != REDEFINED_BY_US)
        warn_of_gaps(debugger, classes, cause, thread);
    /* The JDK's agent sets no breakpoint where it believes that it has one, so all must go before any comes back. */
    points_drop_sites(debugger, classes);
    step_clear_goals(debugger, classes);
    redefinition_detection_renew(debugger, classes);
    points_plant_again(debugger, cause == REDEFINED_BY_US);
    step_leave_old_code(debugger);
    session_warn(debugger, "cannot run on to that line", step_plant_goals_again(debugger, classes));
}
