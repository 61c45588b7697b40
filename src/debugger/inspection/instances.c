/* The live objects of a class and of its subclasses. */
#include "debugger/program/instances.h"
#include "debugger/host/host.h"
#include "debugger/host/variables.h"
#include "debugger/inspection/variables.h"
#include "debugger/program/class_search.h"
#include "debugger/session/session.h"
#include "expr/types/runtime.h"

#include <inttypes.h>

/* Gives NULL for what is no name of a class. */
static struct error *find_class(struct debugger *debugger, const char *name, struct expr_class **out) {
    struct expr_host *host = &debugger->host;
    struct expr_value mirror;
    struct error *error = expr_run(host, arena_printf(&host->arena, "%s.class", name), &mirror, NULL);
    *out = NULL;
    if (error && error->kind != ERROR_USAGE)
        return error;
    if (!error && mirror.kind == EXPR_OBJECT && !primitive_named(name))
        TRY(host->ops->mirrored_class(host, mirror.object, out));
    error_free(error); /* It would speak of an expression that the user has not written. */
    return NULL;
}

/* Its namesakes in other loaders count too. */
static struct error *list_subclasses(struct debugger *debugger, struct expr_class *class, class_list *out) {
    if (class_is_array(class) || class->access & ACC_FINAL)
        return classes_named(debugger, class->signature, out);
    TRY(classes_loaded(debugger, out));
    VECTOR_EACH (each, out)
        ask_class_shape(debugger, *each);
    size_t kept = 0;
    VECTOR_EACH (each, out) {
        struct expr_class *match = NULL;
        struct error *error = class_find_ancestor(&debugger->host, &(*each)->base, class->signature, &match);
        if (error && (debugger->wire.failure || debugger->wire.is_stalled))
            return error;
        error_free(error); /* It has been unloaded, so it has no objects. */
        if (match && !((*each)->base.access & (ACC_ABSTRACT | ACC_INTERFACE)))
            out->items[kept++] = *each;
    }
    out->count = kept;
    return NULL;
}

/* The array lets a stream go through them. */
static void note_as_result(struct debugger *debugger, struct expr_class *class, const value_list *objects) {
    struct expr_host *host = &debugger->host;
    const char *signatures[] = {arena_printf(&host->arena, "[%s", class->signature), "[" OBJECT_SIGNATURE};
    struct expr_value array = {.kind = EXPR_VOID};
    for (size_t i = 0; i < COUNT_OF(signatures) && array.kind == EXPR_VOID && host->ops->new_array; i++) {
        struct error *error =
            runtime_new_array(host, signatures[i], class, objects->items, (int32_t)objects->count, &array);
        array.kind = (char)(error ? EXPR_VOID : EXPR_OBJECT);
        error_free(error); /* The list is of use without it. */
    }
    variables_note(debugger, LAST_RESULT, array);
}

struct error *debugger_instances(struct debugger *debugger, struct debugger_frame frame, const char *class_name,
                                 size_t most, struct arena *arena, struct debugger_variables *variables) {
    *variables = (struct debugger_variables){0};
    session_enter(debugger);
    if (!debugger->holds_jvm)
        return error_new(ERROR_FAILED, "objects come and go while the program runs; stop it first");
    struct expr_class *class;
    class_list classes = {0};
    value_list objects = {0};
    TRY(host_enter(debugger, frame, true, NULL));
    TRY(find_class(debugger, class_name, &class));
    if (!class)
        return error_new(ERROR_USAGE, "`%s` is no class; give a name such as Order or shop.Order", class_name);
    struct error *error = list_subclasses(debugger, class, &classes);
    if (!error)
        error = instances_of_classes(debugger, &classes, MIN_OF(most, (size_t)INT32_MAX), &objects,
                                     &variables->total_elements);
    variables->items = arena_allocate(arena, objects.count, sizeof *variables->items);
    VECTOR_EACH (object, &objects) {
        const char *name =
            arena_printf(arena, debugger->facts.is_read_only ? "@0x%" PRIx64 : "@%" PRIu64, object->object);
        variables->items[variables->count++] = make_variable(arena, name, *object, (struct expr_place){0});
    }
    if (!error)
        note_as_result(debugger, class, &objects);
    VECTOR_FREE(&classes);
    VECTOR_FREE(&objects);
    return error ? error : print_variables(debugger, variables->items, variables->count, EXPR_IN_BRIEF, arena);
}
