/*
 * The values in a compiled frame's debug data. Under a pause. Nothing is allocated. Data that cannot be read or makes
 * no sense sets `is_broken` in its stream.
 */
#pragma once

#include "hotspot/code/oop_map.h"
#include "hotspot/runtime/stream.h"

/* What a slot or register holds. */
enum scope_content {
    CONTENT_NONE,   /* The compiler dropped the value. */
    CONTENT_NARROW, /* An int or a float. */
    CONTENT_WIDE,   /* A long or a double. */
    CONTENT_OOP,
    CONTENT_NARROW_OOP,
    CONTENT_OTHER,
};

struct scope_value {
    enum scope_tag tag;
    struct frame_slot slot; /* TAG_LOCATION */
    enum scope_content content;
    uint64_t number; /* A constant's bits. TAG_OOP: which constant. Scalar-replaced objects: the id. */
};

struct stream scope_stream(struct vm *vm, const struct blob *blob, uint32_t offset);
/* Reads one value and skips whatever is nested in it. */
struct scope_value scope_value_read(struct stream *stream);

/*
 * A scalar-replaced object of the site. Its `parts` are the mirror of its class, a count, and that many values. Those
 * of a TAG_MERGE are a selector, the object to take if that is -1, a count, and the objects that it selects from.
 */
struct scope_object {
    enum scope_tag tag;
    struct stream parts; /* Broken if there is no such object. */
};

struct scope_object scope_object_find(struct vm *vm, const struct code_site *site, uint32_t id);
