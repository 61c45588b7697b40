#include "debugger/program/places.h"

#include "base/cstring.h"
#include "debugger/link/replies.h"
#include "debugger/program/coroutines.h"
#include "debugger/program/source_maps.h"
#include "debugger/session/ask.h"

enum {
    LINE_ENTRY_SIZE = 12
};

static struct reply *line_table(struct debugger *debugger, const struct class *class, uint64_t method) {
    return ASK(debugger, &debugger->lasting, JDWP_METHOD_LINE_TABLE, ID(class->base.id), ID(method));
}

void ask_lines(struct debugger *debugger, const struct class *class, uint64_t method) {
    line_table(debugger, class, method);
    ask_source_map(debugger, class);
}

static int compare_starts(const void *a, const void *b) {
    return COMPARE(((const struct line_start *)a)->index, ((const struct line_start *)b)->index);
}

struct error *method_lines(struct debugger *debugger, const struct class *class, uint64_t method, struct lines *lines) {
    *lines = (struct lines){0};
    struct reply *reply = line_table(debugger, class, method);
    TRY(class_load_source_map(debugger, class_of_id(debugger, class->tag, class->base.id)));
    TRY(wire_wait(&debugger->wire, reply));
    if (reply->error)
        return NULL;
    struct jdwp_reader in = reply->body;
    jdwp_read_bytes(&in, 16);
    lines->count = jdwp_read_count(&in, LINE_ENTRY_SIZE);
    lines->items = arena_allocate(&debugger->state.arena, lines->count, sizeof *lines->items);
    for (size_t i = 0; i < lines->count; i++) {
        struct line_start *start = &lines->items[i];
        start->index = (int64_t)jdwp_read_number(&in, 8);
        start->line = start->java_line = jdwp_read_int(&in);
        start->source_name = class->source_name;
        class_map_line(class, &start->line, &start->source_name);
        start->is_inlined =
            class_has_inlined_code(class) &&
            (start->line != start->java_line || !string_equals_or_null(start->source_name, class->source_name));
    }
    qsort(lines->items, lines->count, sizeof *lines->items, compare_starts);
    return check_read(&in);
}

const struct line_start *line_start_at(struct lines lines, int64_t index) {
    const struct line_start *start = NULL;
    for (size_t i = 0; i < lines.count && lines.items[i].index <= index; i++)
        start = &lines.items[i];
    return start;
}

struct state_machine method_state_machine(struct debugger *debugger, const struct expr_member *method) {
    struct state_machine machine = method_read_state_machine(debugger, method);
    struct lines lines = {0};
    if (machine.dispatch) /* Without lines, its own start will do. */
        error_free(method_lines(debugger, (const struct class *)method->holder, method->id, &lines));
    size_t first = 0;
    while (first < lines.count && (size_t)lines.items[first].index < machine.start)
        first++;
    if (first < lines.count && !state_machine_owns(&machine, lines.items[first].index))
        machine.start = lines.items[first].index;
    return machine;
}

void ask_place(struct debugger *debugger, struct jdwp_location location) {
    if (!location.type)
        return;
    const struct class *class = class_of_id(debugger, location.tag, location.type);
    ask_class_source_name(debugger, class);
    ask_class_methods(debugger, class);
    if (location.method && location.index >= 0)
        ask_lines(debugger, class, location.method);
}

struct error *place_of(struct debugger *debugger, struct jdwp_location location, struct debugger_place *place) {
    *place = (struct debugger_place){0};
    if (!location.type)
        return NULL;
    ask_place(debugger, location);
    struct class *class = class_of_id(debugger, location.tag, location.type);
    TRY(class_load_source_name(debugger, class));
    TRY(class_load_methods(debugger, class));
    const struct expr_member *method = class_method(class, location.method);
    *place = (struct debugger_place){.class_name = class->name,
                                     .class_id = class->base.id,
                                     .method_name = method ? method->name : "<obsolete>",
                                     .source_name = class->source_name,
                                     .is_native = method && (method->access & ACC_NATIVE),
                                     .is_obsolete = !method};
    struct lines lines = {0};
    if (method && location.index >= 0)
        TRY(method_lines(debugger, class, location.method, &lines));
    if (!lines.count)
        return NULL;
    /* What a compiler or an agent has put before the first line counts as part of it. */
    const struct line_start *start = line_start_at(lines, MAX_OF(location.index, lines.items[0].index));
    /* Kotlin gives a suspension the function's first line, and does not always go back to the call's after it. */
    if (start > lines.items && start->line == lines.items[0].line) {
        struct state_machine machine = method_state_machine(debugger, method);
        while (start > lines.items && (size_t)start->index < machine.misuse &&
               state_machine_owns(&machine, start->index))
            start--;
    }
    place->line = MAX_OF(start->line, 0);
    place->source_name = start->source_name;
    return NULL;
}
