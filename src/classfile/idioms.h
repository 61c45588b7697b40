/*
 * What a method's code tells of its source, by the way in which compilers write it. The bytes are untrusted, and code
 * that fits no pattern gives the answer that claims least.
 */
#pragma once

#include "classfile/bytecode.h"
#include "classfile/constant_pool.h"

/* Whether it has local variables beside its parameters. */
bool bytecode_stores_locals(struct bytecode code);

/* The slot from which that instruction loads an object, or in which it stores one. Else -1. */
int bytecode_loaded_object(struct bytecode code, size_t index);
int bytecode_stored_object(struct bytecode code, size_t index);

/* Whether it ever stores an object in that slot. */
bool bytecode_stores_object_in(struct bytecode code, size_t slot);

/* Whether it only returns a field of `this` or a static one, which it gives. */
bool bytecode_only_gets(const struct constant_pool *pool, struct bytecode code, struct constant_member *field);

/* Gives its class. Kotlin keeps the one object of a lambda that captures nothing in a static field, which counts too.
 */
bool bytecode_makes_object(const struct constant_pool *pool, struct bytecode code, size_t index,
                           struct constant_text *name);

/* Whether the instructions from `start` up to `end` surely belong to one statement. */
bool bytecode_is_one_statement(const struct constant_pool *pool, struct bytecode code, size_t start, size_t end);

struct capture_prologue {
    size_t end;      /* From this index on, the fields have their values. */
    bool stores_all; /* Else it leaves that to another constructor, which it calls. */
};

/* A constructor first stores the outer instance and the captured variables, of which its class has `count`. */
struct capture_prologue bytecode_capture_prologue(struct bytecode code, size_t count);

enum synchronized_blocks {
    SYNCHRONIZES_NEVER,
    SYNCHRONIZES_ON_FIRST_SLOT, /* Only on `this`, if it has one. */
    SYNCHRONIZES_ON_OTHERS,
};

enum synchronized_blocks bytecode_synchronized_blocks(struct bytecode code);
