/* Answers that need no class to be loaded: one that is not has no instances, and its static fields hold nothing. */
#include "base/cstring.h"
#include "expr/eval/evaluation.h"

/* Whether the first `length` bytes of a signature end with the name, in which a dot may stand for a $ too. */
static bool ends_with_name(const char *signature, size_t length, const struct node *name, bool is_whole) {
    size_t size = strlen(name->name);
    if (size >= length || strncmp(signature + length - size, name->name, size) != 0)
        return false;
    length -= size + 1;
    if (is_whole && name->left)
        return strchr("/$", signature[length]) && ends_with_name(signature, length, name->left, true);
    while (length && signature[length] >= '0' && signature[length] <= '9')
        length--;
    return !length || strchr("/$", signature[length]);
}

/* The class or supertype of an object that has the name, or its last part; or NULL. */
static struct error *find_of_same_name(struct expr_host *host, struct expr_class *class, const struct node *name,
                                       bool is_whole, struct expr_class **out) {
    class_vector ancestors = {0};
    struct error *error = class_list_ancestors(host, class, &ancestors);
    *out = NULL;
    VECTOR_EACH (each, &ancestors)
        if (!*out && ends_with_name((*each)->signature, strlen((*each)->signature) - 1, name, is_whole))
            *out = *each;
    VECTOR_FREE(&ancestors);
    return error;
}

static void remark_on_absence(struct expr_host *host, const struct node *name, const char *consequence) {
    host_remark(host, "no class %s is loaded, so %s until one is; check the name if it should be",
                node_dotted_name(&host->arena, name), consequence);
}

struct error *resolve_tested_type(struct evaluation *evaluation, const struct node *type, struct expr_value value,
                                  const char **signature, struct expr_class **element) {
    struct expr_host *host = evaluation->host;
    struct expr_class *own = NULL, *same_named = NULL;
    if (!type->left)
        return resolve_type(evaluation, type, signature, element);
    if (value.kind == EXPR_OBJECT && value.object)
        TRY(ASK(host, class_of, value.object, &own));
    if (own && !type->dimensions)
        TRY(find_of_same_name(host, own, type->left, false, &same_named));
    /* Then it does not matter which class is meant, and only a first look is taken, for a name that is mistyped. */
    bool is_unrelated = value_is_null(value) || (own && !class_is_array(own) && !same_named);
    bool is_first = node_takes_remark(type);
    *signature = NULL;
    if (is_unrelated && !is_first)
        return NULL;
    evaluation->missing_class = NULL;
    struct error *error = resolve_type(evaluation, type, signature, element);
    bool is_missing = evaluation->missing_class;
    if (!error || !(is_missing || is_unrelated))
        return error;
    error_free(error); /* The answer is known without the class. */
    evaluation->fault = NULL;
    if (same_named && !type->left->left && find_named_import(host, type->left->name))
        same_named = NULL;
    /* The frame's loader need not know the class, as in a method of the JDK. */
    if (same_named)
        TRY(find_of_same_name(host, own, type->left, true, &same_named));
    *element = same_named;
    *signature = same_named ? same_named->signature : NULL;
    if (is_missing && is_first && !same_named)
        remark_on_absence(host, type->left, "nothing is an instance of it");
    return NULL;
}

/* An array class is not looked for. */
static const struct node *class_of_literal(const struct node *node) {
    return node->kind == NODE_CLASS_LITERAL && !node->right->dimensions ? node->right->left : NULL;
}

bool is_uncreated(struct evaluation *evaluation, const struct node *node) {
    const struct node *class = node->kind == NODE_FIELD ? node->left : class_of_literal(node);
    if (class && node->kind == NODE_CLASS_LITERAL && evaluation->ambiguous_class == class)
        return true;
    return evaluation->unset_field == node || (class && evaluation->missing_class == class);
}

bool can_compare_with_uncreated(const struct node *node, const struct operand *operand) {
    bool may_be_constant =
        operand->type && (unboxed_kind(operand->type) || string_equals(operand->type, STRING_SIGNATURE));
    return operand->value.kind == EXPR_OBJECT && !node_is_null(node) && !may_be_constant;
}

struct error *compare_with_uncreated(struct evaluation *evaluation, const struct node *node, const struct node *missing,
                                     struct expr_value value, bool *is_same) {
    struct expr_host *host = evaluation->host;
    const struct node *name = class_of_literal(node);
    struct expr_class *class = NULL;
    *is_same = false;
    /* A class that is loaded and not linked is not found by its name. */
    if (name && value.object)
        TRY(ASK(host, class_of, value.object, &class));
    if (class && string_equals(class->signature, CLASS_SIGNATURE)) {
        TRY(ASK(host, mirrored_class, value.object, &class));
        *is_same = class && *class->signature == 'L' &&
                   ends_with_name(class->signature, strlen(class->signature) - 1, name, true);
    }
    if (name && evaluation->ambiguous_class == name) {
        if (*is_same && node_takes_remark(node))
            host_remark(host, "several classes are named %s, and each of them counts; write one in full", name->name);
    } else if (missing && !*is_same && node_takes_remark(node))
        remark_on_absence(host, missing,
                          arena_printf(&host->arena, "nothing equals its %s", name ? "class literal" : node->name));
    return NULL;
}
