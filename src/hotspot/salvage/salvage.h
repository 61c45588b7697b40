/*
 * Reading a core that has lost libjvm's own data. That lies near the top of the address space, so it is among the first
 * things that a cut takes. It holds the structure tables, and the static variables that lead to everything else. The
 * tables are rebuilt from the library's file, and what the variables pointed to is recognised by its content. What is
 * found belongs to the runtime. After a failure the vm can only be closed.
 */
#pragma once

#include "hotspot/runtime/vm.h"

/* Whether a page of the data is all zeros though the file gives it much else. */
bool salvage_is_wiped(struct module *libjvm);
/*
 * In place of reading the tables and the version. Sets vm->salvage. What a cut has spared of the data is still read,
 * but none of it if it is damaged, since a zero that was written over a variable looks like a value.
 */
struct error *salvage_open(struct vm *vm, bool is_damaged);
/* In place of reading the flags and the settings. A variable that is not found again stays unreadable. */
struct error *salvage_prepare(struct vm *vm);
