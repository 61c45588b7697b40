/* The events that the JVM sends in one packet, which JDWP calls a composite. They share a thread and a suspension. */
#pragma once

#include "debugger/link/wire.h"

/* One event of a composite. */
struct jvm_event {
    enum jdwp_event_kind kind;
    int32_t request;
    uint64_t thread;
    struct jdwp_location location; /* Of a prepared class, only the tag and the type. */
    struct jdwp_location catcher;
    uint64_t object;         /* The exception, or what has the field. */
    struct jdwp_value value; /* To be stored, or returned. */
    const char *signature;   /* Of a prepared class. */
};

struct composite {
    struct arena arena;
    enum jdwp_suspend_policy policy;
    struct jvm_event *items;
    size_t count;
    const char *warning; /* Why the agent could not evaluate a condition, */
    int32_t warned;      /* and of which request. */
};

/* Fails on an event that cannot be parsed. The composite must be freed all the same. */
bool composite_read(struct composite *composite, const struct incoming *incoming);
