/* Writing JSON. `key` names a member of an object, and is NULL for an element of an array. */
#pragma once

#include "base/output/output.h"
#include "base/warnings.h"

/* Opens the document with its schema's name, such as "jloupe.stack", and version. */
void json_begin_document(struct output *output, const char *schema);
/* Adds `complete` and `warnings`, and closes it. */
void json_end_document(struct output *output, const struct warnings *warnings);

void json_begin_object(struct output *output, const char *key);
void json_end_object(struct output *output);
void json_begin_array(struct output *output, const char *key);
void json_end_array(struct output *output);

/* NULL becomes null. */
void json_string(struct output *output, const char *key, const char *text);
void json_integer(struct output *output, const char *key, int64_t value);
void json_unsigned(struct output *output, const char *key, uint64_t value);
/* Null unless `is_known`. */
void json_optional_integer(struct output *output, const char *key, int64_t value, bool is_known);
void json_real(struct output *output, const char *key, double value);
void json_boolean(struct output *output, const char *key, bool value);
/* A string in hexadecimal, since many readers hold numbers as doubles. 0 becomes null. */
void json_address(struct output *output, const char *key, uint64_t address);
/* Text that is JSON already. */
void json_raw(struct output *output, const char *key, const char *json);
