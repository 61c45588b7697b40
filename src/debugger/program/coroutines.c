#include "debugger/program/coroutines.h"

#include "base/cstring.h"
#include "debugger/program/code.h"

static bool may_suspend(const struct expr_member *method) {
    return method && !(method->access & (ACC_ABSTRACT | ACC_NATIVE)) &&
           class_is_written_in((const struct class *)method->holder, ".kt") &&
           (string_equals(method->name, "invokeSuspend") ||
            string_ends_with(method->signature, "Lkotlin/coroutines/Continuation;)Ljava/lang/Object;"));
}

static struct error *read_machine(struct debugger *debugger, const struct expr_member *method,
                                  struct state_machine *machine) {
    const struct class *class = (const struct class *)method->holder;
    struct bytecode code;
    struct constant_pool pool;
    TRY(method_code(debugger, method, &code));
    if (!class_read_constants(debugger, class, &pool))
        return NULL;
    *machine = state_machine_read(&pool, code, &debugger->state.arena);
    constant_pool_free(&pool);
    return NULL;
}

struct state_machine method_read_state_machine(struct debugger *debugger, const struct expr_member *method) {
    struct state_machine machine = {0};
    if (may_suspend(method))
        error_free(read_machine(debugger, method, &machine)); /* It is taken for a plain method then. */
    return machine;
}
