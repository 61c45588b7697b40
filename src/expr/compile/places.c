/* Variables, fields and elements. */
#include "base/cstring.h"
#include "expr/compile/compiler.h"
#include "expr/compile/instructions.h"

struct place {
    struct term value;   /* It has code only if it is no field and no element. */
    struct code effects; /* What must run first. */
    const struct compiled_variable *variable;
    const struct expr_member *field;
    struct code holder, index; /* Each leaves a value, unless it is empty. */
};

struct error *term_narrow(struct compiler *compiler, struct term *term) {
    return term->object ? type_of_object(compiler->host, term->object, term->type, true, &term->type) : NULL;
}

struct error *term_complete(struct compiler *compiler, struct term *term) {
    struct expr_host *host = compiler->host;
    struct expr_class *own, *declared;
    const struct type *narrow;
    struct type_variable *variables;
    if (!term->object || *term->type->signature != 'L')
        return NULL;
    TRY(ASK(host, class_of, term->object, &own));
    TRY(class_find_ancestor(host, own, term->type->signature, &declared));
    if (!declared)
        return NULL;
    TRY(type_of_object(host, term->object, term->type, false, &narrow));
    const struct type *written = term->type;
    TRY(type_of_declaration(host, declared, &variables, &term->type));
    TRY(type_unify(host, term->type, narrow, false, variables));
    TRY(type_unify(host, term->type, written, true, variables));
    term->type = type_substitute(host, term->type, variables);
    return NULL;
}

struct error *refuse_member(struct compiler *compiler, const struct type *type, const char *what, const char *name) {
    if (type->is_unknown && type_is(type, OBJECT_SIGNATURE))
        return error_new(ERROR_NOT_FOUND,
                         "nothing tells the type of what has the %s %s; cast it, or write the lambda's parameter with "
                         "its type, as in (Order o) -> ...",
                         what, name);
    return error_new(ERROR_NOT_FOUND, "%s has no %s %s",
                     type->signature ? signature_name(&compiler->host->arena, type->signature) : "null", what, name);
}

struct error *compile_instance(struct compiler *compiler, struct expr_class *scope, struct term *out) {
    struct operand instance = {.type = scope->signature};
    TRY(scope_read_instance(compiler->host, scope, &instance.value));
    return compile_operand(compiler, instance, NULL, out);
}

static struct error *place_of_field(struct compiler *compiler, const struct term *holder,
                                    const struct expr_member *field, struct place *out) {
    struct expr_host *host = compiler->host;
    struct type_variable *variables = NULL;
    bool is_static = field->access & ACC_STATIC, is_readable = !is_static && holder->object;
    const char *text = field->generic && *field->generic ? field->generic : field->signature;
    if (!is_static)
        TRY(variables_of_holder(host, holder->type, field->holder, &variables));
    *out = (struct place){.field = field, .value.type = type_read(host, &text, variables)};
    if (out->value.type->is_unknown && !string_equals(field->signature, OBJECT_SIGNATURE))
        out->value.type = type_of(host, field->signature);
    out->holder = is_static ? (struct code){0} : holder->code;
    if (is_static)
        TRY(ASK(host, is_initialized, field->holder, &is_readable));
    if (!is_readable || type_kind(out->value.type) != EXPR_OBJECT)
        return NULL;
    struct expr_value now;
    TRY(ASK(host, read_fields, is_static ? 0 : holder->object, &field, 1, &now));
    out->value.object = now.object;
    return out->value.type->is_unknown ? term_narrow(compiler, &out->value) : term_complete(compiler, &out->value);
}

static struct error *place_of_name(struct compiler *compiler, const struct node *node, struct place *out) {
    out->variable = method_find_variable(compiler, node->name);
    if (out->variable) {
        out->value.type = out->variable->type;
        out->value.code = code_load(compiler, type_kind(out->value.type), out->variable->slot);
        return NULL;
    }
    struct variable variable;
    TRY(scope_find_variable(compiler->evaluation, node->name, &variable));
    const struct expr_member *contents = NULL;
    if (variable.local || variable.field)
        TRY(box_find_contents(compiler->host, variable.local ? variable.local->signature : variable.field->signature,
                              &contents));
    if (!variable.field || contents) {
        struct operand operand;
        TRY(evaluate(compiler->evaluation, node, &operand));
        return compile_operand(compiler, operand, variable.local && !contents ? variable.local->generic : NULL,
                               &out->value);
    }
    struct term holder = {.type = &UNKNOWN_TYPE};
    if (!(variable.field->access & ACC_STATIC))
        TRY(compile_instance(compiler, variable.scope, &holder));
    if (node_takes_remark(node))
        TRY(scope_remark_on_field(compiler->host, node->name, &variable));
    return place_of_field(compiler, &holder, variable.field, out);
}

static struct error *find_field(struct compiler *compiler, const struct type *type, const char *name,
                                const struct expr_member **out) {
    struct expr_class *class;
    TRY(type_class(compiler->host, type, &class));
    return class_find_field(compiler->host, class, name, out);
}

static struct error *place_of_member(struct compiler *compiler, const struct node *node, struct place *out) {
    struct expr_class *class;
    const struct expr_member *field;
    struct term holder = {0};
    TRY(compile_qualifier(compiler, node->left, &class));
    if (class)
        holder.type = type_of_class(compiler->host, class);
    else
        TRY(compile_value(compiler, node->left, NULL, &holder));
    if (holder.type->element && string_equals(node->name, "length")) {
        out->value.code = JOIN(compiler, holder.code, code_check_array(compiler, type_kind(holder.type->element)),
                               OPS(compiler, JVM_ARRAYLENGTH));
        out->value.type = type_of_kind(compiler->host, 'I');
        return NULL;
    }
    TRY(find_field(compiler, holder.type, node->name, &field));
    if (!field && holder.object) {
        TRY(term_narrow(compiler, &holder));
        TRY(find_field(compiler, holder.type, node->name, &field));
    }
    if (!field)
        return refuse_member(compiler, holder.type, "field", node->name);
    if (class && !(field->access & ACC_STATIC))
        return error_new(ERROR_FAILED, "%s is not static, so it needs an object", node->name);
    TRY(place_of_field(compiler, &holder, field, out));
    if (!class && field->access & ACC_STATIC)
        out->effects = JOIN(compiler, holder.code, code_drop(compiler, EXPR_OBJECT));
    return NULL;
}

static struct error *place_of_element(struct compiler *compiler, const struct node *node, struct place *out) {
    struct term array;
    TRY(compile_value(compiler, node->left, NULL, &array));
    if (!array.type->element)
        TRY(term_narrow(compiler, &array));
    if (!array.type->element)
        return error_new(ERROR_FAILED, "this is not known to be an array; cast it, or use get() for a list");
    out->value.type = array.type->element;
    out->holder = array.code;
    return compile_as(compiler, node->right, type_of_kind(compiler->host, 'I'), &out->index);
}

static struct error *find_place(struct compiler *compiler, const struct node *node, struct place *out) {
    *out = (struct place){.value.type = &UNKNOWN_TYPE};
    return node->kind == NODE_NAME    ? place_of_name(compiler, node, out)
           : node->kind == NODE_FIELD ? place_of_member(compiler, node, out)
                                      : place_of_element(compiler, node, out);
}

/* It stores `value` unless that is empty. */
static struct code access_place(struct compiler *compiler, const struct place *place, struct code value) {
    char kind = type_kind(place->value.type);
    if (place->field) {
        const char kinds[] = {EXPR_OBJECT, (char)(value.size ? kind : 0), 0};
        return code_invoke(compiler, (struct input){value.size ? INPUT_SETTER : INPUT_GETTER, .member = place->field},
                           JOIN(compiler, place->holder, value), kinds + !place->holder.size,
                           (char)(value.size ? EXPR_VOID : kind));
    }
    if (place->index.size)
        return JOIN(compiler, place->holder, code_check_array(compiler, kind), place->index, value,
                    code_element(compiler, kind, value.size));
    return value.size ? JOIN(compiler, value, code_store(compiler, kind, place->variable->slot)) : place->value.code;
}

struct error *compile_place(struct compiler *compiler, const struct node *node, struct term *out) {
    struct place place;
    TRY(find_place(compiler, node, &place));
    *out = place.value;
    out->code = JOIN(compiler, place.effects, access_place(compiler, &place, (struct code){0}));
    return NULL;
}

/* Adds `code` to `effects`, and makes it a load of what that has given. */
static void evaluate_once(struct compiler *compiler, struct code *code, char kind, struct code *effects) {
    if (!code->size)
        return;
    size_t slot = method_add_slot(compiler, kind);
    *effects = JOIN(compiler, *effects, *code, code_store(compiler, kind, slot));
    *code = code_load(compiler, kind, slot);
}

static struct error *compile_compound(struct compiler *compiler, const struct node *node, struct term old,
                                      struct code *out) {
    struct term right, result;
    TRY(compile_value(compiler, node->right, NULL, &right));
    TRY(term_apply(compiler, node, old, right, &result));
    char from = type_kind(result.type), unboxed = unboxed_kind(old.type->signature);
    if (from == EXPR_OBJECT && (unboxed || node->name[1] != '='))
        return error_new(ERROR_FAILED, "%s does not take a string here", node->name);
    *out = from == EXPR_OBJECT ? result.code
                               : JOIN(compiler, result.code, code_convert(compiler, from, unboxed),
                                      code_convert(compiler, unboxed, type_kind(old.type)));
    return NULL;
}

struct error *compile_assignment(struct compiler *compiler, const struct node *node, struct term *out) {
    struct place place;
    TRY(fail_at(compiler->evaluation, node->left, find_place(compiler, node->left, &place)));
    if (place.field && place.field->access & ACC_FINAL)
        return error_new(ERROR_FAILED, "%s is final, and compiled code may rely on that", place.field->name);
    if (!place.field && !place.index.size && (!place.variable || place.variable->is_captured))
        return error_new(ERROR_FAILED, "%s cannot be assigned to in or beside a lambda, which has only a copy of it",
                         node->left->name);
    struct term old = {.type = place.value.type};
    struct code value = {0};
    char kind = type_kind(old.type);
    evaluate_once(compiler, &place.holder, EXPR_OBJECT, &place.effects);
    evaluate_once(compiler, &place.index, 'I', &place.effects);
    if (node->operation) {
        old.code = access_place(compiler, &place, (struct code){0});
        evaluate_once(compiler, &old.code, kind, &place.effects);
    }
    TRY(node->operation ? compile_compound(compiler, node, old, &value)
                        : compile_as(compiler, node->right, old.type, &value));
    evaluate_once(compiler, &value, kind, &place.effects);
    out->type = old.type;
    out->code = JOIN(compiler, place.effects, access_place(compiler, &place, value),
                     node->kind == NODE_POSTFIX ? old.code : value);
    return NULL;
}
