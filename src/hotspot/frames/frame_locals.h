/*
 * The arguments and local variables of a thread's frames. A value is never guessed. One that cannot be told says so in
 * its state. All of it needs a pause. What a reader gives lives until it is closed, and any other value as long as the
 * snapshot.
 */
#pragma once

#include "hotspot/heap/object.h"
#include "hotspot/threads/thread_dump.h"
#include "model/values.h"

struct local_value {
    enum local_state state;
    char type; /* The first letter of its descriptor, with 'L' for arrays too. */
    /* If known: an object's current address or 0, a float's or double's bits, or a number, sign-extended unless a char.
     */
    uint64_t bits;
    const struct replaced_object *replaced;
    bool may_be_zero; /* If optimized out: its slot holds a zero, which may be its value or may have been filled in. */
};

/* One object is one struct within a physical frame. Its fields can lead back to it. */
struct replaced_object {
    struct klass *klass;
    size_t count;
    const struct local_value *values;       /* Its instance fields, inherited ones too, or an array's elements. */
    const struct java_field *const *fields; /* In step with the values; NULL for an array. */
    bool is_flat;                           /* It is a copy of a value object that lies in a field or an array. */
};

struct local {
    const char *name;      /* NULL if the class was compiled without -g, except for "this". */
    const char *signature; /* The declared type's descriptor. NULL if not known: an int may then be a boolean, say. */
    uint16_t slot;
    bool is_argument; /* "this" too. */
    struct local_value value;
};

struct frame_locals {
    const char *problem; /* Why the frame shows none, such as "stopped between safepoints"; or NULL. */
    size_t count;
    const struct local *items; /* Those in scope, by slot. A native method has none. */
};

struct locals_reader;

/* Use it under the pause in which the threads were read. */
struct locals_reader *locals_reader_open(struct vm *vm);
/* Frees all that it has returned. */
void locals_reader_close(struct locals_reader *reader);
/* `frame` is an index into the thread's stack. Reading one thread's frames in a row is fastest. */
struct frame_locals locals_read(struct locals_reader *reader, const struct java_thread *thread, size_t frame);

/* Cuts a number to its type. */
struct local_value local_number(uint64_t bits, char type);
/* `object` is the class's mirror for a static field. */
struct local_value value_of_field(struct vm *vm, uint64_t object, const struct java_field *field);
/* `type` is the first letter of the elements' descriptor. */
struct local_value value_of_element(struct vm *vm, struct java_array array, uint64_t index, char type);
/* Why a value is missing, such as "optimized out"; NULL if it is not. */
const char *local_absence(struct local_value value);
/* Unreadable if the object has no such field. */
struct local_value replaced_field(const struct replaced_object *object, const struct java_field *field);
/* Appends the text of a scalar-replaced java.lang.String. False if part of it is missing. */
bool replaced_add_string(struct vm *vm, const struct replaced_object *string, struct buffer *text);
