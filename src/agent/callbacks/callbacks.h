/* The JVMTI callbacks that turn into JDWP events. */
#pragma once

#include "agent/events/event.h"

/* Those at places in the code, where several may tell of the same moment. */
void callbacks_add_locations(jvmtiEventCallbacks *callbacks);
void callbacks_add_others(union event_callbacks *callbacks);

/* Enters the gate for this event, unless it is one that the agent caused itself. */
bool callback_enter(const struct event *event, bool is_single_step) MUST_USE;
/* The same for a callback that has left the gate for a while. */
bool callback_reenter(const struct event *event, bool is_single_step) MUST_USE;
/* Reports the event and leaves the gate. */
void callback_finish(struct event *event);
/* The step of the event's thread, or NULL. */
struct step *callback_step(const struct event *event);
