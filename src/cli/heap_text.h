/* Objects, references and roots in words and in JSON. */
#pragma once

#include "analysis/object_facts.h"
#include "cli/output.h"
#include "hotspot/heap/roots.h"

/* As in source: "byte[]" for "[B". `length` goes into the first brackets unless it is negative. */
void add_class_name(struct buffer *text, const char *name, int64_t length);
/* Such as "java.lang.Object[16] 0x...", or "class Service 0x...". */
void add_object(struct buffer *text, const struct object_facts *facts);
/* Such as ".table" or "[3]". */
void add_edge(struct buffer *text, const struct object_facts *facts);
/* Such as "static Service.ORDERS". */
void add_root(struct buffer *text, const struct roots *roots, const struct root *root);

/* Members of an object that is open. */
void json_object_facts(struct output *output, const struct object_facts *facts);
/* Null for NULL. */
void json_root(struct output *output, const struct roots *roots, const struct root *root);
