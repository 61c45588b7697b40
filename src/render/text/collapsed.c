/* One line for each stack, oldest frame first, as flame graph tools read it. */
#include "base/text.h"
#include "model/location_name.h"
#include "render/profile.h"
#include "render/stack.h"

static void add_frame(struct buffer *text, const char *name) {
    size_t start = text->length;
    text_add_escaped(text, name);
    for (size_t i = start; i < text->length; i++) {
        if (text->data[i] == ';')
            text->data[i] = ':'; /* It would split the frame in two. */
    }
}

void stack_print_collapsed(const struct stack_report *report, struct output *output) {
    struct buffer name = {0};
    VECTOR_EACH (group, &report->groups) {
        const struct stack *stack = group->threads.items[0]->stack;
        if (!stack->count)
            buffer_add_string(&output->text, "[no Java frames] ");
        for (size_t i = stack->count; i--;) {
            name.length = 0;
            location_add_name(&name, stack->frames[i].location);
            add_frame(&output->text, buffer_string(&name));
            buffer_add_char(&output->text, i ? ';' : ' ');
        }
        buffer_printf(&output->text, "%zu\n", group->threads.count);
        output_flush_if_full(output);
    }
    buffer_free(&name);
}

struct timed_stack {
    const struct profile_call *leaf;
    double seconds;
};

static void add_callers_first(struct buffer *text, const struct profile_call *call) {
    if (call->caller) {
        add_callers_first(text, call->caller);
        buffer_add_char(text, ';');
    }
    add_frame(text, call->line->function->name);
}

void profile_print_collapsed(struct output *output, const struct hot_spots *spots) {
    struct arena arena = {0};
    struct interner by_functions = {0};
    VECTOR(struct timed_stack *) stacks = {0};
    VECTOR(uint32_t) key = {0};
    VECTOR_EACH (row, &spots->profile->rows) {
        if ((*row)->seconds <= 0)
            continue;
        key.count = 0;
        for (const struct profile_call *call = (*row)->leaf; call; call = call->caller)
            VECTOR_PUSH(&key, call->line->function->index);
        struct interned *entry = intern(&by_functions, &arena, key.items, key.count * sizeof *key.items);
        if (!entry->value) {
            entry->value = arena_copy(&arena, &(struct timed_stack){(*row)->leaf, 0}, sizeof(struct timed_stack));
            VECTOR_PUSH(&stacks, entry->value);
        }
        ((struct timed_stack *)entry->value)->seconds += (*row)->seconds;
    }
    double owed = 0; /* What rounding takes from one line goes to the next, so that sums stay right. */
    VECTOR_EACH (stack, &stacks) {
        owed += (*stack)->seconds * 1e3;
        int64_t milliseconds = (int64_t)(owed + 0.5);
        owed -= (double)milliseconds;
        if (!milliseconds)
            continue;
        add_callers_first(&output->text, (*stack)->leaf);
        buffer_printf(&output->text, " %lld\n", (long long)milliseconds);
        output_flush_if_full(output);
    }
    VECTOR_FREE(&stacks);
    VECTOR_FREE(&key);
    interner_free(&by_functions);
    arena_free(&arena);
}
