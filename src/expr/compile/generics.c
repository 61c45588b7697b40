/* Reading generic signatures, and putting values in the places of their variables. */
#include "expr/compile/generics.h"

#include "base/cstring.h"
#include "expr/types/overloads.h"

enum {
    DEEPEST_TYPE = 64
};

const struct type UNKNOWN_TYPE = {.signature = OBJECT_SIGNATURE, .is_unknown = true}, NULL_TYPE = {0};

static struct type *keep(struct expr_host *host, struct type type) {
    return arena_copy(&host->arena, &type, sizeof type);
}

struct type_variable *variable_named(struct type_variable *variables, const char *name) {
    while (variables && !string_equals(variables->name, name))
        variables = variables->next;
    return variables;
}

const struct type *type_of_kind(struct expr_host *host, char kind) {
    return keep(host, (struct type){.signature = primitive_of_kind(kind)->signature});
}

const struct type *type_of_class(struct expr_host *host, struct expr_class *class) {
    return keep(host, (struct type){.signature = class->signature, .class = class});
}

const struct type *type_boxed(struct expr_host *host, const struct type *type) {
    const struct primitive_type *primitive = primitive_of_kind(type_kind(type));
    return primitive ? keep(host, (struct type){.signature = primitive->box}) : type;
}

const struct type *type_array(struct expr_host *host, const struct type *element) {
    const char *signature = element->signature ? element->signature : OBJECT_SIGNATURE;
    return keep(host, (struct type){.signature = arena_printf(&host->arena, "[%s", signature), .element = element});
}

static const char *take_until(struct expr_host *host, const char **text, const char *ends) {
    const char *start = *text;
    *text += strcspn(start, ends);
    return arena_copy_text(&host->arena, start, *text - start);
}

static const struct type *read_nested(struct expr_host *host, const char **text, struct type_variable *variables,
                                      int depth);

/* Of Outer<A>.Inner<B>, only B is kept. */
static const struct type *read_class(struct expr_host *host, const char **text, struct type_variable *variables,
                                     int depth) {
    const char *name = NULL;
    VECTOR(const struct type *) arguments = {0};
    do {
        ++*text;
        const char *part = take_until(host, text, "<.;");
        name = name ? arena_printf(&host->arena, "%s$%s", name, part) : part;
        arguments.count = 0;
        if (**text != '<')
            continue;
        for (++*text; **text && **text != '>';)
            VECTOR_PUSH(&arguments, read_nested(host, text, variables, depth + 1));
        *text += **text == '>';
    } while (**text == '.');
    *text += **text == ';';
    struct type type = {.signature = arena_printf(&host->arena, "L%s;", name), .argument_count = arguments.count};
    type.arguments = arena_copy(&host->arena, arguments.items, arguments.count * sizeof *arguments.items);
    VECTOR_FREE(&arguments);
    return keep(host, type);
}

static const struct type *read_nested(struct expr_host *host, const char **text, struct type_variable *variables,
                                      int depth) {
    char first = **text;
    if (depth > DEEPEST_TYPE || !first) {
        *text += strlen(*text);
        return &UNKNOWN_TYPE;
    }
    if (first == 'L')
        return read_class(host, text, variables, depth);
    ++*text;
    if (first == '[')
        return type_array(host, read_nested(host, text, variables, depth + 1));
    if (first == '+' || first == '-') {
        struct type *bound = keep(host, *read_nested(host, text, variables, depth + 1));
        bound->is_lower_bound = first == '-';
        return bound;
    }
    if (first != 'T')
        return primitive_of_kind(first) ? type_of_kind(host, first) : &UNKNOWN_TYPE;
    const struct type_variable *variable = variable_named(variables, take_until(host, text, ";"));
    *text += **text == ';';
    if (variable && variable->is_inferred)
        return keep(host, (struct type){.signature = OBJECT_SIGNATURE, .variable = variable->name});
    return variable && variable->value ? variable->value : &UNKNOWN_TYPE;
}

const struct type *type_read(struct expr_host *host, const char **text, struct type_variable *variables) {
    return read_nested(host, text, variables, 0);
}

const struct type *type_of(struct expr_host *host, const char *text) {
    return text ? type_read(host, &text, NULL) : &UNKNOWN_TYPE;
}

struct type_variable *variables_read(struct expr_host *host, const char **text, struct type_variable *outer) {
    struct type_variable *first = outer, **link = &first;
    if (**text != '<')
        return first;
    for (++*text; **text && **text != '>'; link = &(*link)->next) {
        *link = ARENA_NEW(&host->arena, struct type_variable);
        **link = (struct type_variable){.next = outer, .name = take_until(host, text, ":"), .is_inferred = true};
        while (**text == ':') {
            *text += strspn(*text, ":");
            (*link)->bound = (*link)->bound ? (*link)->bound : *text;
            type_read(host, text, NULL);
        }
    }
    *text += **text == '>';
    return first;
}

static const struct type *substitute(struct expr_host *host, const struct type *type, struct type_variable *variables,
                                     bool takes_bounds) {
    if (type->element)
        return type_array(host, substitute(host, type->element, variables, takes_bounds));
    struct type *copy = keep(host, *type);
    const struct type_variable *variable = type->variable ? variable_named(variables, type->variable) : NULL;
    if (variable && variable->value) {
        *copy = *variable->value;
    } else if (type->variable) {
        const char *bound = variable && takes_bounds ? variable->bound : NULL;
        *copy = bound ? *substitute(host, type_read(host, &bound, variables), variables, false) : UNKNOWN_TYPE;
        copy->is_unknown = true;
    } else {
        const struct type **arguments = arena_allocate(&host->arena, type->argument_count, sizeof *arguments);
        for (size_t i = 0; i < type->argument_count; i++)
            arguments[i] = substitute(host, type->arguments[i], variables, takes_bounds);
        copy->arguments = arguments;
    }
    copy->is_lower_bound = type->is_lower_bound;
    return copy;
}

const struct type *type_substitute(struct expr_host *host, const struct type *type, struct type_variable *variables) {
    return substitute(host, type, variables, true);
}

const struct type **method_read_types(struct expr_host *host, const struct expr_member *method,
                                      struct type_variable **variables) {
    size_t count = method_parameter_count(method), declared = 0;
    const struct type **types = arena_allocate(&host->arena, count + 1, sizeof *types);
    const char *text = method->signature + 1;
    for (size_t i = 0; i <= count; i++) {
        text += i == count;
        types[i] = type_read(host, &text, NULL);
    }
    if (!method->generic || !*method->generic)
        return types;
    text = method->generic;
    *variables = variables_read(host, &text, *variables);
    text += *text == '(';
    for (const char *next = text; *next && *next != ')'; declared++)
        type_read(host, &next, NULL);
    /* A constructor's generic signature leaves out the outer instance. */
    for (size_t i = count - MIN_OF(declared, count); i <= count; i++) {
        text += i == count && *text;
        const struct type *type = type_read(host, &text, *variables);
        bool says_less = type->is_unknown && type_is(type, OBJECT_SIGNATURE) && !type_is(types[i], OBJECT_SIGNATURE);
        if (!says_less && type_kind(type) == type_kind(types[i]))
            types[i] = type;
    }
    return types;
}
