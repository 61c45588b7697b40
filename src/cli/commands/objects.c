#include "cli/command.h"
#include "cli/expression_errors.h"
#include "evidence/heap.h"
#include "postmortem/query/query.h"
#include "render/listing.h"

enum {
    DEFAULT_LIMIT = 20
};

static struct error *show(struct invocation *invocation, struct heap *heap, struct query *query) {
    const struct listing *listing;
    struct error *error = query_run(query, heap, &listing);
    error = error_first(heap_conclude(heap), error);
    if (!error && option_value(invocation, "json"))
        listing_print_json(&invocation->output, heap->jvm, listing);
    else if (!error)
        listing_print_text(&invocation->output, listing);
    return error;
}

static struct error *search(struct invocation *invocation, struct query *query) {
    struct evidence *evidence;
    TRY(command_open_evidence(invocation, invocation->operands[0], &evidence));
    struct heap *heap;
    struct heap_options options = {.only_live = !option_value(invocation, "all"), .skip_untracked = true};
    struct error *error = evidence_open_heap(evidence, options, &heap);
    if (!error)
        error = show(invocation, heap, query);
    heap_close(heap);
    evidence_close(evidence);
    return error;
}

static struct error *run(struct invocation *invocation) {
    struct query_request request = {.class_name = invocation->operands[1],
                                    .is_exact = option_value(invocation, "exact"),
                                    .is_reversed = option_value(invocation, "reverse"),
                                    .where = option_value(invocation, "where"),
                                    .print = option_value(invocation, "print"),
                                    .group_by = option_value(invocation, "group-by"),
                                    .sort = option_value(invocation, "sort"),
                                    .sum = option_value(invocation, "sum"),
                                    .limit = DEFAULT_LIMIT};
    TRY(option_number(invocation, "limit", 1, &request.limit));
    if (!*request.class_name)
        return error_new(ERROR_USAGE, "the name of the class is empty");
    struct query *query;
    struct error *error = query_open(request, &query);
    if (!error)
        error = search(invocation, query);
    struct query_fault fault = query_fault(query);
    if (fault.source)
        error = expression_point_at(fault.source, fault.column, error);
    query_close(query);
    return error;
}

const struct command objects_command = {
    .name = "objects",
    .operands = "TARGET CLASS",
    .fewest_operands = 2,
    .most_operands = 2,
    .targets = HEAP_TARGETS,
    .summary = "List, filter and group the instances of a class with Java expressions",
    .examples = "  jloupe objects 4242 com.example.Order --where 'total > 100' --print 'id, customer.name'\n"
                "  jloupe objects core.4242 String --group-by this --sort retained\n"
                "  jloupe objects core.4242 java.util.HashMap --where 'size == 0 && table != null'\n",
    .options =
        {
            {"where", "EXPR", "keep only the instances for which EXPR is true; `this` is the instance", 0},
            {"print", "EXPRS", "print a column for each of these comma-separated expressions; `this` by default", 0},
            {"group-by", "EXPRS", "print one row for each value of these expressions", 0},
            {"sum", "EXPR", "add up EXPR, in total and for each group", 0},
            {"sort", "ORDER", "sort by retained, shallow, address, count, sum or an expression", 0},
            {"reverse", NULL, "reverse the order", 0},
            {"limit", "N", "print N rows; 20 by default", 'n'},
            {"exact", NULL, "leave out the instances of subclasses", 0},
            {"all", NULL, "include dead instances", 0},
            JSON_OPTION,
            SYSROOT_OPTION,
        },
    .run = run,
};
