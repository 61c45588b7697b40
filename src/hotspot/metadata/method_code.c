#include "hotspot/metadata/method_code.h"

#include "classfile/bytecode.h"
#include "hotspot/metadata/class_files/unexported.h"

enum {
    MOST_BREAKPOINTS = 1 << 16
};

uint8_t opcode_under_breakpoint(struct vm *vm, uint64_t klass, uint16_t name, uint16_t descriptor, size_t bci) {
    uint64_t point = vm_get(vm, klass, VM_KLASS_BREAKPOINTS);
    for (size_t i = 0; point && i < MOST_BREAKPOINTS; i++, point = vm_get(vm, point, VM_BREAKPOINT_NEXT)) {
        if (vm_get(vm, point, VM_BREAKPOINT_BCI) == bci && vm_get(vm, point, VM_BREAKPOINT_NAME_INDEX) == name &&
            vm_get(vm, point, VM_BREAKPOINT_SIGNATURE_INDEX) == descriptor)
            return vm_get(vm, point, VM_BREAKPOINT_ORIG_BYTECODE);
    }
    return QUICK_BREAKPOINT;
}

uint8_t *method_read_opcodes(struct vm *vm, const struct method *method) {
    uint8_t *bytes = memory_allocate(method->code_size, 1);
    uint64_t part = method_constant_part(vm, method);
    bool is_sound =
        unexported_knows_opcodes(vm) && target_read(vm->target, method_record(method)->code, bytes, method->code_size);
    for (size_t index = 0, length; is_sound && index < method->code_size; index += length) {
        if (bytes[index] == QUICK_BREAKPOINT)
            bytes[index] =
                opcode_under_breakpoint(vm, method->holder->address, vm_get(vm, part, VM_CONST_METHOD_NAME_INDEX),
                                        vm_get(vm, part, VM_CONST_METHOD_SIGNATURE_INDEX), index);
        bytes[index] = unexported_standard_opcode(unexported_renumber_opcode(vm, bytes[index]));
        is_sound = (length = bytecode_length((struct bytecode){bytes, method->code_size}, index));
    }
    if (is_sound)
        return bytes;
    free(bytes);
    return NULL;
}

static bool has(struct vm *vm, uint64_t const_method, enum vm_entry flag) {
    return vm_get(vm, const_method, VM_CONST_METHOD_FLAGS) & vm_constant(vm, flag);
}

/* A table's length comes after it. */
static struct vm_array take_table(struct vm *vm, uint64_t const_method, uint64_t *end, enum vm_entry flag,
                                  enum vm_entry type) {
    if (!has(vm, const_method, flag))
        return (struct vm_array){0};
    uint16_t length = target_number(vm->target, *end - 2, 2);
    *end -= 2 + length * vm_size_of(vm, type);
    return (struct vm_array){*end, length};
}

struct method_tables method_tables_find(struct vm *vm, uint64_t const_method) {
    static const enum vm_entry annotation_flags[ANNOTATION_KINDS] = {
        VM_METHOD_HAS_ANNOTATIONS, VM_METHOD_HAS_PARAMETER_ANNOTATIONS, VM_METHOD_HAS_TYPE_ANNOTATIONS,
        VM_METHOD_HAS_DEFAULT_ANNOTATIONS};
    struct method_tables tables = {0};
    uint64_t end = const_method + 8 * vm_get(vm, const_method, VM_CONST_METHOD_WORDS);
    for (size_t kind = 0; kind < ANNOTATION_KINDS; kind++) {
        if (has(vm, const_method, annotation_flags[kind]))
            tables.annotations[kind] = vm_word(vm, end -= 8);
    }
    if (has(vm, const_method, VM_METHOD_HAS_GENERIC_SIGNATURE))
        tables.generic_signature = target_number(vm->target, end -= 2, 2);
    tables.parameters = take_table(vm, const_method, &end, VM_METHOD_HAS_PARAMETERS, VM_METHOD_PARAMETERS_ELEMENT);
    tables.exceptions =
        take_table(vm, const_method, &end, VM_METHOD_HAS_CHECKED_EXCEPTIONS, VM_CHECKED_EXCEPTION_ELEMENT);
    tables.handlers = take_table(vm, const_method, &end, VM_METHOD_HAS_EXCEPTION_TABLE, VM_EXCEPTION_TABLE_ELEMENT);
    tables.variables = take_table(vm, const_method, &end, VM_METHOD_HAS_VARIABLE_TABLE, VM_VARIABLE);
    tables.start = end;
    return tables;
}

bool method_read_handlers(struct vm *vm, const struct method *method, handler_list *out) {
    struct method_tables tables = method_tables_find(vm, method_constant_part(vm, method));
    for (uint64_t i = 0; i < tables.handlers.length; i++) {
        struct handler handler;
        if (!target_read(vm->target, tables.handlers.elements + i * sizeof handler, &handler, sizeof handler))
            return false;
        VECTOR_PUSH(out, handler);
    }
    return tables.start >= method_record(method)->code + method->code_size;
}

bool method_read_variables(struct vm *vm, const struct method *method, variable_list *out) {
    struct method_tables tables = method_tables_find(vm, method_constant_part(vm, method));
    for (uint64_t i = 0; i < tables.variables.length; i++) {
        struct variable variable;
        if (!target_read(vm->target, tables.variables.elements + i * sizeof variable, &variable, sizeof variable))
            return false;
        VECTOR_PUSH(out, variable);
    }
    return tables.start >= method_record(method)->code + method->code_size;
}

const char *method_text(struct vm *vm, const struct method *method, uint16_t index) {
    return pool_symbol_text(vm, vm_get(vm, method_constant_part(vm, method), VM_CONST_METHOD_CONSTANTS), index);
}

bool line_table_next(struct line_table *table) {
    enum {
        LONG_FORM = 0xff,
        LINE_BITS = 3
    };
    uint8_t step = stream_byte(&table->stream);
    table->bci += step == LONG_FORM ? (uint32_t)stream_signed(&table->stream) : step >> LINE_BITS;
    table->line += step == LONG_FORM ? (uint32_t)stream_signed(&table->stream) : step % (1u << LINE_BITS);
    return step;
}
