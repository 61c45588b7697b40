/* Methods and places in them, each decoded once. */
#pragma once

#include "hotspot/metadata/klass.h"

struct method {
    uint64_t address;
    struct klass *holder;
    const char *name, *signature;
    const char *source_file; /* May be NULL. */
    uint16_t access;
    uint16_t parameter_slots, local_slots;
    uint64_t code; /* The bytecodes. */
    uint32_t code_size;
    uint64_t line_table, end; /* The table is 0 if there is none; it stops before `end`. */
};

enum location_kind {
    LOCATION_JAVA,
    LOCATION_NATIVE,
    LOCATION_STUB
};

/* Equal places are the same struct. */
struct location {
    enum location_kind kind;
    uint32_t index; /* Counts the vm's locations from 0. */

    const struct method *method;
    int bci;
    int line;                              /* -1 if unknown. */
    const struct local_slots *local_slots; /* Set by local_slots_at(). */

    uint64_t pc;
    bool pc_is_return_address;
    const char *symbol;  /* A stub's name, or a function's; may be NULL. */
    const char *library; /* May be NULL. */
    uint64_t offset;     /* From the function, or without one from the library. */
};

/* NULL if no method is there. */
const struct method *method_at(struct vm *vm, uint64_t address);
const struct method *method_named(struct vm *vm, const struct klass *holder, const char *name);
bool method_is(const struct method *method, const char *holder, const char *name);

/* NULL if the method has no such bytecode. */
const struct location *location_in_method(struct vm *vm, const struct method *method, int64_t bci);
const struct location *location_in_stub(struct vm *vm, uint64_t stub, const char *name);
/* It has no names before locations_name_native(), which needs no pause. */
const struct location *location_in_native_code(struct vm *vm, uint64_t pc, bool is_return_address);
void locations_name_native(struct vm *vm);
