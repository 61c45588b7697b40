/* The classes that one breakpoint's expressions have met, as `expr` wants them. They stay loaded until it ends.
 * Any number of threads may use it, from inside the gate. */
#pragma once

#include "agent/jvm/jvm.h"
#include "expr/host.h"

struct types;

struct types *types_new(void);
void types_free(JNIEnv *env, struct types *types);

/* NULL for a primitive type. */
struct expr_class *types_of(JNIEnv *env, struct types *types, jclass type);
/* The rest are the operations of `struct expr_host_ops`. `must_guess` says that no loader can be asked. */
struct error *types_find(JNIEnv *env, struct types *types, const char *signature, struct expr_class *from,
                         bool must_guess, struct expr_class **out) MUST_USE;
struct error *types_describe(JNIEnv *env, struct types *types, struct expr_class *class, enum expr_part part) MUST_USE;
bool types_is_initialized(struct expr_class *class);

static inline jclass types_java_class(const struct expr_class *class) {
    return (jclass)(uintptr_t) class->id;
}

/* From the JVM's encoding to that of base/text.h. */
const char *types_copy_name(struct arena *arena, const char *name);
