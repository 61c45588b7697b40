/* What a frame's method does around the call that it is in, by its code. A stack alone does not show that. */
#pragma once

#include "base/vector.h"

#include <stdbool.h>

struct member_name {
    const char *holder; /* With slashes, as in a class file. */
    const char *name;
};

struct call_context {
    VECTOR(struct member_name) earlier_calls; /* Those that stand before it, in order. The caller frees the list. */
    bool is_in_loop;
    size_t first_in_loop; /* Of the earlier calls, the first inside the innermost such loop; else 0. */
};
