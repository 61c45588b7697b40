#include "debugger/breakpoints/kinds/lambda_bodies.h"

#include "base/cstring.h"
#include "classfile/opcodes.h"
#include "debugger/breakpoints/names.h"
#include "debugger/program/class_search.h"
#include "debugger/program/code.h"
#include "debugger/program/source_maps.h"

/* A place in a method that makes a lambda, or has a copy of one. */
struct making {
    const char *name; /* Of its class, with slashes, or of its mark or its method. */
    int64_t index;
    const char *within; /* The inlined lambda that this is in, or NULL. */
    int line;           /* Of the point's file. */
};

struct maker {
    const struct expr_member *method;
    struct lines lines;
    inlined_range_list copies;
    VECTOR(struct making) makings; /* Each lambda once. */
};

struct search {
    struct debugger *debugger;
    const struct point *point;
    int steps;
};

bool is_lambda_method(const char *name) {
    return strstr(name, "lambda$") || strstr(name, "$lambda-") || strstr(name, "$anonfun$");
}

static bool is_lambda_class(const char *name) {
    const char *last = strrchr(name, '$');
    if (!last || strstr(name, "$sam$"))
        return false;
    bool is_scala_object = last - name > 5 && string_starts_with(last - 5, "$anon$");
    return string_is_number(last + 1) ? !is_scala_object : strstr(last, "_closure") || strstr(last, "_lambda");
}

/* Kotlin copies an object of an inline function, with the lambda inlined in it. The object stands for the lambda. */
static bool is_copied_object(const struct class *class) {
    return strstr(class->name, "$$inlined$");
}

static const struct inlined_range *copy_around(const struct maker *maker, int64_t index,
                                               const struct inlined_range *own) {
    const struct inlined_range *innermost = NULL;
    VECTOR_EACH (copy, &maker->copies) {
        bool is_around = inlined_range_has(*copy, index) && (!own || (copy != own && copy->end >= own->end));
        if (is_around && (!innermost || copy->start > innermost->start))
            innermost = copy;
    }
    return innermost;
}

/* Inline functions count as part of the line that calls them. */
static int line_at(const struct search *search, const struct maker *maker, int64_t index) {
    const struct class *class = (const struct class *)maker->method->holder;
    int line = 0;
    for (size_t i = 0; i < maker->lines.count && maker->lines.items[i].index <= index; i++) {
        int each = point_line_of(search->point, class, &maker->lines.items[i]);
        line = !maker->lines.items[i].is_inlined || each == search->point->shown.spec.line ? each : line;
    }
    return line;
}

static struct making *find_making(const struct maker *maker, const char *name) {
    VECTOR_EACH (making, &maker->makings) {
        if (string_equals(making->name, name))
            return making;
    }
    return NULL;
}

static void add_making(const struct search *search, struct maker *maker, const char *name, int64_t index,
                       const struct inlined_range *own) {
    const struct inlined_range *around = copy_around(maker, index, own);
    struct making making = {name, index, around ? around->name : NULL, line_at(search, maker, index - (own != NULL))};
    struct making *known = find_making(maker, name);
    if (!known)
        VECTOR_PUSH(&maker->makings, making);
    else if (index < known->index)
        *known = making;
}

/*
 * JDWP does not give the arguments of an invokedynamic. But these compilers write classes with ASM, which puts the
 * method that is to be the lambda among the constants just before it. Gives NULL for an instruction that makes none.
 */
static const char *read_made_method(struct arena *arena, const struct constant_pool *pool, size_t call_site) {
    struct constant_text site_name;
    struct constant_member member;
    if (!constant_pool_call_site(pool, call_site, &site_name) || constant_text_is(site_name, "makeConcatWithConstants"))
        return NULL;
    for (size_t i = call_site; --i && constant_pool_tag(pool, i) != CONSTANT_INVOKE_DYNAMIC;) {
        if (!constant_pool_member(pool, i, &member))
            continue;
        char *name = arena_copy_text(arena, member.name.bytes, member.name.length);
        /* Scala's stands in for the lambda, to box its values. */
        if (string_ends_with(name, "$adapted"))
            *strrchr(name, '$') = 0;
        if (is_lambda_method(name))
            return name;
    }
    return arena_printf(arena, "call site $%zu", call_site);
}

/*
 * Kotlin makes the first lambda of a line while it is still on the line before, so a method's own first line tells
 * better. That leaves a lambda whose body begins below its brace.
 */
static struct error *correct_lines(const struct search *search, struct maker *maker) {
    const struct class *class = (const struct class *)maker->method->holder;
    const struct breakpoint_spec *spec = &search->point->shown.spec;
    bool awaits_open = spec->outline.opens_another;
    VECTOR_EACH (making, &maker->makings) {
        struct lines lines = {0};
        for (size_t i = 0; i < class->base.method_count; i++) {
            if (string_equals(class->base.methods[i].name, making->name))
                TRY(method_lines(search->debugger, class, class->base.methods[i].id, &lines));
        }
        int first = lines.count ? point_line_of(search->point, class, lines.items) : 0;
        if (making->line == spec->line && first > spec->line && awaits_open)
            awaits_open = false;
        else if (first && !(first == spec->line && spec->outline.is_first_in_one))
            making->line = first;
    }
    return NULL;
}

/* Free it in any case. */
static struct error *read_maker(const struct search *search, const struct expr_member *method, struct maker *maker) {
    struct debugger *debugger = search->debugger;
    const struct class *class = (const struct class *)method->holder;
    struct bytecode code;
    struct constant_pool pool;
    *maker = (struct maker){.method = method};
    TRY(method_lines(debugger, class, method->id, &maker->lines));
    TRY(method_code(debugger, method, &code));
    if (!class_read_constants(debugger, class, &pool))
        return error_new(ERROR_UNSUPPORTED, "the JVM does not give the constants of %s", class->name);
    method_inlined_lambdas(debugger, method, &maker->copies);
    VECTOR_EACH (copy, &maker->copies)
        add_making(search, maker, copy->name, copy->start, copy);
    BYTECODE_EACH(index, code) {
        struct constant_text text;
        const char *name = bytecode_makes_object(&pool, code, index, &text)
                               ? arena_copy_text(&debugger->state.arena, text.bytes, text.length)
                               : "";
        /* Groovy makes every call with that instruction, and each of its lambdas is a class. */
        if (code.bytes[index] == OPCODE_INVOKEDYNAMIC && !class_is_written_in(class, ".groovy"))
            name = read_made_method(&debugger->state.arena, &pool, bytecode_pool_index(code, index));
        else if (!is_lambda_class(name))
            name = NULL;
        if (name)
            add_making(search, maker, name, (int64_t)index, NULL);
    }
    constant_pool_free(&pool);
    return correct_lines(search, maker);
}

static void free_maker(struct maker *maker) {
    VECTOR_FREE(&maker->copies);
    VECTOR_FREE(&maker->makings);
}

static const char *internal_name(struct debugger *debugger, const struct class *class) {
    return arena_copy_text(&debugger->state.arena, class->base.signature + 1, strlen(class->base.signature) - 2);
}

static struct error *search_methods(const struct search *search, struct class *class, const char *name,
                                    struct maker *maker) {
    TRY(class_load_methods(search->debugger, class));
    for (size_t i = 0; i < class->base.method_count && !find_making(maker, name); i++) {
        free_maker(maker);
        if (!(class->base.methods[i].access & (ACC_ABSTRACT | ACC_NATIVE)))
            TRY(read_maker(search, &class->base.methods[i], maker));
    }
    return NULL;
}

/* It is loaded, since it has run, and its name begins as the lambda's does. Free it in any case. */
static struct error *find_maker(const struct search *search, const struct class *lambda, struct maker *maker) {
    const char *name = internal_name(search->debugger, lambda);
    size_t stem = strcspn(lambda->name, "$");
    class_list classes = {0};
    struct error *error = classes_loaded(search->debugger, &classes);
    for (size_t i = 0; i < classes.count && !error && !find_making(maker, name); i++) {
        struct class *class = classes.items[i];
        if (class != lambda && !strncmp(class->name, lambda->name, stem) && strchr("$", class->name[stem]) &&
            !string_starts_with(class->name, arena_printf(&search->debugger->state.arena, "%s$", lambda->name)) &&
            !string_equals(class->name, lambda->name))
            error = search_methods(search, class, name, maker);
    }
    VECTOR_FREE(&classes);
    return error;
}

static bool is_mark(const struct making *making) {
    return string_starts_with(making->name, "$i$a$");
}

/* An inline function may call its lambdas in any order, but Kotlin numbers them from the left. */
static bool is_left_of(const struct making *a, const struct making *b) {
    const char *lambda_a = strrchr(a->name, '-'), *lambda_b = strrchr(b->name, '-');
    const char *number_a = strrchr(a->name, '$'), *number_b = strrchr(b->name, '$');
    bool are_namesakes = is_mark(a) && is_mark(b) && lambda_a && lambda_b && number_a > lambda_a &&
                         !strncmp(lambda_a, lambda_b, number_a - lambda_a + 1) && string_is_number(number_a + 1) &&
                         number_a - lambda_a == number_b - lambda_b;
    return are_namesakes ? strtol(number_a + 1, NULL, 10) < strtol(number_b + 1, NULL, 10) : a->index < b->index;
}

/* Gives 0 if the class is not loaded. */
static struct error *find_first_line(const struct search *search, const struct maker *maker,
                                     const struct making *making, int *first) {
    struct debugger *debugger = search->debugger;
    struct class *class;
    *first = 0;
    TRY(class_named(debugger, arena_printf(&debugger->state.arena, "L%s;", making->name),
                    (const struct class *)maker->method->holder, &class));
    if (class)
        TRY(class_load_methods(debugger, class));
    for (size_t i = 0; class && i < class->base.method_count && !*first; i++) {
        struct lines lines;
        TRY(method_lines(debugger, class, class->base.methods[i].id, &lines));
        *first = lines.count ? lines.items[0].line : 0;
    }
    return NULL;
}

/* Where a lambda stands among those of the line that lie directly in the same code. */
struct position {
    int index; /* From 0, or OUTSIDE_LAMBDAS if it begins on another line, or UNKNOWN_LAMBDA. */
    int count; /* Or -1 if that is not known. */
};

/* Groovy gives all of a statement the line where that begins, so only a closure's own class tells its line. */
static struct error *place_later_closure(const struct search *search, const struct maker *maker,
                                         const struct making *own, struct position *out) {
    const struct breakpoint_spec *spec = &search->point->shown.spec;
    int first;
    TRY(find_first_line(search, maker, own, &first));
    out->index = first != spec->line || spec->outline.is_first_in_one ? OUTSIDE_LAMBDAS : 0;
    for (const struct making *other = own;
         out->index >= 0 && other-- > maker->makings.items && other->line == own->line;) {
        TRY(find_first_line(search, maker, other, &first));
        if (first && first != spec->line)
            break;
        out->index = first ? out->index + 1 : UNKNOWN_LAMBDA;
    }
    return NULL;
}

/* Those of the line that lie directly in that inlined lambda, and to the left of `end` unless that is NULL. */
static int count_makings(const struct search *search, const struct maker *maker, const char *within,
                         const struct making *end) {
    int count = 0;
    VECTOR_EACH (each, &maker->makings)
        count += each->line == search->point->shown.spec.line && string_equals_or_null(each->within, within) &&
                 (!end || is_left_of(each, end));
    return count;
}

static struct error *find_position(const struct search *search, const struct maker *maker, const struct making *own,
                                   struct position *out) {
    bool is_groovy = class_is_written_in((const struct class *)maker->method->holder, ".groovy");
    *out = (struct position){OUTSIDE_LAMBDAS, -1};
    if (own->line != search->point->shown.spec.line)
        return is_groovy ? place_later_closure(search, maker, own, out) : NULL;
    *out = (struct position){count_makings(search, maker, own->within, own),
                             is_groovy ? -1 : count_makings(search, maker, own->within, NULL)};
    return NULL;
}

/* How many lie directly inside the lambda `outer`, by the line's text. `found` gets the one at `index` among them. */
static int count_inner(const struct lambda_outline *outline, int outer, int index, int *found) {
    int depth = outer == OUTSIDE_LAMBDAS ? 0 : outline->depths[outer - 1] + 1, count = 0;
    for (int i = MAX_OF(outer, 0); i < outline->count + outline->opens_another && outline->depths[i] >= depth; i++) {
        if (outline->depths[i] == depth && count++ == index)
            *found = i + 1;
    }
    return count;
}

static int look_up(const struct lambda_outline *outline, int outer, struct position position) {
    int found = UNKNOWN_LAMBDA;
    if (outer == UNKNOWN_LAMBDA || outline->count >= MOST_OUTLINED_LAMBDAS)
        return UNKNOWN_LAMBDA;
    int count = count_inner(outline, outer, position.index, &found);
    return position.count >= 0 && position.count != count ? UNKNOWN_LAMBDA : found;
}

static struct error *number_method(struct search *search, const struct expr_member *method, int *ordinal);

/* A NULL `making` stands for the method's own code. */
static struct error *number_making(struct search *search, const struct maker *maker, const struct making *making,
                                   int *ordinal) {
    const struct class *class = (const struct class *)maker->method->holder;
    *ordinal = UNKNOWN_LAMBDA;
    if (++search->steps > 2 * MOST_OUTLINED_LAMBDAS)
        return NULL;
    if (!making || (!making->within && is_mark(making) && is_copied_object(class)))
        return number_method(search, maker->method, ordinal);
    struct position position;
    TRY(find_position(search, maker, making, &position));
    *ordinal = OUTSIDE_LAMBDAS;
    if (position.index == OUTSIDE_LAMBDAS)
        return NULL;
    TRY(number_making(search, maker, making->within ? find_making(maker, making->within) : NULL, ordinal));
    *ordinal = look_up(&search->point->shown.spec.outline, *ordinal, position);
    return NULL;
}

static struct error *number_method(struct search *search, const struct expr_member *method, int *ordinal) {
    struct class *class = (struct class *)method->holder;
    bool is_method = is_lambda_method(method->name);
    const char *name = is_method ? method->name : internal_name(search->debugger, class);
    *ordinal = OUTSIDE_LAMBDAS;
    if (!is_method && !is_lambda_class(name))
        return NULL;
    struct maker maker = {0};
    struct error *error = is_method ? search_methods(search, class, name, &maker) : find_maker(search, class, &maker);
    const struct making *making = find_making(&maker, name);
    *ordinal = UNKNOWN_LAMBDA;
    if (!error && maker.method && making)
        error = number_making(search, &maker, making, ordinal);
    free_maker(&maker);
    return error;
}

struct error *site_find_lambda(struct debugger *debugger, const struct point *point, const struct site *site,
                               int *ordinal) {
    struct search search = {debugger, point, 0};
    struct maker maker;
    struct error *error = read_maker(&search, class_method(site->class, site->member), &maker);
    const struct inlined_range *copy = copy_around(&maker, site->index, NULL);
    if (!error)
        error = number_making(&search, &maker, copy ? find_making(&maker, copy->name) : NULL, ordinal);
    /* An argument that Scala passes by name is a lambda too, and would take the place of one that is inside it. */
    if (!error && *ordinal > 0 && class_is_written_in(site->class, ".scala") &&
        count_makings(&search, &maker, NULL, NULL) != count_inner(&point->shown.spec.outline, *ordinal, -1, NULL))
        *ordinal = UNKNOWN_LAMBDA;
    free_maker(&maker);
    return error;
}
