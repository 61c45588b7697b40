#include "postmortem/stack_locals.h"

#include "evidence/values.h"
#include "postmortem/expr_view.h"

enum {
    FRAMES_IN_A_BATCH = 20000, /* What the reader and the view have handed out is freed after this many. */
    MOST_FRAMES_IN_A_PAUSE = 200000
};

struct stack_locals {
    struct locals_source source;
    struct evidence *evidence;
    struct value_reader *reader;
    struct expr_host *view;
    size_t frames_read;
    struct map text_by_object; /* Of this batch. */
    struct buffer value;
    struct arena texts;        /* Of this batch, unless they are kept. */
    struct map kept_by_thread; /* To the shown_locals of each frame. */
    bool keeps;
};

static void end_batch(struct stack_locals *locals) {
    expr_view_close(locals->view);
    locals->reader->close(locals->reader);
    map_free(&locals->text_by_object);
    if (!locals->keeps)
        arena_free(&locals->texts);
    locals->frames_read = 0;
}

static void start_batch(struct stack_locals *locals) {
    locals->reader = evidence_open_values(locals->evidence);
    locals->view = expr_view_open(locals->reader->objects);
}

static const char *keep(struct stack_locals *locals, const char *text) {
    return text ? arena_copy_text(&locals->texts, text, strlen(text)) : NULL;
}

/* NULL if it is missing. */
static const char *value_text(struct stack_locals *locals, struct local_value value) {
    if (value.state == LOCAL_UNREADABLE)
        warn_remark(evidence_jvm(locals->evidence)->warnings,
                    "some locals are marked unreadable: their values cannot be told for sure");
    if (local_absence(value))
        return NULL;
    uint64_t object = value.state == LOCAL_KNOWN && value.type == 'L' ? value.bits : 0;
    char *known = object ? map_get(&locals->text_by_object, object) : NULL;
    if (known)
        return known;
    locals->value.length = 0;
    if (!expr_print(locals->view, expr_view_value(locals->view, value), EXPR_IN_BRIEF, &locals->value))
        warn_remark(evidence_jvm(locals->evidence)->warnings,
                    "parts of some locals' objects cannot be read, and are marked so");
    const char *text = keep(locals, buffer_string(&locals->value));
    if (object)
        map_put(&locals->text_by_object, object, (void *)text);
    return text;
}

static struct shown_local show(struct stack_locals *locals, const struct local *local) {
    struct local_value value = local->value;
    uint64_t object = value.state == LOCAL_KNOWN && value.type == 'L' ? value.bits : 0;
    const struct klass *klass =
        value.replaced ? value.replaced->klass : objects_class_of(locals->reader->objects, object);
    return (struct shown_local){.name = keep(locals, local->name),
                                .signature = keep(locals, local->signature),
                                .slot = local->slot,
                                .is_argument = local->is_argument,
                                .may_be_zero = value.may_be_zero,
                                .state = value.state,
                                .text = value_text(locals, value),
                                .absence = local_absence(value),
                                .class_name = klass ? klass->name : NULL,
                                .object = object};
}

static struct shown_locals of_frame(struct locals_source *source, const struct java_thread *thread, size_t frame) {
    struct stack_locals *locals = (struct stack_locals *)source;
    const struct shown_locals *kept = map_get(&locals->kept_by_thread, (uintptr_t)thread);
    if (kept)
        return kept[frame];
    if (frame == 0 && locals->frames_read > FRAMES_IN_A_BATCH) {
        end_batch(locals);
        start_batch(locals);
    }
    locals->frames_read++;
    struct frame_locals found = locals->reader->read_locals(locals->reader, thread, frame);
    struct shown_local *items = arena_allocate(&locals->texts, found.count, sizeof *items);
    for (size_t i = 0; i < found.count; i++)
        items[i] = show(locals, &found.items[i]);
    return (struct shown_locals){keep(locals, found.problem), found.count, items};
}

struct locals_source *stack_locals_open(struct evidence *evidence) {
    struct stack_locals *locals = memory_allocate(1, sizeof *locals);
    *locals = (struct stack_locals){.source = {of_frame}, .evidence = evidence};
    start_batch(locals);
    return &locals->source;
}

void stack_locals_close(struct locals_source *source) {
    struct stack_locals *locals = (struct stack_locals *)source;
    if (!locals)
        return;
    end_batch(locals);
    arena_free(&locals->texts);
    buffer_free(&locals->value);
    map_free(&locals->kept_by_thread);
    free(locals);
}

bool stack_locals_keep(struct locals_source *source, const thread_list *threads) {
    struct stack_locals *locals = (struct stack_locals *)source;
    if (!locals->reader->objects->is_live)
        return true;
    size_t frames = 0;
    VECTOR_EACH (thread, threads)
        frames += (*thread)->stack->count;
    if (frames > MOST_FRAMES_IN_A_PAUSE)
        return false;
    locals->keeps = true;
    VECTOR_EACH (thread, threads) {
        const struct stack *stack = (*thread)->stack;
        struct shown_locals *kept = arena_allocate(&locals->texts, stack->count + 1, sizeof *kept);
        for (size_t frame = 0; frame < stack->count; frame++) {
            if (stack->frames[frame].location->kind == LOCATION_JAVA)
                kept[frame] = of_frame(source, *thread, frame);
        }
        map_put(&locals->kept_by_thread, (uintptr_t)*thread, kept);
    }
    return true;
}
