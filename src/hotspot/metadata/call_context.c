#include "hotspot/metadata/call_context.h"

#include "classfile/bytecode.h"
#include "classfile/opcodes.h"
#include "hotspot/metadata/method_code.h"
#include "hotspot/metadata/pool_cache.h"

bool call_context_read(struct vm *vm, const struct location *location, struct call_context *out) {
    const struct method *method = location->method;
    out->earlier_calls.count = out->first_in_loop = 0;
    out->is_in_loop = false;
    uint8_t *bytes = method && method->code_size ? method_read_opcodes(vm, method) : NULL;
    if (!bytes)
        return false;
    struct bytecode code = {bytes, method->code_size};
    size_t head = 0;
    out->is_in_loop = bytecode_find_loop(code, location->bci, &head);
    uint64_t pool = vm_get(vm, method_constant_part(vm, method), VM_CONST_METHOD_CONSTANTS);
    BYTECODE_EACH(index, code) {
        if (index >= (size_t)location->bci || bytes[index] < OPCODE_INVOKEVIRTUAL ||
            bytes[index] >= OPCODE_INVOKEDYNAMIC)
            continue;
        struct member_name callee = pool_cache_member_name(vm, pool, bytes + index);
        if (!callee.holder || !callee.name)
            continue;
        VECTOR_PUSH(&out->earlier_calls, callee);
        out->first_in_loop += index < head;
    }
    free(bytes);
    return true;
}
