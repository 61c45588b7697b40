#include "debugger/breakpoints/point.h"

#include "debugger/program/thread_facts.h"
#include "debugger/session/session.h"

int point_number(const struct debugger *debugger, const struct point *point) {
    if (point->shown.spec.is_builtin)
        return BUILTIN_BREAKPOINT;
    if (point->shown.spec.is_hidden)
        return HIDDEN_BREAKPOINT;
    return point->shown.id ? point->shown.id : debugger->last_point_id + 1;
}

uint64_t point_hits_to_go(const struct point *point) {
    uint64_t number = point->rule.number, hits = point->shown.hit_count;
    if (point->rule.kind == HITS_EVERY)
        return number - hits % number;
    return hits < number ? number - hits : point->rule.kind != HITS_ONLY;
}

bool point_has_seen(const struct point *point, struct constant_text name) {
    VECTOR_EACH (class, &point->seen) {
        const char *signature = (*class)->base.signature;
        if (strlen(signature) == name.length + 2 && memcmp(signature + 1, name.bytes, name.length) == 0)
            return true;
    }
    return false;
}

void point_announce(struct debugger *debugger, struct point *point, struct error *error) {
    if (error)
        point->shown.problem = arena_printf(&point->arena, "%s", error->message);
    error_free(error);
    session_emit(debugger, (struct debugger_event){.kind = DEBUGGER_BREAKPOINT_CHANGED, .breakpoint = point->shown.id});
}

void point_report_error(struct debugger *debugger, struct point *point, struct error *error) {
    /* The loss of the link gets its own event. */
    if (error && !debugger->wire.failure)
        point_announce(debugger, point, error);
    else
        error_free(error);
}

void point_give_warning(struct debugger *debugger, const struct point *point, const char *text) {
    const char *whole = arena_printf(&debugger->state.arena, "Warning: breakpoint %d: %s", point->shown.id, text);
    session_emit(debugger, (struct debugger_event){DEBUGGER_LOGGED, .breakpoint = point->shown.id, .text = whole,
                                                   .warning = text});
}

void point_warn_once(struct debugger *debugger, struct point *point, uint64_t thread, const char *text) {
    uint64_t hash = hash_bytes(text, strlen(text));
    if (words_contain(&point->warnings, hash))
        return;
    VECTOR_PUSH(&point->warnings, hash);
    struct debugger_thread facts = {0};
    struct arena *arena = &debugger->state.arena;
    if (thread)
        error_free(thread_read(debugger, &debugger->state, thread, arena, &facts)); /* It may have ended since. */
    int id = point_number(debugger, point);
    const char *whole =
        arena_printf(arena, "Warning: breakpoint %d%s: %s", id,
                     facts.number ? arena_printf(arena, ", in thread %lld", (long long)facts.number) : "", text);
    session_emit(debugger, (struct debugger_event){DEBUGGER_LOGGED, .breakpoint = id, .thread = thread, .text = whole,
                                                   .warning = text});
}
