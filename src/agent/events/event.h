/*
 * One occurrence in the VM, and the requests that it matches. It lies on the stack of the thread that it happened in,
 * and no other sees it. Its references are that thread's local ones.
 */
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

/* Enters the gate for the event's thread. Fails as parking_enter() does, and for an instruction that will never run. */
bool event_enter_gate(const struct event *event, bool is_single_step) MUST_USE;
