/* The HotSpot JVM behind some evidence, for readers that need more than the model. */
#pragma once

#include "evidence/evidence.h"
#include "hotspot/runtime/vm.h"

/* That of the copy, once there is one. */
struct vm *evidence_vm(const struct evidence *evidence);
/* Calls `read` under one pause. If the pause fails, so does this, and nothing that was read may be shown. */
struct error *evidence_read(struct evidence *evidence, struct error *(*read)(void *context, struct vm *vm),
                            void *context);
