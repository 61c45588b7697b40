/* The reachable objects of classes, found by walks of the heap. The JVM must be held. */
#pragma once

#include "debugger/program/classes.h"

typedef VECTOR(struct expr_value) value_list;

/* Fills the list up to `most` with objects of exactly these classes, and adds the number of all to `total`. */
struct error *instances_of_classes(struct debugger *debugger, const class_list *classes, size_t most, value_list *out,
                                   size_t *total) MUST_USE;
