/* Names of classes, as javac resolves them. */
#include "base/cstring.h"
#include "base/map.h"
#include "expr/eval/evaluation.h"
#include "expr/eval/prepared_counts.h"

#include <stdatomic.h>

/* Looking further can run a class loader, so every name first gets a look among the loaded classes. */
enum reach {
    LOADED_ONLY,
    ANY_CLASS,
};

static bool looks_like_class(const char *name) {
    return *name < 'a' || *name > 'z';
}

/* And not like a constant. */
static bool is_named_like_class(const char *name) {
    return looks_like_class(name) && strpbrk(name, "abcdefghijklmnopqrstuvwxyz");
}

static struct error *find_joined(struct expr_host *host, const char *start, size_t start_length, const char *joint,
                                 const char *name, struct expr_class *from, bool loads, struct expr_class **out) {
    struct buffer signature = {0};
    buffer_printf(&signature, "%.*s%s%s;", (int)start_length, start, joint, name);
    struct error *error = loads ? NULL : ASK(host, find_class, signature.data, from, out);
    if (loads || error) {
        error_free(error); /* It comes again, unless the loader can tell which class is meant. */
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
            if (!i || !string_starts_with(each->signature, "Ljava/") || (each->access & ACC_INTERFACE && !pass))
                error = find_joined(host, each->signature, strlen(each->signature) - 1, "$", name, each, pass, out);
        }
    }
    VECTOR_FREE(&ancestors);
    return error;
}

static struct error *find_in_scope(struct expr_host *host, const char *name, bool loads, bool *is_imported,
                                   struct expr_class **out) {
    struct expr_class *from = host->frame.class;
    *out = NULL;
    for (struct expr_class *scope = from; scope;) {
        TRY(find_member_class(host, scope, name, loads, out));
        if (*out)
            return NULL;
        TRY(scope_find_enclosing(host, scope, &scope));
    }
    TRY(find_class_by_named_import(host, name, is_imported, out));
    if (*is_imported)
        return NULL;
    const char *package = from ? from->signature : "L";
    TRY(find_joined(host, package, MAX_OF(path_last_part(package) - package, 1), "", name, from, loads, out));
    return *out ? NULL : find_joined(host, "L", 1, "java/lang/", name, from, loads, out);
}

static struct error *find_simple(struct expr_host *host, const char *name, const char *member, enum reach reach,
                                 struct expr_class **out) {
    static const char *const usual_packages[] = {
        "java/util/",          "java/util/concurrent/", "java/util/concurrent/atomic/",
        "java/util/function/", "java/util/stream/",     "java/math/",
        "java/time/"};
    *out = NULL;
    bool is_imported = false;
    if (reach == LOADED_ONLY)
        return find_in_scope(host, name, false, &is_imported, out);
    if (!looks_like_class(name))
        return NULL;
    TRY(find_in_scope(host, name, true, &is_imported, out));
    if (is_imported)
        return NULL;
    if (!*out)
        TRY(find_class_by_open_import(host, name, out));
    /* The class that is meant may not be loaded yet, so a namesake must have more than the name. */
    member = host->is_passive ? member : NULL;
    if (!*out)
        TRY(find_imported_class(host, name, member, IMPORT_TOP_LEVEL, out));
    if (!*out)
        TRY(find_imported_class(host, name, member, IMPORT_NESTED, out));
    for (size_t i = 0; i < COUNT_OF(usual_packages) && !*out; i++)
        TRY(find_joined(host, "L", 1, usual_packages[i], name, NULL, true, out));
    return *out ? NULL : find_imported_class(host, name, member, IMPORT_OF_JDK, out);
}

static void add_dotted_name(struct buffer *out, const struct node *node, char separator) {
    if (node->left) {
        add_dotted_name(out, node->left, separator);
        buffer_add_char(out, separator);
    }
    buffer_add_string(out, node->name);
}

const char *node_dotted_name(struct arena *arena, const struct node *node) {
    struct buffer name = {0};
    add_dotted_name(&name, node, '.');
    const char *copy = arena_copy_text(arena, name.data, name.length);
    buffer_free(&name);
    return copy;
}

static const struct node *first_name(const struct node *node) {
    while (node->left)
        node = node->left;
    return node;
}

/* The longest start of a dotted name that is a class. `node` is NULL if there is none. */
struct class_prefix {
    const struct node *node;
    struct expr_class *class;
    const char *lacks_next; /* The name after it, if that is neither a field nor a nested class. */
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
        *prefix = (struct class_prefix){.node = node, .class = member};
    prefix->lacks_next = field || member ? NULL : node->name;
    return NULL;
}

static struct error *search_prefix(struct expr_host *host, const struct node *node, const char *member,
                                   enum reach reach, bool is_type, struct class_prefix *out) {
    *out = (struct class_prefix){0};
    if (!node->left) {
        TRY(find_simple(host, node->name, member, reach, &out->class));
    } else {
        TRY(search_prefix(host, node->left, is_type ? NULL : node->name, reach, is_type, out));
        if (out->node)
            return out->node == node->left ? extend_prefix(host, node, !is_type, out) : NULL;
        struct buffer path = {0};
        add_dotted_name(&path, node, '/');
        struct error *error = find_joined(host, "L", 1, "", buffer_string(&path), host->frame.class,
                                          reach == ANY_CLASS && looks_like_class(node->name), &out->class);
        buffer_free(&path);
        TRY(error);
    }
    out->node = out->class ? node : NULL;
    return NULL;
}

/* It changes when a class is prepared that the name could mean. 0 where that cannot be told. */
static uint64_t stamp_of(struct expr_host *host, const struct node *node) {
    struct expr_prepared_counts *prepared_counts =
        host->is_at_hit && host->ops->prepared_counts ? host->ops->prepared_counts(host) : NULL;
    uint64_t count = 0;
    for (; prepared_counts && node; node = node->left)
        count += expr_prepared_counts_get(prepared_counts, node->name);
    return prepared_counts ? (hash_word((uintptr_t)host->frame.class) + 2 * count) | 1 : 0;
}

static struct class_prefix recall_prefix(const struct evaluation *evaluation, const struct node *node) {
    for (; node; node = node->left) {
        if (node == evaluation->named_node)
            return (struct class_prefix){.node = node, .class = evaluation->named_class};
        uint64_t guessed_at = node->guessed_at;
        struct expr_class *class = atomic_load_explicit(&node->pinned_class, memory_order_acquire);
        if (class && (!guessed_at || guessed_at == stamp_of(evaluation->host, node)))
            return (struct class_prefix){.node = node, .class = class};
    }
    return (struct class_prefix){0};
}

static struct error *guess_prefix(struct evaluation *evaluation, const struct node *node, const char *member,
                                  bool is_type, uint64_t stamp, struct class_prefix *out) {
    struct error *error =
        stamp && node->confused_at == stamp
            ? error_new(ERROR_USAGE, "several classes are named %s; write one in full", first_name(node)->name)
            : search_prefix(evaluation->host, node, member, ANY_CLASS, is_type, out);
    if (error && error->kind == ERROR_USAGE) {
        ((struct node *)node)->confused_at = stamp;
        evaluation->ambiguous_class = node;
    }
    return error;
}

/* A search takes milliseconds, so at hits one that has failed is not made again until it may succeed. */
static struct error *find_prefix(struct evaluation *evaluation, const struct node *node, const char *member,
                                 bool is_type, struct class_prefix *out) {
    struct expr_host *host = evaluation->host;
    uint64_t stamp = stamp_of(host, node), first_stamp = stamp_of(host, first_name(node));
    *out = (struct class_prefix){0};
    if (stamp && node->missed_at == stamp)
        return NULL;
    if (!stamp || node->confused_at != stamp)
        TRY(search_prefix(host, node, member, LOADED_ONLY, is_type, out));
    bool is_guess = !out->node;
    if (is_guess)
        TRY(guess_prefix(evaluation, node, member, is_type, stamp, out));
    if (host->is_at_hit && out->lacks_next && (is_type || is_named_like_class(out->lacks_next)))
        *out = (struct class_prefix){0};
    evaluation->named_node = out->node;
    evaluation->named_class = out->class;
    if (!out->node) {
        bool may_load = false;
        if (stamp)
            TRY(runtime_may_load(host, &may_load));
        if (may_load || host->is_passive)
            ((struct node *)node)->missed_at = stamp;
    } else if (evaluation->is_pinned && !out->lacks_next) {
        struct node *pinned = (struct node *)out->node;
        atomic_store_explicit(&pinned->pinned_class, out->class, memory_order_release);
        /* A nearer class of that name may be loaded later. */
        pinned->guessed_at = is_guess && !pinned->left ? first_stamp : 0;
    }
    return NULL;
}

static struct error *refuse_unknown_class(struct evaluation *evaluation, const struct node *node, const char *member) {
    struct expr_host *host = evaluation->host;
    const char *name = node_dotted_name(&host->arena, node), *why_not;
    TRY(runtime_why_not_load(host, &why_not));
    evaluation->missing_class = node;
    if (host->is_passive && member && !node->left)
        name = arena_printf(&host->arena, "%s with a field %s", name, member);
    return fail_at(evaluation, node,
                   error_new(ERROR_NOT_FOUND, "no class %s %s%s%s", name, host_phrase_for_loaded(host),
                             why_not              ? ", and "
                             : host_can_run(host) ? " or can be loaded; try its full name"
                                                  : "",
                             why_not ? why_not : ""));
}

static struct error *resolve_before(struct evaluation *evaluation, const struct node *node, const char *member,
                                    struct expr_class **out) {
    *out = NULL;
    if (!node_is_dotted_name(node))
        return NULL;
    struct class_prefix prefix = recall_prefix(evaluation, node);
    if (!prefix.node) {
        const struct node *first = first_name(node), *likely_class = NULL;
        struct variable variable;
        TRY(scope_find_variable(evaluation, first->name, &variable));
        if (variable.binding || variable.local || variable.field)
            return NULL;
        /* At a hit, what is missing may be a nested class of one that is there. */
        for (const struct node *each = node; each; each = each->left) {
            bool keeps_nested = evaluation->host->is_at_hit && likely_class && is_named_like_class(likely_class->name);
            likely_class = looks_like_class(each->name) && !keeps_nested ? each : likely_class;
        }
        TRY(fail_at(evaluation, first, find_prefix(evaluation, node, member, false, &prefix)));
        if (!prefix.node && likely_class)
            return refuse_unknown_class(evaluation, likely_class, likely_class == node ? member : NULL);
        if (!prefix.node)
            return fail_at(evaluation, first, refuse_unknown_name(evaluation->host, first->name, "variable"));
    }
    *out = prefix.node == node ? prefix.class : NULL;
    return NULL;
}

struct error *resolve_qualifier(struct evaluation *evaluation, const struct node *node, struct expr_class **out) {
    return resolve_before(evaluation, node, NULL, out);
}

struct error *resolve_holder(struct evaluation *evaluation, const struct node *field, struct expr_class **out) {
    return resolve_before(evaluation, field->left, field->name, out);
}

struct error *resolve_type(struct evaluation *evaluation, const struct node *type, const char **signature,
                           struct expr_class **element) {
    *element = NULL;
    *signature = type->name;
    if (type->left) {
        struct class_prefix prefix = recall_prefix(evaluation, type->left);
        if (prefix.node != type->left)
            TRY(fail_at(evaluation, type, find_prefix(evaluation, type->left, NULL, true, &prefix)));
        if (prefix.node != type->left)
            return refuse_unknown_class(evaluation, type->left, NULL);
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
