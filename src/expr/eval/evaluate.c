#include "base/cstring.h"
#include "expr/eval/evaluation.h"

/* Keeps a function's variables out of the frames that recurse. */
#define OUT_OF_LINE __attribute__((noinline))

struct error *refuse_null(struct evaluation *evaluation, const struct node *node) {
    if (!evaluation->fault)
        evaluation->fault = node;
    if (node->kind == NODE_NAME || node->kind == NODE_FIELD)
        return error_new(ERROR_FAILED, "%s is null", node->name);
    if (node->kind == NODE_CALL)
        return error_new(ERROR_FAILED, "%s() returned null", node->name);
    return error_new(ERROR_FAILED, node->kind == NODE_INDEX ? "the element is null" : "the value is null");
}

OUT_OF_LINE static struct error *evaluate_place(struct evaluation *evaluation, const struct node *node,
                                                struct operand *out) {
    struct expr_place place;
    TRY(locate(evaluation, node, &place, out));
    if (place.kind == EXPR_NOWHERE)
        return NULL;
    if (place.kind == EXPR_IN_FIELD && place.object)
        return scope_read_field(evaluation->host, place.object, place.field, &out->value);
    struct error *error = place_read(evaluation->host, &place, &out->value);
    bool is_unset = error && error->kind == ERROR_NOT_FOUND && place.kind == EXPR_IN_FIELD;
    if (is_unset && place.signature[1] && !string_equals(place.signature, STRING_SIGNATURE))
        evaluation->unset_field = node;
    return error;
}

OUT_OF_LINE static struct error *evaluate_this(struct evaluation *evaluation, const struct node *node,
                                               struct operand *out) {
    struct expr_class *scope = evaluation->host->frame.class;
    TRY(node->left ? resolve_qualifier(evaluation, node->left, &scope)
                   : scope_find_class_of_this(evaluation->host, &scope));
    if (node->left && !scope)
        return error_new(ERROR_FAILED, "only a class's name can stand before .this");
    TRY(scope_read_instance(evaluation->host, scope, &out->value));
    if (node->kind == NODE_SUPER) {
        TRY(ASK(evaluation->host, describe, scope, EXPR_SHAPE));
        scope = scope->super;
    }
    out->type = scope ? scope->signature : OBJECT_SIGNATURE;
    return NULL;
}

static struct error *evaluate_address(struct expr_host *host, const struct node *node, struct operand *out) {
    if (!host->ops->object_at)
        return error_new(ERROR_UNSUPPORTED, "objects have no numbers here; reach it through a variable or a field");
    out->value = object_value(0);
    return ASK(host, object_at, node->value.object, &out->value.object);
}

OUT_OF_LINE static struct error *evaluate_class_literal(struct evaluation *evaluation, const struct node *node,
                                                        struct operand *out) {
    struct expr_host *host = evaluation->host;
    const char *signature;
    struct expr_class *class;
    TRY(resolve_type(evaluation, node->right, &signature, &class));
    *out = (struct operand){.value = object_value(0), .type = CLASS_SIGNATURE};
    if (*signature == '[')
        TRY(runtime_require_class(host, signature, class, &class));
    if (class)
        return ASK(host, mirror_of, class, &out->value.object);
    struct expr_place place = {.kind = EXPR_IN_FIELD};
    TRY(runtime_require_class(host, primitive_of_kind(*signature)->box, NULL, &class));
    TRY(class_find_field(host, class, "TYPE", &place.field));
    if (!place.field)
        return error_new(ERROR_UNSUPPORTED, "%s has no field TYPE in this JDK", class_name(host, class));
    return place_read(host, &place, &out->value);
}

/* At a hit, or where a class must not be loaded, no class is loaded for a test: that could not make it pass. */
static struct error *evaluate_with_type(struct evaluation *evaluation, const struct node *node, struct operand *out,
                                        const char **signature, struct expr_class **class) {
    struct expr_host *host = evaluation->host;
    const char *why_not_load = NULL;
    if (!host->is_at_hit)
        TRY(runtime_why_not_load(host, &why_not_load));
    if (!host->is_at_hit && !why_not_load) {
        TRY(resolve_type(evaluation, node->right, signature, class));
        return evaluate(evaluation, node->left, out);
    }
    TRY(evaluate(evaluation, node->left, out));
    bool was_passive = host->is_passive;
    /* A null has only the type that it is cast to, which a call may need to choose its overload. */
    bool needs_type = node->kind == NODE_CAST && value_is_null(out->value) && !was_passive;
    host->is_passive = !needs_type;
    struct error *error = needs_type ? resolve_type(evaluation, node->right, signature, class)
                                     : resolve_tested_type(evaluation, node->right, out->value, signature, class);
    host->is_passive = was_passive;
    return error;
}

OUT_OF_LINE static struct error *evaluate_type_test(struct evaluation *evaluation, const struct node *node,
                                                    struct operand *out) {
    struct expr_host *host = evaluation->host;
    const char *signature;
    struct expr_class *class;
    TRY(evaluate_with_type(evaluation, node, out, &signature, &class));
    if (node->kind == NODE_CAST && !signature) {
        if (!value_is_null(out->value))
            return error_new(ERROR_FAILED, "cannot cast %s to %s", operand_type_name(host, out),
                             node_dotted_name(&host->arena, node->right->left));
        out->type = NULL;
        return NULL;
    }
    if (node->kind == NODE_CAST)
        return convert_by_cast(host, out, signature, class);
    if (operand_is_primitive(out) || (signature && !signature[1]))
        return error_new(ERROR_FAILED, "instanceof takes an object and a class, not primitives");
    if (!signature) {
        *out = primitive_operand(integer_value('Z', false));
        return NULL;
    }
    bool is_instance;
    TRY(value_is_instance(host, out->value, signature, class, &is_instance));
    const struct node *written = node->right->left;
    if (!is_instance && written && !written->left)
        TRY(fail_at(evaluation, written, refuse_if_of_same_name(host, out->value, written->name, class)));
    if (is_instance && node->name) {
        struct binding binding = {evaluation->bindings, node->name, {out->value, signature, out->is_constant}};
        evaluation->bindings = arena_copy(&host->arena, &binding, sizeof binding);
    }
    *out = primitive_operand(integer_value('Z', is_instance));
    return NULL;
}

static struct error *evaluate_name(struct evaluation *evaluation, const struct node *node, struct operand *out) {
    const struct expr_local *local =
        evaluation->bindings ? NULL : frame_find_local(&evaluation->host->frame, node->name);
    if (!local || (*local->signature == 'L' && box_name_of_contents(local->signature)))
        return evaluate_place(evaluation, node, out);
    out->type = local->signature;
    return ASK(evaluation->host, read_local, local, &out->value);
}

/* Only inside these may a passive host run code. */
OUT_OF_LINE static struct error *evaluate_actively(struct evaluation *evaluation, const struct node *node,
                                                   struct operand *out) {
    bool was_passive = evaluation->host->is_passive;
    evaluation->host->is_passive = false;
    struct error *error = node->has_lambda          ? evaluate_compiled(evaluation, node, NULL, out)
                          : node->kind == NODE_CALL ? evaluate_call(evaluation, node, out)
                          : node->kind == NODE_NEW  ? evaluate_new(evaluation, node, out)
                                                    : evaluate_new_array(evaluation, node, out);
    evaluation->host->is_passive = was_passive;
    return error;
}

static inline struct error *evaluate_any(struct evaluation *evaluation, const struct node *node, struct operand *out) {
    *out = (struct operand){0};
    switch (node->kind) {
    case NODE_LITERAL:
        out->value = node->value;
        out->type = literal_type(node->value);
        out->is_constant = true;
        return NULL;
    case NODE_NAME:
        return evaluate_name(evaluation, node, out);
    case NODE_ADDRESS:
        return evaluate_address(evaluation->host, node, out);
    case NODE_THIS:
    case NODE_SUPER:
        return evaluate_this(evaluation, node, out);
    case NODE_CALL:
    case NODE_NEW:
    case NODE_NEW_ARRAY:
    case NODE_LAMBDA:
    case NODE_REFERENCE:
        return evaluate_actively(evaluation, node, out);
    case NODE_CLASS_LITERAL:
        return evaluate_class_literal(evaluation, node, out);
    case NODE_CAST:
        return node->has_lambda ? evaluate_actively(evaluation, node, out) : evaluate_type_test(evaluation, node, out);
    case NODE_INSTANCEOF:
        return evaluate_type_test(evaluation, node, out);
    case NODE_UNARY:
        return evaluate_unary(evaluation, node, out);
    case NODE_BINARY:
        return evaluate_binary(evaluation, node, out);
    case NODE_CONDITIONAL:
        return node->has_lambda ? evaluate_actively(evaluation, node, out)
                                : evaluate_conditional(evaluation, node, out);
    case NODE_ASSIGNMENT:
    case NODE_POSTFIX:
        return evaluate_assignment(evaluation, node, out);
    default:
        return evaluate_place(evaluation, node, out);
    }
}

struct error *evaluate(struct evaluation *evaluation, const struct node *node, struct operand *out) {
    struct error *error = evaluate_any(evaluation, node, out);
    if (!error && out->value.kind == EXPR_VOID)
        error = error_new(ERROR_FAILED, "%s() returns nothing", node->name ? node->name : "it");
    else if (!error && out->value.kind == EXPR_ABSENT)
        error = error_new(ERROR_FAILED, "%s is %s", node->name ? node->name : "the value", out->value.text);
    return fail_at(evaluation, node, error);
}

struct error *evaluate_for(struct evaluation *evaluation, const struct node *node, const struct expr_place *place,
                           struct operand *out) {
    if (!node->has_lambda || node->kind == NODE_ASSIGNMENT)
        return evaluate(evaluation, node, out);
    const char *generic = place->field ? place->field->generic : place->local ? place->local->generic : NULL;
    TRY(fail_at(evaluation, node,
                evaluate_compiled(evaluation, node, generic && *generic ? generic : place->signature, out)));
    return out->value.kind == EXPR_VOID ? error_new(ERROR_FAILED, "%s() returns nothing", node->name) : NULL;
}

struct error *evaluate_int(struct evaluation *evaluation, const struct node *node, int32_t *out) {
    struct operand operand;
    struct expr_value value;
    TRY(evaluate(evaluation, node, &operand));
    TRY(fail_at(evaluation, node, convert_for_assignment(evaluation->host, &operand, "I", NULL, &value)));
    *out = (int32_t)value.integer;
    return NULL;
}

static struct error *finish(const struct evaluation *evaluation, const struct expr *expr, struct error *error,
                            size_t *column) {
    if (error && column)
        *column = column_at(expr->source, (evaluation->fault ? evaluation->fault : expr->root)->offset);
    return error;
}

/* Literal text is the expression's, which the result may outlive. */
struct error *expr_evaluate(struct expr_host *host, const struct expr *expr, struct expr_value *out, size_t *column) {
    struct evaluation evaluation = {.host = host, .is_pinned = expr->is_pinned, .only_value_counts = expr->root};
    struct operand result;
    TRY(finish(&evaluation, expr, evaluate_any(&evaluation, expr->root, &result), column));
    *out = result.value;
    if (out->kind == EXPR_TEXT)
        out->text = arena_copy_text(&host->arena, out->text, strlen(out->text));
    return NULL;
}

struct error *expr_run(struct expr_host *host, const char *source, struct expr_value *out, size_t *column) {
    struct expr *expr;
    TRY(expr_parse(source, &expr, column));
    struct error *error = expr_evaluate(host, expr, out, column);
    expr_free(expr);
    return error;
}

struct error *expr_test(struct expr_host *host, const struct expr *expr, bool *out, size_t *column) {
    struct evaluation evaluation = {.host = host, .is_pinned = expr->is_pinned, .is_condition = true};
    return finish(&evaluation, expr, evaluate_boolean(&evaluation, expr->root, out), column);
}

struct error *expr_evaluate_as(struct expr_host *host, const struct expr *expr, const char *signature,
                               struct expr_value *out, size_t *column) {
    struct evaluation evaluation = {.host = host, .is_pinned = expr->is_pinned};
    struct operand result;
    struct error *error = evaluate_for(&evaluation, expr->root, &(struct expr_place){.signature = signature}, &result);
    if (!error)
        error = convert_for_assignment(host, &result, signature, host->frame.class, out);
    return finish(&evaluation, expr, error, column);
}

struct error *expr_locate(struct expr_host *host, const char *source, struct expr_place *out) {
    struct expr *expr;
    *out = (struct expr_place){0};
    TRY(expr_parse(source, &expr, NULL));
    struct evaluation evaluation = {.host = host};
    struct operand unused = {0};
    const struct node *root = expr->root;
    bool is_place = root->kind == NODE_NAME || root->kind == NODE_FIELD || root->kind == NODE_INDEX;
    struct error *error = finish(&evaluation, expr, is_place ? locate(&evaluation, root, out, &unused) : NULL, NULL);
    expr_free(expr);
    return error;
}

struct error *expr_assign(struct expr_host *host, const struct expr_place *place, const char *source,
                          struct expr_value *out, size_t *column) {
    struct expr *expr;
    TRY(expr_parse(source, &expr, column));
    struct evaluation evaluation = {.host = host};
    struct operand result;
    struct error *error = evaluate_for(&evaluation, expr->root, place, &result);
    if (!error)
        error = place_write(host, place, &result);
    if (!error)
        *out = result.value;
    error = finish(&evaluation, expr, error, column);
    expr_free(expr);
    return error;
}
