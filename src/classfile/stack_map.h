/* Working out the StackMapTable of a method that has lost it. The method is untrusted. */
#pragma once

#include "classfile/method.h"

/*
 * Appends the attribute's body, or nothing if the method needs none. Returns false if the code is invalid, has
 * subroutines or unreachable parts, or mixes types whose relation cannot be told.
 */
bool stack_map_compute(const struct stack_map_method *method, struct buffer *out);
