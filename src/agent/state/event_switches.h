/* A JVMTI event is on while anything holds it, for one thread or, with a NULL state, for all. Call with the gate
 * locked; inside the gate a thread may change its own. */
#pragma once

#include "agent/state/threads.h"

void event_switches_hold(jvmtiEvent event, struct thread_state *state);
void event_switches_release(jvmtiEvent event, struct thread_state *state);
/* Holds or releases so that `*is_holding` becomes `wanted`. */
void event_switches_set(jvmtiEvent event, struct thread_state *state, bool *is_holding, bool wanted);
bool event_switches_any_held(const struct thread_state *state);

/* The VM takes no switch for a thread that has not started: this applies them once it has. */
void event_switches_apply(struct thread_state *state);
