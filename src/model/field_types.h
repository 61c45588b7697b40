/* The declared types of reference fields, which a heap dump does not record. */
#pragma once

#include "model/objects.h"

/* The signature of each such field there. It reads as that of Object, and is told from it by its address. */
extern const char UNKNOWN_FIELD_TYPE[];

/*
 * Whether the field's signature starts or ends with `part`. If its type is not known, the class of what it holds in the
 * object stands in, and null fits anything.
 */
bool field_type_has(struct objects *objects, uint64_t object, const struct java_field *field, const char *part);
/* Whether it is declared as a Runnable or a Callable. If its type is not known, its name decides. */
bool field_holds_task(const struct java_field *field);
