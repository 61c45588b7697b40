/* The HotSpot JVM behind some evidence, for readers that need more than the model. */
#pragma once

#include "evidence/evidence.h"
#include "hotspot/runtime/vm.h"

/* The evidence owns it. Once a process is read through a copy it is that of the copy, and the one before is closed. */
struct vm *evidence_vm(const struct evidence *evidence);
/* Calls `read` under one pause. If the pause fails, so does this, and nothing that was read may be shown. What `read`
 * gets from the vm lives as hotspot/runtime/vm.h says. */
struct error *evidence_read(struct evidence *evidence, struct error *(*read)(void *context, struct vm *vm),
                            void *context);
