#include "debugger/breakpoints/scopes.h"

#include "debugger/host/reading.h"
#include "debugger/host/scope.h"
#include "debugger/program/code.h"
#include "debugger/program/places.h"
#include "debugger/session/session.h"

#include <ctype.h>

static bool is_beyond_agent(struct expr *expr, struct expr_host *host) {
    return expr && (expr_needs_debugger(expr, host) || (host && !expr_spell_out(expr, host)));
}

/* `host` may be NULL. */
static void note_needs(struct point *point, struct expr_host *host) {
    point->needs_debugger |= is_beyond_agent(point->condition, host);
    for (size_t i = 0; i < point->message.count; i++)
        point->needs_debugger |= is_beyond_agent(point->parts[i], host);
}

/* A lambda can be given the locals of the method around it, and the fields of its `this`. */
static struct error *add_uncaptured(struct expr_host *host, const char *name, enum expr_meaning *meaning) {
    bool is_local = *meaning == EXPR_MEANS_LOCAL;
    if (!is_local)
        TRY(host_has_outer_local(host, name, &is_local));
    *meaning = is_local ? EXPR_MEANS_LOCAL : EXPR_MEANS_FIELD;
    return NULL;
}

/*
 * With no `meanings`, it only passes on the remarks. A class can be prepared in the middle of another point's
 * evaluation, so the host is left as it was.
 */
static struct error *find_meanings(struct debugger *debugger, struct point *point, const struct site *site,
                                   const expr_name_list *names, bool sees_uncaptured, enum expr_meaning *meanings) {
    struct expr_host *host = &debugger->host, before = *host;
    struct jdwp_location location_before = debugger->host_location;
    *host = (struct expr_host){.ops = &host_reading, .arena = before.arena};
    debugger->host_location = site_location(site);
    struct error *error = scope_at(debugger, site_location(site), &host->frame, NULL);
    if (!error && !meanings)
        note_needs(point, host);
    for (size_t i = 0; i < names->count && !error; i++) {
        host->remark = NULL;
        error = expr_find_meaning(host, names->items[i], meanings ? &meanings[i] : &(enum expr_meaning){0});
        if (!error && meanings && sees_uncaptured && host->frame.is_lambda)
            error = add_uncaptured(host, names->items[i], &meanings[i]);
        if (host->remark && !meanings && !point->needs_debugger)
            point_warn_once(debugger, point, 0, host->remark);
    }
    before.arena = host->arena;
    *host = before;
    debugger->host_location = location_before;
    return error;
}

static bool are_siblings(const struct point *point, const struct site *a, const struct site *b) {
    return point_is_of_line(point) ? classes_share_source(a->class, b->class) : a->class == b->class;
}

static bool ends_in_number(struct constant_text name) {
    size_t start = name.length;
    while (start && isdigit((uint8_t)name.bytes[start - 1]))
        start--;
    return start && start < name.length && name.bytes[start - 1] == '$';
}

/* Java's is Outer$1 or Outer$1Name, and Kotlin's and Scala's lambdas end in a number. */
static bool is_unseen_local_class(const struct point *point, const struct class *outer, struct constant_text name) {
    size_t length = strlen(outer->base.signature) - 2;
    return name.length > length + 1 && memcmp(name.bytes, outer->base.signature + 1, length) == 0 &&
           name.bytes[length] == '$' && (isdigit((uint8_t)name.bytes[length + 1]) || ends_in_number(name)) &&
           !point_has_seen(point, name);
}

/* An anonymous class loads only when its line has begun, which is too late to learn that a variable is of that. */
static struct error *makes_unseen_class(struct debugger *debugger, const struct point *point, const struct site *site,
                                        bool *makes) {
    const struct expr_member *method = class_method(site->class, site->member);
    struct bytecode code;
    struct lines lines;
    struct constant_pool pool;
    *makes = false;
    if (!method || !point_is_of_line(point))
        return NULL;
    TRY(method_code(debugger, method, &code));
    TRY(method_lines(debugger, site->class, site->member, &lines));
    if (!class_read_constants(debugger, site->class, &pool))
        return NULL;
    size_t next_line = 0;
    int line = 0;
    BYTECODE_EACH(index, code) {
        struct constant_text name;
        while (next_line < lines.count && lines.items[next_line].index <= (int64_t)index)
            line = lines.items[next_line++].line;
        *makes |= line == site->place.line && bytecode_makes_object(&pool, code, index, &name) &&
                  is_unseen_local_class(point, site->class, name);
    }
    constant_pool_free(&pool);
    return NULL;
}

/* `meanings` has a row for each site, with a column for each name. */
static struct error *judge_site(struct debugger *debugger, const struct point *point, struct site *site,
                                const expr_name_list *names, const enum expr_meaning *meanings) {
    const enum expr_meaning *own = meanings + (site - point->sites.items) * names->count;
    bool has_unknown = false;
    site->lacks_variable = site->awaits_class = false;
    for (size_t i = 0; i < names->count; i++) {
        enum expr_meaning best = EXPR_MEANS_NOTHING;
        for (size_t k = 0; k < point->sites.count; k++) {
            if (are_siblings(point, site, &point->sites.items[k]))
                best = MAX_OF(best, meanings[k * names->count + i]);
        }
        /* On one line a local hides a field, but among overloads it does not. */
        site->lacks_variable |= own[i] < best && (!own[i] || point_is_of_line(point));
        has_unknown |= !own[i] && !isupper((uint8_t)*names->items[i]);
    }
    return has_unknown ? makes_unseen_class(debugger, point, site, &site->awaits_class) : NULL;
}

static bool fits_elsewhere(const struct point *point, const struct site *site) {
    VECTOR_EACH (sibling, &point->sites) {
        if (are_siblings(point, site, sibling) && !sibling->lacks_variable)
            return true;
    }
    return false;
}

static struct error *find_lacks(struct debugger *debugger, struct point *point, const expr_name_list *names,
                                bool sees_uncaptured) {
    enum expr_meaning *meanings =
        arena_allocate(&debugger->state.arena, point->sites.count * names->count, sizeof *meanings);
    for (size_t i = 0; i < point->sites.count; i++) {
        struct site *site = &point->sites.items[i];
        struct error *error = find_meanings(debugger, point, site, names, sees_uncaptured, meanings + i * names->count);
        if (error && (debugger->wire.failure || debugger->wire.is_stalled))
            return error;
        error_free(error); /* Its class has been unloaded, or else a hit there will say the same. */
    }
    VECTOR_EACH (site, &point->sites)
        TRY(judge_site(debugger, point, site, names, meanings));
    return NULL;
}

static struct error *judge_sites(struct debugger *debugger, struct point *point, const expr_name_list *names) {
    TRY(find_lacks(debugger, point, names, false));
    bool fits = false;
    VECTOR_EACH (site, &point->sites)
        fits |= !site->lacks_variable;
    if (!fits)
        TRY(find_lacks(debugger, point, names, true));
    /* An expression that fits nowhere stays everywhere, so that its first hit says what is wrong. */
    VECTOR_EACH (site, &point->sites) {
        site->is_left_out = site->awaits_class || (site->lacks_variable && fits_elsewhere(point, site));
        if (site->is_left_out)
            session_clear_request(debugger, site->kind, &site->request);
        else if (!site->request)
            error_free(find_meanings(debugger, point, site, names, false, NULL)); /* As above. */
    }
    return NULL;
}

struct error *point_choose_sites(struct debugger *debugger, struct point *point) {
    if (!point_is_of_line(point) && point->shown.spec.kind != BREAKPOINT_METHOD)
        return NULL;
    expr_name_list names = {0};
    note_needs(point, NULL);
    if (point->condition)
        expr_list_variables(point->condition, &names);
    for (size_t i = 0; i < point->message.count; i++) {
        if (point->parts[i])
            expr_list_variables(point->parts[i], &names);
    }
    VECTOR_EACH (site, &point->sites)
        site->is_left_out = false;
    struct error *error = names.count ? judge_sites(debugger, point, &names) : NULL;
    VECTOR_FREE(&names);
    return error;
}
