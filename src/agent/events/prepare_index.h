/*
 * Class prepare requests by their class pattern, so that a class meets only those that may match it. It owns no
 * request. It changes with the gate locked, and is matched inside the gate.
 */
#pragma once

#include "agent/events/event.h"

void prepare_index_add(struct request *request);
void prepare_index_remove(struct request *request);

void prepare_index_match(struct event *event);
