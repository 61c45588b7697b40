/* What is known of which class extends which, by names with slashes. A zeroed struct knows nothing. */
#pragma once

#include "base/intern.h"

#include <stdbool.h>

struct hierarchy {
    struct interner classes;
    struct arena arena;
};

/* `super` is NULL for java/lang/Object. A name that is added with two different meanings becomes unknown. */
void hierarchy_add(struct hierarchy *hierarchy, const char *name, const char *super, bool is_interface);
void hierarchy_free(struct hierarchy *hierarchy);

/* Whether a verifier lets any object stand for this type. */
bool hierarchy_takes_anything(struct hierarchy *hierarchy, const char *name);
/* The nearest class that both extend, or NULL if that is unknown. */
const char *hierarchy_common_super(struct hierarchy *hierarchy, const char *first, const char *second);
