#include "base/cstring.h"
#include "expr/eval/evaluation.h"
#include "expr/types/overloads.h"

static const char *primitive_signature(char kind) {
    return kind ? primitive_of_kind(kind)->signature : NULL;
}

static const struct expr_value *constant_of(const struct node *node) {
    return node->kind == NODE_LITERAL ? &node->value : NULL;
}

char conditional_result_kind(const struct node *node, const char *left, const char *right) {
    if (!left || !right || (left[1] && string_equals(left, right)))
        return 0;
    return conditional_kind(unboxed_kind(left), constant_of(node->left), unboxed_kind(right), constant_of(node->right));
}

static const char *type_of_conditional(struct evaluation *evaluation, const struct node *node) {
    const char *left = static_type_of(evaluation, node->left), *right = static_type_of(evaluation, node->right);
    char kind = conditional_result_kind(node, left, right);
    if (kind)
        return primitive_signature(kind);
    if (left && right)
        return string_equals(left, right) ? left : OBJECT_SIGNATURE;
    const char *known = node_is_null(node->left) ? right : node_is_null(node->right) ? left : NULL;
    return known && !known[1] ? primitive_of_kind(*known)->box : known;
}

static const char *type_of_binary(struct evaluation *evaluation, const struct node *node) {
    enum operation operation = node->operation;
    if (operation <= OP_AND_ALSO || (operation >= OP_EQUAL && operation <= OP_AT_LEAST))
        return "Z";
    const char *left = static_type_of(evaluation, node->left), *right = static_type_of(evaluation, node->right);
    if (operation == OP_PLUS &&
        ((left && string_equals(left, STRING_SIGNATURE)) || (right && string_equals(right, STRING_SIGNATURE))))
        return STRING_SIGNATURE;
    return primitive_signature(binary_kind(operation, unboxed_kind(left), unboxed_kind(right)));
}

/* The class whose member comes after the dot. */
static struct error *find_holder(struct evaluation *evaluation, const struct node *node, const char **type,
                                 struct expr_class **out) {
    *type = NULL;
    if (!node->left)
        return find_method_scope(evaluation->host, node->name, out);
    TRY(resolve_qualifier(evaluation, node->left, out));
    *type = *out ? NULL : static_type_of(evaluation, node->left);
    return *type && **type == 'L' ? runtime_load_class(evaluation->host, *type, evaluation->host->frame.class, out)
                                  : NULL;
}

static struct error *type_of_call(struct evaluation *evaluation, const struct node *node, struct expr_class *holder,
                                  const char **out) {
    struct expr_host *host = evaluation->host;
    struct arguments arguments = {arena_allocate(&host->arena, node->argument_count, sizeof *arguments.items),
                                  node->argument_count};
    for (size_t i = 0; i < arguments.count; i++) {
        arguments.items[i] = (struct operand){object_value(0), static_type_of(evaluation, node->arguments[i]), true};
        if (!arguments.items[i].type && !node_is_null(node->arguments[i]))
            return NULL;
    }
    member_vector methods = {0};
    struct overload overload = {0};
    struct error *error = overloads_list(host, holder, node->name, &methods);
    if (!error)
        error = overloads_choose(host, &methods, arguments, &overload);
    VECTOR_FREE(&methods);
    *out = overload.method ? member_type(overload.method) : NULL;
    return error;
}

static struct error *type_of_member(struct evaluation *evaluation, const struct node *node, const char **out) {
    const char *holder_type;
    struct expr_class *holder;
    TRY(find_holder(evaluation, node, &holder_type, &holder));
    if (holder_type && *holder_type == '[' && string_equals(node->name, "length"))
        *out = "I";
    if (!holder)
        return NULL;
    if (node->kind == NODE_CALL)
        return type_of_call(evaluation, node, holder, out);
    const struct expr_member *field;
    TRY(class_find_field(evaluation->host, holder, node->name, &field));
    *out = field ? member_type(field) : NULL;
    return NULL;
}

static struct error *type_of_variable(struct evaluation *evaluation, const char *name, const char **out) {
    struct variable variable;
    TRY(scope_find_variable(evaluation, name, &variable));
    if (variable.binding)
        *out = variable.binding->operand.type;
    if (!variable.local && !variable.field)
        return NULL;
    const char *signature = variable.local ? variable.local->signature : variable.field->signature;
    const struct expr_member *contents;
    TRY(box_find_contents(evaluation->host, signature, &contents));
    *out = contents ? member_type(contents) : signature;
    return NULL;
}

static struct error *type_of_this(struct evaluation *evaluation, const struct node *node, const char **out) {
    struct expr_class *class = evaluation->host->frame.class;
    TRY(node->left ? resolve_qualifier(evaluation, node->left, &class)
                   : scope_find_class_of_this(evaluation->host, &class));
    if (class && node->kind == NODE_SUPER) {
        TRY(ASK(evaluation->host, describe, class, EXPR_SHAPE));
        class = class->super;
    }
    *out = class ? class->signature : NULL;
    return NULL;
}

static struct error *look_up_type(struct evaluation *evaluation, const struct node *node, const char **out) {
    struct expr_class *element;
    switch (node->kind) {
    case NODE_NAME:
        return type_of_variable(evaluation, node->name, out);
    case NODE_THIS:
    case NODE_SUPER:
        return type_of_this(evaluation, node, out);
    case NODE_FIELD:
    case NODE_CALL:
        return type_of_member(evaluation, node, out);
    case NODE_NEW:
    case NODE_NEW_ARRAY:
    case NODE_CAST:
        return resolve_type(evaluation, node->right, out, &element);
    default:
        return NULL;
    }
}

const char *static_type_of(struct evaluation *evaluation, const struct node *node) {
    const char *type = NULL;
    switch (node->kind) {
    case NODE_LITERAL:
        return literal_type(node->value);
    case NODE_CLASS_LITERAL:
        return CLASS_SIGNATURE;
    case NODE_INSTANCEOF:
        return "Z";
    case NODE_INDEX:
        type = static_type_of(evaluation, node->left);
        return type && *type == '[' ? type + 1 : NULL;
    case NODE_UNARY:
        return primitive_signature(unary_kind(node->operation, unboxed_kind(static_type_of(evaluation, node->left))));
    case NODE_BINARY:
        return type_of_binary(evaluation, node);
    case NODE_CONDITIONAL:
        return type_of_conditional(evaluation, node);
    case NODE_ASSIGNMENT:
    case NODE_POSTFIX:
        return static_type_of(evaluation, node->left);
    default:
        break;
    }
    struct error *error = look_up_type(evaluation, node, &type);
    evaluation->fault = NULL;
    bool is_known = !error && type && *type != EXPR_VOID;
    error_free(error); /* What is wrong in a branch that is not taken stops nothing. */
    return is_known ? type : NULL;
}
