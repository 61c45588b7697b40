/* What type variables stand for, by supertypes, by arguments, and by the objects at hand. */
#include "base/cstring.h"
#include "expr/collections/collections.h"
#include "expr/compile/generics.h"

#define COLLECTION_SIGNATURE "Ljava/util/Collection;"

enum {
    DEEPEST_ANCESTOR = 100,
    ELEMENTS_LOOKED_AT = 64,
    ELEMENTS_ASKED_FOR = 16,
    DEEPEST_CONTENTS = 2,
};

struct error *type_class(struct expr_host *host, const struct type *type, struct expr_class **out) {
    *out = type->class;
    const char *signature = type->signature && *type->signature == 'L' ? type->signature : OBJECT_SIGNATURE;
    if (!*out)
        TRY(runtime_load_class(host, signature, host->frame.class, out));
    return *out ? NULL : runtime_require_class(host, signature, NULL, out);
}

/* `supertypes` is left at the generic signatures of the superclass and the interfaces, or is empty. */
static struct error *read_declaration(struct expr_host *host, struct expr_class *class,
                                      struct type_variable **variables, const char **supertypes) {
    TRY(ASK(host, describe, class, EXPR_SHAPE));
    TRY(ASK(host, generic_of_class, class, supertypes));
    *variables = variables_read(host, supertypes, NULL);
    return NULL;
}

struct error *type_of_declaration(struct expr_host *host, struct expr_class *class, struct type_variable **variables,
                                  const struct type **out) {
    const char *supertypes;
    TRY(read_declaration(host, class, variables, &supertypes));
    struct type type = {.signature = class->signature, .class = class};
    for (const struct type_variable *each = *variables; each; each = each->next)
        type.argument_count++;
    const struct type **arguments = arena_allocate(&host->arena, type.argument_count, sizeof *arguments);
    type.arguments = arguments;
    for (const struct type_variable *each = *variables; each; each = each->next) {
        const char *text = arena_printf(&host->arena, "T%s;", each->name);
        *arguments++ = type_read(host, &text, *variables);
    }
    *out = arena_copy(&host->arena, &type, sizeof type);
    return NULL;
}

static void give_arguments(struct type_variable *variables, const struct type *type) {
    for (size_t i = 0; variables; variables = variables->next, i++) {
        variables->is_inferred = false;
        variables->value = i < type->argument_count ? type->arguments[i] : NULL;
    }
}

/* The type as its ancestor of that signature; NULL if it has none. */
static struct error *as_ancestor(struct expr_host *host, const struct type *type, const char *signature, int depth,
                                 const struct type **out) {
    bool is_itself = type_is(type, signature);
    *out = is_itself ? type : NULL;
    if (is_itself || !type->signature || *type->signature != 'L' || depth > DEEPEST_ANCESTOR)
        return NULL;
    struct expr_class *class;
    struct type_variable *variables;
    const char *text;
    TRY(type_class(host, type, &class));
    TRY(read_declaration(host, class, &variables, &text));
    give_arguments(variables, type);
    for (size_t i = 0; i <= class->interface_count; i++) {
        struct expr_class *parent = i ? class->interfaces[i - 1] : class->super, *match = NULL;
        struct type step = *type_read(host, &text, variables);
        if (parent)
            TRY(class_find_ancestor(host, parent, signature, &match));
        if (!match)
            continue;
        step = (struct type){parent->signature, parent, step.arguments, .argument_count = step.argument_count};
        return as_ancestor(host, arena_copy(&host->arena, &step, sizeof step), signature, depth + 1, out);
    }
    return NULL;
}

struct error *variables_of_holder(struct expr_host *host, const struct type *type, struct expr_class *holder,
                                  struct type_variable **out) {
    const char *supertypes;
    TRY(read_declaration(host, holder, out, &supertypes));
    const struct type *ancestor = NULL;
    if (*out)
        TRY(as_ancestor(host, type, holder->signature, 0, &ancestor));
    give_arguments(*out, ancestor ? ancestor : &UNKNOWN_TYPE);
    return NULL;
}

/* Marker interfaces and Comparable say nothing that a user would be after. */
static bool is_telling(const struct expr_class *class) {
    static const char *const dull[] = {OBJECT_SIGNATURE,         "Ljava/lang/Record;",       "Ljava/lang/Cloneable;",
                                       "Ljava/io/Serializable;", "Ljava/util/RandomAccess;", "Ljava/lang/Comparable;"};
    for (size_t i = 0; i < COUNT_OF(dull); i++)
        if (string_equals(class->signature, dull[i]))
            return false;
    return !string_starts_with(class->signature, "Ljava/lang/constant/");
}

struct error *type_join(struct expr_host *host, const struct type *a, const struct type *b, const struct type **out) {
    bool lacks_a = !a || !a->signature, lacks_b = !b || !b->signature;
    if (lacks_a || lacks_b) {
        *out = lacks_a && b ? b : a;
        return NULL;
    }
    if (type_is(a, b->signature)) {
        bool is_vague = a->is_unknown || !a->argument_count || a->arguments[0]->is_unknown;
        *out = is_vague ? b : a;
        return NULL;
    }
    struct expr_class *first, *second, *match = NULL;
    class_vector ancestors = {0};
    TRY(type_class(host, a, &first));
    TRY(type_class(host, b, &second));
    struct error *error = class_list_ancestors(host, first, &ancestors);
    for (size_t i = 0; i < ancestors.count && !error && !match; i++)
        if (is_telling(ancestors.items[i]))
            error = class_find_ancestor(host, second, ancestors.items[i]->signature, &match);
    VECTOR_FREE(&ancestors);
    *out = type_of(host, OBJECT_SIGNATURE);
    return match && !error ? as_ancestor(host, a, match->signature, 0, out) : error;
}

static struct error *bind(struct expr_host *host, struct type_variable *variable, const struct type *actual,
                          bool is_hint) {
    if (!variable || !variable->is_inferred || type_kind(actual) == EXPR_VOID)
        return NULL;
    if (variable->value && !variable->is_hint)
        return is_hint ? NULL : type_join(host, variable->value, type_boxed(host, actual), &variable->value);
    if (!variable->value || !is_hint || type_is(variable->value, OBJECT_SIGNATURE)) {
        variable->value = type_boxed(host, actual);
        variable->is_hint = is_hint;
    }
    return NULL;
}

struct error *type_unify(struct expr_host *host, const struct type *formal, const struct type *actual, bool is_hint,
                         struct type_variable *variables) {
    if (!actual->signature || actual->variable || (actual->is_unknown && !actual->argument_count))
        return NULL;
    is_hint |= formal->is_lower_bound || actual->is_unknown;
    if (formal->variable)
        return bind(host, variable_named(variables, formal->variable), actual, is_hint);
    if (formal->element && actual->element)
        return type_unify(host, formal->element, actual->element, is_hint, variables);
    if (!formal->argument_count || *actual->signature != 'L')
        return NULL;
    const struct type *ancestor;
    TRY(as_ancestor(host, actual, formal->signature, 0, &ancestor));
    if (ancestor)
        actual = ancestor;
    else
        TRY(as_ancestor(host, formal, actual->signature, 0, &formal));
    for (size_t i = 0; formal && i < MIN_OF(formal->argument_count, actual->argument_count); i++)
        TRY(type_unify(host, formal->arguments[i], actual->arguments[i], is_hint, variables));
    return NULL;
}

struct error *variables_complete_by_bounds(struct expr_host *host, struct type_variable *variables) {
    for (struct type_variable *each = variables; each; each = each->next) {
        const struct type *value = each->value, *declared;
        if (!each->is_inferred || !each->bound || !value || value->is_unknown || !value->argument_count ||
            type_is_complete(value))
            continue;
        const char *bound = each->bound;
        struct expr_class *class;
        struct type_variable *own;
        TRY(type_class(host, value, &class));
        TRY(type_of_declaration(host, class, &own, &declared));
        TRY(type_unify(host, declared, value, false, own));
        TRY(type_unify(host, declared, type_substitute(host, type_read(host, &bound, variables), variables), true,
                       own));
        each->value = type_substitute(host, declared, own);
    }
    return NULL;
}

struct contents {
    struct expr_host *host;
    int depth;
    const struct type *keys, *values;
    struct error *error;
};

static struct error *type_by_contents(struct expr_host *host, uint64_t object, const struct type *declared, int depth,
                                      const struct type **out);

static struct error *join_object(struct contents *contents, struct expr_value value, const struct type **joined) {
    const struct type *type = NULL;
    if (value.kind == EXPR_OBJECT && value.object)
        TRY(type_by_contents(contents->host, value.object, &UNKNOWN_TYPE, contents->depth + 1, &type));
    return type_join(contents->host, *joined, type, joined);
}

static bool join_entry(void *context, const struct entry *entry) {
    struct contents *contents = context;
    contents->error = join_object(contents, entry->key, &contents->keys);
    if (!contents->error)
        contents->error = join_object(contents, entry->value, &contents->values);
    return !contents->error;
}

static const struct type *type_of_contents(const struct contents *contents, bool is_map) {
    const struct type *both[] = {contents->keys ? contents->keys : &UNKNOWN_TYPE,
                                 contents->values ? contents->values : &UNKNOWN_TYPE};
    struct type type = {is_map ? "Ljava/util/Map;" : COLLECTION_SIGNATURE, .argument_count = 1 + is_map};
    type.arguments = arena_copy(&contents->host->arena, both + !is_map, type.argument_count * sizeof *both);
    return arena_copy(&contents->host->arena, &type, sizeof type);
}

/* Collection<E> or Map<K, V> as the first entries tell it. NULL for any other object. */
static struct error *read_contents(struct expr_host *host, uint64_t object, struct expr_class *class, int depth,
                                   const struct type **out) {
    struct collection collection;
    struct contents contents = {.host = host, .depth = depth};
    *out = NULL;
    TRY(collection_open(host, object, class, &collection));
    if (!collection.layout || collection.is_of_scala)
        return NULL;
    struct error *error = collection_walk(
        host, &collection, 0, MIN_OF(collection.size, ELEMENTS_LOOKED_AT >> 2 * depth), join_entry, &contents);
    TRY(error_first(contents.error, error));
    *out = type_of_contents(&contents, collection.role == ROLE_MAP);
    return NULL;
}

bool type_is_complete(const struct type *type) {
    for (size_t i = 0; i < type->argument_count; i++)
        if (!type_is_complete(type->arguments[i]))
            return false;
    return !type->is_unknown;
}

static struct error *type_by_contents(struct expr_host *host, uint64_t object, const struct type *declared, int depth,
                                      const struct type **out) {
    struct expr_class *class;
    TRY(ASK(host, class_of, object, &class));
    if (class_is_array(class)) {
        *out = declared->element && type_is_complete(declared->element) ? declared : type_of(host, class->signature);
        return NULL;
    }
    struct type_variable *variables;
    const struct type *contents = NULL;
    TRY(type_of_declaration(host, class, &variables, out));
    if (variables && depth <= DEEPEST_CONTENTS && !(declared->argument_count && type_is_complete(declared)))
        TRY(read_contents(host, object, class, depth, &contents));
    if (contents)
        TRY(type_unify(host, *out, contents, false, variables));
    TRY(type_unify(host, *out, declared, true, variables));
    *out = type_substitute(host, *out, variables);
    return NULL;
}

static struct error *iterate_contents(struct expr_host *host, uint64_t object, const struct type **out) {
    static const char ITERATOR[] = "Ljava/util/Iterator;";
    struct contents contents = {.host = host};
    struct expr_value iterator, value;
    TRY(runtime_call(host, COLLECTION_SIGNATURE, "iterator", "()Ljava/util/Iterator;", object, NULL, 0, &iterator));
    for (int i = 0; i < ELEMENTS_ASKED_FOR && iterator.object; i++) {
        TRY(runtime_call(host, ITERATOR, "hasNext", "()Z", iterator.object, NULL, 0, &value));
        if (!value.integer)
            break;
        TRY(runtime_call(host, ITERATOR, "next", "()" OBJECT_SIGNATURE, iterator.object, NULL, 0, &value));
        TRY(join_object(&contents, value, &contents.values));
    }
    *out = type_of_contents(&contents, false);
    return NULL;
}

struct error *type_of_object(struct expr_host *host, uint64_t object, const struct type *declared, bool may_iterate,
                             const struct type **out) {
    struct expr_class *class, *collection;
    TRY(type_by_contents(host, object, declared, 0, out));
    if (!may_iterate || type_is_complete(*out))
        return NULL;
    TRY(type_class(host, *out, &class));
    TRY(class_find_ancestor(host, class, COLLECTION_SIGNATURE, &collection));
    if (!collection)
        return NULL;
    TRY(iterate_contents(host, object, &declared));
    return type_by_contents(host, object, declared, 0, out);
}
