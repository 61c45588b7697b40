#include "expr/parse/parser.h"

enum {
    RELATIONAL = 7
};

static const struct binary_operator {
    const char *symbol, *assigning;
    enum operation operation;
    int precedence;
} binary_operators[] = {
    {"||", NULL, OP_OR_ELSE, 1},
    {"&&", NULL, OP_AND_ALSO, 2},
    {"|", "|=", OP_OR, 3},
    {"^", "^=", OP_XOR, 4},
    {"&", "&=", OP_AND, 5},
    {"==", NULL, OP_EQUAL, 6},
    {"!=", NULL, OP_UNEQUAL, 6},
    {"<", NULL, OP_LESS, RELATIONAL},
    {">", NULL, OP_GREATER, RELATIONAL},
    {"<=", NULL, OP_AT_MOST, RELATIONAL},
    {">=", NULL, OP_AT_LEAST, RELATIONAL},
    {"instanceof", NULL, OP_NONE, RELATIONAL},
    {"<<", "<<=", OP_SHIFT_LEFT, 8},
    {">>", ">>=", OP_SHIFT_RIGHT, 8},
    {">>>", ">>>=", OP_SHIFT_UNSIGNED, 8},
    {"+", "+=", OP_PLUS, 9},
    {"-", "-=", OP_MINUS, 9},
    {"*", "*=", OP_TIMES, 10},
    {"/", "/=", OP_DIVIDE, 10},
    {"%", "%=", OP_REMAINDER, 10},
};

static const struct binary_operator *find_operator(const struct token *token, bool is_assigning) {
    for (size_t i = 0; i < COUNT_OF(binary_operators); i++) {
        const char *symbol = is_assigning ? binary_operators[i].assigning : binary_operators[i].symbol;
        if (symbol && token_is(token, symbol))
            return &binary_operators[i];
    }
    return NULL;
}

/* Not inlined, to keep the struct out of the frames that recurse. */
__attribute__((noinline)) static struct node *add_operator(struct parser *parser, enum node_kind kind,
                                                           const struct token *token, enum operation operation,
                                                           struct node *left, struct node *right) {
    if (left && (kind == NODE_ASSIGNMENT || kind == NODE_POSTFIX) && left->kind != NODE_NAME &&
        left->kind != NODE_FIELD && left->kind != NODE_INDEX) {
        parser->next = token;
        return parser_fail(parser, "only a variable, a field or an array's element can be assigned to");
    }
    return ADD_NODE(parser, .kind = kind, .offset = token->offset, .name = token->text, .operation = operation,
                    .left = left, .right = right);
}

static bool is_step(const struct token *token) {
    return token_is(token, "++") || token_is(token, "--");
}

static struct node *add_step(struct parser *parser, enum node_kind kind, const struct token *token, struct node *left) {
    struct node *one = ADD_NODE(parser, .kind = NODE_LITERAL, .offset = token->offset, .value = integer_value('I', 1));
    return add_operator(parser, kind, token, *token->text == '+' ? OP_PLUS : OP_MINUS, left, one);
}

static bool starts_operand(const struct token *token) {
    if (token->kind == TOKEN_SYMBOL)
        return token_is(token, "(") || token_is(token, "!") || token_is(token, "~");
    return token->kind != TOKEN_END && !token_is(token, "instanceof");
}

/* Tells (a) - b from (int) - b. */
static struct node *parse_cast_type_if_any(struct parser *parser) {
    const struct token *start = parser->next;
    struct node *type = parser_accept(parser, "(") ? parse_type_if_any(parser) : NULL;
    if (type && parser_accept(parser, ")") && (!type->left || starts_operand(parser->next)))
        return type;
    parser->next = start;
    return NULL;
}

static enum operation unary_operation(const struct token *token) {
    if (token_is(token, "+") || token_is(token, "-"))
        return *token->text == '+' ? OP_PLUS : OP_MINUS;
    return token_is(token, "!") ? OP_NOT : token_is(token, "~") ? OP_COMPLEMENT : OP_NONE;
}

static struct node *parse_unary(struct parser *parser) {
    if (parser_is_at_lambda(parser))
        return parse_lambda(parser);
    const struct token *token = parser->next;
    enum operation operation = unary_operation(token);
    if (operation == OP_MINUS && token[1].needs_minus) {
        parser->next += 2;
        return ADD_NODE(parser, .kind = NODE_LITERAL, .offset = token->offset, .value = token[1].value);
    }
    if (operation || is_step(token)) {
        parser->next++;
        struct node *operand = parser_nest(parser, parse_unary);
        return operation ? add_operator(parser, NODE_UNARY, token, operation, operand, NULL)
                         : add_step(parser, NODE_ASSIGNMENT, token, operand);
    }
    struct node *type = parse_cast_type_if_any(parser);
    if (type)
        return add_operator(parser, NODE_CAST, token, OP_NONE, parser_nest(parser, parse_unary), type);
    struct node *node = parse_selection(parser);
    while (node && is_step(parser->next))
        node = add_step(parser, NODE_POSTFIX, parser->next++, node);
    return node;
}

static struct node *parse_instanceof(struct parser *parser, const struct token *token, struct node *left) {
    parser_accept(parser, "final");
    struct node *node = add_operator(parser, NODE_INSTANCEOF, token, OP_NONE, left, parse_type(parser));
    if (node && token_is(parser->next, "("))
        return parser_fail(parser, "record patterns are not supported; name the record and call its accessors");
    if (node)
        node->name = token_is_identifier(parser->next) ? parser->next++->text : NULL;
    return node;
}

static struct node *parse_binary(struct parser *parser, int weakest) {
    struct node *left = parse_unary(parser);
    for (const struct binary_operator *found; left && (found = find_operator(parser->next, false));) {
        if (found->precedence < weakest)
            break;
        const struct token *token = parser->next++;
        if (!found->operation) {
            left = parse_instanceof(parser, token, left);
            continue;
        }
        /* This counts as a level too, or each bracket could hide one for every precedence. */
        parser->depth++;
        struct node *right = parse_binary(parser, found->precedence + 1);
        parser->depth--;
        left = add_operator(parser, NODE_BINARY, token, found->operation, left, right);
    }
    return left;
}

static struct node *parse_conditional(struct parser *parser) {
    struct node *condition = parse_binary(parser, 1);
    const struct token *token = parser->next;
    if (!parser_accept(parser, "?"))
        return condition;
    struct node *left = parse_expression(parser);
    parser_expect(parser, ":");
    struct node *right = parser_nest(parser, parse_conditional);
    return ADD_NODE(parser, .kind = NODE_CONDITIONAL, .offset = token->offset, .condition = condition, .left = left,
                    .right = right);
}

static struct node *parse_assignment(struct parser *parser) {
    struct node *left = parse_conditional(parser);
    const struct token *token = parser->next;
    const struct binary_operator *compound = find_operator(token, true);
    if (!left || (!compound && !token_is(token, "=")))
        return left;
    parser->next++;
    return add_operator(parser, NODE_ASSIGNMENT, token, compound ? compound->operation : OP_NONE, left,
                        parse_expression(parser));
}

struct node *parse_expression(struct parser *parser) {
    return parser_nest(parser, parse_assignment);
}
