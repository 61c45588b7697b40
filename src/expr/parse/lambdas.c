/* Lambdas with their statements, and method references. */
#include "base/cstring.h"
#include "expr/parse/parser.h"

bool parser_is_at_lambda(const struct parser *parser) {
    const struct token *token = parser->next;
    if (!token_is(token, "("))
        return token_is_identifier(token) && token_is(token + 1, "->");
    do
        token++;
    while (token->kind != TOKEN_END && !token_is(token, "(") && !token_is(token, ")"));
    return token_is(token, ")") && token_is(token + 1, "->");
}

/* A name, perhaps after a type. Takes nothing unless there is one; with `needs_type`, unless there are both. */
static struct node *parse_variable_if_any(struct parser *parser, bool needs_type) {
    const struct token *start = parser->next;
    parser_accept(parser, "final");
    const struct token *name = parser->next;
    struct node *type = parse_type_if_any(parser);
    if (type && token_is_identifier(parser->next)) {
        type = token_is(name, "var") ? NULL : type;
        name = parser->next;
    } else if (needs_type || !token_is_identifier(name)) {
        parser->next = start;
        return NULL;
    } else {
        type = NULL;
    }
    parser->next = name + 1;
    return ADD_NODE(parser, .kind = NODE_DECLARATION, .offset = name->offset, .name = name->text, .right = type);
}

static struct node *parse_statement(struct parser *parser);

static struct node *parse_block(struct parser *parser) {
    struct node node = {.kind = NODE_BLOCK, .offset = parser->next++->offset};
    node_list statements = {0};
    while (!parser->error && !parser_accept(parser, "}"))
        VECTOR_PUSH(&statements, parser_nest(parser, parse_statement));
    return parser_add_with_arguments(parser, &node, &statements);
}

static struct node *parse_if(struct parser *parser) {
    struct node node = {.kind = NODE_IF, .offset = parser->next++->offset};
    parser_expect(parser, "(");
    node.condition = parse_expression(parser);
    parser_expect(parser, ")");
    node.left = parser_nest(parser, parse_statement);
    node.right = parser_accept(parser, "else") ? parser_nest(parser, parse_statement) : NULL;
    return parser_add(parser, &node);
}

static struct node *parse_simple_statement(struct parser *parser) {
    const struct token *token = parser->next;
    bool returns = parser_accept(parser, "return");
    if (returns || parser_accept(parser, "throw")) {
        struct node *value = returns && token_is(parser->next, ";") ? NULL : parse_expression(parser);
        return ADD_NODE(parser, .kind = returns ? NODE_RETURN : NODE_THROW, .offset = token->offset, .left = value);
    }
    struct node *variable = parse_variable_if_any(parser, true);
    if (!variable)
        return parse_expression(parser);
    parser_expect(parser, "=");
    variable->left = parse_expression(parser);
    return parser_add(parser, variable);
}

static struct node *parse_statement(struct parser *parser) {
    static const char *const others[] = {"for", "while", "do", "try", "synchronized"};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (token_is(parser->next, others[i]))
            return parser_fail(parser, "a lambda can have declarations, if, return and throw, but not this statement");
    if (token_is(parser->next, "{"))
        return parse_block(parser);
    if (token_is(parser->next, "if"))
        return parse_if(parser);
    struct node *statement = parse_simple_statement(parser);
    return parser_expect(parser, ";") ? statement : NULL;
}

struct node *parse_lambda(struct parser *parser) {
    struct node node = {.kind = NODE_LAMBDA, .offset = parser->next->offset};
    node_list parameters = {0};
    bool has_brackets = parser_accept(parser, "(");
    if (!token_is(parser->next, ")")) {
        do {
            struct node *parameter = parse_variable_if_any(parser, false);
            VECTOR_PUSH(&parameters, parameter ? parameter : parser_fail_expecting(parser, "a parameter"));
        } while (has_brackets && parser_accept(parser, ","));
    }
    if (has_brackets)
        parser_expect(parser, ")");
    parser_expect(parser, "->");
    node.left = token_is(parser->next, "{") ? parser_nest(parser, parse_block) : parse_expression(parser);
    return parser_add_with_arguments(parser, &node, &parameters);
}

struct node *parse_reference(struct parser *parser, struct node *left) {
    parser_skip_type_arguments(parser);
    const struct token *name = parser->next;
    if (!token_is_identifier(name) && !(token_is(name, "new") && left->kind == NODE_TYPE))
        return parser_fail_expecting(parser, "a method's name");
    parser->next++;
    return ADD_NODE(parser, .kind = NODE_REFERENCE, .offset = name->offset, .name = name->text, .left = left);
}

struct node *parse_type_reference_if_any(struct parser *parser) {
    const struct token *start = parser->next;
    struct node *type = parse_type_if_any(parser);
    if (!type || !parser_accept(parser, "::")) {
        parser->next = start;
        return NULL;
    }
    if (!type->left && !type->dimensions)
        return parser_fail(parser, "a primitive type has no methods");
    /* A plain name may as well be a variable's. */
    bool is_plain = type->left && !type->dimensions && !token_is(parser->next, "new");
    return parse_reference(parser, is_plain ? type->left : type);
}
