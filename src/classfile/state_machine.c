#include "classfile/state_machine.h"

#include "classfile/idioms.h"
#include "classfile/opcodes.h"

#include <string.h>

enum {
    OPCODE_NOP = 0,
    OPCODE_IF_ACMPNE = 166,
    DEFAULT_OF_SWITCH = 0,
    FIRST_CASE_OF_SWITCH = 12,
    SHORTEST_IDIOM = 4,
};

static bool names_member(const struct constant_pool *pool, struct bytecode code, size_t index, int opcode,
                         const char *name) {
    struct constant_member member;
    return code.bytes[index] == opcode && constant_pool_member(pool, bytecode_pool_index(code, index), &member) &&
           constant_text_is(member.name, name);
}

static size_t operands_of_switch(size_t index) {
    return (index + 4) & ~(size_t)3;
}

static size_t target_of_switch(struct bytecode code, size_t index, size_t offset) {
    const uint8_t *at = code.bytes + operands_of_switch(index) + offset;
    return index + ((size_t)at[0] << 24 | at[1] << 16 | at[2] << 8 | at[3]);
}

/* It stores the value that means "suspended", and switches on the label. `mark` gets that value's slot, if it has a
 * use. */
static bool read_dispatch(const struct constant_pool *pool, struct bytecode code, struct state_machine *machine,
                          int *mark) {
    bool has_mark = false;
    size_t last = 0, before_last = 0;
    BYTECODE_EACH(index, code) {
        if (index && names_member(pool, code, last, OPCODE_INVOKESTATIC, "getCOROUTINE_SUSPENDED")) {
            *mark = bytecode_stored_object(code, index);
            has_mark = true;
        }
        if (code.bytes[index] == OPCODE_TABLESWITCH) {
            if (!has_mark || !names_member(pool, code, last, OPCODE_GETFIELD, "label") ||
                index + bytecode_length(code, index) <= operands_of_switch(index) + FIRST_CASE_OF_SWITCH)
                return false;
            *machine = (struct state_machine){.dispatch = index,
                                              .start = target_of_switch(code, index, FIRST_CASE_OF_SWITCH),
                                              .misuse = target_of_switch(code, index, DEFAULT_OF_SWITCH),
                                              .continuation = bytecode_loaded_object(code, before_last)};
            bool fits = index < machine->start && machine->start < machine->misuse && machine->misuse < code.size;
            return fits && machine->continuation >= 0;
        }
        before_last = last;
        last = index;
    }
    return false;
}

struct state_machine state_machine_read(const struct constant_pool *pool, struct bytecode code, struct arena *arena) {
    struct state_machine machine;
    int mark = -1;
    if (!read_dispatch(pool, code, &machine, &mark))
        return (struct state_machine){0};
    machine.suspensions = arena_allocate(arena, code.size / SHORTEST_IDIOM, sizeof *machine.suspensions);
    machine.droppings = arena_allocate(arena, code.size / SHORTEST_IDIOM, sizeof *machine.droppings);
    size_t last = 0, before_last = 0;
    BYTECODE_EACH(index, code) {
        int slot = index > machine.start ? bytecode_loaded_object(code, last) : -1;
        if (slot >= 0 && slot == mark && code.bytes[index] == OPCODE_ARETURN &&
            code.bytes[before_last] == OPCODE_IF_ACMPNE) {
            size_t rejoin = before_last + bytecode_pool_index(code, before_last);
            if (index < rejoin && rejoin < machine.misuse)
                machine.suspensions[machine.suspension_count++] = (struct suspension){last, rejoin};
        } else if (slot >= 0 && names_member(pool, code, index, OPCODE_INVOKESTATIC, "nullOutSpilledVariable")) {
            machine.droppings[machine.dropping_count++] = (struct dropping){index, slot};
        }
        before_last = last;
        last = index;
    }
    return machine;
}

bool state_machine_owns(const struct state_machine *machine, size_t index) {
    for (size_t i = 0; i < machine->suspension_count; i++) {
        if (machine->suspensions[i].leave <= index && index < machine->suspensions[i].rejoin)
            return true;
    }
    return machine->dispatch && (index < machine->start || index >= machine->misuse);
}

bool state_machine_rejoins_at(const struct state_machine *machine, size_t index) {
    for (size_t i = 0; i < machine->suspension_count; i++) {
        if (machine->suspensions[i].rejoin == index)
            return true;
    }
    return false;
}

struct bytecode state_machine_unfold(const struct state_machine *machine, struct bytecode code, struct arena *arena) {
    if (!machine->dispatch)
        return code;
    uint8_t *bytes = arena_copy(arena, code.bytes, code.size);
    memset(bytes, OPCODE_NOP, machine->start);
    for (const struct suspension *each = machine->suspensions; each < machine->suspensions + machine->suspension_count;
         each++)
        memset(bytes + each->leave, OPCODE_NOP, each->rejoin - each->leave);
    return (struct bytecode){bytes, code.size};
}
