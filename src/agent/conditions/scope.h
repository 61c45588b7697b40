/*
 * The class and the locals that one breakpoint's expressions see. Its condition owns it. It is opened with the gate
 * locked, read by any thread inside the gate, and closed by whichever thread releases the request last.
 */
#pragma once

#include "agent/conditions/types.h"

#include <stdatomic.h>

/* What is in scope at one breakpoint. */
struct scope {
    struct types *types;
    struct expr_frame frame;
    atomic_bool *is_known_reference; /* For each local, then `this`: JVMTI has found a reference in its slot. */
    atomic_bool is_disabled;         /* One of its calls has taken too long, or has had to be ended. */
    struct arena arena;
};

void scope_open(JNIEnv *env, struct scope *scope, jmethodID method, jlocation index);
void scope_close(JNIEnv *env, struct scope *scope);
/* They are counted from the first scope on. NULL if the JVM refuses. */
struct expr_prepared_counts *scope_prepared_counts(void);
