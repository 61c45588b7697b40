#include "debugger/breakpoints/kinds/lines.h"

#include "base/cstring.h"
#include "debugger/breakpoints/sites.h"
#include "debugger/program/code.h"
#include "debugger/program/places.h"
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
    return !(method->access & (ACC_ABSTRACT | ACC_NATIVE | ACC_BRIDGE));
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
static bool is_copy(struct debugger *debugger, const struct expr_member *method, size_t first, size_t later) {
    struct bytecode code;
    struct error *error = method_code(debugger, method, &code);
    if (error) {
        error_free(error); /* A stop too many is better than one that is missed. */
        return true;
    }
    if (!bytecode_may_bypass(code, first, later))
        return false;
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

struct error *point_find_line(struct debugger *debugger, struct point *point, struct class *class) {
    TRY(load_line_tables(debugger, class));
    int line =
        point->moved_in && classes_share_source(point->moved_in, class) ? point->moved_to : point->shown.spec.line;
    for (size_t m = 0; m < class->base.method_count; m++) {
        const struct expr_member *method = &class->base.methods[m];
        struct lines lines = {0};
        if (has_code(method) && !string_equals(method->name, "$deserializeLambda$"))
            TRY(method_lines(debugger, class, method->id, &lines));
        const struct line_start *first = NULL;
        for (size_t i = 0; i < lines.count; i++) {
            const struct line_start *start = &lines.items[i];
            if (start->line != line || (first && !is_copy(debugger, method, first->index, start->index)))
                continue;
            first = first ? first : start;
            struct site site = {JDWP_EVENT_BREAKPOINT, class, method->id, .index = start->index};
            TRY(site_skip_prologue(debugger, &site));
            TRY(point_add_site(debugger, point, site));
        }
    }
    return NULL;
}

/* What the classes seen have around the line. */
struct surroundings {
    bool has_lines;
    bool is_in_class, is_in_method;
    int next_line; /* With code, or INT_MAX. */
};

static struct error *survey(struct debugger *debugger, struct class *class, int line, struct surroundings *around) {
    int class_first = INT_MAX, class_last = 0;
    for (size_t m = 0; m < class->base.method_count; m++) {
        const struct expr_member *method = &class->base.methods[m];
        struct lines lines = {0};
        if (has_code(method))
            TRY(method_lines(debugger, class, method->id, &lines));
        int first = INT_MAX, last = 0;
        for (size_t i = 0; i < lines.count; i++) {
            first = MIN_OF(first, lines.items[i].line);
            last = MAX_OF(last, lines.items[i].line);
            if (lines.items[i].line > line)
                around->next_line = MIN_OF(around->next_line, lines.items[i].line);
        }
        /* Initializers gather lines from all over the class. */
        around->is_in_method |= first < line && line < last && *method->name != '<';
        class_first = MIN_OF(class_first, first);
        class_last = MAX_OF(class_last, last);
    }
    around->has_lines |= class_last > 0;
    around->is_in_class |= class_first - 1 <= line && line < class_last;
    return NULL;
}

/* A class's constants name the classes nested in it. Inside a method there can only be those that have a number. */
static bool awaits_nested(struct debugger *debugger, const struct point *point, const struct class *class,
                          bool is_in_method) {
    struct constant_pool pool;
    if (!class_read_constants(debugger, class, &pool))
        return true;
    size_t length = strlen(class->base.signature) - 2;
    bool awaits = false;
    struct constant_text name;
    for (size_t i = 1; i < pool.count && !awaits; i++) {
        awaits = constant_pool_class(&pool, i, &name) && name.length > length + 1 && name.bytes[length] == '$' &&
                 memcmp(name.bytes, class->base.signature + 1, length) == 0 &&
                 (!is_in_method || isdigit((uint8_t)name.bytes[length + 1])) && !point_has_seen(point, name);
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
            TRY(survey(debugger, *class, line, &around));
    }
    bool awaits = false;
    VECTOR_EACH (class, &point->seen)
        awaits = awaits ||
                 (classes_share_source(latest, *class) && awaits_nested(debugger, point, *class, around.is_in_method));
    point->shown.awaits_nested = awaits && around.has_lines;
    if (around.is_in_class && !awaits) {
        point->moved_in = latest;
        point->moved_to = around.next_line;
        VECTOR_EACH (class, &point->seen)
            TRY(point_find_line(debugger, point, *class));
    } else if (around.has_lines) {
        point->shown.problem = arena_printf(&point->arena, "line %d has no code in the classes loaded so far", line);
    } else {
        point->shown.problem = arena_printf(&point->arena, "%s has no line numbers; compile it with -g", latest->name);
    }
    return NULL;
}
