/* Walking a thread's stack from a frame that is known. */
#include "hotspot/frames/frame.h"

#include "base/cstring.h"
#include "hotspot/arch/cpu.h"
#include "hotspot/frames/continuation.h"
#include "hotspot/frames/frame_values.h"

enum {
    LARGEST_RELATIVE_SLOT = 1 << 20,
    LARGEST_CALL_HELPER = 1 << 20,
    BLANK_BYTES = 512,
    MOST_BYTES_ABOVE_ENTRY = 2400, /* The stack arguments of a continuation's oldest thawed frame. */
};

static const char UNREADABLE[] = "the rest of its stack is not in the target's memory";
static const char BLANK[] = "the rest of its stack holds only zeros, as gcore writes for memory that it fails to read; "
                            "`jloupe capture` reads it all";
static const char NO_CODE[] = "a return address on its stack points to no Java code";
static const char NOT_A_FRAME[] = "a frame on its stack makes no sense";

uint64_t frame_interpreter_pointer(struct vm *vm, uint64_t fp, int slot) {
    int64_t value = (int64_t)vm_word(vm, fp + 8 * slot);
    /* On RISC-V a method's only local may lie at fp itself. */
    bool is_empty = !value && (slot != vm->runtime.slots->locals || vm->runtime.cpu->caller_sp);
    return !is_empty && value > -LARGEST_RELATIVE_SLOT && value < LARGEST_RELATIVE_SLOT ? fp + 8 * value
                                                                                        : (uint64_t)value;
}

bool frame_read_interpreted(struct vm *vm, struct frame *frame) {
    const struct method *method = method_at(vm, vm_word(vm, frame->fp + 8 * vm->runtime.slots->method));
    if (!method)
        return false;
    uint64_t bcp = vm_word(vm, frame->fp + 8 * vm->runtime.slots->bcp);
    /* JDK 8 turns the pointer into an index during a collection. */
    uint64_t bci = method->access & ACC_NATIVE ? 0 : bcp < method->code_size ? bcp : bcp - method_record(method)->code;
    frame->location = location_in_method(vm, method, (int64_t)bci);
    return frame->location;
}

uint64_t frame_size_at(struct vm *vm, const struct blob *blob, uint64_t unextended_sp) {
    if (LIKELY(!blob->may_enlarge_frame))
        return blob->frame_size;
    uint64_t size = vm_word(vm, unextended_sp + blob->frame_size - TRUE_FRAME_SIZE_BELOW_CALLER) + FRAME_LINK_BYTES;
    return size - blob->frame_size < LARGEST_CALL_HELPER ? size : blob->frame_size;
}

struct frame frame_caller_by_size(struct vm *vm, uint64_t unextended_sp, uint64_t size) {
    uint64_t sp = unextended_sp + size;
    return (struct frame){.pc = vm_word(vm, sp + 8 * vm->runtime.cpu->pc_from_sp),
                          .sp = sp,
                          .unextended_sp = sp,
                          .fp = vm_word(vm, sp + 8 * vm->runtime.cpu->fp_from_sp)};
}

struct frame frame_caller_by_fp(struct vm *vm, uint64_t fp) {
    uint64_t sp = fp + 8 * vm->runtime.cpu->caller_sp;
    return (struct frame){.pc = vm_word(vm, fp + 8 * vm->runtime.cpu->return_pc),
                          .sp = sp,
                          .unextended_sp = sp,
                          .fp = vm_word(vm, fp + 8 * vm->runtime.cpu->saved_fp)};
}

struct frame frame_at_registers(struct vm *vm, const struct registers *registers) {
    const struct arch *arch = vm->target->arch;
    uint64_t sp = registers->value[arch->sp_register];
    return (struct frame){.pc = registers->pc,
                          .sp = sp,
                          .unextended_sp = sp,
                          .fp = arch->has_back_chain ? vm_word(vm, sp) : register_value(registers, arch->fp_register)};
}

struct registers frame_registers(const struct vm *vm, const struct frame *frame) {
    const struct arch *arch = vm->target->arch;
    struct registers registers = {.pc = frame->pc & ~arch->signature_bits, .pc_is_return_address = true};
    register_set(&registers, arch->sp_register, frame->sp);
    if (!arch->has_back_chain)
        register_set(&registers, arch->fp_register, frame->fp);
    return registers;
}

uint64_t frame_call_wrapper(struct vm *vm, const struct frame *frame) {
    for (size_t i = 0; i < COUNT_OF(vm->runtime.cpu->call_wrapper) && vm->runtime.cpu->call_wrapper[i]; i++) {
        uint64_t wrapper = vm_word(vm, frame->fp + 8 * vm->runtime.cpu->call_wrapper[i]);
        if (wrapper - frame->fp < LARGEST_CALL_HELPER)
            return wrapper;
    }
    return 0;
}

void frame_find_site(struct vm *vm, struct frame *frame) {
    frame->pc &= ~vm->target->arch->signature_bits;
    frame->site = code_site_at(vm, frame->pc);
    if (LIKELY(!frame->site || !frame->site->is_deopt_handler))
        return;
    const struct blob *blob = frame->site->blob;
    frame->pc = vm_word(vm, frame->unextended_sp + (int32_t)vm_get(vm, blob->address, VM_NMETHOD_ORIG_PC_OFFSET));
    frame->site = blob_at(vm, frame->pc) == blob ? code_site_at(vm, frame->pc) : NULL;
}

/* Its sp is 0 if no Java frame lies behind the anchor. */
static struct frame anchored_frame(struct vm *vm, uint64_t anchor) {
    uint64_t sp = vm_get(vm, anchor, VM_ANCHOR_LAST_JAVA_SP), pc = vm_get(vm, anchor, VM_ANCHOR_LAST_JAVA_PC);
    if (!sp)
        return (struct frame){0};
    uint64_t fp = vm->target->arch->has_back_chain ? vm_word(vm, sp) : vm_get(vm, anchor, VM_ANCHOR_LAST_JAVA_FP);
    return (struct frame){
        .pc = pc ? pc : vm_word(vm, sp + 8 * vm->runtime.cpu->pc_from_sp), .sp = sp, .unextended_sp = sp, .fp = fp};
}

static bool is_on_stack(const struct frame_walk *walk, uint64_t address, uint64_t lowest) {
    return address % 8 == 0 && address >= lowest && address >= walk->stack_low && address < walk->stack_high;
}

/* The anchor of the Java frames that an entry or upcall frame interrupted; 0 if the frame is not sound. */
static uint64_t saved_anchor(struct frame_walk *walk, const struct frame *frame) {
    struct vm *vm = walk->vm;
    if (frame->site->kind == CODE_UPCALL)
        return frame->unextended_sp + unexported_upcall_anchor_offset(vm, frame->site->blob->address);
    uint64_t wrapper = frame_call_wrapper(vm, frame);
    if (!is_on_stack(walk, frame->fp, frame->sp) || !is_on_stack(walk, wrapper, frame->fp) ||
        vm_word(vm, wrapper + CALL_WRAPPER_THREAD) != walk->thread)
        return 0;
    return wrapper + vm_offset(vm, VM_CALL_WRAPPER_ANCHOR);
}

/* The innermost continuation entry at or above an address, or 0. */
static uint64_t entry_above(struct frame_walk *walk, uint64_t address) {
    uint64_t entry = walk->innermost_entry;
    while (entry && entry < address) {
        uint64_t parent = vm_word(walk->vm, continuation_entry_field(walk->vm, entry, CONTINUATION_ENTRY_PARENT));
        entry = parent > entry ? parent : 0;
    }
    return entry;
}

/*
 * A continuation that is only partly thawed returns into a barrier stub. Its older frames are in its chunks, and below
 * them comes the entry. `frame` becomes the entry's frame.
 */
static const char *cross_return_barrier(struct frame_walk *walk, struct frame *frame) {
    struct vm *vm = walk->vm;
    uint64_t entry = entry_above(walk, frame->sp);
    if (!entry || entry - frame->unextended_sp + 16 > MOST_BYTES_ABOVE_ENTRY ||
        !string_starts_with(frame->site->blob->name, "StubRoutines"))
        return NOT_A_FRAME;
    uint64_t continuation =
        entry == walk->virtual_entry
            ? walk->virtual_continuation
            : frame_object_in_slot(vm, frame, continuation_entry_field(vm, entry, CONTINUATION_ENTRY_CONTINUATION),
                                   false)
                  .object;
    const struct blob *enter = continuation_entry_blob(vm, continuation);
    if (!enter)
        return NOT_A_FRAME;
    /* The thread's own stack below is sound whatever is wrong in the heap. */
    const char *problem = frame_walk_chunks(walk, continuation);
    if (problem)
        walk->problem = problem;
    *frame =
        (struct frame){.site = code_site_at(vm, enter->code), .pc = enter->code, .sp = entry, .unextended_sp = entry};
    return frame->site && frame->site->blob ? NULL : NOT_A_FRAME;
}

/* Appends the frame and replaces it with its caller, whose sp is 0 at the end of the stack. */
static const char *step(struct frame_walk *walk, struct frame *frame, bool *may_be_any_code) {
    struct vm *vm = walk->vm;
    bool is_below_stub = *may_be_any_code;
    *may_be_any_code = false;
    if (frame->site->kind == CODE_STUB && !(is_below_stub && frame->site->blob->frame_size)) {
        const char *problem = cross_return_barrier(walk, frame);
        if (problem)
            return problem;
    }
    const struct blob *blob = frame->site->blob;
    struct frame caller;
    if (frame->site->kind == CODE_INTERPRETER) {
        if (!is_on_stack(walk, frame->fp, frame->sp) || !frame_read_interpreted(vm, frame))
            return NOT_A_FRAME;
        caller = frame_caller_by_fp(vm, frame->fp);
        caller.unextended_sp = frame_interpreter_pointer(vm, frame->fp, vm->runtime.slots->sender_sp);
    } else if (frame->site->kind == CODE_ENTRY || frame->site->kind == CODE_UPCALL) {
        uint64_t anchor = saved_anchor(walk, frame);
        if (!anchor)
            return NOT_A_FRAME;
        caller = anchored_frame(vm, anchor);
        *may_be_any_code = true;
    } else {
        /* Only a stub or the VM can have been called by a native wrapper, or from a pc without a record. */
        bool calls_java =
            frame->site->kind != CODE_COMPILED || (frame->site->is_exact && !(blob->method->access & ACC_NATIVE));
        if (!blob->frame_size || (!calls_java && !is_below_stub))
            return NO_CODE;
        frame->is_approximate |= !frame->site->is_exact;
        if (frame->site->kind == CODE_CONTINUATION_ENTRY && entry_above(walk, frame->sp))
            frame->unextended_sp = entry_above(walk, frame->sp);
        caller = frame_caller_by_size(vm, frame->unextended_sp, frame_size_at(vm, blob, frame->unextended_sp));
        if (vm->target->arch->has_back_chain && caller.sp != vm_word(vm, frame->sp))
            return NOT_A_FRAME;
        *may_be_any_code = frame->site->kind == CODE_STUB;
    }
    VECTOR_PUSH(&walk->frames, *frame);
    /* On AArch64 and RISC-V an interpreted callee lies within the unused part of its caller's operand stack. */
    bool may_overlap = vm->runtime.cpu->link && frame->location && !vm->target->arch->has_back_chain &&
                       code_site_at(vm, caller.pc & ~vm->target->arch->signature_bits) == frame->site;
    if (caller.sp && (!is_on_stack(walk, caller.sp, frame->sp + 8) ||
                      !is_on_stack(walk, caller.unextended_sp, may_overlap ? 0 : frame->sp)))
        return NOT_A_FRAME;
    *frame = caller;
    return NULL;
}

/* What is wrong with a frame says little if its memory is lost. */
static const char *name_loss(const struct frame_walk *walk, uint64_t sp, const char *problem) {
    static const char zeros[BLANK_BYTES];
    char bytes[BLANK_BYTES];
    if (!target_read(walk->vm->target, sp, bytes, 1))
        return UNREADABLE;
    bool is_blank = is_on_stack(walk, sp, 0) && target_read(walk->vm->target, sp, bytes, sizeof bytes) &&
                    !memcmp(bytes, zeros, sizeof bytes);
    return is_blank ? BLANK : problem;
}

const char *frame_walk_from(struct frame_walk *walk, struct frame frame, bool may_be_any_code) {
    while (frame.sp) {
        frame_find_site(walk->vm, &frame);
        uint64_t sp = frame.sp;
        const char *problem = frame.site ? step(walk, &frame, &may_be_any_code) : NO_CODE;
        if (problem)
            return name_loss(walk, sp, problem);
    }
    return NULL;
}

const char *frame_walk_from_anchor(struct frame_walk *walk, uint64_t anchor) {
    return frame_walk_from(walk, anchored_frame(walk->vm, anchor), true);
}
