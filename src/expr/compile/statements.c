/* The bodies of lambdas. */
#include "expr/compile/compiler.h"
#include "expr/compile/instructions.h"

static bool is_statement(const struct node *node) {
    return node->kind == NODE_CALL || node->kind == NODE_NEW || node->kind == NODE_ASSIGNMENT ||
           node->kind == NODE_POSTFIX;
}

static struct error *compile_effect(struct compiler *compiler, const struct node *node, struct code *out) {
    struct term term;
    if (!is_statement(node))
        return fail_at(compiler->evaluation, node, error_new(ERROR_FAILED, "nothing takes this value"));
    TRY(compile(compiler, node, NULL, &term));
    *out = JOIN(compiler, term.code, code_drop(compiler, type_kind(term.type)));
    return NULL;
}

static struct error *compile_return(struct compiler *compiler, const struct node *value, struct code *out) {
    struct compiled_method *method = compiler->method;
    char kind = method->result_kind;
    *out = code_return(compiler, kind);
    if (!value != (kind == EXPR_VOID))
        return error_new(ERROR_FAILED, value ? "this lambda returns no value" : "this lambda must return a value");
    if (!value)
        return NULL;
    struct term term;
    TRY(compile_assigned(compiler, value, method->expected_result, &term));
    TRY(fail_at(compiler->evaluation, value, term_convert(compiler, &term, method->expected_result, &term.code)));
    if (kind == EXPR_OBJECT)
        term.code = JOIN(compiler, term.code, code_with_class(compiler, OPCODE_CHECKCAST, method->result_signature));
    *out = JOIN(compiler, term.code, *out);
    if (!method->result || type_is(method->result, term.type->signature ? term.type->signature : "")) {
        method->result = term.type;
        return NULL;
    }
    return type_join(compiler->host, type_boxed(compiler->host, method->result), type_boxed(compiler->host, term.type),
                     &method->result);
}

/* Appends to `out`. */
static struct error *compile_declaration(struct compiler *compiler, const struct node *node, struct code *out) {
    struct term value = {0};
    if (node->right) {
        TRY(compile_type(compiler, node->right, &value.type));
        if (node->left)
            TRY(compile_as(compiler, node->left, value.type, &value.code));
    } else {
        TRY(compile_value(compiler, node->left, NULL, &value));
    }
    size_t slot = method_declare(compiler, node->name, value.type)->slot;
    if (node->left)
        *out = JOIN(compiler, *out, value.code, code_store(compiler, type_kind(value.type), slot));
    return node->condition ? compile_declaration(compiler, node->condition, out) : NULL;
}

struct error *compile_statement(struct compiler *compiler, const struct node *node, struct code *out) {
    const struct compiled_variable *outer = compiler->method->variables;
    struct code first = {0}, second = {0};
    *out = first;
    switch (node->kind) {
    case NODE_BLOCK:
        for (size_t i = 0; i < node->argument_count; i++) {
            const struct node *each = node->arguments[i];
            TRY(fail_at(compiler->evaluation, each, compile_statement(compiler, each, &first)));
            *out = JOIN(compiler, *out, first);
        }
        compiler->method->variables = outer;
        return NULL;
    case NODE_IF:
        TRY(compile_as(compiler, node->condition, type_of_kind(compiler->host, 'Z'), out));
        TRY(compile_statement(compiler, node->left, &first));
        if (node->right)
            TRY(compile_statement(compiler, node->right, &second));
        *out = JOIN(compiler, *out, code_branch(compiler, JVM_IFEQ, first, second));
        return NULL;
    case NODE_WHILE:
    case NODE_DO:
    case NODE_FOR_EACH:
        return compile_loop(compiler, node, out);
    case NODE_BREAK:
    case NODE_CONTINUE:
        return compile_jump(compiler, node, out);
    case NODE_THROW:
        TRY(compile_as(compiler, node->left, &UNKNOWN_TYPE, out));
        *out = JOIN(compiler, *out, code_with_class(compiler, OPCODE_CHECKCAST, "Ljava/lang/Throwable;"),
                    OPS(compiler, JVM_ATHROW));
        return NULL;
    case NODE_RETURN:
        return compile_return(compiler, node->left, out);
    case NODE_DECLARATION:
        return compile_declaration(compiler, node, out);
    default:
        return compile_effect(compiler, node, out);
    }
}

static bool can_complete(const struct node *node) {
    if (node && node->kind == NODE_BLOCK && node->argument_count)
        return can_complete(node->arguments[node->argument_count - 1]);
    if (node && node->kind == NODE_IF)
        return can_complete(node->left) || can_complete(node->right);
    return !node || (node->kind != NODE_RETURN && node->kind != NODE_THROW && !loop_is_endless(node));
}

struct error *compile_body(struct compiler *compiler, const struct node *body, struct code *out) {
    if (body->kind != NODE_BLOCK && compiler->method->result_kind != EXPR_VOID)
        return compile_return(compiler, body, out);
    struct code end = {0};
    TRY(compile_statement(compiler, body, out));
    if (can_complete(body))
        TRY(compile_return(compiler, NULL, &end));
    *out = JOIN(compiler, *out, end);
    return NULL;
}
