/*
 * Which requests an event matches. For the event's thread, inside the gate or with it locked. Each match holds a
 * reference to its request, until delivery/report.h releases it.
 */
#pragma once

#include "agent/events/event.h"

/* These run the request's filters, and so count. */
void event_match(struct event *event, struct request *request);
void event_match_kind(struct event *event, enum jdwp_event_kind kind);
/* For a request with a condition, whose counts come after that. */
bool event_passes_counts(struct event *event, struct request *request);
/* Uses up one of the hits that the request is to let pass, if it has any left. */
bool request_skips_hit(struct request *request);
/* Whether the class filters before any count let this class through. */
bool request_admits_class(JNIEnv *env, const struct request *request, struct class_info *class);
