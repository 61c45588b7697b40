/* The imports of a frame's source file, in Java, Kotlin, Groovy or Scala. */
#pragma once

#include "expr/host.h"

/* As list_imports() of expr/host.h. They are in the host's arena. */
struct expr_imports host_list_imports(struct expr_host *host);
