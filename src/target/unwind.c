#include "target/unwind.h"

#include "target/module.h"

#include <dwarf.h>
#include <elfutils/libdw.h>

struct evaluation {
    struct target *target;
    const struct registers *registers;
    uint64_t frame_address;
    uint64_t stack[16];
    size_t depth;
    bool is_value; /* Rather than the address of the value. */
};

static bool push(struct evaluation *state, uint64_t value) {
    if (state->depth == COUNT_OF(state->stack))
        return false;
    state->stack[state->depth++] = value;
    return true;
}

static bool push_register(struct evaluation *state, uint64_t number, uint64_t offset, unsigned pc_number) {
    if (number == pc_number && !state->registers->link)
        return push(state, state->registers->pc + offset);
    return register_is_known(state->registers, number) && push(state, state->registers->value[number] + offset);
}

static bool apply_binary(struct evaluation *state, unsigned atom) {
    if (state->depth < 2)
        return false;
    uint64_t right = state->stack[--state->depth], left = state->stack[--state->depth];
    switch (atom) {
    case DW_OP_plus:
        return push(state, left + right);
    case DW_OP_minus:
        return push(state, left - right);
    case DW_OP_mul:
        return push(state, left * right);
    case DW_OP_and:
        return push(state, left & right);
    case DW_OP_shl:
        return push(state, left << (right & 63));
    case DW_OP_ge:
        return push(state, (int64_t)left >= (int64_t)right);
    default:
        return false;
    }
}

/* Covers what compilers, linkers and libc put into .eh_frame; anything else fails the step. */
static bool apply(struct evaluation *state, const Dwarf_Op *op, unsigned pc_number) {
    if (op->atom >= DW_OP_lit0 && op->atom <= DW_OP_lit31)
        return push(state, op->atom - DW_OP_lit0);
    if (op->atom >= DW_OP_const1u && op->atom <= DW_OP_consts)
        return push(state, op->number);
    if (op->atom >= DW_OP_breg0 && op->atom <= DW_OP_breg31)
        return push_register(state, op->atom - DW_OP_breg0, op->number, pc_number);
    switch (op->atom) {
    case DW_OP_bregx:
        return push_register(state, op->number, op->number2, pc_number);
    case DW_OP_regx:
        state->is_value = true;
        return push_register(state, op->number, 0, pc_number);
    case DW_OP_call_frame_cfa:
        return push(state, state->frame_address);
    case DW_OP_stack_value:
        return state->is_value = true;
    case DW_OP_plus_uconst:
        return push(state, op->number) && apply_binary(state, DW_OP_plus);
    case DW_OP_deref:
        return state->depth &&
               target_read(state->target, state->stack[state->depth - 1], &state->stack[state->depth - 1], 8);
    default:
        return apply_binary(state, op->atom);
    }
}

static bool evaluate(struct evaluation *state, const Dwarf_Op *ops, size_t count, unsigned pc_number, uint64_t *out) {
    state->depth = 0;
    state->is_value = false;
    for (size_t i = 0; i < count; i++) {
        if (!apply(state, &ops[i], pc_number))
            return false;
    }
    *out = state->depth ? state->stack[state->depth - 1] : 0;
    return state->depth;
}

enum rule {
    RULE_RECOVERED,
    RULE_UNCHANGED,
    RULE_UNDEFINED,
    RULE_FAILED
};

static enum rule recover(struct evaluation *state, Dwarf_Frame *frame, int number, unsigned pc_number, uint64_t *out) {
    Dwarf_Op storage[3], *ops;
    size_t count;
    if (dwarf_frame_register(frame, number, storage, &ops, &count) != 0)
        return RULE_FAILED;
    if (!count)
        return ops ? RULE_UNDEFINED : RULE_UNCHANGED;
    bool found =
        evaluate(state, ops, count, pc_number, out) && (state->is_value || target_read(state->target, *out, out, 8));
    return found ? RULE_RECOVERED : RULE_FAILED;
}

static enum unwind_result step_by_rules(struct target *target, Dwarf_Frame *frame, struct registers *registers) {
    const struct arch *arch = target->arch;
    struct evaluation state = {.target = target, .registers = registers};
    bool is_signal_frame;
    int pc_number = dwarf_frame_info(frame, NULL, NULL, &is_signal_frame);
    Dwarf_Op *ops;
    size_t count;
    uint64_t frame_address;
    if (pc_number < 0 || dwarf_frame_cfa(frame, &ops, &count) != 0)
        return UNWIND_FAILED;
    if (!evaluate(&state, ops, count, pc_number, &frame_address) &&
        !(arch->has_back_chain && target_read(target, registers->value[arch->sp_register], &frame_address, 8)))
        return UNWIND_FAILED;
    state.frame_address = frame_address;

    struct registers caller = {.thread_pointer = registers->thread_pointer, .pc_is_return_address = !is_signal_frame};
    enum rule rule = recover(&state, frame, pc_number, pc_number, &caller.pc);
    if (rule == RULE_FAILED)
        return UNWIND_FAILED;
    bool is_leaf = rule == RULE_UNCHANGED && registers->link;
    caller.pc = (is_leaf ? registers->link : caller.pc) & ~arch->signature_bits;
    if (!caller.pc && (rule != RULE_RECOVERED || !is_signal_frame))
        return UNWIND_OUTERMOST;
    for (int number = 0; number < REGISTER_COUNT; number++) {
        bool is_callee_saved = arch->callee_saved >> number & 1;
        uint64_t value;
        if (number == pc_number || (!is_callee_saved && !is_signal_frame))
            continue;
        rule = recover(&state, frame, number, pc_number, &value);
        if (rule == RULE_RECOVERED)
            register_set(&caller, number, value);
        else if (rule != RULE_FAILED && is_callee_saved && register_is_known(registers, number))
            register_set(&caller, number, registers->value[number]);
    }
    /* A signal handler may run on another stack; any other caller lies further up the same one, unless it called
     * a function that has no frame yet. */
    if (!is_signal_frame && frame_address < registers->value[arch->sp_register] + !registers->link)
        return UNWIND_FAILED;
    register_set(&caller, arch->sp_register, frame_address);
    *registers = caller;
    return UNWIND_CALLER;
}

/* Looking for code that is not there says nothing about damage to the target. */
static bool probe(struct target *target, uint64_t address, uint64_t *out) {
    uint64_t faults = target->fault_count;
    bool is_readable = target_read(target, address, out, sizeof *out);
    target->fault_count = faults;
    return is_readable;
}

/* Not every kernel or libc describes the code that a handler returns to. */
static bool step_out_of_handler(struct target *target, struct registers *registers) {
    const struct arch *arch = target->arch;
    uint8_t context[LARGEST_CONTEXT];
    uint64_t code, thread_pointer = registers->thread_pointer;
    if (!probe(target, registers->pc, &code) || code != arch->signal_return_code ||
        !target_read(target, registers->value[arch->sp_register] + arch->context_above_sp, context, arch->context_size))
        return false;
    arch->decode_context(context, registers);
    registers->thread_pointer = thread_pointer;
    return true;
}

uint64_t unwind_signal_info(struct target *target, const struct registers *registers) {
    const int *places = target->arch->signal_info_above_sp;
    uint64_t sp = registers->value[target->arch->sp_register], other = sp + places[1], pointer;
    /* Where there is a choice, the kernel leaves its address two words before it. */
    return places[1] && probe(target, other - 16, &pointer) && pointer == other ? other : sp + places[0];
}

/* Needs no unwind data, but only a function that has made a call is sure to have a frame. */
static enum unwind_result step_by_back_chain(struct target *target, struct registers *registers) {
    enum {
        SAVED_LINK = 16
    };
    const struct arch *arch = target->arch;
    struct registers caller = {.thread_pointer = registers->thread_pointer, .pc_is_return_address = true};
    uint64_t sp = registers->value[arch->sp_register], caller_sp;
    if (!arch->has_back_chain || !registers->pc_is_return_address || !target_read(target, sp, &caller_sp, 8))
        return UNWIND_FAILED;
    if (!caller_sp)
        return UNWIND_OUTERMOST;
    if (caller_sp <= sp || !target_read(target, caller_sp + SAVED_LINK, &caller.pc, 8))
        return UNWIND_FAILED;
    register_set(&caller, arch->sp_register, caller_sp);
    *registers = caller;
    return UNWIND_CALLER;
}

enum unwind_result unwind_step_from_call(struct target *target, struct registers *registers) {
    const struct arch *arch = target->arch;
    uint64_t pc = registers->link;
    if (!pc) {
        if (!target_read(target, registers->value[arch->sp_register], &pc, 8))
            return UNWIND_FAILED;
        registers->value[arch->sp_register] += 8;
    }
    registers->pc = pc & ~arch->signature_bits;
    registers->link = 0;
    registers->known &= arch->callee_saved | 1u << arch->sp_register;
    registers->pc_is_return_address = true;
    return UNWIND_CALLER;
}

/* On x86-64: a call with a 32-bit distance, or one through a register or memory, which takes two to seven bytes. */
static bool follows_a_call(struct target *target, uint64_t pc) {
    enum {
        CALL = 0xe8,
        INDIRECT = 0xff,
        OPERATION_BITS = 0x38,
        OPERATION_CALL = 0x10
    };
    uint64_t word;
    uint8_t before[sizeof word];
    if (!probe(target, pc - sizeof word, &word))
        return false;
    memcpy(before, &word, sizeof word);
    bool is_call = before[sizeof word - 5] == CALL;
    for (size_t at = 1; at + 1 < sizeof word; at++)
        is_call |= before[at] == INDIRECT && (before[at + 1] & OPERATION_BITS) == OPERATION_CALL;
    return is_call;
}

/* Assembly often has no unwind data, musl's for one. A call leaves the stack 8 off its alignment, and a frame does not.
 */
static bool is_leaf_without_frame(struct target *target, const struct registers *registers) {
    uint64_t sp = registers->value[target->arch->sp_register], caller;
    return target->arch->elf_machine == EM_X86_64 && !registers->pc_is_return_address && sp % 16 == 8 &&
           probe(target, sp, &caller) && follows_a_call(target, caller);
}

enum unwind_result unwind_step(struct target *target, struct registers *registers) {
    if (step_out_of_handler(target, registers))
        return UNWIND_CALLER;
    /* A call can be the last instruction of its function. */
    uint64_t pc = registers->pc - registers->pc_is_return_address, code;
    struct module *module = module_at(target, pc);
    if (!module && !registers->pc_is_return_address && !probe(target, pc, &code))
        return unwind_step_from_call(target, registers); /* A call through a wild pointer. */
    if (module && module_elf(module) && !module->cfi)
        module->cfi = dwarf_getcfi_elf(module->elf);
    Dwarf_Frame *frame;
    if (!module || !module->cfi || dwarf_cfi_addrframe(module->cfi, pc - module->bias, &frame) != 0)
        return module && is_leaf_without_frame(target, registers) ? unwind_step_from_call(target, registers)
                                                                  : step_by_back_chain(target, registers);
    enum unwind_result result = step_by_rules(target, frame, registers);
    free(frame);
    return result;
}
