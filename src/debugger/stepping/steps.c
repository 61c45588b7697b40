#include "debugger/stepping/steps.h"

#include "debugger/host/host.h"
#include "debugger/host/reading.h"
#include "debugger/host/variables.h"
#include "debugger/program/frames.h"
#include "debugger/program/objects.h"
#include "debugger/program/places.h"
#include "debugger/session/ask.h"
#include "debugger/session/session.h"
#include "debugger/session/skipped.h"

struct reply *step_request(struct debugger *debugger, enum debugger_step kind, const char *from) {
    static const enum jdwp_step_depth depths[] = {[DEBUGGER_STEP_INTO] = JDWP_STEP_INTO,
                                                  [DEBUGGER_STEP_OVER] = JDWP_STEP_OVER,
                                                  [DEBUGGER_STEP_OUT] = JDWP_STEP_OUT,
                                                  [DEBUGGER_STEP_INSTRUCTION] = JDWP_STEP_INTO};
    struct arena *arena = &debugger->state.arena;
    pattern_list patterns = skipped_split_patterns(from ? debugger->skipped : "", arena);
    struct jdwp_request request = {JDWP_EVENT_SINGLE_STEP, JDWP_SUSPEND_ALL, 1,
                                   arena_allocate(arena, patterns.count + 1, sizeof *request.modifiers)};
    request.modifiers[0] = (struct jdwp_modifier){
        .kind = JDWP_MODIFIER_STEP,
        .id = debugger->step.thread,
        .size = kind == DEBUGGER_STEP_INSTRUCTION || kind == DEBUGGER_STEP_OUT ? JDWP_STEP_MIN : JDWP_STEP_LINE,
        .depth = depths[kind]};
    VECTOR_EACH (pattern, &patterns) {
        if (from && !jdwp_pattern_matches(*pattern, from))
            request.modifiers[request.modifier_count++] =
                (struct jdwp_modifier){.kind = JDWP_MODIFIER_CLASS_EXCLUDE, .pattern = *pattern};
    }
    VECTOR_FREE(&patterns);
    return session_request(debugger, request);
}

struct reply *step_request_in_thread(struct debugger *debugger, enum jdwp_event_kind kind,
                                     enum jdwp_suspend_policy policy, struct jdwp_modifier where) {
    struct jdwp_modifier modifiers[] = {where, {.kind = JDWP_MODIFIER_THREAD_ONLY, .id = debugger->step.thread}};
    return session_request(debugger, (struct jdwp_request){kind, policy, COUNT_OF(modifiers), modifiers});
}

void step_cancel(struct debugger *debugger) {
    struct step *step = &debugger->step;
    session_clear_request(debugger, JDWP_EVENT_SINGLE_STEP, &step->request);
    session_clear_request(debugger, JDWP_EVENT_METHOD_EXIT_WITH_RETURN_VALUE, &step->exit_request);
    VECTOR_EACH (goal, &step->goals)
        session_clear_request(debugger, JDWP_EVENT_BREAKPOINT, goal);
    VECTOR_FREE(&step->goals);
    *step = (struct step){0};
}

struct error *step_plant_goals(struct debugger *debugger, struct jdwp_location location, int line) {
    struct lines lines;
    TRY(method_lines(debugger, class_of_id(debugger, location.tag, location.type), location.method, &lines));
    struct reply **replies = arena_allocate(&debugger->state.arena, lines.count, sizeof *replies);
    size_t count = 0;
    int64_t here = location.index;
    for (const struct line_start *start = lines.items; start && start < lines.items + lines.count; start++) {
        location.index = start->index;
        if (line ? start->line == line : start->line > debugger->step.line && start->index > here)
            replies[count++] = step_request_in_thread(
                debugger, JDWP_EVENT_BREAKPOINT, JDWP_SUSPEND_ALL,
                (struct jdwp_modifier){.kind = JDWP_MODIFIER_LOCATION_ONLY, .location = location});
    }
    if (line && !count)
        return error_new(ERROR_NOT_FOUND, "this method has no code at line %d", line);
    for (size_t i = 0; i < count; i++) {
        VECTOR_PUSH(&debugger->step.goals, 0);
        TRY(await_request(debugger, replies[i], VECTOR_LAST(&debugger->step.goals)));
    }
    return NULL;
}

static bool has_goals_in(struct debugger *debugger, const class_list *classes) {
    const struct step *step = &debugger->step;
    return step->goals.count && class_list_has(classes, class_of_id(debugger, step->origin.tag, step->origin.type));
}

void step_clear_goals(struct debugger *debugger, const class_list *classes) {
    if (has_goals_in(debugger, classes))
        VECTOR_EACH (goal, &debugger->step.goals)
            session_clear_request(debugger, JDWP_EVENT_BREAKPOINT, goal);
}

struct error *step_plant_goals_again(struct debugger *debugger, const class_list *classes) {
    if (!has_goals_in(debugger, classes))
        return NULL;
    debugger->step.goals.count = 0;
    return step_plant_goals(debugger, debugger->step.origin, debugger->step.goal_line);
}

static size_t height_now(struct debugger *debugger) {
    struct jdwp_reader in;
    /* A thread that has ended has no frames, which ends the step. */
    await_if_any(debugger, SEND(debugger, &debugger->state, JDWP_THREAD_FRAME_COUNT, ID(debugger->step.thread)), &in);
    return (size_t)jdwp_read_int(&in);
}

/* Returns whether the step goes on. */
static bool await_next_request(struct debugger *debugger, struct reply *reply) {
    struct error *error = await_request(debugger, reply, &debugger->step.request);
    if (error) {
        const char *text = arena_printf(&debugger->state.arena, "Warning: the step ends early: %s", error->message);
        session_emit(debugger, (struct debugger_event){DEBUGGER_LOGGED, .text = text, .warning = error->message});
    }
    error_free(error);
    return debugger->step.request;
}

/* One that cannot be read has no class and no line. The step then ends there, and the stop shows as much. */
static struct debugger_place place_if_known(struct debugger *debugger, struct jdwp_location location) {
    struct debugger_place place;
    error_free(place_of(debugger, location, &place));
    return place;
}

/* After a frame above the stepping one has returned. Returns whether the step goes on. */
static bool unwind_further(struct debugger *debugger, struct jdwp_location location) {
    struct step *step = &debugger->step;
    size_t height = height_now(debugger);
    struct debugger_place place = place_if_known(debugger, location);
    if (height < step->height ||
        (height == step->height && step->kind != DEBUGGER_STEP_OUT && place.line != step->line))
        return false;
    step->is_unwinding = height > step->height;
    session_clear_request(debugger, JDWP_EVENT_SINGLE_STEP, &step->request);
    struct reply *reply = step->is_unwinding ? step_request(debugger, DEBUGGER_STEP_OUT, NULL)
                                             : step_request(debugger, step->kind, place.class_name);
    return await_next_request(debugger, reply);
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
    session_clear_request(debugger, JDWP_EVENT_SINGLE_STEP, &step->request);
    const char *from = place_if_known(debugger, step->origin).class_name;
    await_next_request(debugger, step->is_unwinding ? step_request(debugger, DEBUGGER_STEP_OUT, NULL)
                                                    : step_request(debugger, step->kind, from));
}

/* The JVM makes a class between a lambda and its caller. It has no source. */
static bool is_in_lambda_class(struct debugger *debugger, struct jdwp_location location) {
    struct debugger_place place = place_if_known(debugger, location);
    return !place.line && place.class_name && strstr(place.class_name, "$$Lambda");
}

/* After the one instruction that completes a forced return. Returns whether the step goes on, as any step out would. */
static bool pass_caller(struct debugger *debugger, struct jdwp_location location) {
    struct step *step = &debugger->step;
    const char *from = step->returning_class;
    struct debugger_place place = place_if_known(debugger, location);
    step->returning_class = NULL;
    bool is_skipped = place.class_name && debugger_skips(debugger, place.class_name) && !debugger_skips(debugger, from);
    if (!is_skipped && !is_in_lambda_class(debugger, location))
        return false;
    session_clear_request(debugger, JDWP_EVENT_SINGLE_STEP, &step->request);
    return await_next_request(debugger, step_request(debugger, DEBUGGER_STEP_OUT, from));
}

bool step_ends_at(struct debugger *debugger, const struct jvm_event *jvm_event, const char **text) {
    struct step *step = &debugger->step;
    if (!step->thread || jvm_event->thread != step->thread)
        return false;
    if (jvm_event->request == step->exit_request && jvm_event->location.method == step->origin.method &&
        height_now(debugger) == step->height) {
        step->returned = jvm_event->value;
        session_clear_request(debugger, JDWP_EVENT_METHOD_EXIT_WITH_RETURN_VALUE, &step->exit_request);
    }
    VECTOR_EACH (goal, &step->goals) {
        if (*goal == jvm_event->request)
            return height_now(debugger) <= step->height;
    }
    if (jvm_event->request != step->request || (step->is_unwinding && unwind_further(debugger, jvm_event->location)))
        return false;
    if (step->returning_class && pass_caller(debugger, jvm_event->location))
        return false;
    if (step->kind != DEBUGGER_STEP_INSTRUCTION && is_in_lambda_class(debugger, jvm_event->location))
        return false;
    if (step->returned.tag) {
        host_leave_frame(debugger);
        struct expr_value returned = value_from_jdwp(debugger, step->returned);
        variables_note(debugger, LAST_RETURNED, returned);
        *text = host_brief(debugger, returned);
    }
    return true;
}
