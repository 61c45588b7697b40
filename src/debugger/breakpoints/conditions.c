#include "debugger/breakpoints/conditions.h"

#include "debugger/host/enclosing.h"
#include "debugger/host/host.h"

/* A call may only have been slow, as when it passed many breakpoints by. */
enum {
    MOST_LATE_CALLS = 3
};

/* An earlier expression's call may have timed out, and lie above the frame of the hit. */
static struct error *enter_hit(struct debugger *debugger, const struct point *point, uint64_t thread) {
    size_t depth = debugger->shift.thread == thread ? debugger->shift.frames : 0;
    TRY(host_enter(debugger, (struct debugger_frame){thread, depth}, true, NULL));
    if (point->needs_debugger)
        TRY(host_add_enclosing(debugger));
    debugger->host.is_at_hit = debugger->host.is_passive = true;
    debugger->is_logging = point->message.count;
    if (point->late_call_count >= MOST_LATE_CALLS || (point->late_call_count && debugger->late_calls.count))
        debugger->hazard = (struct known_hazard){true, EXPR_BLOCKED_BEFORE};
    return NULL;
}

static void leave_hit(struct debugger *debugger, struct point *point, uint64_t thread) {
    if (debugger->host.remark)
        point_warn_once(debugger, point, thread, debugger->host.remark);
    if (debugger->is_logging && debugger->shift.thread == thread && debugger->hazard.kind != EXPR_BLOCKED_BEFORE)
        point->late_call_count++;
    debugger->host.remark = NULL;
    debugger->host.is_at_hit = debugger->host.is_passive = debugger->is_logging = false;
}

const char *point_format_message(struct debugger *debugger, struct point *point, uint64_t thread) {
    struct buffer text = {0};
    for (size_t i = 0; i < point->message.count; i++) {
        if (!point->parts[i]) {
            buffer_add_string(&text, point->message.parts[i].text);
            continue;
        }
        struct error *error = enter_hit(debugger, point, thread);
        if (error)
            buffer_printf(&text, "<%s>", error->message);
        else
            expr_add_message_part(&debugger->host, point->parts[i], &text);
        error_free(error);
        leave_hit(debugger, point, thread);
    }
    const char *whole = arena_copy_text(&debugger->state.arena, text.data, text.length);
    buffer_free(&text);
    return whole;
}

bool point_test(struct debugger *debugger, struct point *point, struct debugger_event *event) {
    bool is_true = false;
    struct arena *arena = &debugger->state.arena;
    struct error *error = enter_hit(debugger, point, event->thread);
    if (!error)
        error = expr_test(&debugger->host, point->condition, &is_true, NULL);
    leave_hit(debugger, point, event->thread);
    if (!error)
        return is_true;
    if (!point->message.count)
        event->warning = arena_printf(arena, "%s", error->message);
    else if (expr_is_new_failure(point->condition, error))
        point_warn_once(debugger, point, event->thread, arena_printf(arena, EXPR_NOT_LOGGED, error->message));
    error_free(error);
    return event->warning;
}
