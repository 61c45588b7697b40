/* An event on the wire. */
#pragma once

#include "agent/events/event.h"

/* Inside the gate, or with it locked. Sorts the matches, and sends them as one Event.Composite packet. */
void composite_send(struct event *event, enum jdwp_suspend_policy policy);
