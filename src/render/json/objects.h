/* Objects and roots in JSON. */
#pragma once

#include "analysis/wording.h"
#include "base/output/output.h"

/* Members of an object that is open. */
void json_object_facts(struct output *output, const struct object_facts *facts);
/* Null for NULL. */
void json_root(struct output *output, const struct roots *roots, const struct root *root);
/* The members "coverage" and "bytes_not_understood". */
void json_coverage(struct output *output, enum coverage coverage, uint64_t bytes_not_understood);
