#include "agent/delivery/composite.h"

#include "agent/events/event_log.h"
#include "agent/wire/outbox.h"
#include "agent/wire/session.h"
#include "agent/wire/values.h"

static void write_field(const struct event *event, struct buffer *out) {
    values_write_type(event->env, out, event->field_owner);
    jdwp_write_id(out, (uintptr_t)event->field);
    values_write_tagged_object(event->env, out, event->object);
}

static void write_match(const struct event *event, const struct match *match, struct buffer *out) {
    JNIEnv *env = event->env;
    enum jdwp_event_kind kind = match->request->kind;
    const struct class_info *class = match->class ? match->class : event->class;
    jdwp_write_byte(out, kind);
    jdwp_write_int(out, match->request->id);
    if (kind != JDWP_EVENT_VM_DEATH && kind != JDWP_EVENT_CLASS_UNLOAD)
        values_write_object(env, out, event->thread);
    bool of_monitor = kind >= JDWP_EVENT_MONITOR_CONTENDED_ENTER && kind <= JDWP_EVENT_MONITOR_WAITED;
    if (of_monitor)
        values_write_tagged_object(env, out, event->object);
    if (match->method || of_monitor)
        values_write_location(env, out, match->method, match->index);
    switch (kind) {
    case JDWP_EVENT_METHOD_EXIT_WITH_RETURN_VALUE:
        values_write(env, out, event->letter, event->value);
        break;
    case JDWP_EVENT_MONITOR_WAIT:
        jdwp_write_long(out, event->value.j);
        break;
    case JDWP_EVENT_MONITOR_WAITED:
        jdwp_write_byte(out, event->value.z);
        break;
    case JDWP_EVENT_EXCEPTION:
        values_write_tagged_object(env, out, event->object);
        values_write_location(env, out, event->catch_method, event->catch_index);
        break;
    case JDWP_EVENT_FIELD_ACCESS:
        write_field(event, out);
        break;
    case JDWP_EVENT_FIELD_MODIFICATION:
        write_field(event, out);
        values_write(env, out, event->letter, event->value);
        break;
    case JDWP_EVENT_CLASS_PREPARE:
        values_write_type(env, out, class->type);
        jdwp_write_string(out, class->signature);
        jdwp_write_int(out, classes_status(class->type));
        break;
    case JDWP_EVENT_CLASS_UNLOAD:
        jdwp_write_string(out, class->signature);
        break;
    default:
        break;
    }
}

static int rank_of(const struct request *request) {
    return request->kind == JDWP_EVENT_METHOD_ENTRY ? 0 : request->kind == JDWP_EVENT_SINGLE_STEP ? 1 : 2;
}

/* Clients have come to see entry, step, then breakpoint, and the newest request first. */
static int compare_matches(const void *left, const void *right) {
    const struct request *a = ((const struct match *)left)->request, *b = ((const struct match *)right)->request;
    return rank_of(a) != rank_of(b) ? COMPARE(rank_of(a), rank_of(b)) : COMPARE(b->id, a->id);
}

void composite_send(struct event *event, enum jdwp_suspend_policy policy) {
    struct buffer packet = {0};
    VECTOR_SORT(&event->matches, compare_matches);
    if (log_is_on())
        event_log_matches(event);
    jdwp_begin_command(&packet, outbox_next_packet_id(), JDWP_EVENT_COMPOSITE);
    jdwp_write_byte(&packet, policy);
    jdwp_write_int(&packet, (int32_t)event->matches.count);
    VECTOR_EACH (match, &event->matches)
        write_match(event, match, &packet);
    session_send(&packet);
    buffer_free(&packet);
}
