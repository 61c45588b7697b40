/* Types flow through the code until nothing changes, and are merged wherever ways meet. */
#include "classfile/stack_map.h"

#include "classfile/frame_types.h"

/* These bound the memory and the time that a damaged method can take, in slots. */
enum {
    MOST_SLOTS = 1 << 22,
    MOST_WORK = 1 << 26
};

/* The types at an instruction that a jump or an exception leads to. */
struct meeting {
    struct slot_type *slots;
    uint32_t *open_types; /* By slot: the number of its own open type plus one, once it has one. */
    size_t depth;
};

struct inference {
    struct frame_types types;
    struct meeting *meetings; /* By index in the code. */
    size_t slots_held, work;
};

static bool is_reference(struct slot_type type) {
    return type.kind == TYPE_NULL || type.kind == TYPE_OBJECT || type.kind == TYPE_OPEN;
}

static struct slot_type any_object(struct frame_types *types) {
    return frame_types_object(types, "java/lang/Object", strlen("java/lang/Object"));
}

/* Of two objects. An open type if it cannot be told. */
static struct slot_type common_type(struct frame_types *types, struct slot_type a, struct slot_type b) {
    struct hierarchy *hierarchy = types->method->hierarchy;
    if (a.name == b.name)
        return a;
    if (*a.name == '[' || *b.name == '[') {
        struct slot_type left = frame_types_element(types, a), right = frame_types_element(types, b);
        bool is_too_deep = strspn(a.name, "[") > UINT8_MAX;
        if (!left.name || !right.name || is_too_deep)
            return any_object(types);
        struct slot_type element = common_type(types, left, right);
        types->has_failed |= element.kind == TYPE_OPEN;
        return types->has_failed ? a : frame_types_array_of(types, element);
    }
    if (hierarchy_takes_anything(hierarchy, a.name) || hierarchy_takes_anything(hierarchy, b.name))
        return any_object(types);
    const char *name = hierarchy_common_super(hierarchy, a.name, b.name);
    return name ? frame_types_object(types, name, strlen(name)) : (struct slot_type){.kind = TYPE_OPEN};
}

static struct slot_type merge(struct frame_types *types, struct meeting *meeting, size_t slot,
                              struct slot_type coming) {
    struct slot_type held = meeting->slots[slot];
    if (slot_types_equal(held, coming))
        return held;
    if (!is_reference(held) || !is_reference(coming))
        return (struct slot_type){.kind = TYPE_TOP};
    if (held.kind == TYPE_NULL || coming.kind == TYPE_NULL)
        return held.kind == TYPE_NULL ? coming : held;
    if (held.kind == TYPE_OBJECT && coming.kind == TYPE_OBJECT) {
        struct slot_type common = common_type(types, held, coming);
        if (common.kind == TYPE_OBJECT)
            return common;
    }
    if (!meeting->open_types[slot]) {
        VECTOR_PUSH(&types->demands, NULL);
        meeting->open_types[slot] = types->demands.count;
    }
    uint32_t number = meeting->open_types[slot] - 1;
    frame_types_demand(types, coming, types->demands.items[number]);
    return (struct slot_type){TYPE_OPEN, number, NULL};
}

/* With an exception, that is all that the stack holds. */
static void flow_to(struct inference *inference, size_t index, const struct slot_type *exception) {
    struct frame_types *types = &inference->types;
    size_t locals = types->method->max_locals, depth = exception ? 1 : types->depth;
    inference->work += locals + depth;
    types->has_failed |= index >= types->method->code.size || depth > types->method->max_stack;
    if (types->has_failed)
        return;
    struct meeting *meeting = &inference->meetings[index];
    bool is_first = !meeting->slots;
    if (is_first) {
        meeting->slots = arena_allocate(&types->arena, locals + depth + 1, sizeof *meeting->slots);
        meeting->open_types = arena_allocate(&types->arena, locals + depth + 1, sizeof *meeting->open_types);
        meeting->depth = depth;
        inference->slots_held += locals + depth;
    }
    types->has_failed |= meeting->depth != depth || inference->slots_held > MOST_SLOTS || inference->work > MOST_WORK;
    types->has_changed |= is_first;
    for (size_t slot = 0; slot < locals + depth && !types->has_failed; slot++) {
        struct slot_type coming = exception && slot == locals ? *exception : types->slots[slot];
        struct slot_type merged = is_first ? coming : merge(types, meeting, slot, coming);
        types->has_changed |= !slot_types_equal(merged, meeting->slots[slot]);
        meeting->slots[slot] = merged;
    }
}

static void flow_to_handlers(struct inference *inference, size_t index) {
    struct frame_types *types = &inference->types;
    const struct stack_map_method *method = types->method;
    types->has_failed |= (inference->work += 1 + method->handler_count) > MOST_WORK;
    for (size_t i = 0; i < method->handler_count; i++) {
        const struct exception_handler *handler = &method->handlers[i];
        if (index < handler->start || index >= handler->end)
            continue;
        struct slot_type exception =
            handler->class_index ? frame_types_class(types, handler->class_index)
                                 : frame_types_object(types, "java/lang/Throwable", strlen("java/lang/Throwable"));
        flow_to(inference, handler->target, &exception);
    }
}

static void flow_by_offset(struct inference *inference, size_t index, size_t position) {
    struct bytecode code = inference->types.method->code;
    uint32_t offset = bytecode_pool_index(code, position - 1) << 16 | bytecode_pool_index(code, position + 1);
    flow_to(inference, index + (size_t)(int32_t)offset, NULL);
}

static void flow_by_jumps(struct inference *inference, size_t index, size_t length) {
    struct bytecode code = inference->types.method->code;
    uint8_t opcode = code.bytes[index];
    if (opcode == OPCODE_TABLESWITCH || opcode == OPCODE_LOOKUPSWITCH) {
        size_t table = ALIGN_UP(index + 1, 4);
        flow_by_offset(inference, index, table);
        for (size_t next = table + 12; next < index + length; next += opcode == OPCODE_TABLESWITCH ? 4 : 8)
            flow_by_offset(inference, index, next);
    } else if (opcode == OPCODE_GOTO_W) {
        flow_by_offset(inference, index, index + 1);
    } else if ((opcode >= OPCODE_IFEQ && opcode <= OPCODE_GOTO) || opcode == OPCODE_IFNULL ||
               opcode == OPCODE_IFNONNULL) {
        flow_to(inference, index + (size_t)(int16_t)bytecode_pool_index(code, index), NULL);
    }
}

/* Returns whether every instruction was reached. */
static bool sweep(struct inference *inference, const uint8_t *ways) {
    struct frame_types *types = &inference->types;
    const struct stack_map_method *method = types->method;
    memset(types->slots, 0, method->max_locals * sizeof *types->slots);
    types->depth = 0;
    frame_types_enter(types);
    bool is_reached = true, reached_all = true;
    BYTECODE_EACH(index, method->code) {
        const struct meeting *meeting = &inference->meetings[index];
        is_reached &= !index || ways[index] & BYTECODE_FROM_PREVIOUS;
        if (is_reached && (meeting->slots || ways[index] & BYTECODE_BY_JUMP))
            flow_to(inference, index, NULL);
        if (meeting->slots) {
            types->depth = meeting->depth;
            memcpy(types->slots, meeting->slots, (method->max_locals + types->depth) * sizeof *types->slots);
            is_reached = true;
        }
        reached_all &= is_reached;
        if (!is_reached || types->has_failed)
            continue;
        flow_to_handlers(inference, index);
        frame_types_step(types, index);
        flow_by_jumps(inference, index, index_length);
    }
    return reached_all;
}

static void write_types(struct frame_types *types, const struct slot_type *slots, size_t count, struct buffer *out) {
    size_t count_position = out->length, written = 0;
    class_add_u2(out, 0);
    for (size_t i = 0; i < count; i += 1 + slot_type_is_wide(slots[i]), written++) {
        struct slot_type type = slots[i];
        if (type.kind == TYPE_OPEN) {
            const char *name = types->demands.items[type.number];
            type = name ? (struct slot_type){TYPE_OBJECT, 0, name} : any_object(types);
        }
        buffer_add_char(out, (char)type.kind);
        if (type.kind == TYPE_OBJECT)
            class_add_u2(out,
                         pool_builder_class(types->method->pool, (struct constant_text){type.name, strlen(type.name)}));
        else if (type.kind == TYPE_UNINITIALIZED)
            class_add_u2(out, type.number);
    }
    class_set_u2(out, count_position, written);
}

static void write_frames(struct inference *inference, struct buffer *out) {
    enum {
        FULL_FRAME = 255
    };
    const struct stack_map_method *method = inference->types.method;
    size_t count_position = out->length, count = 0;
    for (size_t index = 0, after_previous = 0; index < method->code.size; index++) {
        const struct meeting *meeting = &inference->meetings[index];
        if (!meeting->slots)
            continue;
        if (!count)
            class_add_u2(out, 0);
        class_set_u2(out, count_position, ++count);
        buffer_add_char(out, (char)FULL_FRAME);
        class_add_u2(out, index - after_previous);
        after_previous = index + 1;
        size_t locals = method->max_locals;
        while (locals && meeting->slots[locals - 1].kind == TYPE_TOP)
            locals--;
        write_types(&inference->types, meeting->slots, locals, out);
        write_types(&inference->types, meeting->slots + method->max_locals, meeting->depth, out);
    }
}

bool stack_map_compute(const struct stack_map_method *method, struct buffer *out) {
    struct inference inference = {.types = {.method = method, .has_changed = true}};
    struct frame_types *types = &inference.types;
    uint8_t *ways = bytecode_ways_in(method->code);
    bool is_needed = method->handler_count, reached_all = true;
    BYTECODE_EACH(index, method->code)
    is_needed |= ways[index] != (index ? BYTECODE_FROM_PREVIOUS : 0);
    if (is_needed) {
        inference.meetings = arena_allocate(&types->arena, method->code.size + 1, sizeof *inference.meetings);
        types->slots = arena_allocate(&types->arena, method->max_locals + method->max_stack + 1, sizeof *types->slots);
        while (types->has_changed && !types->has_failed) {
            types->has_changed = false;
            reached_all = sweep(&inference, ways);
        }
    }
    bool is_done = reached_all && !types->has_failed;
    if (is_needed && is_done)
        write_frames(&inference, out);
    free(ways);
    VECTOR_FREE(&types->demands);
    interner_free(&types->names);
    arena_free(&types->arena);
    return is_done;
}
