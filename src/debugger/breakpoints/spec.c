#include "debugger/breakpoints/spec.h"

#include "base/cstring.h"

static struct error *hit_rule_parse(const char *text, struct hit_rule *rule) {
    static const struct {
        const char *sign;
        int kind;
        int more;
    } signs[] = {{">=", HITS_FROM, 0}, {">", HITS_FROM, 1},  {"==", HITS_ONLY, 0},
                 {"=", HITS_ONLY, 0},  {"%", HITS_EVERY, 0}, {"", HITS_ONLY, 0}};
    *rule = (struct hit_rule){HITS_ALL, 0};
    if (!text)
        return NULL;
    const char *next = text + strspn(text, " ");
    size_t which = 0;
    while (!string_starts_with(next, signs[which].sign))
        which++;
    next += strlen(signs[which].sign);
    next += strspn(next, " ");
    size_t digits = 0;
    for (; (*next >= '0' && *next <= '9') || (digits && *next == '_'); next++) {
        if (*next != '_' && digits++ < 18)
            rule->number = rule->number * 10 + (uint64_t)(*next - '0');
    }
    rule->kind = signs[which].kind;
    rule->number += signs[which].more;
    if (!digits || digits > 18 || !rule->number || next[strspn(next, " ")])
        return error_new(ERROR_USAGE, "\"%s\" is no hit count: give N, >N, >=N or %%N, with N from 1", text);
    return NULL;
}

static const char *keep(struct point *point, const char *text) {
    return text ? arena_copy_text(&point->arena, text, strlen(text)) : NULL;
}

static struct error *split_member(struct point *point) {
    const struct breakpoint_spec *spec = &point->shown.spec;
    bool is_method = spec->kind == BREAKPOINT_METHOD;
    char *name = arena_copy_text(&point->arena, spec->target, strlen(spec->target));
    char *open = is_method ? strchr(name, '(') : NULL;
    if (open) {
        if (!string_ends_with(open, ")"))
            return error_new(ERROR_USAGE, "the parameters in %s must end with a parenthesis", spec->target);
        open[strlen(open) - 1] = '\0';
        *open = '\0';
        point->parameters = open + 1;
    }
    char *dot = strrchr(name, '.');
    if (!dot || dot == name || !dot[1])
        return error_new(ERROR_USAGE, "%s is not of the form Class.%s", spec->target, is_method ? "method" : "field");
    *dot = '\0';
    point->class_name = name;
    point->member = dot + 1;
    return NULL;
}

static struct error *parse_target(struct point *point) {
    const struct breakpoint_spec *spec = &point->shown.spec;
    if (spec->kind == BREAKPOINT_EXCEPTION ? spec->target && !*spec->target : !spec->target || !*spec->target)
        return error_new(ERROR_USAGE, "a breakpoint needs a place");
    if (spec->kind == BREAKPOINT_METHOD || spec->kind == BREAKPOINT_FIELD)
        TRY(split_member(point));
    else if (spec->kind != BREAKPOINT_FILE_LINE)
        point->class_name = spec->target;
    if (point->class_name && (strpbrk(point->class_name, " \t*/()[];") || string_ends_with(point->class_name, ".")))
        return error_new(ERROR_USAGE, "\"%s\" is not the name of a class", point->class_name);
    if (point_is_of_line(point) && spec->line < 1)
        return error_new(ERROR_USAGE, "lines are counted from 1");
    if (spec->kind == BREAKPOINT_FIELD && !spec->on_read && !spec->on_write)
        return error_new(ERROR_USAGE, "a watchpoint needs reads or writes to watch");
    if (spec->kind == BREAKPOINT_EXCEPTION && !spec->on_caught && !spec->on_uncaught)
        return error_new(ERROR_USAGE, "a catchpoint needs caught or uncaught exceptions");
    return NULL;
}

/* Says in which text the fault is. */
static struct error *locate_fault(struct error *error, const char *what, size_t column) {
    struct error *located = error_new(error->kind, "in the %s, at column %zu: %s", what, column, error->message);
    error_free(error);
    return located;
}

struct error *point_set_filters(struct point *point, const char *condition, const char *hits) {
    condition = condition && *condition ? condition : NULL;
    hits = hits && *hits ? hits : NULL;
    struct hit_rule rule;
    struct expr *parsed = NULL;
    size_t column = 0;
    TRY(hit_rule_parse(hits, &rule));
    struct error *error = condition ? expr_parse(condition, &parsed, &column) : NULL;
    if (error)
        return locate_fault(error, "condition", column);
    expr_free(point->condition);
    point->condition = parsed;
    point->late_call_count = 0;
    point->warnings.count = 0;
    point->rule = rule;
    point->shown.spec.condition = keep(point, condition);
    point->shown.spec.hits = keep(point, hits);
    return NULL;
}

static struct error *set_message(struct point *point, const char *message) {
    size_t column = 0;
    point->shown.spec.message = message && *message ? keep(point, message) : NULL;
    struct error *error =
        point->shown.spec.message ? expr_split_message(message, &point->arena, &point->message, &column) : NULL;
    if (error)
        return locate_fault(error, "message", column);
    point->parts = arena_allocate(&point->arena, point->message.count, sizeof *point->parts);
    for (size_t i = 0; i < point->message.count; i++) {
        if (point->message.parts[i].is_expression)
            TRY(expr_parse(point->message.parts[i].text, &point->parts[i], NULL));
    }
    return NULL;
}

struct error *point_take_spec(struct point *point, const struct breakpoint_spec *spec) {
    point->shown = (struct breakpoint){.spec = *spec, .is_enabled = true};
    point->shown.spec.target = keep(point, spec->target);
    TRY(parse_target(point));
    TRY(point_set_filters(point, spec->condition, spec->hits));
    return set_message(point, spec->message);
}
