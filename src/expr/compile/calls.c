/* Calls and constructors: the choice among overloads where lambdas are passed, and what the arguments tell of types. */
#include "base/cstring.h"
#include "expr/compile/compiler.h"
#include "expr/compile/instructions.h"
#include "expr/types/overloads.h"

struct call {
    const struct node *node;
    const struct type *expected;
    struct term receiver; /* It has no code for a class. Of a constructor, the type that it makes. */
    struct term *terms;
    bool *is_final; /* For each argument: its term needs no second compilation. */
    struct arguments arguments;
    size_t first; /* 1 if an outer instance comes before the written arguments. */
    member_vector methods;
};

/* What a compilation that is only a trial must take back. */
struct trial {
    size_t input_count, number_count;
    struct compiled_method method;
};

static struct trial trial_begin(const struct compiler *compiler) {
    return (struct trial){compiler->inputs.count, compiler->numbers.count, *compiler->method};
}

static void trial_undo(struct compiler *compiler, const struct trial *trial) {
    compiler->inputs.count = trial->input_count;
    compiler->numbers.count = trial->number_count;
    *compiler->method = trial->method;
    compiler->evaluation->fault = NULL;
}

static const struct node *argument_node(const struct call *call, size_t index) {
    return index < call->first ? NULL : call->node->arguments[index - call->first];
}

static bool is_function(const struct call *call, size_t index) {
    return index >= call->first && node_is_function(argument_node(call, index));
}

/* Finds the erased type of each argument. A lambda counts as null, which suits any interface. */
static struct error *probe_arguments(struct compiler *compiler, struct call *call) {
    struct arena *arena = &compiler->host->arena;
    size_t count = call->arguments.count = call->first + call->node->argument_count;
    call->terms = arena_allocate(arena, count, sizeof *call->terms);
    call->is_final = arena_allocate(arena, count, sizeof *call->is_final);
    call->arguments.items = arena_allocate(arena, count, sizeof *call->arguments.items);
    for (size_t i = 0; i < count; i++) {
        call->arguments.items[i] = (struct operand){object_value(0), NULL, true};
        if (i < call->first || is_function(call, i))
            continue;
        struct trial trial = trial_begin(compiler);
        size_t passed_count = compiler->passed_count;
        bool was_probing = compiler->is_probing;
        compiler->is_probing = true;
        struct error *error = compile_value(compiler, argument_node(call, i), NULL, &call->terms[i]);
        compiler->is_probing = was_probing;
        if (error && !was_probing && compiler->passed_count != passed_count) {
            error_free(error); /* It follows from that of a lambda, which says more. */
            trial_undo(compiler, &trial);
            error = compile_value(compiler, argument_node(call, i), NULL, &call->terms[i]);
        }
        TRY(error);
        call->arguments.items[i].type = call->terms[i].type->signature;
        call->is_final[i] = !call->terms[i].depends_on_target && compiler->passed_count == passed_count;
        if (!call->is_final[i])
            trial_undo(compiler, &trial);
    }
    return NULL;
}

static struct error *give_type_arguments(struct compiler *compiler, const struct node *written,
                                         struct type_variable *variables) {
    for (size_t i = 0; written && i < written->argument_count && variables; i++, variables = variables->next) {
        if (written->arguments[i])
            TRY(compile_type_argument(compiler, written->arguments[i], &variables->value));
    }
    return NULL;
}

struct application {
    struct overload overload;
    const struct type **types; /* Of the parameters, and then of the result. */
    size_t count;
    struct type_variable *variables;
    int merit; /* How well the results of its lambdas suit their interfaces. */
};

static const struct type *formal_at(const struct application *application, size_t index) {
    const struct type *type = application->types[MIN_OF(index, application->count - 1)];
    return application->overload.gathers && index + 1 >= application->count && type->element ? type->element : type;
}

static struct error *read_application(struct compiler *compiler, const struct call *call, struct application *out) {
    struct expr_host *host = compiler->host;
    const struct expr_member *method = out->overload.method;
    const struct type *made = NULL;
    if (*method->name == '<')
        TRY(type_of_declaration(host, method->holder, &out->variables, &made));
    else if (!(method->access & ACC_STATIC))
        TRY(variables_of_holder(host, call->receiver.type, method->holder, &out->variables));
    if (made)
        TRY(give_type_arguments(compiler, call->node->right, out->variables));
    out->count = method_parameter_count(method);
    out->types = method_read_types(host, method, &out->variables);
    if (made)
        out->types[out->count] = made;
    else
        TRY(give_type_arguments(compiler, call->node->right, out->variables));
    return call->expected ? type_unify(host, out->types[out->count], call->expected, true, out->variables) : NULL;
}

static struct error *compile_passed_function(struct compiler *compiler, const struct node *node,
                                             const struct type *formal, struct application *application,
                                             struct term *out) {
    const struct type *result;
    const struct expr_member *method;
    struct trial trial = trial_begin(compiler);
    TRY(function_fits(compiler, node, formal, &method));
    struct error *error = compile_function(compiler, node, formal, application->variables, out, &result);
    if (error && compiler->is_probing) {
        error_free(error); /* It comes again, unless the type that is expected of the call helps. */
        trial_undo(compiler, &trial);
        compiler->passed_count++;
        *out = (struct term){.type = &UNKNOWN_TYPE};
        application->merit--;
        return NULL;
    }
    TRY(fail_at(compiler->evaluation, node, error));
    char wanted = (char)(method ? signature_kind(signature_result(method->signature)) : EXPR_VOID);
    application->merit += wanted == EXPR_VOID ? 0 : 1 + (wanted == type_kind(result));
    return NULL;
}

/* Plain arguments tell their types first. Lambdas and generic calls follow from left to right. */
static struct error *infer(struct compiler *compiler, const struct call *call, struct application *application,
                           struct term *terms) {
    struct expr_host *host = compiler->host;
    TRY(read_application(compiler, call, application));
    for (size_t i = 0; i < call->arguments.count; i++) {
        terms[i] = call->terms[i];
        if (!is_function(call, i) && (call->is_final[i] || type_is_complete(terms[i].type)))
            TRY(type_unify(host, formal_at(application, i), terms[i].type, !call->is_final[i], application->variables));
    }
    for (size_t i = 0; i < call->arguments.count; i++) {
        const struct type *formal = formal_at(application, i);
        if (is_function(call, i)) {
            TRY(compile_passed_function(compiler, argument_node(call, i), formal, application, &terms[i]));
        } else if (!call->is_final[i]) {
            TRY(compile_value(compiler, argument_node(call, i), type_substitute(host, formal, application->variables),
                              &terms[i]));
            TRY(type_unify(host, formal, terms[i].type, false, application->variables));
        }
    }
    return variables_complete_by_bounds(host, application->variables);
}

/* Leaves `method` NULL unless it takes the plain arguments, and has fitting interfaces for the lambdas. */
static struct error *check_shape(struct compiler *compiler, const struct call *call, const struct expr_member *method,
                                 struct application *out) {
    *out = (struct application){0};
    TRY(overloads_choose(compiler->host, &(member_vector){.items = &method, .count = 1}, call->arguments,
                         &out->overload));
    if (out->overload.method)
        TRY(read_application(compiler, call, out));
    for (size_t i = 0; i < call->arguments.count && out->overload.method; i++) {
        const struct expr_member *function = method;
        if (is_function(call, i))
            TRY(function_fits(compiler, argument_node(call, i),
                              type_substitute(compiler->host, formal_at(out, i), out->variables), &function));
        if (!function && !out->overload.gathers && out->overload.method->access & ACC_VARARGS && i + 1 == out->count) {
            out->overload.gathers = true; /* Null would be the array itself, which a lambda cannot be. */
            i--;
        } else if (!function) {
            out->overload.method = NULL;
        }
    }
    *out = (struct application){.overload = out->overload};
    return NULL;
}

/* Keeps the methods whose interfaces the lambdas suit best. If they compile for none, the first will tell why. */
static struct error *choose_by_functions(struct compiler *compiler, struct call *call, struct overload *out) {
    struct application *fitting = arena_allocate(&compiler->host->arena, call->methods.count, sizeof *fitting);
    struct term *terms = arena_allocate(&compiler->host->arena, call->arguments.count, sizeof *terms);
    size_t count = 0;
    VECTOR_EACH (method, &call->methods) {
        TRY(check_shape(compiler, call, *method, &fitting[count]));
        count += fitting[count].overload.method != NULL;
    }
    int best = INT32_MIN;
    for (size_t i = 0; i < count && count > 1; i++) {
        struct trial trial = trial_begin(compiler);
        struct error *error = infer(compiler, call, &fitting[i], terms);
        fitting[i].merit = error ? -1 : fitting[i].merit;
        best = MAX_OF(best, fitting[i].merit);
        error_free(error); /* It only rules out this overload. */
        trial_undo(compiler, &trial);
    }
    *out = count ? fitting[0].overload : (struct overload){0};
    if (best < 0)
        return NULL;
    call->methods.count = 0;
    for (size_t i = 0; i < count; i++)
        if (fitting[i].merit == best)
            VECTOR_PUSH(&call->methods, fitting[i].overload.method);
    return overloads_choose(compiler->host, &call->methods, call->arguments, out);
}

static struct error *choose(struct compiler *compiler, struct call *call, struct overload *out) {
    for (size_t i = 0; i < call->arguments.count; i++)
        if (is_function(call, i))
            return choose_by_functions(compiler, call, out);
    return overloads_choose(compiler->host, &call->methods, call->arguments, out);
}

static struct error *pass_arguments(struct compiler *compiler, const struct call *call,
                                    const struct application *application, struct code *out, char *kinds) {
    struct code *values = arena_allocate(&compiler->host->arena, call->arguments.count + 1, sizeof *values);
    for (size_t i = 0; i < call->arguments.count; i++)
        TRY(term_convert(compiler, &call->terms[i], formal_at(application, i), &values[i]));
    size_t last = application->count - 1;
    if (application->overload.gathers) {
        const struct type *element =
            type_substitute(compiler->host, formal_at(application, last), application->variables);
        TRY(compile_filled_array(compiler, element, values + last, call->arguments.count - last, out));
        values[last] = *out;
    }
    for (size_t i = 0; i < application->count; i++)
        kinds[i] = type_kind(application->types[i]);
    *out = code_join(compiler, values, application->count);
    return NULL;
}

static struct error *apply(struct compiler *compiler, struct call *call, struct overload overload, struct term *out) {
    struct expr_host *host = compiler->host;
    const struct expr_member *method = overload.method;
    if (!method)
        return overloads_refuse(host, &call->methods, call->arguments);
    struct application application = {.overload = overload};
    struct code arguments, before = {0};
    TRY(infer(compiler, call, &application, call->terms));
    char *kinds = arena_allocate(&host->arena, application.count + 2, 1);
    bool has_receiver = !(method->access & ACC_STATIC) && *method->name != '<';
    kinds[0] = EXPR_OBJECT;
    TRY(pass_arguments(compiler, call, &application, &arguments, kinds + has_receiver));
    kinds[has_receiver + application.count] = 0;
    if (has_receiver)
        arguments = JOIN(compiler, call->receiver.code, arguments);
    else if (call->receiver.code.size)
        before = JOIN(compiler, call->receiver.code, code_drop(compiler, EXPR_OBJECT));
    out->type = type_substitute(host, application.types[application.count], application.variables);
    if (call->receiver.type->element && string_equals(method->name, "clone"))
        out->type = call->receiver.type;
    out->depends_on_target = application.variables && application.variables->is_inferred;
    bool is_super = has_receiver && call->node->left && call->node->left->kind == NODE_SUPER;
    struct input handle = {is_super ? INPUT_SUPER_CALLER : INPUT_CALLER, .member = method};
    out->code = JOIN(compiler, before, code_invoke(compiler, handle, arguments, kinds, type_kind(out->type)));
    return NULL;
}

/* Comparator.comparing(o -> o.id).reversed() needs the expected type to reach its receiver, which javac would refuse.
 */
static struct error *compile_receiver(struct compiler *compiler, const struct call *call, struct term *out) {
    const struct node *node = call->node->left;
    bool passes_on = call->expected && node->has_lambda && type_is(call->expected, "Ljava/util/Comparator;");
    TRY(compile_value(compiler, node, passes_on ? call->expected : NULL, out));
    if (type_kind(out->type) != EXPR_OBJECT)
        return error_new(ERROR_FAILED, "%s has no methods",
                         signature_name(&compiler->host->arena, out->type->signature));
    return NULL;
}

static struct error *choose_in_receiver(struct compiler *compiler, struct call *call, struct overload *out) {
    struct expr_class *class;
    TRY(type_class(compiler->host, call->receiver.type, &class));
    TRY(overloads_list(compiler->host, class, call->node->name, &call->methods));
    return choose(compiler, call, out);
}

static struct error *make_call(struct compiler *compiler, struct call *call, struct term *out) {
    struct expr_host *host = compiler->host;
    const struct node *node = call->node;
    struct expr_class *class;
    struct overload overload;
    TRY(node->left ? compile_qualifier(compiler, node->left, &class) : find_method_scope(host, node->name, &class));
    if (!class && !node->left)
        return error_new(ERROR_NOT_FOUND, "no method is named %s here; put its class or object before it", node->name);
    if (class)
        call->receiver.type = type_of_class(host, class);
    else
        TRY(compile_receiver(compiler, call, &call->receiver));
    TRY(probe_arguments(compiler, call));
    TRY(choose_in_receiver(compiler, call, &overload));
    if (!overload.method && call->receiver.object) {
        TRY(term_narrow(compiler, &call->receiver));
        TRY(choose_in_receiver(compiler, call, &overload));
    }
    if (!call->methods.count)
        return refuse_member(compiler, call->receiver.type, "method", node->name);
    if (class && overload.method && !(overload.method->access & ACC_STATIC)) {
        if (node->left)
            return error_new(ERROR_FAILED, "%s() is not static, so it needs an object", node->name);
        TRY(compile_instance(compiler, class, &call->receiver));
    }
    TRY(apply(compiler, call, overload, out));
    out->depends_on_target |= call->receiver.depends_on_target && type_is(out->type, "Ljava/util/Comparator;");
    return NULL;
}

struct error *compile_call(struct compiler *compiler, const struct node *node, const struct type *expected,
                           struct term *out) {
    struct call call = {.node = node, .expected = expected};
    struct error *error = make_call(compiler, &call, out);
    VECTOR_FREE(&call.methods);
    return error;
}

static struct error *make_creation(struct compiler *compiler, struct call *call, struct term *out) {
    struct expr_host *host = compiler->host;
    const struct node *node = call->node;
    struct expr_class *class, *enclosing;
    struct overload overload;
    if (node->left)
        return error_new(ERROR_UNSUPPORTED,
                         "OUTER.new cannot stand in or beside a lambda; keep it in a $variable first");
    TRY(compile_type(compiler, node->right, &call->receiver.type));
    TRY(type_class(host, call->receiver.type, &class));
    TRY(class_check_constructible(host, class));
    TRY(scope_find_enclosing(host, class, &enclosing));
    TRY(overloads_list(host, class, "<init>", &call->methods));
    if (!call->methods.count)
        return error_new(ERROR_FAILED, "%s has no constructor", class_name(host, class));
    call->first = enclosing && !(class->access & ACC_STATIC) &&
                  string_starts_with(call->methods.items[0]->signature + 1, enclosing->signature);
    TRY(probe_arguments(compiler, call));
    if (call->first) {
        struct operand outer = {.type = enclosing->signature};
        TRY(read_outer_instance(host, class, &outer.value));
        TRY(compile_operand(compiler, outer, NULL, &call->terms[0]));
        call->is_final[0] = true;
    }
    TRY(choose(compiler, call, &overload));
    return apply(compiler, call, overload, out);
}

struct error *compile_new(struct compiler *compiler, const struct node *node, const struct type *expected,
                          struct term *out) {
    struct call call = {.node = node, .expected = expected};
    struct error *error = make_creation(compiler, &call, out);
    VECTOR_FREE(&call.methods);
    return error;
}
