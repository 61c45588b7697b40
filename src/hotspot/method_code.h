/* The control flow of a method as the JVM holds it. */
#pragma once

#include "hotspot/method.h"

struct handler {
    uint16_t start, end, target, caught_class;
};

typedef VECTOR(struct handler) handler_list;

/* The bytecodes with their standard opcodes; operands stay as the JVM rewrote them. The caller frees them. May be NULL.
 */
uint8_t *method_read_opcodes(struct vm *vm, const struct method *method);
bool method_read_handlers(struct vm *vm, const struct method *method, handler_list *out);
