#include "debugger/program/borrowed_lines.h"

#include "base/cstring.h"
#include "classfile/opcodes.h"
#include "debugger/program/code.h"
#include "debugger/sources/sources.h"

/* It loads what the lambda captures, and then makes that, which for a block of cases is an object of a class. */
static bool begins_by_making_lambda(const struct constant_pool *pool, struct bytecode code, size_t index,
                                    bool *is_class) {
    size_t length;
    while ((length = bytecode_length(code, index)) && code.bytes[index] >= OPCODE_ILOAD &&
           code.bytes[index] <= OPCODE_ALOAD_3)
        index += length;
    struct constant_text name;
    if (!length || (code.bytes[index] != OPCODE_NEW && code.bytes[index] != OPCODE_INVOKEDYNAMIC))
        return false;
    *is_class = code.bytes[index] == OPCODE_NEW;
    if (*is_class)
        return constant_pool_class(pool, bytecode_pool_index(code, index), &name) &&
               memmem(name.bytes, name.length, "$$anon$", strlen("$$anon$"));
    return constant_pool_call_site(pool, bytecode_pool_index(code, index), &name) &&
           !constant_text_is(name, "makeConcatWithConstants");
}

/* Among the class's other methods that have `stem` in their names: the first line of one that has `line`, or 0. */
static struct error *find_owner(struct debugger *debugger, const struct expr_member *method, const char *stem, int line,
                                int *first) {
    const struct class *class = (const struct class *)method->holder;
    *first = 0;
    for (const struct expr_member *other = class->base.methods; other < class->base.methods + class->base.method_count;
         other++) {
        struct lines lines = {0};
        if (other != method && strstr(other->name, stem) && !method_only_forwards(other))
            TRY(method_lines(debugger, class, other->id, &lines));
        for (size_t i = 0; i < lines.count; i++)
            *first = lines.items[i].line == line ? lines.items[0].line : *first;
    }
    return NULL;
}

/* Without the blanks around it. Empty if the source is not at hand. */
static const char *text_of_line(struct debugger *debugger, const char *name, int line) {
    struct source *source = debugger->sources ? sources_find(debugger->sources, name) : NULL;
    struct error *error = source ? source_read(debugger->sources, source) : NULL;
    bool has_line = source && !error && line > 0 && (size_t)line <= source->line_count;
    error_free(error); /* Whatever shows the file says why it cannot be read. */
    const char *text = has_line ? source->lines[line - 1] : "";
    text += strspn(text, " \t");
    const char *comment = strstr(text, " //");
    size_t length = comment ? (size_t)(comment - text) : strlen(text);
    while (length && strchr(" \t", text[length - 1]))
        length--;
    return arena_copy_text(&debugger->state.arena, text, length);
}

static bool ends_in_parameters(const char *text) {
    return string_ends_with(text, "=>") && !strstr(text, "case ");
}

/*
 * `.map(x => x + 1)` on a line of its own compiles as a body of one line does, and so does an argument that passes
 * something by name. Only the text tells them apart.
 */
static bool text_shows_body(struct debugger *debugger, const struct line_start *start, bool is_class) {
    const char *text = text_of_line(debugger, start->source_name, start->line);
    if (!*text || *text == '.' || strstr(text, "<-"))
        return false;
    if (is_class)
        return !strstr(text, "new ") && !strchr(text, '{');
    const char *above = text_of_line(debugger, start->source_name, start->line - 1);
    return strstr(above, "<-") || strstr(above, "yield") || string_ends_with(above, "=>") ||
           string_ends_with(above, "{") || string_ends_with(above, ":");
}

static struct error *find_if_borrowed(struct debugger *debugger, const struct expr_member *method,
                                      const struct line_start *start, bool *is) {
    const struct class *class = (const struct class *)method->holder;
    struct bytecode code;
    struct constant_pool pool;
    int first;
    if (!start->index) {
        TRY(find_owner(debugger, method, arena_printf(&debugger->state.arena, "%s$lzyINIT", method->name), start->line,
                       &first));
        *is = first;
        return NULL;
    }
    TRY(method_code(debugger, method, &code));
    struct lines lines;
    TRY(method_lines(debugger, class, method->id, &lines));
    const struct line_start *before = line_start_at(lines, start->index - 1);
    if (!before || !class_read_constants(debugger, class, &pool))
        return NULL;
    bool is_class = false, makes_lambda = begins_by_making_lambda(&pool, code, start->index, &is_class);
    /* The call that takes the lambda has begun on an earlier line. */
    bool is_argument = bytecode_is_one_statement(&pool, code, before->index, start->index);
    constant_pool_free(&pool);
    if (!makes_lambda)
        return NULL;
    TRY(find_owner(debugger, method, "$anonfun$", start->line, &first));
    if (is_argument)
        *is = (first && first < start->line) || ((first || is_class) && text_shows_body(debugger, start, is_class));
    else
        *is = before->line < first && ends_in_parameters(text_of_line(debugger, start->source_name, first - 1));
    return NULL;
}

bool line_is_borrowed(struct debugger *debugger, const struct expr_member *method, const struct line_start *start) {
    bool is = false;
    if (class_is_written_in((const struct class *)method->holder, ".scala"))
        error_free(find_if_borrowed(debugger, method, start, &is)); /* A stop too many is better than one missed. */
    return is;
}
