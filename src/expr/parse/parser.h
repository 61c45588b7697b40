/* What the parts of the parser share. After the first error they all give NULL. */
#pragma once

#include "expr/parse/lexer.h"
#include "expr/parse/syntax.h"

struct parser {
    struct arena *arena;
    const struct token *next;
    int depth;
    struct error *error;
    size_t fault;
};

static inline bool token_is(const struct token *token, const char *text) {
    return token->kind != TOKEN_LITERAL && strcmp(token->text, text) == 0;
}

/* A name that is no keyword. */
bool token_is_identifier(const struct token *token);

bool parser_accept(struct parser *parser, const char *text);
bool parser_expect(struct parser *parser, const char *text);
/* These point at the next token. */
struct node *parser_fail(struct parser *parser, const char *message);
struct node *parser_fail_expecting(struct parser *parser, const char *wanted);
/* Runs a rule one level deeper. */
struct node *parser_nest(struct parser *parser, struct node *(*rule)(struct parser *));
/* A copy in the arena, measured and folded. */
struct node *parser_add(struct parser *parser, const struct node *node);

// NOLINTNEXTLINE(bugprone-macro-parentheses): the arguments are designated initializers
#define ADD_NODE(parser, ...) parser_add(parser, &(struct node){__VA_ARGS__})

typedef VECTOR(struct node *) node_list;

/* Frees the list. */
struct node *parser_add_with_arguments(struct parser *parser, struct node *node, node_list *arguments);

struct node *parse_expression(struct parser *parser);
/* A primary expression with its dots, calls and indexes. */
struct node *parse_selection(struct parser *parser);
/* Gives NULL with no error, and takes nothing, where no type is. */
struct node *parse_type_if_any(struct parser *parser);
struct node *parse_type(struct parser *parser);
bool parser_skip_type_arguments(struct parser *parser);
/* A NODE_TYPE that has only them; or NULL, where there are none. */
struct node *parse_type_arguments_if_any(struct parser *parser);
int parse_dimensions(struct parser *parser);

bool parser_is_at_lambda(const struct parser *parser);
struct node *parse_lambda(struct parser *parser);
/* What follows the :: after `left`. */
struct node *parse_reference(struct parser *parser, struct node *left);
/* Takes nothing unless a type and :: come next. */
struct node *parse_type_reference_if_any(struct parser *parser);
