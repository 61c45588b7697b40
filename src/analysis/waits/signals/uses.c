#include "analysis/waits/signals/uses.h"

#include "analysis/waits/signals/operands.h"
#include "analysis/waits/signals/touches.h"
#include "base/cstring.h"

enum {
    MOST_CLASSES = 150,
    CALLER_ROUNDS = 3
};

static bool is_nested_with(const struct klass *klass, const struct klass *other) {
    size_t length = strcspn(klass->name, "$");
    return !strncmp(klass->name, other->name, length) && (!other->name[length] || other->name[length] == '$');
}

static size_t package_length(const struct klass *klass) {
    const char *dot = strrchr(klass->name, '.');
    return dot ? (size_t)(dot - klass->name) : 0;
}

/* Returns false if it has left out classes of the package. */
static bool list_methods(struct wait_reader *reader, const struct klass *klass, bool is_private, method_list *out) {
    size_t length = package_length(klass), others = 0;
    VECTOR_EACH (each, inventory_classes(reader)) {
        if (strstr((*each)->name, "$$Lambda"))
            continue;
        if (is_nested_with(klass, *each) || (!is_private && package_length(*each) == length &&
                                             !strncmp(klass->name, (*each)->name, length) && others++ < MOST_CLASSES))
            reader->inspector->list_methods(reader->inspector, *each, out);
    }
    return others <= MOST_CLASSES;
}

static const struct origin *source_of(const struct origin *operand) {
    while (operand && operand->kind == ORIGIN_VARIABLE && operand->base)
        operand = operand->base;
    return operand;
}

static bool names_field(const struct possession *possession, const struct method *method, const struct origin *source) {
    return source && source->kind != ORIGIN_VARIABLE && source->kind != ORIGIN_NEW && possession->is_in_field &&
           string_equals(source->member.name, possession->field->name) &&
           (is_nested_with(possession->holder, method->holder) ||
            string_equals(source->member.holder, possession->holder->name));
}

/* A receiver that the code does not name counts in the classes around the field. */
static bool is_on_object(const struct possession *possession, const struct usage *usage, const struct method *method,
                         const struct code_call *call) {
    if (call->is_static)
        return false;
    const struct origin *source = source_of(call->operands[0]);
    if (source && source->kind != ORIGIN_VARIABLE)
        return names_field(possession, method, source);
    return strstr(call->callee.holder, usage->type) && is_nested_with(possession->holder, method->holder);
}

/* A method reference counts too, since javac first checks its object with requireNonNull() or getClass(). */
static bool passes_object(const struct possession *possession, const struct method *method,
                          const struct code_call *call) {
    size_t first = !call->is_static && !string_equals(call->callee.name, "getClass");
    for (size_t i = first; i < call->operand_count; i++) {
        if (names_field(possession, method, source_of(call->operands[i])))
            return true;
    }
    return false;
}

static unsigned deeds_of(const struct usage *usage, const struct code_member *callee) {
    bool is_timed = strstr(callee->descriptor, "TimeUnit;");
    if (name_starts_with_any(callee->name, usage->giving))
        return DEED_GIVES | (is_timed || string_starts_with(callee->name, "take") ? DEED_WAITS_TO_GIVE : 0);
    if (name_starts_with_any(callee->name, usage->trying))
        return DEED_TAKES | DEED_TRIES | (is_timed ? DEED_TRIES_FOR_A_TIME : 0);
    return name_starts_with_any(callee->name, usage->taking) ? DEED_TAKES : 0;
}

static uint64_t key_of(const char *holder, const char *name, const char *descriptor) {
    return hash_word(hash_word(hash_bytes(holder, strlen(holder))) + hash_bytes(name, strlen(name))) +
           hash_bytes(descriptor, strlen(descriptor));
}

static void add_deeds(struct use *use, const struct code_call *call, unsigned deeds) {
    use->deeds |= deeds;
    use->deeds_in_loop |= call_is_in_loop(call) ? deeds : 0;
    if (deeds & DEED_TAKES)
        use->first_taking = MIN_OF(use->first_taking, call->bci);
    if (deeds & DEED_GIVES) {
        use->first_giving = MIN_OF(use->first_giving, call->bci);
        use->last_giving = MAX_OF(use->last_giving, call->bci);
    }
}

bool uses_find(struct wait_reader *reader, const struct possession *possession, const struct usage *usage,
               bool is_private, use_list *out) {
    method_list methods = {0};
    use_list all = {0};
    struct map by_key = {0};
    bool is_whole = list_methods(reader, possession->holder, is_private, &methods);
    VECTOR_EACH (method, &methods)
        VECTOR_PUSH(&all, {.method = *method, .first_taking = UINT32_MAX, .first_giving = UINT32_MAX});
    for (int round = 0; round <= CALLER_ROUNDS && (!round || by_key.count); round++) {
        VECTOR_EACH (use, &all) {
            const struct method_calls *code = calls_of(reader, use->method);
            for (const struct code_call *call = code->calls; call && call < code->calls + code->count; call++) {
                const struct code_member *member = &call->callee;
                struct use *callee =
                    round ? map_get(&by_key, key_of(member->holder, member->name, member->descriptor)) : NULL;
                unsigned deeds = callee ? callee->deeds
                                 : !round && is_on_object(possession, usage, use->method, call)
                                     ? deeds_of(usage, member)
                                     : 0;
                if (callee && callee != use)
                    callee->is_called = true;
                add_deeds(use, call, deeds);
                use->passes_object |= callee ? callee->passes_object : passes_object(possession, use->method, call);
            }
            if (use->deeds)
                map_put(&by_key, key_of(use->method->holder->name, use->method->name, use->method->signature), use);
        }
    }
    VECTOR_EACH (use, &all) {
        if (use->deeds)
            VECTOR_PUSH(out, *use);
    }
    VECTOR_FREE(&methods);
    VECTOR_FREE(&all);
    map_free(&by_key);
    return is_whole || possession->field->access & ACC_PRIVATE;
}

const struct stack_frame *stack_find_method(const struct stack *stack, const struct method *method) {
    for (size_t i = 0; i < stack->count; i++) {
        if (stack->frames[i].location->method == method)
            return &stack->frames[i];
    }
    return NULL;
}

/* A caller that was turned away is between the two as well, but on its way out. */
bool use_is_owed_by(struct wait_reader *reader, const struct use *use, const struct java_thread *thread) {
    const struct stack_frame *frame = stack_find_method(thread->stack, use->method);
    if (!frame)
        return false;
    const struct code_call *call = frame_call(reader->inspector, frame);
    uint32_t bci = (uint32_t)frame->location->bci;
    return bci > use->first_taking && bci <= use->last_giving &&
           !(call && call->leaves_at && call->leaves_at < use->first_giving);
}

bool method_is_running(const struct thread_dump *dump, const struct method *method) {
    VECTOR_EACH (thread, &dump->threads) {
        if (stack_find_method(thread->stack, method))
            return true;
    }
    return false;
}
