/*
 * What a debugger asks about a class, beyond what every reader needs. Under a pause. Texts live as long as the
 * snapshot, and the caller frees the lists.
 */
#pragma once

#include "hotspot/metadata/method.h"

/* As JVMTI gives it: "Ljava/lang/String;", "[I", or for a hidden class "LMain$$Lambda.0x0000123;". */
const char *klass_signature(struct vm *vm, const struct klass *klass);
/* As JVMTI gives them: a nested class has those of its declaration. */
uint32_t klass_modifiers(struct vm *vm, const struct klass *klass);

/* The rest is not for arrays. Each is NULL if the class has none. */
const char *klass_source_file(struct vm *vm, const struct klass *klass);
const char *klass_generic_signature(struct vm *vm, const struct klass *klass);
/* Its major version in the upper half. */
uint32_t klass_file_version(struct vm *vm, const struct klass *klass);

/* One of the fields that moved from the class to its constant pool, named both ways. */
uint16_t klass_moved_fact(struct vm *vm, uint64_t klass, enum vm_entry entry);

bool klass_implements(struct vm *vm, const struct klass *klass, const char *interface);

/* These append addresses, in the order of declaration as far as the JVM keeps it. False if the table is damaged. */
bool klass_list_interfaces(struct vm *vm, uint64_t klass, word_list *out);
bool klass_list_methods(struct vm *vm, uint64_t klass, word_list *out);

/*
 * The method's own address, unless it was running when its class was redefined. Then that of its successor if it has
 * the same opcodes, as after most retransformations; and else 0.
 */
uint64_t method_current_version(struct vm *vm, const struct method *method);
