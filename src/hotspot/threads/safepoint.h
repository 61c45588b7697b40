/*
 * Whether the JVM is waiting for its threads to stop. Texts live as long as the snapshot, and the caller frees the
 * list.
 */
#pragma once

#include "hotspot/threads/thread_dump.h"
#include "model/observation.h"

/* All are 0 without .symtab. */
struct safepoint_variables {
    uint64_t state, counter, operation;
};

struct safepoint_state {
    bool is_awaited;                 /* Some threads have yet to reach it. */
    bool is_reached;                 /* All have. */
    uint32_t number;                 /* It changes with each safepoint. */
    uint64_t operation;              /* What the VM thread is working on, or 0. */
    uint64_t operation_functions[8]; /* The start of its vtable, where its doit() is. */
};

/* Needs no pause. */
struct safepoint_variables safepoint_find_variables(struct vm *vm);
/* Why they were not found, and the remedy. */
const char *safepoint_explain_no_variables(struct vm *vm);
/* Under a pause. */
struct safepoint_state safepoint_read(struct vm *vm, struct safepoint_variables variables);
/* Under the same pause: the threads that may not have stopped yet. For a carrier it gives the virtual thread. */
void safepoint_list_late(struct vm *vm, const struct thread_dump *dump, thread_list *out);
/* Such as "VM_G1CollectFull"; NULL if it is not known. Needs no pause. */
const char *safepoint_operation_name(struct vm *vm, const struct safepoint_state *safepoint);
