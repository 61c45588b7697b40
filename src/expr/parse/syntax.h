/*
 * The tree of a parsed expression. Constant parts are already folded into literals, as javac folds them. After parsing
 * and expr_pin(), only its atomic members change, so threads may share it.
 */
#pragma once

#include "expr/expr.h"
#include "expr/types/arithmetic.h"

enum node_kind {
    NODE_LITERAL,       /* value */
    NODE_ADDRESS,       /* @value */
    NODE_NAME,          /* name */
    NODE_THIS,          /* this, or left.this */
    NODE_SUPER,         /* super, before a dot */
    NODE_FIELD,         /* left.name */
    NODE_INDEX,         /* left[right] */
    NODE_CALL,          /* name(arguments), or left.name(arguments); right may have type arguments */
    NODE_NEW,           /* new right(arguments), or left.new right(arguments) */
    NODE_NEW_ARRAY,     /* new right[argument]..., or with an initializer as left */
    NODE_INITIALIZER,   /* {arguments} */
    NODE_TYPE,          /* left, or the primitive with the signature `name`; <arguments>; then the dimensions */
    NODE_CLASS_LITERAL, /* right.class */
    NODE_CAST,          /* (right) left */
    NODE_INSTANCEOF,    /* left instanceof right, then perhaps a name */
    NODE_UNARY,         /* operation left */
    NODE_BINARY,        /* left operation right */
    NODE_CONDITIONAL,   /* condition ? left : right */
    NODE_ASSIGNMENT,    /* left = right, or left operation= right; ++left too */
    NODE_POSTFIX,       /* left++ or left--, with the 1 as right */
    NODE_LAMBDA,        /* (arguments) -> left */
    NODE_REFERENCE,     /* left::name, where left is a type if it cannot be a value */
    NODE_DECLARATION,   /* right name = left, condition; each of the three may be missing */
    NODE_BLOCK,         /* {arguments} */
    NODE_IF,            /* if (condition) left else right */
    NODE_WHILE,         /* for (; condition; right) left */
    NODE_DO,            /* do left while (condition) */
    NODE_FOR_EACH,      /* for (right : condition) left */
    NODE_BREAK,         /* break; */
    NODE_CONTINUE,      /* continue; */
    NODE_RETURN,        /* return left; */
    NODE_THROW,         /* throw left; */
};

struct node {
    enum node_kind kind;
    enum operation operation;
    uint32_t offset; /* Where errors point. */
    int height;
    int dimensions;
    bool has_lambda;  /* Or a method reference, in it or below it. */
    const char *name; /* For an operator, its symbol. */
    struct expr_value value;
    struct node *left, *right, *condition;
    struct node **arguments; /* Among type arguments, a ? is NULL. */
    size_t argument_count;
    struct expr_class *_Atomic pinned_class; /* See expr_pin(). */
    /* Stamps of the loaded classes, or 0: when the pinned class was a guess, when none was found, and when several. */
    _Atomic uint64_t guessed_at, missed_at, confused_at;
    _Atomic bool has_remarked;
};

struct expr {
    struct arena arena;
    const char *source;
    const char *spelled_out; /* Or NULL. See expr_spell_out(). */
    struct node *root;
    bool is_pinned;
    _Atomic unsigned failures; /* A bit for each kind of error that has been told of. */
};

/* a, or a.b.c */
static inline bool node_is_dotted_name(const struct node *node) {
    while (node->kind == NODE_FIELD)
        node = node->left;
    return node->kind == NODE_NAME;
}

static inline bool node_is_null(const struct node *node) {
    return node->kind == NODE_LITERAL && value_is_null(node->value);
}

/* Makes it a literal if it is a constant. */
void node_fold(struct arena *arena, struct node *node);

size_t column_at(const char *source, size_t offset);
