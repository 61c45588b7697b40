/* The code of what is stored to be run later. Private to this folder. */
#pragma once

#include "analysis/waits/source.h"

/* What a thread or another wrapper of a task runs, or 0. */
uint64_t task_unwrap(struct objects *objects, uint64_t task);
/* The method by which a task or a callback is called. May be NULL. */
const struct method *task_find_entry(struct inspector *inspector, const struct klass *klass);
