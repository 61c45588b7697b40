#include "analysis/waits/signals/polls.h"

#include "analysis/phrases.h"
#include "analysis/waits/counters.h"
#include "analysis/waits/frames.h"
#include "analysis/waits/libraries.h"
#include "analysis/waits/signals/operands.h"
#include "analysis/waits/signals/wakers.h"

enum {
    POLLING_FRAMES = 2
};

static const char *find_awaited_field(struct wait_reader *reader, const struct stack *stack) {
    size_t first = stack_first_outside_jdk(stack);
    for (size_t i = first; i < MIN_OF(stack->count, first + POLLING_FRAMES); i++) {
        const struct location *location = stack->frames[i].location;
        const struct method_calls *code = location->method ? calls_of(reader, location->method) : NULL;
        for (size_t k = 0; code && k < code->loop_count; k++) {
            if (code->loops[k].head <= (uint32_t)location->bci && (uint32_t)location->bci < code->loops[k].end)
                return code->loops[k].awaited_field;
        }
    }
    return NULL;
}

/* A main method mostly polls for the program's end, whatever it calls the field. */
void polls_read(struct wait_reader *reader) {
    struct map seen = {0};
    VECTOR_EACH (thread, &reader->dump->threads) {
        if (thread->status != STATUS_SLEEPING || !reader->inspector->read_calls ||
            (thread->is_daemon && thread->kind != THREAD_VIRTUAL) || map_get(&seen, (uintptr_t)thread->stack))
            continue;
        map_put(&seen, (uintptr_t)thread->stack, &seen);
        const char *field = stack_is_in_main(thread->stack) ? NULL : find_awaited_field(reader, thread->stack);
        if (field && !name_speaks_of_the_end(field) && thread_polls_endlessly(reader->inspector, thread))
            reader_doubt(reader, WAIT_SIGNAL,
                         arena_printf(reader->arena, "%s polls the field %s, and it is not known who is to set it",
                                      phrase_thread(reader->arena, thread), field));
    }
    map_free(&seen);
}
