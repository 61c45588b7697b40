/*
 * One request that breakpoints serve, and its falling back to the plain event. The request owns it. It changes only
 * with the gate locked, but for its atomic member.
 */
#pragma once

#include "agent/events/sites.h"

struct plan {
    struct request *request;
    bool is_abandoned;     /* The plain event is on for good, and nothing more is planted. */
    double fallback_since; /* If not 0, the plain event is on until the sites can be relied on. */
    /* Of a watch. */
    char *field_name;
    char *field_descriptor;
    atomic_bool is_owner_initialized;
};

struct wanted_site {
    jmethodID method;
    jlocation index;
    struct site_use use;
};

typedef VECTOR(struct wanted_site) wanted_sites;

/* Turns the plain event on for a while, or for good. */
void plan_fall_back_briefly(JNIEnv *env, struct plan *plan);
void plan_abandon(JNIEnv *env, struct plan *plan);

bool request_is_exit(const struct request *request);
/* False for a method exit request in standby. */
bool request_has_plain_event(const struct request *request);
