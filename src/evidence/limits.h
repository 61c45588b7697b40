/* What the kernel allows the JVM's process. */
#pragma once

#include "base/process_limits.h"
#include "evidence/evidence.h"

/* Of a process as they are now, with no pause; of a capture or a copy, as they were then. */
struct process_limits evidence_read_limits(const struct evidence *evidence);
