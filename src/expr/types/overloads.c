#include "expr/types/overloads.h"

#include "base/cstring.h"
#include "expr/print/print.h"

enum phase {
    BY_WIDENING,
    BY_BOXING,
    BY_GATHERING,
};

enum {
    MOST_LISTED = 8
};

size_t method_parameter_count(const struct expr_member *method) {
    size_t count = 0;
    for (const char *next = method->signature + 1; *next && *next != ')'; next = signature_skip(next))
        count++;
    return count;
}

/* When gathering, the element type of the last parameter stands for it and for all after it. */
static const char *parameter_type(struct expr_host *host, const struct expr_member *method, size_t index,
                                  bool gathers) {
    const char *start = method->signature + 1, *end = signature_skip(start);
    for (; index && *end != ')'; index--) {
        start = end;
        end = signature_skip(start);
    }
    start += gathers && *end == ')' && *start == '[';
    return arena_copy_text(&host->arena, start, end - start);
}

static bool is_overridden(const member_vector *listed, const struct expr_member *method) {
    size_t length = signature_result(method->signature) - method->signature;
    VECTOR_EACH (each, listed)
        if (strncmp((*each)->signature, method->signature, length) == 0)
            return true;
    return false;
}

static struct error *add_declared(struct expr_host *host, struct expr_class *class, const char *name, bool is_inherited,
                                  member_vector *out) {
    TRY(ASK(host, describe, class, EXPR_METHODS));
    for (size_t i = 0; i < class->method_count; i++) {
        const struct expr_member *method = &class->methods[i];
        bool stays_behind = is_inherited && class->access & ACC_INTERFACE && method->access & ACC_STATIC;
        if (*method->name == *name && string_equals(method->name, name) && !(method->access & ACC_BRIDGE) &&
            !stays_behind && *method->signature == '(' && strchr(method->signature, ')') && !is_overridden(out, method))
            VECTOR_PUSH(out, method);
    }
    return NULL;
}

struct error *overloads_list(struct expr_host *host, struct expr_class *class, const char *name, member_vector *out) {
    if (*name == '<')
        return add_declared(host, class, name, false, out);
    class_vector ancestors = {0};
    struct expr_class *object = NULL;
    struct error *error = class_list_ancestors(host, class, &ancestors);
    if (!error && (class_is_array(class) || class->access & ACC_INTERFACE))
        error = ASK(host, find_class, OBJECT_SIGNATURE, NULL, &object);
    if (object)
        VECTOR_PUSH(&ancestors, object);
    for (size_t i = 0; i < ancestors.count && !error; i++)
        error = add_declared(host, ancestors.items[i], name, i > 0, out);
    VECTOR_FREE(&ancestors);
    return error;
}

struct choice {
    struct expr_host *host;
    struct arguments arguments;
    bool uses_own_classes, takes_inaccessible;
    enum phase phase;
};

static struct error *argument_suits(const struct choice *choice, const struct operand *argument, const char *parameter,
                                    bool *out) {
    struct expr_host *host = choice->host;
    const char *type = argument->type;
    bool is_primitive = operand_is_primitive(argument);
    if (!is_primitive && (!type || choice->uses_own_classes))
        TRY(value_signature(host, argument->value, &type));
    /* Only the literal null suits every class. Any other, such as a map's answer, is first taken as an Object. */
    if (!type && !argument->is_constant && !choice->uses_own_classes)
        type = OBJECT_SIGNATURE;
    *out = !type && parameter[1];
    if (!type || (is_primitive != !parameter[1] && choice->phase == BY_WIDENING))
        return NULL;
    if (!parameter[1]) {
        *out = kind_widens(is_primitive ? *type : signature_unboxed(type), *parameter);
        return NULL;
    }
    struct expr_class *own = NULL;
    if (argument->value.kind == EXPR_OBJECT)
        TRY(value_class(host, argument->value, &own));
    return type_is_subtype(host, is_primitive ? primitive_of_kind(*type)->box : type, own, parameter, out);
}

static struct error *method_applies(const struct choice *choice, const struct expr_member *method, bool *out) {
    bool gathers = choice->phase == BY_GATHERING;
    size_t count = method_parameter_count(method), given = choice->arguments.count;
    *out = gathers ? method->access & ACC_VARARGS && count && given + 1 >= count : given == count;
    *out &= choice->takes_inaccessible || member_is_accessible(method, choice->host->frame.class);
    for (size_t i = 0; i < given && *out; i++)
        TRY(argument_suits(choice, &choice->arguments.items[i], parameter_type(choice->host, method, i, gathers), out));
    return NULL;
}

static struct error *is_as_specific(const struct choice *choice, const struct expr_member *a,
                                    const struct expr_member *b, bool *out) {
    bool gathers = choice->phase == BY_GATHERING;
    size_t count = MAX_OF(choice->arguments.count, method_parameter_count(b));
    *out = true;
    for (size_t i = 0; i < count && *out && a != b; i++) {
        const char *sub = parameter_type(choice->host, a, i, gathers);
        const char *super = parameter_type(choice->host, b, i, gathers);
        if (sub[1] && super[1])
            TRY(type_is_subtype(choice->host, sub, a->holder, super, out));
        else
            *out = !sub[1] && !super[1] && kind_widens(*sub, *super);
    }
    return NULL;
}

static void add_declarations(struct expr_host *host, const member_vector *methods, struct buffer *out) {
    for (size_t i = 0; i < MIN_OF(methods->count, MOST_LISTED); i++) {
        const struct expr_member *method = methods->items[i];
        size_t count = method_parameter_count(method);
        buffer_add_string(out, i ? ", (" : "(");
        for (size_t k = 0; k < count; k++) {
            buffer_add_string(out, k ? ", " : "");
            expr_add_type_name(out, parameter_type(host, method, k, method->access & ACC_VARARGS), false);
        }
        buffer_add_string(out, method->access & ACC_VARARGS ? "...)" : ")");
    }
    if (methods->count > MOST_LISTED)
        buffer_printf(out, " and %zu more", methods->count - MOST_LISTED);
}

static struct error *refuse_with_list(struct expr_host *host, const member_vector *methods, struct buffer *text) {
    add_declarations(host, methods, text);
    const struct expr_member *first = methods->items[0];
    struct error *error =
        error_new(ERROR_FAILED, "%s %s", *first->name == '<' ? class_name(host, first->holder) : first->name,
                  buffer_string(text));
    buffer_free(text);
    return error;
}

struct error *overloads_refuse(struct expr_host *host, const member_vector *methods, struct arguments arguments) {
    struct buffer text = {0};
    buffer_add_string(&text, "does not take (");
    for (size_t i = 0; i < arguments.count; i++) {
        /* An argument that is not evaluated has only its type. */
        const struct operand *each = &arguments.items[i];
        buffer_printf(&text, "%s%s", i ? ", " : "",
                      each->is_constant && each->type ? signature_name(&host->arena, each->type)
                                                      : operand_type_name(host, each));
    }
    buffer_add_string(&text, "); it takes ");
    return refuse_with_list(host, methods, &text);
}

static struct error *choose_in_phase(const struct choice *choice, const member_vector *methods,
                                     member_vector *applicable, struct overload *out) {
    VECTOR_EACH (method, methods) {
        bool applies;
        TRY(method_applies(choice, *method, &applies));
        if (applies)
            VECTOR_PUSH(applicable, *method);
    }
    VECTOR_EACH (method, applicable) {
        bool is_best = true;
        for (size_t i = 0; i < applicable->count && is_best; i++)
            TRY(is_as_specific(choice, *method, applicable->items[i], &is_best));
        if (is_best) {
            *out = (struct overload){*method, choice->phase == BY_GATHERING};
            return NULL;
        }
    }
    if (!applicable->count)
        return NULL;
    struct buffer text = {0};
    buffer_add_string(&text, "is ambiguous here; cast the arguments to one of ");
    return refuse_with_list(choice->host, applicable, &text);
}

struct error *overloads_choose(struct expr_host *host, const member_vector *methods, struct arguments arguments,
                               struct overload *out) {
    *out = (struct overload){0};
    member_vector applicable = {0};
    struct error *error = NULL;
    for (int leniency = 0; leniency < 4; leniency++) {
        struct choice choice = {host, arguments, .uses_own_classes = leniency & 2, .takes_inaccessible = leniency & 1};
        for (; choice.phase <= BY_GATHERING && !error && !out->method; choice.phase++)
            error = choose_in_phase(&choice, methods, &applicable, out);
    }
    VECTOR_FREE(&applicable);
    return error;
}

struct error *overload_invoke(struct expr_host *host, struct overload overload, uint64_t receiver, bool is_nonvirtual,
                              struct arguments arguments, struct expr_value *out) {
    const struct expr_member *method = overload.method;
    size_t count = method_parameter_count(method);
    struct expr_value *values = arena_allocate(&host->arena, arguments.count + 1, sizeof *values);
    for (size_t i = 0; i < arguments.count; i++)
        TRY(convert_for_assignment(host, &arguments.items[i], parameter_type(host, method, i, overload.gathers),
                                   method->holder, &values[i]));
    if (overload.gathers) {
        struct expr_value array;
        TRY(runtime_new_array(host, parameter_type(host, method, count - 1, false), method->holder, values + count - 1,
                              (int32_t)(arguments.count + 1 - count), &array));
        values[count - 1] = array;
    }
    struct expr_call call = {method, method->access & ACC_STATIC ? 0 : receiver, false, values, count};
    call.is_nonvirtual = call.receiver && (is_nonvirtual || method->access & ACC_PRIVATE);
    return runtime_invoke(host, &call, out);
}
