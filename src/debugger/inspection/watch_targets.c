/* Which field a user's text means. */
#include "debugger/host/enclosing.h"
#include "debugger/host/host.h"
#include "debugger/program/classes.h"
#include "debugger/session/session.h"
#include "expr/expr.h"

/* Whether all before the last dot is a name, and no beginning of that is a value. */
static bool starts_with_class(struct expr_host *host, const char *text) {
    if (!strchr(text, '.') || strpbrk(text, "[(@\""))
        return false;
    for (const char *dot = text; (dot = strchr(dot, '.')); dot++) {
        struct expr_value value;
        struct error *error = expr_run(host, arena_copy_text(&host->arena, text, dot - text), &value, NULL);
        if (!error)
            return false;
        error_free(error); /* It says only that this much is no value. */
    }
    return true;
}

struct error *debugger_find_field(struct debugger *debugger, struct debugger_frame frame, const char *text,
                                  struct arena *arena, const char **field, uint64_t *object) {
    session_enter(debugger);
    TRY(host_enter(debugger, frame, false, NULL));
    TRY(host_add_enclosing(debugger));
    *field = text;
    *object = 0;
    if (starts_with_class(&debugger->host, text))
        return NULL;
    if (!strpbrk(text, ".[(@") && !debugger->host.frame.class)
        return error_new(ERROR_USAGE, "no frame is selected, so give Class.field");
    struct expr_place place;
    TRY(expr_locate(&debugger->host, text, &place));
    if (place.kind != EXPR_IN_FIELD)
        return error_new(ERROR_UNSUPPORTED, "%s is %s, and the JVM can watch only fields", text,
                         place.kind == EXPR_IN_LOCAL ? "a local" : "no field");
    *field = arena_printf(arena, "%s.%s", ((struct class *)place.field->holder)->name, place.field->name);
    *object = place.object;
    return NULL;
}
