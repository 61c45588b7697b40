#include "hotspot/frames/frame_locals.h"

#include "base/cstring.h"
#include "classfile/bytecode.h"
#include "classfile/descriptor.h"
#include "hotspot/arch/cpu.h"
#include "hotspot/frames/compiled_values.h"
#include "hotspot/metadata/klass_facts.h"
#include "hotspot/metadata/local_slots.h"
#include "hotspot/metadata/method_code.h"
#include "hotspot/runtime/flags.h"
#include "hotspot/threads/thread_frames.h"

enum {
    DEEPEST_INLINING = 50
};

static const char BETWEEN_SAFEPOINTS[] = "stopped between safepoints";

typedef VECTOR(struct local) local_list;

struct locals_reader {
    struct vm *vm;
    struct arena arena;
    struct thread_frames frames;
    struct map replaced;
    struct map in_scope_by_location; /* To a frame_locals without values. */
    VECTOR(struct scope_value) recorded;
    bool is_for_sample;
};

struct locals_reader *locals_reader_open(struct vm *vm) {
    REQUIRE(vm_is_paused(vm));
    struct locals_reader *reader = memory_allocate(1, sizeof *reader);
    reader->vm = reader->frames.walk.vm = vm;
    return reader;
}

void locals_reader_keep_to(struct locals_reader *reader, const struct platform_thread *thread) {
    reader->is_for_sample = true;
    thread_frames_keep_to(&reader->frames, thread);
}

void locals_reader_close(struct locals_reader *reader) {
    if (!reader)
        return;
    thread_frames_free(&reader->frames);
    map_free(&reader->replaced);
    map_free(&reader->in_scope_by_location);
    VECTOR_FREE(&reader->recorded);
    arena_free(&reader->arena);
    free(reader);
}

static int compare_slots(const void *a, const void *b) {
    return COMPARE(((const struct local *)a)->slot, ((const struct local *)b)->slot);
}

static void add_named(struct vm *vm, const struct location *location, const variable_list *table, local_list *out) {
    VECTOR_EACH (variable, table) {
        if (location->bci < variable->start || location->bci >= variable->start + variable->length)
            continue;
        struct local local = {.name = method_text(vm, location->method, variable->name),
                              .signature = method_text(vm, location->method, variable->descriptor),
                              .slot = variable->slot,
                              .is_argument = variable->slot < location->method->parameter_slots};
        if (local.name && local.signature && descriptor_length(local.signature)) {
            local.value.type = (char)(local.signature[0] == '[' ? 'L' : local.signature[0]);
            VECTOR_PUSH(out, local);
        }
    }
    VECTOR_SORT(out, compare_slots);
}

static void add_by_slot(struct vm *vm, const struct location *location, local_list *out) {
    const struct method *method = location->method;
    const struct local_slots *slots = local_slots_at(vm, location);
    const char *parameter = method->signature + 1;
    uint32_t parameter_slot = !(method->access & ACC_STATIC);
    for (uint32_t slot = 0; slots->is_known && slot < slots->count; slot++) {
        uint8_t content = slots->contents[slot];
        struct local local = {.slot = slot,
                              .is_argument = slot < method->parameter_slots,
                              .value.type = "?IJFDL??"[content & HOLDS_MASK]};
        size_t length = slot == parameter_slot ? descriptor_length(parameter) : 0;
        if (content & HOLDS_ARGUMENT && length) {
            local.signature = arena_copy_text(snapshot_arena(vm), parameter, length);
            local.value.type = (char)(*parameter == '[' ? 'L' : *parameter);
        } else if (content & HOLDS_ARGUMENT && slot == 0) {
            local.name = "this";
            local.signature = klass_signature(vm, method->holder);
        }
        parameter_slot += length ? descriptor_slots(*parameter) : 0;
        parameter += length;
        if (content & HOLDS_MASK)
            VECTOR_PUSH(out, local);
    }
}

static const struct frame_locals *in_scope_at(struct locals_reader *reader, const struct location *location,
                                              bool by_slot) {
    struct frame_locals *known = map_get(&reader->in_scope_by_location, (uintptr_t)location + by_slot);
    if (known)
        return known;
    variable_list table = {0};
    local_list locals = {0};
    known = ARENA_NEW(&reader->arena, struct frame_locals);
    if (!method_read_variables(reader->vm, location->method, &table))
        known->problem = "its method's table of variables cannot be read";
    else if (table.count && !by_slot)
        add_named(reader->vm, location, &table, &locals);
    else if (local_slots_at(reader->vm, location)->is_known)
        add_by_slot(reader->vm, location, &locals);
    else
        known->problem = "the types of its slots are not known";
    known->count = locals.count;
    known->items = arena_copy(&reader->arena, locals.items, locals.count * sizeof *locals.items);
    map_put(&reader->in_scope_by_location, (uintptr_t)location + by_slot, known);
    VECTOR_FREE(&table);
    VECTOR_FREE(&locals);
    return known;
}

/* The JVM keeps no record of that. It is ruled out only for a method that has run too little. */
static bool may_have_been_compiled(struct vm *vm, const struct method *method) {
    uint64_t counters = vm_get(vm, method->address, VM_METHOD_COUNTERS), count = 0;
    const enum vm_entry names[] = {VM_METHOD_INVOCATION_COUNTER, VM_METHOD_BACKEDGE_COUNTER};
    unsigned shift = vm_has(vm, VM_INVOCATION_COUNTER_COUNT_SHIFT)
                         ? vm_constant(vm, VM_INVOCATION_COUNTER_COUNT_SHIFT) % 32
                         : COUNTER_SHIFT_IN_JDK8;
    for (size_t i = 0; counters && i < COUNT_OF(names); i++) {
        uint64_t counter = target_number(vm->target, counters + vm_offset(vm, names[i]), 4);
        /* The bit below the count says that it has overflowed once, and outlasts a reset. */
        count += counter << 1 >> shift & 1 ? UINT32_MAX : counter >> shift;
    }
    if (vm->salvage)
        return true; /* The thresholds are lost. */
    uint64_t least =
        MIN_OF(vm_flag_number(vm, XX_TIER3_MIN_INVOCATION_THRESHOLD), vm_flag_number(vm, XX_COMPILE_THRESHOLD));
    return count >= least / 2 || !vm_flag_number(vm, XX_USE_INTERPRETER) ||
           vm_get(vm, method->address, VM_METHOD_DATA) || vm_get(vm, method->address, VM_METHOD_CODE);
}

/*
 * When a compiled frame is turned back into interpreted ones, the locals that the compiler had dropped become zeros.
 * The frame's method may have been inlined into any of the interpreted callers just below it.
 */
static bool may_be_a_filled_in_zero(const struct frame_walk *walk, size_t index, uint32_t slot) {
    struct vm *vm = walk->vm;
    const struct frame *frames = walk->frames.items;
    if (!vm_flag_number(vm, XX_USE_COMPILER) || vm_static(vm, VM_CAN_ACCESS_LOCALS) ||
        local_slot_is_live(vm, frames[index].location, slot))
        return false;
    for (size_t i = index; i < walk->frames.count && i < index + DEEPEST_INLINING && frames[i].location; i++) {
        if (may_have_been_compiled(vm, frames[i].location->method))
            return true;
    }
    return false;
}

static struct local_value read_interpreted(struct frame_walk *walk, size_t index, const struct local *local) {
    struct vm *vm = walk->vm;
    const struct frame *frame = &walk->frames.items[index];
    const struct local_slots *slots = local_slots_at(vm, frame->location);
    char type = local->value.type;
    struct local_value value = {.state = LOCAL_UNREADABLE, .type = type};
    uint32_t last_slot = local->slot + descriptor_slots(type) - 1;
    if (last_slot >= slots->count)
        return value;
    /* A table of variables may lie, and the collector updates only the slots that surely hold references. */
    uint8_t content = slots->contents[local->slot];
    if (slots->is_known &&
        ((content & HOLDS_MASK) != slot_content_of(type) || (frame->is_approximate && content & HOLDS_FOR_AN_INSTANT)))
        return value;
    uint64_t address = frame_interpreter_pointer(vm, frame->fp, vm->runtime.slots->locals) - 8 * (uint64_t)last_slot,
             bits;
    if (!target_read(vm->target, address, &bits, sizeof bits))
        return value;
    value =
        type == 'L' ? local_reference(vm, frame_object_in_slot(vm, frame, address, false)) : local_number(bits, type);
    if (value.state == LOCAL_KNOWN && !value.bits && may_be_a_filled_in_zero(walk, index, local->slot))
        return (struct local_value){.state = LOCAL_OPTIMIZED_OUT, .type = type, .may_be_zero = true};
    return value;
}

/* The stubs that deoptimize push empty interpreted frames first, and fill them afterwards. */
static bool is_being_built(const struct frame_walk *walk, size_t index) {
    while (index && walk->frames.items[index].location)
        index--;
    const struct frame *above = &walk->frames.items[index];
    return above->site->kind == CODE_STUB && (string_equals(above->site->blob->name, "DeoptimizationBlob") ||
                                              string_equals(above->site->blob->name, "UncommonTrapBlob"));
}

/* For an instant after a call returns, the interpreter's register still points at the callee's return instruction. */
static bool may_be_misplaced(struct vm *vm, const struct frame *frame) {
    const struct location *location = frame->location;
    uint8_t opcode =
        frame->is_approximate ? target_number(vm->target, method_record(location->method)->code + location->bci, 1) : 0;
    return opcode >= OPCODE_IRETURN && opcode <= OPCODE_RETURN;
}

static const char *read_compiled(struct locals_reader *reader, struct frame_place place, struct local *locals,
                                 size_t count) {
    struct frame_walk *walk = &reader->frames.walk;
    const struct frame *frame = &walk->frames.items[place.index];
    uint32_t offset = frame->site->scopes[place.scope].locals;
    if (frame->is_approximate || !frame->site->is_exact)
        return BETWEEN_SAFEPOINTS;
    struct stream stream = scope_stream(reader->vm, frame->site->blob, offset);
    reader->recorded.count = 0;
    for (uint32_t left = offset ? stream_unsigned(&stream) : 0; left && !stream.is_broken; left--)
        VECTOR_PUSH(&reader->recorded, scope_value_read(&stream));
    if (stream.is_broken)
        return "the compiler's records cannot be read";
    struct compiled_frame source = {walk, place.index, &reader->arena, &reader->replaced, 0};
    for (struct local *local = locals; local < locals + count; local++) {
        size_t last_slot = (size_t)local->slot + descriptor_slots(local->value.type) - 1;
        struct scope_value recorded =
            last_slot < reader->recorded.count ? reader->recorded.items[last_slot] : (struct scope_value){0};
        local->value = compiled_value(&source, recorded, local->value.type);
    }
    return NULL;
}

/* A loop whose calls are all inlined is described only at its poll, where a thread is seldom caught. */
static const struct frame_locals *guess_at_poll(struct locals_reader *reader, struct frame_place place, bool by_slot) {
    struct frame *frame = &reader->frames.walk.frames.items[place.index], real = *frame;
    const struct code_site *poll =
        place.index || frame->location ? NULL : code_site_find_poll(reader->vm, frame->site, frame->pc, place.scope);
    if (!poll)
        return NULL;
    struct frame_locals guess = *in_scope_at(reader, poll->scopes->location, by_slot);
    struct local *locals = arena_copy(&reader->arena, guess.items, guess.count * sizeof *locals);
    guess.items = locals;
    frame->site = poll;
    frame->is_approximate = false;
    guess.problem = guess.problem ?: read_compiled(reader, (struct frame_place){0, 0}, locals, guess.count);
    *frame = real;
    map_free(&reader->replaced); /* Another poll numbers its objects anew. */
    return guess.problem ? NULL : arena_copy(&reader->arena, &guess, sizeof guess);
}

static struct frame_locals read_frame(struct locals_reader *reader, const struct java_thread *thread, size_t frame,
                                      bool by_slot) {
    const struct location *location = frame < thread->stack->count ? thread->stack->frames[frame].location : NULL;
    if (!location || location->kind != LOCATION_JAVA || location->method->access & ACC_NATIVE)
        return (struct frame_locals){0};
    if (reader->frames.thread != thread) {
        thread_frames_read(&reader->frames, thread);
        map_free(&reader->replaced);
    }
    struct frame_place place;
    if (!thread_frames_find(&reader->frames, frame, &place))
        return (struct frame_locals){.problem = "its place on the stack cannot be found"};
    struct frame_walk *walk = &reader->frames.walk;
    struct frame_locals result = *in_scope_at(reader, location, by_slot);
    struct local *locals = arena_copy(&reader->arena, result.items, result.count * sizeof *locals);
    result.items = locals;
    if (result.problem)
        return result;
    if (!walk->frames.items[place.index].location)
        result.problem = read_compiled(reader, place, locals, result.count);
    else if (may_be_misplaced(reader->vm, &walk->frames.items[place.index]))
        result.problem = BETWEEN_SAFEPOINTS;
    else if (is_being_built(walk, place.index))
        result.problem = "it is being deoptimized";
    else
        for (size_t i = 0; i < result.count; i++)
            locals[i].value = read_interpreted(walk, place.index, &locals[i]);
    if (!result.problem)
        return result;
    return (struct frame_locals){.problem = result.problem,
                                 .guess = reader->is_for_sample ? guess_at_poll(reader, place, by_slot) : NULL};
}

struct frame_locals locals_read(struct locals_reader *reader, const struct java_thread *thread, size_t frame) {
    return read_frame(reader, thread, frame, false);
}

struct frame_locals locals_read_slots(struct locals_reader *reader, const struct java_thread *thread, size_t frame) {
    return read_frame(reader, thread, frame, true);
}
