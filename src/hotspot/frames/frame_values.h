/*
 * Values that frames hold: in slots, in registers, and as constants of compiled code. Under a pause. Nothing is
 * allocated, and a result says whether it is lost or in doubt.
 */
#pragma once

#include "hotspot/code/oop_map.h"
#include "hotspot/frames/frame.h"

struct frame_object {
    uint64_t object;
    uint64_t other; /* What the reference could mean instead, where the collector cannot tell; mostly 0. */
    bool is_lost;   /* It cannot be read, so no object does not mean null. */
};

struct frame_object frame_object_in_slot(struct vm *vm, const struct frame *frame, uint64_t address, bool is_narrow);
/* A slot or register of the compiled frame at `index`. */
struct frame_object frame_object_at(struct frame_walk *walk, size_t index, struct frame_slot slot, bool is_narrow);
/* The same for a number of 4 or 8 bytes. False if it is lost. */
bool frame_number_at(struct frame_walk *walk, size_t index, struct frame_slot slot, size_t size, uint64_t *out);
/* One of a compiled method's constants, counted from 1. */
struct frame_object frame_object_constant(struct vm *vm, const struct blob *blob, uint32_t number);
/* Decides between the two meanings of such a constant, where a frame of its method can tell. */
struct frame_object frame_object_settle(struct vm *vm, const struct frame *frame, struct frame_object constant);
