/* Popping frames, and making one return. */
#include "classfile/descriptor.h"
#include "debugger/control/events.h"
#include "debugger/control/running.h"
#include "debugger/control/steps.h"
#include "debugger/host/host.h"
#include "debugger/program/frames.h"
#include "debugger/program/objects.h"
#include "debugger/program/thread_facts.h"
#include "debugger/session/ask.h"
#include "debugger/session/session.h"
#include "debugger/stepping/requests.h"
#include "expr/expr.h"

/* As a virtual thread has once it has yielded. HotSpot cannot pop back to such a frame, and the JDK's agent lets it. */
static struct error *has_frames_in_heap(struct debugger *debugger, uint64_t thread, bool *has) {
    struct debugger_thread facts;
    struct expr_value holder, top = {0}, bottom = {0};
    *has = false;
    TRY(thread_read(debugger, &debugger->state, thread, &debugger->state.arena, &facts));
    if (!facts.is_virtual)
        return NULL;
    TRY(host_enter(debugger, (struct debugger_frame){0}, false, NULL));
    TRY(object_field(debugger, thread, "cont", &holder));
    for (const char *link = "tail"; holder.kind == EXPR_OBJECT && holder.object && !*has; link = "parent") {
        TRY(object_field(debugger, holder.object, link, &holder));
        TRY(object_field(debugger, holder.object, "sp", &top));
        TRY(object_field(debugger, holder.object, "bottom", &bottom));
        *has = top.integer != bottom.integer;
    }
    return NULL;
}

struct error *debugger_pop(struct debugger *debugger, uint64_t thread, size_t depth) {
    TRY(control_check_stopped(debugger));
    if (!debugger_is_thread_stopped(debugger, thread))
        return control_check_free(debugger, thread);
    session_hold(debugger);
    size_t count;
    struct frame frame;
    TRY(frame_at(debugger, (struct debugger_frame){thread, depth}, &frame));
    TRY(frame_count(debugger, thread, &count));
    if (depth + 1 == count)
        return error_new(ERROR_FAILED, "the outermost frame cannot be popped");
    /* For a virtual thread, an agent finds that out only after it has popped the frames above. */
    for (size_t each = 0; each <= depth + 1; each++) {
        struct frame passed;
        TRY(frame_at(debugger, (struct debugger_frame){thread, each}, &passed));
        if (passed.location.index < 0)
            return error_new(ERROR_FAILED, "frame %zu is native, so neither it nor its callee can be popped", each);
    }
    bool has_yielded;
    TRY(has_frames_in_heap(debugger, thread, &has_yielded));
    if (has_yielded && !debugger->facts.has_our_agent)
        return error_new(ERROR_FAILED, "this virtual thread has yielded, so under the JDK's agent a pop could crash "
                                       "the JVM; return from the frame instead, or run with jloupe's agent");
    if (debugger->step.thread == thread)
        step_cancel(debugger);
    objects_pin(debugger);
    struct reply *reply = SEND(debugger, &debugger->state, JDWP_FRAME_POP_FRAMES, ID(thread), ID(frame.id));
    cache_forget(&debugger->state);
    struct error *error = await(debugger, reply, NULL);
    if (!error)
        events_drop_undecided(debugger, thread);
    if (reply->error == JDWP_ERROR_INTERNAL && debugger->facts.has_our_agent) {
        error_free(error);
        return error_new(ERROR_FAILED,
                         "the thread waits inside the JVM, as for a class to be initialized; its top frame "
                         "will be popped when it goes on");
    }
    if (!has_yielded || reply->error != JDWP_ERROR_OPAQUE_FRAME)
        return error;
    error_free(error);
    return error_new(ERROR_FAILED, "a frame in which a virtual thread has yielded cannot be popped; %sreturn from it",
                     depth ? "pop those above it one by one, and " : "");
}

static struct error *evaluate_result(struct debugger *debugger, const char *expression, const char *signature,
                                     struct expr_value *result) {
    struct expr *expr;
    TRY(expr_parse(expression, &expr, NULL));
    struct error *error = expr_evaluate_as(&debugger->host, expr, signature, result, NULL);
    expr_free(expr);
    const char *remark = debugger->host.remark;
    if (remark)
        session_emit(debugger,
                     (struct debugger_event){DEBUGGER_LOGGED, .warning = remark,
                                             .text = arena_printf(&debugger->host.arena, "Note: %s", remark)});
    return error;
}

struct error *debugger_force_return(struct debugger *debugger, uint64_t thread, const char *expression) {
    /* A return that did not follow at once would apply to whatever the thread called next. */
    TRY(control_check_free(debugger, thread));
    session_hold(debugger);
    struct debugger_frame top = {thread, 0};
    struct frame frame;
    TRY(frame_at(debugger, top, &frame));
    TRY(host_enter(debugger, top, true, NULL));
    const struct expr_member *method = class_method((struct class *)debugger->host.frame.class, frame.location.method);
    if (!method)
        return error_new(ERROR_FAILED, "the method has been replaced by a hot swap; pop its frame instead");
    const char *signature = descriptor_result(method->signature);
    if ((*signature == EXPR_VOID) != !expression)
        return error_new(ERROR_USAGE,
                         expression ? "%s returns nothing, so give no value" : "%s needs a value to return",
                         method->name);
    struct expr_value result = {.kind = EXPR_VOID};
    if (expression)
        TRY(evaluate_result(debugger, expression, signature, &result));
    struct buffer value = {0};
    jdwp_write_value(&value, value_to_jdwp(result));
    struct reply *reply = SEND(debugger, &debugger->state, JDWP_THREAD_FORCE_EARLY_RETURN, ID(thread), BYTES(&value));
    buffer_free(&value);
    TRY(await(debugger, reply, NULL));
    return step_after_return(debugger, thread, expression ? value_to_jdwp(result) : (struct jdwp_value){0});
}
