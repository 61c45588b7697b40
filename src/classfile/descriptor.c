#include "classfile/descriptor.h"

#include <string.h>

size_t descriptor_length(const char *text) {
    size_t dimensions = strspn(text, "[");
    if (text[dimensions] != 'L')
        return text[dimensions] && strchr("BCDFIJSZ", text[dimensions]) ? dimensions + 1 : 0;
    const char *end = strchr(text, ';');
    return end ? (size_t)(end - text) + 1 : 0;
}

const char *descriptor_result(const char *method_descriptor) {
    if (*method_descriptor != '(')
        return "";
    /* A class name may hold a parenthesis, so the parameters are walked. */
    const char *next = method_descriptor + 1;
    for (size_t length; (length = descriptor_length(next));)
        next += length;
    return *next == ')' ? next + 1 : "";
}
