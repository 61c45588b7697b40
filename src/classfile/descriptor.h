/* Field and method descriptors. The text is untrusted, and is never read past its NUL. Results point into it. */
#pragma once

#include <stddef.h>

/* The length of the field descriptor that `text` starts with, or 0. */
size_t descriptor_length(const char *text);

/* What follows the parameters of a method descriptor; empty if it is none. */
const char *descriptor_result(const char *method_descriptor);

/* The local variables or stack slots that a value takes, by the first letter of its descriptor. */
static inline int descriptor_slots(char letter) {
    return letter == 'V' ? 0 : letter == 'J' || letter == 'D' ? 2 : 1;
}
