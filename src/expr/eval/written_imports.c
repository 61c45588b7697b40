/* Names that the imports of the frame's source file explain. */
#include "base/cstring.h"
#include "expr/eval/evaluation.h"
#include "expr/types/overloads.h"

static struct expr_imports imports_of(struct expr_host *host) {
    return host->ops->list_imports && host->frame.class ? host->ops->list_imports(host) : (struct expr_imports){0};
}

/* A dot may end a package or a class. By custom only the name of a class starts with a capital. */
static struct error *load_dotted(struct expr_host *host, const char *holder, const char *member,
                                 struct expr_class **out) {
    char *signature = arena_printf(&host->arena, "L%s%s%s;", holder, member ? "." : "", member ? member : "");
    bool is_in_class = false;
    for (char *part = signature + 1, *dot; (dot = strchr(part, '.')); part = dot + 1) {
        is_in_class |= *part >= 'A' && *part <= 'Z';
        *dot = is_in_class ? '$' : '/';
    }
    return runtime_load_class(host, signature, host->frame.class, out);
}

struct error *find_class_by_named_import(struct expr_host *host, const char *name, bool *is_named,
                                         struct expr_class **out) {
    struct expr_imports imports = imports_of(host);
    *out = NULL;
    for (const struct expr_import *each = imports.items; imports.count && !*out; each++, imports.count--) {
        if (!each->member || !string_equals(each->name, name))
            continue;
        TRY(load_dotted(host, each->holder, each->member, out));
        *is_named = *out || !each->is_static;
    }
    return NULL;
}

const struct expr_import *find_named_import(struct expr_host *host, const char *name) {
    struct expr_imports imports = imports_of(host);
    for (size_t i = 0; i < imports.count; i++)
        if (imports.items[i].member && string_equals(imports.items[i].name, name))
            return &imports.items[i];
    return NULL;
}

struct error *find_class_by_open_import(struct expr_host *host, const char *name, struct expr_class **out) {
    struct expr_imports imports = imports_of(host);
    *out = NULL;
    for (size_t i = 0; i < imports.count && !*out; i++) {
        if (!imports.items[i].member)
            TRY(load_dotted(host, imports.items[i].holder, name, out));
        if (*out && runtime_link(host, *out) && !((*out)->access & ACC_PUBLIC))
            *out = NULL;
    }
    return NULL;
}

static struct error *find_static(struct expr_host *host, struct expr_class *class, const char *name, bool is_method,
                                 const struct expr_member **out) {
    member_vector members = {0};
    const struct expr_member *field = NULL;
    struct error *error =
        is_method ? overloads_list(host, class, name, &members) : class_find_field(host, class, name, &field);
    if (field)
        VECTOR_PUSH(&members, field);
    VECTOR_EACH (member, &members)
        if ((*member)->access & ACC_STATIC && !((*member)->access & ACC_PRIVATE))
            *out = *member;
    VECTOR_FREE(&members);
    return error;
}

/* One that is imported by its name comes before any that a * gives. */
static struct error *find_member(struct expr_host *host, const char *name, bool is_method, struct expr_class **holder,
                                 const struct expr_member **out) {
    struct expr_imports imports = imports_of(host);
    *out = NULL;
    for (size_t i = 0; i < 2 * imports.count && !*out; i++) {
        const struct expr_import *each = &imports.items[i < imports.count ? i : i - imports.count];
        if (!each->is_static || !string_equals_or_null(each->member, i < imports.count ? name : NULL))
            continue;
        TRY(load_dotted(host, each->holder, NULL, holder));
        if (*holder && runtime_link(host, *holder))
            TRY(find_static(host, *holder, name, is_method, out));
    }
    *holder = *out ? *holder : NULL;
    return NULL;
}

struct error *find_imported_field(struct expr_host *host, const char *name, const struct expr_member **out) {
    return find_member(host, name, false, &(struct expr_class *){0}, out);
}

struct error *find_imported_method(struct expr_host *host, const char *name, struct expr_class **holder) {
    return find_member(host, name, true, holder, &(const struct expr_member *){0});
}
