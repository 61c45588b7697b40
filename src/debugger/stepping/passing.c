#include "debugger/stepping/passing.h"

#include "base/cstring.h"
#include "debugger/program/borrowed_lines.h"
#include "debugger/program/code.h"
#include "debugger/program/frames.h"
#include "debugger/program/places.h"
#include "debugger/program/source_maps.h"
#include "debugger/session/ask.h"
#include "debugger/session/session.h"
#include "debugger/session/skipped.h"
#include "debugger/stepping/requests.h"

enum {
    /* Each costs a round trip, and code without line numbers may make any number. */
    MOST_ENTRIES = 200,
};

struct spot {
    struct class *class;
    const struct expr_member *method; /* NULL in code that has been replaced. */
    struct lines lines;
    const struct line_start *line; /* NULL before the first. */
    int shown_line;
    struct inlined_range range;
};

static struct error *read_spot(struct debugger *debugger, struct jdwp_location location, struct spot *spot) {
    struct debugger_place place;
    *spot = (struct spot){.class = class_of_id(debugger, location.tag, location.type)};
    TRY(place_of(debugger, location, &place));
    spot->shown_line = place.line;
    spot->method = class_method(spot->class, location.method);
    if (!spot->method || location.index < 0)
        return NULL;
    TRY(method_lines(debugger, spot->class, location.method, &spot->lines));
    spot->line = line_start_at(spot->lines, location.index);
    spot->range = method_inlined_range(debugger, spot->class, location.method, location.index);
    return spot->lines.count ? NULL : class_load_shape(debugger, spot->class);
}

/* One that cannot be read ends the step, and the stop shows as much. */
static bool find_spot(struct debugger *debugger, struct jdwp_location location, struct spot *spot) {
    struct error *error = location.type ? read_spot(debugger, location, spot) : NULL;
    bool is_found = location.type && !error;
    error_free(error);
    return is_found;
}

bool step_is_in_inline_function(struct debugger *debugger, struct jdwp_location location) {
    struct spot spot;
    return find_spot(debugger, location, &spot) && spot.line && spot.line->is_inlined && spot.range.end;
}

/* Code that only hands a call on: a lambda's class, a bridge, a call site of Groovy's, or a forwarder of Scala's. */
static bool is_generated(const struct spot *spot) {
    const struct class *class = spot->class;
    if (!spot->method || spot->lines.count)
        return spot->method && (method_only_forwards(spot->method) || method_gives_defaults(spot->method));
    return strstr(class->name, "$$Lambda") || ((class->base.access | spot->method->access) & ACC_SYNTHETIC) ||
           (class->source_name && !class_is_written_in(class, ".java"));
}

/* What Kotlin or Scala makes for a property. Its line is that of the declaration, where nothing happens. */
static bool is_plain_getter(struct debugger *debugger, const struct spot *spot) {
    bool is_kotlin = class_is_written_in(spot->class, ".kt");
    struct bytecode code = {0};
    struct constant_pool pool;
    struct constant_member field;
    if (spot->lines.count != 1 || *spot->method->signature != '(' || spot->method->signature[1] != ')' ||
        (!is_kotlin && !class_is_written_in(spot->class, ".scala")))
        return false;
    error_free(method_code(debugger, spot->method, &code)); /* Then it is shown as any method is. */
    if (!class_read_constants(debugger, spot->class, &pool))
        return false;
    bool only_gets = bytecode_only_gets(&pool, code, &field);
    constant_pool_free(&pool);
    const char *name = spot->method->name;
    name += is_kotlin && string_starts_with(name, "get") ? strlen("get") : 0;
    return only_gets && strlen(name) == field.name.length && !strncasecmp(name, field.name.bytes, field.name.length);
}

struct way_here {
    size_t height;
    struct jdwp_location top;
    bool has_transformer; /* A Java agent's, for a class that the step has loaded. */
    bool has_preparation; /* A class's loading or its initializer. */
};

/* Of the frames above the one where the step began. */
static struct way_here survey_way(struct debugger *debugger) {
    struct jdwp_reader in;
    await_if_any(debugger, ask_frames(debugger, debugger->step.thread), &in);
    struct way_here way = {.height = jdwp_read_count(&in, FRAME_ENTRY_SIZE)};
    struct jdwp_reader ahead = in;
    for (size_t left = way.height; left > debugger->step.height; left--)
        ask_place(debugger, frame_read(&ahead).location);
    for (size_t left = way.height; left > debugger->step.height; left--) {
        struct jdwp_location location = frame_read(&in).location;
        struct debugger_place place;
        way.top = left == way.height ? location : way.top;
        error_free(place_of(debugger, location, &place)); /* It has no names then, and counts as neither. */
        way.has_transformer |= string_equals_or_null(place.class_name, "sun.instrument.InstrumentationImpl");
        way.has_preparation |= string_equals_or_null(place.method_name, "<clinit>") ||
                               string_equals_or_null(place.method_name, "loadClass");
    }
    return way;
}

static bool is_worth_entering(struct debugger *debugger, struct jdwp_location location) {
    struct spot spot;
    return find_spot(debugger, location, &spot) && spot.lines.count && !is_generated(&spot) &&
           !skipped_from(debugger, spot.class->name, debugger->step.from);
}

bool step_enters(struct debugger *debugger, struct jdwp_location entry) {
    struct step *step = &debugger->step;
    if (++step->entries > MOST_ENTRIES)
        session_clear_request(debugger, JDWP_EVENT_METHOD_ENTRY, &step->entry_request);
    if (!is_worth_entering(debugger, entry))
        return false;
    struct way_here way = survey_way(debugger);
    if (way.has_transformer || way.has_preparation || way.height <= step->height + 1)
        return false;
    if (way.top.method == entry.method)
        return way.top.index == entry.index;
    /* An agent may hold the event back until the next step, by which time the call has been made. */
    if (!is_worth_entering(debugger, way.top))
        step_request_anew(debugger, DEBUGGER_STEP_OUT, step->from);
    return false;
}

/* As the inline functions of Kotlin's library are. */
static bool is_skipped_copy(struct debugger *debugger, const struct line_start *line, const char *from) {
    if (!line || !line->is_inlined)
        return false;
    char *name = arena_printf(&debugger->state.arena, "%s", line->source_name);
    for (char *slash = name; (slash = strchr(slash, '/'));)
        *slash = '.';
    return skipped_from(debugger, name, from);
}

/* In the frame where it began. It goes over inline functions as over calls, but not over the lambdas written here. */
static bool ends_step_over(struct debugger *debugger, const struct spot *origin, const struct line_start *line) {
    const struct step *step = &debugger->step;
    struct inlined_range range = method_inlined_range(debugger, origin->class, origin->method->id, line->index);
    bool is_around_origin = inlined_range_has(range, step->origin.index);
    if (step->leaves_inlined && inlined_range_has(origin->range, line->index))
        return false;
    if (line->is_inlined)
        return origin->line->is_inlined && is_around_origin && line->java_line != origin->line->java_line &&
               (!is_skipped_copy(debugger, line, step->from) || is_skipped_copy(debugger, origin->line, step->from));
    if (origin->line->is_inlined)
        return is_around_origin;
    /* A lambda of one line comes again for each element, as the body of a loop does. */
    return line->line != origin->line->line ||
           (origin->range.is_lambda && range.is_lambda && range.start == line->index);
}

/* Breakpoints, since an inlined loop would otherwise cost round trips in each of its rounds. */
static bool run_to_next_line(struct debugger *debugger, const struct spot *origin) {
    word_list ends = {0};
    for (size_t i = 0; i < origin->lines.count; i++) {
        if (ends_step_over(debugger, origin, &origin->lines.items[i]))
            VECTOR_PUSH(&ends, origin->lines.items[i].index);
    }
    struct error *error = step_plant(debugger, &ends, &debugger->step.goals);
    bool is_planted = !error;
    session_warn(debugger, "the step ends early", error);
    return is_planted && step_request_anew(debugger, DEBUGGER_STEP_OUT, debugger->step.from);
}

static bool passes_inlined(struct debugger *debugger, const struct spot *spot) {
    const struct step *step = &debugger->step;
    bool is_into = step->kind == DEBUGGER_STEP_INTO;
    struct spot origin;
    if (step->kind == DEBUGGER_STEP_OVER && spot->method->id == step->origin.method &&
        spot->class->base.id == step->origin.type && step_height_now(debugger) == step->height &&
        find_spot(debugger, step->origin, &origin) && origin.line)
        return !ends_step_over(debugger, &origin, spot->line) && run_to_next_line(debugger, &origin);
    return is_skipped_copy(debugger, spot->line, step->from) &&
           step_request_anew(debugger, is_into ? DEBUGGER_STEP_INTO : DEBUGGER_STEP_OVER, step->from);
}

static bool is_on_borrowed_line(struct debugger *debugger, const struct spot *spot, int64_t index) {
    return spot->line && spot->line->index == index && line_is_borrowed(debugger, spot->method, spot->line);
}

bool step_passes(struct debugger *debugger, struct jdwp_location location) {
    struct step *step = &debugger->step;
    struct spot spot;
    if (!step->from || !find_spot(debugger, location, &spot))
        return false;
    bool is_into = step->kind == DEBUGGER_STEP_INTO, was_on_detour = step->is_on_detour;
    struct way_here way = {0};
    /* In the method where it began there can be no other agent above it. */
    if (is_into && (was_on_detour || location.method != step->origin.method))
        way = survey_way(debugger);
    bool is_passed = is_generated(&spot) || skipped_from(debugger, spot.class->name, step->from) ||
                     (is_into && !step->call.id && is_plain_getter(debugger, &spot));
    step->is_on_detour = way.has_transformer || (is_passed && way.height > step->height);
    if (way.has_transformer)
        return step_request_anew(debugger, DEBUGGER_STEP_OUT, step->from);
    if (is_passed)
        return step_request_anew(debugger, is_into ? DEBUGGER_STEP_INTO : DEBUGGER_STEP_OUT, step->from);
    bool is_back = was_on_detour && way.height == step->height && spot.line && spot.line->line == step->line;
    if (is_back)
        return step_request_anew(debugger, DEBUGGER_STEP_INTO, step->from);
    struct state_machine machine = method_state_machine(debugger, spot.method);
    if (state_machine_owns(&machine, location.index))
        return step_request_anew(debugger, DEBUGGER_STEP_INSTRUCTION, step->from);
    bool has_rejoined = state_machine_rejoins_at(&machine, location.index) && spot.shown_line == step->line &&
                        location.method == step->origin.method;
    if (step->kind != DEBUGGER_STEP_OUT && (has_rejoined || is_on_borrowed_line(debugger, &spot, location.index)))
        return step_request_anew(debugger, step->kind, step->from);
    /* Before a method's first line, its arguments may have no names yet. */
    if (is_into && spot.lines.count && !spot.line)
        return step_request_anew(debugger, DEBUGGER_STEP_INSTRUCTION, step->from);
    return spot.line && class_has_inlined_code(spot.class) && passes_inlined(debugger, &spot);
}
