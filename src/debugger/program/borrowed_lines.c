#include "debugger/program/borrowed_lines.h"

#include "base/cstring.h"
#include "classfile/opcodes.h"
#include "debugger/program/code.h"
#include "debugger/sources/lambdas.h"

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

/* `.map(x => x + 1)` on a line of its own compiles as the body of a lambda does, so only the text tells them apart. */
static bool text_shows_no_maker(struct debugger *debugger, const struct line_start *start, bool is_class) {
    struct source *source = debugger->sources ? sources_find(debugger->sources, start->source_name) : NULL;
    struct line_lambdas lambdas = {0};
    if (source)
        lambdas = sources_find_lambdas(debugger->sources, start->source_name, start->line, &debugger->state.arena);
    if (!source || start->line < 1 || (size_t)start->line > source->line_count)
        return false;
    const char *text = source->lines[start->line - 1];
    return !lambdas.count && !lambdas.outline.opens_another && text[strspn(text, " \t")] != '.' &&
           !strstr(text, "<-") && !(is_class && strstr(text, "new "));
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
    if (!class_read_constants(debugger, class, &pool))
        return NULL;
    bool is_class = false, makes_lambda = begins_by_making_lambda(&pool, code, start->index, &is_class);
    constant_pool_free(&pool);
    if (!makes_lambda)
        return NULL;
    TRY(find_owner(debugger, method, "$anonfun$", start->line, &first));
    *is = (first && first < start->line) || ((first || is_class) && text_shows_no_maker(debugger, start, is_class));
    return NULL;
}

bool line_is_borrowed(struct debugger *debugger, const struct expr_member *method, const struct line_start *start) {
    bool is = false;
    if (class_is_written_in((const struct class *)method->holder, ".scala"))
        error_free(find_if_borrowed(debugger, method, start, &is)); /* A stop too many is better than one missed. */
    return is;
}
