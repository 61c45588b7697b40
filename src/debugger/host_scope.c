/* The host's frame, and the variables in scope there. */
#include "classfile/descriptor.h"
#include "debugger/host.h"

enum {
    /* Where it starts, two strings, how long it lasts and its slot. */
    SMALLEST_VARIABLE = 8 + 4 + 4 + 4 + 4
};

static struct reply *variable_table(struct debugger *debugger, struct jdwp_location location) {
    return ASK(debugger, &debugger->lasting, JDWP_METHOD_VARIABLE_TABLE, ID(location.type), ID(location.method));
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
                                                         arena_copy_text(arena, next, length), slot};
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
        uint32_t length = (uint32_t)jdwp_read_int(&in);
        local->slot = (uint32_t)jdwp_read_int(&in);
        count += (uint64_t)index - start < length && strcmp(local->name, "this") != 0;
    }
    qsort(locals, count, sizeof *locals, compare_slots);
    frame->locals = locals;
    frame->local_count = count;
    return check_read(&in);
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
    *frame = (struct expr_frame){.class = &class->base,
                                 .has_this = method && !(method->access & (EXPR_STATIC | ACCESS_NATIVE))};
    if (!method || location.index < 0)
        return NULL;
    size_t argument_slots = name_arguments(arena, method, frame);
    struct reply *table = variable_table(debugger, location);
    TRY(wire_wait(&debugger->wire, table));
    frame->lacks_names = table->error;
    if (!table->error)
        TRY(read_variables(arena, table->body, location.index, frame));
    for (size_t i = 0; arguments && i < frame->local_count; i++)
        *arguments += frame->locals[i].slot < argument_slots;
    return NULL;
}

struct error *host_enter(struct debugger *debugger, struct debugger_frame key, bool may_change, size_t *arguments) {
    debugger->host_ops = host_reading;
    if (may_change && !debugger->facts.is_read_only)
        host_add_changes(&debugger->host_ops);
    debugger->host.ops = &debugger->host_ops;
    debugger->host.frame = (struct expr_frame){0};
    debugger->host_frame = key;
    if (!key.thread || !session_has_suspended(debugger, key.thread))
        return NULL;
    struct frame frame;
    struct error *error = frame_at(debugger, key, &frame);
    if (error && error->kind == ERROR_NOT_FOUND && !key.depth) {
        error_free(error);
        return NULL;
    }
    return error ? error : scope_at(debugger, frame.location, &debugger->host.frame, arguments);
}

struct error *ask_local(struct debugger *debugger, const struct expr_local *local, struct reply **reply) {
    struct frame frame;
    TRY(frame_at(debugger, debugger->host_frame, &frame));
    uint64_t thread = debugger->host_frame.thread;
    /* One question for each, so that a variable which cannot be read does not hide the others. */
    *reply = local ? ASK(debugger, &debugger->state, JDWP_FRAME_GET_VALUES, ID(thread), ID(frame.id), INT(1),
                         INT(local->slot), BYTE(*local->signature))
                   : ASK(debugger, &debugger->state, JDWP_FRAME_THIS_OBJECT, ID(thread), ID(frame.id));
    return NULL;
}
