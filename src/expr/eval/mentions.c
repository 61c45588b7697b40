/* The variables that an expression names. */
#include "base/cstring.h"
#include "expr/eval/evaluation.h"

static bool binds(const struct node *node, const char *name) {
    if (!node)
        return false;
    if (node->kind == NODE_INSTANCEOF && node->name && string_equals(node->name, name))
        return true;
    for (size_t i = 0; i < node->argument_count; i++)
        if (binds(node->arguments[i], name))
            return true;
    return binds(node->left, name) || binds(node->right, name) || binds(node->condition, name);
}

static void add_names(const struct node *root, const struct node *node, expr_name_list *out) {
    if (!node || node->kind == NODE_TYPE)
        return;
    if (node->kind == NODE_NAME && !binds(root, node->name))
        VECTOR_PUSH(out, node->name);
    for (size_t i = 0; i < node->argument_count; i++)
        add_names(root, node->arguments[i], out);
    add_names(root, node->left, out);
    add_names(root, node->right, out);
    add_names(root, node->condition, out);
}

void expr_list_variables(const struct expr *expr, expr_name_list *out) {
    add_names(expr->root, expr->root, out);
}
