/* The types in a method's locals and stack, and what each instruction does to them. Private to stack maps. */
#pragma once

#include "classfile/method.h"

/* Numbered as in a StackMapTable, but for the last. */
enum type_kind {
    TYPE_TOP,
    TYPE_INT,
    TYPE_FLOAT,
    TYPE_DOUBLE,
    TYPE_LONG,
    TYPE_NULL,
    TYPE_UNINITIALIZED_THIS,
    TYPE_OBJECT,
    TYPE_UNINITIALIZED,
    /* Classes met whose common superclass is unknown, as not all are loaded. What the value is used as decides. */
    TYPE_OPEN
};

/* A long or double is followed by a top. */
struct slot_type {
    enum type_kind kind;
    uint32_t number;  /* The index of a `new`, or of the open type. */
    const char *name; /* Of an object; equal names are the same pointer. */
};

struct frame_types {
    const struct stack_map_method *method;
    struct interner names;
    struct arena arena;
    struct slot_type *slots; /* The locals, then the stack. */
    size_t depth;
    VECTOR(const char *) demands; /* By open type: the narrowest class that it is used as. */
    bool has_changed, has_failed;
};

struct slot_type frame_types_object(struct frame_types *types, const char *name, size_t length);
/* Of the class at an index of the constant pool. */
struct slot_type frame_types_class(struct frame_types *types, size_t index);
/* The type of an array's elements; a top unless they are references. */
struct slot_type frame_types_element(struct frame_types *types, struct slot_type array);
struct slot_type frame_types_array_of(struct frame_types *types, struct slot_type element);
/* Notes that a value is used as an instance of the class. */
void frame_types_demand(struct frame_types *types, struct slot_type value, const char *name);

/* Sets the slots as they are when the method is entered. */
void frame_types_enter(struct frame_types *types);
void frame_types_step(struct frame_types *types, size_t index);

static inline bool slot_types_equal(struct slot_type a, struct slot_type b) {
    return a.kind == b.kind && a.number == b.number && a.name == b.name;
}

static inline bool slot_type_is_wide(struct slot_type type) {
    return type.kind == TYPE_LONG || type.kind == TYPE_DOUBLE;
}
