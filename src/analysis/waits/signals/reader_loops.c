#include "analysis/waits/signals/reader_loops.h"

#include "analysis/waits/signals/operands.h"
#include "analysis/waits/signals/touches.h"
#include "analysis/waits/signals/uses.h"
#include "base/cstring.h"

enum {
    MOST_KEEPERS = 24,
    DEEPEST_READ = 2,
    FARTHEST_READER = 7
};

static const struct usage OF_PENDING_CALLS = {"Map", " put add offer", NULL, " remove get poll take"};

/* Streams block. Channels mostly do not, and their loops run only while there is something to read. */
static bool reads_stream(struct wait_reader *reader, const struct method *method, int depth) {
    const struct method_calls *code = calls_of(reader, method);
    for (const struct code_call *call = code->calls; call && call < code->calls + code->count; call++) {
        const struct code_member *callee = &call->callee;
        if (!depth && !call_is_in_loop(call))
            continue;
        if (string_starts_with(callee->holder, "java.io.") && string_starts_with(callee->name, "read"))
            return true;
        const struct method *inner =
            callee->klass && !is_jdk_class(callee->holder) && depth < DEEPEST_READ
                ? reader->inspector->find_method(reader->inspector, callee->klass, callee->name, callee->descriptor)
                : NULL;
        if (inner && reads_stream(reader, inner, depth + 1))
            return true;
    }
    return false;
}

/* It is all that a thread would do, unlike a callback that is given the bytes or a caller that reads by itself. */
static bool is_task(const struct use *use) {
    const struct method *method = use->method;
    return !use->is_called && !(use->deeds & DEED_TAKES) &&
           (string_equals(method->signature, "()V") ||
            (string_starts_with(method->name, "lambda$") && !strstr(method->signature, "[B")));
}

static const struct method *find_loop(struct wait_reader *reader, const struct referrer *keeper) {
    struct possession store = {.holder = (struct klass *)keeper->klass, .field = keeper->field, .is_in_field = true};
    use_list uses = {0};
    const struct method *loop = NULL;
    bool has_task = false;
    uses_find(reader, &store, &OF_PENDING_CALLS, keeper->field->access & ACC_PRIVATE, &uses);
    VECTOR_EACH (use, &uses) {
        has_task |= is_task(use) && use->deeds & DEED_GIVES;
        if (use->deeds_in_loop & DEED_GIVES && !(use->deeds & DEED_TAKES) && (use->is_called || is_task(use)) &&
            string_ends_with(use->method->signature, ")V") && reads_stream(reader, use->method, 0))
            loop = use->method;
    }
    VECTOR_FREE(&uses);
    return has_task ? loop : NULL;
}

/* Other clients of the same class have readers of their own. */
static bool is_run_for(struct wait_reader *reader, const struct method *loop, const struct referrer *keeper,
                       uint64_t future) {
    if (!keeper->object || !nearby_is_complete(reader))
        return method_is_running(reader->dump, loop);
    holding_list holders = {0};
    bool is_run = false;
    nearby_find_holders(reader, (struct nearby_question){.object = future, .farthest = FARTHEST_READER}, &holders);
    VECTOR_EACH (holder, &holders)
        is_run |= stack_find_method(holder->thread->stack, loop) != NULL;
    VECTOR_FREE(&holders);
    return is_run;
}

const struct method *reader_loop_find_unrun(struct wait_reader *reader, uint64_t future) {
    referrer_list keepers = {0};
    const struct method *loop = NULL;
    bool is_run = false;
    nearby_list_referrers(reader, future, &keepers);
    for (size_t i = 0; i < MIN_OF(keepers.count, MOST_KEEPERS) && !loop; i++) {
        struct referrer keeper = keepers.items[i];
        if (keeper.field && !is_jdk_class(keeper.klass->name) &&
            string_starts_with(keeper.field->signature, "Ljava/util/"))
            loop = find_loop(reader, &keeper);
        is_run = loop && is_run_for(reader, loop, &keeper, future);
        if (keeper.object && !klass_is_a(keeper.klass, "java.lang.Thread"))
            nearby_list_referrers(reader, keeper.object, &keepers);
    }
    VECTOR_FREE(&keepers);
    return is_run ? NULL : loop;
}
