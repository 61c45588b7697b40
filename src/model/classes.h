/*
 * Classes, methods and places in code. They live as long as the result that they came with. Within one reading each
 * exists once, so pointers can be compared. Names are the target's text in UTF-8, not yet made safe for a terminal.
 */
#pragma once

#include "base/access_flags.h"
#include "base/macros.h"
#include "base/vector.h"

#include <stdbool.h>
#include <stdint.h>

struct java_field {
    const char *name, *signature;
    uint32_t offset; /* In the instance, or in the class's mirror if static. */
    uint16_t access;
    bool is_injected;             /* By the VM; Java code does not see it. */
    const struct flat_type *flat; /* If a value object lies in the field itself, which is then no reference. */
};

typedef VECTOR(const struct java_field *) java_field_list;

static inline bool field_is_reference(const struct java_field *field) {
    return (field->signature[0] == 'L' || field->signature[0] == '[') && !field->flat;
}

struct klass {
    uint64_t address;
    const char *name; /* As Class.getName() gives it. */
    struct klass *super;
    bool is_array;

    /* Those that it declares itself. They are there for the classes of a heap, and after objects_read_fields(). */
    struct java_field *fields;
    size_t field_count;
    /* NULL for the unnamed module. They are there for the classes of methods, of a list of classes and of a histogram.
     */
    const char *module, *module_version;
    const char *code_source; /* The path of its jar or folder. Likewise there, and NULL if it is not known. */
};

typedef VECTOR(struct klass *) klass_list;

/* Whether it, or a class that it extends, has this name. False for NULL. */
bool klass_is_a(const struct klass *klass, const char *name);

struct method {
    uint64_t address;
    struct klass *holder;
    const char *name, *signature;
    const char *source_file; /* May be NULL. */
    uint16_t access;
    uint16_t parameter_slots, local_slots;
    uint32_t code_size;
    _Atomic uint64_t unmatched_lists; /* Starts as 0. The analysis notes here which of its patterns do not fit. */
};

bool method_is(const struct method *method, const char *holder, const char *name);

enum location_kind {
    LOCATION_JAVA,
    LOCATION_NATIVE,
    LOCATION_STUB
};

/* Within one reading, equal places are the same struct. */
struct location {
    enum location_kind kind;
    uint32_t index; /* A small number that no other location of the same reading has. */

    const struct method *method;
    int bci;
    int line; /* -1 if unknown. */

    uint64_t pc;
    bool pc_is_return_address;
    const char *symbol;  /* A stub's name, or a function's; may be NULL. */
    const char *library; /* May be NULL. */
    uint64_t offset;     /* From the function, or without one from the library. */
};

/* A value object that lies in a field or an array: its fields alone, without a header or an address to refer to. */
struct flat_type {
    struct klass *klass;     /* With its fields read. */
    uint32_t payload_offset; /* Subtract it from the offsets of those fields. */
    bool is_nullable;
    uint32_t null_marker; /* The offset of a byte that is 0 for null. */
};

typedef VECTOR(uint32_t) offset_list;

/* Of one of the value's instance fields, from the start of the value. */
static inline uint32_t flat_field_offset(const struct flat_type *type, const struct java_field *field) {
    return field->offset - type->payload_offset;
}

/* Appends its instance fields, inherited ones first. */
void flat_list_fields(const struct flat_type *type, java_field_list *out);

/* Appends the offsets of the references within a value at `offset`, however deep. Those of a null value are null. */
void flat_list_references(const struct flat_type *type, uint32_t offset, offset_list *out);
