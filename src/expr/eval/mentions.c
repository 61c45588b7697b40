/* The variables that an expression names. */
#include "base/cstring.h"
#include "expr/eval/evaluation.h"
#include "expr/types/overloads.h"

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

static struct error *uses_this(struct expr_host *host, const struct node *node, bool *out) {
    struct variable variable = {0};
    struct expr_class *class = NULL;
    if (node->kind == NODE_NAME)
        TRY(scope_find_variable(&(struct evaluation){.host = host}, node->name, &variable));
    if (node->kind == NODE_CALL)
        TRY(find_method_scope(host, node->name, &class));
    *out = node->kind == NODE_THIS || (variable.field && !(variable.field->access & ACC_STATIC));
    member_vector methods = {0};
    struct error *error = class ? overloads_list(host, class, node->name, &methods) : NULL;
    VECTOR_EACH (method, &methods)
        *out |= !((*method)->access & ACC_STATIC);
    VECTOR_FREE(&methods);
    return error;
}

static struct error *is_beyond_class(struct expr_host *host, const struct node *node, bool *out) {
    struct expr_class *holder = NULL;
    const struct expr_member *field = NULL;
    if (node->kind == NODE_CALL)
        TRY(find_imported_method(host, node->name, &holder));
    const struct expr_local *local = node->kind == NODE_NAME ? frame_find_local(&host->frame, node->name) : NULL;
    *out |= local && (local->is_renamed || local->may_be_dropped);
    for (size_t i = 0; i < host->frame.local_count && !local; i++)
        *out |= host->frame.locals[i].is_receiver &&
                (node->kind == NODE_NAME || node->kind == NODE_CALL || node->kind == NODE_THIS);
    if (node->kind == NODE_NAME && !local) {
        TRY(find_imported_field(host, node->name, &field));
        if (host->ops->has_outer_local && host->frame.is_lambda)
            TRY(ASK(host, has_outer_local, node->name, out));
    }
    if (!*out && host->frame.is_lambda && !host->frame.has_this)
        TRY(uses_this(host, node, out));
    *out |= holder || field;
    return NULL;
}

static bool needs_debugger(const struct node *node, struct expr_host *host) {
    if (!node || node->kind == NODE_TYPE)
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

static bool is_variable(struct expr_host *host, const struct node *root, const char *name) {
    struct variable variable;
    struct error *error = scope_find_variable(&(struct evaluation){.host = host}, name, &variable);
    bool may_be_one = error || variable.local || variable.field || binds(root, name);
    error_free(error); /* Then the name is left as it is. */
    return may_be_one;
}

/* `imports` has a place for each byte of the source. */
static void mark_imported(struct expr_host *host, const struct node *root, const struct node *node,
                          const struct expr_import **imports) {
    if (!node)
        return;
    const struct expr_import *import = node->kind == NODE_NAME ? find_named_import(host, node->name) : NULL;
    if (import && !import->is_static && !is_variable(host, root, node->name) &&
        !is_variable(host, root, arena_copy_text(&host->arena, import->holder, strcspn(import->holder, "."))))
        imports[node->offset] = import;
    for (size_t i = 0; i < node->argument_count; i++)
        mark_imported(host, root, node->arguments[i], imports);
    mark_imported(host, root, node->left, imports);
    mark_imported(host, root, node->right, imports);
    mark_imported(host, root, node->condition, imports);
}

bool expr_spell_out(struct expr *expr, struct expr_host *host) {
    size_t length = strlen(expr->source);
    const struct expr_import **imports = arena_allocate(&host->arena, length + 1, sizeof *imports);
    struct buffer text = {0};
    mark_imported(host, expr->root, expr->root, imports);
    for (size_t i = 0; i < length; i += imports[i] ? strlen(imports[i]->name) : 1) {
        if (imports[i])
            buffer_printf(&text, "%s.%s", imports[i]->holder, imports[i]->member);
        else
            buffer_add_char(&text, expr->source[i]);
    }
    if (!expr->spelled_out)
        expr->spelled_out = arena_copy_text(&expr->arena, text.data, text.length);
    bool is_same = string_equals(expr->spelled_out, buffer_string(&text));
    buffer_free(&text);
    return is_same;
}

const char *expr_spelled_out(const struct expr *expr) {
    return expr->spelled_out ? expr->spelled_out : expr->source;
}
