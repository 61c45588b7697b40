#include "postmortem/stack_locals.h"

#include "base/json.h"
#include "base/text.h"
#include "hotspot/heap/object.h"
#include "postmortem/expr_view.h"

enum {
    /* What the reader and the view have handed out is freed after this many frames. */
    FRAMES_IN_A_BATCH = 20000
};

struct stack_locals {
    struct vm *vm;
    bool as_json;
    struct locals_reader *reader;
    struct expr_host *view;
    size_t frames_read;
    struct map text_by_object; /* Of this batch. */
    struct buffer value;
    struct map kept_by_thread; /* To what each frame prints. */
};

static void end_batch(struct stack_locals *locals) {
    if (locals->view)
        expr_view_close(locals->view);
    locals_reader_close(locals->reader);
    map_free(&locals->text_by_object);
    locals->frames_read = 0;
}

static void start_batch(struct stack_locals *locals) {
    locals->reader = locals_reader_open(locals->vm);
    locals->view = expr_view_open(locals->vm);
}

struct stack_locals *stack_locals_open(struct vm *vm, bool as_json) {
    struct stack_locals *locals = memory_allocate(1, sizeof *locals);
    *locals = (struct stack_locals){.vm = vm, .as_json = as_json};
    start_batch(locals);
    return locals;
}

void stack_locals_close(struct stack_locals *locals) {
    if (!locals)
        return;
    end_batch(locals);
    buffer_free(&locals->value);
    map_free(&locals->kept_by_thread);
    free(locals);
}

/* NULL if it is missing; else valid until the next call. */
static const char *value_text(struct stack_locals *locals, struct local_value value) {
    if (value.state == LOCAL_UNREADABLE)
        warn_remark(locals->vm->warnings, "some locals are marked unreadable: their values cannot be told for sure");
    if (local_absence(value))
        return NULL;
    uint64_t object = value.state == LOCAL_KNOWN && value.type == 'L' ? value.bits : 0;
    char *known = object ? map_get(&locals->text_by_object, object) : NULL;
    if (known)
        return known;
    locals->value.length = 0;
    if (!expr_print(locals->view, expr_view_value(locals->view, value), EXPR_IN_BRIEF, &locals->value))
        warn_remark(locals->vm->warnings, "parts of some locals' objects cannot be read, and are marked so");
    if (object)
        map_put(&locals->text_by_object, object,
                arena_copy_text(&locals->view->arena, locals->value.data, locals->value.length));
    return buffer_string(&locals->value);
}

static void print_lines(struct stack_locals *locals, struct frame_locals frame, struct buffer *text) {
    if (frame.problem)
        buffer_printf(text, "\t\t(no locals: %s)\n", frame.problem);
    for (const struct local *local = frame.items; local && local < frame.items + frame.count; local++) {
        buffer_add_string(text, local->name ? "\t\t" : "\t\tslot ");
        if (local->name)
            text_add_escaped(text, local->name);
        else
            buffer_add_decimal(text, local->slot);
        const char *value = value_text(locals, local->value);
        buffer_add_string(text, value ? " = " : " = <");
        buffer_add_string(text, value ? value : local_absence(local->value));
        buffer_add_string(text, value ? "\n" : ">\n");
    }
}

static void print_local_as_json(struct stack_locals *locals, const struct local *local, struct output *output) {
    static const char *const states[] = {[LOCAL_KNOWN] = "known",
                                         [LOCAL_REPLACED] = "scalar_replaced",
                                         [LOCAL_OPTIMIZED_OUT] = "optimized_out",
                                         [LOCAL_UNREADABLE] = "unreadable"};
    struct local_value value = local->value;
    uint64_t object = value.state == LOCAL_KNOWN && value.type == 'L' ? value.bits : 0;
    const struct klass *klass = value.replaced ? value.replaced->klass : object_klass(locals->vm, object);
    json_begin_object(output, NULL);
    json_string(output, "name", local->name);
    json_integer(output, "slot", local->slot);
    json_boolean(output, "argument", local->is_argument);
    json_string(output, "type", local->signature);
    json_string(output, "state", value.may_be_zero ? "zero_or_optimized_out" : states[value.state]);
    json_string(output, "value", value_text(locals, value));
    json_string(output, "class", klass ? klass->name : NULL);
    json_address(output, "object", object);
    json_end_object(output);
}

static void print_members(struct stack_locals *locals, struct frame_locals frame, struct output *output) {
    json_string(output, "locals_missing", frame.problem);
    if (frame.problem) {
        json_string(output, "locals", NULL);
        return;
    }
    json_begin_array(output, "locals");
    for (size_t i = 0; i < frame.count; i++)
        print_local_as_json(locals, &frame.items[i], output);
    json_end_array(output);
}

void stack_locals_print(struct stack_locals *locals, const struct java_thread *thread, size_t frame,
                        struct output *output) {
    const char **kept = map_get(&locals->kept_by_thread, (uintptr_t)thread);
    if (kept) {
        buffer_add_string(&output->text, kept[frame]);
        return;
    }
    if (frame == 0 && locals->frames_read > FRAMES_IN_A_BATCH) {
        end_batch(locals);
        start_batch(locals);
    }
    locals->frames_read++;
    if (thread->stack->frames[frame].location->kind != LOCATION_JAVA)
        return;
    struct frame_locals found = locals_read(locals->reader, thread, frame);
    if (locals->as_json)
        print_members(locals, found, output);
    else
        print_lines(locals, found, &output->text);
}

void stack_locals_keep(struct stack_locals *locals, const thread_list *threads) {
    struct arena *arena = &locals->vm->arena;
    struct output scratch = {.json_needs_comma = true};
    VECTOR_EACH (each, threads) {
        const struct java_thread *thread = *each;
        const char **kept = arena_allocate(arena, thread->stack->count + 1, sizeof *kept);
        for (size_t frame = 0; frame < thread->stack->count; frame++) {
            scratch.text.length = 0;
            stack_locals_print(locals, thread, frame, &scratch);
            kept[frame] = arena_copy_text(arena, buffer_string(&scratch.text), scratch.text.length);
        }
        map_put(&locals->kept_by_thread, (uintptr_t)thread, kept);
    }
    buffer_free(&scratch.text);
}
