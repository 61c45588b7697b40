#include "hotspot/frame_guess.h"

#include "base/cstring.h"
#include "hotspot/arch/cpu.h"

enum {
    DEEPEST_STUB_CALLS = 2,
    CHECKED_LINKS = 3,
    ARGUMENT_PADDING_BYTES = 40,
    UNKNOWN_PARAMETER_SLOTS = 32,
    MOST_SCANNED_BYTES = 1 << 20,
};

static const struct method *method_of(const struct frame *frame) {
    return frame->location ? frame->location->method : frame->site->blob ? frame->site->blob->method : NULL;
}

/* A frame that calls a method records its sp first. The callee's frame then starts within an argument list of it. */
static bool is_calling_here(struct frame_walk *walk, const struct frame *caller, const struct frame *callee) {
    struct vm *vm = walk->vm;
    uint64_t last_sp = frame_interpreter_pointer(vm, caller->fp, vm->cpu->last_sp);
    const struct method *method = callee ? method_of(callee) : NULL;
    uint64_t slack = 8 * (method ? method->parameter_slots : UNKNOWN_PARAMETER_SLOTS) + ARGUMENT_PADDING_BYTES;
    /* Only an adapter moves the sp between an interpreted caller and its callee. */
    if (!callee && walk->checks_calls)
        slack = 0;
    return last_sp && caller->unextended_sp + slack >= last_sp && caller->unextended_sp <= last_sp + 16;
}

/*
 * A direct call goes to the callee's code, or to a stub or method-handle linker that passes it on. A virtual one may
 * since have been patched to lead to another method of the same name.
 */
static bool call_leads_to(struct vm *vm, const struct frame *caller, const struct frame *callee) {
    const struct blob *target = blob_at(vm, vm->cpu->call_target(vm, caller->pc));
    if (target && target->method && !method_of(callee))
        return target == caller->site->blob;
    return !target || !target->method || target == caller->site->blob ||
           string_equals(target->method->name, method_of(callee)->name) ||
           string_equals(target->method->holder->name, "java.lang.invoke.MethodHandle");
}

/* Stacks are full of old return addresses, and an old frame can happen to line up with the live ones below it. */
static bool links_fit(struct frame_walk *walk, size_t first, bool has_top) {
    for (size_t i = first + has_top; i < walk->frames.count && i < first + CHECKED_LINKS; i++) {
        const struct frame *caller = &walk->frames.items[i], *callee = i > first ? caller - 1 : NULL;
        if (caller->chunk || (callee && (callee->site->kind == CODE_ENTRY || callee->site->kind == CODE_UPCALL)))
            break;
        if (caller->site->kind == CODE_INTERPRETER && !is_calling_here(walk, caller, callee))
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
            if (method_of(frame))
                break;
        }
        return true;
    }
    walk->frames.count = first;
    walk->problem = NULL;
    return false;
}

bool frame_guess_try(struct frame_walk *walk, const struct frame *top, struct frame caller) {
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
    uint64_t monitors = frame_interpreter_pointer(walk->vm, top.fp, walk->vm->cpu->monitors);
    if (monitors >= top.fp || monitors < walk->stack_low ||
        !is_accepted(walk, first, true, frame_walk_from(walk, top, false)))
        return false;
    struct frame *frame = &walk->frames.items[first];
    const struct location *current =
        location_in_method(walk->vm, frame->location->method, (int64_t)(bcp - frame->location->method->code));
    if (current)
        frame->location = current;
    return true;
}

bool frame_guess_below_stub(struct frame_walk *walk, const struct frame *stub, const struct registers *caller) {
    const struct code_site *site = code_site_at(walk->vm, caller->pc);
    if (!site || walk->guess_depth == DEEPEST_STUB_CALLS)
        return false;
    VECTOR_PUSH(&walk->frames, *stub);
    walk->guess_depth++;
    bool is_found = walk->vm->cpu->find_top_frame(walk, caller, site);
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
        if (walk->vm->cpu->find_top_frame(walk, registers, site))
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
