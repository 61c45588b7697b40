/* What a class is to someone who looks for the holder of memory. */
#pragma once

#include "model/heap.h"

enum class_role {
    ROLE_PLUMBING = 1,  /* It holds on behalf of others, so its fields name no holder. */
    ROLE_CONTAINER = 2, /* A collection or a part of one. It is neither a step worth showing nor what accumulates. */
    ROLE_THREAD_LOCAL = 4,
    ROLE_THREAD_LOCAL_ENTRY = 8,
};

/* A cache. Zeroed but for its heap, it is ready. */
struct class_roles {
    struct heap *heap;
    uint8_t *by_shape;
};

unsigned class_roles_of(struct class_roles *roles, const struct shape *shape);
/* Whether this field of an object of that class says who holds what it refers to. */
bool class_roles_field_names_holder(struct class_roles *roles, const struct shape *owner,
                                    const struct java_field *field);
void class_roles_free(struct class_roles *roles);

/* Many libraries carry a copy of Netty under a package of their own, so `name` is the end of one. Subclasses count. */
bool class_is_nettys(const struct klass *klass, const char *name);

/* How much of a class's name is the same in every run: all but the suffix of a lambda or another hidden class. */
size_t class_name_lasting_length(const char *name);
uint64_t class_name_key(const char *name);
/* Equal for names that differ only in their numbers. */
uint64_t numbered_name_key(const char *name, size_t length);
