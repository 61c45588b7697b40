/* One occurrence in the VM, the requests that it matches, and their report as one composite event. */
#pragma once

#include "agent/events/requests.h"
#include "agent/jvm/frame_reader.h"
#include "agent/tables/classes.h"

struct match {
    struct request *request;
    jmethodID method;
    jlocation index;
    struct class_info *class; /* The one that is prepared, if not the event's. */
    bool is_counted;          /* A hit of the request, and not the report of a condition that has failed. */
};

typedef VECTOR(struct match) match_list;

struct event {
    JNIEnv *env;
    jthread thread; /* NULL on a thread of the agent. */
    jmethodID method;
    jlocation index;
    struct class_info *class; /* Of the location, or the one prepared or unloaded. Looked up when NULL. */
    jclass filtered_type;     /* What class filters see in its place, if set. */
    bool is_at_breakpoint;
    bool ends_frame;

    jobject object; /* The exception, the monitor, or the field's holder. */
    jmethodID catch_method;
    jlocation catch_index;
    jclass field_owner;
    jfieldID field;
    char letter;
    jvalue value; /* Returned or stored; a wait's timeout, or whether it timed out. */

    bool has_conditions;
    match_list matches;
    request_list expired; /* Those whose count this event used up, whether or not they matched. */
};

/* Inside the gate. These run the request's filters, and so count. */
void event_match(struct event *event, struct request *request);
void event_match_kind(struct event *event, enum jdwp_event_kind kind);
/* For a request with a condition, whose counts come after that. */
bool event_passes_counts(struct event *event, struct request *request);
/* Uses up one of the hits that the request is to let pass, if it has any left. */
bool request_skips_hit(struct request *request);
/* Whether the class filters before any count let this class through. */
bool request_admits_class(JNIEnv *env, const struct request *request, struct class_info *class);

/* Adds an event that is sent unasked. The request must outlive the report. */
void event_add_automatic(struct event *event, struct request *request);
/* Keeps the matches for the calling thread's next report, in place of reporting this event. */
void event_defer(struct event *event);

/* Call inside the gate. Sends what matched, and waits if that suspends the thread; anything may change meanwhile.
 * Returns true inside the gate, or false outside it if the callback must do no more. */
bool event_report(struct event *event) MUST_USE;
/* Its first step, which drops what conditions refuse. It ends the same two ways. */
bool event_apply_conditions(struct event *event) MUST_USE;
/* event_report() with the gate locked, which it unlocks. Not for breakpoints. */
void event_report_locked(struct event *event);

uint32_t events_next_packet_id(void);

/* With the gate locked. */
void events_hold(bool are_held);
bool events_are_held(void);
