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

static struct node *parse_class_name(struct parser *parser) {
    struct node *name = NULL;
    do {
        const struct token *token = parser->next++;
        name = ADD_NODE(parser, .kind = name ? NODE_FIELD : NODE_NAME, .offset = token->offset, .name = token->text,
                        .left = name);
        parser_skip_type_arguments(parser);
    } while (token_is(parser->next, ".") && token_is_identifier(parser->next + 1) && parser_accept(parser, "."));
    return name;
}

struct node *parse_type_if_any(struct parser *parser) {
    const struct token *first = parser->next;
    const struct primitive_type *primitive = first->kind == TOKEN_NAME ? primitive_named(first->text) : NULL;
    if (!primitive && !token_is_identifier(first))
        return NULL;
    parser->next += primitive != NULL;
    struct node *name = primitive ? NULL : parse_class_name(parser);
    int dimensions = primitive && *primitive->signature == EXPR_VOID ? 0 : parse_dimensions(parser);
    return ADD_NODE(parser, .kind = NODE_TYPE, .offset = first->offset, .left = name,
                    .name = primitive ? primitive->signature : NULL, .dimensions = dimensions);
}

struct node *parse_type(struct parser *parser) {
    struct node *type = token_is(parser->next, "void") ? NULL : parse_type_if_any(parser);
    return type ? type : parser_fail_expecting(parser, "a type");
}
