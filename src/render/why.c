#include "render/why.h"

#include "analysis/waits/application.h"

enum {
    PLAIN_FRAMES = 40, /* From the top. Below them only the telling ones are kept. */
    MOST_FRAMES = 60,
    CRASH_FRAMES = 16
};

/* As deep in a recursion. */
static bool is_repeated(const struct stack *stack, size_t index) {
    const struct stack_frame *frame = &stack->frames[index];
    return index >= 2 && frame->location == frame[-2].location;
}

void why_choose_frames(const struct finding *finding, const struct witness *witness, struct why_view view,
                       shown_frame_list *out) {
    const struct java_thread *thread = witness->threads.items[0];
    struct stack_focus focus = stack_focus_of(thread->stack);
    size_t crash_frames = 0;
    out->count = 0;
    for (size_t i = 0; witness->shares_stack && i < thread->stack->count; i++) {
        if (!view.shows_all_frames && out->count == MOST_FRAMES)
            break;
        bool is_telling =
            view.shows_all_frames || thread_frame_is_telling(thread, focus, i) ||
            (finding->kind == FINDING_CRASH && crash_frames < CRASH_FRAMES && !is_repeated(thread->stack, i));
        crash_frames += is_telling;
        if (is_telling || i < PLAIN_FRAMES)
            VECTOR_PUSH(out, {i, is_telling, frame_is_application(&thread->stack->frames[i], focus.application)});
    }
}

void why_add_lock_lines(struct buffer *text, const struct witness *witness, size_t frame) {
    const struct java_thread *thread = witness->threads.items[0];
    for (size_t i = 0; i < thread->lock_count && thread->locks[i].frame <= frame; i++) {
        if (thread->locks[i].frame == frame)
            add_lock_line(text, &thread->locks[i],
                          stack_group_shares_lock(&(struct stack_group){.threads = witness->threads}, i) ? NULL
                                                                                                         : "various");
    }
}
