/* Lambdas, and method references as the lambdas that they stand for. */
#include "base/cstring.h"
#include "classfile/descriptor.h"
#include "expr/compile/compiler.h"
#include "expr/compile/instructions.h"
#include "expr/types/overloads.h"

/* No name in the source can be this. */
static const char RECEIVER[] = "::";

struct function {
    struct lambda_class class;
    const struct type **parameters, *result; /* With the variables that are being inferred. */
    size_t count;
};

static bool is_of_object(const struct expr_member *method) {
    const char *signature = method->signature;
    return (string_equals(method->name, "equals") && string_equals(signature, "(" OBJECT_SIGNATURE ")Z")) ||
           (string_starts_with(signature, "()") &&
            (string_equals(method->name, "hashCode") || string_equals(method->name, "toString")));
}

/* A nearer method of that name and length is taken to override it, as the types of its parameters may be narrower. */
static bool is_overridden(const member_vector *nearer, const struct expr_member *method) {
    VECTOR_EACH (each, nearer)
        if (string_equals((*each)->name, method->name) &&
            method_parameter_count(*each) == method_parameter_count(method) &&
            ((*each)->access & ACC_ABSTRACT || string_equals((*each)->signature, method->signature)))
            return true;
    return false;
}

/* JDK 8 adds a bridge that only throws for each abstract method that an interface inherits. It leads to no method. */
static bool is_empty_bridge(const struct expr_member *method) {
    const struct expr_class *class = method->holder;
    for (const struct expr_member *other = class->methods; other < class->methods + class->method_count; other++)
        if (!(other->access & ACC_BRIDGE) && string_equals(other->name, method->name) &&
            method_parameter_count(other) == method_parameter_count(method))
            return false;
    return true;
}

static struct error *find_abstract_method(struct expr_host *host, struct expr_class *interface,
                                          const struct expr_member **out) {
    class_vector ancestors = {0};
    member_vector seen = {0};
    size_t count = 0;
    struct error *error = class_list_ancestors(host, interface, &ancestors);
    for (size_t i = 0; i < ancestors.count && !error; i++) {
        struct expr_class *class = ancestors.items[i];
        error = ASK(host, describe, class, EXPR_METHODS);
        for (size_t k = 0; k < class->method_count && !error; k++) {
            const struct expr_member *method = &class->methods[k];
            if (method->access & ACC_ABSTRACT && !is_of_object(method) && !is_overridden(&seen, method)) {
                *out = method;
                count++;
            }
            if (!is_empty_bridge(method))
                VECTOR_PUSH(&seen, method);
        }
    }
    VECTOR_FREE(&ancestors);
    VECTOR_FREE(&seen);
    *out = count == 1 ? *out : NULL;
    return error;
}

struct error *function_fits(struct compiler *compiler, const struct node *node, const struct type *type,
                            const struct expr_member **method) {
    struct expr_class *class;
    *method = NULL;
    TRY(type_class(compiler->host, type, &class));
    TRY(ASK(compiler->host, describe, class, EXPR_SHAPE));
    if (class->access & ACC_INTERFACE)
        TRY(find_abstract_method(compiler->host, class, method));
    if (*method && node->kind == NODE_LAMBDA && method_parameter_count(*method) != node->argument_count)
        *method = NULL;
    return NULL;
}

static struct error *read_function(struct expr_host *host, const struct type *type, struct function *out) {
    struct type_variable *variables;
    const struct expr_member *method = out->class.method;
    TRY(type_class(host, type, &out->class.interface));
    TRY(variables_of_holder(host, type, method->holder, &variables));
    out->count = method_parameter_count(method);
    out->parameters = method_read_types(host, method, &variables);
    out->result = out->parameters[out->count];
    return NULL;
}

static struct node *new_node(struct compiler *compiler, const struct node *origin, struct node node) {
    node.offset = origin->offset;
    return arena_copy(&compiler->host->arena, &node, sizeof node);
}

/* Of a static method and an instance's that both fit by number, as BigDecimal's add() do, the types decide. */
static struct error *means_static_method(struct expr_host *host, struct expr_class *class, const char *name,
                                         struct arguments arguments, bool *out) {
    member_vector methods = {0}, statics = {0};
    struct error *error = overloads_list(host, class, name, &methods);
    bool has_unbound = false;
    VECTOR_EACH (method, &methods) {
        if ((*method)->access & ACC_STATIC)
            VECTOR_PUSH(&statics, *method);
        else
            has_unbound |= method_parameter_count(*method) + 1 == arguments.count;
    }
    struct overload fitting = {0};
    if (!error && has_unbound)
        error = overloads_choose(host, &statics, arguments, &fitting);
    *out = !arguments.count || (has_unbound ? fitting.method && !fitting.gathers : statics.count > 0);
    /* The choice would also cast an argument, which is no reason to pass over the instance's method. */
    const char *given = *out && fitting.method ? arguments.items[0].type : NULL;
    const char *first = given ? fitting.method->signature + 1 : "";
    if (given && given[1] && signature_kind(first) == EXPR_OBJECT)
        error = type_is_subtype(host, given, NULL, arena_copy_text(&host->arena, first, signature_skip(first) - first),
                                out);
    VECTOR_FREE(&methods);
    VECTOR_FREE(&statics);
    return error;
}

/* Type::method names the type of its first parameter, unless the method is static. */
static struct error *aim_at_class(struct compiler *compiler, struct expr_class *class, const struct type **types,
                                  struct node *lambda) {
    struct node *call = lambda->left;
    struct arguments arguments = {arena_allocate(&compiler->host->arena, call->argument_count, sizeof *arguments.items),
                                  call->argument_count};
    for (size_t i = 0; i < arguments.count; i++)
        arguments.items[i] = (struct operand){object_value(0), types[i]->signature, true};
    bool is_static;
    TRY(means_static_method(compiler->host, class, call->name, arguments, &is_static));
    if (is_static)
        return NULL;
    struct expr_class *declared, *match;
    TRY(type_class(compiler->host, type_boxed(compiler->host, types[0]), &declared));
    TRY(class_find_ancestor(compiler->host, declared, class->signature, &match));
    if (!match)
        lambda->arguments[0]->right = new_node(compiler, call, (struct node){NODE_TYPE, .left = call->left});
    call->left = *call->arguments++;
    call->argument_count--;
    return NULL;
}

/* `prelude` evaluates the receiver of a reference that has one. */
static struct error *expand_reference(struct compiler *compiler, const struct node *node, size_t count,
                                      const struct type **types, struct code *prelude, const struct node **out) {
    struct arena *arena = &compiler->host->arena;
    struct node *call = new_node(compiler, node, (struct node){NODE_CALL, .name = node->name, .left = node->left});
    struct node *lambda = new_node(compiler, node, (struct node){NODE_LAMBDA, .left = call});
    *out = lambda;
    call->argument_count = lambda->argument_count = count;
    call->arguments = lambda->arguments = arena_allocate(arena, count, sizeof *call->arguments);
    for (size_t i = 0; i < count; i++)
        call->arguments[i] = new_node(compiler, node, (struct node){NODE_NAME, .name = arena_printf(arena, "%zu", i)});
    if (string_equals(node->name, "new")) {
        call->kind = node->left->dimensions ? NODE_NEW_ARRAY : NODE_NEW;
        call->right = node->left;
        call->left = NULL;
        return NULL;
    }
    if (node->left->kind == NODE_TYPE && count) {
        lambda->arguments[0]->right = node->left;
        call->left = *call->arguments++;
        call->argument_count--;
        return NULL;
    }
    struct expr_class *class;
    TRY(compile_qualifier(compiler, node->left, &class));
    if (class || node->left->kind == NODE_SUPER)
        return class ? aim_at_class(compiler, class, types, lambda) : NULL;
    struct term receiver;
    TRY(compile_value(compiler, node->left, NULL, &receiver));
    TRY(term_convert(compiler, &receiver, &UNKNOWN_TYPE, prelude));
    const struct compiled_variable *variable =
        method_declare(compiler, RECEIVER, type_boxed(compiler->host, receiver.type));
    *prelude = JOIN(compiler, *prelude,
                    code_with_member(compiler, OPCODE_INVOKESTATIC, "Ljava/util/Objects;", "requireNonNull",
                                     "(" OBJECT_SIGNATURE ")" OBJECT_SIGNATURE),
                    code_store(compiler, EXPR_OBJECT, variable->slot));
    call->left = new_node(compiler, node, (struct node){NODE_NAME, .name = RECEIVER});
    return NULL;
}

static struct code read_own_field(struct compiler *compiler, const char *name, const char *signature) {
    return JOIN(compiler, OPS(compiler, OPCODE_ALOAD_0),
                code_with_member(compiler, JVM_GETFIELD, NULL, name, signature));
}

/* Declares the variables around the lambda inside it, the outermost first. `packing` fills the array that has them. */
static struct code capture(struct compiler *compiler, const struct compiled_variable *outer, struct code *packing,
                           size_t *count) {
    if (!outer)
        return (struct code){0};
    struct code before = capture(compiler, outer->previous, packing, count);
    struct code index = code_literal(compiler, integer_value('I', (int64_t)(*count)++));
    char kind = type_kind(outer->type);
    struct compiled_variable *inner = method_declare(compiler, outer->name, outer->type);
    inner->is_captured = true;
    *packing = JOIN(compiler, *packing, OPS(compiler, OPCODE_DUP), index, code_load(compiler, kind, outer->slot),
                    code_convert(compiler, kind, EXPR_OBJECT), OPS(compiler, JVM_AASTORE));
    return JOIN(compiler, before, read_own_field(compiler, "captured", OBJECTS_SIGNATURE), index,
                OPS(compiler, OPCODE_AALOAD), code_convert(compiler, EXPR_OBJECT, kind),
                code_store(compiler, kind, inner->slot));
}

static struct error *declare_parameters(struct compiler *compiler, const struct node *node,
                                        const struct function *function, struct type_variable *variables,
                                        struct code *code) {
    struct expr_host *host = compiler->host;
    for (size_t i = 0, slot = 1; i < function->count; i++) {
        const struct type *type = type_substitute(host, function->parameters[i], variables);
        char kind = type_kind(type);
        if (node->arguments[i]->right) {
            TRY(compile_type(compiler, node->arguments[i]->right, &type));
            TRY(type_unify(host, function->parameters[i], type, false, variables));
        }
        struct term argument = {code_load(compiler, kind, slot),
                                .type = kind == EXPR_OBJECT ? &UNKNOWN_TYPE : type_of_kind(host, kind)};
        TRY(term_convert(compiler, &argument, type, &argument.code));
        *code =
            JOIN(compiler, *code, argument.code,
                 code_store(compiler, type_kind(type), method_declare(compiler, node->arguments[i]->name, type)->slot));
        slot += descriptor_slots(kind);
    }
    return NULL;
}

/* `packing` leaves the array of what it captures. */
static struct error *compile_method(struct compiler *compiler, const struct node *node, struct function *function,
                                    struct type_variable *variables, const struct compiled_variable *outer,
                                    struct code *packing) {
    struct compiled_method *method = compiler->method;
    method->inputs_slot = 1;
    for (size_t i = 0; i < function->count; i++)
        method->inputs_slot += descriptor_slots(type_kind(function->parameters[i]));
    method->slot_count = method->inputs_slot + 2;
    method->result_signature = signature_result(function->class.method->signature);
    method->result_kind = signature_kind(method->result_signature);
    size_t count = 0;
    struct code body,
        code =
            JOIN(compiler, read_own_field(compiler, "inputs", OBJECTS_SIGNATURE),
                 code_store(compiler, EXPR_OBJECT, method->inputs_slot), read_own_field(compiler, "numbers", "[J"),
                 code_store(compiler, EXPR_OBJECT, method->inputs_slot + 1), capture(compiler, outer, packing, &count));
    *packing = JOIN(compiler, code_literal(compiler, integer_value('I', (int64_t)count)),
                    code_with_class(compiler, OPCODE_ANEWARRAY, OBJECT_SIGNATURE), *packing);
    TRY(declare_parameters(compiler, node, function, variables, &code));
    method->expected_result = type_substitute(compiler->host, function->result, variables);
    TRY(compile_body(compiler, node->left, &body));
    return method_finish(compiler, JOIN(compiler, code, body), &function->class.body);
}

struct error *compile_function(struct compiler *compiler, const struct node *node, const struct type *formal,
                               struct type_variable *variables, struct term *out, const struct type **result) {
    struct expr_host *host = compiler->host;
    struct function function = {0};
    struct code prelude = {0}, packing = {0};
    if (formal->variable)
        formal = type_substitute(host, formal, variables);
    TRY(function_fits(compiler, node, formal, &function.class.method));
    if (!function.class.method && type_is(formal, OBJECT_SIGNATURE))
        return error_new(ERROR_FAILED, "nothing here tells its interface; cast it, as in (Runnable) () -> ...");
    if (!function.class.method)
        return error_new(ERROR_FAILED, "%s is no interface with one abstract method that has these parameters",
                         signature_name(&host->arena, formal->signature));
    TRY(read_function(host, formal, &function));
    if (node->kind == NODE_REFERENCE) {
        const struct type **types = arena_allocate(&host->arena, function.count, sizeof *types);
        for (size_t i = 0; i < function.count; i++)
            types[i] = type_substitute(host, function.parameters[i], variables);
        TRY(expand_reference(compiler, node, function.count, types, &prelude, &node));
    }
    struct compiled_method *outer = compiler->method, method = {0};
    compiler->method = &method;
    struct error *error = compile_method(compiler, node, &function, variables, outer->variables, &packing);
    compiler->method = outer;
    TRY(error);
    *result = method.result ? method.result : &UNKNOWN_TYPE;
    TRY(type_unify(host, function.result, *result, false, variables));
    struct input maker = {INPUT_LAMBDA_MAKER,
                          .lambda = arena_copy(&host->arena, &function.class, sizeof function.class)};
    struct code operands = JOIN(compiler, code_load(compiler, EXPR_OBJECT, outer->inputs_slot),
                                code_load(compiler, EXPR_OBJECT, outer->inputs_slot + 1), packing);
    *out = (struct term){JOIN(compiler, prelude, code_invoke(compiler, maker, operands, "LLL", EXPR_OBJECT)),
                         type_substitute(host, formal, variables), .depends_on_target = true};
    return NULL;
}
