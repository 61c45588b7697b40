/* What a reader wants its user to know, kept until the result is printed. A zeroed struct is empty. */
#pragma once

#include "base/macros.h"
#include "base/vector.h"

#include <stdbool.h>

struct warnings {
    VECTOR(char *) texts;
    size_t partial_count; /* Of calls, repeats too. It tells a reader whether its own part was affected. */
    bool is_partial;
};

/* Something is missing from the result. A text that is there already is not added again. */
void warn_partial(struct warnings *warnings, const char *format, ...) PRINTF_LIKE(2);
/* The result is whole, but needs a remark. */
void warn_remark(struct warnings *warnings, const char *format, ...) PRINTF_LIKE(2);
void warnings_free(struct warnings *warnings);

struct warnings_mark {
    size_t count;
    bool is_partial;
};

struct warnings_mark warnings_mark(const struct warnings *warnings);
/* Takes back the warnings since the mark, when the work that they are about is thrown away. */
void warnings_go_back(struct warnings *warnings, struct warnings_mark mark);
