#include "analysis/why/loop_states.h"

#include "analysis/waits/application.h"
#include "analysis/waits/frames.h"
#include "analysis/waits/libraries.h"
#include "analysis/waits/signals/touches.h"
#include "base/cstring.h"
#include "base/words.h"
#include "model/value_operations.h"

enum {
    MOST_LOOPS = 24,
    DEEPEST_STACK = 300,
    MOST_OBJECTS = 200,
    SAMPLED_ELEMENTS = 32,
    MASKED_SLOTS = 64
};

/* A hash of all that some values lead to, the nearest first. */
struct content {
    struct objects *objects;
    struct map seen;
    word_list pending;
    uint64_t hash;
    bool is_cut;
};

static void add_value(struct content *content, struct local_value value) {
    bool is_object = value.state == LOCAL_KNOWN && value.type == 'L' && value.bits;
    content->hash = hash_word(content->hash + (is_object ? 1 : value.state == LOCAL_KNOWN ? value.bits : 0));
    content->is_cut |= value.state == LOCAL_UNREADABLE;
    if (value.state == LOCAL_REPLACED && !map_get(&content->seen, (uintptr_t)value.replaced)) {
        map_put(&content->seen, (uintptr_t)value.replaced, content);
        for (size_t i = 0; i < value.replaced->count; i++)
            add_value(content, value.replaced->values[i]);
    }
    if (is_object && !map_get(&content->seen, value.bits)) {
        map_put(&content->seen, value.bits, content);
        VECTOR_PUSH(&content->pending, value.bits);
    }
}

static void add_object(struct content *content, uint64_t object, struct klass *klass) {
    struct objects *objects = content->objects;
    uint32_t length = klass->is_array ? objects_length(objects, object) : 0;
    char type = (char)(klass->name[1] == '[' ? 'L' : klass->name[1]);
    content->hash += length;
    content->is_cut |= length > SAMPLED_ELEMENTS && type != 'B' && type != 'C';
    for (uint32_t i = 0; i < length; i += 1 + (length - 1) / SAMPLED_ELEMENTS)
        add_value(content, objects->values->element(objects, object, i, type));
    for (; klass && !klass->is_array; klass = klass->super) {
        objects_read_fields(objects, klass);
        for (size_t i = 0; i < klass->field_count; i++) {
            if (!(klass->fields[i].access & ACC_STATIC))
                add_value(content, objects->values->field(objects, object, &klass->fields[i]));
        }
    }
}

static bool leads_to_everything(const struct klass *klass) {
    return klass_is_a(klass, "java.lang.Class") || klass_is_a(klass, "java.lang.ClassLoader") ||
           klass_is_a(klass, "java.lang.Thread") || klass_is_a(klass, "java.lang.ref.Reference");
}

/* With `takes_cursors` it enters only iterators and an executor's worker, which counts its tasks. */
static uint64_t finish(struct content *content, bool takes_cursors) {
    size_t count = takes_cursors ? content->pending.count : MOST_OBJECTS;
    for (size_t i = 0; i < MIN_OF(content->pending.count, count); i++) {
        struct klass *klass = objects_class_of(content->objects, content->pending.items[i]);
        if (klass && !leads_to_everything(klass) &&
            (!takes_cursors || strstr(klass->name, "Itr") || strcasestr(klass->name, "iterator") ||
             string_ends_with(klass->name, "$Worker")))
            add_object(content, content->pending.items[i], klass);
    }
    content->is_cut |= content->pending.count > count;
    map_free(&content->seen);
    VECTOR_FREE(&content->pending);
    return content->hash;
}

static void add_statics(struct inspector *inspector, struct content *content, struct klass *klass) {
    if (!klass || is_jdk_class(klass->name) || map_get(&content->seen, (uintptr_t)klass))
        return;
    map_put(&content->seen, (uintptr_t)klass, content);
    objects_read_fields(content->objects, klass);
    for (size_t i = 0; i < klass->field_count; i++) {
        const struct java_field *field = &klass->fields[i];
        /* Where each round puts its result, it is the last round's or this one's. */
        if (field->access & ACC_STATIC && !string_equals(field->signature, "Ljava/lang/Object;"))
            add_value(content, (struct local_value){LOCAL_KNOWN, (char)(field_is_reference(field) ? 'L' : 'J'),
                                                    .bits = inspector->read_static(inspector, klass, field)});
    }
}

/* All loops around the place, as one. */
static bool find_loop(const struct method_calls *code, uint32_t bci, struct code_loop *out) {
    *out = (struct code_loop){.head = UINT32_MAX};
    for (size_t i = 0; i < code->loop_count; i++) {
        const struct code_loop *loop = &code->loops[i];
        if (loop->head <= bci && bci <= loop->end && loop->head <= out->head)
            *out = *loop;
    }
    return out->head != UINT32_MAX;
}

static bool is_in_inner_loop(const struct method_calls *code, const struct code_loop *loop, uint32_t bci) {
    for (size_t i = 0; i < code->loop_count; i++) {
        if (code->loops[i].head > loop->head && code->loops[i].head <= bci && bci <= code->loops[i].end)
            return true;
    }
    return false;
}

/* The variable of the iterator by which the loop ends, if the place is in no further loop. Else -1. */
static int find_iterator(const struct method_calls *code, const struct code_loop *loop, uint32_t bci) {
    if (is_in_inner_loop(code, loop, bci))
        return -1;
    for (const struct code_call *call = code->calls; call && call < code->calls + code->count; call++) {
        if (call->bci >= loop->head)
            return loop->tests_variable && string_equals(call->callee.name, "hasNext") && call->operands[0] &&
                           call->operands[0]->kind == ORIGIN_VARIABLE
                       ? call->operands[0]->slot
                       : -1;
    }
    return -1;
}

/* A loop over a map gets on only if its next entry changes, whatever it adds up. False if it is no such loop. */
static bool hash_next_entry(struct objects *objects, struct local_value iterator, struct loop_state *state) {
    struct klass *klass = iterator.state == LOCAL_KNOWN ? objects_class_of(objects, iterator.bits) : NULL;
    bool is_of_map =
        klass && name_starts_with_any(klass->name, " java.util.HashMap$ java.util.LinkedHashMap$ java.util.TreeMap$");
    uint64_t entry = is_of_map ? objects_get(objects, iterator.bits, "next") : 0;
    if (!entry)
        return false;
    struct content key = {.objects = objects, .hash = objects_get(objects, entry, "hash")};
    add_value(&key, (struct local_value){LOCAL_KNOWN, 'L', .bits = objects_get(objects, entry, "key")});
    state->cursors = state->variables = finish(&key, false);
    state->is_cut = key.is_cut;
    state->has_variables = true;
    return true;
}

static void hash_locals(struct inspector *inspector, const struct method *method, struct frame_locals locals,
                        const struct code_loop *loop, struct loop_state *state) {
    struct content cursors = {.objects = inspector->objects}, variables = cursors, fields = cursors;
    const struct method_calls *code = inspector->read_calls(inspector, method);
    int iterator = find_iterator(code, loop, state->bci);
    state->is_known = !locals.problem;
    for (size_t i = 0; i < locals.count; i++) {
        if (locals.items[i].slot == iterator && hash_next_entry(inspector->objects, locals.items[i].value, state))
            return;
    }
    for (const struct local *local = locals.items; local && local < locals.items + locals.count; local++) {
        bool is_this = !local->slot && !(method->access & ACC_STATIC);
        if (!local->is_argument && local->slot < MASKED_SLOTS && !(loop->outer_slots >> local->slot & 1))
            continue;
        state->is_known &= local->value.state != LOCAL_UNREADABLE;
        add_value(&cursors, local->value);
        add_value(is_this ? &fields : &variables, local->value);
        state->has_variables |= !is_this && local->value.state <= LOCAL_REPLACED;
    }
    add_statics(inspector, &fields, method->holder);
    for (const struct code_call *call = code->calls; call && call < code->calls + code->count; call++) {
        if (call->bci >= loop->head && call->bci <= loop->end)
            add_statics(inspector, &fields, call->callee.klass);
    }
    state->cursors = finish(&cursors, true);
    state->variables = finish(&variables, !state->is_of_program);
    state->fields = finish(&fields, !state->is_of_program);
    state->is_cut = variables.is_cut || fields.is_cut;
}

static void read_hashes(struct inspector *inspector, const struct java_thread *thread, size_t frame,
                        const struct code_loop *loop, struct loop_state *state) {
    const struct method *method = thread->stack->frames[frame].location->method;
    struct frame_locals locals = inspector->read_locals(inspector, thread, frame);
    struct loop_state guessed = *state;
    hash_locals(inspector, method, locals.guess ? *locals.guess : locals, loop, locals.guess ? &guessed : state);
    if (guessed.is_known && guessed.has_variables && !guessed.is_cut)
        state->guess = hash_word(hash_word(guessed.cursors) + guessed.variables) + guessed.fields;
}

static void read_calls(const struct method_calls *code, const struct code_loop *loop, struct loop_state *state) {
    for (const struct code_call *call = code->calls; call && call < code->calls + code->count; call++) {
        const struct code_member *callee = &call->callee;
        if (call->bci < loop->head || call->bci > loop->end)
            continue;
        state->takes_items |= name_starts_with_any(callee->name, " next take poll read receive accept get");
        state->has_outer_cause |=
            name_starts_with_any(callee->name,
                                 " nanoTime currentTimeMillis now elapsed isInterrupted interrupted random") ||
            name_starts_with_any(callee->holder, " java.util.concurrent.atomic.AtomicBoolean java.time.Clock") ||
            strstr(callee->holder, "Random");
    }
}

void loop_states_read(struct inspector *inspector, const struct java_thread *thread, size_t hashed, struct arena *arena,
                      struct moment *moment) {
    const struct stack *stack = thread->stack;
    struct loop_state states[MOST_LOOPS];
    size_t count = 0;
    for (size_t depth = 0; stack->count <= DEEPEST_STACK && depth < stack->count && count < MOST_LOOPS; depth++) {
        size_t frame = stack->count - 1 - depth;
        const struct location *location = stack->frames[frame].location;
        const struct method *method = location->method;
        const struct method_calls *code = method ? inspector->read_calls(inspector, method) : NULL;
        struct code_loop loop;
        moment->is_in_request |= frame_handles_request(&stack->frames[frame]);
        if (!code || !code->loop_count)
            continue;
        /* Between the places that a compiler has described, a frame can seem to be just outside its loop. */
        if (!find_loop(code, (uint32_t)location->bci, &loop) &&
            !(stack->frames[0].is_approximate && inspector->read_locals(inspector, thread, frame).problem &&
              find_loop(code, code->loops[0].head, &loop)))
            continue;
        bool has_result =
            !string_ends_with(method->signature, ")V") && !name_starts_with_any(method->name, " call lambda$");
        states[count] = (struct loop_state){depth, loop.head, (uint32_t)location->bci,
                                            .is_of_program = !location_is_in_jdk(location),
                                            .is_awaited = has_result || moment->is_in_request || loop.tests_variable};
        states[count].is_in_inner_loop = is_in_inner_loop(code, &loop, states[count].bci);
        read_calls(code, &loop, &states[count]);
        if (count < hashed)
            read_hashes(inspector, thread, frame, &loop, &states[count]);
        count++;
    }
    moment->loops = count ? arena_copy(arena, states, count * sizeof *states) : NULL;
    moment->loop_count = count;
}
