/* What the kernel allows the JVM's process, and what that is connected to. */
#pragma once

#include "base/surroundings.h"
#include "evidence/evidence.h"

/* Of a process as they are now, with no pause; of a capture or a copy, as they were then. */
struct process_limits evidence_read_limits(const struct evidence *evidence);
/* The same with its descriptors, sockets and neighbours, which a copy lacks. The caller frees them. */
void evidence_read_surroundings(const struct evidence *evidence, struct surroundings *out);
