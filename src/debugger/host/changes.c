#include "debugger/host/changes.h"

#include "debugger/host/calls.h"
#include "debugger/host/hazards.h"
#include "debugger/host/scope.h"
#include "debugger/link/replies.h"
#include "debugger/program/frames.h"
#include "debugger/program/objects.h"
#include "debugger/session/ask.h"
#include "debugger/session/session.h"

#include <assert.h>

/* Frees the body. */
static struct error *store(struct debugger *debugger, enum jdwp_command command, struct buffer *body) {
    assert(!debugger->facts.is_read_only);
    /* What is overwritten may be on show, and would have nothing else to keep it. */
    objects_pin(debugger);
    debugger->change_count++;
    struct reply *reply = SEND(debugger, &debugger->state, command, BYTES(body));
    buffer_free(body);
    cache_forget(&debugger->state);
    return await(debugger, reply, NULL);
}

static struct error *write_local(struct expr_host *host, const struct expr_local *local, struct expr_value value) {
    struct debugger *debugger = (struct debugger *)host;
    struct frame frame;
    TRY(frame_of_local(debugger, local, &frame));
    struct buffer body = {0};
    jdwp_write_id(&body, debugger->host_frame.thread);
    jdwp_write_id(&body, frame.id);
    jdwp_write_int(&body, 1);
    jdwp_write_int(&body, (int32_t)local->slot);
    jdwp_write_value(&body, value_to_jdwp(value));
    return store(debugger, JDWP_FRAME_SET_VALUES, &body);
}

static struct error *write_field(struct expr_host *host, uint64_t object, const struct expr_member *field,
                                 struct expr_value value) {
    struct buffer body = {0};
    jdwp_write_id(&body, object ? object : field->holder->id);
    jdwp_write_int(&body, 1);
    jdwp_write_id(&body, field->id);
    jdwp_write_untagged(&body, value_to_jdwp(value));
    return store((struct debugger *)host, object ? JDWP_OBJECT_SET_VALUES : JDWP_CLASS_SET_VALUES, &body);
}

static struct error *write_elements(struct expr_host *host, uint64_t array, int32_t first, int32_t count,
                                    const struct expr_value *values) {
    struct buffer body = {0};
    jdwp_write_id(&body, array);
    jdwp_write_int(&body, first);
    jdwp_write_int(&body, count);
    for (int32_t i = 0; i < count; i++)
        jdwp_write_untagged(&body, value_to_jdwp(values[i]));
    return store((struct debugger *)host, JDWP_ARRAY_SET_VALUES, &body);
}

/* Nothing refers to a new object, so no thread may run, and start a collection, until it is pinned. */
static void prepare_to_allocate(struct debugger *debugger) {
    if (debugger->held_by_event)
        session_hold(debugger);
    objects_pin(debugger);
}

static struct error *keep_new(struct debugger *debugger, struct reply *reply, enum jdwp_tag tag, uint64_t *out) {
    struct jdwp_reader in;
    TRY(await(debugger, reply, &in));
    *out = value_from_jdwp(debugger, tag ? jdwp_read_untagged(&in, tag) : jdwp_read_value(&in)).object;
    objects_pin(debugger);
    return check_read(&in);
}

static struct error *new_string(struct expr_host *host, const char *text, uint64_t *out) {
    struct debugger *debugger = (struct debugger *)host;
    prepare_to_allocate(debugger);
    return keep_new(debugger, SEND(debugger, &debugger->state, JDWP_VM_CREATE_STRING, TEXT(text)), JDWP_TAG_STRING,
                    out);
}

static struct error *new_array(struct expr_host *host, struct expr_class *class, int32_t length, uint64_t *out) {
    struct debugger *debugger = (struct debugger *)host;
    prepare_to_allocate(debugger);
    return keep_new(debugger,
                    SEND(debugger, &debugger->state, JDWP_ARRAY_TYPE_NEW_INSTANCE, ID(class->id), INT(length)), 0, out);
}

/* A wait heeds Ctrl-C only once it has lasted, so many quick calls never would. At a hit, Ctrl-C means a pause. */
static struct error *invoke(struct expr_host *host, const struct expr_call *call, struct expr_value *result,
                            uint64_t *thrown) {
    if (!host->is_at_hit)
        TRY(wire_check(&((struct debugger *)host)->wire));
    return host_invoke(host, call, result, thrown);
}

void host_add_changes(struct expr_host_ops *ops) {
    ops->write_local = write_local;
    ops->write_field = write_field;
    ops->write_elements = write_elements;
    ops->new_string = new_string;
    ops->new_array = new_array;
    ops->invoke = invoke;
    ops->find_hazard = host_find_hazard;
}
