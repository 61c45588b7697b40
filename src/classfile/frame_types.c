#include "classfile/frame_types.h"

#include "base/cstring.h"
#include "classfile/descriptor.h"
#include "classfile/opcodes.h"

enum {
    MOST_PARAMETERS = 255
};

static const struct slot_type top = {.kind = TYPE_TOP};

struct slot_type frame_types_object(struct frame_types *types, const char *name, size_t length) {
    return (struct slot_type){TYPE_OBJECT, 0, intern(&types->names, &types->arena, name, length)->bytes};
}

static struct slot_type named(struct frame_types *types, const char *name) {
    return frame_types_object(types, name, strlen(name));
}

static const struct pool_entry *constant(const struct frame_types *types, size_t index) {
    return pool_builder_at(types->method->pool, index);
}

static const char *text_at(struct frame_types *types, size_t index) {
    const char *text = constant(types, index)->text.bytes;
    types->has_failed |= !text;
    return text ? text : "";
}

struct slot_type frame_types_class(struct frame_types *types, size_t index) {
    return named(types, text_at(types, index));
}

static struct slot_type described(struct frame_types *types, const char *descriptor) {
    size_t length = descriptor_length(descriptor);
    types->has_failed |= !length;
    switch (length ? *descriptor : 0) {
    case 'L':
        return frame_types_object(types, descriptor + 1, length - 2);
    case '[':
        return frame_types_object(types, descriptor, length);
    case 'J':
        return (struct slot_type){.kind = TYPE_LONG};
    case 'D':
        return (struct slot_type){.kind = TYPE_DOUBLE};
    case 'F':
        return (struct slot_type){.kind = TYPE_FLOAT};
    default:
        return (struct slot_type){.kind = TYPE_INT};
    }
}

struct slot_type frame_types_element(struct frame_types *types, struct slot_type array) {
    bool holds_references = array.name && array.name[0] == '[' && (array.name[1] == 'L' || array.name[1] == '[');
    return holds_references ? described(types, array.name + 1) : top;
}

struct slot_type frame_types_array_of(struct frame_types *types, struct slot_type element) {
    struct buffer name = {0};
    buffer_printf(&name, element.name[0] == '[' ? "[%s" : "[L%s;", element.name);
    struct slot_type array = frame_types_object(types, name.data, name.length);
    buffer_free(&name);
    return array;
}

void frame_types_demand(struct frame_types *types, struct slot_type value, const char *name) {
    struct hierarchy *hierarchy = types->method->hierarchy;
    if (value.kind != TYPE_OPEN || !name || hierarchy_takes_anything(hierarchy, name))
        return;
    const char **demand = &types->demands.items[value.number];
    const char *common = *demand ? hierarchy_common_super(hierarchy, *demand, name) : NULL;
    if (common && string_equals(common, name))
        return;
    types->has_failed |= *demand && !(common && string_equals(common, *demand));
    types->has_changed = true;
    *demand = name;
}

static void push_slot(struct frame_types *types, struct slot_type type) {
    if (types->depth < types->method->max_stack)
        types->slots[types->method->max_locals + types->depth++] = type;
    else
        types->has_failed = true;
}

static void push(struct frame_types *types, struct slot_type type) {
    push_slot(types, type);
    if (slot_type_is_wide(type))
        push_slot(types, top);
}

static void push_described(struct frame_types *types, const char *descriptor) {
    if (*descriptor != 'V')
        push(types, described(types, descriptor));
}

/* Returns the lowest of the slots. */
static struct slot_type pop(struct frame_types *types, size_t count) {
    types->has_failed |= count > types->depth;
    if (!count || count > types->depth)
        return top;
    types->depth -= count;
    return types->slots[types->method->max_locals + types->depth];
}

static void pop_described(struct frame_types *types, const char *descriptor) {
    frame_types_demand(types, pop(types, descriptor_slots(*descriptor)), described(types, descriptor).name);
}

static void store(struct frame_types *types, size_t local, struct slot_type type) {
    types->has_failed |= local + slot_type_is_wide(type) >= types->method->max_locals;
    if (types->has_failed)
        return;
    if (local && slot_type_is_wide(types->slots[local - 1]))
        types->slots[local - 1] = top;
    types->slots[local] = type;
    if (slot_type_is_wide(type))
        types->slots[local + 1] = top;
}

static size_t list_parameters(struct frame_types *types, const char *descriptor, const char **out) {
    size_t count = 0;
    const char *next = descriptor + (*descriptor == '(');
    for (size_t length; count < MOST_PARAMETERS && (length = descriptor_length(next)); next += length)
        out[count++] = next;
    types->has_failed |= *next != ')';
    return count;
}

void frame_types_enter(struct frame_types *types) {
    const struct stack_map_method *method = types->method;
    size_t local = 0;
    if (!method->is_static) {
        struct slot_type self = frame_types_class(types, method->class_index);
        bool constructs = string_equals(text_at(types, method->name_index), "<init>") &&
                          !string_equals(self.name, "java/lang/Object");
        store(types, local++, constructs ? (struct slot_type){.kind = TYPE_UNINITIALIZED_THIS} : self);
    }
    const char *parameters[MOST_PARAMETERS];
    size_t count = list_parameters(types, text_at(types, method->descriptor_index), parameters);
    for (size_t i = 0; i < count; local += descriptor_slots(*parameters[i++]))
        store(types, local, described(types, parameters[i]));
}

static const char *member_descriptor(struct frame_types *types, const struct pool_entry *member) {
    return text_at(types, constant(types, member->second)->second);
}

static void load_constant(struct frame_types *types, const struct pool_entry *entry) {
    static const char *const descriptors[CONSTANT_DYNAMIC] = {
        [CONSTANT_INTEGER] = "I",
        [CONSTANT_FLOAT] = "F",
        [CONSTANT_LONG] = "J",
        [CONSTANT_DOUBLE] = "D",
        [CONSTANT_CLASS] = "Ljava/lang/Class;",
        [CONSTANT_STRING] = "Ljava/lang/String;",
        [CONSTANT_METHOD_HANDLE] = "Ljava/lang/invoke/MethodHandle;",
        [CONSTANT_METHOD_TYPE] = "Ljava/lang/invoke/MethodType;",
    };
    const char *descriptor = entry->tag < CONSTANT_DYNAMIC ? descriptors[entry->tag] : member_descriptor(types, entry);
    push_described(types, descriptor ? descriptor : "");
}

static void access_field(struct frame_types *types, uint8_t opcode, const struct pool_entry *field) {
    bool writes = opcode == OPCODE_PUTFIELD || opcode == OPCODE_PUTSTATIC;
    if (writes)
        pop_described(types, member_descriptor(types, field));
    if (opcode >= OPCODE_GETFIELD)
        frame_types_demand(types, pop(types, 1), frame_types_class(types, field->first).name);
    if (!writes)
        push_described(types, member_descriptor(types, field));
}

static void initialize(struct frame_types *types, struct slot_type object) {
    const struct stack_map_method *method = types->method;
    size_t class_index =
        object.kind == TYPE_UNINITIALIZED ? bytecode_pool_index(method->code, object.number) : method->class_index;
    struct slot_type initialized = frame_types_class(types, class_index);
    for (size_t i = 0; i < method->max_locals + types->depth; i++) {
        if (slot_types_equal(types->slots[i], object))
            types->slots[i] = initialized;
    }
}

static void invoke(struct frame_types *types, uint8_t opcode, const struct pool_entry *callee) {
    const char *descriptor = member_descriptor(types, callee), *parameters[MOST_PARAMETERS];
    for (size_t left = list_parameters(types, descriptor, parameters); left;)
        pop_described(types, parameters[--left]);
    struct slot_type receiver = pop(types, opcode != OPCODE_INVOKESTATIC && opcode != OPCODE_INVOKEDYNAMIC);
    if (receiver.kind == TYPE_UNINITIALIZED || receiver.kind == TYPE_UNINITIALIZED_THIS)
        initialize(types, receiver);
    else if (opcode == OPCODE_INVOKESPECIAL)
        frame_types_demand(types, receiver, frame_types_class(types, types->method->class_index).name);
    else if (opcode == OPCODE_INVOKEVIRTUAL)
        frame_types_demand(types, receiver, frame_types_class(types, callee->first).name);
    push_described(types, descriptor_result(descriptor));
}

/* Loads and stores come in fives: int, long, float, double and reference. */
static void move_local(struct frame_types *types, uint8_t opcode, size_t local) {
    bool stores = opcode >= OPCODE_ISTORE;
    unsigned kind = opcode - (stores ? OPCODE_ISTORE : OPCODE_ILOAD);
    if (kind >= OPCODE_ILOAD_0 - OPCODE_ILOAD) {
        local = (kind - 5) % 4;
        kind = (kind - 5) / 4;
    }
    if (stores)
        store(types, local, pop(types, descriptor_slots("IJFDL"[kind % 5])));
    else if (local < types->method->max_locals)
        push(types, types->slots[local]);
    else
        types->has_failed = true;
}

static void shuffle(struct frame_types *types, uint8_t opcode) {
    /* From dup to swap: the slots that each pops, and those of them that it pushes, the lowest first. */
    static const char *const patterns[] = {"100", "2101", "32012", "20101", "312012", "4230123", "210"};
    const char *pattern = patterns[opcode - OPCODE_DUP];
    struct slot_type popped[4] = {0};
    for (int left = *pattern - '0'; left;)
        popped[--left] = pop(types, 1);
    while (*++pattern)
        push_slot(types, popped[*pattern - '0']);
}

static void step_with_constant(struct frame_types *types, uint8_t opcode, size_t index) {
    struct bytecode code = types->method->code;
    size_t operand = opcode == OPCODE_LDC ? code.bytes[index + 1] : bytecode_pool_index(code, index);
    if (opcode <= OPCODE_LDC2_W) {
        load_constant(types, constant(types, operand));
    } else if (opcode <= OPCODE_PUTFIELD) {
        access_field(types, opcode, constant(types, operand));
    } else if (opcode <= OPCODE_INVOKEDYNAMIC) {
        invoke(types, opcode, constant(types, operand));
    } else {
        pop(types, opcode == OPCODE_MULTIANEWARRAY ? code.bytes[index + 3] : 1);
        struct slot_type type = frame_types_class(types, operand);
        push(types, opcode == OPCODE_ANEWARRAY ? frame_types_array_of(types, type) : type);
    }
}

void frame_types_step(struct frame_types *types, size_t index) {
    struct bytecode code = types->method->code;
    bool is_wide = code.bytes[index] == OPCODE_WIDE;
    uint8_t opcode = code.bytes[index + is_wide];
    int popped;
    char pushed;
    bool moves_local =
        (opcode >= OPCODE_ILOAD && opcode <= OPCODE_ALOAD_3) || (opcode >= OPCODE_ISTORE && opcode <= OPCODE_ASTORE_3);
    if (bytecode_fixed_effect(opcode, &popped, &pushed)) {
        pop(types, popped);
        push_described(types, (const char[]){pushed, 0});
        return;
    }
    if (moves_local) {
        size_t local = bytecode_length(code, index) > 1 ? code.bytes[index + 1] : 0;
        move_local(types, opcode, is_wide ? bytecode_pool_index(code, index + 1) : local);
        return;
    }
    struct slot_type array;
    switch (is_wide ? OPCODE_WIDE : opcode) {
    case OPCODE_ACONST_NULL:
        push(types, (struct slot_type){.kind = TYPE_NULL});
        break;
    case OPCODE_AALOAD:
        array = pop(types, 2);
        push(types, array.kind == TYPE_NULL ? array : frame_types_element(types, array));
        break;
    case OPCODE_DUP ... OPCODE_SWAP:
        shuffle(types, opcode);
        break;
    case OPCODE_ARETURN:
        pop_described(types, descriptor_result(text_at(types, types->method->descriptor_index)));
        break;
    case OPCODE_ATHROW:
        pop_described(types, "Ljava/lang/Throwable;");
        break;
    case OPCODE_NEW:
        push(types, (struct slot_type){TYPE_UNINITIALIZED, index, NULL});
        break;
    case OPCODE_NEWARRAY:
        pop(types, 1);
        push(types, frame_types_object(types, (char[]){'[', "BSIJZCFD"[code.bytes[index + 1] % 8]}, 2));
        break;
    case OPCODE_LDC ... OPCODE_LDC2_W:
    case OPCODE_GETSTATIC ... OPCODE_INVOKEDYNAMIC:
    case OPCODE_ANEWARRAY:
    case OPCODE_CHECKCAST:
    case OPCODE_MULTIANEWARRAY:
        step_with_constant(types, opcode, index);
        break;
    default:
        types->has_failed = true;
    }
}
