#include "expr/parse/parser.h"

static struct node *parse_arguments(struct parser *parser, struct node *node) {
    node_list arguments = {0};
    if (parser_expect(parser, "(") && !parser_accept(parser, ")")) {
        do
            VECTOR_PUSH(&arguments, parse_expression(parser));
        while (parser_accept(parser, ","));
        parser_expect(parser, ")");
    }
    return parser_add_with_arguments(parser, node, &arguments);
}

static struct node *parse_initializer(struct parser *parser) {
    struct node node = {.kind = NODE_INITIALIZER, .offset = parser->next->offset};
    node_list elements = {0};
    parser_expect(parser, "{");
    while (!token_is(parser->next, "}")) {
        VECTOR_PUSH(&elements,
                    token_is(parser->next, "{") ? parser_nest(parser, parse_initializer) : parse_expression(parser));
        if (!parser_accept(parser, ","))
            break;
    }
    parser_expect(parser, "}");
    return parser_add_with_arguments(parser, &node, &elements);
}

static struct node *parse_new_array(struct parser *parser, struct node *node) {
    node_list lengths = {0};
    node->kind = NODE_NEW_ARRAY;
    if (node->right->dimensions) {
        node->left = parse_initializer(parser);
        return parser_add(parser, node);
    }
    while (lengths.count < EXPR_NESTING_LIMIT && token_is(parser->next, "[") && !token_is(parser->next + 1, "]") &&
           parser_accept(parser, "[")) {
        VECTOR_PUSH(&lengths, parse_expression(parser));
        parser_expect(parser, "]");
    }
    if (!lengths.count)
        parser_expect(parser, "[");
    node->right->dimensions = (int)lengths.count + parse_dimensions(parser);
    return parser_add_with_arguments(parser, node, &lengths);
}

static struct node *parse_new(struct parser *parser, struct node *outer) {
    struct node node = {.kind = NODE_NEW, .offset = parser->next++->offset, .left = outer};
    node.right = parse_type(parser);
    if (!node.right)
        return NULL;
    bool is_array = !node.right->left || node.right->dimensions || token_is(parser->next, "[");
    if (is_array)
        return outer ? parser_fail(parser, "an array has no outer instance") : parse_new_array(parser, &node);
    struct node *creation = parse_arguments(parser, &node);
    return token_is(parser->next, "{") ? parser_fail(parser, "anonymous classes are not supported") : creation;
}

static struct node *parse_member(struct parser *parser, struct node *left) {
    if (!token_is_identifier(parser->next))
        return parser_fail_expecting(parser, left ? "a name" : "an operand");
    const struct token *token = parser->next++;
    struct node node = {
        .kind = left ? NODE_FIELD : NODE_NAME, .offset = token->offset, .name = token->text, .left = left};
    if (!token_is(parser->next, "("))
        return parser_add(parser, &node);
    node.kind = NODE_CALL;
    return parse_arguments(parser, &node);
}

static struct node *parse_class_literal_if_any(struct parser *parser) {
    const struct token *start = parser->next;
    struct node *type = parse_type_if_any(parser);
    if (type && parser_accept(parser, ".") && parser_accept(parser, "class"))
        return ADD_NODE(parser, .kind = NODE_CLASS_LITERAL, .offset = start->offset, .right = type);
    parser->next = start;
    return NULL;
}

static struct node *parse_leaf(struct parser *parser, enum node_kind kind, struct node *left) {
    const struct token *token = parser->next++;
    return ADD_NODE(parser, .kind = kind, .offset = token->offset, .value = token->value, .left = left);
}

static struct node *parse_primary(struct parser *parser) {
    const struct token *token = parser->next;
    if (token->needs_minus)
        return parser_fail(parser, token->value.kind == 'I' ? "this number is too large for an int; put L after a long"
                                                            : "this number is too large for a long");
    if (token->kind == TOKEN_LITERAL || token->kind == TOKEN_ADDRESS)
        return parse_leaf(parser, token->kind == TOKEN_LITERAL ? NODE_LITERAL : NODE_ADDRESS, NULL);
    if (token_is(token, "this"))
        return parse_leaf(parser, NODE_THIS, NULL);
    if (token_is(token, "super") && (token_is(token + 1, ".") || token_is(token + 1, "::")))
        return parse_leaf(parser, NODE_SUPER, NULL);
    if (token_is(token, "new"))
        return parse_new(parser, NULL);
    if (parser_accept(parser, "(")) {
        struct node *inner = parse_expression(parser);
        return parser_expect(parser, ")") ? inner : NULL;
    }
    struct node *literal = parse_class_literal_if_any(parser);
    struct node *known = literal ? literal : parse_type_reference_if_any(parser);
    return known ? known : parse_member(parser, NULL);
}

static struct node *parse_after_dot(struct parser *parser, struct node *left) {
    if (token_is(parser->next, "new"))
        return parse_new(parser, left);
    if (token_is(parser->next, "this") && node_is_dotted_name(left))
        return parse_leaf(parser, NODE_THIS, left);
    struct node *types = parse_type_arguments_if_any(parser), *member = parse_member(parser, left);
    if (member && member->kind == NODE_CALL)
        member->right = types;
    return member;
}

static struct node *parse_index(struct parser *parser, struct node *array) {
    uint32_t offset = parser->next++->offset;
    struct node *index = parse_expression(parser);
    parser_expect(parser, "]");
    return ADD_NODE(parser, .kind = NODE_INDEX, .offset = offset, .left = array, .right = index);
}

struct node *parse_selection(struct parser *parser) {
    struct node *node = parse_primary(parser);
    while (node) {
        if (parser_accept(parser, "."))
            node = parse_after_dot(parser, node);
        else if (parser_accept(parser, "::"))
            node = parse_reference(parser, node);
        else if (token_is(parser->next, "["))
            node = parse_index(parser, node);
        else if (parser->next->kind == TOKEN_ADDRESS && node_is_dotted_name(node)) /* Account@0x7ff0c8, as it prints. */
            node = parse_leaf(parser, NODE_ADDRESS, NULL);
        else
            break;
    }
    return node;
}
