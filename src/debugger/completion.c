/* Completing expressions, and the targets of breakpoints. */
#include "base/cstring.h"
#include "debugger/points.h"

typedef VECTOR(const char *) name_list;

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
    error_free(host_enter(debugger, frame, false, NULL));
    struct expr_completion completion = expr_complete(&debugger->host, text);
    *start = completion.start;
    name_list names = {0};
    for (size_t i = 0; i < completion.count; i++)
        VECTOR_PUSH(&names, arena_printf(arena, "%s", completion.candidates[i].name));
    return finish(&names, arena);
}

static void add_members(struct debugger *debugger, struct class *class, const char *owner, const char *prefix,
                        bool wants_fields, struct arena *arena, name_list *names) {
    error_free(wants_fields ? class_load_shape(debugger, class) : class_load_methods(debugger, class));
    const struct expr_member *members = wants_fields ? class->base.fields : class->base.methods;
    for (size_t i = 0; i < (wants_fields ? class->base.field_count : class->base.method_count); i++) {
        const char *name = string_equals(members[i].name, "<init>") ? "new" : members[i].name;
        if (string_starts_with(name, prefix) && (*prefix || !strpbrk(name, "<$")))
            VECTOR_PUSH(names, arena_printf(arena, "%s.%s", owner, name));
    }
}

struct debugger_names debugger_complete_target(struct debugger *debugger, const char *prefix, bool wants_fields,
                                               struct arena *arena) {
    session_enter(debugger);
    class_list classes = {0};
    error_free(classes_loaded(debugger, &classes));
    const char *dot = strrchr(prefix, '.');
    const char *owner = dot ? arena_copy_text(arena, prefix, dot - prefix) : NULL;
    name_list names = {0};
    VECTOR_EACH (class, &classes) {
        const char *name = (*class)->name, *last_dot = strrchr(name, '.');
        if (strstr(name, "$$Lambda") || strchr(name, '/'))
            continue;
        if (string_starts_with(name, prefix)) {
            /* A package at a time. */
            size_t length = strlen(prefix) + strcspn(name + strlen(prefix), ".");
            VECTOR_PUSH(&names, arena_copy_text(arena, name, length + (name[length] == '.')));
        } else if (last_dot && string_starts_with(last_dot + 1, prefix)) {
            VECTOR_PUSH(&names, last_dot + 1);
        }
        if (owner && *owner && class_name_matches(owner, name))
            add_members(debugger, *class, owner, dot + 1, wants_fields, arena, &names);
    }
    VECTOR_FREE(&classes);
    return finish(&names, arena);
}
