/* One line for each stack, oldest frame first, as flame graph tools read it. */
#include "base/text.h"
#include "render/stack.h"

static void add_frame(struct buffer *text, const struct location *location) {
    size_t start = text->length;
    if (location->kind == LOCATION_JAVA) {
        text_add_escaped(text, location->method->holder->name);
        buffer_add_char(text, '.');
        text_add_escaped(text, location->method->name);
    } else {
        text_add_escaped(text, location->symbol    ? location->symbol
                               : location->library ? location->library
                                                   : "[unknown]");
    }
    for (size_t i = start; i < text->length; i++) {
        if (text->data[i] == ';')
            text->data[i] = ':'; /* It would split the frame in two. */
    }
}

void stack_print_collapsed(const struct stack_report *report, struct output *output) {
    VECTOR_EACH (group, &report->groups) {
        const struct stack *stack = group->threads.items[0]->stack;
        if (!stack->count)
            buffer_add_string(&output->text, "[no Java frames] ");
        for (size_t i = stack->count; i--;) {
            add_frame(&output->text, stack->frames[i].location);
            buffer_add_char(&output->text, i ? ';' : ' ');
        }
        buffer_printf(&output->text, "%zu\n", group->threads.count);
        output_flush_if_full(output);
    }
}
