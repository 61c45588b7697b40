#include "hotspot/frames/continuation.h"

#include "base/cstring.h"
#include "base/loop_guard.h"
#include "hotspot/heap/object.h"

enum {
    DEEPEST_NESTING = 1000,
    MOST_CHUNK_FRAMES = 1 << 22,
    LARGEST_THREAD = 1 << 16
};

static const char BAD_CHUNK[] = "its frames in the heap cannot be read";

const struct blob *continuation_entry_blob(struct vm *vm, uint64_t continuation) {
    const struct klass *klass = vm->snapshot.code->continuation_entry ? NULL : object_klass(vm, continuation);
    while (klass && !string_equals(klass->name, "jdk.internal.vm.Continuation"))
        klass = klass->super;
    const struct method *enter = klass ? method_named(vm, klass, "enterSpecial") : NULL;
    const struct blob *blob = enter ? blob_at(vm, vm_get(vm, enter->address, VM_METHOD_CODE)) : NULL;
    if (blob && blob->kind == CODE_CONTINUATION_ENTRY)
        vm->snapshot.code->continuation_entry = blob;
    return vm->snapshot.code->continuation_entry;
}

static bool is_called_by_run(struct frame_walk *walk, uint64_t entry, const struct blob *enter) {
    if (entry % 16 || entry < walk->stack_low || entry >= walk->stack_high)
        return false;
    struct frame caller = frame_caller_by_size(walk->vm, entry, enter->frame_size);
    frame_find_site(walk->vm, &caller);
    if (!caller.site || !caller.site->is_exact)
        return false;
    if (caller.site->kind == CODE_COMPILED)
        caller.location = caller.site->scopes[0].location;
    else if (caller.site->kind != CODE_INTERPRETER || !frame_read_interpreted(walk->vm, &caller))
        return false;
    return method_is(caller.location->method, "jdk.internal.vm.Continuation", "run");
}

/* Most builds do not export JavaThread::_cont_entry. It is the thread's lowest pointer to a frame called by run(). */
static uint64_t find_innermost_entry(struct frame_walk *walk, const struct blob *enter) {
    struct vm *vm = walk->vm;
    if (vm_has(vm, VM_THREAD_CONT_ENTRY))
        return vm_get(vm, walk->thread, VM_THREAD_CONT_ENTRY);
    uint64_t lowest = 0, size = vm_size_of(vm, VM_JAVA_THREAD);
    for (uint64_t offset = vm_offset(vm, VM_THREAD_STATE) & ~7; offset < MIN_OF(size, LARGEST_THREAD); offset += 8) {
        uint64_t entry = vm_word(vm, walk->thread + offset);
        if ((!lowest || entry < lowest) && is_called_by_run(walk, entry, enter))
            lowest = entry;
    }
    return lowest;
}

void continuation_find_entries(struct frame_walk *walk, uint64_t thread_object) {
    struct vm *vm = walk->vm;
    uint64_t continuation = object_get(vm, thread_object, "java.lang.Thread.cont");
    const struct blob *enter = continuation ? continuation_entry_blob(vm, continuation) : NULL;
    if (!enter)
        return;
    uint64_t entry = walk->innermost_entry = find_innermost_entry(walk, enter);
    /* A virtual thread's continuation is always the outermost one on its carrier. */
    for (uint64_t parent;
         entry && (parent = vm_word(vm, continuation_entry_field(vm, entry, CONTINUATION_ENTRY_PARENT))) > entry;)
        entry = parent;
    for (int depth = 0; depth < DEEPEST_NESTING && object_get(vm, continuation, "jdk.internal.vm.Continuation.parent");
         depth++)
        continuation = object_get(vm, continuation, "jdk.internal.vm.Continuation.parent");
    if (entry && target_number(vm->target, continuation_entry_field(vm, entry, CONTINUATION_ENTRY_FLAGS), 4) &
                     CONTINUATION_ENTRY_IS_VIRTUAL_THREAD) {
        walk->virtual_entry = entry;
        walk->virtual_continuation = continuation;
    }
}

bool stack_chunk_read(struct vm *vm, uint64_t object, struct stack_chunk *out) {
    struct klass *klass = object_klass(vm, object);
    if (!klass || !klass_field(vm, klass, "jdk.internal.vm.StackChunk.size"))
        return false;
    int64_t size = (int64_t)object_get_as(vm, object, klass, "size"),
            sp = (int64_t)object_get_as(vm, object, klass, "sp");
    /* Early releases record the size of the oldest frame's arguments instead of where they start. */
    int64_t bottom = klass_field(vm, klass, "bottom") ? (int64_t)object_get_as(vm, object, klass, "bottom")
                                                      : size - (int64_t)object_get_as(vm, object, klass, "argsize");
    uint64_t start = object + (klass_record(klass)->layout_helper & ~7);
    *out = (struct stack_chunk){start, start + sp * 8, start + bottom * 8, start + size * 8,
                                object_get_as(vm, object, klass, "flags")};
    return sp >= 0 && sp <= size && bottom >= 0 && bottom <= size;
}

/* In a chunk, pointers between frames are stored as distances. Returns the caller's sp, or 0 if the frame is unsound.
 */
static uint64_t read_chunk_frame(struct vm *vm, const struct stack_chunk *chunk, struct frame *frame,
                                 uint64_t *caller_unextended_sp) {
    const struct cpu *cpu = vm->runtime.cpu;
    frame->pc = vm_word(vm, frame->sp + 8 * cpu->pc_from_sp);
    frame_find_site(vm, frame);
    if (!frame->site)
        return 0;
    if (frame->site->kind != CODE_INTERPRETER) {
        uint64_t caller_sp = *caller_unextended_sp =
            frame->unextended_sp + frame_size_at(vm, frame->site->blob, frame->unextended_sp);
        return !frame->site->is_exact                             ? 0
               : caller_sp + 8 * cpu->link_words >= chunk->bottom ? chunk->bottom
                                                                  : caller_sp;
    }
    uint64_t fp_slot = frame->sp + 8 * cpu->fp_from_sp;
    frame->fp = fp_slot + 8 * vm_word(vm, fp_slot);
    if (frame->fp < frame->sp || frame->fp > chunk->end || !frame_read_interpreted(vm, frame))
        return 0;
    *caller_unextended_sp = frame->fp + 8 * vm_word(vm, frame->fp + 8 * vm->runtime.slots->sender_sp);
    bool is_last = frame_interpreter_pointer(vm, frame->fp, vm->runtime.slots->locals) + 8 >= chunk->bottom;
    return is_last ? chunk->bottom : frame->fp + 8 * cpu->caller_sp;
}

const char *frame_walk_chunk(struct frame_walk *walk, uint64_t object) {
    struct stack_chunk chunk;
    if (!stack_chunk_read(walk->vm, object, &chunk))
        return BAD_CHUNK;
    for (uint64_t sp = chunk.sp, unextended_sp = sp; sp < chunk.bottom;) {
        struct frame frame = {.sp = sp, .unextended_sp = unextended_sp, .chunk = object};
        sp = read_chunk_frame(walk->vm, &chunk, &frame, &unextended_sp);
        if (sp <= frame.sp || walk->frames.count > MOST_CHUNK_FRAMES)
            return BAD_CHUNK;
        VECTOR_PUSH(&walk->frames, frame);
    }
    return NULL;
}

const char *frame_walk_chunks(struct frame_walk *walk, uint64_t continuation) {
    struct vm *vm = walk->vm;
    const char *problem = object_klass(vm, continuation) ? NULL : BAD_CHUNK;
    struct loop_guard guard = {0};
    for (uint64_t object = object_get(vm, continuation, "jdk.internal.vm.Continuation.tail");
         !problem && loop_guard_admits(&guard, object);
         object = object_get(vm, object, "jdk.internal.vm.StackChunk.parent"))
        problem = frame_walk_chunk(walk, object);
    return guard.has_looped ? BAD_CHUNK : problem;
}
