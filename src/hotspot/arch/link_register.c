/*
 * Finding the top frame at any instruction. The link register and the stack are both full of old return addresses, so
 * the instructions around the pc say how much of a frame there is. A guess counts only if the stack below it is sound.
 */
#include "hotspot/arch/link_register.h"

#include "base/cstring.h"
#include "hotspot/frames/frame_guess.h"

enum {
    LONGEST_PROLOGUE = 2048,
    LONGEST_EPILOGUE = 96,
    MOST_PUSHED_BYTES = 4096, /* A barrier's slow path saves every vector register. */
    CALL_STUB_BYTES = 1024,
    LINK_PAIR_BYTES = 16
};

struct search {
    struct frame_walk *walk;
    struct vm *vm;
    const struct registers *registers;
    uint64_t link;
    struct frame top;
};

int link_dwarf_register(uint32_t vm_register) {
    return vm_register / 2 < REGISTER_COUNT ? (int)vm_register / 2 : -1;
}

/* The machine's sp lies below the whole operand stack, so it says little about where the call's arguments are. */
bool link_is_calling(struct frame_walk *walk, const struct frame *caller, UNUSED const struct frame *callee) {
    return frame_interpreter_pointer(walk->vm, caller->fp, walk->vm->runtime.slots->last_sp);
}

static struct instruction instruction_at(struct vm *vm, uint64_t pc) {
    return vm->runtime.cpu->link->decode(target_number(vm->target, pc, 4));
}

/* `fp` is the register's value, which a back chain overrules. */
static struct frame frame_at(struct search *search, uint64_t pc, uint64_t sp, uint64_t fp) {
    return (struct frame){.pc = pc,
                          .sp = sp,
                          .unextended_sp = sp,
                          .fp = search->vm->target->arch->has_back_chain ? vm_word(search->vm, sp) : fp};
}

/* The caller's sp is here, and nothing of it has been saved. */
static bool try_link(struct search *search, uint64_t sp) {
    return frame_guess_try(search->walk, &search->top, frame_at(search, search->link, sp, search->top.fp));
}

static bool try_saved(struct search *search, uint64_t sp) {
    return frame_guess_try(search->walk, &search->top, frame_caller_by_size(search->vm, sp, 0));
}

struct extent {
    uint64_t bytes; /* From sp to the caller's. */
    bool link_is_stale;
};

static struct extent built_by_prologue(struct vm *vm, const struct blob *blob, uint64_t pc) {
    struct extent built = {0};
    for (uint64_t at = blob->code; at < pc && at < blob->code + LONGEST_PROLOGUE;) {
        struct instruction instruction = instruction_at(vm, at);
        if (instruction.effect == EFFECT_SETS_SP)
            built.bytes = blob->frame_size;
        built.bytes -= instruction.added_to_sp;
        at += instruction.length;
    }
    built.bytes = MIN_OF(built.bytes, blob->frame_size);
    return built;
}

/* False unless the code runs straight from the pc to a return. */
static bool left_to_epilogue(struct vm *vm, uint64_t pc, struct extent *left) {
    *left = (struct extent){0};
    for (uint64_t at = pc; at < pc + LONGEST_EPILOGUE;) {
        struct instruction instruction = instruction_at(vm, at);
        if (instruction.effect == EFFECT_RETURNS)
            return left->bytes <= INT32_MAX;
        if (instruction.effect == EFFECT_LEAVES || instruction.effect == EFFECT_SETS_SP)
            return false;
        left->bytes += instruction.added_to_sp;
        left->link_is_stale |= instruction.loads_link;
        at += instruction.length;
    }
    return false;
}

static bool try_extent(struct search *search, const struct blob *blob, struct extent extent) {
    uint64_t caller_sp = search->top.sp + extent.bytes;
    search->top.unextended_sp = extent.bytes >= blob->frame_size ? caller_sp - blob->frame_size : 0;
    return (!extent.link_is_stale && try_link(search, caller_sp)) || try_saved(search, caller_sp);
}

/* Whether fp belongs to the running code. Compiled methods leave it alone, so it may be that of any older frame. */
static bool hangs_from_fp(struct search *search) {
    struct frame frame = search->top;
    return frame.fp - frame.sp <= MOST_PUSHED_BYTES && !frame_read_interpreted(search->vm, &frame);
}

/* A native method's wrapper hangs from fp, and on its way out may jump over the handling of an exception. */
static bool find_in_wrapper(struct search *search, const struct blob *blob, struct extent left) {
    uint64_t bytes = frame_caller_by_fp(search->vm, search->top.fp).sp - search->top.sp;
    if (hangs_from_fp(search) && bytes <= blob->frame_size && try_extent(search, blob, (struct extent){bytes, true}))
        return true;
    return bytes != blob->frame_size && left.bytes <= LINK_PAIR_BYTES && try_extent(search, blob, left);
}

static bool find_in_compiled_method(struct search *search, const struct blob *blob) {
    struct vm *vm = search->vm;
    uint64_t sp = search->top.sp, pc = search->top.pc;
    /* A call to an interpreted or distant method first goes to a stub behind the caller's own code. */
    if (pc >= blob->stubs && blob_at(vm, search->link) == blob &&
        frame_guess_try(search->walk, NULL, frame_at(search, search->link, sp, search->top.fp)))
        return true;
    struct extent extent;
    if ((pc < blob->frame_complete || !blob->frame_size) && try_extent(search, blob, built_by_prologue(vm, blob, pc)))
        return true;
    if (left_to_epilogue(vm, pc, &extent) && try_extent(search, blob, extent))
        return true;
    if (blob->method->access & ACC_NATIVE && !vm->target->arch->has_back_chain && find_in_wrapper(search, blob, extent))
        return true;
    for (uint64_t pushed = 0; blob->frame_size && pushed <= MOST_PUSHED_BYTES; pushed += 16) {
        search->top.unextended_sp = sp + pushed;
        if (try_saved(search, sp + pushed + blob->frame_size))
            return true;
        /* The way from a return to a safepoint, or to the caller's exception handler, has no frame. */
        search->top.unextended_sp = 0;
        if (!pushed && blob_at(vm, search->link) != blob && try_link(search, sp))
            return true;
    }
    return try_link(search, sp);
}

/* The caller's frame is on top, and may have been stretched to hold the arguments and locals of its callee. */
static bool find_between_frames(struct search *search, uint64_t return_pc) {
    uint64_t sp = search->top.sp;
    struct frame caller = frame_at(search, return_pc, sp, search->top.fp);
    for (const int *number = search->vm->runtime.cpu->link->sender_sp_registers; *number; number++) {
        caller.unextended_sp = register_value(search->registers, *number);
        caller.sp = MIN_OF(sp, caller.unextended_sp);
        if (caller.unextended_sp % 16 == 0 && frame_guess_try(search->walk, &search->top, caller))
            return true;
    }
    return frame_guess_try(search->walk, &search->top, frame_at(search, return_pc, sp, search->top.fp));
}

/* The frame hangs from fp, but its slots are not all filled. */
static bool find_below_new_frame(struct search *search) {
    struct frame caller = frame_caller_by_fp(search->vm, search->top.fp);
    for (const int *number = search->vm->runtime.cpu->link->sender_sp_registers; *number; number++) {
        caller.unextended_sp = register_value(search->registers, *number);
        if (frame_guess_try(search->walk, NULL, caller))
            return true;
    }
    return false;
}

static bool find_in_interpreter(struct search *search) {
    struct vm *vm = search->vm;
    struct frame frame = search->top;
    search->top.site = NULL; /* Every other guess is between frames, and starts at the caller. */
    uint64_t bcp = register_value(search->registers, vm->runtime.cpu->link->bcp_register);
    uint64_t saved_pc = frame_caller_by_size(vm, frame.sp, 0).pc;

    /* A back chain tells whose frame is on top. Otherwise fp may be that of a frame that has called compiled code. */
    if (vm->target->arch->has_back_chain) {
        bool is_called = code_site_at(vm, search->link) != frame.site;
        return (is_called && find_between_frames(search, search->link)) ||
               frame_guess_try_interpreted(search->walk, frame, bcp) || find_between_frames(search, saved_pc) ||
               find_below_new_frame(search);
    }
    bool is_in_call = frame_interpreter_pointer(vm, frame.fp, vm->runtime.slots->last_sp);
    bool is_new = frame_caller_by_fp(vm, frame.fp).pc == search->link;
    return (!is_in_call && frame_guess_try_interpreted(search->walk, frame, bcp)) ||
           (is_new && !is_in_call && find_below_new_frame(search)) || find_between_frames(search, search->link) ||
           frame_guess_try_interpreted(search->walk, frame, bcp) || find_below_new_frame(search);
}

/* The stub's caller may itself be in a slow path that has pushed registers, and may have no record of the call. */
static bool try_stub_caller(struct search *search, struct frame caller) {
    const struct code_site *site = code_site_at(search->vm, caller.pc);
    if (!site || caller.sp < search->top.sp)
        return false;
    if (frame_guess_try(search->walk, &search->top, caller))
        return true;
    struct registers registers = frame_registers(search->vm, &caller);
    return site->blob != search->top.site->blob && (site->kind != CODE_COMPILED || !site->is_exact) &&
           frame_guess_below_stub(search->walk, &search->top, &registers);
}

/* A stub has no frame, one that hangs from fp, one of its recorded size, or just what it has pushed. */
static bool find_in_stub(struct search *search, const struct blob *blob) {
    struct vm *vm = search->vm;
    uint64_t sp = search->top.sp, fp = search->top.fp;
    search->top.unextended_sp = 0;
    if (string_starts_with(blob->name, "I2C/C2I") &&
        (find_between_frames(search, search->link) || find_between_frames(search, frame_caller_by_size(vm, sp, 0).pc)))
        return true;
    struct extent left;
    if (left_to_epilogue(vm, search->top.pc, &left) && left.link_is_stale &&
        try_stub_caller(search, frame_caller_by_size(vm, sp, left.bytes)))
        return true;
    struct frame hanging = frame_caller_by_fp(vm, fp);
    bool may_hang = hangs_from_fp(search);
    if (may_hang && hanging.pc == search->link && try_stub_caller(search, hanging))
        return true;
    if (try_link(search, sp) || (blob->frame_size && try_saved(search, sp + blob->frame_size)))
        return true;
    if (try_stub_caller(search, frame_at(search, search->link, sp, fp)) || try_saved(search, sp + LINK_PAIR_BYTES))
        return true;
    if ((may_hang && try_stub_caller(search, hanging)) ||
        try_stub_caller(search, frame_caller_by_size(vm, sp, LINK_PAIR_BYTES)))
        return true;
    for (uint64_t pushed = 16; pushed <= MOST_PUSHED_BYTES; pushed += 16) {
        if (try_link(search, sp + pushed))
            return true;
    }
    return false;
}

bool link_find_top_frame(struct frame_walk *walk, const struct registers *registers, const struct code_site *site) {
    struct vm *vm = walk->vm;
    struct search search = {walk, vm, registers, registers->link & ~vm->target->arch->signature_bits,
                            frame_at_registers(vm, registers)};
    search.top.site = site;
    if (site->kind == CODE_INTERPRETER)
        return find_in_interpreter(&search);
    if (site->blob->method)
        return find_in_compiled_method(&search, site->blob);
    return frame_guess_try_call_stub(walk, search.top, CALL_STUB_BYTES) || find_in_stub(&search, site->blob);
}
