#include "base/cstring.h"
#include "expr/syntax.h"

static bool has_named(const struct node *node, enum node_kind kind, const char *name) {
    if (!node || node->kind == NODE_TYPE)
        return false;
    if (node->kind == kind && node->name && string_equals(node->name, name))
        return true;
    for (size_t i = 0; i < node->argument_count; i++)
        if (has_named(node->arguments[i], kind, name))
            return true;
    return has_named(node->left, kind, name) || has_named(node->right, kind, name) ||
           has_named(node->condition, kind, name);
}

bool expr_mentions(const struct expr *expr, const char *variable) {
    return has_named(expr->root, NODE_NAME, variable) && !has_named(expr->root, NODE_INSTANCEOF, variable);
}
