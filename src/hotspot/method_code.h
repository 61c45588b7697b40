/* A method's code and tables as the JVM holds them. */
#pragma once

#include "hotspot/method.h"

#define CONST_METHOD_FLAGS "ConstMethod::_flags._flags|ConstMethod::_flags"
#define METHOD_HAS(part) "ConstMethodFlags::_misc_has_" part "|ConstMethod::_has_" part

/* Of the method, of its parameters, of types, and an annotation's default. */
enum {
    ANNOTATION_KINDS = 4
};

struct vm_array {
    uint64_t elements;
    uint32_t length;
};

/* A ConstMethod is followed by its code and line numbers. These optional parts are stacked from its end backwards. */
struct method_tables {
    uint64_t start; /* Of the lowest. */
    uint64_t annotations[ANNOTATION_KINDS];
    uint16_t generic_signature;
    struct vm_array parameters, exceptions, handlers, variables;
};

struct method_tables method_tables_find(struct vm *vm, uint64_t const_method);

struct handler {
    uint16_t start, end, target, caught_class;
};

typedef VECTOR(struct handler) handler_list;

/* The bytecodes with their standard opcodes; operands stay as the JVM rewrote them. The caller frees them. May be NULL.
 */
uint8_t *method_read_opcodes(struct vm *vm, const struct method *method);
bool method_read_handlers(struct vm *vm, const struct method *method, handler_list *out);
