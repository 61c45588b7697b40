/*
 * Whether a JVM is starting, exiting or gone. Its structures are then half made or unreadable, and yet not damaged. The
 * caller owns the errors.
 */
#pragma once

#include "hotspot/runtime/vm.h"

/* The error for a JVM that has not come far enough to be read. */
struct error *stage_too_early(const struct target *target);
/* Whether the process is a Java launcher, which loads libjvm a moment after it has begun. */
bool stage_is_launcher(const struct target *target);

/*
 * The constructors of libjvm fill its tables, so tables that are read meanwhile lack entries or have wrong ones. Ask
 * this before reading them: a JVM that is being created has a handler for faults, and soon more than one thread.
 */
enum load_stage {
    LOAD_IS_OVER, /* Also for a file, and where /proc does not tell. */
    LOAD_MAY_GO_ON,
    LOAD_HAS_NO_JVM_YET,
};

enum load_stage stage_of_loading(const struct target *target);

/* Needs no pause. */
void stage_find_variables(struct vm *vm);
/* Under a pause: adds a remark if the JVM is starting or exiting. */
void stage_remark(struct vm *vm);

/* Frees `error`, which may be NULL, takes back the warnings since the mark, and says that the process has ended. */
struct error *stage_ended(struct target *target, struct warnings_mark mark, struct error *error);
