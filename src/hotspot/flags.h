/* The JVM's -XX flags. */
#pragma once

#include "hotspot/vm.h"

struct vm_flag {
    const char *name;
    const char *type; /* HotSpot's: bool, intx, ccstr... */
    const char *origin;
    uint64_t address;
};

enum flag_form {
    FLAG_BOOLEAN,
    FLAG_SIGNED,
    FLAG_UNSIGNED,
    FLAG_REAL,
    FLAG_TEXT
};

struct flag_value {
    enum flag_form form;
    uint64_t number;
    double real;
    const char *text;
};

/* Fills vm->flags, sorted by name. */
struct error *vm_flags_read(struct vm *vm);
/* For one that was worked out, not read. Its origin is NULL. */
void vm_flags_add(struct vm *vm, struct vm_flag flag);
struct flag_value vm_flag_value(struct vm *vm, const struct vm_flag *flag);
/* 0 for a flag that this JVM does not have. */
uint64_t vm_flag_number(struct vm *vm, const char *name);
