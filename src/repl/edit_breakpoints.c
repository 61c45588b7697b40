/* The commands that list and change breakpoints. */
#include "base/cstring.h"
#include "repl/commands.h"

#include <ctype.h>

typedef VECTOR(int) id_list;

struct error *command_breakpoints(struct repl *repl, UNUSED const char *line) {
    debugger_update_hit_counts(repl->debugger);
    repl_show(repl, (struct result){RESULT_BREAKPOINTS, .text = NULL});
    return NULL;
}

static struct error *take_breakpoint(struct repl *repl, const char **line, const struct breakpoint **breakpoint) {
    size_t id = 0;
    TRY(take_number(line, "a breakpoint's number", 1, &id));
    *breakpoint = debugger_breakpoint(repl->debugger, (int)id);
    return *breakpoint ? NULL : error_new(ERROR_NOT_FOUND, "there is no breakpoint %zu", id);
}

static struct error *select_breakpoints(struct repl *repl, const char *line, id_list *ids) {
    const struct breakpoint *each;
    if (isdigit((unsigned char)*line)) {
        while (*line) {
            TRY(take_breakpoint(repl, &line, &each));
            VECTOR_PUSH(ids, each->id);
        }
        return NULL;
    }
    struct breakpoint_spec place = {0};
    bool wants_last = string_equals(line, "last");
    if (!wants_last && !string_equals(line, "all"))
        TRY(read_place(repl, line, &place));
    for (int id = 0; (each = debugger_breakpoint_after(repl->debugger, id)); id = each->id) {
        const struct breakpoint_spec *spec = &each->spec;
        if (wants_last)
            ids->count = 0;
        if (!place.target || (spec->target && string_equals(spec->target, place.target) && spec->line == place.line))
            VECTOR_PUSH(ids, each->id);
    }
    return ids->count || !place.target ? NULL : error_new(ERROR_NOT_FOUND, "no breakpoint was set as %s", line);
}

enum change {
    DELETE,
    ENABLE,
    DISABLE
};

static struct error *change_all(struct repl *repl, const char *line, enum change change) {
    static const char *const verbs[] = {"Deleted", "Enabled", "Disabled"};
    id_list ids = {0};
    struct buffer numbers = {0};
    struct error *error = select_breakpoints(repl, line, &ids);
    for (size_t i = 0; i < ids.count && !error; i++) {
        error = change == DELETE ? debugger_remove_breakpoint(repl->debugger, ids.items[i])
                                 : debugger_enable_breakpoint(repl->debugger, ids.items[i], change == ENABLE);
        buffer_printf(&numbers, "%s%d", i ? ", " : "", ids.items[i]);
    }
    if (!error)
        repl_say(repl, "%s %s.", verbs[change], ids.count ? buffer_string(&numbers) : "nothing");
    for (size_t i = 0; i < ids.count && !error && change == ENABLE; i++) {
        const struct breakpoint *enabled = debugger_breakpoint(repl->debugger, ids.items[i]);
        if (enabled->problem)
            repl_show(repl, (struct result){RESULT_BREAKPOINT, .breakpoint = enabled});
    }
    buffer_free(&numbers);
    VECTOR_FREE(&ids);
    return error;
}

struct error *command_delete(struct repl *repl, const char *line) {
    return change_all(repl, line, DELETE);
}

struct error *command_enable(struct repl *repl, const char *line) {
    return change_all(repl, line, ENABLE);
}

struct error *command_disable(struct repl *repl, const char *line) {
    return change_all(repl, line, DISABLE);
}

static struct error *set_filters(struct repl *repl, const struct breakpoint *breakpoint, const char *condition,
                                 const char *hits) {
    TRY(debugger_change_breakpoint(repl->debugger, breakpoint->id, condition, hits));
    repl_show(repl, (struct result){RESULT_BREAKPOINT, .breakpoint = breakpoint});
    return NULL;
}

struct error *command_condition(struct repl *repl, const char *line) {
    const struct breakpoint *breakpoint;
    TRY(take_breakpoint(repl, &line, &breakpoint));
    if (*line)
        TRY(repl_check_syntax(repl, line));
    return set_filters(repl, breakpoint, line, breakpoint->spec.hits);
}

struct error *command_hits(struct repl *repl, const char *line) {
    const struct breakpoint *breakpoint;
    TRY(take_breakpoint(repl, &line, &breakpoint));
    return set_filters(repl, breakpoint, breakpoint->spec.condition, line);
}

struct error *command_ignore(struct repl *repl, const char *line) {
    const struct breakpoint *breakpoint;
    size_t count = 0;
    TRY(take_breakpoint(repl, &line, &breakpoint));
    TRY(take_number(&line, "the number of hits", 0, &count));
    TRY(expect_end(line));
    return set_filters(repl, breakpoint, breakpoint->spec.condition,
                       count ? arena_printf(&repl->arena, ">%zu", count) : NULL);
}
