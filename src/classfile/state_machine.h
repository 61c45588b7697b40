/*
 * What Kotlin makes of a suspend function or lambda. The method returns wherever the coroutine is suspended, and is
 * called anew to resume it, with zeros for its arguments. A switch at its start then jumps to code that restores the
 * variables. The bytes are untrusted.
 */
#pragma once

#include "base/arena.h"
#include "classfile/bytecode.h"
#include "classfile/constant_pool.h"

struct suspension {
    size_t leave;  /* From here the method returns, and after that it restores the variables, */
    size_t rejoin; /* up to here, where it also goes on if the call has not suspended it. */
};

/* A variable that the rest of the function does not use. From Kotlin 2.2 on it is restored as null. */
struct dropping {
    size_t index;
    int slot;
};

struct state_machine {
    size_t dispatch;  /* The switch. 0 if the method is no state machine. */
    size_t start;     /* Where that goes in a new call, */
    size_t misuse;    /* and where to throw, at the method's end. */
    int continuation; /* The slot of the object that holds the state. */
    struct suspension *suspensions;
    struct dropping *droppings;
    size_t suspension_count, dropping_count;
};

struct state_machine state_machine_read(const struct constant_pool *pool, struct bytecode code, struct arena *arena);
/* Whether the instruction is the compiler's own, and belongs to no line of the source. */
bool state_machine_owns(const struct state_machine *machine, size_t index);
bool state_machine_rejoins_at(const struct state_machine *machine, size_t index);
/* A copy in which control flows as in the source, for the analyses of bytecode.h. */
struct bytecode state_machine_unfold(const struct state_machine *machine, struct bytecode code, struct arena *arena);
