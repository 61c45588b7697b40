/*
 * Value objects, which JDK 28 has as a preview. They have no identity: two are the same if their classes are, and all
 * their fields, with floats taken by their bits. These run no Java code.
 */
#pragma once

#include "expr/types/classes.h"

/* If it has, then the boxes are among them. */
struct error *host_has_value_classes(struct expr_host *host, bool *out);
/* Java's == on two values of any kind but text. It fails if the answer depends on a part that is absent. */
struct error *values_are_same(struct expr_host *host, struct expr_value a, struct expr_value b, bool *out);
