/* Steps, and running to a line. */
#include "base/clock.h"
#include "base/cstring.h"
#include "debugger/control/events.h"
#include "debugger/control/running.h"
#include "debugger/host/host.h"
#include "debugger/program/thread_facts.h"

/* Watching for a method's exit keeps its thread interpreted, so a method that takes longer does not tell its result. */
static const double EXIT_WATCH_SECONDS = 1;

typedef VECTOR(const char *) pattern_list;

static pattern_list split_patterns(const char *text, struct arena *arena) {
    pattern_list patterns = {0};
    for (size_t length; (length = strcspn(text += strspn(text, " "), " ")); text += length)
        VECTOR_PUSH(&patterns, arena_copy_text(arena, text, length));
    return patterns;
}

bool debugger_skips(struct debugger *debugger, const char *class_name) {
    pattern_list patterns = split_patterns(debugger->skipped, &debugger->state.arena);
    bool skips = false;
    VECTOR_EACH (pattern, &patterns)
        skips |= jdwp_pattern_matches(*pattern, class_name);
    VECTOR_FREE(&patterns);
    return skips;
}

struct error *debugger_set_skipped(struct debugger *debugger, const char *text) {
    pattern_list patterns = split_patterns(text, &debugger->state.arena);
    struct error *error = NULL;
    VECTOR_EACH (pattern, &patterns) {
        const char *star = strchr(*pattern, '*');
        if (!error && star && (star != strrchr(*pattern, '*') || (star != *pattern && star[1]) || !(*pattern)[1]))
            error = error_new(ERROR_USAGE, "%s is no pattern: give a class's name with a star at one end", *pattern);
    }
    VECTOR_FREE(&patterns);
    TRY(error);
    char *copy = memory_copy_string(text);
    free(debugger->skipped);
    debugger->skipped = copy;
    return NULL;
}

const char *debugger_skipped(const struct debugger *debugger) {
    return debugger->skipped;
}

/* A step that begins in a skipped class does not skip that one. With no `from` it skips nothing. */
static struct reply *request_step(struct debugger *debugger, enum debugger_step kind, const char *from) {
    static const enum jdwp_step_depth depths[] = {[DEBUGGER_STEP_INTO] = JDWP_STEP_INTO,
                                                  [DEBUGGER_STEP_OVER] = JDWP_STEP_OVER,
                                                  [DEBUGGER_STEP_OUT] = JDWP_STEP_OUT,
                                                  [DEBUGGER_STEP_INSTRUCTION] = JDWP_STEP_INTO};
    struct arena *arena = &debugger->state.arena;
    pattern_list patterns = split_patterns(from ? debugger->skipped : "", arena);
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

static struct reply *request_in_thread(struct debugger *debugger, enum jdwp_event_kind kind,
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
static struct error *go(struct debugger *debugger, enum debugger_step kind, const char *from, uint64_t exit_class) {
    struct step *step = &debugger->step;
    step->kind = kind;
    session_drop_state(debugger);
    struct reply *exit = NULL;
    if (exit_class)
        exit = request_in_thread(debugger, JDWP_EVENT_METHOD_EXIT_WITH_RETURN_VALUE, JDWP_SUSPEND_EVENT_THREAD,
                                 (struct jdwp_modifier){.kind = JDWP_MODIFIER_CLASS_ONLY, .id = exit_class});
    /* JDK 21 shows the frames of a yield, but never tells of their end, which a step out would wait for. */
    enum debugger_step first = step->is_unwinding ? DEBUGGER_STEP_OUT : kind;
    if (step->is_in_yield && first == DEBUGGER_STEP_OUT)
        first = DEBUGGER_STEP_OVER;
    struct reply *reply = request_step(debugger, first, step->is_unwinding ? NULL : from);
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
        return go(debugger, DEBUGGER_STEP_INTO, "", 0);
    const struct expr_member *method =
        class_method(class_of_id(debugger, location.tag, location.type), location.method);
    bool has_result = kind == DEBUGGER_STEP_OUT && method && !string_ends_with(method->signature, ")V");
    return go(debugger, kind, kind == DEBUGGER_STEP_INSTRUCTION ? NULL : place.class_name,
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
        await_request(debugger, request_step(debugger, DEBUGGER_STEP_INSTRUCTION, NULL), &step->request);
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

static struct error *plant_goals(struct debugger *debugger, struct jdwp_location location, int line) {
    struct lines lines;
    TRY(method_lines(debugger, class_of_id(debugger, location.tag, location.type), location.method, &lines));
    struct reply **replies = arena_allocate(&debugger->state.arena, lines.count, sizeof *replies);
    size_t count = 0;
    int64_t here = location.index;
    for (const struct line_start *start = lines.items; start && start < lines.items + lines.count; start++) {
        location.index = start->index;
        if (line ? start->line == line : start->line > debugger->step.line && start->index > here)
            replies[count++] =
                request_in_thread(debugger, JDWP_EVENT_BREAKPOINT, JDWP_SUSPEND_ALL,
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

void step_uproot_goals(struct debugger *debugger, const class_list *classes) {
    if (has_goals_in(debugger, classes))
        VECTOR_EACH (goal, &debugger->step.goals)
            session_clear_request(debugger, JDWP_EVENT_BREAKPOINT, goal);
}

struct error *step_plant_goals_again(struct debugger *debugger, const class_list *classes) {
    if (!has_goals_in(debugger, classes))
        return NULL;
    debugger->step.goals.count = 0;
    return plant_goals(debugger, debugger->step.origin, debugger->step.goal_line);
}

struct error *debugger_run_until(struct debugger *debugger, uint64_t thread, size_t depth, int line) {
    struct jdwp_location location = {0};
    struct debugger_place place = {0};
    TRY(begin(debugger, thread, depth, &location, &place));
    debugger->step.goal_line = line;
    struct error *error = place.line ? plant_goals(debugger, location, line)
                                     : error_new(ERROR_NOT_FOUND, "this frame has no line numbers");
    if (error)
        step_cancel(debugger);
    return error ? error : go(debugger, DEBUGGER_STEP_OUT, place.class_name, 0);
}

static size_t height_now(struct debugger *debugger) {
    struct jdwp_reader in;
    await_if_any(debugger, SEND(debugger, &debugger->state, JDWP_THREAD_FRAME_COUNT, ID(debugger->step.thread)), &in);
    return (size_t)jdwp_read_int(&in);
}

/* Returns whether the step goes on. */
static bool await_next_leg(struct debugger *debugger, struct reply *reply) {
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
    struct reply *reply = step->is_unwinding ? request_step(debugger, DEBUGGER_STEP_OUT, NULL)
                                             : request_step(debugger, step->kind, place.class_name);
    return await_next_leg(debugger, reply);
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
    return await_next_leg(debugger, request_step(debugger, DEBUGGER_STEP_OUT, from));
}

bool step_ends_at(struct debugger *debugger, const struct occurrence *occurrence, const char **text) {
    struct step *step = &debugger->step;
    if (!step->thread || occurrence->thread != step->thread)
        return false;
    if (occurrence->request == step->exit_request && occurrence->location.method == step->origin.method &&
        height_now(debugger) == step->height) {
        step->returned = occurrence->value;
        session_clear_request(debugger, JDWP_EVENT_METHOD_EXIT_WITH_RETURN_VALUE, &step->exit_request);
    }
    VECTOR_EACH (goal, &step->goals) {
        if (*goal == occurrence->request)
            return height_now(debugger) <= step->height;
    }
    if (occurrence->request != step->request || (step->is_unwinding && unwind_further(debugger, occurrence->location)))
        return false;
    if (step->returning_class && pass_caller(debugger, occurrence->location))
        return false;
    if (step->kind != DEBUGGER_STEP_INSTRUCTION && is_in_lambda_class(debugger, occurrence->location))
        return false;
    if (step->returned.tag) {
        host_leave_frame(debugger);
        *text = host_brief(debugger, host_take_value(debugger, step->returned));
    }
    return true;
}
