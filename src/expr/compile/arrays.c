/* Making arrays, and reaching their elements. */
#include "expr/compile/compiler.h"
#include "expr/compile/instructions.h"

struct code code_check_array(struct compiler *compiler, char kind) {
    return code_with_class(compiler, OPCODE_CHECKCAST,
                           kind == EXPR_OBJECT ? OBJECTS_SIGNATURE : (char[]){'[', kind, 0});
}

struct code code_element(struct compiler *compiler, char kind, bool stores) {
    static const char order[] = "IJFDLBCS";
    return OPS(compiler, (stores ? JVM_IASTORE : JVM_IALOAD) + (strchr(order, kind == 'Z' ? 'B' : kind) - order));
}

/* Reflection can make an array of a class that the code may not name. `lengths` is an int, or an array of them. */
static struct error *make_array(struct compiler *compiler, const struct type *element, struct code lengths,
                                const char *signature, struct code *out) {
    enum {
        GETSTATIC = 178
    };
    const struct primitive_type *primitive = primitive_of_kind(type_kind(element));
    struct code mirror;
    if (primitive)
        mirror = code_with_member(compiler, GETSTATIC, primitive->box, "TYPE", CLASS_SIGNATURE);
    else
        TRY(compile_mirror(compiler, element, &mirror));
    *out = JOIN(
        compiler, mirror, lengths,
        code_with_member(compiler, OPCODE_INVOKESTATIC, "Ljava/lang/reflect/Array;", "newInstance",
                         arena_printf(&compiler->host->arena, "(" CLASS_SIGNATURE "%s)" OBJECT_SIGNATURE, signature)));
    return NULL;
}

struct error *compile_filled_array(struct compiler *compiler, const struct type *element, const struct code *values,
                                   size_t count, struct code *out) {
    char kind = type_kind(element);
    TRY(make_array(compiler, element, code_literal(compiler, integer_value('I', (int64_t)count)), "I", out));
    *out = JOIN(compiler, *out, code_check_array(compiler, kind));
    for (size_t i = 0; i < count; i++)
        *out = JOIN(compiler, *out, OPS(compiler, OPCODE_DUP, JVM_SIPUSH, i >> 8, i), values[i],
                    code_element(compiler, kind, true));
    return NULL;
}

static struct error *compile_initializer(struct compiler *compiler, const struct node *node, const struct type *type,
                                         struct code *out) {
    if (node->kind != NODE_INITIALIZER)
        return compile_as(compiler, node, type, out);
    if (!type->element)
        return error_new(ERROR_FAILED, "the array has fewer dimensions than these braces");
    struct code *values = arena_allocate(&compiler->host->arena, node->argument_count, sizeof *values);
    for (size_t i = 0; i < node->argument_count; i++)
        TRY(compile_initializer(compiler, node->arguments[i], type->element, &values[i]));
    return compile_filled_array(compiler, type->element, values, node->argument_count, out);
}

struct error *compile_new_array(struct compiler *compiler, const struct node *node, struct term *out) {
    TRY(compile_type(compiler, node->right, &out->type));
    if (node->left)
        return compile_initializer(compiler, node->left, out->type, &out->code);
    const struct type *element = out->type, *integer = type_of_kind(compiler->host, 'I');
    struct code *lengths = arena_allocate(&compiler->host->arena, node->argument_count, sizeof *lengths), all;
    for (size_t i = 0; i < node->argument_count; i++) {
        if (!element->element)
            return error_new(ERROR_FAILED, "an array's constructor takes one length");
        TRY(compile_as(compiler, node->arguments[i], integer, &lengths[i]));
        element = element->element;
    }
    TRY(compile_filled_array(compiler, integer, lengths, node->argument_count, &all));
    return make_array(compiler, element, all, "[I", &out->code);
}
