#include "base/cstring.h"
#include "expr/eval/evaluation.h"
#include "expr/types/value_objects.h"
#include "expr/types/value_text.h"

static struct error *unbox_operand(struct evaluation *evaluation, const struct node *node,
                                   const struct operand *operand, struct expr_value *out) {
    *out = operand->value;
    if (LIKELY(out->kind != EXPR_OBJECT))
        return NULL;
    return out->object ? value_unbox(evaluation->host, *out, out) : refuse_null(evaluation, node);
}

struct error *evaluate_boolean(struct evaluation *evaluation, const struct node *node, bool *out) {
    struct operand operand;
    struct expr_value value;
    if (node->kind == NODE_ASSIGNMENT && !node->operation && evaluation->is_condition)
        return fail_at(evaluation, node, error_new(ERROR_USAGE, "= would assign; write == to compare"));
    TRY(evaluate(evaluation, node, &operand));
    TRY(unbox_operand(evaluation, node, &operand, &value));
    *out = value.integer;
    if (value.kind == 'Z')
        return NULL;
    return fail_at(
        evaluation, node,
        error_new(ERROR_FAILED, "expected a boolean, not %s", operand_type_name(evaluation->host, &operand)));
}

struct error *evaluate_unary(struct evaluation *evaluation, const struct node *node, struct operand *out) {
    struct expr_value value;
    TRY(evaluate(evaluation, node->left, out));
    TRY(unbox_operand(evaluation, node->left, out, &value));
    if (!unary_kind(node->operation, value.kind))
        return error_new(ERROR_FAILED, "%s does not take %s", node->name, operand_type_name(evaluation->host, out));
    *out = primitive_operand(unary_apply(node->operation, value));
    return NULL;
}

static struct error *is_string(struct expr_host *host, const struct operand *operand, bool *out) {
    const char *signature = operand->type;
    if (!operand_is_primitive(operand) && !value_is_null(operand->value))
        TRY(value_signature(host, operand->value, &signature));
    *out = signature && string_equals(signature, STRING_SIGNATURE);
    return NULL;
}

static struct error *concatenate(struct expr_host *host, struct operand *left, const struct operand *right) {
    struct buffer text = {0};
    struct error *error = expr_add_string(host, left->value, &text);
    if (!error)
        error = expr_add_string(host, right->value, &text);
    *left = (struct operand){.value = text_value_take(&host->arena, &text), .type = STRING_SIGNATURE};
    return error;
}

/* A literal is the interned string, so only a string with the same text makes it worth fetching that. */
static struct error *is_literal_itself(struct expr_host *host, const struct node *node, const struct operand *literal,
                                       const struct operand *other, bool *out) {
    struct buffer text = {0};
    struct error *error = value_read_string(host, other->value, &text, out);
    *out = !error && *out && string_equals(buffer_string(&text), literal->value.text);
    buffer_free(&text);
    if (!*out || other->value.kind == EXPR_TEXT || host->compares_texts)
        return error;
    if (host->is_passive) {
        if (node_takes_remark(node))
            host_remark(host, "%s compares a string with a literal by its text here, as equals() does", node->name);
        return NULL;
    }
    if (!host_can_run(host))
        return error_new(ERROR_UNSUPPORTED, "cannot tell here whether the string is the interned one; use equals()");
    struct expr_value interned = object_value(0);
    TRY(ASK(host, new_string, literal->value.text, &interned.object));
    TRY(runtime_call(host, STRING_SIGNATURE, "intern", "()" STRING_SIGNATURE, interned.object, NULL, 0, &interned));
    *out = objects_are_same(host, interned.object, other->value.object);
    return NULL;
}

static bool is_fresh_text(const struct operand *operand) {
    return operand->value.kind == EXPR_TEXT && !operand->is_constant;
}

static struct error *find_identity(struct expr_host *host, const struct operand *operand, struct expr_value *out) {
    return host->is_passive && operand->value.kind != EXPR_OBJECT ? value_find_box(host, operand->value, out)
                                                                  : operand_to_object(host, operand, out);
}

static struct error *are_identical(struct expr_host *host, const struct node *node, const struct operand *a,
                                   const struct operand *b, bool *out) {
    bool is_fresh = !host->compares_texts && (is_fresh_text(a) || is_fresh_text(b));
    if (value_is_null(a->value) || value_is_null(b->value) || is_fresh) {
        *out = value_is_null(a->value) && value_is_null(b->value);
        return NULL;
    }
    if (a->value.kind == EXPR_TEXT || b->value.kind == EXPR_TEXT)
        return a->value.kind == EXPR_TEXT ? is_literal_itself(host, node, a, b, out)
                                          : is_literal_itself(host, node, b, a, out);
    struct expr_value first, second;
    bool are_boxes_values = false;
    if (a->value.kind != EXPR_OBJECT || b->value.kind != EXPR_OBJECT)
        TRY(host_has_value_classes(host, &are_boxes_values));
    if (are_boxes_values) {
        TRY(value_unbox(host, a->value, &first));
        TRY(value_unbox(host, b->value, &second));
        return values_are_same(host, first, second, out);
    }
    TRY(find_identity(host, a, &first));
    TRY(find_identity(host, b, &second));
    *out = false;
    return first.object ? values_are_same(host, first, second, out) : NULL;
}

/* Leaves the result in `left`. */
static struct error *apply_to_values(struct evaluation *evaluation, const struct node *node, struct operand *left,
                                     const struct operand *right) {
    struct expr_value a, b, result;
    TRY(unbox_operand(evaluation, node->left, left, &a));
    TRY(unbox_operand(evaluation, node->right, right, &b));
    if (UNLIKELY(!binary_kind(node->operation, a.kind, b.kind)))
        return error_new(ERROR_FAILED, "%s does not take %s and %s", node->name,
                         operand_type_name(evaluation->host, left), operand_type_name(evaluation->host, right));
    if (!binary_apply(node->operation, a, b, &result))
        return error_new(ERROR_FAILED, "division by zero");
    *left = primitive_operand(result);
    return NULL;
}

__attribute__((noinline)) static struct error *apply(struct evaluation *evaluation, const struct node *node,
                                                     struct operand *left, const struct operand *right) {
    struct expr_host *host = evaluation->host;
    if (node->operation == OP_PLUS && !(operand_is_primitive(left) && operand_is_primitive(right))) {
        bool joins;
        TRY(is_string(host, left, &joins));
        if (!joins)
            TRY(is_string(host, right, &joins));
        if (joins)
            return concatenate(host, left, right);
    }
    bool is_equality = node->operation == OP_EQUAL || node->operation == OP_UNEQUAL;
    if (!is_equality || operand_is_primitive(left) || operand_is_primitive(right))
        return apply_to_values(evaluation, node, left, right);
    bool is_same = false;
    TRY(are_identical(host, node, left, right, &is_same));
    *left = primitive_operand(integer_value('Z', is_same == (node->operation == OP_EQUAL)));
    return NULL;
}

/* Takes the error of one side. If that is the right one, `out` has the left one's value. */
__attribute__((noinline)) static struct error *compare_despite(struct evaluation *evaluation, const struct node *node,
                                                               struct error *error, bool has_left,
                                                               struct operand *out) {
    const struct node *failed = has_left ? node->right : node->left, *other = has_left ? node->left : node->right;
    const struct node *missing = evaluation->unset_field == failed ? NULL : evaluation->missing_class;
    bool is_equality = node->operation == OP_EQUAL || node->operation == OP_UNEQUAL, is_same;
    if (!is_equality || !evaluation->host->is_passive || !is_uncreated(evaluation, failed))
        return error;
    struct operand known = *out;
    struct error *second = has_left ? NULL : evaluate(evaluation, other, &known);
    if (second || !can_compare_with_uncreated(other, &known)) {
        error_free(second); /* The left side has failed first. */
        return error;
    }
    error_free(error); /* The answer is known without that side. */
    evaluation->fault = NULL;
    TRY(compare_with_uncreated(evaluation, failed, missing, known.value, &is_same));
    *out = primitive_operand(integer_value('Z', is_same == (node->operation == OP_EQUAL)));
    return NULL;
}

struct error *evaluate_binary(struct evaluation *evaluation, const struct node *node, struct operand *out) {
    if (node->operation == OP_AND_ALSO || node->operation == OP_OR_ELSE) {
        bool result = false;
        TRY(evaluate_boolean(evaluation, node->left, &result));
        if (result == (node->operation == OP_AND_ALSO))
            TRY(evaluate_boolean(evaluation, node->right, &result));
        *out = primitive_operand(integer_value('Z', result));
        return NULL;
    }
    struct operand right;
    bool compares = node->operation >= OP_EQUAL && node->operation <= OP_AT_LEAST;
    evaluation->only_value_counts = compares ? node->left : NULL;
    struct error *error = evaluate(evaluation, node->left, out);
    if (UNLIKELY(error))
        return compare_despite(evaluation, node, error, false, out);
    evaluation->only_value_counts = compares ? node->right : NULL;
    error = evaluate(evaluation, node->right, &right);
    if (UNLIKELY(error))
        return compare_despite(evaluation, node, error, true, out);
    if (LIKELY(out->value.kind == right.value.kind && operand_is_primitive(out) &&
               binary_kind(node->operation, out->value.kind, out->value.kind) &&
               binary_apply(node->operation, out->value, right.value, &out->value))) {
        out->type = primitive_of_kind(out->value.kind)->signature;
        out->is_constant = false;
        return NULL;
    }
    return apply(evaluation, node, out, &right);
}

static const char *boxed_type(const char *type) {
    return type && !type[1] ? primitive_of_kind(*type)->box : type;
}

static bool could_be_promoted(const char *type) {
    return kind_is_numeric(unboxed_kind(type)) && unboxed_kind(type) != 'D';
}

/* The branch that is not taken still decides the type: true ? 1 : 2.0 is 1.0. */
struct error *evaluate_conditional(struct evaluation *evaluation, const struct node *node, struct operand *out) {
    bool takes_left = false, needs_type = evaluation->only_value_counts != node;
    TRY(evaluate_boolean(evaluation, node->condition, &takes_left));
    const struct node *taken = takes_left ? node->left : node->right, *other = takes_left ? node->right : node->left;
    evaluation->only_value_counts = needs_type ? NULL : taken;
    TRY(evaluate(evaluation, taken, out));
    out->is_constant &= out->value.kind == EXPR_TEXT;
    const char *own_type = out->type, *other_type = static_type_of(evaluation, other);
    if (needs_type && !other_type && !node_is_null(other) && could_be_promoted(own_type))
        return fail_at(
            evaluation, other,
            error_new(ERROR_FAILED, "the type of this branch decides that of ? :, and is not known; cast it"));
    if (!own_type)
        TRY(value_signature(evaluation->host, out->value, &own_type));
    char kind = conditional_result_kind(node, takes_left ? own_type : other_type, takes_left ? other_type : own_type);
    if (kind) {
        struct expr_value value;
        TRY(unbox_operand(evaluation, taken, out, &value));
        *out = primitive_operand(primitive_cast(value, kind));
    } else if (node_is_null(other)) {
        out->type = boxed_type(out->type);
    } else if (other_type && node_is_null(taken)) {
        out->type = boxed_type(other_type);
    } else if (other_type && own_type && !string_equals(own_type, other_type)) {
        bool is_narrower, is_wider;
        TRY(type_is_subtype(evaluation->host, boxed_type(own_type), NULL, boxed_type(other_type), &is_narrower));
        TRY(type_is_subtype(evaluation->host, boxed_type(other_type), NULL, boxed_type(own_type), &is_wider));
        out->type = is_narrower ? other_type : is_wider ? own_type : OBJECT_SIGNATURE;
    }
    return NULL;
}

/* a += b casts its result to the type of a, or to what the box in a holds. */
static struct error *apply_compound(struct evaluation *evaluation, const struct node *node, const struct operand *old,
                                    struct operand *operand) {
    struct operand result = *old;
    TRY(apply(evaluation, node, &result, operand));
    *operand = result;
    if (result.value.kind == EXPR_TEXT)
        return node->name[1] == '=' ? NULL : error_new(ERROR_FAILED, "%s does not take a string", node->name);
    struct expr_value unboxed;
    TRY(value_unbox(evaluation->host, old->value, &unboxed));
    *operand = primitive_operand(primitive_cast(result.value, unboxed.kind));
    return NULL;
}

/* Such a variable has no type of its own, and takes that of each value. */
static struct error *assign_in_session(struct evaluation *evaluation, const struct node *node, struct operand *out) {
    struct operand old = {0};
    if (node->operation)
        TRY(evaluate(evaluation, node->left, &old));
    TRY(evaluate(evaluation, node->right, out));
    if (node->operation)
        TRY(apply_compound(evaluation, node, &old, out));
    TRY(ASK(evaluation->host, write_variable, node->left->name, out->value));
    out->is_constant = false;
    *out = node->kind == NODE_POSTFIX ? old : *out;
    return NULL;
}

struct error *evaluate_assignment(struct evaluation *evaluation, const struct node *node, struct operand *out) {
    struct expr_host *host = evaluation->host;
    struct variable variable = {0};
    if (node->left->kind == NODE_NAME && *node->left->name == '$' && host->ops->write_variable)
        TRY(scope_find_variable(evaluation, node->left->name, &variable));
    if (variable.is_of_session)
        return assign_in_session(evaluation, node, out);
    if (!host->ops->write_field)
        return refuse_read_only("assign");
    struct expr_place place;
    struct operand old = {0};
    TRY(fail_at(evaluation, node->left, locate(evaluation, node->left, &place, &old)));
    if (place.kind == EXPR_NOWHERE)
        return error_new(ERROR_FAILED, "%s cannot be assigned to", node->left->name);
    if (node->operation) {
        TRY(place_read(host, &place, &old.value));
        if (old.value.kind == EXPR_ABSENT)
            return error_new(ERROR_FAILED, "its value is %s", old.value.text);
    }
    TRY(evaluate_for(evaluation, node->right, &place, out));
    if (node->operation)
        TRY(apply_compound(evaluation, node, &old, out));
    TRY(place_write(host, &place, out));
    if (node->kind == NODE_POSTFIX)
        out->value = old.value;
    out->type = old.type;
    return NULL;
}
