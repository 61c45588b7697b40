#include "debugger/host/scope.h"

#include "base/cstring.h"
#include "classfile/descriptor.h"
#include "debugger/link/replies.h"
#include "debugger/program/class_search.h"
#include "debugger/program/code.h"
#include "debugger/program/frames.h"
#include "debugger/program/places.h"
#include "debugger/session/ask.h"

enum {
    /* Where it starts, three strings, how long it lasts and its slot. */
    SMALLEST_VARIABLE = 8 + 4 + 4 + 4 + 4 + 4
};

static struct reply *variable_table(struct debugger *debugger, struct jdwp_location location) {
    return ASK(debugger, &debugger->lasting, JDWP_METHOD_VARIABLE_TABLE_WITH_GENERIC, ID(location.type),
               ID(location.method));
}

void ask_scope(struct debugger *debugger, struct jdwp_location location) {
    ask_place(debugger, location);
    if (location.type && location.method && location.index >= 0)
        variable_table(debugger, location);
}

static int compare_slots(const void *a, const void *b) {
    return COMPARE(((const struct expr_local *)a)->slot, ((const struct expr_local *)b)->slot);
}

/* Returns the slots that they take, with `this`. */
static size_t name_arguments(struct arena *arena, const struct expr_member *method, struct expr_frame *frame) {
    struct expr_local *locals = arena_allocate(arena, strlen(method->signature), sizeof *locals);
    size_t slot = frame->has_this, length;
    for (const char *next = method->signature + (*method->signature == '('); (length = descriptor_length(next));
         next += length) {
        locals[frame->local_count] = (struct expr_local){arena_printf(arena, "arg%zu", frame->local_count),
                                                         arena_copy_text(arena, next, length), .slot = slot};
        frame->local_count++;
        slot += descriptor_slots(*next);
    }
    frame->locals = locals;
    return slot;
}

static struct error *read_variables(struct arena *arena, struct jdwp_reader in, int64_t index,
                                    struct expr_frame *frame) {
    jdwp_read_int(&in);
    size_t left = jdwp_read_count(&in, SMALLEST_VARIABLE), count = 0;
    struct expr_local *locals = arena_allocate(arena, left, sizeof *locals);
    for (; left; left--) {
        uint64_t start = jdwp_read_number(&in, 8);
        struct expr_local *local = &locals[count];
        local->name = read_text(&in, arena);
        local->signature = read_text(&in, arena);
        local->generic = read_text(&in, arena);
        uint32_t length = (uint32_t)jdwp_read_int(&in);
        local->slot = (uint32_t)jdwp_read_int(&in);
        count += (uint64_t)index - start < length && strcmp(local->name, "this") != 0;
    }
    qsort(locals, count, sizeof *locals, compare_slots);
    frame->locals = locals;
    frame->local_count = count;
    return check_read(&in);
}

static bool is_of_coroutine(const char *name) {
    return string_equals(name, "$continuation") || string_equals(name, "$completion") || string_equals(name, "$result");
}

/* Kotlin adds $iv to the variables of an inline function, once for each level. Gives the length of the rest. */
static size_t strip_levels(const char *name, size_t *levels) {
    size_t length = strlen(name);
    for (*levels = 0; length > 3 && string_starts_with(name + length - 3, "$iv"); length -= 3)
        ++*levels;
    return length;
}

/* It marks inlined code with variables. A function's is a level deeper, and a lambda's has the level of its text. */
static size_t level_of_code(const struct expr_frame *frame) {
    size_t level = 0;
    for (size_t i = 0; i < frame->local_count; i++) {
        if (string_starts_with(frame->locals[i].name, "$i$a$"))
            strip_levels(frame->locals[i].name, &level);
        level += string_starts_with(frame->locals[i].name, "$i$f$");
    }
    return level;
}

static struct error *name_inlined_variables(struct debugger *debugger, struct class *class,
                                            struct jdwp_location location, struct expr_frame *frame) {
    struct lines lines;
    TRY(method_lines(debugger, class, location.method, &lines));
    const struct line_start *line = line_start_at(lines, location.index);
    struct expr_local *locals = (struct expr_local *)frame->locals;
    size_t kept = 0, deepest = line && line->is_inlined ? MAX_OF(level_of_code(frame), (size_t)1) : 0;
    for (size_t i = 0; i < frame->local_count; i++) {
        struct expr_local local = locals[i];
        size_t level, length = strip_levels(local.name, &level);
        if (string_starts_with(local.name, "$i$") || is_of_coroutine(local.name) || level > deepest)
            continue;
        local.is_renamed = local.name[length];
        local.name = arena_copy_text(&debugger->state.arena, local.name, length);
        /* It hides its caller's variable of that name, whose slot is lower. */
        size_t place = 0;
        while (place < kept && !string_equals(locals[place].name, local.name))
            place++;
        if (place < kept)
            memmove(locals + place, locals + place + 1, (--kept - place) * sizeof *locals);
        locals[kept++] = local;
    }
    frame->local_count = kept;
    return NULL;
}

/* Kotlin's are $this$function, $this_function once captured, and this_ in a copy of an inline method. */
static void mark_receivers(const struct class *class, struct expr_frame *frame) {
    bool is_kotlin = class_is_written_in(class, ".kt"), is_trait = string_ends_with(class->name, "$Trait$Helper");
    for (size_t i = 0; i < frame->local_count; i++) {
        struct expr_local *local = (struct expr_local *)&frame->locals[i];
        bool is_named_so = is_kotlin ? string_starts_with(local->name, "$this") ||
                                           (local->is_renamed && string_equals(local->name, "this_"))
                                     : is_trait && string_equals(local->name, "$self");
        local->is_receiver = is_named_so && *local->signature == 'L';
    }
}

/* Whether control may come from `from` to `to`: ahead, or round a loop. */
static bool may_precede(struct bytecode code, size_t from, size_t to) {
    bool may = from < to;
    BYTECODE_EACH(index, code) {
        may |= index > from && code.bytes[index] >= OPCODE_IFEQ && code.bytes[index] <= OPCODE_GOTO &&
               (int64_t)index + (int16_t)bytecode_pool_index(code, index) <= (int64_t)to;
    }
    return may;
}

static struct error *mark_dropped_variables(struct debugger *debugger, const struct expr_member *method,
                                            struct jdwp_reader table, int64_t index, struct expr_frame *frame) {
    struct state_machine machine = method_state_machine(debugger, method);
    for (size_t i = 0; i < machine.dropping_count; i++) {
        struct dropping dropping = machine.droppings[i];
        struct bytecode code;
        struct expr_frame then = {0};
        TRY(method_code(debugger, method, &code));
        if (may_precede(code, dropping.index, index))
            TRY(read_variables(&debugger->state.arena, table, (int64_t)dropping.index, &then));
        for (size_t k = 0; k < then.local_count; k++) {
            for (size_t n = 0; n < frame->local_count && then.locals[k].slot == (uint64_t)dropping.slot; n++) {
                struct expr_local *local = (struct expr_local *)&frame->locals[n];
                local->may_be_dropped |= string_equals(local->name, then.locals[k].name);
            }
        }
    }
    return NULL;
}

/* A lambda or a local function that is a method gets x as a parameter: Kotlin's as $x, and Scala's as x$1. */
static void name_captured_variables(struct arena *arena, const struct class *class, size_t argument_slots,
                                    struct expr_frame *frame) {
    bool is_kotlin = class_is_written_in(class, ".kt"), is_scala = class_is_written_in(class, ".scala");
    for (size_t i = 0; i < frame->local_count && frame->locals[i].slot < argument_slots; i++) {
        struct expr_local *local = (struct expr_local *)&frame->locals[i];
        const char *dollar = strrchr(local->name, '$'), *name = NULL;
        if (is_kotlin && dollar == local->name && !local->is_receiver && !string_equals(dollar, "$this") && dollar[1])
            name = dollar + 1;
        else if (is_scala && dollar && dollar != local->name && string_is_number(dollar + 1) &&
                 !string_starts_with(local->name, "x$"))
            name = arena_copy_text(arena, local->name, dollar - local->name);
        for (size_t other = 0; name && other < frame->local_count; other++)
            name = string_equals(frame->locals[other].name, name) ? NULL : name;
        local->is_renamed |= name != NULL;
        local->name = name ? name : local->name;
    }
}

static void add_facts_from_code(struct debugger *debugger, const struct expr_member *method, int64_t index,
                                struct expr_frame *frame) {
    struct capture_prologue prologue;
    struct bytecode code = {0};
    struct error *error = method_prologue(debugger, method, &prologue);
    frame->lacks_captures = (size_t)index < prologue.end;
    if (!error && frame->lacks_names && !frame->local_count)
        error = method_code(debugger, method, &code);
    frame->has_nameless_locals = frame->lacks_names && (frame->local_count || error || bytecode_stores_locals(code));
    error_free(error); /* A damaged core may lack the code, and its frame is of use all the same. */
}

struct error *scope_at(struct debugger *debugger, struct jdwp_location location, struct expr_frame *frame,
                       size_t *arguments) {
    struct arena *arena = &debugger->state.arena;
    struct class *class = class_of_id(debugger, location.tag, location.type);
    ask_scope(debugger, location);
    TRY(class_load_signature(debugger, class));
    TRY(class_load_methods(debugger, class));
    const struct expr_member *method = class_method(class, location.method);
    /* For a native method JDWP gives a null `this`. */
    *frame =
        (struct expr_frame){.class = &class->base, .has_this = method && !(method->access & (ACC_STATIC | ACC_NATIVE))};
    if (!method || location.index < 0)
        return NULL;
    frame->is_lambda = string_starts_with(method->name, "lambda$");
    size_t argument_slots = name_arguments(arena, method, frame);
    struct reply *table = variable_table(debugger, location);
    TRY(wire_wait(&debugger->wire, table));
    frame->lacks_names = table->error;
    if (!table->error)
        TRY(read_variables(arena, table->body, location.index, frame));
    TRY(class_load_source_name(debugger, class));
    if (!table->error)
        TRY(mark_dropped_variables(debugger, method, table->body, location.index, frame));
    if (class_is_written_in(class, ".kt"))
        TRY(name_inlined_variables(debugger, class, location, frame));
    mark_receivers(class, frame);
    name_captured_variables(arena, class, argument_slots, frame);
    add_facts_from_code(debugger, method, location.index, frame);
    for (size_t i = 0; arguments && i < frame->local_count; i++)
        *arguments += frame->locals[i].slot < argument_slots;
    return NULL;
}

struct error *frame_of_local(struct debugger *debugger, const struct expr_local *local, struct frame *frame) {
    struct debugger_frame key = debugger->host_frame;
    key.depth += distance_of_local(debugger, local);
    return frame_at(debugger, key, frame);
}

struct error *ask_local(struct debugger *debugger, const struct expr_local *local, struct reply **reply) {
    struct frame frame;
    TRY(frame_of_local(debugger, local, &frame));
    uint64_t thread = debugger->host_frame.thread;
    /* One question for each, so that a variable which cannot be read does not hide the others. */
    *reply = local ? ASK(debugger, &debugger->state, JDWP_FRAME_GET_VALUES, ID(thread), ID(frame.id), INT(1),
                         INT(local->slot), BYTE(*local->signature))
                   : ASK(debugger, &debugger->state, JDWP_FRAME_THIS_OBJECT, ID(thread), ID(frame.id));
    return NULL;
}

/* The locals that a method has where a line of another, such as a lambda, lies within its text. */
static struct error *has_local_around(struct debugger *debugger, struct class *class, const struct expr_member *method,
                                      int line, const char *name, bool *has) {
    struct lines lines;
    TRY(method_lines(debugger, class, method->id, &lines));
    const struct line_start *start = NULL;
    bool begins_before = !string_starts_with(method->name, "lambda$"), ends_after = false;
    for (const struct line_start *each = lines.items; each && each < lines.items + lines.count; each++) {
        if (each->line <= line && (!start || each->line > start->line))
            start = each;
        begins_before |= each->line < line;
        ends_after |= each->line >= line;
    }
    struct expr_frame outer = {0};
    if (start && begins_before && ends_after)
        TRY(scope_at(debugger, (struct jdwp_location){class->tag, class->base.id, method->id, start->index}, &outer,
                     NULL));
    for (size_t i = 0; i < outer.local_count; i++)
        *has |= string_equals(outer.locals[i].name, name);
    return NULL;
}

static struct error *search_methods(struct debugger *debugger, struct class *class, int line, const char *name,
                                    bool *has) {
    TRY(class_load_methods(debugger, class));
    for (int pass = 0; pass < 2; pass++) {
        for (size_t i = 0; i < class->base.method_count; i++) {
            const struct expr_member *method = &class->base.methods[i];
            if (method->access & (ACC_ABSTRACT | ACC_NATIVE))
                continue;
            if (pass)
                TRY(has_local_around(debugger, class, method, line, name, has));
            else
                ask_lines(debugger, class, method->id);
        }
    }
    return NULL;
}

struct error *host_has_outer_local(struct expr_host *host, const char *name, bool *out) {
    struct debugger *debugger = (struct debugger *)host;
    struct class *class = (struct class *)host->frame.class;
    struct debugger_place place;
    *out = false;
    TRY(place_of(debugger, debugger->host_location, &place));
    if (!place.line)
        return NULL;
    if (string_starts_with(place.method_name, "lambda$"))
        TRY(search_methods(debugger, class, place.line, name, out));
    while (class && !*out) {
        const char *signature = class->base.signature, *dollar = strrchr(signature, '$');
        if (!dollar || dollar[1] < '0' || dollar[1] > '9')
            break;
        TRY(class_named(debugger, arena_printf(&host->arena, "%.*s;", (int)(dollar - signature), signature), class,
                        &class));
        if (class)
            TRY(search_methods(debugger, class, place.line, name, out));
    }
    return NULL;
}
