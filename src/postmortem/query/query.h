/* Picking, grouping and sorting the instances of a class by Java expressions, on the heap of any evidence. */
#pragma once

#include "analysis/heap/listing.h"

/* The options of `objects`, as docs/reference/objects.md has them. Any text but the class's name may be NULL. */
struct query_request {
    const char *class_name;
    bool is_exact, is_reversed;
    const char *where, *print, *group_by, *sort, *sum;
    size_t limit;
};

/* Where a failure lies in an expression. It is all zero if it lies in none, and valid until the query is closed. */
struct query_fault {
    const char *source;
    size_t column;
};

struct query;

/* Parses the expressions. Close the query on failure too. */
MUST_USE struct error *query_open(struct query_request request, struct query **out);
/* Once. The listing is the query's. Instances that an expression fails for are counted in a warning. */
MUST_USE struct error *query_run(struct query *query, struct heap *heap, const struct listing **out);
struct query_fault query_fault(const struct query *query);
void query_close(struct query *query);
