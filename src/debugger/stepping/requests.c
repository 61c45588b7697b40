#include "debugger/stepping/requests.h"

#include "base/cstring.h"
#include "debugger/program/frames.h"
#include "debugger/program/objects.h"
#include "debugger/program/places.h"
#include "debugger/session/ask.h"
#include "debugger/session/session.h"
#include "debugger/session/skipped.h"

/* With a filter for each skipped pattern that JDWP can take. */
static struct reply *request_unskipped(struct debugger *debugger, enum jdwp_event_kind kind,
                                       enum jdwp_suspend_policy policy, struct jdwp_modifier first, const char *from) {
    struct arena *arena = &debugger->state.arena;
    pattern_list patterns = skipped_split_patterns(from ? debugger->skipped : "", arena);
    struct jdwp_request request = {kind, policy, 1, arena_allocate(arena, patterns.count + 1, sizeof first)};
    request.modifiers[0] = first;
    VECTOR_EACH (pattern, &patterns) {
        if (from && skipped_is_plain(*pattern) && !jdwp_pattern_matches(*pattern, from))
            request.modifiers[request.modifier_count++] =
                (struct jdwp_modifier){.kind = JDWP_MODIFIER_CLASS_EXCLUDE, .pattern = *pattern};
    }
    VECTOR_FREE(&patterns);
    return session_request(debugger, request);
}

struct reply *step_request(struct debugger *debugger, enum debugger_step kind, const char *from) {
    static const enum jdwp_step_depth depths[] = {[DEBUGGER_STEP_INTO] = JDWP_STEP_INTO,
                                                  [DEBUGGER_STEP_OVER] = JDWP_STEP_OVER,
                                                  [DEBUGGER_STEP_OUT] = JDWP_STEP_OUT,
                                                  [DEBUGGER_STEP_INSTRUCTION] = JDWP_STEP_INTO};
    const struct step *step = &debugger->step;
    struct jdwp_modifier modifier = {
        .kind = JDWP_MODIFIER_STEP,
        .id = step->thread,
        .size = kind == DEBUGGER_STEP_INSTRUCTION || kind == DEBUGGER_STEP_OUT ? JDWP_STEP_MIN : JDWP_STEP_LINE,
        .depth = kind == DEBUGGER_STEP_INSTRUCTION && from ? JDWP_STEP_OVER : depths[kind]};
    return request_unskipped(debugger, JDWP_EVENT_SINGLE_STEP,
                             step->stops_alone ? JDWP_SUSPEND_EVENT_THREAD : JDWP_SUSPEND_ALL, modifier, from);
}

struct reply *step_request_entries(struct debugger *debugger, enum debugger_step kind) {
    const struct step *step = &debugger->step;
    if (kind != DEBUGGER_STEP_INTO || !step->origin.type)
        return NULL;
    struct jdwp_modifier thread = {.kind = JDWP_MODIFIER_THREAD_ONLY, .id = step->thread};
    return request_unskipped(debugger, JDWP_EVENT_METHOD_ENTRY, JDWP_SUSPEND_EVENT_THREAD, thread, step->from);
}

bool step_request_anew(struct debugger *debugger, enum debugger_step kind, const char *from) {
    struct step *step = &debugger->step;
    session_clear_request(debugger, JDWP_EVENT_SINGLE_STEP, &step->request);
    session_clear_request(debugger, JDWP_EVENT_METHOD_ENTRY, &step->entry_request);
    struct reply *entries = step_request_entries(debugger, kind);
    session_warn(debugger, "the step ends early",
                 await_request(debugger, step_request(debugger, kind, from), &step->request));
    if (entries)
        error_free(await_request(debugger, entries, &step->entry_request)); /* Most steps do without. */
    return step->request;
}

struct reply *step_request_in_thread(struct debugger *debugger, enum jdwp_event_kind kind, struct jdwp_modifier where,
                                     int32_t count) {
    struct jdwp_modifier modifiers[] = {where,
                                        {.kind = JDWP_MODIFIER_THREAD_ONLY, .id = debugger->step.thread},
                                        {.kind = JDWP_MODIFIER_COUNT, .count = count}};
    return session_request(
        debugger, (struct jdwp_request){kind, JDWP_SUSPEND_EVENT_THREAD, COUNT_OF(modifiers) - !count, modifiers});
}

struct reply *step_request_thread_end(struct debugger *debugger) {
    struct jdwp_modifier thread = {.kind = JDWP_MODIFIER_THREAD_ONLY, .id = debugger->step.thread};
    return session_request(debugger, (struct jdwp_request){JDWP_EVENT_THREAD_DEATH, JDWP_SUSPEND_NONE, 1, &thread});
}

struct reply *step_request_breakpoint(struct debugger *debugger, struct jdwp_location location, int32_t count) {
    struct jdwp_modifier where = {.kind = JDWP_MODIFIER_LOCATION_ONLY, .location = location};
    return step_request_in_thread(debugger, JDWP_EVENT_BREAKPOINT, where, count);
}

struct error *step_plant(struct debugger *debugger, word_list *indexes, request_ids *ids) {
    size_t count = indexes->count;
    struct reply **replies = arena_allocate(&debugger->state.arena, count, sizeof *replies);
    struct jdwp_location location = debugger->step.origin;
    for (size_t i = 0; i < count; i++) {
        location.index = (int64_t)indexes->items[i];
        replies[i] = step_request_breakpoint(debugger, location, 0);
    }
    VECTOR_FREE(indexes);
    struct error *first = NULL;
    for (size_t i = 0; i < count; i++) {
        VECTOR_PUSH(ids, 0);
        struct error *error = await_request(debugger, replies[i], VECTOR_LAST(ids));
        if (first)
            error_free(error); /* One speaks for those after it. */
        else
            first = error;
    }
    return first;
}

struct error *step_plant_goals(struct debugger *debugger, int line) {
    struct step *step = &debugger->step;
    struct lines lines;
    TRY(method_lines(debugger, class_of_id(debugger, step->origin.tag, step->origin.type), step->origin.method,
                     &lines));
    const struct line_start *here = line_start_at(lines, step->origin.index);
    word_list goals = {0};
    for (const struct line_start *start = lines.items; start && start < lines.items + lines.count; start++) {
        if ((!here || string_equals_or_null(start->source_name, here->source_name)) &&
            (line ? start->line == line : start->line > step->line && start->index > step->origin.index))
            VECTOR_PUSH(&goals, start->index);
    }
    if (line && !goals.count)
        return error_new(ERROR_NOT_FOUND, "this method has no code at line %d", line);
    return step_plant(debugger, &goals, &step->goals);
}

bool step_has_request(const request_ids *ids, int32_t request) {
    VECTOR_EACH (id, ids) {
        if (*id == request)
            return true;
    }
    return false;
}

void step_clear_breakpoints(struct debugger *debugger, request_ids *ids) {
    VECTOR_EACH (id, ids)
        session_clear_request(debugger, JDWP_EVENT_BREAKPOINT, id);
    VECTOR_FREE(ids);
}

void step_clear_aids(struct debugger *debugger) {
    struct step *step = &debugger->step;
    session_clear_request(debugger, JDWP_EVENT_BREAKPOINT, &step->leap.arrival);
    session_clear_request(debugger, JDWP_EVENT_BREAKPOINT, &step->leap.early_arrival);
    session_clear_request(debugger, JDWP_EVENT_EXCEPTION, &step->leap.throw);
    session_clear_request(debugger, JDWP_EVENT_METHOD_EXIT_WITH_RETURN_VALUE, &step->exit_request);
    step_clear_breakpoints(debugger, &step->returns);
}

void step_stop_awaiting(struct debugger *debugger, struct resumption *resumption) {
    session_clear_request(debugger, JDWP_EVENT_BREAKPOINT, &resumption->request);
    if (resumption->state)
        object_let_go(debugger, resumption->state);
    resumption->state = 0;
}

void step_unfollow_coroutine(struct debugger *debugger) {
    struct coroutine_step *coroutine = &debugger->step.coroutine;
    step_stop_awaiting(debugger, &coroutine->own);
    step_stop_awaiting(debugger, &coroutine->caller);
    step_clear_breakpoints(debugger, &coroutine->suspensions);
}

void step_clear_requests(struct debugger *debugger) {
    struct step *step = &debugger->step;
    session_clear_request(debugger, JDWP_EVENT_SINGLE_STEP, &step->request);
    session_clear_request(debugger, JDWP_EVENT_METHOD_ENTRY, &step->entry_request);
    session_clear_request(debugger, JDWP_EVENT_EXCEPTION, &step->throw_request);
    session_clear_request(debugger, JDWP_EVENT_THREAD_DEATH, &step->end_request);
    step_clear_breakpoints(debugger, &step->call_requests);
    step_clear_aids(debugger);
    step_clear_breakpoints(debugger, &step->goals);
    step_clear_breakpoints(debugger, &step->coroutine.suspensions);
}

void step_cancel(struct debugger *debugger) {
    step_clear_requests(debugger);
    step_unfollow_coroutine(debugger);
    debugger->step = (struct step){0};
}

void step_forget_end(struct debugger *debugger) {
    uint64_t thread = debugger->stepped_thread;
    debugger->stepped_thread = 0;
    if (!thread || debugger->facts.has_our_agent)
        return;
    struct frame top = {0};
    struct error *error = frame_at(debugger, (struct debugger_frame){thread, 0}, &top);
    struct jdwp_modifier modifiers[] = {{.kind = JDWP_MODIFIER_LOCATION_ONLY, .location = top.location},
                                        {.kind = JDWP_MODIFIER_THREAD_ONLY, .id = thread},
                                        {.kind = JDWP_MODIFIER_COUNT, .count = 1}};
    struct jdwp_request once = {JDWP_EVENT_BREAKPOINT, JDWP_SUSPEND_NONE, COUNT_OF(modifiers), modifiers};
    int32_t request;
    if (!error && top.location.method && top.location.index >= 0)
        error = await_request(debugger, session_request(debugger, once), &request);
    error_free(error); /* Where this breakpoint cannot be, none of the user's can. */
}

size_t step_height_now(struct debugger *debugger) {
    struct jdwp_reader in;
    /* A thread that has ended has no frames, which ends the step. */
    await_if_any(debugger, SEND(debugger, &debugger->state, JDWP_THREAD_FRAME_COUNT, ID(debugger->step.thread)), &in);
    return (size_t)jdwp_read_int(&in);
}
