/* A thread's frames as JDWP knows them. Their ids change whenever it runs, so they are looked up at each use. */
#pragma once

#include "debugger/program/classes.h"

struct frame {
    uint64_t id;
    struct jdwp_location location;
};

struct reply *ask_frames(struct debugger *debugger, uint64_t thread);
struct error *frame_count(struct debugger *debugger, uint64_t thread, size_t *count) MUST_USE;
struct error *frame_at(struct debugger *debugger, struct debugger_frame key, struct frame *frame) MUST_USE;
struct frame frame_read(struct jdwp_reader *in);

enum {
    FRAME_ENTRY_SIZE = JDWP_ID_SIZE + 1 + 2 * JDWP_ID_SIZE + 8
};
