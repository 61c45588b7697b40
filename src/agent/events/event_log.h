/*
 * Requests and events in the log, by kind, id and place in the code, and with none of the program's values. Inside the
 * gate or with it locked, and only while log_is_on().
 */
#pragma once

#include "agent/events/event.h"

/* Once it is served. */
void event_log_request(JNIEnv *env, const struct request *request);
/* A line for each match. */
void event_log_matches(const struct event *event);
