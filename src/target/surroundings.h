/*
 * Reading what a process is connected to. It needs no pause, and none of the process's descriptors is opened,
 * duplicated or even stat()ed: all comes from /proc and from the kernel's socket diagnostics.
 */
#pragma once

#include "base/surroundings.h"
#include "target/target.h"

/* Of a process as they are now, or as a capture has kept them. The caller frees them. */
void target_read_surroundings(const struct target *target, struct surroundings *out);
/* For facts.c: a line for each record, as docs/internals/capture-format.md describes. */
bool surroundings_describe(const struct target *process, struct buffer *out);
