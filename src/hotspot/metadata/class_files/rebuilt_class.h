/*
 * The parts of a class that a debugger gets from its rebuilt class file, as the JVM keeps them in another form. Under a
 * pause. The caller frees the class, and its bytes live until then.
 */
#pragma once

#include "hotspot/metadata/method.h"

struct rebuilt_class;

struct class_bytes {
    const uint8_t *next;
    size_t left;
    bool failed; /* The part is not there. */
};

/* Never NULL. If the class cannot be rebuilt, the rest finds nothing. */
struct rebuilt_class *rebuilt_class_read(struct vm *vm, const struct klass *klass);
void rebuilt_class_free(struct rebuilt_class *rebuilt);

struct class_bytes rebuilt_class_pool(const struct rebuilt_class *rebuilt, size_t *count);
struct class_bytes rebuilt_class_bytecodes(const struct rebuilt_class *rebuilt, struct vm *vm,
                                           const struct method *method);
/* Of the field that is declared at that place. NULL if it has none. */
const char *rebuilt_class_field_generic(const struct rebuilt_class *rebuilt, size_t index, struct arena *arena);
