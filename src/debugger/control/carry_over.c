/* Taking what the user has set up from the session of one JVM to that of another. */
#include "base/cstring.h"
#include "debugger/breakpoints/point.h"
#include "debugger/session/session.h"

static void tell_of_loss(struct debugger *to, int id, struct error *error) {
    session_warn(to, arena_printf(&to->state.arena, "breakpoint %d is not carried over to this JVM", id), error);
}

static struct error *add_copy(struct debugger *to, const struct breakpoint *wanted) {
    const struct breakpoint *added;
    if (!breakpoint_is_portable(wanted))
        return error_new(ERROR_UNSUPPORTED, "it is for a thread or an object of another");
    if (wanted->id > 0)
        to->last_point_id = wanted->id - 1;
    return debugger_add_breakpoint(to, &wanted->spec, &added);
}

static struct error *match(struct debugger *to, const struct breakpoint *wanted) {
    if (wanted->id > 0 ? wanted->id > to->last_point_id : !debugger_breakpoint(to, wanted->id))
        TRY(add_copy(to, wanted));
    const struct breakpoint *copy = debugger_breakpoint(to, wanted->id);
    if (copy && !(string_equals_or_null(copy->spec.condition, wanted->spec.condition) &&
                  string_equals_or_null(copy->spec.hits, wanted->spec.hits)))
        TRY(debugger_change_breakpoint(to, wanted->id, wanted->spec.condition, wanted->spec.hits));
    return copy && copy->is_enabled != wanted->is_enabled
               ? debugger_enable_breakpoint(to, wanted->id, wanted->is_enabled)
               : NULL;
}

void debugger_carry_over(struct debugger *to, const struct debugger *from) {
    to->sources = from->sources;
    if (!string_equals(debugger_skipped(to), debugger_skipped(from)))
        session_warn(to, "steps skip other classes in this JVM", debugger_set_skipped(to, debugger_skipped(from)));
    for (size_t i = to->points.count; i--;) {
        const struct breakpoint *own = &to->points.items[i]->shown;
        if (!own->spec.is_hidden && breakpoint_is_portable(own) && !debugger_breakpoint(from, own->id))
            session_warn(to, "a deleted breakpoint stays", debugger_remove_breakpoint(to, own->id));
    }
    VECTOR_EACH (point, &from->points) {
        if (!(*point)->shown.spec.is_hidden)
            tell_of_loss(to, (*point)->shown.id, match(to, &(*point)->shown));
    }
    to->last_point_id = MAX_OF(to->last_point_id, from->last_point_id);
}
