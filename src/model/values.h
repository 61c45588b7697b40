/*
 * Java values: as they are read, and in words, as `stack --locals`, `print` and `objects` show them. Those texts are
 * safe for a terminal.
 */
#pragma once

#include "model/threads.h"

enum local_state {
    LOCAL_KNOWN,
    LOCAL_REPLACED,      /* An object that the compiler never allocated, or a flat one. It has fields but no address. */
    LOCAL_OPTIMIZED_OUT, /* The compiler dropped it. */
    LOCAL_UNREADABLE,    /* The JVM has it, but it cannot be told from outside, as in the middle of a collection. */
};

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
    /*
     * Only in a sample of a compiled loop, beside a problem: the variables, read from where they would be at the end of
     * the round. Those places may hold anything meanwhile, so these are never to be shown. May be NULL.
     */
    const struct frame_locals *guess;
};

/* Cuts a number to its type. */
struct local_value local_number(uint64_t bits, char type);
/* Why a value is missing, such as "optimized out"; NULL if it is not. */
const char *local_absence(struct local_value value);
/* Unreadable if the object has no such field. */
struct local_value replaced_field(const struct replaced_object *object, const struct java_field *field);

struct shown_local {
    const char *name;      /* NULL if the class was compiled without -g. */
    const char *signature; /* The declared type's descriptor; may be NULL. */
    uint16_t slot;
    bool is_argument;
    bool may_be_zero; /* If optimized out: its slot holds a zero, which may be its value. */
    enum local_state state;
    const char *text;       /* NULL if the value is missing. */
    const char *absence;    /* Then why, such as "optimized out". */
    const char *class_name; /* Of an object; else NULL. */
    uint64_t object;
};

struct shown_locals {
    const char *problem; /* Why the frame shows none, or NULL. */
    size_t count;
    const struct shown_local *items;
};

/* Gives the locals of a Java frame, valid until the next call. Take a thread's frames in a row, from its top. */
struct locals_source {
    struct shown_locals (*of_frame)(struct locals_source *source, const struct java_thread *thread, size_t frame);
};

struct shown_value {
    const char *name; /* Of a field or element. */
    const char *text;
    const char *type;  /* May be NULL. */
    const char *plain; /* A primitive, a box or a whole string as Java would turn it into text; else NULL. */
    uint64_t address;
    int64_t size;
};

typedef VECTOR(struct shown_value) shown_value_list;

struct evaluation {
    const char *source;
    const struct java_thread *thread; /* NULL if no frame was picked. */
    size_t frame;
    struct shown_value result;
    shown_value_list fields, elements; /* Only if they were asked for. */
};
