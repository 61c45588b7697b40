/*
 * Java objects, named by their current address. Null, and what cannot be read, is 0; so reads can be chained. An
 * address is good only under the pause in which it was read. Classes and texts live as long as the snapshot.
 */
#pragma once

#include "hotspot/metadata/klass.h"

/* The low bits of an object's first word. */
enum {
    MARK_LOCKED = 0,
    MARK_UNLOCKED = 1,
    MARK_MONITOR = 2,
    MARK_FORWARDED = 3,
    MARK_LOCK_BITS = 3,
    MARK_BIASED = 5
};

uint64_t object_from_narrow(struct vm *vm, uint32_t narrow);
uint64_t object_from_wide(struct vm *vm, uint64_t wide);
/* From a reference field or array element. */
uint64_t object_load(struct vm *vm, uint64_t slot);
/* From a field of the VM's that is an oop or an OopHandle. */
uint64_t vm_get_object(struct vm *vm, uint64_t base, enum vm_entry entry);

/* NULL if no object is there. */
struct klass *object_klass(struct vm *vm, uint64_t object);
/* The class that a java.lang.Class stands for; NULL for a primitive type or any other object. */
struct klass *object_mirrored_klass(struct vm *vm, uint64_t object);
/* The mirror, or 0 if what lies there is none, so that the statics in it mean nothing. */
uint64_t klass_intact_mirror(struct vm *vm, const struct klass *klass);

/* A field, named as for klass_field(): an object for a reference, else its number, sign-extended. */
uint64_t object_get(struct vm *vm, uint64_t object, const char *field);
/* The same when the object's class is at hand. */
uint64_t object_get_as(struct vm *vm, uint64_t object, struct klass *klass, const char *field);
uint64_t object_read_field(struct vm *vm, uint64_t object, const struct java_field *field);
uint64_t klass_get_static(struct vm *vm, struct klass *klass, const char *field);

/* The text of a java.lang.String or a char[]; NULL if it is none. */
const char *object_string(struct vm *vm, uint64_t string);
/* Appends its start, up to that many UTF-16 units. False if it is none, or cannot be read. */
bool object_add_string(struct vm *vm, uint64_t string, size_t most_units, struct buffer *out);

struct java_array {
    uint64_t elements;
    uint32_t length;
    unsigned element_size;
    const struct flat_type *flat; /* If its elements are flat value objects. */
};

/* Of length 0 if the object is no array. */
struct java_array object_as_array(struct vm *vm, uint64_t object);
