/*
 * From the debug data of a compiled frame to Java values. Private to the reader of locals. Under a pause. Replaced
 * objects go into the frame's arena. A value that cannot be told says so in its state.
 */
#pragma once

#include "hotspot/code/scope_values.h"
#include "hotspot/frames/frame_locals.h"
#include "hotspot/frames/frame_values.h"

struct compiled_frame {
    struct frame_walk *walk;
    size_t index;
    struct arena *arena;
    struct map *replaced; /* The scalar-replaced objects of the whole walk, as far as they have been read. */
    int depth;
};

/* `type` is the first letter of a descriptor. A long or double is recorded in the second of its two slots. */
struct local_value compiled_value(struct compiled_frame *frame, struct scope_value recorded, char type);

/* Checks that an object is there. It serves interpreted frames too. */
struct local_value local_reference(struct vm *vm, struct frame_object found);
