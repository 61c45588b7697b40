#include "debugger/host/hazards.h"

#include "debugger/link/replies.h"
#include "debugger/program/code.h"
#include "debugger/program/frames.h"
#include "debugger/session/ask.h"
#include "debugger/session/session.h"
#include "expr/eval/hazards.h"

#include <assert.h>

static struct error *search_stack(struct debugger *debugger, uint64_t thread, enum expr_hazard *out) {
    struct jdwp_reader in;
    TRY(await(debugger, ask_frames(debugger, thread), &in));
    size_t count = jdwp_read_count(&in, FRAME_ENTRY_SIZE);
    struct jdwp_reader ahead = in;
    for (size_t i = 0; i < count; i++) {
        struct jdwp_location location = frame_read(&ahead).location;
        const struct class *class = class_of_id(debugger, location.tag, location.type);
        ask_class_source_name(debugger, class);
        ask_class_methods(debugger, class);
    }
    for (size_t i = 0; i < count; i++) {
        struct jdwp_location location = frame_read(&in).location;
        struct class *class = class_of_id(debugger, location.tag, location.type);
        TRY(class_load_signature(debugger, class));
        TRY(class_load_methods(debugger, class));
        const struct expr_member *method = class_method(class, location.method);
        if (method)
            *out =
                MAX_OF(*out, expr_hazard_of_method(class->base.signature, method->name, method->access & ACC_STATIC));
    }
    return check_read(&in);
}

struct error *host_find_hazard(struct expr_host *host, enum expr_hazard *out) {
    struct debugger *debugger = (struct debugger *)host;
    if (!debugger->hazard.is_known && host->frame.class)
        TRY(search_stack(debugger, debugger->host_frame.thread, &debugger->hazard.kind));
    debugger->hazard.is_known = true;
    *out = debugger->hazard.kind;
    return NULL;
}

static struct reply *ask_monitors(struct debugger *debugger, uint64_t thread) {
    return ASK(debugger, &debugger->state, JDWP_THREAD_OWNED_MONITORS, ID(thread));
}

static struct expr_monitors read_monitors(struct debugger *debugger, struct jdwp_reader in) {
    struct expr_monitors held = {.count = jdwp_read_count(&in, 1 + JDWP_ID_SIZE)};
    held.objects = arena_allocate(&debugger->host.arena, held.count, sizeof *held.objects);
    for (size_t i = 0; i < held.count; i++)
        held.objects[i] = jdwp_read_value(&in).bits;
    return held;
}

/* One that cannot be asked has ended, and holds nothing. */
static bool holds_any(struct debugger *debugger, uint64_t thread, struct expr_monitors wanted) {
    struct jdwp_reader in;
    await_if_any(debugger, ask_monitors(debugger, thread), &in);
    struct expr_monitors held = read_monitors(debugger, in);
    for (size_t i = 0; i < held.count; i++)
        for (size_t k = 0; k < wanted.count; k++)
            if (held.objects[i] == wanted.objects[k])
                return true;
    return false;
}

/* Those at events and those that the user has suspended do not run while a call waits. */
static bool is_held_by_stopped(struct debugger *debugger, struct expr_monitors wanted) {
    session_take_events(debugger, 0);
    bool is_held = false;
    VECTOR_EACH (composite, &debugger->undecided)
        ask_monitors(debugger, composite->items[0].thread);
    VECTOR_EACH (composite, &debugger->undecided)
        is_held |= holds_any(debugger, composite->items[0].thread, wanted);
    VECTOR_EACH (thread, &debugger->held_threads)
        is_held |= holds_any(debugger, *thread, wanted);
    return is_held;
}

static bool is_held_by_any(struct debugger *debugger, struct expr_monitors wanted) {
    for (size_t i = 0; i < wanted.count; i++) {
        struct jdwp_reader in;
        await_if_any(debugger, ASK(debugger, &debugger->state, JDWP_OBJECT_MONITOR_INFO, ID(wanted.objects[i])), &in);
        if (jdwp_read_id(&in))
            return true;
    }
    return false;
}

struct error *host_check_monitors(struct debugger *debugger, const struct expr_call *call) {
    assert(debugger->holds_jvm);
    const struct expr_member *callee;
    struct bytecode code = {0};
    TRY(expr_find_callee(&debugger->host, call, &callee));
    if (!(callee->access & (ACC_NATIVE | ACC_ABSTRACT)))
        TRY(method_code(debugger, callee, &code));
    enum synchronized_blocks blocks = bytecode_synchronized_blocks(code);
    if (!blocks && !(callee->access & ACC_SYNCHRONIZED))
        return NULL;
    struct jdwp_reader in;
    struct expr_monitors wanted;
    TRY(await(debugger, ask_monitors(debugger, debugger->host_frame.thread), &in));
    TRY(expr_check_monitors(&debugger->host, call, callee, blocks != SYNCHRONIZES_ON_OTHERS,
                            read_monitors(debugger, in), &wanted));
    if (debugger->hazard.kind == EXPR_INITIALIZING_CLASS && is_held_by_any(debugger, wanted))
        return expr_refuse_held_monitor(call);
    return wanted.count && is_held_by_stopped(debugger, wanted) ? expr_refuse_held_monitor(call) : NULL;
}
