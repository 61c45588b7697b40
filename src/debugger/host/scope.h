/* The variables in scope at a location. What is given holds until the JVM next runs. */
#pragma once

#include "debugger/program/frames.h"

/* Sends the questions of scope_at(). */
void ask_scope(struct debugger *debugger, struct jdwp_location location);
/* The variables at a location, in the state's arena. `arguments`, or NULL, is raised by how many are that. */
struct error *scope_at(struct debugger *debugger, struct jdwp_location location, struct expr_frame *frame,
                       size_t *arguments) MUST_USE;

/* The slot of a local that lies in a frame that many below the host's. */
static inline uint64_t slot_in_caller(uint64_t slot, size_t distance) {
    return slot | (uint64_t)distance << 32;
}

/* How far below the host's frame it lies. NULL stands for `this`. */
static inline size_t distance_of_local(const struct debugger *debugger, const struct expr_local *local) {
    return local ? local->slot >> 32 : debugger->distance_of_this;
}

/* The frame that has a local of the host's. NULL stands for `this`. */
struct error *frame_of_local(struct debugger *debugger, const struct expr_local *local, struct frame *frame) MUST_USE;
/* Of the host's frame. NULL stands for `this`. */
struct error *ask_local(struct debugger *debugger, const struct expr_local *local, struct reply **reply) MUST_USE;
/* As has_outer_local() of expr/host.h. */
struct error *host_has_outer_local(struct expr_host *host, const char *name, bool *out);
