#include "debugger/breakpoints/kinds/lambdas.h"

#include "base/cstring.h"
#include "classfile/opcodes.h"
#include "debugger/breakpoints/kinds/lambda_bodies.h"
#include "debugger/program/code.h"
#include "debugger/program/places.h"

struct lambda {
    uint64_t method;
    long number;     /* At the end of its name. */
    size_t constant; /* Where the class first refers to it, which is later for one that is inside another. */
    bool makes_others;
};

static size_t find_constant(const struct constant_pool *pool, const char *name) {
    struct constant_member member;
    for (size_t i = 1; i < pool->count; i++) {
        if (constant_pool_member(pool, i, &member) && constant_text_is(member.name, name))
            return i;
    }
    return 0;
}

/* Leaves `lambda` alone unless the site is in one that begins on its line. */
static struct error *read_lambda(struct debugger *debugger, const struct site *site, const struct constant_pool *pool,
                                 struct lambda *lambda) {
    const struct expr_member *method = class_method(site->class, site->member);
    if (!is_lambda_method(method->name))
        return NULL;
    struct lines lines;
    struct bytecode code;
    TRY(method_lines(debugger, site->class, site->member, &lines));
    if (lines.items[0].index != site->index)
        return NULL;
    TRY(method_code(debugger, method, &code));
    const char *number = strrchr(method->name, '$');
    *lambda = (struct lambda){method->id, strtol(number + strcspn(number, "0123456789"), NULL, 10),
                              find_constant(pool, method->name), false};
    BYTECODE_EACH(index, code) {
        struct constant_text name;
        lambda->makes_others |= code.bytes[index] == OPCODE_INVOKEDYNAMIC &&
                                constant_pool_call_site(pool, bytecode_pool_index(code, index), &name) &&
                                !constant_text_is(name, "makeConcatWithConstants");
    }
    return NULL;
}

static int compare_numbers(const void *a, const void *b) {
    return COMPARE(((const struct lambda *)a)->number, ((const struct lambda *)b)->number);
}

/* Older compilers number a lambda after those inside it. That shows in an inner one that no outer one precedes. */
static bool are_inner_ones_first(const struct lambda *lambdas, size_t count) {
    for (size_t i = 0; i + 1 < count && !lambdas[i].makes_others; i++) {
        if (lambdas[i].constant > lambdas[i + 1].constant)
            return true;
    }
    /* Or the last is around others, and so not the last that the class refers to. */
    return count > 1 && lambdas[count - 1].makes_others && lambdas[count - 2].constant > lambdas[count - 1].constant;
}

static void sort_from_left(struct lambda *lambdas, size_t count, struct arena *arena) {
    qsort(lambdas, count, sizeof *lambdas, compare_numbers);
    if (!are_inner_ones_first(lambdas, count))
        return;
    /* The places of those that are inside no other so far. Each is followed by its inner ones. */
    size_t *outermost = arena_allocate(arena, count, sizeof *outermost), outermost_count = 0;
    for (size_t i = 0; i < count; i++) {
        struct lambda next = lambdas[i];
        size_t place = i;
        while (outermost_count && lambdas[outermost[outermost_count - 1]].constant > next.constant)
            place = outermost[--outermost_count];
        memmove(lambdas + place + 1, lambdas + place, (i - place) * sizeof *lambdas);
        lambdas[place] = next;
        outermost[outermost_count++] = place;
    }
}

static struct error *list_lambdas(struct debugger *debugger, const struct site *sites, size_t site_count,
                                  struct lambda *lambdas, size_t *count) {
    struct constant_pool pool;
    if (!class_read_constants(debugger, sites->class, &pool))
        return error_new(ERROR_UNSUPPORTED, "the JVM does not give the constants of %s", sites->class->name);
    struct error *error = NULL;
    for (size_t i = 0; i < site_count && !error; i++) {
        error = read_lambda(debugger, &sites[i], &pool, &lambdas[*count]);
        *count += lambdas[*count].method != 0;
    }
    constant_pool_free(&pool);
    sort_from_left(lambdas, *count, &debugger->state.arena);
    return error;
}

static void refuse(struct point *point) {
    point->shown.problem = point->shown.spec.outline.count
                               ? "the compiler has made other lambdas than the text of the line shows, so they cannot "
                                 "be told apart; break on the whole line"
                               : "the source of that line is not at hand, or shows no lambda; break on the whole line";
}

static struct error *choose_among_bodies(struct debugger *debugger, struct point *point, struct site *sites,
                                         size_t *count) {
    size_t kept = 0;
    for (size_t i = 0; i < *count; i++) {
        int ordinal;
        TRY(site_find_lambda(debugger, point, &sites[i], &ordinal));
        if (ordinal == point->shown.spec.lambda)
            sites[kept++] = sites[i];
        else if (point->shown.spec.lambda > 0 && (ordinal == UNKNOWN_LAMBDA || !point->shown.spec.outline.count))
            refuse(point);
    }
    *count = kept;
    return NULL;
}

struct error *point_choose_lambda(struct debugger *debugger, struct point *point, struct site *sites, size_t *count) {
    const struct breakpoint_spec *spec = &point->shown.spec;
    if (!*count)
        return NULL;
    struct lambda *lambdas = arena_allocate(&debugger->state.arena, *count, sizeof *lambdas);
    size_t found = 0, kept = 0;
    TRY(list_lambdas(debugger, sites, *count, lambdas, &found));
    if (!class_is_written_in(sites->class, ".java") && (spec->outline.count || !found))
        return choose_among_bodies(debugger, point, sites, count);
    /* The line may be the first in the body of a lambda that begins above it. */
    size_t own = spec->outline.count ? (size_t)spec->outline.count
                                     : found - (found == *count && found > 1 && lambdas->makes_others);
    bool is_found = own <= found && (spec->lambda < 0 || (size_t)spec->lambda <= own);
    for (size_t i = 0; i < *count && is_found; i++) {
        int ordinal = OUTSIDE_LAMBDAS;
        for (size_t k = 0; k < own; k++)
            ordinal = lambdas[found - own + k].method == sites[i].member ? (int)k + 1 : ordinal;
        if (ordinal == spec->lambda)
            sites[kept++] = sites[i];
    }
    if (!kept)
        point->shown.problem = arena_printf(&point->arena, "line %d has %zu lambda%s among the methods of %s%s",
                                            spec->line, MIN_OF(own, found), MIN_OF(own, found) == 1 ? "" : "s",
                                            sites->class->name, is_found ? ", and no other code" : "");
    *count = kept;
    return NULL;
}
