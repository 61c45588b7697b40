/*
 * A thread's frames as JDWP knows them. Their ids change whenever it runs, so they are looked up at each use. The
 * thread must be suspended, or else the JVM's refusal is the error.
 */
#pragma once

#include "debugger/session/state.h"

struct frame {
    uint64_t id;
    struct jdwp_location location;
};

enum {
    FRAME_ENTRY_SIZE = JDWP_ID_SIZE + 1 + 2 * JDWP_ID_SIZE + 8
};

/* The reply has a count, and then what frame_read() takes. */
struct reply *ask_frames(struct debugger *debugger, uint64_t thread);
struct frame frame_read(struct jdwp_reader *in);
struct error *frame_count(struct debugger *debugger, uint64_t thread, size_t *count) MUST_USE;
/* A frame that does not exist is an ERROR_NOT_FOUND. */
struct error *frame_at(struct debugger *debugger, struct debugger_frame key, struct frame *frame) MUST_USE;
