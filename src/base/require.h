/* Rules that callers must keep, checked in every build. Nothing that a user or a target supplies may break one. */
#pragma once

#include "base/macros.h"

/* Ends the process with a message, which lets a paused JVM go. Not for the agent, which must never end its JVM. */
#define REQUIRE(condition) (LIKELY(condition) ? (void)0 : require_fail(__func__, #condition))

_Noreturn void require_fail(const char *function, const char *condition) __attribute__((cold));
