#include "agent/events/event.h"

#include "agent/agent_threads/connection.h"
#include "agent/conditions/conditions.h"
#include "agent/gate/futex.h"
#include "agent/gate/gate.h"
#include "agent/redefinitions.h"
#include "agent/state/parking.h"
#include "agent/state/suspension.h"
#include "agent/wire/values.h"

static atomic_uint held;
static _Thread_local struct {
    match_list matches;
    request_list expired;
} deferred;

void events_hold(bool are_held) {
    futex_set(&held, are_held);
}

bool events_are_held(void) {
    return held;
}

uint32_t events_next_packet_id(void) {
    static atomic_uint last;
    return ++last;
}

void event_add_automatic(struct event *event, struct request *request) {
    request->references = 2;
    VECTOR_PUSH(&event->matches, (struct match){.request = request, .method = event->method, .index = event->index});
}

static void take_deferred(struct event *event) {
    VECTOR_EACH (match, &deferred.matches)
        VECTOR_PUSH(&event->matches, *match);
    VECTOR_EACH (request, &deferred.expired)
        VECTOR_PUSH(&event->expired, *request);
    VECTOR_FREE(&deferred.matches);
    VECTOR_FREE(&deferred.expired);
}

void event_defer(struct event *event) {
    take_deferred(event);
    deferred.matches = event->matches;
    deferred.expired = event->expired;
}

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

static void send_matches(struct event *event, enum jdwp_suspend_policy policy) {
    struct buffer packet = {0};
    VECTOR_SORT(&event->matches, compare_matches);
    jdwp_begin_command(&packet, events_next_packet_id(), JDWP_EVENT_COMPOSITE);
    jdwp_write_byte(&packet, policy);
    jdwp_write_int(&packet, (int32_t)event->matches.count);
    VECTOR_EACH (match, &event->matches)
        write_match(event, match, &packet);
    connection_send(&packet);
    buffer_free(&packet);
}

static void release_matches(struct event *event) {
    VECTOR_EACH (match, &event->matches)
        requests_release(match->request);
    VECTOR_FREE(&event->matches);
    VECTOR_EACH (request, &event->expired)
        requests_release(*request);
    VECTOR_FREE(&event->expired);
}

/* A debugger that watches redefinitions replaces the requests that they move, and still wants their earlier hits. */
static bool is_stale(const struct match *match) {
    struct request *request = match->request;
    if (request->is_superseded)
        return !redefinitions_are_watched() && !requests_find(request->id);
    return request->is_cleared || (match->is_counted && request_skips_hit(request));
}

/* Drops the matches that have lapsed while the event waited, and returns the policy of the rest. */
static enum jdwp_suspend_policy drop_stale_matches(struct event *event) {
    enum jdwp_suspend_policy policy = JDWP_SUSPEND_NONE;
    for (size_t i = event->matches.count; i--;) {
        struct request *request = event->matches.items[i].request;
        if (is_stale(&event->matches.items[i])) {
            requests_release(request);
            event->matches.items[i] = event->matches.items[--event->matches.count];
        } else {
            policy = MAX_OF(policy, request->policy);
        }
    }
    return policy && !event->thread ? JDWP_SUSPEND_ALL : policy;
}

/* Only the thread whose event used a request up may clear it, or that event would be dropped. */
static void clear_expired(struct event *event) {
    VECTOR_EACH (request, &event->expired)
        if (!(*request)->is_cleared)
            requests_clear(event->env, *request);
}

void event_report_locked(struct event *event) {
    JNIEnv *env = event->env;
    while (held && event->thread) {
        gate_unlock(env);
        futex_wait_while(&held, true);
        if (!parking_lock(env, event->thread)) {
            release_matches(event);
            return;
        }
    }
    enum jdwp_suspend_policy policy = drop_stale_matches(event);
    clear_expired(event);
    struct parking parking = {0};
    bool parks = policy && event->thread;
    if (parks && event->is_at_breakpoint)
        parking.frame = frame_reader_top(env, event->method);
    if (parks)
        parking_stop(env, event->thread, policy == JDWP_SUSPEND_ALL, &parking);
    else if (policy)
        suspension_suspend_all(env);
    if (event->matches.count)
        send_matches(event, policy);
    release_matches(event);
    if (parks)
        parking_wait(env, event->thread, &parking);
    else
        gate_unlock(env);
}

bool event_apply_conditions(struct event *event) {
    if (LIKELY(!event->has_conditions))
        return true;
    event->has_conditions = false;
    bool is_inside = conditions_apply(event);
    if (!is_inside || (!event->matches.count && !event->expired.count))
        release_matches(event);
    return is_inside;
}

bool event_report(struct event *event) {
    if (!event_apply_conditions(event))
        return false;
    if (UNLIKELY(deferred.matches.count || deferred.expired.count))
        take_deferred(event);
    if (LIKELY(!event->matches.count && !event->expired.count))
        return true;
    if (!drop_stale_matches(event) && !event->expired.count && !held) {
        if (event->matches.count)
            send_matches(event, JDWP_SUSPEND_NONE);
        release_matches(event);
        return true;
    }
    gate_leave();
    if (!parking_lock(event->env, event->thread)) {
        release_matches(event);
        return false;
    }
    event_report_locked(event);
    return parking_enter(event->env, event->thread, event->method, false);
}
