/* Writing the parts of a page that show without its script. */
#pragma once

#include "base/buffer.h"
#include "base/warnings.h"
#include "model/jvm_facts.h"

/* The format is markup. Its only conversion is %s, for text, which stays text in an element and in a quoted attribute.
 */
void markup_add(struct buffer *out, const char *format, ...) PRINTF_LIKE(2);
/* Text with long names in it, which then wrap between their parts. */
void markup_add_names(struct buffer *out, const char *text);
/* One of the facts at the top of a page, inside a <dl>. */
void markup_add_fact(struct buffer *out, const char *label, const char *value);
/* The facts that every page has: the version of Java, and the time. */
void markup_add_jvm_facts(struct buffer *out, const struct jvm_facts *jvm);
/* A paragraph of that class for each. */
void markup_add_warnings(struct buffer *out, const struct warnings *warnings, const char *class_name);
