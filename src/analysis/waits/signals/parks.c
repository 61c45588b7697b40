#include "analysis/waits/signals/parks.h"

#include "analysis/waits/frames.h"
#include "analysis/waits/inventory.h"
#include "analysis/waits/signals/operands.h"
#include "analysis/waits/signals/signal_kinds.h"
#include "analysis/waits/signals/signals.h"
#include "base/cstring.h"

enum {
    SEARCHED_CALLERS = 4,
    LONGEST_BARE_LOOP = 8, /* In bytes of code. It has no room for a condition. */
    MOST_EXAMINED = 32
};

enum prospect {
    PROSPECT_UNKNOWN,
    PROSPECT_FINE,
    PROSPECT_DOUBTFUL
};

static bool is_in_bare_loop(const struct method_calls *code, uint32_t bci) {
    for (size_t i = 0; i < code->loop_count; i++) {
        const struct code_loop *loop = &code->loops[i];
        if (loop->head <= bci && bci < loop->end && loop->end - loop->head < LONGEST_BARE_LOOP)
            return true;
    }
    return false;
}

/* A park with nothing after it is a way to keep a thread alive. */
static bool has_work_left(struct wait_reader *reader, const struct stack *stack, size_t caller) {
    for (size_t i = caller; i < MIN_OF(stack->count, caller + SEARCHED_CALLERS); i++) {
        const struct location *location = stack->frames[i].location;
        if (!location->method || location_is_in_jdk(location))
            break;
        const struct method_calls *code = calls_of(reader, location->method);
        uint32_t bci = (uint32_t)location->bci;
        if (is_in_bare_loop(code, bci))
            break;
        for (const struct code_call *call = code->calls; call && call < code->calls + code->count; call++) {
            if (call->bci != bci && call->last_start > bci && !call->follows_exception &&
                !string_equals(call->callee.holder, "java.lang.Thread"))
                return true;
        }
    }
    return false;
}

static bool lists_threads(void *context UNUSED, uint64_t object UNUSED, const struct klass *klass) {
    return string_ends_with(klass->name, "ThreadPoolExecutor$Worker") ||
           klass_is_a(klass, "jdk.internal.vm.ThreadContainer");
}

static bool is_known_to_others(struct wait_reader *reader, const struct java_thread *thread) {
    VECTOR_EACH (each, inventory_list(reader)) {
        if (each->object == thread->object && each->is_static && each->is_in_field &&
            !lists_threads(NULL, 0, each->holder))
            return true;
    }
    holding_list holders = {0};
    nearby_add_statics_of(reader, thread);
    bool is_known = nearby_find_holders(
        reader, (struct nearby_question){.object = thread->object, .is_fence = lists_threads}, &holders);
    VECTOR_EACH (holder, &holders)
        is_known |= holder->thread != thread && !thread_waits_untimed(holder->thread);
    VECTOR_FREE(&holders);
    return is_known;
}

static enum prospect examine(struct wait_reader *reader, const struct java_thread *thread, size_t *examined) {
    struct signal signal = signal_of(thread);
    const struct stack_frame *caller = signal.kind && !signal.kind->verbs.giving ? signal_caller(thread, signal) : NULL;
    if (!caller || location_is_in_jdk(caller->location) || !has_work_left(reader, thread->stack, signal.entry + 1))
        return PROSPECT_FINE;
    return ++*examined > MOST_EXAMINED || is_known_to_others(reader, thread) ? PROSPECT_FINE : PROSPECT_DOUBTFUL;
}

static void add_thing(struct wait_reader *reader, const struct java_thread *thread) {
    struct thing *thing = wait_graph_thing(reader->graph, WAIT_SIGNAL, thread->object, NULL);
    struct signal_facts *facts = thing->data = ARENA_NEW(reader->arena, struct signal_facts);
    bool is_idle = wait_of(reader->graph, thread)->is_idle;
    facts->deed = "make it";
    thing->object = thread->object;
    thing->klass = objects_class_of(reader->objects, thread->object);
    thing->description = "a call of LockSupport.unpark";
    thing->is_open = thing->wants_heap = true;
    reader_set_wait(reader, thread, thing)->is_idle = is_idle;
}

void parks_read(struct wait_reader *reader) {
    struct map prospect_by_stack = {0};
    size_t examined = 0;
    VECTOR_EACH (thread, &reader->dump->threads) {
        const struct wait *wait = wait_of(reader->graph, thread);
        const struct thing *thing = wait->thing;
        /* That is how a server's main thread may await the end. */
        if (thread->status != STATUS_PARKED || !reader->inspector->read_calls || wait->is_momentary ||
            (thing && (thing->kind != WAIT_SIGNAL || thing->object)) || string_equals(thread->name, "main"))
            continue;
        /* Threads at one place are taken to be like the first. The heap decides on each. */
        uintptr_t prospect =
            (uintptr_t)map_get(&prospect_by_stack, (uintptr_t)thread->stack) ?: examine(reader, thread, &examined);
        map_put(&prospect_by_stack, (uintptr_t)thread->stack, (void *)prospect);
        if (prospect == PROSPECT_DOUBTFUL)
            add_thing(reader, thread);
    }
    map_free(&prospect_by_stack);
}
