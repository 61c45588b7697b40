/* Methods that are answered without running code in the JVM. So they work on a core, and where the host is passive. */
#pragma once

#include "expr/types/overloads.h"

/* The receiver is not null. Each leaves `is_done` alone if the call is not one of its own. */
struct error *builtin_call(struct expr_host *host, const char *name, struct expr_value receiver,
                           struct arguments arguments, struct operand *out, bool *is_done);
struct error *builtin_string_call(struct expr_host *host, const char *name, struct expr_value receiver,
                                  struct arguments arguments, struct operand *out, bool *is_done);
