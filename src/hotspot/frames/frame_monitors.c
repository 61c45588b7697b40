#include "hotspot/frames/frame_monitors.h"

#include "hotspot/arch/cpu.h"
#include "hotspot/code/scope_values.h"
#include "hotspot/heap/object.h"

enum {
    MOST_MONITORS = 65536
};

static bool read_interpreted(struct vm *vm, const struct frame *frame, frame_monitor_list *out) {
    uint64_t top = frame_interpreter_pointer(vm, frame->fp, vm->runtime.slots->monitors);
    uint64_t bottom = frame->fp + 8 * vm->runtime.slots->monitors_end;
    if (LIKELY(top == bottom))
        return true;
    uint64_t size = MAX_OF(vm_size_of(vm, VM_LOCK_RECORD), 8);
    if (top > bottom || (bottom - top) / size > MOST_MONITORS)
        return false;
    for (uint64_t record = top; record < bottom; record += size) {
        struct frame_object owner = frame_object_in_slot(vm, frame, record + vm_offset(vm, VM_LOCK_RECORD_OBJ), false);
        if (owner.object)
            VECTOR_PUSH(out, {.owner = owner});
    }
    return true;
}

/* A wrapper has no debug data. The receiver is the first of the references that it keeps in its frame for JNI. */
static bool read_native_wrapper(struct frame_walk *walk, size_t index, frame_monitor_list *out) {
    const struct frame *frame = &walk->frames.items[index];
    const struct method *method = frame->site->blob->method;
    if (method->access & ACC_STATIC) {
        VECTOR_PUSH(out, {.owner.object = klass_mirror(walk->vm, method->holder)});
        return true;
    }
    oop_map map = {0};
    struct frame_slot receiver = {.number = UINT32_MAX};
    oop_map_read(walk->vm, frame->site->blob, frame->pc, &map);
    VECTOR_EACH (entry, &map) {
        if (entry->kind == SLOT_OOP && !entry->slot.is_register)
            receiver.number = MIN_OF(receiver.number, entry->slot.number);
    }
    VECTOR_FREE(&map);
    if (receiver.number == UINT32_MAX)
        return false;
    VECTOR_PUSH(out, {.owner = frame_object_at(walk, index, receiver, false)});
    return true;
}

static const struct klass *replaced_klass(struct vm *vm, const struct code_site *site, uint32_t id) {
    struct scope_object found = scope_object_find(vm, site, id);
    struct scope_value mirror = scope_value_read(&found.parts);
    if (found.tag == TAG_MERGE || mirror.tag != TAG_OOP)
        return NULL;
    return object_mirrored_klass(vm, frame_object_constant(vm, site->blob, mirror.number).object);
}

static bool read_compiled(struct frame_walk *walk, size_t index, uint32_t offset, frame_monitor_list *out) {
    struct vm *vm = walk->vm;
    const struct code_site *site = walk->frames.items[index].site;
    struct stream stream = scope_stream(vm, site->blob, offset);
    for (uint32_t count = stream_unsigned(&stream); count && !stream.is_broken; count--) {
        stream_unsigned(&stream); /* Where the lock's own word is. */
        struct scope_value value = scope_value_read(&stream);
        struct frame_monitor monitor = {.is_eliminated = stream_byte(&stream)};
        if (value.tag == TAG_LOCATION)
            monitor.owner = frame_object_at(walk, index, value.slot, value.content == CONTENT_NARROW_OOP);
        else if (value.tag == TAG_OOP)
            monitor.owner = frame_object_constant(vm, site->blob, value.number);
        else
            monitor.replaced_klass = replaced_klass(vm, site, value.number);
        VECTOR_PUSH(out, monitor);
    }
    VECTOR_REVERSE(out);
    return !stream.is_broken;
}

bool frame_monitors(struct frame_walk *walk, size_t index, size_t scope, frame_monitor_list *out) {
    const struct frame *frame = &walk->frames.items[index];
    out->count = 0;
    if (frame->site->kind == CODE_INTERPRETER)
        return read_interpreted(walk->vm, frame, out);
    uint16_t access = frame->site->blob->method->access;
    if (access & ACC_NATIVE)
        return !(access & ACC_SYNCHRONIZED) || read_native_wrapper(walk, index, out);
    uint32_t offset = frame->site->scopes[scope].monitors;
    return !offset || read_compiled(walk, index, offset, out);
}
