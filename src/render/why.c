#include "render/why.h"

#include "analysis/waits/frames.h"

enum {
    DEFAULT_WAIT_MS = 500,
    PLAIN_FRAMES = 40, /* From the top. Below them only the telling ones are kept. */
    MOST_FRAMES = 60,
    CRASH_FRAMES = 16
};

struct error *diagnosed_open(struct invocation *invocation, struct diagnosed *out) {
    size_t wait_ms = DEFAULT_WAIT_MS;
    *out = (struct diagnosed){0};
    TRY(option_number(invocation, "wait", 0, &wait_ms));
    TRY(open_vm(invocation, invocation->operands[0], &out->vm));
    struct error *error = diagnosis_make(out->vm, (double)wait_ms / 1e3, &out->diagnosis);
    return error_first(vm_check(out->vm), error);
}

static struct error *read_heap(struct invocation *invocation, struct diagnosed *diagnosed,
                               struct retained_limits limits) {
    if (diagnosed->vm->target->is_live)
        TRY(open_heap(invocation, invocation->operands[0], &diagnosed->heap));
    else
        diagnosed->heap.heap = heap_open(diagnosed->vm);
    struct heap *heap = diagnosed->heap.heap;
    if (diagnosed->heap.vm)
        diagnosed->vm->target->paused_seconds += diagnosed->heap.vm->target->paused_seconds;
    census_open(&diagnosed->census, heap, true, (struct root_options){.skip_untracked = true});
    const struct roots *roots = census_roots(&diagnosed->census);
    struct error *error = retained_build(heap, roots, limits, &diagnosed->retained);
    TRY(error_first(vm_check(heap->vm), error));
    census_warn(&diagnosed->census);
    diagnosed->has_retained = true;
    diagnosis_add_heap(&diagnosed->diagnosis, &diagnosed->retained, roots, heap);
    return NULL;
}

void diagnosed_read_heap(struct invocation *invocation, struct diagnosed *diagnosed, struct retained_limits limits) {
    if (option_value(invocation, "no-heap")) {
        diagnosis_skip_heap(&diagnosed->diagnosis, "--no-heap was given");
        return;
    }
    struct error *error = read_heap(invocation, diagnosed, limits);
    if (error) {
        warn_partial(&invocation->warnings, "the heap was not read: %s", error->message);
        diagnosis_skip_heap(&diagnosed->diagnosis, "it could not be read");
    }
    error_free(error);
}

void diagnosed_close(struct diagnosed *diagnosed) {
    retained_free(&diagnosed->retained);
    census_close(&diagnosed->census);
    close_heap(&diagnosed->heap);
    diagnosis_free(&diagnosed->diagnosis);
    close_vm(diagnosed->vm);
}

/* As deep in a recursion. */
static bool is_repeated(const struct stack *stack, size_t index) {
    const struct stack_frame *frame = &stack->frames[index];
    return index >= 2 && frame->location == frame[-2].location;
}

void why_choose_frames(const struct finding *finding, const struct witness *witness, struct why_view view,
                       shown_frame_list *out) {
    const struct java_thread *thread = witness->threads.items[0];
    const struct stack_frame *own = stack_own_frame(thread->stack);
    size_t crash_frames = 0;
    out->count = 0;
    for (size_t i = 0; witness->shares_stack && i < thread->stack->count; i++) {
        if (!view.shows_all_frames && out->count == MOST_FRAMES)
            break;
        bool is_telling =
            view.shows_all_frames || thread_frame_is_telling(thread, own, i) ||
            (finding->kind == FINDING_CRASH && crash_frames < CRASH_FRAMES && !is_repeated(thread->stack, i));
        crash_frames += is_telling;
        if (is_telling || i < PLAIN_FRAMES)
            VECTOR_PUSH(out, {i, is_telling});
    }
}

void why_add_lock_lines(struct buffer *text, const struct witness *witness, size_t frame) {
    const struct java_thread *thread = witness->threads.items[0];
    for (size_t i = 0; i < thread->lock_count && thread->locks[i].frame <= frame; i++) {
        if (thread->locks[i].frame == frame)
            add_lock_line(text, &thread->locks[i],
                          stack_group_shares_lock(&(struct stack_group){witness->threads}, i) ? NULL : "various");
    }
}
