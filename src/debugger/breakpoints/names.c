#include "debugger/breakpoints/names.h"

#include "base/cstring.h"
#include "debugger/program/class_names.h"
#include "debugger/program/class_search.h"
#include "debugger/program/source_maps.h"

/* Other languages put the code of an object, a trait, an interface or a file into a class with such an ending. */
static const char *const COMPANION_ENDINGS[] = {"$",         "$class", "$Companion", "$DefaultImpls", "$Trait$Helper",
                                                "$package$", "Kt"};

static bool path_ends_with(const char *path, const char *end) {
    return string_ends_with(path, end) && (string_equals(path, end) || path[strlen(path) - strlen(end) - 1] == '/');
}

bool point_names_source(const struct point *point, const char *source_name) {
    const char *target = point->shown.spec.target;
    if (!source_name || *target != '/')
        return source_name && path_ends_with(source_name, target);
    /* A page goes by its path in the application, and many are called index.jsp. */
    return strstr(path_last_part(target), ".jsp") ? string_equals(target + 1, source_name)
                                                  : path_ends_with(target, source_name);
}

const char *point_simple_name(struct point *point) {
    const char *name = point->class_name ? point->class_name : path_last_part(point->shown.spec.target);
    const char *dot = strrchr(name, '.');
    if (point->class_name)
        return dot ? dot + 1 : name;
    return arena_copy_text(&point->arena, name, dot ? (size_t)(dot - name) : strlen(name));
}

static bool is_internal(const char *name) {
    return string_starts_with(name, "jdk.") || string_starts_with(name, "sun.") || string_starts_with(name, "com.sun.");
}

/* Item or Node should not stop in the JDK's insides. Those need their packages, or the class around them. */
static bool needs_fuller_name(const struct point *point, const char *name) {
    if (!point->class_name)
        return is_internal(name) && !strchr(point->shown.spec.target, '/');
    size_t left_out = strlen(name) - MIN_OF(strlen(point->class_name), strlen(name));
    if (string_starts_with(name, "java.") || string_starts_with(name, "javax."))
        return memchr(name, '$', left_out);
    return left_out && is_internal(name);
}

/* Kotlin keeps a companion object that has a name in a static field of that name. */
static struct error *is_named_companion(struct debugger *debugger, const struct point *point, struct class *class,
                                        bool *is) {
    struct arena *arena = &debugger->state.arena;
    const char *own = strrchr(class->name, '$'), *signature = class->base.signature;
    if (!own || !class_name_matches(point->class_name, arena_copy_text(arena, class->name, own - class->name)))
        return NULL;
    struct class *outer = NULL;
    const struct expr_member *field = NULL;
    TRY(class_load_source_name(debugger, class));
    if (class_is_written_in(class, ".kt"))
        TRY(class_named(debugger, arena_printf(arena, "%.*s;", (int)(strrchr(signature, '$') - signature), signature),
                        class, &outer));
    TRY(class_field(debugger, outer, own + 1, &field));
    *is = field && (field->access & ACC_STATIC) && string_equals(field->signature, signature);
    return NULL;
}

static struct error *is_companion(struct debugger *debugger, const struct point *point, struct class *class, bool *is) {
    const char *name = class->name;
    /* A companion's constructor makes no object of its namesake. */
    if (point->shown.spec.kind == BREAKPOINT_EXCEPTION || string_equals_or_null(point->member, "new"))
        return NULL;
    for (size_t i = 0; i < COUNT_OF(COMPANION_ENDINGS); i++) {
        if (string_ends_with(name, COMPANION_ENDINGS[i]) &&
            class_name_matches(point->class_name, arena_copy_text(&debugger->state.arena, name,
                                                                  strlen(name) - strlen(COMPANION_ENDINGS[i])))) {
            TRY(class_load_source_name(debugger, class));
            *is = !class_is_written_in(class, ".java");
            return NULL;
        }
    }
    return point->member ? is_named_companion(debugger, point, class, is) : NULL;
}

/* Any class may have code from another language's file, by way of its source map. */
static bool may_be_mapped(const struct point *point) {
    return !string_ends_with(point->shown.spec.target, ".java");
}

/* As far as the class's name tells. */
static bool may_have_source(const struct point *point, const struct class *class) {
    const char *target = point->shown.spec.target;
    size_t folder = path_last_part(target) - target;
    const char *signature = class->base.signature, *own_name = path_last_part(signature);
    if (strstr(class->name, "$$Lambda"))
        return false;
    if (may_be_mapped(point))
        return !string_starts_with(class->name, "java.") && !string_starts_with(class->name, "jdk.");
    return !folder || *target == '/' ||
           ((size_t)(own_name - signature) >= folder && strncmp(own_name - folder, target, folder) == 0);
}

void ask_whether_named(struct debugger *debugger, const struct point *point, const struct class *class) {
    if (point->shown.spec.kind != BREAKPOINT_FILE_LINE || !may_have_source(point, class))
        return;
    ask_class_source_name(debugger, class);
    if (may_be_mapped(point))
        ask_source_map(debugger, class);
}

static struct error *has_source(struct debugger *debugger, const struct point *point, struct class *class, bool *has) {
    *has = false;
    if (!may_have_source(point, class))
        return NULL;
    TRY(may_be_mapped(point) ? class_load_source_map(debugger, class) : class_load_source_name(debugger, class));
    *has = point_names_source(point, class->source_name);
    if (may_be_mapped(point) && class->source_map)
        VECTOR_EACH (file, &class->source_map->files)
            *has |= point_names_source(point, file->path);
    return NULL;
}

static bool is_namesake(const struct point *point, const struct class *class) {
    const char *own = path_last_part(class->base.signature + 1), *given = point->class_name;
    size_t length = strlen(own) - 1;
    if (!given) {
        given = path_last_part(point->shown.spec.target);
        return strncmp(given, own, length) == 0 && given[length] == '.';
    }
    const char *dot = strrchr(given, '.');
    return dot && strlen(dot + 1) == length && strncmp(dot + 1, own, length) == 0;
}

static void explain(struct point *point, const struct class *class, const char *reason) {
    if (point->seen.count)
        return;
    point->shown.problem = arena_printf(&point->arena, "%s is loaded, but %s", class->name, reason);
    point->shown.awaits_class = true;
}

static struct error *explain_namesake(struct debugger *debugger, struct point *point, struct class *class) {
    if (point->class_name) {
        explain(point, class, "is in another package");
        return NULL;
    }
    /* Nobody mistakes the JDK's Util for Util.scala. */
    if (may_be_mapped(point) && (is_internal(class->name) || string_starts_with(class->name, "java.")))
        return NULL;
    TRY(class_load_source_name(debugger, class));
    explain(point, class,
            class->source_name ? arena_printf(&debugger->state.arena, "its source is %s", class->source_name)
                               : "does not name its source file; compile it with -g");
    return NULL;
}

struct error *point_names_class(struct debugger *debugger, struct point *point, struct class *class, bool *names) {
    enum breakpoint_kind kind = point->shown.spec.kind;
    if (kind == BREAKPOINT_FILE_LINE)
        TRY(has_source(debugger, point, class, names));
    else
        *names = !strstr(class->name, "$$Lambda") && class_name_matches(point->class_name, class->name);
    if (kind != BREAKPOINT_FILE_LINE && !*names)
        TRY(is_companion(debugger, point, class, names));
    bool is_hidden = false;
    /* Libraries such as JNA have packages like the JDK's own. */
    if (*names && needs_fuller_name(point, class->name))
        TRY(class_is_of_jdk(debugger, class, &is_hidden));
    if (is_hidden)
        explain(point, class,
                point->class_name ? "a class inside the JDK needs its whole name"
                                  : "a file inside the JDK needs its package's folders");
    else if (!*names && is_namesake(point, class))
        TRY(explain_namesake(debugger, point, class));
    *names = (*names && !is_hidden) || (kind == BREAKPOINT_CLASS_LINE && !strstr(class->name, "$$Lambda") &&
                                        class_name_is_nested_in(point->class_name, class->name));
    return NULL;
}

int point_line_of(const struct point *point, const struct class *class, const struct line_start *start) {
    if (point->shown.spec.kind == BREAKPOINT_CLASS_LINE && start->is_inlined)
        return string_equals_or_null(start->source_name, class->source_name) ? start->line : 0;
    if (point->shown.spec.kind == BREAKPOINT_CLASS_LINE)
        return start->java_line;
    if (point_names_source(point, start->source_name))
        return start->line;
    return !start->is_inlined && point_names_source(point, class->source_name) ? start->java_line : 0;
}
