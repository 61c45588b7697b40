/*
 * Methods and places in them. They are records of the metadata cache, and in one reading each exists once. They need a
 * pause, and live as long as the snapshot.
 */
#pragma once

#include "hotspot/metadata/klass.h"

/* What lies behind each struct method that this layer gives out. */
struct method_record {
    struct method method;
    uint64_t code;            /* The bytecodes. */
    uint64_t line_table, end; /* The table is 0 if there is none; it stops before `end`. */
};

static inline const struct method_record *method_record(const struct method *method) {
    return (const struct method_record *)method;
}

/* The same for each struct location. */
struct location_record {
    struct location location;
    uint64_t module_serial; /* Of the library that native code lies in; 0 for none. */
};

/* NULL if no method is there. */
const struct method *method_at(struct vm *vm, uint64_t address);
/* Of those that the class itself declares. One that cannot be read is NULL. */
size_t methods_count(struct vm *vm, const struct klass *holder);
const struct method *methods_get(struct vm *vm, const struct klass *holder, size_t index);
const struct method *method_named(struct vm *vm, const struct klass *holder, const char *name);
/* Of those that the class itself declares. A NULL descriptor means any. */
const struct method *method_described(struct vm *vm, const struct klass *holder, const char *name,
                                      const char *descriptor);

/* NULL if the method has no such bytecode. */
const struct location *location_in_method(struct vm *vm, const struct method *method, int64_t bci);
const struct location *location_in_stub(struct vm *vm, uint64_t stub, const char *name);
/* It has no names before locations_name_native(), which needs no pause. */
const struct location *location_in_native_code(struct vm *vm, uint64_t pc, bool is_return_address);
void locations_name_native(struct vm *vm);
