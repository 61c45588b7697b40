/* Names of classes, as javac resolves them. */
#include "base/cstring.h"
#include "expr/evaluation.h"

#include <stdatomic.h>

/* Looking further can run a class loader, so every name first gets a look among the loaded classes. */
enum effort {
    LOADED_ONLY,
    ANY_CLASS,
};

static bool looks_like_class(const char *name) {
    return *name < 'a' || *name > 'z';
}

static struct error *find_joined(struct expr_host *host, const char *start, size_t start_length, const char *joint,
                                 const char *name, struct expr_class *from, bool loads, struct expr_class **out) {
    struct buffer signature = {0};
    buffer_printf(&signature, "%.*s%s%s;", (int)start_length, start, joint, name);
    struct error *error = loads ? NULL : ASK(host, find_class, signature.data, from, out);
    if (loads || error) {
        error_free(error);
        error = runtime_load_class(host, signature.data, from, out);
    } else if (*out) {
        runtime_link(host, *out);
    }
    buffer_free(&signature);
    return error;
}

struct error *find_member_class(struct expr_host *host, struct expr_class *outer, const char *name, bool loads,
                                struct expr_class **out) {
    *out = NULL;
    class_vector ancestors = {0};
    struct error *error = class_list_ancestors(host, outer, &ancestors);
    for (int pass = 0; pass <= loads; pass++) {
        for (size_t i = 0; i < ancestors.count && !error && !*out; i++) {
            struct expr_class *each = ancestors.items[i];
            /* The JDK's nested classes are mostly private, and so not inherited. */
            if (!i || !string_starts_with(each->signature, "Ljava/") || (each->access & EXPR_INTERFACE && !pass))
                error = find_joined(host, each->signature, strlen(each->signature) - 1, "$", name, each, pass, out);
        }
    }
    VECTOR_FREE(&ancestors);
    return error;
}

static struct error *find_in_scope(struct expr_host *host, const char *name, bool loads, struct expr_class **out) {
    struct expr_class *from = host->frame.class;
    *out = NULL;
    for (struct expr_class *scope = from; scope;) {
        TRY(find_member_class(host, scope, name, loads, out));
        if (*out)
            return NULL;
        TRY(scope_find_enclosing(host, scope, &scope));
    }
    const char *package = from ? from->signature : "L";
    TRY(find_joined(host, package, MAX_OF(path_last_part(package) - package, 1), "", name, from, loads, out));
    return *out ? NULL : find_joined(host, "L", 1, "java/lang/", name, from, loads, out);
}

static struct error *find_simple(struct expr_host *host, const char *name, enum effort effort,
                                 struct expr_class **out) {
    static const char *const usual_packages[] = {"java/util/", "java/util/concurrent/", "java/util/concurrent/atomic/",
                                                 "java/math/", "java/time/"};
    *out = NULL;
    if (effort == LOADED_ONLY)
        return find_in_scope(host, name, false, out);
    if (!looks_like_class(name))
        return NULL;
    TRY(find_in_scope(host, name, true, out));
    if (!*out)
        TRY(find_imported_class(host, name, IMPORT_TOP_LEVEL, out));
    if (!*out)
        TRY(find_imported_class(host, name, IMPORT_NESTED, out));
    for (size_t i = 0; i < COUNT_OF(usual_packages) && !*out; i++)
        TRY(find_joined(host, "L", 1, usual_packages[i], name, NULL, true, out));
    return *out ? NULL : find_imported_class(host, name, IMPORT_OF_JDK, out);
}

static void add_dotted_name(struct buffer *out, const struct node *node, char separator) {
    if (node->left) {
        add_dotted_name(out, node->left, separator);
        buffer_add_char(out, separator);
    }
    buffer_add_string(out, node->name);
}

/* The longest start of a dotted name that is a class. `node` is NULL if there is none. */
struct class_prefix {
    const struct node *node;
    struct expr_class *class;
};

static struct error *extend_prefix(struct expr_host *host, const struct node *node, bool may_be_field,
                                   struct class_prefix *prefix) {
    const struct expr_member *field = NULL;
    struct expr_class *member = NULL;
    if (may_be_field)
        TRY(class_find_field(host, prefix->class, node->name, &field));
    if (!field)
        TRY(find_member_class(host, prefix->class, node->name, looks_like_class(node->name), &member));
    if (member)
        *prefix = (struct class_prefix){node, member};
    return NULL;
}

static struct error *search_prefix(struct expr_host *host, const struct node *node, enum effort effort, bool is_type,
                                   struct class_prefix *out) {
    *out = (struct class_prefix){0};
    if (!node->left) {
        TRY(find_simple(host, node->name, effort, &out->class));
    } else {
        TRY(search_prefix(host, node->left, effort, is_type, out));
        if (out->node)
            return out->node == node->left ? extend_prefix(host, node, !is_type, out) : NULL;
        struct buffer path = {0};
        add_dotted_name(&path, node, '/');
        struct error *error = find_joined(host, "L", 1, "", buffer_string(&path), host->frame.class,
                                          effort == ANY_CLASS && looks_like_class(node->name), &out->class);
        buffer_free(&path);
        TRY(error);
    }
    out->node = out->class ? node : NULL;
    return NULL;
}

static struct class_prefix recall_prefix(const struct evaluation *evaluation, const struct node *node) {
    for (; node; node = node->left) {
        struct expr_class *class = node == evaluation->named_node
                                       ? evaluation->named_class
                                       : atomic_load_explicit(&node->pinned_class, memory_order_acquire);
        if (class)
            return (struct class_prefix){node, class};
    }
    return (struct class_prefix){0};
}

static struct error *find_prefix(struct evaluation *evaluation, const struct node *node, bool is_type,
                                 struct class_prefix *out) {
    TRY(search_prefix(evaluation->host, node, LOADED_ONLY, is_type, out));
    if (!out->node)
        TRY(search_prefix(evaluation->host, node, ANY_CLASS, is_type, out));
    evaluation->named_node = out->node;
    evaluation->named_class = out->class;
    if (evaluation->is_pinned && out->node)
        atomic_store_explicit(&((struct node *)out->node)->pinned_class, out->class, memory_order_release);
    return NULL;
}

static struct error *refuse_unknown_class(struct evaluation *evaluation, const struct node *node) {
    struct buffer name = {0};
    add_dotted_name(&name, node, '.');
    struct error *error =
        error_new(ERROR_NOT_FOUND, "no class %s %s%s", buffer_string(&name), host_words_for_loaded(evaluation->host),
                  host_can_run(evaluation->host) ? " or can be loaded; try its full name" : "");
    buffer_free(&name);
    return fail_at(evaluation, node, error);
}

struct error *resolve_qualifier(struct evaluation *evaluation, const struct node *node, struct expr_class **out) {
    *out = NULL;
    if (!node_is_dotted_name(node))
        return NULL;
    struct class_prefix prefix = recall_prefix(evaluation, node);
    if (!prefix.node) {
        const struct node *first = node, *likely_class = looks_like_class(node->name) ? node : NULL;
        while (first->left) {
            first = first->left;
            likely_class = looks_like_class(first->name) ? first : likely_class;
        }
        struct variable variable;
        TRY(scope_find_variable(evaluation, first->name, &variable));
        if (variable.binding || variable.local || variable.field)
            return NULL;
        TRY(fail_at(evaluation, first, find_prefix(evaluation, node, false, &prefix)));
        if (!prefix.node && likely_class)
            return refuse_unknown_class(evaluation, likely_class);
        if (!prefix.node)
            return fail_at(evaluation, first, refuse_unknown_name(evaluation->host, first->name, "variable"));
    }
    *out = prefix.node == node ? prefix.class : NULL;
    return NULL;
}

struct error *resolve_type(struct evaluation *evaluation, const struct node *type, const char **signature,
                           struct expr_class **element) {
    *element = NULL;
    *signature = type->name;
    if (type->left) {
        struct class_prefix prefix = recall_prefix(evaluation, type->left);
        if (prefix.node != type->left)
            TRY(fail_at(evaluation, type, find_prefix(evaluation, type->left, true, &prefix)));
        if (prefix.node != type->left)
            return refuse_unknown_class(evaluation, type->left);
        *element = prefix.class;
        *signature = prefix.class->signature;
    }
    if (type->dimensions) {
        char *array = arena_allocate(&evaluation->host->arena, type->dimensions + strlen(*signature) + 1, 1);
        memset(array, '[', type->dimensions);
        memcpy(array + type->dimensions, *signature, strlen(*signature) + 1);
        *signature = array;
    }
    return NULL;
}
