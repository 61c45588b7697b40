/* A method whose types are to be worked out. All of it is untrusted, and stays its maker's. */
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
