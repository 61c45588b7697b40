#include "hotspot/frames/compiled_values.h"

#include "classfile/descriptor.h"
#include "hotspot/heap/object.h"
#include "hotspot/metadata/flat.h"

enum {
    DEEPEST_NESTING = 200,
    MOST_PARTS = 1 << 16
};

static struct local_value lacking(enum local_state state, char type) {
    return (struct local_value){.state = state, .type = (char)(type == '[' ? 'L' : type)};
}

struct local_value local_reference(struct vm *vm, struct frame_object found) {
    if (found.is_lost || found.other ||
        (found.object && (vm->snapshot.is_collecting || !object_klass(vm, found.object))))
        return lacking(LOCAL_UNREADABLE, 'L');
    return (struct local_value){.type = 'L', .bits = found.object};
}

static int compare_offsets(const void *a, const void *b) {
    return COMPARE((*(const struct java_field *const *)a)->offset, (*(const struct java_field *const *)b)->offset);
}

static void list_fields(struct vm *vm, struct klass *klass, java_field_list *out) {
    if (klass->super)
        list_fields(vm, klass->super, out);
    klass_read_fields(vm, klass);
    for (size_t i = 0; i < klass->field_count; i++) {
        if (!(klass->fields[i].access & ACC_STATIC) && !klass->fields[i].is_injected)
            VECTOR_PUSH(out, &klass->fields[i]);
    }
}

static bool is_wide(struct scope_value value) {
    return value.tag == TAG_LONG || value.tag == TAG_DOUBLE || value.content == CONTENT_WIDE;
}

/* False if the values do not line up with the fields, as when the compiler has merged neighbouring stores. */
static bool read_parts(struct compiled_frame *frame, struct stream *parts, uint32_t left,
                       struct replaced_object *object, struct local_value *values) {
    bool fits = true;
    for (size_t i = 0; i < object->count; i++) {
        char type = (char)(object->fields ? object->fields[i]->signature[0] : object->klass->name[1]);
        uint32_t slots = descriptor_slots(type);
        values[i] = lacking(LOCAL_UNREADABLE, type);
        fits &= left >= slots;
        if (!fits)
            continue;
        left -= slots;
        struct scope_value recorded = scope_value_read(parts);
        if (slots == 2)
            recorded = scope_value_read(parts);
        fits = is_wide(recorded) == (slots == 2) && recorded.tag != TAG_MARKER;
        values[i] = compiled_value(frame, recorded, type);
    }
    return fits && !left && !parts->is_broken;
}

/* The records of its parts would then be those of their fields. */
static bool may_have_flat_parts(struct vm *vm, struct klass *klass) {
    if (klass->is_array)
        return klass->name[1] == 'L' &&
               klass_is_value_class(vm, vm_get(vm, klass->address, VM_OBJECT_ARRAY_ELEMENT_KLASS));
    java_field_list fields = {0};
    bool has_flat = false;
    list_fields(vm, klass, &fields);
    VECTOR_EACH (field, &fields)
        has_flat |= (*field)->flat != NULL;
    VECTOR_FREE(&fields);
    return has_flat;
}

static const struct replaced_object *read_object(struct compiled_frame *frame, struct klass *klass,
                                                 struct stream *parts, uint64_t key) {
    struct vm *vm = frame->walk->vm;
    uint32_t count = stream_unsigned(parts);
    if (!klass || parts->is_broken || count > MOST_PARTS)
        return NULL;
    struct replaced_object *object = ARENA_NEW(frame->arena, struct replaced_object);
    object->klass = klass;
    if (klass->is_array) {
        object->count = count / MAX_OF(descriptor_slots(klass->name[1]), 1);
    } else {
        java_field_list fields = {0};
        list_fields(vm, klass, &fields);
        if (!vm->runtime.has.replaced_fields_as_declared)
            VECTOR_SORT(&fields, compare_offsets);
        object->count = fields.count;
        object->fields = arena_copy(frame->arena, fields.items, fields.count * sizeof(void *));
        VECTOR_FREE(&fields);
    }
    struct local_value *values = arena_allocate(frame->arena, object->count, sizeof *values);
    object->values = values;
    map_put(frame->replaced, key, object);
    if (read_parts(frame, parts, count, object, values))
        return object;
    for (size_t i = 0; i < object->count; i++)
        values[i] = lacking(LOCAL_UNREADABLE, values[i].type);
    /* The length of an array is known only from its parts. */
    return object->fields ? object : (map_remove(frame->replaced, key), NULL);
}

static struct local_value read_allocation(struct compiled_frame *frame, struct stream *parts, uint64_t key) {
    struct vm *vm = frame->walk->vm;
    struct klass *klass = object_mirrored_klass(vm, compiled_value(frame, scope_value_read(parts), 'L').bits);
    if (klass && vm->runtime.has.value_classes) {
        /* Those of a value object, if it has any, say whether it is there or null. */
        struct scope_value properties = scope_value_read(parts);
        if (properties.tag != TAG_MARKER && klass_record(klass)->layout_helper > 0) {
            struct local_value is_set = compiled_value(frame, properties, 'Z');
            if (is_set.state != LOCAL_KNOWN || !is_set.bits)
                return lacking(is_set.state, 'L');
        }
        if (may_have_flat_parts(vm, klass)) {
            warn_partial(vm->warnings, "a scalar-replaced %s holds flat value objects, which are not understood there",
                         klass->name);
            return lacking(LOCAL_UNREADABLE, 'L');
        }
    }
    const struct replaced_object *object = read_object(frame, klass, parts, key);
    return object ? (struct local_value){.state = LOCAL_REPLACED, .type = 'L', .replaced = object}
                  : lacking(LOCAL_UNREADABLE, 'L');
}

/* Which of several allocations was made is known only as the program runs. */
static struct local_value read_merge(struct compiled_frame *frame, struct stream *parts) {
    struct local_value selector = compiled_value(frame, scope_value_read(parts), 'I');
    struct scope_value selected = scope_value_read(parts);
    int64_t number = (int64_t)selector.bits;
    if (selector.state != LOCAL_KNOWN || number < -1 || number >= stream_unsigned(parts))
        return lacking(LOCAL_UNREADABLE, 'L');
    for (; number >= 0 && !parts->is_broken; number--)
        selected = scope_value_read(parts);
    return compiled_value(frame, selected, 'L');
}

static struct local_value read_replaced(struct compiled_frame *frame, uint32_t id) {
    uint64_t key = (uint64_t)frame->index << 32 | id;
    struct local_value value = {.state = LOCAL_REPLACED, .type = 'L', .replaced = map_get(frame->replaced, key)};
    if (value.replaced)
        return value;
    struct scope_object found = scope_object_find(frame->walk->vm, frame->walk->frames.items[frame->index].site, id);
    if (found.parts.is_broken || frame->depth >= DEEPEST_NESTING)
        return lacking(LOCAL_UNREADABLE, 'L');
    frame->depth++;
    value = found.tag == TAG_MERGE ? read_merge(frame, &found.parts) : read_allocation(frame, &found.parts, key);
    frame->depth--;
    return value;
}

static struct local_value read_reference(struct compiled_frame *frame, struct scope_value recorded) {
    struct vm *vm = frame->walk->vm;
    const struct frame *physical = &frame->walk->frames.items[frame->index];
    if (recorded.content == CONTENT_OOP || recorded.content == CONTENT_NARROW_OOP)
        return local_reference(
            vm, frame_object_at(frame->walk, frame->index, recorded.slot, recorded.content == CONTENT_NARROW_OOP));
    if (recorded.tag == TAG_OOP)
        return local_reference(
            vm, frame_object_settle(vm, physical, frame_object_constant(vm, physical->site->blob, recorded.number)));
    if (recorded.tag >= TAG_OBJECT && recorded.tag != TAG_MARKER)
        return read_replaced(frame, recorded.number);
    return lacking(LOCAL_UNREADABLE, 'L');
}

/* Where a running callee keeps its caller's frame pointer is a guess, which only an interpreted caller confirms. */
static bool has_doubtful_registers(const struct compiled_frame *frame) {
    const struct frame *callee = frame->index ? &frame->walk->frames.items[frame->index - 1] : NULL;
    return callee && callee->is_approximate && !callee->location;
}

struct local_value compiled_value(struct compiled_frame *frame, struct scope_value recorded, char type) {
    if (recorded.tag == TAG_LOCATION && recorded.content == CONTENT_NONE)
        return lacking(LOCAL_OPTIMIZED_OUT, type);
    if (recorded.slot.is_register && has_doubtful_registers(frame))
        return lacking(LOCAL_UNREADABLE, type);
    bool is_number = is_wide(recorded) || recorded.tag == TAG_INT || recorded.content == CONTENT_NARROW;
    if (type == 'L' || type == '[')
        return read_reference(frame, recorded);
    uint64_t bits = recorded.number;
    if (!is_number || is_wide(recorded) != (descriptor_slots(type) == 2) ||
        (recorded.tag == TAG_LOCATION &&
         !frame_number_at(frame->walk, frame->index, recorded.slot, is_wide(recorded) ? 8 : 4, &bits)))
        return lacking(LOCAL_UNREADABLE, type);
    return local_number(bits, type);
}
