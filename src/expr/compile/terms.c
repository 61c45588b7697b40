/* The way into the compiler, and the simple kinds of expression. */
#include "base/cstring.h"
#include "expr/compile/compiler.h"
#include "expr/compile/instructions.h"

/* Generic calls within generic calls are compiled more than once each. */
enum {
    MOST_STEPS = 20000
};

struct compiled_variable *method_declare(struct compiler *compiler, const char *name, const struct type *type) {
    struct compiled_variable variable = {compiler->method->variables, name, type,
                                         method_add_slot(compiler, type_kind(type)), false};
    struct compiled_variable *kept = arena_copy(&compiler->host->arena, &variable, sizeof variable);
    compiler->method->variables = kept;
    return kept;
}

const struct compiled_variable *method_find_variable(const struct compiler *compiler, const char *name) {
    const struct compiled_variable *variable = compiler->method->variables;
    while (variable && !string_equals(variable->name, name))
        variable = variable->previous;
    return variable;
}

struct error *compile_qualifier(struct compiler *compiler, const struct node *node, struct expr_class **out) {
    const struct node *first = node;
    while (first->kind == NODE_FIELD)
        first = first->left;
    *out = NULL;
    return first->kind != NODE_NAME || method_find_variable(compiler, first->name)
               ? NULL
               : resolve_qualifier(compiler->evaluation, node, out);
}

struct error *compile_type_argument(struct compiler *compiler, const struct node *node, const struct type **out) {
    *out = &UNKNOWN_TYPE;
    /* By custom, this is a type variable of the frame's method or class. */
    bool is_variable = node && node->left && node->left->kind == NODE_NAME && !node->left->name[1];
    if (node && !is_variable)
        TRY(compile_type(compiler, node, out));
    *out = type_boxed(compiler->host, *out);
    return NULL;
}

struct error *compile_type(struct compiler *compiler, const struct node *node, const struct type **out) {
    struct expr_host *host = compiler->host;
    struct type type = {.argument_count = node->argument_count};
    TRY(resolve_type(compiler->evaluation, node, &type.signature, &type.class));
    type.signature += node->dimensions;
    const struct type **arguments = arena_allocate(&host->arena, node->argument_count, sizeof *arguments);
    for (size_t i = 0; i < node->argument_count; i++)
        TRY(compile_type_argument(compiler, node->arguments[i], &arguments[i]));
    type.arguments = arguments;
    *out = arena_copy(&host->arena, &type, sizeof type);
    for (int i = 0; i < node->dimensions; i++)
        *out = type_array(host, *out);
    return NULL;
}

struct error *compile_mirror(struct compiler *compiler, const struct type *type, struct code *out) {
    const struct type *innermost = type;
    while (innermost->element)
        innermost = innermost->element;
    struct expr_class *class;
    struct input mirror = {.kind = INPUT_OBJECT};
    TRY(type_class(compiler->host, innermost, &class));
    if (type->element)
        TRY(runtime_require_class(compiler->host, type->signature, class, &class));
    TRY(ASK(compiler->host, mirror_of, class, &mirror.object));
    *out = JOIN(compiler, code_input(compiler, mirror), code_with_class(compiler, OPCODE_CHECKCAST, CLASS_SIGNATURE));
    return NULL;
}

struct error *compile_operand(struct compiler *compiler, struct operand operand, const char *generic,
                              struct term *out) {
    struct expr_host *host = compiler->host;
    *out = (struct term){.type = type_of(host, generic && *generic ? generic : operand.type)};
    if (operand_is_primitive(&operand)) {
        out->code = code_number(compiler, operand.value);
        return NULL;
    }
    TRY(operand_to_object(host, &operand, &operand.value));
    out->object = operand.value.object;
    out->code = code_input(compiler, (struct input){INPUT_OBJECT, .object = out->object});
    return out->type->is_unknown ? term_narrow(compiler, out) : term_complete(compiler, out);
}

static const char *type_name(struct compiler *compiler, const struct type *type) {
    return type->signature ? signature_name(&compiler->host->arena, type->signature) : "null";
}

struct error *term_convert(struct compiler *compiler, const struct term *term, const struct type *type,
                           struct code *out) {
    char from = type_kind(term->type), to = type_kind(type);
    char unboxed = from == EXPR_OBJECT && term->type->is_unknown ? to : unboxed_kind(term->type->signature);
    if (to == EXPR_OBJECT) {
        *out = JOIN(compiler, term->code, code_convert(compiler, from, to));
        return NULL;
    }
    if (!kind_widens(unboxed, to))
        return error_new(ERROR_FAILED, "cannot convert %s to %s", type_name(compiler, term->type),
                         type_name(compiler, type));
    *out = JOIN(compiler, term->code, code_convert(compiler, from, unboxed), code_convert(compiler, unboxed, to));
    return NULL;
}

struct error *compile_assigned(struct compiler *compiler, const struct node *node, const struct type *type,
                               struct term *out) {
    char wanted = unboxed_kind(type->signature);
    if (node->kind != NODE_LITERAL || !kind_is_integral(node->value.kind) || !primitive_fits(node->value, wanted))
        return compile_value(compiler, node, type, out);
    *out = (struct term){code_literal(compiler, node->value), .type = type_of_kind(compiler->host, wanted)};
    return NULL;
}

struct error *compile_as(struct compiler *compiler, const struct node *node, const struct type *type,
                         struct code *out) {
    struct term term;
    TRY(compile_assigned(compiler, node, type, &term));
    return fail_at(compiler->evaluation, node, term_convert(compiler, &term, type, out));
}

static struct code call_on_class(struct compiler *compiler, const char *name, const char *signature) {
    return code_with_member(compiler, OPCODE_INVOKEVIRTUAL, CLASS_SIGNATURE, name, signature);
}

static struct error *compile_cast(struct compiler *compiler, const struct node *node, struct term *out) {
    const struct type *type;
    TRY(compile_type(compiler, node->right, &type));
    TRY(compile_value(compiler, node->left, type, out));
    char from = type_kind(out->type), to = type_kind(type), unboxed = unboxed_kind(out->type->signature);
    struct code mirror;
    if (to == EXPR_OBJECT) {
        TRY(compile_mirror(compiler, type, &mirror));
        out->code = JOIN(compiler, mirror, out->code, code_convert(compiler, from, to),
                         call_on_class(compiler, "cast", "(" OBJECT_SIGNATURE ")" OBJECT_SIGNATURE));
    } else if (unboxed && unboxed != to && !(kind_is_numeric(unboxed) && kind_is_numeric(to))) {
        return error_new(ERROR_FAILED, "cannot cast %s to %s", type_name(compiler, out->type),
                         type_name(compiler, type));
    } else {
        unboxed = unboxed ? unboxed : to;
        out->code =
            JOIN(compiler, out->code, code_convert(compiler, from, unboxed), code_convert(compiler, unboxed, to));
    }
    *out = (struct term){.code = out->code, .type = type};
    return NULL;
}

static struct error *compile_instanceof(struct compiler *compiler, const struct node *node, struct term *out) {
    const struct type *type;
    struct code mirror, binding = {0};
    TRY(compile_type(compiler, node->right, &type));
    TRY(compile_value(compiler, node->left, NULL, out));
    if (type_kind(type) != EXPR_OBJECT || type_kind(out->type) != EXPR_OBJECT)
        return error_new(ERROR_FAILED, "instanceof takes an object and a class, not primitives");
    TRY(compile_mirror(compiler, type, &mirror));
    if (node->name)
        binding = JOIN(compiler, OPS(compiler, OPCODE_DUP),
                       code_store(compiler, EXPR_OBJECT, method_declare(compiler, node->name, type)->slot));
    struct code test = call_on_class(compiler, "isInstance", "(" OBJECT_SIGNATURE ")Z");
    *out = (struct term){JOIN(compiler, mirror, out->code, binding, test), .type = type_of_kind(compiler->host, 'Z')};
    return NULL;
}

static struct error *compile_evaluated(struct compiler *compiler, const struct node *node, struct term *out) {
    struct operand operand;
    TRY(evaluate(compiler->evaluation, node, &operand));
    if (node->kind != NODE_CLASS_LITERAL)
        return compile_operand(compiler, operand, NULL, out);
    const struct type *type;
    TRY(compile_type(compiler, node->right, &type));
    const char *argument = type_boxed(compiler->host, type)->signature;
    return compile_operand(compiler, operand, arena_printf(&compiler->host->arena, "Ljava/lang/Class<%s>;", argument),
                           out);
}

static struct error *compile_any(struct compiler *compiler, const struct node *node, const struct type *expected,
                                 struct term *out) {
    switch (node->kind) {
    case NODE_LITERAL:
        out->code = code_literal(compiler, node->value);
        out->type = node_is_null(node) ? &NULL_TYPE : type_of(compiler->host, literal_type(node->value));
        return NULL;
    case NODE_NAME:
    case NODE_FIELD:
    case NODE_INDEX:
        return compile_place(compiler, node, out);
    case NODE_CALL:
        return compile_call(compiler, node, expected, out);
    case NODE_NEW:
        return compile_new(compiler, node, expected, out);
    case NODE_NEW_ARRAY:
        return compile_new_array(compiler, node, out);
    case NODE_CAST:
        return compile_cast(compiler, node, out);
    case NODE_INSTANCEOF:
        return compile_instanceof(compiler, node, out);
    case NODE_UNARY:
    case NODE_BINARY:
    case NODE_CONDITIONAL:
        return compile_operator(compiler, node, expected, out);
    case NODE_ASSIGNMENT:
    case NODE_POSTFIX:
        return compile_assignment(compiler, node, out);
    case NODE_LAMBDA:
    case NODE_REFERENCE:
        return compile_function(compiler, node, expected ? expected : &UNKNOWN_TYPE, NULL, out, &expected);
    default:
        return compile_evaluated(compiler, node, out);
    }
}

struct error *compile(struct compiler *compiler, const struct node *node, const struct type *expected,
                      struct term *out) {
    *out = (struct term){.type = &UNKNOWN_TYPE};
    if (++compiler->steps > MOST_STEPS)
        return error_new(ERROR_FAILED, "the expression nests too many generic calls; split it up with a $variable");
    return fail_at(compiler->evaluation, node, compile_any(compiler, node, expected, out));
}

struct error *compile_value(struct compiler *compiler, const struct node *node, const struct type *expected,
                            struct term *out) {
    TRY(compile(compiler, node, expected, out));
    if (type_kind(out->type) != EXPR_VOID)
        return NULL;
    return fail_at(compiler->evaluation, node, error_new(ERROR_FAILED, "%s() returns nothing", node->name));
}

static struct error *compile_and_run(struct compiler *compiler, const struct node *node, const char *target,
                                     struct operand *out) {
    struct term term;
    struct code body;
    TRY(compile(compiler, node, target ? type_of(compiler->host, target) : NULL, &term));
    char kind = type_kind(term.type);
    TRY(method_finish(compiler, JOIN(compiler, term.code, code_return(compiler, kind)), &body));
    out->type = term.type->is_unknown ? NULL : term.type->signature;
    /* An exception is said to come from this method. */
    return compiler_run(compiler, node->kind == NODE_CALL ? node->name : "lambda", kind, body, &out->value);
}

struct error *evaluate_compiled(struct evaluation *evaluation, const struct node *node, const char *target,
                                struct operand *out) {
    struct expr_host *host = evaluation->host;
    const char *why_not;
    *out = (struct operand){0};
    if (!host_can_run(host) || !host->ops->generic_of_class)
        return refuse_read_only("run a lambda");
    TRY(runtime_why_not_load(host, &why_not));
    if (why_not)
        return error_new(ERROR_FAILED, "a lambda needs a class to be loaded, and %s", why_not);
    struct compiled_method method = {.slot_count = 2};
    struct compiler compiler = {.evaluation = evaluation, .host = host, .method = &method};
    pool_builder_open(&compiler.pool, FIRST_FREE_INDEX);
    struct error *error = compile_and_run(&compiler, node, target, out);
    pool_builder_close(&compiler.pool);
    VECTOR_FREE(&compiler.inputs);
    VECTOR_FREE(&compiler.numbers);
    return error;
}
