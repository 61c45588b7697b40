/* Sizes, threads, objects, references and roots in words. A target's text is made safe for a terminal. */
#pragma once

#include "analysis/heap/object_facts.h"
#include "base/arena.h"
#include "model/settings.h"

void add_quoted_name(struct buffer *text, const struct java_thread *thread);
/* As in source: "byte[]" for "[B". `length` goes into the first brackets unless it is negative. */
void add_class_name(struct buffer *text, const char *name, int64_t length);
/* Such as "java.lang.Object[16] 0x...", or "class Service 0x...". */
void add_object(struct buffer *text, const struct object_facts *facts);
/* Such as ".table" or "[3]". */
void add_edge(struct buffer *text, const struct object_facts *facts);
/* Such as "static Service.ORDERS". */
void add_root(struct buffer *text, const struct roots *roots, const struct root *root);
/* Such as "held by static Service.ORDERS". */
void add_holding(struct buffer *text, const struct roots *roots, const struct root *root, bool is_direct);
/* A text flag's value is left as it is. */
const char *flag_text(struct arena *arena, struct flag_value value);
