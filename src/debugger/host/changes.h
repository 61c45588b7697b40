/* The host's operations that store, allocate and call. Not for a core. Each ends what was known of the JVM's state. */
#pragma once

#include "expr/host.h"

/* The operations that change the JVM. */
void host_add_changes(struct expr_host_ops *ops);
