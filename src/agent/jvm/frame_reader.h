/*
 * Reads the interpreter frame under a Breakpoint callback straight from the stack. The only code that knows HotSpot's
 * layout: it checks what it finds, and gives up for good at the first surprise. It takes no lock, and a frame points
 * into its thread's stack.
 */
#pragma once

#include "agent/jvm/jvm.h"

#include <stdint.h>

struct top_frame {
    const intptr_t *operands; /* NULL if the frame cannot be read. */
    const intptr_t *locals;
};

/* On the main thread, at VM initialization. */
void frame_reader_open(JNIEnv *env, jthread thread);
bool frame_reader_is_trusted(void);

/* Only in a Breakpoint callback, inside the gate. The frame is valid until that returns. */
struct top_frame frame_reader_top(JNIEnv *env, jmethodID method);

struct code_bounds {
    uintptr_t start, end;
};

/* Of another thread, which waits in a callback: where the last of its `count` top frames returns to. 0 unless all of
 * them are interpreted. */
uintptr_t frame_reader_return_address(JNIEnv *its_env, struct code_bounds interpreter, size_t count);

/* A reference comes as a local one, and only the frame's own thread may ask for that. `above` counts slots. */
jvalue frame_reader_operand(JNIEnv *env, struct top_frame frame, int above, char letter);
jvalue frame_reader_local(JNIEnv *env, struct top_frame frame, int slot, char letter);
/* Safe whatever the slot holds. */
bool frame_reader_is_null(struct top_frame frame, int slot);
