#include "analysis/waits/libraries.h"

#include "analysis/phrases.h"
#include "analysis/waits/frames.h"
#include "base/cstring.h"

#include <stdatomic.h>

enum {
    LONGEST_DOUBTS = 400
};

const struct klass *klass_find_ancestor(const struct klass *klass, const char *ending) {
    while (klass && !string_ends_with(klass->name, ending))
        klass = klass->super;
    return klass;
}

bool object_is_like(struct objects *objects, uint64_t object, const char *ending) {
    return klass_find_ancestor(objects_class_of(objects, object), ending);
}

bool object_has_field(struct objects *objects, uint64_t object, const char *name) {
    struct klass *klass = objects_class_of(objects, object);
    const struct java_field *field = klass ? objects_find_field(objects, klass, name) : NULL;
    return field && !(field->access & ACC_STATIC);
}

const char *object_lacks_field(struct objects *objects, uint64_t object, const char *const *names) {
    while (*names && object_has_field(objects, object, *names))
        names++;
    return *names;
}

int64_t object_number(struct objects *objects, uint64_t object, const char *name) {
    struct klass *klass = objects_class_of(objects, object);
    const struct java_field *field = klass ? objects_find_field(objects, klass, name) : NULL;
    uint64_t value = objects_get_as(objects, object, klass, name);
    return (int64_t)(field && field_is_reference(field) ? objects_get(objects, value, "value") : value);
}

const char *reader_text(struct wait_reader *reader, uint64_t object, const char *name) {
    const char *text = objects_string(reader->objects, objects_get(reader->objects, object, name));
    return text ? arena_copy_string(reader->arena, phrase_shortened(reader->arena, text, LONGEST_SHOWN_NAME)) : NULL;
}

/* Each list gets a bit of `unmatched_lists` for good. 0 once they are all taken. */
static uint64_t bit_of_list(const struct method_pattern *patterns) {
    static const struct method_pattern *_Atomic lists[64];
    for (size_t tried = 0, slot = hash_word((uintptr_t)patterns); tried < COUNT_OF(lists); tried++, slot++) {
        slot %= COUNT_OF(lists);
        const struct method_pattern *known = lists[slot];
        if ((!known && atomic_compare_exchange_strong(&lists[slot], &known, patterns)) || known == patterns)
            return UINT64_C(1) << slot;
    }
    return 0;
}

static bool compare_names(const struct method *method, const struct method_pattern *patterns, uint64_t bit) {
    for (; patterns->holder; patterns++) {
        if (string_starts_with(method->name, patterns->name) && strstr(method->holder->name, patterns->holder))
            return true;
    }
    ((struct method *)method)->unmatched_lists |= bit;
    return false;
}

/* Millions of frames share a few thousand methods, so a method's names are compared with a list only once. */
static inline bool method_matches(const struct method *method, const struct method_pattern *patterns, uint64_t bit) {
    return method && UNLIKELY(!(method->unmatched_lists & bit)) && compare_names(method, patterns, bit);
}

bool frame_matches(const struct stack_frame *frame, const struct method_pattern *patterns) {
    return method_matches(frame->location->method, patterns, bit_of_list(patterns));
}

size_t stack_match(const struct stack *stack, size_t depth, const struct method_pattern *patterns) {
    uint64_t bit = bit_of_list(patterns);
    for (size_t i = 0; i < MIN_OF(depth, stack->count); i++) {
        if (method_matches(stack->frames[i].location->method, patterns, bit))
            return i;
    }
    return SIZE_MAX;
}

bool frame_handles_request(const struct stack_frame *frame) {
    static const char *const parameters[] = {"ServletRequest;", "/HttpExchange;", "/server/Request;"};
    const struct method *method = frame->location->method;
    for (size_t i = 0; method && method->signature && i < COUNT_OF(parameters); i++) {
        if (strstr(method->signature, parameters[i]))
            return true;
    }
    return false;
}

bool stack_has_request_handler(const struct stack *stack) {
    for (size_t i = 0; i < stack->count; i++) {
        if (frame_handles_request(&stack->frames[i]))
            return true;
    }
    return false;
}

size_t stack_first_outside_jdk(const struct stack *stack) {
    size_t index = 0;
    while (index < stack->count &&
           (stack->frames[index].mode == MODE_NOT_JAVA || location_is_in_jdk(stack->frames[index].location)))
        index++;
    return index;
}

void reader_doubt(struct wait_reader *reader, enum wait_kind kind, const char *reason) {
    const char **doubts = &reader->graph->doubts[kind];
    if (!*doubts)
        *doubts = reason;
    else if (!strstr(*doubts, reason) && strlen(*doubts) < LONGEST_DOUBTS)
        *doubts = arena_printf(reader->arena, "%s; %s", *doubts, reason);
}

void reader_doubt_version(struct wait_reader *reader, enum wait_kind kind, const char *library, const char *missing) {
    reader_doubt(reader, kind,
                 arena_printf(reader->arena, "this version of %s is not understood: its \"%s\" cannot be read", library,
                              missing));
}
