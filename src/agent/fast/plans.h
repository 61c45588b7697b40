/*
 * A plan serves a request with breakpoints in place of its own JVMTI event, which would keep all code interpreted.
 * Wherever breakpoints would miss something or cost more, the plain event is turned on as well; callbacks.c sees to it
 * that nothing is reported twice. All of this needs the gate locked, unless noted.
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

/* Serves any request but a breakpoint or a step, by a plan or plainly. */
enum jdwp_error plans_begin(JNIEnv *env, struct request *request);
void plans_end(struct request *request);

/* Inside the gate. */
bool plans_concern_class(JNIEnv *env, struct class_info *class);
void plans_add_class(JNIEnv *env, struct class_info *class);

/* Redefining a class clears its breakpoints, so the plain event is on from the one call to the other. */
void plans_before_redefinition(JNIEnv *env, struct class_info *class);
void plans_after_redefinition(JNIEnv *env, struct class_info *class, bool has_succeeded);

/* Turns the plain event on for a while, or for good. */
void plan_fall_back_briefly(JNIEnv *env, struct plan *plan);
void plan_abandon(JNIEnv *env, struct plan *plan);
/* Returns whether to call again soon. */
bool plans_maintain(JNIEnv *env);
