/* The lambdas in a line of Java, Kotlin, Groovy or Scala, as far as its text alone tells. Columns count UTF-16 units
 * from 0, as editors do. */
#pragma once

#include "base/arena.h"
#include "debugger/sources/lambda_outline.h"
#include "debugger/sources/sources.h"

struct lambda_span {
    int start, end; /* From its parameters or its brace to past its body, or to the end of the line. */
};

struct line_lambdas {
    struct lambda_span *items; /* From the left. One whose body begins on a later line is left out. */
    size_t count;
    int first_column; /* Of the line's text. */
    struct lambda_outline outline;
};

/* None for another language, and for a line that cannot be read. `name` is as sources_find() takes it. */
struct line_lambdas sources_find_lambdas(struct sources *sources, const char *name, int line, struct arena *arena);
