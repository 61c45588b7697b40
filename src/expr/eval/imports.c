/* Where the source does not tell, a simple name may mean any loaded class that has it, if only one does. */
#include "base/cstring.h"
#include "expr/eval/evaluation.h"

enum {
    MOST_MATCHES = 32,
    MOST_NAMED = 5,
};

struct search {
    struct expr_host *host;
    const char *name;
    enum import_kind kind;
    const char *matches[MOST_MATCHES];
    size_t count;
};

static enum import_kind kind_of(const char *signature) {
    bool is_nested = strchr(signature, '$');
    if (string_starts_with(signature, "Lsun/") || string_starts_with(signature, "Lcom/sun/") ||
        string_starts_with(signature, "Ljdk/") || (is_nested && string_starts_with(signature, "Ljava/")))
        return IMPORT_OF_JDK;
    return is_nested ? IMPORT_NESTED : IMPORT_TOP_LEVEL;
}

static bool has_name(const char *signature, const char *name) {
    size_t length = strlen(name);
    const char *simple = path_last_part(signature + 1), *dollar = strrchr(simple, '$');
    if (dollar && !strchr(name, '$'))
        simple = dollar + 1 + strspn(dollar + 1, "0123456789");
    return strncmp(simple, name, length) == 0 && simple[length] == ';';
}

static void consider(void *context, const char *signature) {
    struct search *search = context;
    if (*signature != 'L' || !has_name(signature, search->name) || kind_of(signature) != search->kind)
        return;
    for (size_t i = 0; i < search->count; i++)
        if (string_equals(search->matches[i], signature))
            return;
    if (search->count < MOST_MATCHES)
        search->matches[search->count++] = arena_copy_text(&search->host->arena, signature, strlen(signature));
}

static int compare_text(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static struct error *find_match(struct expr_host *host, const char *signature, struct expr_class **out) {
    struct expr_class *from = host->frame.class;
    TRY(ASK(host, find_class, signature, from, out));
    /* In the frame's own package, it is another loader's copy of a class that the frame's has yet to load. */
    bool is_copy = host->is_passive && from && share_package(&(struct expr_class){.signature = signature}, from);
    if (!*out && from && !is_copy)
        TRY(ASK(host, find_class, signature, NULL, out));
    if (*out)
        runtime_link(host, *out);
    return NULL;
}

static struct error *keep_those_with_member(struct search *search, const char *member) {
    size_t kept = 0;
    for (size_t i = 0; i < search->count; i++) {
        struct expr_class *class, *nested = NULL;
        const struct expr_member *field = NULL;
        TRY(find_match(search->host, search->matches[i], &class));
        if (!class || !runtime_link(search->host, class))
            continue;
        TRY(class_find_field(search->host, class, member, &field));
        if (!field)
            TRY(find_member_class(search->host, class, member, false, &nested));
        if (field || nested)
            search->matches[kept++] = search->matches[i];
    }
    search->count = kept;
    return NULL;
}

struct error *find_imported_class(struct expr_host *host, const char *name, const char *member, enum import_kind kind,
                                  struct expr_class **out) {
    struct search search = {.host = host, .name = name, .kind = kind};
    *out = NULL;
    TRY(ASK(host, each_class, consider, &search));
    if (member)
        TRY(keep_those_with_member(&search, member));
    if (search.count == 1)
        return find_match(host, search.matches[0], out);
    if (!search.count)
        return NULL;
    qsort(search.matches, search.count, sizeof *search.matches, compare_text);
    struct buffer names = {0};
    for (size_t i = 0; i < MIN_OF(search.count, (size_t)MOST_NAMED); i++)
        buffer_printf(&names, "%s%s", i ? ", " : "", signature_name(&host->arena, search.matches[i]));
    struct error *error = error_new(host->is_at_hit ? ERROR_USAGE : ERROR_FAILED,
                                    "several classes are named %s; write one in full: %s", name, buffer_string(&names));
    buffer_free(&names);
    return error;
}

struct error *refuse_if_of_same_name(struct expr_host *host, struct expr_value value, const char *name,
                                     const struct expr_class *guess) {
    if (value.kind != EXPR_OBJECT || !value.object || (host->frame.class && share_package(guess, host->frame.class)))
        return NULL;
    struct expr_class *class;
    class_vector ancestors = {0};
    TRY(ASK(host, class_of, value.object, &class));
    struct error *error = class_list_ancestors(host, class, &ancestors);
    VECTOR_EACH (each, &ancestors) {
        const char *signature = (*each)->signature;
        if (!error && has_name(signature, name) && kind_of(signature) != IMPORT_OF_JDK &&
            !string_equals(signature, guess->signature) && !find_named_import(host, name))
            error = error_new(ERROR_FAILED, "several classes are named %s; write one in full: %s, %s", name,
                              class_name(host, guess), class_name(host, *each));
    }
    VECTOR_FREE(&ancestors);
    return error;
}
