#include "debugger/program/code.h"

#include "base/cstring.h"
#include "debugger/link/replies.h"
#include "debugger/session/ask.h"
#include "expr/expr.h"

struct error *method_code(struct debugger *debugger, const struct expr_member *method, struct bytecode *code) {
    struct jdwp_reader in;
    TRY(await(debugger,
              ASK(debugger, &debugger->lasting, JDWP_METHOD_BYTECODES, ID(method->holder->id), ID(method->id)), &in));
    code->size = jdwp_read_count(&in, 1);
    code->bytes = in.next;
    return check_read(&in);
}

struct error *method_prologue(struct debugger *debugger, const struct expr_member *method,
                              struct capture_prologue *prologue) {
    *prologue = (struct capture_prologue){0};
    if (!string_equals(method->name, "<init>") || !strchr(method->holder->signature, '$'))
        return NULL;
    TRY(class_load_shape(debugger, (struct class *)method->holder));
    struct bytecode code;
    size_t count = expr_count_captures(method->holder);
    if (count) {
        TRY(method_code(debugger, method, &code));
        *prologue = bytecode_capture_prologue(code, count);
    }
    return NULL;
}

bool class_read_constants(struct debugger *debugger, const struct class *class, struct constant_pool *pool) {
    struct jdwp_reader in;
    if (!await_if_any(debugger, ASK(debugger, &debugger->lasting, JDWP_TYPE_CONSTANT_POOL, ID(class->base.id)), &in))
        return false;
    size_t count = (uint16_t)jdwp_read_int(&in), size = jdwp_read_count(&in, 1);
    return constant_pool_parse(pool, in.next, size, count);
}
