#include "debugger/breakpoints/kinds/lines.h"

#include "base/cstring.h"
#include "debugger/breakpoints/counts.h"
#include "debugger/breakpoints/kinds/lambdas.h"
#include "debugger/breakpoints/names.h"
#include "debugger/breakpoints/sites.h"
#include "debugger/program/borrowed_lines.h"
#include "debugger/program/code.h"
#include "debugger/program/places.h"
#include "debugger/program/source_maps.h"
#include "debugger/session/ask.h"

#include <ctype.h>
#include <limits.h>

enum {
    ILOAD = 21,
    ILOAD_0 = 26,
    ISTORE = 54,
    ASTORE = 58,
    ISTORE_0 = 59,
    SHORT_FORMS = 20,
};

static bool has_code(const struct expr_member *method) {
    return !(method->access & (ACC_ABSTRACT | ACC_NATIVE)) && !method_only_forwards(method);
}

/* Whatever its variable. */
static int opcode_at(struct bytecode code, size_t index) {
    int opcode = index < code.size ? code.bytes[index] : -1;
    if (opcode >= ILOAD_0 && opcode < ILOAD_0 + SHORT_FORMS)
        return ILOAD + (opcode - ILOAD_0) / 4;
    return opcode >= ISTORE_0 && opcode < ISTORE_0 + SHORT_FORMS ? ISTORE + (opcode - ISTORE_0) / 4 : opcode;
}

/*
 * A line is entered again by the rest of a statement that spans lines, by a loop's update, or by a constructor after
 * its class's initializers, where one stop is enough. But the compiler also copies a finally block, and each copy needs
 * the breakpoint. A copy is reached without the first, and begins as that does, except that the one for exceptions
 * first stores what was thrown.
 */
static bool is_copy(struct debugger *debugger, const struct expr_member *method, const struct state_machine *machine,
                    size_t first, size_t later) {
    struct bytecode code;
    struct error *error = method_code(debugger, method, &code);
    if (error) {
        error_free(error); /* A stop too many is better than one that is missed. */
        return true;
    }
    if (!bytecode_may_bypass(state_machine_unfold(machine, code, &debugger->state.arena), first, later))
        return false;
    /* Groovy compiles a block once for primitives and once for objects. */
    if (class_is_written_in((const struct class *)method->holder, ".groovy"))
        return true;
    int opcode = opcode_at(code, first);
    if (opcode_at(code, later) == opcode)
        return true;
    return opcode_at(code, later) == ASTORE && opcode_at(code, later + (code.bytes[later] == ASTORE ? 2 : 1)) == opcode;
}

static struct error *load_line_tables(struct debugger *debugger, struct class *class) {
    ask_class_methods(debugger, class);
    ask_class_source_name(debugger, class);
    TRY(class_load_source_name(debugger, class));
    TRY(class_load_methods(debugger, class));
    for (size_t i = 0; i < class->base.method_count; i++) {
        if (has_code(&class->base.methods[i]))
            ask_lines(debugger, class, class->base.methods[i].id);
    }
    return NULL;
}

/* Each call of an inline function has its own copy of that, and of the lambdas that it is given. */
static const struct line_start *first_in_copy(struct debugger *debugger, const struct point *point,
                                              const struct expr_member *method, struct lines lines,
                                              const struct line_start *start) {
    const struct class *class = (const struct class *)method->holder;
    int64_t copy = method_inlined_range(debugger, class, method->id, start->index).start;
    const struct line_start *first = lines.items;
    while (point_line_of(point, class, first) != point_line_of(point, class, start) ||
           (start->is_inlined && first->java_line != start->java_line) ||
           method_inlined_range(debugger, class, method->id, first->index).start != copy)
        first++;
    return first;
}

typedef VECTOR(struct site) site_list;

/*
 * Kotlin gives a suspend function's own line to code that runs at every suspension and resumption. That line should
 * mean the start of the body. A lambda's first line is also one of the method around it, and is left to that.
 */
static struct lines leave_out_machine(const struct state_machine *machine, struct lines lines, bool keeps_start) {
    size_t kept = 0;
    for (size_t i = 0; i < lines.count; i++) {
        struct line_start start = lines.items[i];
        if (!i && keeps_start)
            start.index = MAX_OF(start.index, (int64_t)machine->start);
        if (!state_machine_owns(machine, start.index))
            lines.items[kept++] = start;
    }
    return (struct lines){lines.items, kept};
}

static void list_sites_in_method(struct debugger *debugger, const struct point *point, const struct expr_member *method,
                                 struct lines lines, int line, site_list *sites) {
    struct class *class = (struct class *)method->holder;
    struct state_machine machine = method_state_machine(debugger, method);
    lines = leave_out_machine(&machine, lines, !string_equals(method->name, "invokeSuspend"));
    for (const struct line_start *start = lines.items; start < lines.items + lines.count; start++) {
        if (point_line_of(point, class, start) != line || line_is_borrowed(debugger, method, start))
            continue;
        const struct line_start *first = first_in_copy(debugger, point, method, lines, start);
        if (first == start ||
            (first->index != start->index && is_copy(debugger, method, &machine, first->index, start->index)))
            VECTOR_PUSH(sites, (struct site){JDWP_EVENT_BREAKPOINT, class, method->id, .index = start->index});
    }
}

static struct error *list_sites(struct debugger *debugger, const struct point *point, struct class *class, int line,
                                site_list *sites) {
    for (size_t m = 0; m < class->base.method_count; m++) {
        const struct expr_member *method = &class->base.methods[m];
        struct lines lines = {0};
        if (has_code(method) && !string_equals(method->name, "$deserializeLambda$"))
            TRY(method_lines(debugger, class, method->id, &lines));
        bool has_line = false;
        for (size_t i = 0; i < lines.count; i++)
            has_line |= point_line_of(point, class, &lines.items[i]) == line;
        if (has_line)
            list_sites_in_method(debugger, point, method, lines, line, sites);
    }
    return NULL;
}

/* A function of one line has that line in the method for its default arguments too. One stop is enough. */
static void drop_defaults(site_list *sites) {
    size_t kept = 0;
    VECTOR_EACH (site, sites) {
        if (!method_gives_defaults(class_method(site->class, site->member)))
            sites->items[kept++] = *site;
    }
    sites->count = kept ? kept : sites->count;
}

/* A class that loads later may have the very line, such as a second one in the same file. */
static void undo_move(struct debugger *debugger, struct point *point) {
    point_report_error(debugger, point, point_disarm(debugger, point));
    point->sites.count = 0;
    point->moved_in = NULL;
}

static struct error *add_sites(struct debugger *debugger, struct point *point, struct class *class, site_list *sites) {
    TRY(load_line_tables(debugger, class));
    TRY(list_sites(debugger, point, class, point->shown.spec.line, sites));
    if (point->moved_in && (classes_share_source(point->moved_in, class) || class_has_inlined_code(class))) {
        if (sites->count)
            undo_move(debugger, point);
        else
            TRY(list_sites(debugger, point, class, point->moved_to, sites));
    }
    drop_defaults(sites);
    if (point->shown.spec.lambda)
        TRY(point_choose_lambda(debugger, point, sites->items, &sites->count));
    VECTOR_EACH (site, sites) {
        TRY(site_skip_prologue(debugger, site));
        TRY(point_add_site(debugger, point, *site));
    }
    return NULL;
}

struct error *point_find_line(struct debugger *debugger, struct point *point, struct class *class) {
    site_list sites = {0};
    struct error *error = add_sites(debugger, point, class, &sites);
    VECTOR_FREE(&sites);
    return error;
}

/* What the classes seen have around the line. */
struct surroundings {
    bool has_lines;
    bool is_in_class, is_in_method;
    int next_line; /* With code, or INT_MAX. */
};

/* Such a class has the code at the top level of a file, between whose parts any other class may be declared. */
static bool is_of_whole_file(const struct class *class) {
    bool has_constructor = false, is_script = false;
    for (size_t i = 0; i < class->base.method_count; i++) {
        const struct expr_member *method = &class->base.methods[i];
        has_constructor |= string_equals(method->name, "<init>");
        is_script |=
            string_equals(method->name, "<init>") && string_equals(method->signature, "(Lgroovy/lang/Binding;)V");
    }
    return is_script || string_ends_with(class->name, "$package$") ||
           (class_is_written_in(class, ".kt") && !has_constructor);
}

static struct error *survey(struct debugger *debugger, const struct point *point, struct class *class,
                            struct surroundings *around) {
    int line = point->shown.spec.line, class_first = INT_MAX, class_last = 0;
    bool is_in_function = false, is_just_above = false;
    for (size_t m = 0; m < class->base.method_count; m++) {
        const struct expr_member *method = &class->base.methods[m];
        struct lines lines = {0};
        if (has_code(method))
            TRY(method_lines(debugger, class, method->id, &lines));
        int first = INT_MAX, last = 0;
        for (size_t i = 0; i < lines.count; i++) {
            int each = lines.items[i].is_inlined ? 0 : point_line_of(point, class, &lines.items[i]);
            if (!each)
                continue;
            first = MIN_OF(first, each);
            last = MAX_OF(last, each);
            is_just_above |= each - 1 == line;
            if (each > line)
                around->next_line = MIN_OF(around->next_line, each);
        }
        /* Initializers gather lines from all over the class. */
        around->is_in_method |= first < line && line < last && *method->name != '<';
        is_in_function |= first < line && line < last && *method->name != '<' &&
                          !(string_equals(method->name, "run") && class_is_written_in(class, ".groovy"));
        class_first = MIN_OF(class_first, first);
        class_last = MAX_OF(class_last, last);
    }
    around->has_lines |= class_last > 0;
    around->is_in_class |=
        class_first - 1 <= line && line < class_last && (is_in_function || is_just_above || !is_of_whole_file(class));
    return NULL;
}

/* A class's constants name the classes nested in it. Inside a Java method there can only be those that have a
 * number, but other languages give the classes of their lambdas names. */
static bool awaits_nested(struct debugger *debugger, const struct point *point, const struct class *class,
                          bool is_in_method) {
    struct constant_pool pool;
    if (!class_read_constants(debugger, class, &pool))
        return true;
    size_t length = strlen(class->base.signature) - 2;
    bool awaits = false, is_java = !class->source_name || class_is_written_in(class, ".java");
    struct constant_text name;
    for (size_t i = 1; i < pool.count && !awaits; i++) {
        awaits = constant_pool_class(&pool, i, &name) && name.length > length + is_java && name.bytes[length] == '$' &&
                 memcmp(name.bytes, class->base.signature + 1, length) == 0 &&
                 (!is_in_method || !is_java || isdigit((uint8_t)name.bytes[length + 1])) &&
                 !point_has_seen(point, name);
    }
    constant_pool_free(&pool);
    return awaits;
}

struct error *point_move_line(struct debugger *debugger, struct point *point) {
    const struct class *latest = *VECTOR_LAST(&point->seen);
    int line = point->shown.spec.line;
    struct surroundings around = {.next_line = INT_MAX};
    VECTOR_EACH (class, &point->seen) {
        if (classes_share_source(latest, *class))
            TRY(survey(debugger, point, *class, &around));
    }
    bool awaits = false;
    VECTOR_EACH (class, &point->seen)
        awaits = awaits ||
                 (classes_share_source(latest, *class) && awaits_nested(debugger, point, *class, around.is_in_method));
    /* The class may only have inlined code of the file, or only forward to a Scala object. */
    around.has_lines |= latest->source_map || class_is_written_in(latest, ".scala");
    point->shown.awaits_class = (awaits || latest->source_map) && around.has_lines;
    if (point->shown.spec.lambda && point->shown.problem)
        return NULL;
    if (around.is_in_class && !awaits && !point->shown.spec.lambda) {
        point->moved_in = latest;
        point->moved_to = around.next_line;
        VECTOR_EACH (class, &point->seen)
            TRY(point_find_line(debugger, point, *class));
    } else if (point->shown.spec.lambda > 0 && awaits) {
        point->shown.problem = "the class of that lambda is not loaded yet";
    } else if (around.has_lines) {
        point->shown.problem = arena_printf(&point->arena, "line %d has no code in the classes loaded so far", line);
    } else {
        point->shown.problem = arena_printf(&point->arena, "%s has no line numbers; compile it with -g", latest->name);
    }
    return NULL;
}
