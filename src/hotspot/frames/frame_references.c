#include "hotspot/frames/frame_references.h"

#include "hotspot/arch/cpu.h"
#include "hotspot/frames/continuation.h"
#include "hotspot/frames/frame_monitors.h"
#include "hotspot/heap/object.h"
#include "hotspot/metadata/local_slots.h"

enum {
    LARGEST_FRAME = 1 << 20
};

static void add(frame_reference_list *out, struct frame_object found, bool is_possible) {
    if (found.object)
        VECTOR_PUSH(out, {found.object, is_possible || found.other});
    if (found.other)
        VECTOR_PUSH(out, {found.other, true});
}

static void add_possible(struct vm *vm, const struct frame *frame, uint64_t low, uint64_t high, bool may_be_narrow,
                         frame_reference_list *out) {
    for (uint64_t slot = low; slot < high && high - low <= LARGEST_FRAME; slot += 8) {
        add(out, frame_object_in_slot(vm, frame, slot, false), true);
        for (uint64_t half = slot; may_be_narrow && vm->runtime.oops.is_on && half < slot + 8; half += 4)
            add(out, frame_object_in_slot(vm, frame, half, true), true);
    }
}

static const struct method *callee_of(const struct frame_walk *walk, size_t index) {
    return index ? frame_own_method(&walk->frames.items[index - 1]) : NULL;
}

/*
 * The slots at the top of the operand stack that a callee has taken over. No collector updates the caller's copies.
 * The youngest frame of a chunk is in a call too, with its callee thawed, unless the JVM itself unmounted it there.
 */
static uint32_t slots_given_away(const struct frame_walk *walk, size_t index) {
    const struct frame *frame = &walk->frames.items[index];
    const struct method *callee = callee_of(walk, index);
    struct stack_chunk chunk;
    if (!callee && (index || !frame->chunk || !stack_chunk_read(walk->vm, frame->chunk, &chunk) ||
                    chunk.flags & CHUNK_IS_PREEMPTED))
        return 0;
    /* A method handle's target takes one argument less than was passed. */
    uint32_t passed = local_slots_passed(walk->vm, frame->location);
    return callee ? MAX_OF(passed, callee->parameter_slots) : passed;
}

static void add_interpreted(struct frame_walk *walk, size_t index, frame_reference_list *out) {
    struct vm *vm = walk->vm;
    const struct frame *frame = &walk->frames.items[index];
    const struct local_slots *locals = local_slots_at(vm, frame->location);
    bool is_exact = locals->is_known && !frame->is_approximate;
    uint64_t first_local = frame_interpreter_pointer(vm, frame->fp, vm->runtime.slots->locals);
    for (uint64_t slot = 0; slot < locals->count; slot++) {
        if (!is_exact || (locals->contents[slot] & HOLDS_MASK) == HOLDS_REFERENCE)
            add(out, frame_object_in_slot(vm, frame, first_local - 8 * slot, false), !is_exact);
    }
    frame_monitor_list monitors = {0};
    frame_monitors(walk, index, 0, &monitors);
    VECTOR_EACH (monitor, &monitors)
        add(out, monitor->owner, frame->is_approximate);
    VECTOR_FREE(&monitors);
    if (frame->location->method->access & ACC_NATIVE)
        return;
    /* All on the operand stack is live, but for the arguments of a call, which the callee now owns. */
    uint64_t top = frame_interpreter_pointer(vm, frame->fp, vm->runtime.slots->last_sp);
    top = top ? top + 8 * (vm->runtime.cpu->last_sp_is_free + slots_given_away(walk, index)) : frame->sp;
    add_possible(vm, frame, top, frame_interpreter_pointer(vm, frame->fp, vm->runtime.slots->monitors), false, out);
}

static bool add_by_oop_map(struct frame_walk *walk, size_t index, frame_reference_list *out) {
    const struct frame *frame = &walk->frames.items[index];
    oop_map map = {0};
    bool has_map = !frame->is_approximate && oop_map_read(walk->vm, frame->site->blob, frame->pc, &map);
    VECTOR_EACH (entry, &map) {
        if (entry->kind == SLOT_OOP || entry->kind == SLOT_NARROW_OOP)
            add(out, frame_object_at(walk, index, entry->slot, entry->kind == SLOT_NARROW_OOP), false);
    }
    VECTOR_FREE(&map);
    return has_map;
}

/* The frame's words up to its caller, and for the running frame the registers. */
static void add_conservatively(struct frame_walk *walk, size_t index, frame_reference_list *out) {
    const struct frame *frame = &walk->frames.items[index];
    if (index + 1 < walk->frames.count && frame[1].chunk == frame->chunk)
        add_possible(walk->vm, frame, frame->sp, frame[1].sp, true, out);
    for (uint32_t number = 0; index == 0 && !frame->chunk && walk->vm->runtime.cpu->dwarf_register(number) >= 0;
         number += 2) {
        add(out, frame_object_at(walk, 0, (struct frame_slot){true, number}, false), true);
        if (walk->vm->runtime.oops.is_on)
            add(out, frame_object_at(walk, 0, (struct frame_slot){true, number}, true), true);
    }
}

void frame_references(struct frame_walk *walk, size_t index, frame_reference_list *out) {
    const struct frame *frame = &walk->frames.items[index];
    uint64_t faults = walk->vm->target->fault_count;
    out->count = 0;
    if (frame->location)
        add_interpreted(walk, index, out);
    bool has_map = frame->location || add_by_oop_map(walk, index, out);
    if (frame->is_approximate || (!has_map && frame->site->kind == CODE_COMPILED))
        add_conservatively(walk, index, out);
    /* A running method keeps its class loaded. */
    const struct method *method = callee_of(walk, index + 1);
    if (method)
        add(out, (struct frame_object){.object = klass_mirror(walk->vm, method->holder)}, false);
    walk->vm->target->fault_count = faults; /* Possible references are often no addresses at all. */
}
