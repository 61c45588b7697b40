/* The calls that a method's code makes, and where the objects that it passes come from. They last for one reading. */
#pragma once

#include "model/classes.h"

enum origin_kind {
    ORIGIN_VARIABLE,
    ORIGIN_FIELD,
    ORIGIN_STATIC,
    ORIGIN_NEW
};

struct code_member {
    const char *holder; /* As Class.getName() gives it. */
    const char *name, *descriptor;
    struct klass *klass; /* NULL until the method's class has used the holder. */
};

/* An object as the code names it. NULL stands for one that comes about in any other way. */
struct origin {
    enum origin_kind kind;
    uint16_t slot;             /* Of a variable. */
    struct code_member member; /* Of a field. */
    struct origin *base;       /* The object that has the field, or what the code last stored in the variable. */
    uint32_t uses;             /* Of a new object: the places that call it, pass it on, store it or return it. */
};

struct code_call {
    struct code_member callee;
    bool is_static;
    uint32_t bci;
    uint32_t last_start; /* The last bci from which the method can come to it, by way of its loops. */
    size_t operand_count;
    struct origin *const *operands; /* In step with the callee's slots, so a receiver is the first. */
    bool follows_exception;         /* The method can come to it only by way of a handler. */
    uint32_t leaves_at;             /* The return or throw that follows it with no branch in between, or 0. */
};

static inline bool call_is_in_loop(const struct code_call *call) {
    return call->last_start > call->bci;
}

/* From the target of a jump back to that jump. */
struct code_loop {
    uint32_t head, end;
    uint64_t outer_slots; /* A bit for each of the first variables that is set before the loop. */
    bool
        tests_variable; /* It begins with a condition for its end, and that begins with a variable other than `this`. */
    const char *awaited_field; /* The condition is just that this field is false or null. Otherwise NULL. */
};

struct method_calls {
    size_t count;
    const struct code_call *calls; /* By their bci. */
    size_t static_count;
    const struct code_member *statics; /* The static fields of a reference type that it reads. */
    size_t loop_count;
    const struct code_loop *loops;
};
