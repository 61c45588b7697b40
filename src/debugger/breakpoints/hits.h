/* What a hit comes to: nothing, a message or a stop. A request that no point has any more is ignored. */
#pragma once

#include "debugger/session/state.h"

void point_log(struct debugger *debugger, int32_t request, uint64_t thread, const char *text);
/* A warning or a message that the agent has made. */
void point_warn(struct debugger *debugger, int32_t request, uint64_t thread, const char *text);
/* The agent has given the point up, over a call that does not return. */
void point_give_up(struct debugger *debugger, int32_t request, uint64_t thread, const char *reason);
/* The agent has had no room for so many messages. */
void point_count_dropped(struct debugger *debugger, int32_t request, uint64_t count);
/* Whether the event is a breakpoint's and stops. If so, this fills in the stop, whose warning may be set. */
bool point_stops_at(struct debugger *debugger, const struct jvm_event *jvm_event, struct stop *stop);
/* Adds the exception, or the field's values. */
void point_describe_stop(struct debugger *debugger, const struct stop *stop, struct debugger_event *event);
