/*
 * A method's code and tables as the JVM holds them. Under a pause. Texts live as long as the snapshot. The caller frees
 * the lists, and false means that a table is damaged.
 */
#pragma once

#include "hotspot/metadata/method.h"
#include "hotspot/runtime/stream.h"

/* Of the method, of its parameters, of types, and an annotation's default. */
enum {
    ANNOTATION_KINDS = 4
};

struct vm_array {
    uint64_t elements;
    uint32_t length;
};

/* A ConstMethod is followed by its code and line numbers. These optional parts are stacked from its end backwards. */
struct method_tables {
    uint64_t start; /* Of the lowest. */
    uint64_t annotations[ANNOTATION_KINDS];
    uint16_t generic_signature;
    struct vm_array parameters, exceptions, handlers, variables;
};

struct method_tables method_tables_find(struct vm *vm, uint64_t const_method);

/* Where the lines start, in the order of the class file. The table's first byte is at `stream.next`. */
struct line_table {
    struct stream stream;
    uint32_t bci, line;
};

/* Moves to the next entry; false after the last. */
bool line_table_next(struct line_table *table);

static inline struct line_table method_line_table(struct vm *vm, const struct method *method) {
    return (struct line_table){.stream = {vm, method_record(method)->line_table,
                                          method_record(method)->line_table ? method_record(method)->end : 0, false}};
}

static inline uint64_t method_constant_part(struct vm *vm, const struct method *method) {
    return method_record(method)->code - vm_size_of(vm, VM_CONST_METHOD);
}

struct handler {
    uint16_t start, end, target, caught_class;
};

typedef VECTOR(struct handler) handler_list;

/* An entry of the table of local variables. Its texts are indexes into the constant pool; `generic` may be 0. */
struct variable {
    uint16_t start, length, name, descriptor, generic, slot;
};

typedef VECTOR(struct variable) variable_list;

bool method_read_variables(struct vm *vm, const struct method *method, variable_list *out);
/* From the method's own constant pool, which for a redefined method is not its class's. NULL for index 0. */
const char *method_text(struct vm *vm, const struct method *method, uint16_t index);
/* What a debugger's breakpoint hides, in the method of this name and descriptor; or the breakpoint's own opcode. */
uint8_t opcode_under_breakpoint(struct vm *vm, uint64_t klass, uint16_t name, uint16_t descriptor, size_t bci);

/* The bytecodes with their standard opcodes; operands stay as the JVM rewrote them. The caller frees them. May be NULL.
 */
uint8_t *method_read_opcodes(struct vm *vm, const struct method *method);
bool method_read_handlers(struct vm *vm, const struct method *method, handler_list *out);
