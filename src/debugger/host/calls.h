/*
 * Calling a method in the host's thread, while all others stay stopped, unless a call at a hit has to wait for them.
 * Events are served meanwhile, so classes and breakpoints' sites may have changed afterwards.
 */
#pragma once

#include "expr/host.h"

/* As invoke() of expr/host.h. It leaves the JVM held. */
struct error *host_invoke(struct expr_host *host, const struct expr_call *call, struct expr_value *result,
                          uint64_t *thrown);
