/* Checks the ids in a request's modifiers. For the connection's thread. */
#pragma once

#include "agent/events/requests.h"

/* Gives the request its filters. After an error it owns those made so far. */
enum jdwp_error modifiers_resolve(JNIEnv *env, const struct jdwp_request *wire, struct request *request);
