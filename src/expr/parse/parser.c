#include "expr/parse/parser.h"

#include "base/cstring.h"
#include "base/text.h"

bool token_is_identifier(const struct token *token) {
    static const char *const keywords[] = {"this", "super", "new", "class", "instanceof", "switch"};
    if (token->kind != TOKEN_NAME || primitive_named(token->text))
        return false;
    for (size_t i = 0; i < COUNT_OF(keywords); i++)
        if (string_equals(token->text, keywords[i]))
            return false;
    return true;
}

bool parser_accept(struct parser *parser, const char *text) {
    if (parser->error || !token_is(parser->next, text))
        return false;
    parser->next++;
    return true;
}

bool parser_expect(struct parser *parser, const char *text) {
    if (parser_accept(parser, text))
        return true;
    parser_fail_expecting(parser, arena_printf(parser->arena, "'%s'", text));
    return false;
}

struct node *parser_fail(struct parser *parser, const char *message) {
    if (!parser->error) {
        parser->error = error_new(ERROR_USAGE, "%s", message);
        parser->fault = parser->next->offset;
    }
    return NULL;
}

struct node *parser_fail_expecting(struct parser *parser, const char *wanted) {
    const struct token *found = parser->next;
    if (token_is(found, "switch"))
        return parser_fail(parser, "switch is not supported");
    if (found->kind == TOKEN_END)
        return parser_fail(parser, arena_printf(parser->arena, "expected %s, but the expression ends", wanted));
    if (found->kind == TOKEN_LITERAL)
        return parser_fail(parser, arena_printf(parser->arena, "expected %s before this literal", wanted));
    return parser_fail(parser, arena_printf(parser->arena, "expected %s before '%s'", wanted, found->text));
}

static struct node *fail_too_deep(struct parser *parser) {
    return parser_fail(
        parser, arena_printf(parser->arena, "the expression nests more than %d deep; split it up", EXPR_NESTING_LIMIT));
}

struct node *parser_nest(struct parser *parser, struct node *(*rule)(struct parser *)) {
    if (parser->error || parser->depth >= EXPR_NESTING_LIMIT)
        return fail_too_deep(parser);
    parser->depth++;
    struct node *node = rule(parser);
    parser->depth--;
    return node;
}

static int higher(int height, const struct node *child) {
    return child && child->height > height ? child->height : height;
}

static bool has_lambda(const struct node *node) {
    return node && node->has_lambda;
}

struct node *parser_add(struct parser *parser, const struct node *node) {
    if (parser->error)
        return NULL;
    int below = higher(higher(higher(0, node->left), node->right), node->condition);
    for (size_t i = 0; i < node->argument_count; i++)
        below = higher(below, node->arguments[i]);
    if (below == EXPR_NESTING_LIMIT)
        return fail_too_deep(parser);
    struct node *copy = arena_copy(parser->arena, node, sizeof *node);
    copy->height = below + 1;
    copy->has_lambda = node->kind == NODE_LAMBDA || node->kind == NODE_REFERENCE || has_lambda(node->left) ||
                       has_lambda(node->right) || has_lambda(node->condition);
    for (size_t i = 0; i < node->argument_count; i++)
        copy->has_lambda |= has_lambda(node->arguments[i]);
    node_fold(parser->arena, copy);
    return copy;
}

struct node *parser_add_with_arguments(struct parser *parser, struct node *node, node_list *arguments) {
    node->arguments = arena_copy(parser->arena, arguments->items, arguments->count * sizeof *arguments->items);
    node->argument_count = arguments->count;
    VECTOR_FREE(arguments);
    return parser_add(parser, node);
}

size_t column_at(const char *source, size_t offset) {
    size_t column = 1;
    for (const char *end = source + offset; source < end; column++)
        text_next_code_point(&source, end);
    return column;
}

static struct error *parse_source(struct expr *expr, size_t *fault) {
    if (strlen(expr->source) > EXPR_LENGTH_LIMIT) {
        *fault = EXPR_LENGTH_LIMIT;
        return error_new(ERROR_USAGE, "the expression is longer than %d bytes; split it up", EXPR_LENGTH_LIMIT);
    }
    token_list tokens = {0};
    struct error *error = lexer_read(expr->source, &expr->arena, &tokens, fault);
    if (!error) {
        struct parser parser = {.arena = &expr->arena, .next = tokens.items};
        expr->root = parse_expression(&parser);
        parser_accept(&parser, ";");
        if (parser.next->kind != TOKEN_END)
            parser_fail_expecting(&parser, "an operator or the end");
        error = parser.error;
        *fault = parser.fault;
    }
    VECTOR_FREE(&tokens);
    return error;
}

struct error *expr_parse(const char *source, struct expr **out, size_t *column) {
    struct expr *expr = memory_allocate(1, sizeof *expr);
    expr->source = arena_copy_text(&expr->arena, source, strlen(source));
    size_t fault = 0;
    struct error *error = parse_source(expr, &fault);
    if (error) {
        if (column)
            *column = column_at(source, fault);
        expr_free(expr);
    }
    *out = error ? NULL : expr;
    return error;
}

void expr_free(struct expr *expr) {
    if (expr)
        arena_free(&expr->arena);
    free(expr);
}

const char *expr_source(const struct expr *expr) {
    return expr->source;
}

void expr_pin(struct expr *expr) {
    expr->is_pinned = true;
}
