/* Class prepare requests by their class pattern, so that a class meets only those that may match it. */
#pragma once

#include "agent/events/event.h"

/* With the gate locked. */
void prepare_index_add(struct request *request);
void prepare_index_remove(struct request *request);

void prepare_index_match(struct event *event);
