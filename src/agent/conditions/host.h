/*
 * The view that expressions have of the top frame of the thread that has hit a breakpoint. It lies on that thread's
 * stack, borrows the scope and the event, and owns the references that it makes until it is closed.
 */
#pragma once

#include "agent/conditions/scope.h"
#include "agent/events/event.h"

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
