/* Every reference that one frame holds. Under a pause. The caller frees the list. What cannot be read is left out. */
#pragma once

#include "hotspot/frames/frame_values.h"

struct frame_reference {
    uint64_t object;
    bool is_possible; /* A slot of unknown type: it counts only if an object is really there. */
};

typedef VECTOR(struct frame_reference) frame_reference_list;

/* Replaces `out`. A frame is read by its oop map, or conservatively if it was stopped between safepoints. */
void frame_references(struct frame_walk *walk, size_t index, frame_reference_list *out);
