/*
 * A site is one of the VM's breakpoints, shared by all that want one there. They change only with the gate locked, and
 * are read inside it. The table owns each until its last use is removed, so look a site up again after leaving the
 * gate.
 */
#pragma once

#include "agent/events/requests.h"
#include "agent/tables/classes.h"

enum site_role {
    SITE_BREAKPOINT = 1 << 0,
    SITE_STEP = 1 << 1,
    SITE_ENTRY = 1 << 2,
    SITE_EXIT = 1 << 3,
    SITE_WATCH = 1 << 4,
    SITE_CREATES_EXCEPTION = 1 << 5,
    SITE_UNCAUGHT_EXCEPTION = 1 << 6,
    SITE_JUMPS_BACK = 1 << 7,  /* It may go to a breakpoint that counts once for each call, */
    SITE_LEAVES_LOOP = 1 << 8, /* or else to one of these. */
};

/* Whether a field instruction means the watched field. */
enum site_verdict {
    SITE_CERTAIN,
    SITE_UNDECIDED,
    SITE_MISTAKEN,
};

struct site_use {
    struct request *request;
    enum site_role role;
    char result_letter; /* SITE_EXIT. */
    _Atomic(enum site_verdict) verdict;
    char *named_owner; /* The signature in an undecided reference. The site frees it. */
};

struct site {
    jmethodID method;
    jlocation index;
    struct class_info *class;
    uint64_t serial; /* Never 0, and never used twice. */
    unsigned roles;
    VECTOR(struct site_use) uses;
};

struct site *sites_find(jmethodID method, jlocation index);
/* By one of a request's site_keys. */
struct site *sites_by_key(uint64_t key);

/* Does nothing if the request uses the site in that role already. */
enum jdwp_error sites_add(JNIEnv *env, jmethodID method, jlocation index, struct site_use use);
void sites_remove_all(struct request *request);
/* Removes the request's uses that pass the test. Returns whether there were any. */
bool sites_remove_if(struct request *request, bool (*test)(const struct site *, const struct site_use *, void *),
                     void *context);
bool sites_remove_in_class(struct request *request, struct class_info *class);
/* The VM's breakpoints in a class do not change while it is being redefined. Call this when a redefinition has ended.
 */
void sites_catch_up(void);

/* What planting one has cost of late: a safepoint, which grows with the number of threads. */
double sites_seconds_each(void);
/* Turns off the events that sites need. Call when there are none. */
void sites_switch_off(void);
