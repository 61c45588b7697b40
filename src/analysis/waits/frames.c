#include "analysis/waits/frames.h"

#include "base/cstring.h"

enum {
    YIELD_DEPTH = 8,
    ACCEPT_DEPTH = 16
};

static bool starts_with_any(const char *text, const char *const *prefixes, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (*text == *prefixes[i] && string_starts_with(text, prefixes[i]))
            return true;
    }
    return false;
}

bool location_is_in_jdk(const struct location *location) {
    static const char *const packages[] = {"java.", "javax.", "jdk.", "sun.", "com.sun."};
    return location->kind == LOCATION_JAVA &&
           starts_with_any(location->method->holder->name, packages, COUNT_OF(packages));
}

static bool is_just_waiting(const struct location *location) {
    static const char *const prefixes[] = {
        "java.lang.Object", "java.lang.Thread",   "java.lang.VirtualThread",     "java.lang.System$",
        "jdk.internal.vm.", "jdk.internal.misc.", "java.util.concurrent.locks.", "sun.misc.Unsafe"};
    return starts_with_any(location->method->holder->name, prefixes, COUNT_OF(prefixes)) ||
           string_ends_with(location->method->name, "managedBlock");
}

const struct stack_frame *stack_find(const struct stack *stack, size_t depth, const char *holder, const char *name) {
    for (const struct stack_frame *frame = stack->frames; depth && frame < stack->frames + stack->count; frame++) {
        if (frame->mode == MODE_NOT_JAVA)
            continue;
        const struct method *method = frame->location->method;
        if ((!name || string_equals(method->name, name)) && (!holder || string_equals(method->holder->name, holder)))
            return frame;
        depth--;
    }
    return NULL;
}

const struct stack_frame *stack_top_java_frame(const struct stack *stack) {
    return stack_find(stack, 1, NULL, NULL);
}

const struct stack_frame *stack_own_frame(const struct stack *stack) {
    const struct stack_frame *busy = NULL;
    for (const struct stack_frame *frame = stack->frames; frame < stack->frames + stack->count; frame++) {
        if (frame->mode == MODE_NOT_JAVA)
            continue;
        if (location_is_generated(frame->location))
            continue;
        if (!location_is_in_jdk(frame->location))
            return frame;
        if (!busy && !is_just_waiting(frame->location))
            busy = frame;
    }
    return busy ? busy : stack_top_java_frame(stack);
}

uint64_t stack_hash_of_place(const struct stack *stack) {
    const struct stack_frame *frame = stack_own_frame(stack);
    if (!frame)
        return 0;
    const struct method *method = frame->location->method;
    return hash_word(hash_word(hash_bytes(method->holder->name, strlen(method->holder->name))) ^
                     hash_bytes(method->name, strlen(method->name))) +
           (uint64_t)frame->location->line;
}

bool location_is_generated(const struct location *location) {
    return location->kind == LOCATION_JAVA && strstr(location->method->holder->name, "$$Lambda");
}

bool thread_is_under_way(const struct java_thread *thread) {
    const struct stack_frame *top = stack_top_java_frame(thread->stack);
    return thread->status == STATUS_BLOCKED ||
           (thread->status == STATUS_RUNNABLE && top && !(top->location->method->access & ACC_NATIVE));
}

bool thread_is_accepting(const struct java_thread *thread) {
    return stack_find(thread->stack, ACCEPT_DEPTH, "java.net.ServerSocket", "accept") ||
           stack_find(thread->stack, ACCEPT_DEPTH, "sun.nio.ch.ServerSocketChannelImpl", "accept") ||
           stack_find(thread->stack, ACCEPT_DEPTH, "java.net.DatagramSocket", "receive") ||
           stack_find(thread->stack, ACCEPT_DEPTH, "sun.nio.ch.DatagramChannelImpl", "receive");
}

bool thread_is_yielding(const struct java_thread *thread) {
    return thread->kind == THREAD_VIRTUAL && thread->status == STATUS_RUNNABLE &&
           stack_find(thread->stack, YIELD_DEPTH, "java.lang.Thread", "yield");
}

bool stack_is_in_main(const struct stack *stack) {
    for (size_t i = 0; i < stack->count; i++) {
        const struct method *method = stack->frames[i].location->method;
        if (method && string_equals(method->name, "main"))
            return true;
    }
    return false;
}
