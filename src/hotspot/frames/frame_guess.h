/*
 * Walking a thread that was stopped in the middle of Java code, where only its registers tell where its frames are.
 * Under a pause. The frames are the walk's, as in frame.h.
 */
#pragma once

#include "hotspot/frames/frame.h"
#include "target/unwind.h"

/* Fills the walk from registers whose pc is in the code cache. False, with no frames, if no guess holds. */
bool frame_guess_top(struct frame_walk *walk, const struct registers *registers);
/* Appends the youngest sound run of frames that lies above an address. False if there is none. */
bool frame_guess_by_scanning(struct frame_walk *walk, uint64_t lowest);

/* For the files in arch/. Each appends the whole stack if the guess holds, and otherwise nothing. */

/* `top` is left out if it or its site is NULL. Its unextended sp is 0 if its slots cannot be found. */
bool frame_guess_try(struct frame_walk *walk, const struct frame *top, struct frame caller);
/* The top frame is a whole interpreted one. `bcp` is the interpreter's register, which may be out of date. */
bool frame_guess_try_interpreted(struct frame_walk *walk, struct frame top, uint64_t bcp);
/* The stub that calls into Java keeps its frame at fp for nearly all of its code, `reach` bytes around the call. */
bool frame_guess_try_call_stub(struct frame_walk *walk, struct frame top, uint64_t reach);
/* The stub was called from code that is itself in no recorded state. */
bool frame_guess_below_stub(struct frame_walk *walk, const struct frame *stub, const struct registers *caller);
/* Leaves the registers at the youngest generated code, if the native frames above it can be unwound. */
enum unwind_result unwind_to_generated_code(struct vm *vm, struct registers *registers);
