#include "analysis/waits/counters.h"

#include "analysis/waits/libraries.h"
#include "analysis/waits/signals/touches.h"

#include <string.h>

enum {
    SEARCHED_FRAMES = 40,
    POLLING_FRAMES = 2,
    LARGEST_COUNTER = 1000000000 /* A larger long is most likely a time. */
};

/* The innermost loop may also count in a field, or empty a collection. */
static uint64_t hash_object(struct objects *objects, uint64_t object, bool is_innermost) {
    struct klass *klass = objects_class_of(objects, object);
    bool is_cursor = klass && (strstr(klass->name, "Itr") || strcasestr(klass->name, "iterator") ||
                               (is_innermost && klass_is_a(klass, "java.util.AbstractCollection")));
    uint64_t hash = 0;
    for (; klass && !klass->is_array && (is_cursor || is_innermost); klass = klass->super) {
        objects_read_fields(objects, klass);
        for (size_t i = 0; i < klass->field_count; i++) {
            const struct java_field *field = &klass->fields[i];
            if (!(field->access & (ACC_STATIC | ACC_FINAL)) && !field->flat && (is_cursor || *field->signature == 'I'))
                hash = hash_word(hash + objects_read_field(objects, object, field));
        }
    }
    return hash;
}

static uint64_t hash_value(struct objects *objects, const struct local_value *value, bool is_innermost) {
    if (value->state != LOCAL_KNOWN)
        return 0;
    if (value->type == 'L')
        return hash_object(objects, value->bits, is_innermost);
    return value->type == 'I' || (value->type == 'J' && value->bits < LARGEST_COUNTER) ? value->bits : 0;
}

static uint64_t hash_loops(struct inspector *inspector, const struct java_thread *thread, size_t most_loops) {
    const struct stack *stack = thread->stack;
    size_t first = stack_first_outside_jdk(stack);
    uint64_t hash = 0;
    size_t loops = 0;
    for (size_t i = first;
         inspector->read_locals && loops < most_loops && i < MIN_OF(stack->count, first + SEARCHED_FRAMES); i++) {
        const struct code_call *call = frame_call(inspector, &stack->frames[i]);
        loops += call && call_is_in_loop(call);
        if (!call || !call_is_in_loop(call) || call->follows_exception)
            continue;
        struct frame_locals locals = inspector->read_locals(inspector, thread, i);
        for (size_t k = 0; k < locals.count; k++) {
            uint64_t weight = hash_word(i << 16 | locals.items[k].slot) | 1;
            hash += hash_value(inspector->objects, &locals.items[k].value, loops == 1) * weight;
        }
    }
    return hash;
}

uint64_t thread_hash_counters(struct inspector *inspector, const struct java_thread *thread) {
    return hash_loops(inspector, thread, SIZE_MAX);
}

bool thread_may_count(struct inspector *inspector, const struct java_thread *thread) {
    return hash_loops(inspector, thread, 1);
}

bool loop_lacks_deadline(struct inspector *inspector, const struct stack_frame *caller) {
    const struct code_call *wait = caller ? frame_call(inspector, caller) : NULL;
    if (!wait || !call_is_in_loop(wait))
        return false;
    const struct method_calls *code = inspector->read_calls(inspector, caller->location->method);
    for (const struct code_call *call = code->calls; call < code->calls + code->count; call++) {
        if (call != wait && call->last_start == wait->last_start &&
            !name_starts_with_any(call->callee.holder, " java.util.concurrent.atomic.") &&
            !name_starts_with_any(call->callee.name, " isEmpty size contains isDone isWritable isActive"))
            return false;
    }
    return true;
}

bool thread_polls_endlessly(struct inspector *inspector, const struct java_thread *thread) {
    const struct stack *stack = thread->stack;
    size_t first = stack_first_outside_jdk(stack);
    for (size_t i = first; inspector->read_calls && i < MIN_OF(stack->count, first + POLLING_FRAMES); i++) {
        const struct code_call *call = frame_call(inspector, &stack->frames[i]);
        if (call && call_is_in_loop(call))
            return loop_lacks_deadline(inspector, &stack->frames[i]);
        /* A helper may wrap the sleep, but one that does more may be a step of the work. */
        const struct method_calls *code =
            call ? inspector->read_calls(inspector, stack->frames[i].location->method) : NULL;
        for (size_t k = 0; code && k < code->count; k++) {
            if (&code->calls[k] != call &&
                !name_starts_with_any(code->calls[k].callee.name, " currentThread interrupt <init> printStackTrace"))
                return false;
        }
    }
    return false;
}
