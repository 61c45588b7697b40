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

static struct node *parse_condition(struct parser *parser) {
    parser_expect(parser, "(");
    struct node *condition = parse_expression(parser);
    parser_expect(parser, ")");
    return condition;
}

static struct node *parse_if(struct parser *parser) {
    struct node node = {.kind = NODE_IF, .offset = parser->next++->offset};
    node.condition = parse_condition(parser);
    node.left = parser_nest(parser, parse_statement);
    node.right = parser_accept(parser, "else") ? parser_nest(parser, parse_statement) : NULL;
    return parser_add(parser, &node);
}

/* What follows the name of a variable, which may be further variables of its type. */
static struct node *parse_declarators(struct parser *parser, struct node *first) {
    node_list variables = {0};
    for (struct node *variable = first; variable;) {
        variable->right = first->right;
        if (first->right ? parser_accept(parser, "=") : parser_expect(parser, "="))
            variable->left = parse_expression(parser);
        VECTOR_PUSH(&variables, variable);
        if (!parser_accept(parser, ","))
            break;
        variable = parse_variable_if_any(parser, false);
        if (!variable || variable->right)
            variable = parser_fail(parser, "expected only a variable's name after the comma");
    }
    struct node *rest = NULL;
    while (variables.count) {
        struct node *variable = variables.items[--variables.count];
        variable->condition = rest;
        rest = parser_add(parser, variable);
    }
    VECTOR_FREE(&variables);
    return rest;
}

static struct node *parse_while(struct parser *parser) {
    struct node node = {.kind = NODE_WHILE, .offset = parser->next++->offset};
    node.condition = parse_condition(parser);
    node.left = parser_nest(parser, parse_statement);
    return parser_add(parser, &node);
}

static struct node *parse_do(struct parser *parser) {
    struct node node = {.kind = NODE_DO, .offset = parser->next++->offset};
    node.left = parser_nest(parser, parse_statement);
    parser_expect(parser, "while");
    node.condition = parse_condition(parser);
    parser_expect(parser, ";");
    return parser_add(parser, &node);
}

static void parse_expressions(struct parser *parser, const char *end, node_list *list) {
    if (!token_is(parser->next, end)) {
        do
            VECTOR_PUSH(list, parse_expression(parser));
        while (parser_accept(parser, ","));
    }
    parser_expect(parser, end);
}

/* One with three parts becomes a block, which has the first part and then a loop. */
static struct node *parse_for(struct parser *parser) {
    struct node loop = {.kind = NODE_WHILE, .offset = parser->next++->offset};
    struct node block = {.kind = NODE_BLOCK, .offset = loop.offset};
    node_list statements = {0}, updates = {0};
    parser_expect(parser, "(");
    struct node *variable = parse_variable_if_any(parser, true);
    if (variable && parser_accept(parser, ":")) {
        loop.kind = NODE_FOR_EACH;
        loop.right = variable;
        loop.condition = parse_expression(parser);
        parser_expect(parser, ")");
    } else {
        if (variable) {
            VECTOR_PUSH(&statements, parse_declarators(parser, variable));
            parser_expect(parser, ";");
        } else {
            parse_expressions(parser, ";", &statements);
        }
        loop.condition = token_is(parser->next, ";")
                             ? ADD_NODE(parser, .kind = NODE_LITERAL, .value = integer_value('Z', 1))
                             : parse_expression(parser);
        parser_expect(parser, ";");
        parse_expressions(parser, ")", &updates);
        loop.right = parser_add_with_arguments(parser, &block, &updates);
    }
    loop.left = parser_nest(parser, parse_statement);
    VECTOR_PUSH(&statements, parser_add(parser, &loop));
    return parser_add_with_arguments(parser, &block, &statements);
}

static struct node *parse_simple_statement(struct parser *parser) {
    const struct token *token = parser->next;
    if (token_is(token, ";"))
        return ADD_NODE(parser, .kind = NODE_BLOCK, .offset = token->offset);
    bool returns = parser_accept(parser, "return");
    if (returns || parser_accept(parser, "throw")) {
        struct node *value = returns && token_is(parser->next, ";") ? NULL : parse_expression(parser);
        return ADD_NODE(parser, .kind = returns ? NODE_RETURN : NODE_THROW, .offset = token->offset, .left = value);
    }
    bool breaks = parser_accept(parser, "break");
    if (breaks || parser_accept(parser, "continue"))
        return ADD_NODE(parser, .kind = breaks ? NODE_BREAK : NODE_CONTINUE, .offset = token->offset);
    struct node *variable = parse_variable_if_any(parser, true);
    return variable ? parse_declarators(parser, variable) : parse_expression(parser);
}

static struct node *parse_statement(struct parser *parser) {
    static const struct {
        const char *start;
        struct node *(*parse)(struct parser *);
    } compounds[] = {
        {"{", parse_block}, {"if", parse_if}, {"while", parse_while}, {"do", parse_do}, {"for", parse_for}};
    if (token_is(parser->next, "try") || token_is(parser->next, "synchronized"))
        return parser_fail(parser, arena_printf(parser->arena, "%s is not supported", parser->next->text));
    for (size_t i = 0; i < COUNT_OF(compounds); i++)
        if (token_is(parser->next, compounds[i].start))
            return compounds[i].parse(parser);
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
