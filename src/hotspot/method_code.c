#include "hotspot/method_code.h"

#include "classfile/bytecode.h"

uint8_t *method_read_opcodes(struct vm *vm, const struct method *method) {
    uint8_t *bytes = memory_allocate(method->code_size, 1);
    bool is_sound = target_read(vm->target, method->code, bytes, method->code_size);
    for (size_t index = 0, length; is_sound && index < method->code_size; index += length) {
        bytes[index] = unexported_standard_opcode(bytes[index]);
        is_sound = (length = bytecode_length((struct bytecode){bytes, method->code_size}, index));
    }
    if (is_sound)
        return bytes;
    free(bytes);
    return NULL;
}

/* The optional tables are stacked against the end of the ConstMethod, each with its length after it. */
bool method_read_handlers(struct vm *vm, const struct method *method, handler_list *out) {
#define FLAG(name) "ConstMethodFlags::_misc_has_" name "|ConstMethod::_has_" name
    static const struct {
        const char *flag;
        size_t fixed_size, element_size;
    } later_parts[] = {
        {FLAG("method_annotations"), 8, 0},  {FLAG("parameter_annotations"), 8, 0}, {FLAG("type_annotations"), 8, 0},
        {FLAG("default_annotations"), 8, 0}, {FLAG("generic_signature"), 2, 0},     {FLAG("method_parameters"), 2, 4},
        {FLAG("checked_exceptions"), 2, 2},
    };
    uint64_t flags =
        vm_get(vm, method->code - vm_size_of(vm, "ConstMethod"), "ConstMethod::_flags._flags|ConstMethod::_flags");
    if (!(flags & vm_constant(vm, FLAG("exception_table"))))
        return true;
    uint64_t end = method->end;
    for (size_t i = 0; i < COUNT_OF(later_parts); i++) {
        if (flags & vm_constant(vm, later_parts[i].flag))
            end -= later_parts[i].fixed_size + later_parts[i].element_size * target_number(vm->target, end - 2, 2);
    }
    uint64_t count = target_number(vm->target, end - 2, 2), table = end - 2 - count * sizeof(struct handler);
    for (uint64_t i = 0; i < count; i++) {
        struct handler handler;
        if (table < method->code || !target_read(vm->target, table + i * sizeof handler, &handler, sizeof handler))
            return false;
        VECTOR_PUSH(out, handler);
    }
    return true;
}
