/* The parts of a class that are served from its rebuilt class file, as the JVM keeps them in another form. */
#pragma once

#include "classfile/constant_pool.h"
#include "hotspot/method.h"
#include "jdwp/packet.h"

struct rebuilt_class;

/* Never NULL. If the class cannot be rebuilt, the rest finds nothing. */
struct rebuilt_class *rebuilt_class_read(struct vm *vm, const struct klass *klass);
void rebuilt_class_free(struct rebuilt_class *rebuilt);

/* These give a reader that has failed if the part is not there. */
struct jdwp_reader rebuilt_class_pool(const struct rebuilt_class *rebuilt, size_t *count);
struct jdwp_reader rebuilt_class_bytecodes(const struct rebuilt_class *rebuilt, struct vm *vm,
                                           const struct method *method);
/* Of the field that is declared at that place. NULL if it has none. */
const char *rebuilt_class_field_generic(const struct rebuilt_class *rebuilt, size_t index, struct arena *arena);
