/* Completing expressions, and the targets of breakpoints. */
#include "base/cstring.h"
#include "debugger/breakpoints.h"
#include "debugger/host/enclosing.h"
#include "debugger/host/host.h"
#include "debugger/program/class_names.h"
#include "debugger/program/class_path.h"
#include "debugger/program/class_search.h"
#include "debugger/session/session.h"
#include "expr/expr.h"

static int compare_names(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* Sorts, drops repeats, and frees the list. */
static struct debugger_names finish(name_list *list, struct arena *arena) {
    VECTOR_SORT(list, compare_names);
    struct debugger_names names = {arena_allocate(arena, list->count, sizeof *names.items), 0};
    VECTOR_EACH (name, list) {
        if (!names.count || !string_equals(names.items[names.count - 1], *name))
            names.items[names.count++] = *name;
    }
    VECTOR_FREE(list);
    return names;
}

struct debugger_names debugger_complete(struct debugger *debugger, struct debugger_frame frame, const char *text,
                                        struct arena *arena, size_t *start) {
    session_enter(debugger);
    error_free(host_enter(debugger, frame, false, NULL)); /* Without a frame, classes are still offered. */
    error_free(host_add_enclosing(debugger));             /* Likewise. */
    struct expr_completion completion = expr_complete(&debugger->host, text);
    *start = completion.start;
    name_list names = {0};
    for (size_t i = 0; i < completion.count; i++)
        VECTOR_PUSH(&names, arena_printf(arena, "%s", completion.candidates[i].name));
    return finish(&names, arena);
}

struct target_search {
    const char *prefix;
    const char *owner; /* What comes before the last dot, or NULL. */
    struct arena *arena;
    name_list names;
};

/* Returns whether the prefix is of a member of this class. */
static bool add_class(struct target_search *search, const char *name) {
    const char *last_dot = strrchr(name, '.');
    size_t typed = strlen(search->prefix);
    if (strstr(name, "$$Lambda") || strchr(name, '/'))
        return false;
    if (string_starts_with(name, search->prefix)) {
        /* A package at a time. */
        size_t length = typed + strcspn(name + typed, ".");
        VECTOR_PUSH(&search->names, arena_copy_text(search->arena, name, length + (name[length] == '.')));
    } else if (last_dot && string_starts_with(last_dot + 1, search->prefix)) {
        VECTOR_PUSH(&search->names, last_dot + 1);
    }
    return search->owner && class_name_matches(search->owner, name);
}

static void add_member(struct target_search *search, const char *name) {
    const char *typed = search->prefix + strlen(search->owner) + 1;
    name = string_equals(name, "<init>") ? "new" : name;
    if (string_starts_with(name, typed) && (*typed || !strpbrk(name, "<$")))
        VECTOR_PUSH(&search->names, arena_printf(search->arena, "%s.%s", search->owner, name));
}

static void search_loaded(struct debugger *debugger, struct target_search *search, bool wants_fields) {
    class_list classes = {0};
    error_free(classes_loaded(debugger, &classes)); /* What cannot be read is not offered. */
    VECTOR_EACH (class, &classes) {
        if (!add_class(search, (*class)->name))
            continue;
        /* Nor are the members of a class that has been unloaded. */
        error_free(wants_fields ? class_load_shape(debugger, *class) : class_load_methods(debugger, *class));
        const struct expr_class *base = &(*class)->base;
        for (size_t i = 0; i < (wants_fields ? base->field_count : base->method_count); i++)
            add_member(search, (wants_fields ? base->fields : base->methods)[i].name);
    }
    VECTOR_FREE(&classes);
}

struct debugger_names debugger_complete_target(struct debugger *debugger, const char *prefix, bool wants_fields,
                                               struct arena *arena) {
    session_enter(debugger);
    const char *dot = strrchr(prefix, '.');
    struct target_search search = {
        prefix, dot && dot > prefix ? arena_copy_text(arena, prefix, dot - prefix) : NULL, arena, {0}};
    search_loaded(debugger, &search, wants_fields);
    name_list members = {0};
    const struct class_path *class_path = class_path_of(debugger);
    VECTOR_EACH (class, &class_path->classes) {
        if (add_class(&search, class->name))
            class_path_members(class, wants_fields, arena, &members);
    }
    VECTOR_EACH (member, &members)
        add_member(&search, *member);
    VECTOR_FREE(&members);
    return finish(&search.names, arena);
}
