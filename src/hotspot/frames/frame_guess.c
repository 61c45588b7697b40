#include "hotspot/frames/frame_guess.h"

#include "base/cstring.h"
#include "hotspot/arch/cpu.h"

enum {
    DEEPEST_STUB_CALLS = 2,
    CHECKED_LINKS = 3,
    DEEPEST_NATIVE_STACK = 1000,
    MOST_SCANNED_BYTES = 1 << 20,
};

/*
 * A direct call goes to the callee's code, or to a stub or method-handle linker that passes it on. A virtual one may
 * since have been patched to lead to another method of the same name.
 */
static bool call_leads_to(struct vm *vm, const struct frame *caller, const struct frame *callee) {
    const struct blob *target = blob_at(vm, vm->runtime.cpu->call_target(vm, caller->pc));
    if (target && target->method && !frame_own_method(callee))
        return target == caller->site->blob;
    return !target || !target->method || target == caller->site->blob ||
           string_equals(target->method->name, frame_own_method(callee)->name) ||
           string_equals(target->method->holder->name, "java.lang.invoke.MethodHandle");
}

/* Stacks are full of old return addresses, and an old frame can happen to line up with the live ones below it. */
static bool links_fit(struct frame_walk *walk, size_t first, bool has_top) {
    for (size_t i = first + has_top; i < walk->frames.count && i < first + CHECKED_LINKS; i++) {
        const struct frame *caller = &walk->frames.items[i], *callee = i > first ? caller - 1 : NULL;
        if (caller->chunk || (callee && (callee->site->kind == CODE_ENTRY || callee->site->kind == CODE_UPCALL)))
            break;
        if (caller->site->kind == CODE_INTERPRETER && !walk->vm->runtime.cpu->is_calling(walk, caller, callee))
            return false;
        if (caller->site->kind == CODE_COMPILED && callee && walk->checks_calls &&
            !call_leads_to(walk->vm, caller, callee))
            return false;
    }
    return true;
}

static bool is_accepted(struct frame_walk *walk, size_t first, bool has_top, const char *problem) {
    if (!problem && walk->frames.count > first && links_fit(walk, first, has_top)) {
        for (size_t i = first; i < walk->frames.count; i++) {
            struct frame *frame = &walk->frames.items[i];
            frame->is_approximate = true;
            if (frame_own_method(frame))
                break;
        }
        return true;
    }
    walk->frames.count = first;
    walk->problem = NULL;
    return false;
}

bool frame_guess_try(struct frame_walk *walk, const struct frame *top, struct frame caller) {
    caller.pc &= ~walk->vm->target->arch->signature_bits;
    if (!code_cache_holds(walk->vm, caller.pc) || caller.sp < walk->stack_low || caller.sp >= walk->stack_high)
        return false;
    size_t first = walk->frames.count;
    bool has_top = top && top->site;
    if (has_top)
        VECTOR_PUSH(&walk->frames, *top);
    return is_accepted(walk, first, has_top, frame_walk_from(walk, caller, false));
}

bool frame_guess_try_interpreted(struct frame_walk *walk, struct frame top, uint64_t bcp) {
    size_t first = walk->frames.count;
    uint64_t monitors = frame_interpreter_pointer(walk->vm, top.fp, walk->vm->runtime.slots->monitors);
    if (monitors >= top.fp || monitors < walk->stack_low ||
        !is_accepted(walk, first, true, frame_walk_from(walk, top, false)))
        return false;
    struct frame *frame = &walk->frames.items[first];
    const struct location *current = location_in_method(walk->vm, frame->location->method,
                                                        (int64_t)(bcp - method_record(frame->location->method)->code));
    if (current)
        frame->location = current;
    return true;
}

bool frame_guess_try_call_stub(struct frame_walk *walk, struct frame top, uint64_t reach) {
    struct vm *vm = walk->vm;
    uint64_t entry_return = vm->snapshot.code->entry_return;
    if (top.site->blob != blob_at(vm, entry_return) || top.pc + reach - entry_return >= 2 * reach ||
        code_cache_holds(vm, frame_caller_by_fp(vm, top.fp).pc))
        return false;
    top.pc = entry_return;
    return frame_guess_try(walk, NULL, top);
}

bool frame_guess_below_stub(struct frame_walk *walk, const struct frame *stub, const struct registers *caller) {
    const struct code_site *site = code_site_at(walk->vm, caller->pc);
    if (!site || walk->guess_depth == DEEPEST_STUB_CALLS)
        return false;
    VECTOR_PUSH(&walk->frames, *stub);
    walk->guess_depth++;
    bool is_found = walk->vm->runtime.cpu->find_top_frame(walk, caller, site);
    walk->guess_depth--;
    walk->frames.count -= !is_found;
    return is_found;
}

bool frame_guess_top(struct frame_walk *walk, const struct registers *registers) {
    const struct code_site *site = code_site_at(walk->vm, registers->pc);
    if (!site)
        return false;
    /* The checks hold for nearly every call, so what fails them is considered only if nothing else fits. */
    for (int pass = 0; pass < 2; pass++) {
        walk->checks_calls = pass == 0;
        if (walk->vm->runtime.cpu->find_top_frame(walk, registers, site))
            return true;
    }
    return false;
}

bool frame_guess_by_scanning(struct frame_walk *walk, uint64_t lowest) {
    struct vm *vm = walk->vm;
    walk->checks_calls = false;
    lowest = MAX_OF(ALIGN_UP(lowest, 8), walk->stack_low);
    for (uint64_t sp = lowest + 8; sp < walk->stack_high && sp < lowest + MOST_SCANNED_BYTES; sp += 8) {
        if (frame_guess_try(walk, NULL, frame_caller_by_size(vm, sp, 0)))
            return true;
    }
    return false;
}

enum unwind_result unwind_to_generated_code(struct vm *vm, struct registers *registers) {
    enum unwind_result result = UNWIND_CALLER;
    for (int depth = 0; result == UNWIND_CALLER && !code_cache_holds(vm, registers->pc); depth++)
        result = depth < DEEPEST_NATIVE_STACK ? unwind_step(vm->target, registers) : UNWIND_FAILED;
    return result;
}
