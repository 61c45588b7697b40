/*
 * One pass in the order of the code, with a model of the operand stack. Compilers leave that stack empty between
 * statements, so the pass needs no flow of control: where it is unsure, it forgets the stack.
 */
#include "hotspot/metadata/method_calls.h"

#include "classfile/descriptor.h"
#include "classfile/opcodes.h"
#include "hotspot/metadata/method_code.h"
#include "hotspot/metadata/pool_cache.h"

enum {
    BRANCH_IF_TRUE = OPCODE_IFEQ + 1,
    BRANCH_IF_SET = OPCODE_IFNULL + 1,
    FIELD_READ_LENGTH = 3,
    OPCODE_ISTORE_0 = 59,
    OPCODE_AASTORE = 83,
    LOAD_OF_THIS = 42,
    LAST_BRANCH = 171,
    FIRST_RETURN = 172,
    LAST_RETURN = 177,
    OPCODE_THROW = 191,
    TYPE_OF_REFERENCES = 4, /* Loads and stores come in the order int, long, float, double, reference. */
    TRACKED_SLOTS = 256,
    SLOTS_IN_MASK = 64
};

struct pass {
    struct vm *vm;
    struct arena *arena;
    uint64_t pool;
    struct bytecode code;
    bool has_this;
    bool *is_normal; /* By bci. */
    VECTOR(struct origin *) stack;
    struct origin *stored[TRACKED_SLOTS];
    uint32_t first_stores[SLOTS_IN_MASK]; /* Their bci plus one. */
    size_t first_straight_call;           /* No branch has come since. */
    VECTOR(uint32_t) branches;
    VECTOR(struct code_call) calls;
    VECTOR(struct code_member) statics;
    VECTOR(struct code_loop) loops;
};

static struct origin *pop(struct pass *pass, int slots) {
    struct origin *last = NULL;
    while (slots--)
        last = pass->stack.count ? pass->stack.items[--pass->stack.count] : NULL;
    return last;
}

static void push_unknown(struct pass *pass, int slots) {
    while (slots--)
        VECTOR_PUSH(&pass->stack, NULL);
}

static void push(struct pass *pass, struct origin operand) {
    VECTOR_PUSH(&pass->stack, arena_copy(pass->arena, &operand, sizeof operand));
}

static void use(struct origin *operand) {
    while (operand && operand->kind == ORIGIN_VARIABLE)
        operand = operand->base;
    if (operand)
        operand->uses++;
}

static void move_variable(struct pass *pass, uint32_t bci) {
    const uint8_t *bytes = pass->code.bytes + bci;
    bool is_store = *bytes >= OPCODE_ISTORE;
    int first_short = is_store ? OPCODE_ISTORE_0 : OPCODE_ILOAD_0, number = *bytes - first_short;
    int type = number >= 0 ? number / 4 : *bytes - (is_store ? OPCODE_ISTORE : OPCODE_ILOAD);
    int slots = type == 1 || type == 3 ? 2 : 1;
    uint8_t slot = number >= 0 ? number % 4 : bytes[1];
    if (is_store && slot < SLOTS_IN_MASK && !pass->first_stores[slot])
        pass->first_stores[slot] = bci + 1;
    if (is_store)
        pass->stored[slot] = pop(pass, slots);
    else if (type == TYPE_OF_REFERENCES)
        push(pass, (struct origin){.kind = ORIGIN_VARIABLE, .slot = slot, .base = pass->stored[slot]});
    else
        push_unknown(pass, slots);
}

static void move_field(struct pass *pass, uint8_t opcode, struct code_member member) {
    bool is_static = opcode <= OPCODE_PUTSTATIC;
    char type = *member.descriptor;
    if (opcode == OPCODE_PUTSTATIC || opcode == OPCODE_PUTFIELD) {
        use(pop(pass, descriptor_slots(type)));
        pop(pass, !is_static);
        return;
    }
    struct origin *base = pop(pass, !is_static);
    if (type != 'L' && type != '[') {
        push_unknown(pass, descriptor_slots(type));
        return;
    }
    push(pass, (struct origin){.kind = is_static ? ORIGIN_STATIC : ORIGIN_FIELD, .member = member, .base = base});
    if (is_static)
        VECTOR_PUSH(&pass->statics, member);
}

static void add_call(struct pass *pass, uint8_t opcode, uint32_t bci, struct code_member member) {
    bool has_receiver = opcode != OPCODE_INVOKESTATIC && opcode != OPCODE_INVOKEDYNAMIC;
    size_t count = has_receiver, length;
    for (const char *type = member.descriptor + 1; (length = descriptor_length(type)); type += length)
        count += descriptor_slots(*type);
    struct origin **operands = arena_allocate(pass->arena, count + 1, sizeof(struct origin *));
    for (size_t i = count; i--;) {
        operands[i] = pop(pass, 1);
        if (i || *member.name != '<')
            use(operands[i]);
    }
    push_unknown(pass, descriptor_slots(*descriptor_result(member.descriptor)));
    if (opcode != OPCODE_INVOKEDYNAMIC)
        VECTOR_PUSH(&pass->calls, {member, !has_receiver, bci, bci, count, operands, !pass->is_normal[bci], 0});
}

static void forget_stack(struct pass *pass) {
    while (pass->stack.count)
        use(pop(pass, 1));
}

static void use_member(struct pass *pass, uint32_t bci) {
    uint8_t opcode = pass->code.bytes[bci];
    struct code_member member = pool_cache_member(pass->vm, pass->pool, pass->code.bytes + bci, pass->arena);
    if (!member.name || !member.descriptor || !*member.descriptor || (!member.holder && opcode != OPCODE_INVOKEDYNAMIC))
        forget_stack(pass);
    else if (opcode <= OPCODE_PUTFIELD)
        move_field(pass, opcode, member);
    else
        add_call(pass, opcode, bci, member);
}

static int64_t target_of(const struct pass *pass, uint32_t jump) {
    return (int64_t)jump + (int16_t)bytecode_pool_index(pass->code, jump);
}

static uint32_t first_branch_from(const struct pass *pass, uint32_t head) {
    size_t index = pass->branches.count - 1;
    while (index && pass->branches.items[index - 1] >= head)
        index--;
    return pass->branches.items[index];
}

static const char *awaited_field(struct pass *pass, uint32_t head, uint32_t end) {
    const uint8_t *bytes = pass->code.bytes;
    uint32_t branch = first_branch_from(pass, head);
    uint32_t read = head + (bytes[head] >= LOAD_OF_THIS && bytes[head] <= OPCODE_ALOAD_3);
    bool is_awaited = branch == read + FIELD_READ_LENGTH && target_of(pass, branch) > end &&
                      (bytes[read] == OPCODE_GETSTATIC || bytes[read] == OPCODE_GETFIELD) &&
                      (bytes[branch] == BRANCH_IF_TRUE || bytes[branch] == BRANCH_IF_SET);
    return is_awaited ? pool_cache_member(pass->vm, pass->pool, bytes + read, pass->arena).name : NULL;
}

static bool tests_variable(const struct pass *pass, uint32_t head, uint32_t end) {
    uint8_t first = pass->code.bytes[head];
    return first >= OPCODE_ILOAD && first <= OPCODE_ALOAD_3 && !(pass->has_this && first == LOAD_OF_THIS) &&
           target_of(pass, first_branch_from(pass, head)) > end;
}

static void note_jump(struct pass *pass, uint32_t bci) {
    int64_t target = target_of(pass, bci);
    VECTOR_PUSH(&pass->branches, bci);
    if (target >= 0 && target <= bci) {
        struct code_loop loop = {(uint32_t)target, bci, 0, tests_variable(pass, (uint32_t)target, bci),
                                 awaited_field(pass, (uint32_t)target, bci)};
        for (size_t slot = 0; slot < SLOTS_IN_MASK; slot++)
            loop.outer_slots |= (uint64_t)(pass->first_stores[slot] && pass->first_stores[slot] <= target) << slot;
        VECTOR_PUSH(&pass->loops, loop);
    }
    for (size_t i = pass->calls.count; i-- && pass->calls.items[i].last_start >= target;)
        pass->calls.items[i].last_start = bci;
}

static void note_flow(struct pass *pass, uint32_t bci) {
    uint8_t opcode = pass->code.bytes[bci];
    bool leaves = (opcode >= FIRST_RETURN && opcode <= LAST_RETURN) || opcode == OPCODE_THROW;
    if (!leaves && (opcode < OPCODE_IFEQ || opcode > LAST_BRANCH) && opcode < OPCODE_IFNULL)
        return;
    for (; pass->first_straight_call < pass->calls.count; pass->first_straight_call++)
        pass->calls.items[pass->first_straight_call].leaves_at = leaves ? bci : 0;
}

static void step(struct pass *pass, uint32_t bci) {
    uint8_t opcode = pass->code.bytes[bci];
    int popped;
    char pushed;
    if ((opcode >= OPCODE_IFEQ && opcode <= OPCODE_GOTO) || opcode == OPCODE_IFNULL || opcode == OPCODE_IFNONNULL)
        note_jump(pass, bci);
    if (opcode >= OPCODE_GETSTATIC && opcode <= OPCODE_INVOKEDYNAMIC) {
        use_member(pass, bci);
    } else if ((opcode >= OPCODE_ILOAD && opcode <= OPCODE_ALOAD_3) ||
               (opcode >= OPCODE_ISTORE && opcode <= OPCODE_ASTORE_3)) {
        move_variable(pass, bci);
    } else if (opcode == OPCODE_NEW) {
        push(pass, (struct origin){.kind = ORIGIN_NEW});
    } else if (opcode == OPCODE_ANEWARRAY || opcode == OPCODE_AASTORE) {
        /* The array of a call with variable arguments is filled while its other operands are on the stack. */
        use(pop(pass, 1));
        pop(pass, opcode == OPCODE_AASTORE ? 2 : 0);
        push_unknown(pass, opcode == OPCODE_ANEWARRAY);
    } else if (opcode == OPCODE_DUP && pass->stack.count) {
        VECTOR_PUSH(&pass->stack, *VECTOR_LAST(&pass->stack));
    } else if (opcode >= OPCODE_ACONST_NULL && opcode <= OPCODE_LDC2_W &&
               !bytecode_fixed_effect(opcode, &popped, &pushed)) {
        push_unknown(pass, opcode == OPCODE_LDC2_W ? 2 : 1);
    } else if (opcode != OPCODE_ARETURN && opcode != OPCODE_GOTO && bytecode_fixed_effect(opcode, &popped, &pushed)) {
        pop(pass, popped);
        push_unknown(pass, descriptor_slots(pushed));
    } else if (opcode != OPCODE_CHECKCAST) {
        forget_stack(pass);
    }
}

const struct method_calls *method_calls_read(struct vm *vm, const struct method *method, struct arena *arena) {
    struct method_calls *out = ARENA_NEW(arena, struct method_calls);
    uint8_t *bytes = method->code_size ? method_read_opcodes(vm, method) : NULL;
    if (!bytes)
        return out;
    struct pass pass = {.vm = vm,
                        .arena = arena,
                        .pool = vm_get(vm, method_constant_part(vm, method), VM_CONST_METHOD_CONSTANTS),
                        .code = {bytes, method->code_size},
                        .has_this = !(method->access & ACC_STATIC)};
    pass.is_normal = bytecode_normal_flow(pass.code);
    BYTECODE_EACH(bci, pass.code) {
        step(&pass, bci);
        note_flow(&pass, bci);
    }
    if ((out->count = pass.calls.count))
        out->calls = arena_copy(arena, pass.calls.items, pass.calls.count * sizeof *pass.calls.items);
    if ((out->static_count = pass.statics.count))
        out->statics = arena_copy(arena, pass.statics.items, pass.statics.count * sizeof *pass.statics.items);
    if ((out->loop_count = pass.loops.count))
        out->loops = arena_copy(arena, pass.loops.items, pass.loops.count * sizeof *pass.loops.items);
    VECTOR_FREE(&pass.loops);
    VECTOR_FREE(&pass.branches);
    VECTOR_FREE(&pass.stack);
    VECTOR_FREE(&pass.calls);
    VECTOR_FREE(&pass.statics);
    free(pass.is_normal);
    free(bytes);
    return out;
}
