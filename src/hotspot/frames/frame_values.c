#include "hotspot/frames/frame_values.h"

#include "hotspot/arch/cpu.h"
#include "hotspot/frames/continuation.h"
#include "hotspot/gc/collector.h"
#include "hotspot/heap/object.h"

static struct frame_object decode(struct vm *vm, uint64_t value, bool is_narrow, uint64_t color) {
    struct frame_object found = {0};
    if (is_narrow)
        found.object = object_from_narrow(vm, (uint32_t)value);
    else if (value && vm->runtime.collector->resolve_in_frame)
        found.object = vm->runtime.collector->resolve_in_frame(vm, value, color, &found.other);
    else if (!vm->runtime.oops.is_on ||
             value != vm->runtime.oops.base) /* Compiled code may decode a narrow null without a check. */
        found.object = object_from_wide(vm, value);
    return found;
}

static uint64_t color_of(struct vm *vm, const struct frame *frame, const struct stack_chunk *chunk) {
    return frame->chunk && vm->runtime.collector->resolve_in_frame ? vm_word(vm, chunk->end) : frame->color;
}

struct frame_object frame_object_in_slot(struct vm *vm, const struct frame *frame, uint64_t address, bool is_narrow) {
    struct stack_chunk chunk = {0};
    if (frame->chunk && !stack_chunk_read(vm, frame->chunk, &chunk))
        return (struct frame_object){.is_lost = true};
    /* Giving a chunk its bitmap compresses every reference in place. */
    is_narrow |= vm->runtime.oops.is_on && chunk.flags & CHUNK_HAS_BITMAP;
    uint64_t value = 0;
    if (!target_read(vm->target, address, &value, is_narrow ? 4 : 8))
        return (struct frame_object){.is_lost = true};
    return decode(vm, value, is_narrow, color_of(vm, frame, &chunk));
}

/* Where the stub at `index` saved a register, or 0. */
static uint64_t saved_by_stub(struct frame_walk *walk, size_t index, uint32_t number) {
    const struct frame *stub = &walk->frames.items[index];
    oop_map map = {0};
    uint64_t address = 0;
    oop_map_read(walk->vm, stub->site->blob, stub->pc, &map);
    VECTOR_EACH (entry, &map) {
        if (entry->kind == SLOT_SAVED_REGISTER && entry->saved_register == number && !entry->slot.is_register)
            address = stub->unextended_sp + entry->slot.number;
    }
    VECTOR_FREE(&map);
    return address;
}

/* In memory, which then belongs to `holder`, or else in `value`. */
struct whereabouts {
    bool is_known;
    const struct frame *holder;
    uint64_t address, value;
};

static struct whereabouts find_slot(struct frame_walk *walk, size_t index, struct frame_slot slot) {
    struct vm *vm = walk->vm;
    const struct frame *frame = &walk->frames.items[index];
    if (!slot.is_register)
        return (struct whereabouts){frame->unextended_sp != 0, frame, frame->unextended_sp + slot.number, 0};
    int number = vm->runtime.cpu->dwarf_register(slot.number);
    if (index == 0 && !frame->chunk)
        return register_is_known(&walk->top_registers, number)
                   ? (struct whereabouts){.is_known = true, .value = walk->top_registers.value[number]}
                   : (struct whereabouts){0};
    /* Java methods preserve only the frame pointer for their callers. Stubs say in their maps what else they saved. */
    if (number == vm->target->arch->fp_register)
        return frame->chunk ? (struct whereabouts){true, frame, frame->sp + 8 * vm->runtime.cpu->fp_from_sp, 0}
                            : (struct whereabouts){.is_known = true, .value = frame->fp};
    while (index-- && walk->frames.items[index].site->kind == CODE_STUB) {
        uint64_t address = saved_by_stub(walk, index, slot.number);
        if (address)
            return (struct whereabouts){true, &walk->frames.items[index], address, 0};
    }
    return (struct whereabouts){0};
}

struct frame_object frame_object_at(struct frame_walk *walk, size_t index, struct frame_slot slot, bool is_narrow) {
    struct whereabouts found = find_slot(walk, index, slot);
    if (!found.is_known)
        return (struct frame_object){.is_lost = true};
    return found.holder ? frame_object_in_slot(walk->vm, found.holder, found.address, is_narrow)
                        : decode(walk->vm, found.value, is_narrow, walk->frames.items[index].color);
}

bool frame_number_at(struct frame_walk *walk, size_t index, struct frame_slot slot, size_t size, uint64_t *out) {
    struct whereabouts found = find_slot(walk, index, slot);
    *out = size == 8 ? found.value : (uint32_t)found.value;
    return found.is_known && (!found.holder || target_read(walk->vm->target, found.address, out, size));
}

struct frame_object frame_object_constant(struct vm *vm, const struct blob *blob, uint32_t number) {
    uint64_t value = 0;
    if (number && !target_read(vm->target, blob->oops + ((uint64_t)number - 1) * 8, &value, sizeof value))
        return (struct frame_object){.is_lost = true};
    return decode(vm, value, false, 0);
}

/* A method's constants are updated before any frame that runs it. So what the frame's color leaves in place is current.
 */
struct frame_object frame_object_settle(struct vm *vm, const struct frame *frame, struct frame_object constant) {
    struct stack_chunk chunk = {0};
    if (!constant.other || (frame->chunk && !stack_chunk_read(vm, frame->chunk, &chunk)))
        return constant;
    struct frame_object by_color = decode(vm, constant.other, false, color_of(vm, frame, &chunk));
    return by_color.object == constant.other ? by_color : constant;
}
