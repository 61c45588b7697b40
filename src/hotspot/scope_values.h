/* The values in a compiled frame's debug data. */
#pragma once

#include "hotspot/oop_map.h"
#include "hotspot/stream.h"

struct scope_value {
    enum scope_tag tag;
    struct frame_slot slot; /* TAG_LOCATION */
    bool is_narrow;
    uint32_t number; /* TAG_OOP: which constant. Scalar-replaced objects: the id. */
};

struct stream scope_stream(struct vm *vm, const struct blob *blob, uint32_t offset);
/* Reads one value and skips whatever is nested in it. */
struct scope_value scope_value_read(struct stream *stream);
/* Which constant of the method is the mirror of a scalar-replaced object's class; 0 if that is not recorded. */
uint32_t scope_object_class(struct vm *vm, const struct code_site *site, uint32_t id);
