/*
 * The JVM's -XX flags. They need no pause. Their list belongs to the runtime. A value is read when it is asked for, as
 * some can be set later, and its text lives as long as the snapshot.
 */
#pragma once

#include "hotspot/runtime/vm.h"
#include "model/settings.h"

struct vm_flag {
    const char *name;
    const char *type; /* HotSpot's: bool, intx, ccstr... */
    const char *origin;
    uint64_t address;
};

/* Fills vm->runtime.flags, sorted by name. */
struct error *vm_flags_read(struct vm *vm);
/* For one that was worked out, not read. Its origin is NULL. */
void vm_flags_add(struct vm *vm, struct vm_flag flag);
struct flag_value vm_flag_value(struct vm *vm, const struct vm_flag *flag);
void vm_flags_clear(struct vm *vm);

/* False if the JVM lacks the flag, or a salvage could not work it out. */
static inline bool vm_has_flag(const struct vm *vm, enum xx_flag flag) {
    return vm->runtime.flag_by_row[flag];
}

/* Where the flag is lacking, this is the value that its row states for the release. If there is none, it leaves a gap.
 */
uint64_t vm_flag_number(struct vm *vm, enum xx_flag flag);
/* Of a flag that is a text. One that is lacking leaves a gap, and is empty. */
const char *vm_flag_text(struct vm *vm, enum xx_flag flag);
