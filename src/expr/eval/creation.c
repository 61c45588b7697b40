/* new */
#include "expr/eval/evaluation.h"
#include "expr/types/overloads.h"

/* Each array of an outer dimension is a request to the host. */
enum {
    MOST_INNER_ARRAYS = 10000
};

static struct error *find_class_to_make(struct evaluation *evaluation, const struct node *node, struct operand *outer,
                                        struct expr_class **out) {
    struct expr_host *host = evaluation->host;
    const char *signature;
    if (!node->left)
        return resolve_type(evaluation, node->right, &signature, out);
    TRY(evaluate(evaluation, node->left, outer));
    TRY(value_class(host, outer->value, out));
    if (!*out)
        return refuse_null(evaluation, node->left);
    TRY(find_member_class(host, *out, node->right->left->name, true, out));
    if (!*out)
        return error_new(ERROR_NOT_FOUND, "%s has no inner class %s", operand_type_name(host, outer),
                         node->right->left->name);
    return NULL;
}

struct error *read_outer_instance(struct expr_host *host, struct expr_class *inner, struct expr_value *out) {
    struct expr_class *outer, *match = NULL;
    TRY(scope_find_enclosing(host, inner, &outer));
    for (struct expr_class *scope = host->frame.class; scope && outer;) {
        TRY(class_find_superclass(host, scope, outer->signature, &match));
        if (match)
            return scope_read_instance(host, scope, out);
        TRY(scope_find_enclosing(host, scope, &scope));
    }
    return error_new(ERROR_FAILED, "%s needs an outer instance; write it before .new", class_name(host, inner));
}

/* An inner class's constructors take the outer instance first. Newer compilers keep no field for an unused one. */
static struct error *choose_constructor(struct expr_host *host, struct expr_class *class, bool has_outer,
                                        const member_vector *constructors, struct arguments *arguments,
                                        struct overload *out) {
    const struct expr_member *link;
    struct arguments written = {arguments->items + 1, arguments->count - 1};
    TRY(class_find_outer_field(host, class, &link));
    if (!has_outer && !link) {
        TRY(overloads_choose(host, constructors, written, out));
        if (out->method) {
            *arguments = written;
            return NULL;
        }
    }
    if (!has_outer) {
        struct error *error = read_outer_instance(host, class, &arguments->items[0].value);
        if (error && link)
            return error;
        if (error) {
            error_free(error); /* With no field for one, the class may take no outer instance at all. */
            return overloads_refuse(host, constructors, written);
        }
    }
    TRY(overloads_choose(host, constructors, *arguments, out));
    return out->method ? NULL : overloads_refuse(host, constructors, link ? *arguments : written);
}

struct error *class_check_constructible(struct expr_host *host, struct expr_class *class) {
    struct expr_class *enumeration;
    TRY(ASK(host, describe, class, EXPR_SHAPE));
    TRY(class_find_superclass(host, class, "Ljava/lang/Enum;", &enumeration));
    if (enumeration || class->access & (ACC_ABSTRACT | ACC_INTERFACE))
        return error_new(ERROR_FAILED, "%s is %s, so new cannot make one", class_name(host, class),
                         enumeration ? "an enum" : "abstract");
    return NULL;
}

__attribute__((noinline)) static struct error *construct(struct expr_host *host, struct expr_class *class,
                                                         bool has_outer, struct arguments arguments,
                                                         struct expr_value *out) {
    TRY(class_check_constructible(host, class));
    member_vector constructors = {0};
    struct overload overload = {0};
    struct error *error = overloads_list(host, class, "<init>", &constructors);
    if (!error && !constructors.count)
        error = error_new(ERROR_FAILED, "%s has no constructor", class_name(host, class));
    if (!error)
        error = choose_constructor(host, class, has_outer, &constructors, &arguments, &overload);
    VECTOR_FREE(&constructors);
    return error ? error : overload_invoke(host, overload, 0, false, arguments, out);
}

struct error *evaluate_new(struct evaluation *evaluation, const struct node *node, struct operand *out) {
    struct expr_host *host = evaluation->host;
    if (!host_can_run(host))
        return refuse_read_only("make an object");
    struct arguments arguments = {.count = node->argument_count + 1};
    arguments.items = arena_allocate(&host->arena, arguments.count, sizeof *arguments.items);
    struct expr_class *class;
    TRY(find_class_to_make(evaluation, node, &arguments.items[0], &class));
    for (size_t i = 0; i < node->argument_count; i++)
        TRY(evaluate(evaluation, node->arguments[i], &arguments.items[i + 1]));
    out->type = class->signature;
    return construct(host, class, node->left, arguments, &out->value);
}

static struct error *make_initialized(struct evaluation *evaluation, const struct node *node, const char *signature,
                                      struct expr_class *element, struct expr_value *out) {
    struct expr_host *host = evaluation->host;
    if (node->kind != NODE_INITIALIZER) {
        struct operand operand;
        TRY(evaluate(evaluation, node, &operand));
        return fail_at(evaluation, node, convert_for_assignment(host, &operand, signature, element, out));
    }
    if (*signature != '[')
        return fail_at(evaluation, node, error_new(ERROR_FAILED, "the array has fewer dimensions than these braces"));
    struct expr_value *values = arena_allocate(&host->arena, node->argument_count, sizeof *values);
    for (size_t i = 0; i < node->argument_count; i++)
        TRY(make_initialized(evaluation, node->arguments[i], signature + 1, element, &values[i]));
    return runtime_new_array(host, signature, element, values, (int32_t)node->argument_count, out);
}

static struct error *make_sized(struct expr_host *host, const int32_t *lengths, size_t count, const char *signature,
                                struct expr_class *element, struct expr_value *out) {
    struct expr_value *rows = count > 1 ? arena_allocate(&host->arena, *lengths, sizeof *rows) : NULL;
    for (int32_t i = 0; rows && i < *lengths; i++)
        TRY(make_sized(host, lengths + 1, count - 1, signature + 1, element, &rows[i]));
    return runtime_new_array(host, signature, element, rows, *lengths, out);
}

struct error *evaluate_new_array(struct evaluation *evaluation, const struct node *node, struct operand *out) {
    struct expr_class *element;
    TRY(resolve_type(evaluation, node->right, &out->type, &element));
    if (node->left)
        return make_initialized(evaluation, node->left, out->type, element, &out->value);
    int32_t *lengths = arena_allocate(&evaluation->host->arena, node->argument_count, sizeof *lengths);
    int64_t rows = 1;
    for (size_t i = 0; i < node->argument_count; i++) {
        TRY(evaluate_int(evaluation, node->arguments[i], &lengths[i]));
        if (lengths[i] < 0)
            return fail_at(evaluation, node->arguments[i],
                           error_new(ERROR_FAILED, "an array cannot have %d elements", lengths[i]));
        rows *= i + 1 < node->argument_count ? lengths[i] : 1;
        if (rows > MOST_INNER_ARRAYS)
            return error_new(ERROR_FAILED, "this would make more than %d inner arrays", MOST_INNER_ARRAYS);
    }
    return make_sized(evaluation->host, lengths, node->argument_count, out->type, element, &out->value);
}
