#include "agent/delivery/report.h"

#include "agent/conditions/calls.h"
#include "agent/conditions/conditions.h"
#include "agent/delivery/composite.h"
#include "agent/events/filters.h"
#include "agent/gate/gate.h"
#include "agent/state/parking.h"
#include "agent/wire/session.h"

static _Thread_local struct {
    match_list matches;
    request_list expired;
} deferred;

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
        return !session_watches_redefinitions() && !requests_find(request->id);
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

static void send_and_release(void *context, enum jdwp_suspend_policy policy) {
    struct event *event = context;
    if (event->matches.count)
        composite_send(event, policy);
    release_matches(event);
}

void event_report_locked(struct event *event) {
    if (!parking_await_release(event->env, event->thread)) {
        release_matches(event);
        return;
    }
    struct delivery delivery = {.policy = drop_stale_matches(event), .send = send_and_release, .context = event};
    clear_expired(event);
    if (delivery.policy && event->thread && event->is_at_breakpoint)
        delivery.frame = frame_reader_top(event->env, event->method);
    parking_deliver(event->env, event->thread, &delivery);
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
    if (!drop_stale_matches(event) && !event->expired.count && !parking_are_events_held()) {
        if (event->matches.count)
            composite_send(event, JDWP_SUSPEND_NONE);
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

bool event_begin(const struct event *event, bool is_single_step) {
    return !gate_is_inside() && !gate_is_exempt() && !calls_is_running() && event_enter_gate(event, is_single_step);
}

void event_finish(struct event *event) {
    if (event_report(event))
        gate_leave();
}
