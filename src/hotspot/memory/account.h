/* Giving each resident byte of a JVM's process to its use. */
#pragma once

#include "hotspot/runtime/vm.h"
#include "model/memory_account.h"

/* Of a file or a copy, since it reads widely. The caller frees the account. Warns of what it cannot tell. */
void memory_account_read(struct vm *vm, struct memory_account *out);
