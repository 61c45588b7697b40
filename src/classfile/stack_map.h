/* Working out the StackMapTable of a method that has lost it. The method is untrusted. */
#pragma once

#include "classfile/bytecode.h"
#include "classfile/class_writer.h"
#include "classfile/hierarchy.h"

struct exception_handler {
    uint16_t start, end, target, class_index;
};

struct stack_map_method {
    struct pool_builder *pool;
    struct hierarchy *hierarchy;
    uint16_t class_index, name_index, descriptor_index;
    bool is_static;
    uint16_t max_stack, max_locals;
    struct bytecode code;
    const struct exception_handler *handlers;
    size_t handler_count;
};

/*
 * Appends the attribute's body, or nothing if the method needs none. Returns false if the code is invalid, has
 * subroutines or unreachable parts, or mixes types whose relation cannot be told.
 */
bool stack_map_compute(const struct stack_map_method *method, struct buffer *out);
