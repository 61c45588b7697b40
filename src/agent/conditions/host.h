/* The view that expressions have of the top frame of the thread that has hit a breakpoint. */
#pragma once

#include "agent/conditions/types.h"
#include "agent/events/event.h"

/* What is in scope at one breakpoint. */
struct scope {
    struct types *types;
    struct expr_frame frame;
    atomic_bool *is_known_reference; /* For each local, then `this`: JVMTI has found a reference in its slot. */
    bool is_of_log_point;
    atomic_bool has_blocked; /* One of that one's calls has had to be ended. */
    struct arena arena;
};

void scope_open(JNIEnv *env, struct scope *scope, jmethodID method, jlocation index);
void scope_close(JNIEnv *env, struct scope *scope);
/* They are counted from the first scope on. NULL if the JVM refuses. */
struct expr_arrivals *scope_arrivals(void);

struct hit_host {
    struct expr_host expr;
    struct scope *scope;
    const struct event *event;
    int32_t request_id;
    struct top_frame frame;
    bool has_sought_frame;
    bool has_local_frame;
    bool has_sought_hazard;
    enum expr_hazard hazard;
    bool cannot_reenter; /* Java code ran outside the gate, and the thread may not come back in. */
};

/* Inside the gate, which a call of a method leaves for a while. */
void hit_host_open(struct hit_host *host, struct scope *scope, const struct event *event, int32_t request_id);
void hit_host_close(struct hit_host *host);
