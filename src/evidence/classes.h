/* The classes of some evidence. Patterns are those of a shell. Each call is one reading, as evidence.h describes. */
#pragma once

#include "evidence/evidence.h"
#include "model/class_list.h"

/* Every loader, and the classes whose names match; all of them for NULL. Free the list on failure too. */
struct error *evidence_list_classes(struct evidence *evidence, const char *pattern, struct class_list *out);
/* The same, with a rebuilt class file for each class of the list. It fails if none matches. Free both on failure too.
 */
struct error *evidence_extract_classes(struct evidence *evidence, const char *pattern, struct class_list *list,
                                       struct extracted_class **out);
