#include "expr/parse/parser.h"

enum {
    MOST_DIMENSIONS = 255
};

bool parser_skip_type_arguments(struct parser *parser) {
    if (!token_is(parser->next, "<"))
        return false;
    int open = 0;
    const struct token *token = parser->next;
    do {
        if (token_is(token, "<"))
            open++;
        else if (token_is(token, ">") || token_is(token, ">>") || token_is(token, ">>>"))
            open -= (int)strlen(token->text);
        else if (token->kind != TOKEN_NAME && !(token->kind == TOKEN_SYMBOL && strstr(". , ? [ ]", token->text)))
            return false;
        token++;
    } while (open > 0);
    if (!open)
        parser->next = token;
    return !open;
}

int parse_dimensions(struct parser *parser) {
    int dimensions = 0;
    for (; dimensions < MOST_DIMENSIONS && token_is(parser->next, "[") && token_is(parser->next + 1, "]"); dimensions++)
        parser->next += 2;
    return dimensions;
}

/* `closed` counts the further lists that a >> has ended. */
static struct node *parse_argument_list(struct parser *parser, int *closed);

static struct node *parse_class_name(struct parser *parser, int *closed, struct node **arguments) {
    struct node *name = NULL;
    do {
        const struct token *token = parser->next++;
        name = ADD_NODE(parser, .kind = name ? NODE_FIELD : NODE_NAME, .offset = token->offset, .name = token->text,
                        .left = name);
        *arguments = closed ? parse_argument_list(parser, closed) : parse_type_arguments_if_any(parser);
    } while (!(closed && *closed) && token_is(parser->next, ".") && token_is_identifier(parser->next + 1) &&
             parser_accept(parser, "."));
    return name;
}

/* `closed` is NULL outside type arguments. */
static struct node *parse_nested_type(struct parser *parser, int *closed) {
    const struct token *first = parser->next;
    const struct primitive_type *primitive = first->kind == TOKEN_NAME ? primitive_named(first->text) : NULL;
    if (!primitive && !token_is_identifier(first))
        return NULL;
    parser->next += primitive != NULL;
    struct node *list = NULL, *name = primitive ? NULL : parse_class_name(parser, closed, &list);
    bool has_ended = (closed && *closed) || (primitive && *primitive->signature == EXPR_VOID);
    int dimensions = has_ended ? 0 : parse_dimensions(parser);
    return ADD_NODE(parser, .kind = NODE_TYPE, .offset = first->offset, .left = name,
                    .name = primitive ? primitive->signature : NULL, .dimensions = dimensions,
                    .arguments = list ? list->arguments : NULL, .argument_count = list ? list->argument_count : 0);
}

static struct node *parse_argument_list(struct parser *parser, int *closed) {
    struct node node = {.kind = NODE_TYPE, .offset = parser->next->offset};
    node_list arguments = {0};
    if (parser->depth >= 2 * EXPR_NESTING_LIMIT || !parser_accept(parser, "<"))
        return NULL;
    parser->depth++;
    do {
        bool is_wild =
            parser_accept(parser, "?") && !parser_accept(parser, "extends") && !parser_accept(parser, "super");
        VECTOR_PUSH(&arguments, is_wild ? NULL : parse_nested_type(parser, closed));
    } while (!*closed && parser_accept(parser, ","));
    parser->depth--;
    if (!*closed && *parser->next->text == '>')
        *closed = (int)strlen(parser->next++->text);
    *closed -= *closed > 0;
    return parser_add_with_arguments(parser, &node, &arguments);
}

struct node *parse_type_arguments_if_any(struct parser *parser) {
    struct parser inside = *parser;
    if (parser->error || !parser_skip_type_arguments(parser))
        return NULL;
    struct node *list = parse_argument_list(&inside, &(int){0});
    error_free(inside.error); /* They only help to tell the types in lambdas. */
    return list;
}

struct node *parse_type_if_any(struct parser *parser) {
    return parse_nested_type(parser, NULL);
}

struct node *parse_type(struct parser *parser) {
    struct node *type = token_is(parser->next, "void") ? NULL : parse_type_if_any(parser);
    return type ? type : parser_fail_expecting(parser, "a type");
}
