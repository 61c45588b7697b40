/*
 * The one frame walker: for platform threads of processes and cores, and for the stack chunks of virtual threads. Under
 * a pause. The caller frees a walk's frames, whose sites and locations live as long as the snapshot. A walk that cannot
 * go on keeps what it has, and the reason is a constant text.
 */
#pragma once

#include "hotspot/code/code_cache.h"

struct frame {
    const struct code_site *site;
    const struct location *location; /* Of an interpreted frame; a compiled one has its site's scopes. */
    uint64_t pc, sp, fp;
    uint64_t unextended_sp; /* Its sp before a callee made room for arguments. */
    uint64_t chunk;         /* The StackChunk that holds it, or 0 on a thread's stack. */
    uint16_t color;         /* The collector's, on a thread's stack. */
    bool is_approximate;    /* Stopped where the JVM records no state. */
};

/* The method that the frame was built for; NULL for a stub. */
static inline const struct method *frame_own_method(const struct frame *frame) {
    return frame->location ? frame->location->method : frame->site->blob ? frame->site->blob->method : NULL;
}

struct frame_walk {
    struct vm *vm;

    /* Of a platform thread. */
    uint64_t thread;
    uint64_t stack_low, stack_high;
    uint64_t innermost_entry, virtual_entry; /* ContinuationEntry addresses, or 0. */
    uint64_t virtual_continuation;           /* The object that belongs to `virtual_entry`. */
    struct registers top_registers;          /* Those of frames[0], as far as they are known. */

    VECTOR(struct frame) frames; /* Youngest first. */
    const char *problem;         /* Why frames are missing, or NULL. */
    bool is_unsettled;           /* The thread is between two states; an instant later it would read better. */

    bool checks_calls; /* For frame_guess.c. */
    int guess_depth;
};

/* Appends the frame, of which pc, sp, unextended sp and fp are set, and its callers. Returns why it stopped early, or
 * NULL. */
const char *frame_walk_from(struct frame_walk *walk, struct frame frame, bool may_be_any_code);
/* The same from a JavaFrameAnchor. */
const char *frame_walk_from_anchor(struct frame_walk *walk, uint64_t anchor);
/* Appends the frames that a jdk.internal.vm.Continuation keeps in the heap. */
const char *frame_walk_chunks(struct frame_walk *walk, uint64_t continuation);

/* Appends those of one StackChunk. */
const char *frame_walk_chunk(struct frame_walk *walk, uint64_t object);

/* Sets the location of an interpreted frame from its slots. False if they make no sense. */
bool frame_read_interpreted(struct vm *vm, struct frame *frame);
/* The address that one of vm->runtime.slots holds, either as it is or as a distance from fp. 0 for an empty slot. */
uint64_t frame_interpreter_pointer(struct vm *vm, uint64_t fp, int slot);
/* Of a complete frame of the blob. */
uint64_t frame_size_at(struct vm *vm, const struct blob *blob, uint64_t unextended_sp);
/* The caller of a frame of known size. */
struct frame frame_caller_by_size(struct vm *vm, uint64_t unextended_sp, uint64_t size);
/* The caller of a frame that hangs from its fp. */
struct frame frame_caller_by_fp(struct vm *vm, uint64_t fp);
/* The frame that these registers are in, without its site, and the registers at a frame's return address. */
struct frame frame_at_registers(struct vm *vm, const struct registers *registers);
struct registers frame_registers(const struct vm *vm, const struct frame *frame);
/* The JavaCallWrapper of an entry frame, or 0. */
uint64_t frame_call_wrapper(struct vm *vm, const struct frame *frame);
/* Follows a return address that deoptimization has replaced. Sets the frame's site, which is NULL outside code. */
void frame_find_site(struct vm *vm, struct frame *frame);
