/* The instructions of one method, as a class file holds them. The bytes are untrusted. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum opcode {
    OPCODE_IINC = 132,
    OPCODE_IFEQ = 153,
    OPCODE_GOTO = 167,
    OPCODE_JSR = 168,
    OPCODE_RET = 169,
    OPCODE_TABLESWITCH = 170,
    OPCODE_LOOKUPSWITCH = 171,
    OPCODE_IRETURN = 172,
    OPCODE_RETURN = 177,
    OPCODE_GETSTATIC = 178,
    OPCODE_PUTSTATIC = 179,
    OPCODE_GETFIELD = 180,
    OPCODE_PUTFIELD = 181,
    OPCODE_ATHROW = 191,
    OPCODE_WIDE = 196,
    OPCODE_IFNULL = 198,
    OPCODE_IFNONNULL = 199,
    OPCODE_GOTO_W = 200,
    OPCODE_JSR_W = 201,
};

struct bytecode {
    const uint8_t *bytes;
    size_t size;
};

/* The length of the instruction at `index`; 0 at the end, or if it is unknown or cut off. */
size_t bytecode_length(struct bytecode code, size_t index);

// NOLINTBEGIN(bugprone-macro-parentheses): `index` is a declared name
#define BYTECODE_EACH(index, code)                                                                                     \
    for (size_t index = 0, index##_length; (index##_length = bytecode_length(code, index)); index += index##_length)
// NOLINTEND(bugprone-macro-parentheses)

bool bytecode_starts_instruction(struct bytecode code, size_t index);

/* These take the index of an instruction whose length is not 0. */
bool bytecode_returns(struct bytecode code, size_t index);
/* Whether the next instruction is the only way on, exceptions aside. */
bool bytecode_runs_straight(struct bytecode code, size_t index);
/* The two bytes after the opcode, of an instruction that has them. */
size_t bytecode_pool_index(struct bytecode code, size_t index);

/* False unless the opcode alone tells the slots that it pops, and the descriptor of what it pushes. */
bool bytecode_fixed_effect(uint8_t opcode, int *popped, char *pushed);

enum bytecode_way_in {
    BYTECODE_BY_JUMP = 1,
    BYTECODE_FROM_PREVIOUS = 2,
};

/* For each byte, the ways in which control gets there. Past index 0, an instruction with none starts an exception
 * handler or is dead. The caller frees the array. */
uint8_t *bytecode_ways_in(struct bytecode code);
/* For each byte, whether control can get there without an exception. The caller frees the array. */
bool *bytecode_normal_flow(struct bytecode code);
/* Whether control may get to `goal` without having been at `avoided`. What a handler covers is not known, so each
 * counts as a way into the method, unless `avoided` is its very start. */
bool bytecode_may_bypass(struct bytecode code, size_t avoided, size_t goal);

enum bytecode_loop_edge {
    BYTECODE_JUMPS_BACK = 1,  /* It may go to the head, */
    BYTECODE_LEAVES_LOOP = 2, /* and this is where one of those may go instead. */
};

/* For each byte, its part in the loops that begin at `head`. NULL if there are none. The caller frees the array. */
uint8_t *bytecode_loop_edges(struct bytecode code, size_t head);
