#include "base/cstring.h"
#include "expr/parse/syntax.h"
#include "expr/types/value_text.h"

static bool is_constant(const struct node *node) {
    return node->kind == NODE_LITERAL && !value_is_null(node->value);
}

static bool fold_binary(struct arena *arena, const struct node *node, struct expr_value *out) {
    struct expr_value left = node->left->value, right = node->right->value;
    if (node->operation == OP_PLUS && (left.kind == EXPR_TEXT || right.kind == EXPR_TEXT)) {
        struct buffer text = {0};
        add_plain_value(&text, left);
        add_plain_value(&text, right);
        *out = text_value_take(arena, &text);
        return true;
    }
    if ((node->operation == OP_EQUAL || node->operation == OP_UNEQUAL) && left.kind == EXPR_TEXT &&
        right.kind == EXPR_TEXT) {
        *out = integer_value('Z', string_equals(left.text, right.text) == (node->operation == OP_EQUAL));
        return true;
    }
    return binary_kind(node->operation, left.kind, right.kind) && binary_apply(node->operation, left, right, out);
}

static bool fold_conditional(const struct node *node, struct expr_value *out) {
    if (!is_constant(node->condition) || node->condition->value.kind != 'Z')
        return false;
    const struct expr_value *left = &node->left->value, *right = &node->right->value;
    *out = node->condition->value.integer ? *left : *right;
    char kind = conditional_kind(left->kind, left, right->kind, right);
    if (kind)
        *out = primitive_cast(*out, kind);
    return kind || left->kind == right->kind;
}

static bool fold_cast(const struct node *node, struct expr_value *out) {
    const struct node *type = node->right;
    *out = node->left->value;
    if (type->dimensions)
        return false;
    if (type->left)
        return out->kind == EXPR_TEXT && type->left->kind == NODE_NAME && string_equals(type->left->name, "String");
    if (out->kind != *type->name && !(kind_is_numeric(out->kind) && kind_is_numeric(*type->name)))
        return false;
    *out = primitive_cast(*out, *type->name);
    return true;
}

static bool fold(struct arena *arena, const struct node *node, struct expr_value *out) {
    switch (node->kind) {
    case NODE_UNARY:
        if (!unary_kind(node->operation, node->left->value.kind))
            return false;
        *out = unary_apply(node->operation, node->left->value);
        return true;
    case NODE_BINARY:
        return is_constant(node->right) && fold_binary(arena, node, out);
    case NODE_CONDITIONAL:
        return is_constant(node->right) && fold_conditional(node, out);
    case NODE_CAST:
        return fold_cast(node, out);
    default:
        return false;
    }
}

void node_fold(struct arena *arena, struct node *node) {
    struct expr_value value;
    if (node->left && is_constant(node->left) && fold(arena, node, &value))
        *node = (struct node){.kind = NODE_LITERAL, .offset = node->offset, .height = 1, .value = value};
}
