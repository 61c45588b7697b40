/* What the completion of a future is to run. */
#pragma once

#include "analysis/waits/signals/touches.h"

/* The callback that a future, or one of its dependents, keeps. 0 for any other object. */
uint64_t callback_kept_by(struct objects *objects, uint64_t object, struct klass *klass);
/* Whether a callback near the threads would give. Whether it will ever be run is not known. */
bool callbacks_have_giver(struct wait_reader *reader, struct touches *touches);
