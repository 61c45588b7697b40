/* Variables, fields and array elements. */
#include "base/cstring.h"
#include "expr/eval/evaluation.h"
#include "expr/types/overloads.h"

static struct expr_place field_place(uint64_t object, const struct expr_member *field) {
    return (struct expr_place){.kind = EXPR_IN_FIELD,
                               .signature = field->signature,
                               .object = field->access & ACC_STATIC ? 0 : object,
                               .field = field};
}

static struct error *locate_variable(struct evaluation *evaluation, const struct node *node, struct expr_place *place,
                                     struct operand *value) {
    struct variable variable;
    TRY(scope_find_variable(evaluation, node->name, &variable));
    if (variable.binding) {
        *value = variable.binding->operand;
        return NULL;
    }
    if (variable.local) {
        *place = expr_local_place(variable.local);
    } else if (variable.field) {
        struct expr_value instance = object_value(0);
        if (!(variable.field->access & ACC_STATIC))
            TRY(scope_read_instance(evaluation->host, variable.scope, &instance));
        if (node_takes_remark(node))
            TRY(scope_remark_on_field(evaluation->host, node->name, &variable));
        *place = field_place(instance.object, variable.field);
    } else {
        return refuse_unknown_name(evaluation->host, node->name, "variable");
    }
    const struct expr_member *own = place->field;
    TRY(expr_open_box(evaluation->host, place));
    value->type = place->field == own ? place->signature : member_type(place->field);
    return NULL;
}

struct error *static_class_of(struct expr_host *host, const struct operand *operand, struct expr_class *own,
                              struct expr_class **out) {
    *out = NULL;
    if (operand->type && *operand->type == 'L' && own)
        TRY(class_find_ancestor(host, own, operand->type, out));
    else if (operand->type && *operand->type == 'L')
        TRY(runtime_load_class(host, operand->type, host->frame.class, out));
    *out = *out ? *out : own;
    return NULL;
}

static struct error *locate_static(struct expr_host *host, struct expr_class *class, const char *name,
                                   struct expr_place *place) {
    const struct expr_member *field;
    TRY(class_find_field(host, class, name, &field));
    if (!field)
        return error_new(ERROR_NOT_FOUND, "%s has no field %s, and no such nested class %s", class_name(host, class),
                         name, host_phrase_for_loaded(host));
    if (!(field->access & ACC_STATIC))
        return error_new(ERROR_FAILED, "%s is not static, so it needs an object of %s", name, class_name(host, class));
    *place = field_place(0, field);
    return NULL;
}

/* In other languages the name may be that of a property, whose value only a call gives. */
static struct error *refuse_missing_field(struct expr_host *host, struct expr_class *class, const char *name) {
    const char *getters[] = {getter_name(host, name), name}, *found = NULL;
    for (size_t i = 0; i < COUNT_OF(getters) && !found && host_can_run(host); i++) {
        member_vector methods = {0};
        error_free(overloads_list(host, class, getters[i], &methods)); /* The error goes without its hint then. */
        VECTOR_EACH (method, &methods)
            found = method_parameter_count(*method) ? found : getters[i];
        VECTOR_FREE(&methods);
    }
    return error_new(ERROR_NOT_FOUND, "%s has no field %s%s", class_name(host, class), name,
                     found ? arena_printf(&host->arena, "; call %s()", found) : "");
}

/* The static type decides between fields of one name. The object's own class saves a cast. */
static struct error *locate_member(struct evaluation *evaluation, const struct node *node, struct expr_place *place,
                                   struct operand *value) {
    struct expr_host *host = evaluation->host;
    if (operand_is_primitive(value))
        return error_new(ERROR_FAILED, "%s has no fields", operand_type_name(host, value));
    struct expr_class *own, *declared;
    const struct expr_member *field = NULL;
    TRY(operand_to_object(host, value, &value->value));
    TRY(value_class(host, value->value, &own));
    if (own && class_is_array(own) && string_equals(node->name, "length")) {
        int32_t length;
        TRY(ASK(host, array_length, value->value.object, &length));
        *value = primitive_operand(integer_value('I', length));
        return NULL;
    }
    TRY(static_class_of(host, value, own, &declared));
    if (declared)
        TRY(class_find_field(host, declared, node->name, &field));
    if (!field && own != declared && own)
        TRY(class_find_field(host, own, node->name, &field));
    /* A java.lang.Class stands for its class, where several loaders have one of that name. */
    if (!field && own && string_equals(own->signature, CLASS_SIGNATURE)) {
        TRY(ASK(host, mirrored_class, value->value.object, &declared));
        if (declared)
            return locate_static(host, declared, node->name, place);
    }
    if (!own && !(field && field->access & ACC_STATIC))
        return refuse_null(evaluation, node->left);
    if (!field)
        return refuse_missing_field(host, own, node->name);
    *place = field_place(value->value.object, field);
    return NULL;
}

static struct error *locate_field(struct evaluation *evaluation, const struct node *node, struct expr_place *place,
                                  struct operand *value) {
    struct expr_class *class;
    TRY(resolve_holder(evaluation, node, &class));
    if (class) {
        TRY(locate_static(evaluation->host, class, node->name, place));
    } else {
        TRY(evaluate(evaluation, node->left, value));
        TRY(locate_member(evaluation, node, place, value));
    }
    if (place->field)
        *value = (struct operand){.type = member_type(place->field)};
    return NULL;
}

static struct error *locate_element(struct evaluation *evaluation, const struct node *node, struct expr_place *place,
                                    struct operand *value) {
    struct expr_host *host = evaluation->host;
    int32_t index, length;
    const char *signature;
    TRY(evaluate(evaluation, node->left, value));
    if (value_is_null(value->value))
        return refuse_null(evaluation, node->left);
    TRY(value_signature(host, value->value, &signature));
    if (*signature != '[')
        return error_new(ERROR_FAILED, "%s is not an array%s", operand_type_name(host, value),
                         string_starts_with(signature, "Ljava/util/") ? "; use get()" : "");
    TRY(evaluate_int(evaluation, node->right, &index));
    TRY(ASK(host, array_length, value->value.object, &length));
    if (index < 0 || index >= length)
        return fail_at(evaluation, node->right,
                       error_new(ERROR_FAILED, "index %d is out of bounds for length %d", index, length));
    *place = (struct expr_place){
        .kind = EXPR_IN_ELEMENT, .index = index, .signature = signature + 1, .object = value->value.object};
    *value = (struct operand){.type = value->type && *value->type == '[' ? value->type + 1 : signature + 1};
    return NULL;
}

struct error *locate(struct evaluation *evaluation, const struct node *node, struct expr_place *place,
                     struct operand *value) {
    *place = (struct expr_place){0};
    if (node->kind == NODE_NAME)
        return locate_variable(evaluation, node, place, value);
    return node->kind == NODE_FIELD ? locate_field(evaluation, node, place, value)
                                    : locate_element(evaluation, node, place, value);
}

/* A constant has its value before its class is initialized, which helps where nothing can run. At a hit, so has a field
 * that an initializer has stored and that is still running. */
static struct error *read_static(struct expr_host *host, const struct expr_member *field, struct expr_value *out) {
    if (host->is_at_hit || (field->access & ACC_FINAL && !host_can_run(host))) {
        TRY(ASK(host, read_fields, 0, &field, 1, out));
        if (out->kind == 'F' ? out->single != 0 : out->integer != 0)
            return NULL;
    }
    TRY(runtime_initialize(host, field->holder));
    return ASK(host, read_fields, 0, &field, 1, out);
}

struct error *place_read(struct expr_host *host, const struct expr_place *place, struct expr_value *out) {
    if (place->kind == EXPR_IN_LOCAL)
        return ASK(host, read_local, place->local, out);
    if (place->kind == EXPR_IN_ELEMENT)
        return ASK(host, read_elements, place->object, signature_kind(place->signature), place->index, 1, out);
    return place->object ? ASK(host, read_fields, place->object, &place->field, 1, out)
                         : read_static(host, place->field, out);
}

struct error *place_write(struct expr_host *host, const struct expr_place *place, struct operand *operand) {
    if (!host->ops->write_field)
        return refuse_read_only("assign");
    if (place->kind == EXPR_NOWHERE)
        return error_new(ERROR_FAILED, "this cannot be assigned to; call a method of the collection instead");
    if (place->kind == EXPR_IN_FIELD && place->field->access & ACC_FINAL)
        return error_new(ERROR_FAILED, "%s is final, and compiled code may rely on that", place->field->name);
    struct expr_class *from = place->kind == EXPR_IN_FIELD ? place->field->holder : host->frame.class;
    if (place->kind == EXPR_IN_ELEMENT)
        TRY(ASK(host, class_of, place->object, &from));
    struct expr_value value;
    TRY(convert_for_assignment(host, operand, place->signature, from, &value));
    *operand = (struct operand){.value = value, .type = place->signature};
    if (place->kind == EXPR_IN_LOCAL)
        return ASK(host, write_local, place->local, value);
    if (place->kind == EXPR_IN_ELEMENT)
        return ASK(host, write_elements, place->object, place->index, 1, &value);
    if (!place->object)
        TRY(runtime_initialize(host, place->field->holder));
    return ASK(host, write_field, place->object, place->field, value);
}
