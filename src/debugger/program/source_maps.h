/*
 * The source maps of classes. A JSP page's servlet has one, and so has a Kotlin class that calls an inline function,
 * whose code it has under made-up line numbers. They are fetched once, and again after a redefinition.
 */
#pragma once

#include "classfile/source_map.h"
#include "debugger/program/classes.h"

/* Sends the question of the next function without waiting. */
struct reply *ask_source_map(struct debugger *debugger, const struct class *class);
/* Loads the source name too. Each file of the map has its path as sources_find() takes it. */
struct error *class_load_source_map(struct debugger *debugger, struct class *class) MUST_USE;
/* These take a class whose map has been loaded. The first changes nothing where the map has no such line. */
void class_map_line(const struct class *class, int *line, const char **source_name);
bool class_has_inlined_code(const struct class *class);

/* The code of one call of a Kotlin inline function, or one copy of a lambda that was passed to it. */
struct inlined_range {
    int64_t start, end; /* Both are 0 outside all such code. */
    bool is_lambda;
    const char *name; /* Of its mark, which all copies of one lambda share. In the state's arena. */
};

typedef VECTOR(struct inlined_range) inlined_range_list;

/* Appends the copies of lambdas in a method of a class whose map has been loaded. */
void method_inlined_lambdas(struct debugger *debugger, const struct expr_member *method, inlined_range_list *lambdas);

/* The innermost one, in a class that has inlined code. */
struct inlined_range method_inlined_range(struct debugger *debugger, const struct class *class, uint64_t method,
                                          int64_t index);

/* Whether it is the original of a Kotlin inline function. */
bool method_is_inline(struct debugger *debugger, const struct expr_member *method);

static inline bool inlined_range_has(struct inlined_range range, int64_t index) {
    return !range.end || (range.start <= index && index < range.end);
}
