/* From physical frames to the stack that is shown: inlined methods unfolded, native frames woven in. */
#include "hotspot/arch/cpu.h"
#include "hotspot/threads/builder.h"
#include "target/unwind.h"

enum {
    DEEPEST_NATIVE_STACK = 100000,
    NO_UNWIND_DATA_KEY = 1
};

static void add_frame(struct builder *builder, const struct location *location, enum frame_mode mode,
                      bool is_approximate) {
    VECTOR_PUSH(&builder->frames, {location, mode, is_approximate});
}

void builder_add_native_frames(struct builder *builder, struct registers registers) {
    struct vm *vm = builder->vm;
    enum unwind_result result = UNWIND_CALLER;
    for (int depth = 0; result == UNWIND_CALLER && !code_cache_holds(vm, registers.pc); depth++) {
        add_frame(builder, location_in_native_code(vm, registers.pc, registers.pc_is_return_address), MODE_NOT_JAVA,
                  false);
        result = depth < DEEPEST_NATIVE_STACK ? unwind_step(vm->target, &registers) : UNWIND_FAILED;
    }
    if (result == UNWIND_FAILED)
        add_frame(builder, location_in_stub(vm, NO_UNWIND_DATA_KEY, "(native frames that cannot be unwound)"),
                  MODE_NOT_JAVA, false);
}

void builder_add_top_native_frames(struct builder *builder, pid_t target_id, const struct registers *registers) {
    const struct thread_fault *fault = &builder->options.fault;
    if (target_id == fault->thread && fault->is_stray_call)
        add_frame(builder, location_in_native_code(builder->vm, fault->stray_pc, false), MODE_NOT_JAVA, false);
    builder_add_native_frames(builder, target_id == fault->thread ? fault->registers : *registers);
}

static void add_stub(struct builder *builder, const struct frame *frame) {
    struct vm *vm = builder->vm;
    const struct blob *blob = frame->site->blob;
    bool is_entry = frame->site->kind == CODE_ENTRY;
    add_frame(builder, location_in_stub(vm, is_entry ? frame->pc : blob->address, is_entry ? "call_stub" : blob->name),
              MODE_NOT_JAVA, false);
    if (frame->site->kind == CODE_STUB)
        return;
    struct frame caller = frame_caller_by_fp(vm, frame->fp);
    builder_add_native_frames(builder, frame_registers(vm, &caller));
}

const struct stack *builder_share_stack(struct builder *builder) {
    struct arena *arena = snapshot_arena(builder->vm);
    const struct stack *last = builder->last_stack;
    if (last && last->count && last->count == builder->frames.count &&
        memcmp(last->frames, builder->frames.items, last->count * sizeof *last->frames) == 0)
        return last;
    struct interned *entry =
        intern(&builder->stacks, arena, builder->frames.items, builder->frames.count * sizeof(struct stack_frame));
    if (!entry->value)
        entry->value =
            arena_copy(arena, &(struct stack){builder->frames.count, (const struct stack_frame *)entry->bytes},
                       sizeof(struct stack));
    return builder->last_stack = entry->value;
}

void builder_set_stack(struct builder *builder, struct java_thread *thread, const struct thread_waits *waits,
                       size_t first, size_t end) {
    builder->frames.count = builder->locks.count = 0;
    if (builder->shows_native_frames && waits->runs_on && waits->runs_on->target_id)
        builder_add_top_native_frames(builder, waits->runs_on->target_id, &waits->runs_on->registers);
    bool is_top = true;
    for (size_t index = first; index < end; index++) {
        const struct frame *frame = &builder->walk.frames.items[index];
        size_t scope_count = frame->location ? 1 : frame->site->scope_count;
        if (!scope_count && builder->shows_native_frames)
            add_stub(builder, frame);
        for (size_t scope = 0; scope < scope_count; scope++, is_top = false) {
            if (frame->location)
                add_frame(builder, frame->location, MODE_INTERPRETED, frame->is_approximate);
            else
                add_frame(builder, frame->site->scopes[scope].location,
                          scope + 1 < scope_count ? MODE_INLINED : MODE_COMPILED, frame->is_approximate);
            if (builder->options.skip_locks)
                continue;
            if (is_top)
                locks_add_awaited(builder, thread, waits, index);
            if (frame->location || frame->site->scopes[scope].monitors ||
                frame->site->blob->method->access & ACC_NATIVE)
                locks_add_frame(builder, thread, waits, index, scope, is_top);
        }
        if (builder->options.visit_frame)
            builder->options.visit_frame(builder->options.context, thread - builder->dump->threads.items,
                                         builder->frames.count - (scope_count != 0), &builder->walk, index);
    }
    if (!builder->options.skip_locks)
        locks_finish(builder, thread, waits);
    thread->stack = builder_share_stack(builder);
}
