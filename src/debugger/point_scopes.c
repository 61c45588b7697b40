/* A line with a lambda, or a method with overloads, has several scopes. A condition may fit only some. */
#include "base/cstring.h"
#include "debugger/points.h"

static bool uses_variable(const struct point *point, const char *name) {
    bool uses = point->condition && expr_mentions(point->condition, name);
    for (size_t i = 0; i < point->message.count && !uses; i++) {
        struct expr *part = NULL;
        if (point->message.parts[i].is_expression)
            error_free(expr_parse(point->message.parts[i].text, &part, NULL));
        uses = part && expr_mentions(part, name);
        expr_free(part);
    }
    return uses;
}

static bool has_local(const struct expr_frame *scope, const char *name) {
    for (size_t i = 0; i < scope->local_count; i++)
        if (string_equals(scope->locals[i].name, name))
            return true;
    return false;
}

static bool are_siblings(const struct site *a, const struct site *b) {
    return a->class == b->class && a->member != b->member;
}

/* Whether the point uses a local that another method of the class has at its site, and this one has not. */
static struct error *lacks_variable(struct debugger *debugger, const struct point *point, const struct site *site,
                                    bool *lacks) {
    *lacks = false;
    VECTOR_EACH (sibling, &point->sites) {
        if (!are_siblings(site, sibling))
            continue;
        struct expr_frame own, other;
        TRY(scope_at(debugger, site_location(site), &own, NULL));
        TRY(scope_at(debugger, site_location(sibling), &other, NULL));
        for (size_t i = 0; i < other.local_count; i++) {
            const char *name = other.locals[i].name;
            const struct expr_member *field = NULL;
            if (has_local(&own, name) || !uses_variable(point, name))
                continue;
            /* On one line, though, a local hides the field. */
            if (!point_is_of_line(point))
                TRY(class_field(debugger, site->class, name, &field));
            *lacks |= !field;
        }
    }
    return NULL;
}

static bool fits_elsewhere(const struct point *point, const struct site *site) {
    VECTOR_EACH (sibling, &point->sites) {
        if (are_siblings(site, sibling) && !sibling->lacks_variable)
            return true;
    }
    return false;
}

struct error *point_choose_sites(struct debugger *debugger, struct point *point) {
    bool has_expressions = point->condition || point->message.count;
    if (!point_is_of_line(point) && point->shown.spec.kind != BREAKPOINT_METHOD)
        return NULL;
    VECTOR_EACH (site, &point->sites) {
        if (!site->request && has_expressions)
            TRY(lacks_variable(debugger, point, site, &site->lacks_variable));
    }
    /* An expression that fits nowhere stays everywhere, so that its first hit says what is wrong. */
    VECTOR_EACH (site, &point->sites)
        site->is_left_out = has_expressions && site->lacks_variable && fits_elsewhere(point, site);
    return NULL;
}
