#include "base/cstring.h"
#include "expr/eval/builtins.h"
#include "expr/eval/evaluation.h"

struct call {
    const struct node *node;
    struct expr_class *class; /* Set if the call has no receiver: it names a class, or nothing. */
    struct operand receiver;
    struct arguments arguments;
    member_vector methods;
};

struct error *find_method_scope(struct expr_host *host, const char *name, struct expr_class **out) {
    TRY(receiver_find_method(host, name, out));
    if (*out)
        return NULL;
    for (*out = host->frame.class; *out;) {
        member_vector methods = {0};
        struct error *error = overloads_list(host, *out, name, &methods);
        bool has_one = methods.count;
        VECTOR_FREE(&methods);
        if (error || has_one)
            return error;
        TRY(scope_find_enclosing(host, *out, out));
    }
    return find_imported_method(host, name, out);
}

static bool is_on_super(const struct node *call) {
    return call->left && call->left->kind == NODE_SUPER;
}

static struct error *turn_to_singleton(struct expr_host *host, struct call *call) {
    const struct expr_member *field;
    TRY(singleton_find(host, call->class, call->node->name, &field));
    if (!field)
        return NULL;
    call->class = NULL;
    call->receiver.type = field->signature;
    struct expr_place place = {.kind = EXPR_IN_FIELD, .signature = field->signature, .field = field};
    return place_read(host, &place, &call->receiver.value);
}

static struct error *find_target(struct evaluation *evaluation, struct call *call) {
    struct expr_host *host = evaluation->host;
    const struct node *node = call->node;
    if (node->left) {
        TRY(resolve_qualifier(evaluation, node->left, &call->class));
        if (!call->class)
            TRY(evaluate(evaluation, node->left, &call->receiver));
        else if (host_can_run(host))
            TRY(turn_to_singleton(host, call));
        if (operand_is_primitive(&call->receiver))
            return error_new(ERROR_FAILED, "%s has no methods", operand_type_name(host, &call->receiver));
        return NULL;
    }
    if (!host_can_run(host) && host->frame.has_this)
        return scope_read_instance(host, host->frame.class, &call->receiver.value);
    if (!host_can_run(host))
        return refuse_read_only(arena_printf(&host->arena, "call %s()", node->name));
    TRY(find_method_scope(host, node->name, &call->class));
    if (!call->class)
        return error_new(ERROR_NOT_FOUND, "no method is named %s here; put its class or object before it", node->name);
    return NULL;
}

/* A method that the static type lacks is looked for in the object's own class, which saves a cast. */
static struct error *choose_for_receiver(struct evaluation *evaluation, struct call *call, struct overload *out) {
    struct expr_host *host = evaluation->host;
    struct expr_class *own, *declared;
    TRY(value_class(host, call->receiver.value, &own));
    TRY(static_class_of(host, &call->receiver, own, &declared));
    if (declared)
        TRY(overloads_list(host, declared, call->node->name, &call->methods));
    TRY(overloads_choose(host, &call->methods, call->arguments, out));
    if (value_is_null(call->receiver.value) && !(out->method && out->method->access & ACC_STATIC))
        return refuse_null(evaluation, call->node->left);
    if (out->method || !own || own == declared || is_on_super(call->node))
        return NULL;
    TRY(overloads_list(host, own, call->node->name, &call->methods));
    return overloads_choose(host, &call->methods, call->arguments, out);
}

static struct error *invoke(struct evaluation *evaluation, struct call *call, struct operand *out) {
    struct expr_host *host = evaluation->host;
    const struct node *node = call->node;
    struct overload overload;
    if (call->class) {
        TRY(overloads_list(host, call->class, node->name, &call->methods));
        TRY(overloads_choose(host, &call->methods, call->arguments, &overload));
    } else {
        TRY(choose_for_receiver(evaluation, call, &overload));
    }
    if (!call->methods.count)
        return error_new(ERROR_NOT_FOUND, "%s has no method %s",
                         call->class ? class_name(host, call->class) : operand_type_name(host, &call->receiver),
                         node->name);
    if (!overload.method)
        return overloads_refuse(host, &call->methods, call->arguments);
    struct expr_value receiver = object_value(0);
    if (!(overload.method->access & ACC_STATIC)) {
        if (call->class && node->left)
            return error_new(ERROR_FAILED, "%s() is not static, so it needs an object", node->name);
        TRY(call->class ? scope_read_instance(host, call->class, &receiver)
                        : operand_to_object(host, &call->receiver, &receiver));
    }
    bool is_super = is_on_super(node);
    if (is_super && overload.method->access & ACC_ABSTRACT)
        return error_new(ERROR_FAILED, "super.%s() is abstract", node->name);
    *out = (struct operand){.type = member_type(overload.method)};
    if (call->receiver.type && *call->receiver.type == '[' && string_equals(node->name, "clone"))
        out->type = call->receiver.type;
    return overload_invoke(host, overload, receiver.object, is_super, call->arguments, &out->value);
}

/* Where a call is refused, its answer may still lie in fields, as on a core. Takes the refusal. */
static struct error *answer_from_fields(struct expr_host *host, const struct call *call, struct error *refusal,
                                        struct operand *out) {
    bool is_done = false;
    struct expr_value receiver = call->receiver.value;
    host->is_passive = true;
    struct error *error = call->class ? scope_read_instance(host, call->class, &receiver) : NULL;
    if (!error)
        error = builtin_call(host, call->node->name, receiver, call->arguments, out, &is_done);
    host->is_passive = false;
    bool is_answered = is_done && !error;
    error_free(error); /* The refusal says more. */
    error_free(is_answered ? refusal : NULL);
    return is_answered ? NULL : refusal;
}

__attribute__((noinline)) static struct error *perform(struct evaluation *evaluation, struct call *call,
                                                       struct operand *out) {
    struct expr_host *host = evaluation->host;
    const char *name = call->node->name;
    bool is_null = !call->class && value_is_null(call->receiver.value), is_done = false;
    bool may_be_builtin = !call->class && !is_null && !is_on_super(call->node);
    if (may_be_builtin)
        TRY(builtin_call(host, name, call->receiver.value, call->arguments, out, &is_done));
    if (is_done)
        return NULL;
    if (host_can_run(host)) {
        struct error *error = invoke(evaluation, call, out);
        bool is_refused = error && error->kind == ERROR_PERMISSION;
        return is_refused && (may_be_builtin || !call->node->left) ? answer_from_fields(host, call, error, out) : error;
    }
    return is_null && call->node->left ? refuse_null(evaluation, call->node->left)
                                       : refuse_read_only(arena_printf(&host->arena, "call %s()", name));
}

struct error *evaluate_call(struct evaluation *evaluation, const struct node *node, struct operand *out) {
    struct call call = {.node = node, .arguments.count = node->argument_count};
    TRY(find_target(evaluation, &call));
    call.arguments.items = memory_allocate(node->argument_count, sizeof *call.arguments.items);
    struct error *error = NULL;
    for (size_t i = 0; i < node->argument_count && !error; i++)
        error = evaluate(evaluation, node->arguments[i], &call.arguments.items[i]);
    if (!error)
        error = perform(evaluation, &call, out);
    free(call.arguments.items);
    VECTOR_FREE(&call.methods);
    return error;
}
