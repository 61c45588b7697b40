#include "analysis/waits/signals/operands.h"

#include "analysis/waits/frames.h"
#include "analysis/waits/signals/touches.h"
#include "base/cstring.h"

enum {
    DEEPEST_OPERAND = 8,
    OWN_CLASSES = 4
};

const struct method_calls *calls_of(struct wait_reader *reader, const struct method *method) {
    return reader->inspector->read_calls(reader->inspector, method);
}

const struct code_call *frame_call(struct inspector *inspector, const struct stack_frame *frame) {
    const struct location *location = frame->location;
    const struct method_calls *code =
        location->method && inspector->read_calls ? inspector->read_calls(inspector, location->method) : NULL;
    for (size_t i = 0; code && i < code->count; i++) {
        if (code->calls[i].bci == (uint32_t)location->bci)
            return &code->calls[i];
    }
    return NULL;
}

/* Code that has not run yet has not looked its classes up. Those that matter are mostly on some stack. */
struct klass *class_of_member(struct wait_reader *reader, const struct code_member *member) {
    if (member->klass)
        return member->klass;
    const struct stack *done = NULL;
    for (size_t index = reader->class_by_name.count ? SIZE_MAX : 0; index < reader->dump->threads.count; index++) {
        const struct stack *stack = reader->dump->threads.items[index].stack;
        for (size_t i = 0; stack != done && i < MIN_OF(stack->count, SEARCHED_FRAMES); i++) {
            const struct method *method = stack->frames[i].location->method;
            if (method)
                map_put(&reader->class_by_name, hash_bytes(method->holder->name, strlen(method->holder->name)),
                        method->holder);
        }
        done = stack;
    }
    return map_get(&reader->class_by_name, hash_bytes(member->holder, strlen(member->holder)));
}

static const struct java_field *field_named(struct objects *objects, struct klass **klass, const char *name) {
    for (; *klass; *klass = (*klass)->super) {
        objects_read_fields(objects, *klass);
        for (size_t i = 0; i < (*klass)->field_count; i++) {
            if (string_equals((*klass)->fields[i].name, name))
                return field_is_reference(&(*klass)->fields[i]) ? &(*klass)->fields[i] : NULL;
        }
    }
    return NULL;
}

uint64_t operand_evaluate(struct wait_reader *reader, const struct activation *activation, const struct origin *operand,
                          int depth) {
    struct inspector *inspector = reader->inspector;
    if (!operand || operand->kind == ORIGIN_NEW || depth == DEEPEST_OPERAND)
        return 0;
    if (operand->kind == ORIGIN_VARIABLE) {
        uint64_t stored = operand_evaluate(reader, activation, operand->base, depth + 1);
        if (stored || !activation->thread)
            return stored || operand->base || operand->slot >= PASSED_SLOTS ? stored
                                                                            : activation->arguments[operand->slot];
        return inspector->read_variable(inspector, activation->thread, activation->frame, operand->slot);
    }
    bool is_static = operand->kind == ORIGIN_STATIC;
    uint64_t base = is_static ? 0 : operand_evaluate(reader, activation, operand->base, depth + 1);
    struct klass *klass = is_static ? class_of_member(reader, &operand->member)
                          : base    ? objects_class_of(reader->objects, base)
                                    : NULL;
    const struct java_field *field = field_named(reader->objects, &klass, operand->member.name);
    if (!field || is_static != !!(field->access & ACC_STATIC))
        return 0;
    return is_static ? inspector->read_static(inspector, klass, field)
                     : objects_read_field(reader->objects, base, field);
}

void nearby_add_statics_of(struct wait_reader *reader, const struct java_thread *waiter) {
    for (size_t i = 0, done = 0; reader->inspector->read_calls && i < waiter->stack->count && done < OWN_CLASSES; i++) {
        const struct location *location = waiter->stack->frames[i].location;
        if (!location->method || location_is_in_jdk(location) || location_is_generated(location))
            continue;
        const struct method_calls *code = calls_of(reader, location->method);
        nearby_add_statics(reader, location->method->holder);
        for (size_t k = 0; k < code->static_count; k++) {
            if (code->statics[k].klass && !is_jdk_class(code->statics[k].holder))
                nearby_add_statics(reader, code->statics[k].klass);
        }
        done++;
    }
}
