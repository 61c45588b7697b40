/* What a class loader's own fields say about it. */
#pragma once

#include "model/objects.h"

enum loader_state {
    LOADER_STATE_UNKNOWN,
    LOADER_IN_USE,
    LOADER_CLOSED,    /* Its classes may still be at work. */
    LOADER_UNDEPLOYED /* Nothing should be left of it. */
};

enum loader_state loader_read_state(struct objects *objects, uint64_t loader);
/* "running", "closed" or "stopped"; NULL if it is not known. */
const char *loader_state_name(enum loader_state state);
/* The name of the web application that it serves, or NULL. */
const char *loader_read_application(struct objects *objects, uint64_t loader);
/* By its class: whether it is one of the JVM's own, which are never unloaded. */
bool loader_is_built_in(const struct klass *klass);
