/* The start and end that every command with a TARGET shares. */
#pragma once

#include "cli/command.h"
#include "hotspot/runtime/vm.h"

/* Opens and prepares the JVM, with the invocation's --sysroot. */
struct error *open_vm(struct invocation *invocation, const char *target_name, struct vm **out);
/* After printing, which can read too: vm_check(), and if that fails the text that is not written yet is dropped. */
struct error *check_printed(struct invocation *invocation, struct vm *vm) MUST_USE;
/* Closes its target too. */
void close_vm(struct vm *vm);

/* Writes a process as a core into an empty file, with as short a pause as can be had. */
struct error *capture_vm(struct vm *vm, int descriptor);

/* Such as "OpenJDK 64-Bit Server VM". */
const char *vm_product_name(struct vm *vm);
/* The JDK's version as people know it: "1.8.0_472", "21.0.10+7". */
const char *vm_jdk_version(struct vm *vm);
/* The member "target" of a JSON document. */
void json_target(struct output *output, struct vm *vm);
