/*
 * Finding the top frame on x86-64 at any instruction. Generated code has no unwind tables, so each function here lists
 * the places where the return address can be at such a pc. A guess counts only if the whole stack below it is sound.
 */
#include "target/arch/x86_64.h"

#include "base/cstring.h"
#include "hotspot/arch/cpu.h"
#include "hotspot/frames/frame_guess.h"

enum {
    PUSH_RBP = 0x55,
    POP_RBP = 0x5d,
    CALL = 0xe8,
    RET = 0xc3,
    PLACEHOLDER_AND_LINK_BYTES = 5, /* push rbx; push rbp; mov rbp, rsp */
    MOST_PUSHED_BYTES = 4096,       /* A barrier's slow path saves every vector register. */
    MOST_ARGUMENT_BYTES = 2400,     /* 255 arguments and a little padding. */
    ARGUMENT_PADDING_BYTES = 40,
    UNKNOWN_PARAMETER_SLOTS = 32,
    CALL_STUB_BYTES = 512,
    ENTRY_BARRIER_BYTES = 2048,
    /* A compiled callee returns up to this far below last_sp. No compiled frame fits into so little. */
    ADAPTER_ALIGNMENT_BYTES = 16,
};

struct search {
    struct frame_walk *walk;
    struct vm *vm;
    const struct registers *registers;
    uint64_t sp, fp;
    struct frame top;
};

static int dwarf_register(uint32_t vm_register) {
    static const int by_encoding[] = {RAX, RCX, RDX, RBX, RSP, RBP, RSI, RDI, R8, R9, R10, R11, R12, R13, R14, R15};
    return vm_register / 2 < COUNT_OF(by_encoding) ? by_encoding[vm_register / 2] : -1;
}

static uint64_t call_target(struct vm *vm, uint64_t return_pc) {
    if (target_number(vm->target, return_pc - 5, 1) != CALL)
        return 0;
    return return_pc + (int32_t)target_number(vm->target, return_pc - 4, 4);
}

/* It is `test %eax` with an operand in memory. */
static bool is_poll(struct vm *vm, uint64_t pc) {
    pc += target_number(vm->target, pc, 1) == 0x41; /* The prefix for r8 to r15. */
    return target_number(vm->target, pc, 1) == 0x85 && (target_number(vm->target, pc + 1, 1) & 0xb8) == 0;
}

/* A frame that calls a method records its sp first. The callee's frame then starts within an argument list of it. */
static bool is_calling(struct frame_walk *walk, const struct frame *caller, const struct frame *callee) {
    uint64_t last_sp = frame_interpreter_pointer(walk->vm, caller->fp, walk->vm->runtime.slots->last_sp);
    const struct method *method = callee ? frame_own_method(callee) : NULL;
    uint64_t slack = 8 * (method ? method->parameter_slots : UNKNOWN_PARAMETER_SLOTS) + ARGUMENT_PADDING_BYTES;
    /* Only an adapter moves the sp between an interpreted caller and its callee. */
    if (!callee && walk->checks_calls)
        slack = 0;
    return last_sp && caller->unextended_sp + slack >= last_sp && caller->unextended_sp <= last_sp + 16;
}

static uint64_t value_of(const struct search *search, int number) {
    return register_value(search->registers, number);
}

static bool try_caller(struct search *search, uint64_t pc, uint64_t unextended_sp, uint64_t fp) {
    struct frame caller = {.pc = pc, .sp = unextended_sp, .unextended_sp = unextended_sp, .fp = fp};
    return unextended_sp >= search->sp && frame_guess_try(search->walk, &search->top, caller);
}

/* The return address is in this slot. The caller's rbp is still in the register, or was pushed just below. */
static bool try_slot(struct search *search, uint64_t slot, bool rbp_is_saved) {
    uint64_t pc = vm_word(search->vm, slot), saved = slot > search->sp ? vm_word(search->vm, slot - 8) : search->fp;
    return try_caller(search, pc, slot + 8, rbp_is_saved ? saved : search->fp) ||
           (saved != search->fp && try_caller(search, pc, slot + 8, rbp_is_saved ? search->fp : saved));
}

static bool is_between_push_and_allocation(const struct search *search) {
    uint64_t code = vm_word(search->vm, search->top.pc - 4);
    bool follows_push = (code >> 24 & 0xff) == PUSH_RBP;
    bool follows_push_and_move = (code & 0xffffffff) == 0xec8b4855 || (code & 0xffffffff) == 0xe5894855;
    return follows_push || follows_push_and_move;
}

static bool find_in_compiled_method(struct search *search, const struct blob *blob) {
    uint64_t sp = search->sp, pc = search->top.pc;
    bool is_in_prologue = pc < blob->frame_complete;
    /* A call to an interpreted method first goes to a stub behind the caller's own code. */
    if (pc >= blob->stubs && blob_at(search->vm, vm_word(search->vm, sp)) == blob &&
        frame_guess_try(
            search->walk, NULL,
            (struct frame){.pc = vm_word(search->vm, sp), .sp = sp + 8, .unextended_sp = sp + 8, .fp = search->fp}))
        return true;
    /* A call leaves sp 8 past a multiple of 16, and a finished frame makes it a multiple again. */
    if ((sp % 16 == 8 || !blob->frame_size) && try_slot(search, sp, false))
        return true;
    bool holds_only_rbp =
        is_in_prologue ? is_between_push_and_allocation(search) : target_number(search->vm->target, pc, 1) == POP_RBP;
    if (holds_only_rbp && try_slot(search, sp + 8, true))
        return true;
    for (uint64_t pushed = sp % 16; blob->frame_size && pushed <= MOST_PUSHED_BYTES; pushed += 16) {
        search->top.unextended_sp = sp + pushed;
        if (try_slot(search, sp + pushed + blob->frame_size - 8, !is_in_prologue))
            return true;
    }
    search->top.unextended_sp = 0;
    return false;
}

/*
 * Between two frames, the interpreter and the adapters keep the return address on top of the stack or in a register,
 * and the caller's sp in another.
 */
static bool find_between_frames(struct search *search, int sender_sp_register) {
    uint64_t sp = search->sp, sender_sp = value_of(search, sender_sp_register);
    uint64_t pcs[] = {vm_word(search->vm, sp), value_of(search, RAX), value_of(search, R13), value_of(search, RDI),
                      vm_word(search->vm, sp + 8)};
    for (size_t i = 0; i < COUNT_OF(pcs); i++) {
        if (try_caller(search, pcs[i], sender_sp, search->fp))
            return true;
    }
    return false;
}

static bool find_in_adapter(struct search *search) {
    return (value_of(search, R13) - search->sp < MOST_ARGUMENT_BYTES && find_between_frames(search, R13)) ||
           try_slot(search, search->sp, false) || try_caller(search, value_of(search, RAX), search->sp, search->fp);
}

static bool find_in_interpreter(struct search *search) {
    struct vm *vm = search->vm;
    uint64_t sp = search->sp, fp = search->fp;
    struct frame frame = search->top;
    search->top.site = NULL; /* Every guess but the first is between frames, and starts at the caller. */

    /* last_sp is set only while the frame calls a method. If it is, compiled frames may lie above the one at rbp. */
    uint64_t last_sp = frame_interpreter_pointer(vm, fp, vm->runtime.slots->last_sp);
    bool is_complete =
        fp >= sp - 8 * vm->runtime.slots->monitors && frame_interpreter_pointer(vm, fp, vm->runtime.slots->monitors);
    if (is_complete && (!last_sp || sp + ADAPTER_ALIGNMENT_BYTES >= last_sp) &&
        frame_guess_try_interpreted(search->walk, frame, value_of(search, R13)))
        return true;
    if (!is_complete && fp >= sp) {
        uint64_t sender_sp = fp == sp ? value_of(search, R13) : vm_word(vm, fp - 8);
        if (try_caller(search, vm_word(vm, fp + 8), sender_sp, vm_word(vm, fp)))
            return true;
    }
    /* The caller's sp is in r13 on the way in, and in rbx, or r11 for a native method, on the way out. */
    if (find_between_frames(search, R13) || find_between_frames(search, RBX) || find_between_frames(search, R11))
        return true;
    /* Intrinsics such as Math.sin push scratch words and build no frame. */
    uint64_t sender_sp = value_of(search, R13);
    for (uint64_t slot = sp; slot < sender_sp && slot < sp + MOST_ARGUMENT_BYTES; slot += 8) {
        if (try_caller(search, vm_word(vm, slot), sender_sp, fp))
            return true;
    }
    return false;
}

static bool has_code(struct vm *vm, uint64_t address, const char *code) {
    char bytes[8];
    return target_read(vm->target, address, bytes, strlen(code)) && memcmp(bytes, code, strlen(code)) == 0;
}

/*
 * The barrier at a method's entry pushes a word of ones before rbp, and its method's frame is whole by then. Its own
 * frame has gaps that hold the return addresses of earlier calls, so nothing may be guessed here.
 */
static bool find_in_entry_barrier(struct search *search) {
    static const char start[] = "\x68\xff\xff\xff\xff\x55"; /* push -1; push rbp */
    static const char end[] = "\x48\x83\xc4\x08\xc3";       /* add rsp, 8; ret */
    struct vm *vm = search->vm;
    uint64_t pc = search->top.pc;
    uint64_t slot = has_code(vm, pc, start) || has_code(vm, pc - 4, end)   ? search->sp
                    : has_code(vm, pc - 5, start) || has_code(vm, pc, end) ? search->sp + 8
                    : has_code(vm, pc - 6, start)                          ? search->sp + 16
                                                                           : search->fp + 16;
    if (slot - search->sp >= MOST_PUSHED_BYTES || slot >= search->walk->stack_high)
        return false;
    uint64_t return_pc = vm_word(vm, slot), sp = slot + 8;
    const struct blob *method = blob_at(vm, return_pc);
    if (!method || !method->method)
        return false;
    uint64_t barrier = call_target(vm, return_pc);
    if (pc - barrier >= ENTRY_BARRIER_BYTES || !has_code(vm, barrier, start))
        return false;
    struct search below = *search;
    below.top = (struct frame){.site = code_site_at(vm, return_pc), .pc = return_pc, .sp = sp, .unextended_sp = sp};
    below.top.fp = below.fp = slot == search->fp + 16 ? vm_word(vm, search->fp) : search->fp;
    VECTOR_PUSH(&search->walk->frames, search->top);
    bool is_found = below.top.site && try_slot(&below, sp + method->frame_size - 8, true);
    search->walk->frames.count -= !is_found;
    return is_found;
}

/* The VM's own code calls this stub, which pushes nothing. */
static bool find_below_cache_flush(struct search *search) {
    struct registers caller = *search->registers;
    caller.pc = vm_word(search->vm, search->sp);
    caller.pc_is_return_address = true;
    register_set(&caller, RSP, search->sp + 8);
    return unwind_to_generated_code(search->vm, &caller) == UNWIND_CALLER &&
           frame_guess_below_stub(search->walk, &search->top, &caller);
}

/*
 * A poll jumps here. One in a loop brings no return address, so the stub starts by pushing a placeholder, which it
 * fills later. Until then nothing can be told, and a search would skip live frames.
 */
static bool find_in_safepoint_stub(struct search *search, const struct blob *blob) {
    struct vm *vm = search->vm;
    uint64_t pc = search->top.pc, offset = pc - blob->code;
    bool follows_return = target_number(vm->target, blob->code, 1) == PUSH_RBP;
    if (!follows_return && offset < PLACEHOLDER_AND_LINK_BYTES)
        return false;
    /* A method that polls as it returns has given up its frame, so the call below leads to it and not here. */
    search->walk->checks_calls &= !follows_return;
    if (offset == 0 || target_number(vm->target, pc, 1) == RET)
        return try_slot(search, search->sp, false);
    return try_slot(search, (offset == 1 ? search->sp : search->fp) + 8, true);
}

static bool is_stub_of_c1(const struct blob *blob) {
    return strstr(blob->name, "Runtime1") || strstr(blob->name, "C1 ") || strstr(blob->name, "_barrier_slow");
}

/* A stub has a frame of its recorded size, one that hangs from rbp, or just what it has pushed. */
static bool find_in_stub(struct search *search, const struct blob *blob) {
    uint64_t sp = search->sp, fp = search->fp;
    if (string_starts_with(blob->name, "flush_icache"))
        return find_below_cache_flush(search);
    if (find_in_entry_barrier(search))
        return true;
    if (string_starts_with(blob->name, "I2C/C2I") && find_in_adapter(search))
        return true;
    if (string_equals(blob->name, "SafepointBlob"))
        return find_in_safepoint_stub(search, blob);
    if (try_slot(search, sp, false))
        return true;
    /* A stub's recorded size is that of its largest frame, which it builds only on its slow path. */
    if (vm_word(search->vm, sp) == fp && try_slot(search, sp + 8, true))
        return true;
    if (fp >= sp && fp - sp < blob->frame_size && try_slot(search, fp + 8, true))
        return true;
    /* C1's stubs always hang from rbp. On their fast paths, this slot could be that of an older frame. */
    if (blob->frame_size && !is_stub_of_c1(blob) && try_slot(search, sp + blob->frame_size - 8, true))
        return true;
    search->top.unextended_sp = 0;
    /* The stub's caller may itself be in a slow path that has pushed registers, and may have no record of the call. */
    for (uint64_t slot = sp; slot < sp + MOST_PUSHED_BYTES && slot < search->walk->stack_high; slot += 8) {
        uint64_t pc = vm_word(search->vm, slot);
        const struct code_site *site = code_site_at(search->vm, pc);
        bool hangs_from_rbp = slot == fp + 8;
        if (!site || (!hangs_from_rbp && slot > sp + 64))
            continue;
        if (slot > sp && try_slot(search, slot, hangs_from_rbp))
            return true;
        struct registers caller = {.pc = pc, .pc_is_return_address = true};
        register_set(&caller, RSP, slot + 8);
        register_set(&caller, RBP, hangs_from_rbp ? vm_word(search->vm, fp) : fp);
        if ((site->kind != CODE_COMPILED || !site->is_exact) &&
            frame_guess_below_stub(search->walk, &search->top, &caller))
            return true;
    }
    return false;
}

static bool find_top_frame(struct frame_walk *walk, const struct registers *registers, const struct code_site *site) {
    struct search search = {.walk = walk, .vm = walk->vm, .registers = registers, .sp = registers->value[RSP]};
    search.fp = value_of(&search, RBP);
    search.top =
        (struct frame){.site = site, .pc = registers->pc, .sp = search.sp, .unextended_sp = search.sp, .fp = search.fp};
    if (site->kind == CODE_INTERPRETER)
        return find_in_interpreter(&search);
    if (site->blob->method)
        return find_in_compiled_method(&search, site->blob);
    return frame_guess_try_call_stub(walk, search.top, CALL_STUB_BYTES) || find_in_stub(&search, site->blob);
}

/* `lea rax, [rip + N]`, after any of endbr64, `push rbp` and `mov rbp, rsp`. */
static uint64_t returned_address(struct vm *vm, uint64_t function) {
    static const char *const prologue[] = {"\xf3\x0f\x1e\xfa", "\x55", "\x48\x89\xe5"};
    char code[16];
    size_t next = 0;
    target_read(vm->target, function, code, sizeof code);
    for (size_t i = 0; i < COUNT_OF(prologue); i++)
        next += memcmp(code + next, prologue[i], strlen(prologue[i])) == 0 ? strlen(prologue[i]) : 0;
    int32_t distance;
    memcpy(&distance, code + next + 3, sizeof distance);
    return memcmp(code + next, "\x48\x8d\x05", 3) == 0 ? function + next + 7 + distance : 0;
}

static const struct verified_release verified[] = {{.release = 8},  {.release = 11}, {.release = 17}, {.release = 21},
                                                   {.release = 22}, {.release = 23}, {.release = 24}, {.release = 25},
                                                   {.release = 26}, {.release = 27}, {.release = 28}, {0}};

const struct cpu cpu_x86_64 = {
    .saved_fp = 0,
    .return_pc = 1,
    .caller_sp = 2,
    .pc_from_sp = -1,
    .fp_from_sp = -2,
    .link_words = 2,
    .slots =
        {.sender_sp = -1, .last_sp = -2, .method = -3, .locals = -7, .bcp = -8, .monitors = -9, .monitors_end = -9},
    .slots_of_jdk8 =
        {.sender_sp = -1, .last_sp = -2, .method = -3, .locals = -6, .bcp = -7, .monitors = -8, .monitors_end = -8},
    .call_wrapper = {-6},
    .continuation_entry_header = 8,
    .verified = verified,
    .dwarf_register = dwarf_register,
    .is_poll = is_poll,
    .call_target = call_target,
    .returned_address = returned_address,
    .is_calling = is_calling,
    .find_top_frame = find_top_frame,
};
