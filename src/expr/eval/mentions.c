/* The variables that an expression names. */
#include "base/cstring.h"
#include "expr/eval/evaluation.h"

static bool binds(const struct node *node, const char *name) {
    if (!node)
        return false;
    if ((node->kind == NODE_INSTANCEOF || node->kind == NODE_DECLARATION) && node->name &&
        string_equals(node->name, name))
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

/* The agent has no source, and would take another loaded class of that name for the one that is imported. */
static struct error *is_mistakable(struct expr_host *host, const char *name, bool *out) {
    struct expr_class *imported, *guess;
    bool is_named = false;
    TRY(find_class_by_named_import(host, name, &is_named, &imported));
    if (!is_named)
        return NULL;
    struct error *error = find_imported_class(host, name, NULL, IMPORT_TOP_LEVEL, &guess);
    *out |= error || (guess && guess != imported);
    error_free(error); /* Several have the name. */
    return NULL;
}

static struct error *is_beyond_class(struct expr_host *host, const struct node *node, bool *out) {
    struct expr_class *holder = NULL;
    const struct expr_member *field = NULL;
    if (node->kind == NODE_CALL)
        TRY(find_imported_method(host, node->name, &holder));
    if (node->kind == NODE_NAME && !frame_find_local(&host->frame, node->name)) {
        TRY(find_imported_field(host, node->name, &field));
        if (host->ops->has_outer_local && host->frame.is_lambda)
            TRY(ASK(host, has_outer_local, node->name, out));
    }
    *out |= holder || field;
    return node->kind == NODE_NAME ? is_mistakable(host, node->name, out) : NULL;
}

static bool needs_debugger(const struct node *node, struct expr_host *host) {
    if (!node)
        return false;
    bool needs = node->has_lambda || (node->kind == NODE_NAME && *node->name == '$');
    if (!needs && host && !node->left)
        error_free(is_beyond_class(host, node, &needs)); /* The first hit will say the same. */
    for (size_t i = 0; i < node->argument_count && !needs; i++)
        needs = needs_debugger(node->arguments[i], host);
    return needs || needs_debugger(node->left, host) || needs_debugger(node->right, host) ||
           needs_debugger(node->condition, host);
}

bool expr_needs_debugger(const struct expr *expr, struct expr_host *host) {
    return needs_debugger(expr->root, host);
}
