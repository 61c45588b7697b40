/*
 * From locations in bytecode to lines. Line tables are fetched once, and again after a redefinition. Each ask_ function
 * sends the questions of its neighbour without waiting.
 */
#pragma once

#include "classfile/state_machine.h"
#include "debugger/program/classes.h"

struct line_start {
    int64_t index;
    int line; /* In `source_name`, which a source map may make another file than the class's own. */
    const char *source_name;
    int java_line;   /* As the class file has it. */
    bool is_inlined; /* It is a copy of a line of a Kotlin inline function. */
};

struct lines {
    struct line_start *items; /* By index, in the state's arena. */
    size_t count;
};

void ask_lines(struct debugger *debugger, const struct class *class, uint64_t method);
/* A method without a table has no lines. */
struct error *method_lines(struct debugger *debugger, const struct class *class, uint64_t method,
                           struct lines *lines) MUST_USE;
/* The line that the instruction belongs to. NULL before the first. */
const struct line_start *line_start_at(struct lines lines, int64_t index);
/* As method_read_state_machine() of coroutines.h, except that its start is that of the body's first line. */
struct state_machine method_state_machine(struct debugger *debugger, const struct expr_member *method);
void ask_place(struct debugger *debugger, struct jdwp_location location);
/* A zeroed location gives a zeroed place. The names live as long as the session. */
struct error *place_of(struct debugger *debugger, struct jdwp_location location, struct debugger_place *place) MUST_USE;
