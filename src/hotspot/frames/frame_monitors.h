/* The monitors that a frame has entered, or is entering. Under a pause. The caller frees the list. */
#pragma once

#include "hotspot/frames/frame_values.h"

struct frame_monitor {
    struct frame_object owner;          /* No object if it was scalar-replaced or cannot be read. */
    const struct klass *replaced_klass; /* Of a scalar-replaced one. */
    bool is_eliminated;                 /* The compiler proved the lock needless. */
};

typedef VECTOR(struct frame_monitor) frame_monitor_list;

/* Replaces `out` with those of one scope of the frame at `index`, newest first. False if they cannot all be read. */
bool frame_monitors(struct frame_walk *walk, size_t index, size_t scope, frame_monitor_list *out);
