/*
 * Applies the option `peer` to a transport library. Its interface gives no socket away, so the library's sockets are
 * looked for among the descriptors of the process. One thread at a time.
 */
#pragma once

#include "base/error.h"

/* Call these two around the library's StartListening. `address` is the one that it gave back. */
struct error *transport_guard_prepare(void);
struct error *transport_guard_find_listener(const char *address);

/* After the library's Accept: NULL if the peer is admitted, or an error as from jdwp_peers_check(). */
struct error *transport_guard_check(void);

/* Logs a refusal, of any transport. */
void transport_guard_log(void *context, const char *reason);
