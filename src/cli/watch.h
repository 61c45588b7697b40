/* `why --watch`: waiting for a stall, explaining it, and keeping its evidence. */
#pragma once

#include "cli/diagnose.h"
#include "render/why.h"

/* Prints the result. It ends at the first stall, at Ctrl-C or with the JVM. */
struct error *watch_for_stall(struct invocation *invocation, struct why_view view, struct heap_request request);
