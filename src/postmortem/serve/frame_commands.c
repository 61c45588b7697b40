/* Frames and their locals. The id of a frame is its depth plus one. */
#include "hotspot/metadata/klass_facts.h"
#include "hotspot/metadata/local_slots.h"
#include "postmortem/serve/backend.h"

/* An obsolete method goes by the id 0. */
void write_location(struct postmortem *server, struct buffer *out, const struct location *location) {
    const struct method *method = location->method;
    uint64_t *id = map_get(&server->id_by_method, method->address);
    if (!id) {
        map_put(&server->id_by_method, method->address, id = ARENA_NEW(snapshot_arena(server->vm), uint64_t));
        *id = method_current_version(server->vm, method);
    }
    const struct served_type *type = type_of_klass(server, method->holder);
    jdwp_write_location(
        out, (struct jdwp_location){type->tag, type->id, *id, method->access & ACC_NATIVE ? -1 : location->bci});
}

static enum jdwp_error frame_count(struct request *request) {
    jdwp_write_int(request->out, (int32_t)request->thread->stack->count);
    return JDWP_ERROR_NONE;
}

static enum jdwp_error frames(struct request *request) {
    const struct stack *stack = request->thread->stack;
    int64_t first = jdwp_read_int(request->in), count = jdwp_read_int(request->in), all = (int64_t)stack->count;
    count = count == -1 ? all - first : count;
    if (first < 0 || first > all || (count && first == all))
        return JDWP_ERROR_INVALID_INDEX;
    if (count < 0 || first + count > all)
        return JDWP_ERROR_INVALID_LENGTH;
    jdwp_write_int(request->out, (int32_t)count);
    for (int64_t depth = first; depth < first + count; depth++) {
        jdwp_write_id(request->out, depth + 1);
        write_location(request->server, request->out, stack->frames[depth].location);
    }
    return JDWP_ERROR_NONE;
}

struct served_frame {
    const struct method *method;
    struct frame_locals locals;
    struct jdwp_value if_missing;
};

/* A thread's locals are read together and kept, so that a scalar-replaced object keeps its one id. */
static enum jdwp_error read_frame(struct request *request, struct served_frame *out) {
    struct postmortem *server = request->server;
    const struct java_thread *thread = request->thread;
    uint64_t depth = jdwp_read_id(request->in) - 1;
    if (depth >= thread->stack->count)
        return JDWP_ERROR_INVALID_FRAMEID;
    struct frame_locals *all = map_get(&server->locals_by_thread, thread->object);
    if (!all) {
        all = arena_allocate(snapshot_arena(request->vm), thread->stack->count, sizeof *all);
        for (size_t i = 0; i < thread->stack->count; i++)
            all[i] = locals_read(server->locals, thread, i);
        map_put(&server->locals_by_thread, thread->object, all);
    }
    const struct stack_frame *frame = &thread->stack->frames[depth];
    *out = (struct served_frame){
        frame->location->method,
        all[depth],
        {JDWP_TAG_STRING, frame->is_approximate ? JDWP_ABSENT_BETWEEN_SAFEPOINTS : JDWP_ABSENT_UNREADABLE}};
    return JDWP_ERROR_NONE;
}

static const struct local *local_in_slot(const struct frame_locals *locals, int32_t slot) {
    for (size_t i = 0; i < locals->count; i++) {
        if (locals->items[i].slot == slot)
            return &locals->items[i];
    }
    return NULL;
}

static enum jdwp_error write_local(struct request *request, const struct served_frame *frame) {
    int32_t slot = jdwp_read_int(request->in);
    enum jdwp_tag tag = jdwp_read_byte(request->in);
    if (jdwp_tag_size(tag) <= 0)
        return JDWP_ERROR_INVALID_TAG;
    if (frame->locals.problem && slot >= 0 && slot < frame->method->local_slots) {
        jdwp_write_value(request->out, frame->if_missing);
        return JDWP_ERROR_NONE;
    }
    const struct local *local = local_in_slot(&frame->locals, slot);
    if (!local)
        return JDWP_ERROR_INVALID_SLOT;
    char type = (char)(jdwp_tag_is_object(tag) ? 'L' : tag);
    if (slot_content_of(type) != slot_content_of(local->value.type))
        return JDWP_ERROR_TYPE_MISMATCH;
    struct local_value value = local->value;
    if (value.state == LOCAL_KNOWN && type != 'L')
        value = local_number(value.bits, type);
    jdwp_write_value(request->out, value_for_client(request->server, value));
    return JDWP_ERROR_NONE;
}

static enum jdwp_error frame_values(struct request *request) {
    struct served_frame frame;
    CHECK(read_frame(request, &frame));
    if (frame.method->access & ACC_NATIVE)
        return JDWP_ERROR_OPAQUE_FRAME;
    size_t count = jdwp_read_count(request->in, 5);
    jdwp_write_int(request->out, (int32_t)count);
    while (count--)
        CHECK(write_local(request, &frame));
    return JDWP_ERROR_NONE;
}

static enum jdwp_error this_object(struct request *request) {
    struct served_frame frame;
    CHECK(read_frame(request, &frame));
    const struct local *local = local_in_slot(&frame.locals, 0);
    if (frame.method->access & (ACC_STATIC | ACC_NATIVE))
        write_tagged_object(request, 0);
    else if (local && local->value.type == 'L')
        jdwp_write_value(request->out, value_for_client(request->server, local->value));
    else
        jdwp_write_value(request->out, frame.if_missing);
    return JDWP_ERROR_NONE;
}

const struct handler_entry frame_handlers[] = {
    {JDWP_THREAD_FRAME_COUNT, SUBJECT_LIVE_THREAD, frame_count},
    {JDWP_THREAD_FRAMES, SUBJECT_LIVE_THREAD, frames},
    {JDWP_FRAME_GET_VALUES, SUBJECT_LIVE_THREAD, frame_values},
    {JDWP_FRAME_THIS_OBJECT, SUBJECT_LIVE_THREAD, this_object},
    {JDWP_JLOUPE_STACK_GROUPS, SUBJECT_NONE, write_stack_groups},
    {0},
};
