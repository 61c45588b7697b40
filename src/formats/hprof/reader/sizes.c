/*
 * The sizes of objects, which the file does not record. The distance from one address to the next is at least an
 * object's size, and mostly just that. So a sample of distances picks one of the layouts that HotSpot can have.
 */
#include "base/cstring.h"
#include "formats/hprof/reader/dump.h"

enum {
    SAMPLED_CHUNKS = 16,
    SAMPLES_IN_CHUNK = 600,
    WEIGHT_OF_OVERLAP = 8,
    LEAST_PERCENT_EXACT = 10,
    LARGEST_ALIGNMENT = 256,
    MOST_HIDDEN_BYTES = 32,
    MOST_PADDING = 640
};

struct sample {
    uint64_t address;
    const struct dumped_class *class;
    uint32_t length;
};

typedef VECTOR(struct sample) sample_list;

/* Sizes are 1 << order. */
static unsigned field_order(const struct java_field *field, const struct object_layout *layout) {
    return field_is_reference(field) ? (size_t)__builtin_ctz(layout->reference)
                                     : strcspn(TYPE_LETTERS, field->signature) % 4;
}

static void place(struct field_space *space, unsigned order) {
    for (unsigned gap = order; gap < COUNT_OF(space->gaps); gap++) {
        if (!space->gaps[gap])
            continue;
        for (space->gaps[gap]--; gap > order;)
            space->gaps[--gap]++;
        return;
    }
    for (unsigned gap = 0; gap < order; gap++) {
        space->gaps[gap] += space->end >> gap & 1;
        space->end += space->end & 1u << gap;
    }
    space->end += 1u << order;
}

/* Primitives from the largest down, and then references. */
static void place_fields(struct field_space *space, const struct klass *klass, bool is_static,
                         const struct object_layout *layout) {
    size_t counts[5] = {0};
    for (const struct java_field *field = klass->fields; field && field < klass->fields + klass->field_count; field++)
        counts[field_is_reference(field) ? 4 : 3 - field_order(field, layout)] +=
            !!(field->access & ACC_STATIC) == is_static;
    for (unsigned group = 0; group < COUNT_OF(counts); group++) {
        while (counts[group]--)
            place(space, group == 4 ? (unsigned)__builtin_ctz(layout->reference) : 3 - group);
    }
}

/* Once for each layout, after its space has been zeroed. JDK-8237767 let fields fill inherited gaps. */
static struct field_space space_of(struct dumped_class *class, const struct object_layout *layout) {
    if (class->space.end)
        return class->space;
    struct field_space space = {.end = layout->header};
    if (class->klass.super)
        space = space_of(class_behind(class->klass.super), layout);
    if (class->klass.super && !layout->fills_gaps && space.end > layout->header)
        space = (struct field_space){.end = ALIGN_UP(space.end, layout->reference)};
    place_fields(&space, &class->klass, false, layout);
    return class->space = space;
}

static void size_class(struct dumped_class *class, const struct object_layout *layout) {
    struct shape *shape = &class->shape;
    if (!class->element_type) {
        shape->size = ALIGN_UP(space_of(class, layout).end, layout->alignment);
        return;
    }
    unsigned element = type_size(class->element_type, layout->reference);
    shape->element_shift = __builtin_ctz(element);
    shape->size = ALIGN_UP(layout->header + 4, layout->packs_arrays ? element : 8); /* JDK-8139457 */
}

static void forget_spaces(struct heap_dump *dump) {
    VECTOR_EACH (class, &dump->classes)
        (*class)->space.end = 0;
}

static void take_samples(const struct heap_dump *dump, sample_list *out) {
    size_t step = dump->chunks.count / SAMPLED_CHUNKS + 1;
    /* The JDK's own objects, which have the most varied classes, lie at one end or the other. */
    for (size_t i = 0; i < dump->chunks.count; i++) {
        if (i % step && i >= SAMPLED_CHUNKS / 2 && i + SAMPLED_CHUNKS / 2 < dump->chunks.count)
            continue;
        struct record record;
        size_t enough = out->count + SAMPLES_IN_CHUNK;
        CHUNK_EACH(at, &record, &dump->chunks.items[i], dump) {
            const struct dumped_class *class = record_is_object(&record) ? dump_class_of(dump, &record) : NULL;
            if (class && (class->element_type || class->shape.kind == SHAPE_INSTANCE))
                VECTOR_PUSH(out, {record.id, class, record.length});
            if (out->count == enough)
                break;
        }
    }
    VECTOR_SORT(out, words_compare_first);
}

static int64_t score(struct heap_dump *dump, const sample_list *samples, const struct object_layout *layout) {
    int64_t points = 0;
    forget_spaces(dump);
    for (size_t i = 1; i < samples->count; i++) {
        const struct sample *sample = &samples->items[i - 1];
        const struct shape *shape = &sample->class->shape;
        size_class((struct dumped_class *)sample->class, layout);
        uint64_t distance = sample[1].address - sample->address;
        uint64_t size = sample->class->element_type
                            ? array_size(shape->size, sample->length, shape->element_shift, layout->alignment)
                            : shape->size;
        points += size == distance ? 1 : size > distance ? -WEIGHT_OF_OVERLAP : 0;
    }
    return points;
}

/* Among equals the first wins, so the usual ones come first. */
static struct object_layout choose_layout(struct heap_dump *dump) {
    static const unsigned headers[] = {12, 8, 16};
    struct object_layout usual = {.header = dump->id_size == 4 ? 8 : 12,
                                  .reference = 4,
                                  .alignment = 8,
                                  .fills_gaps = dump_find_class(dump, "java.lang.Record"),
                                  .packs_arrays = true};
    struct object_layout best = usual;
    best.is_assumed = true;
    sample_list samples = {0};
    if (!dump->id_shift)
        take_samples(dump, &samples);
    int64_t most = (int64_t)samples.count * LEAST_PERCENT_EXACT / 100;
    for (unsigned choice = 0; choice < 8 * COUNT_OF(headers) && samples.count; choice++) {
        struct object_layout layout = {.header = headers[choice / 8],
                                       .reference = choice & 4 ? 8 : 4,
                                       .alignment = 1u << __builtin_ctzll(dump->id_bits | LARGEST_ALIGNMENT),
                                       .fills_gaps = usual.fills_gaps ^ !!(choice & 2),
                                       .packs_arrays = !(choice & 1)};
        if (!layout.packs_arrays && layout.header != 16)
            continue;
        int64_t points = score(dump, &samples, &layout);
        best = points > most ? layout : best;
        most = MAX_OF(most, points);
    }
    VECTOR_FREE(&samples);
    return best;
}

/* The JVM adds fields to some classes, and pads others against false sharing. The file shows neither. */
static unsigned most_unseen_bytes(const struct klass *klass) {
    static const char *const with_hidden_fields[] = {"java.lang.ClassLoader", "java.lang.Module",
                                                     "java.lang.InternalError", "java.lang.StackFrameInfo"};
    static const char *const padded[] = {"java.lang.Thread",
                                         "java.util.concurrent.ForkJoinPool",
                                         "java.util.concurrent.ForkJoinPool$WorkQueue",
                                         "java.util.concurrent.ConcurrentHashMap$CounterCell",
                                         "java.util.concurrent.Exchanger$Node",
                                         "java.util.concurrent.Exchanger$Slot",
                                         "java.util.concurrent.SubmissionPublisher$BufferedSubscription",
                                         "java.util.concurrent.atomic.Striped64$Cell"};
    for (; klass; klass = klass->super) {
        if (!string_starts_with(klass->name, "java."))
            continue;
        for (size_t i = 0; i < COUNT_OF(padded); i++) {
            if (string_equals(klass->name, padded[i]))
                return MOST_PADDING;
        }
        for (size_t i = 0; i < COUNT_OF(with_hidden_fields); i++) {
            if (string_equals(klass->name, with_hidden_fields[i]))
                return MOST_HIDDEN_BYTES;
        }
        if (string_starts_with(klass->name, "java.lang.invoke."))
            return MOST_HIDDEN_BYTES;
    }
    return 0;
}

void dump_find_sizes(struct heap_dump *dump) {
    dump->layout = choose_layout(dump);
    const struct object_layout *layout = &dump->layout;
    forget_spaces(dump);
    VECTOR_EACH (each, &dump->classes) {
        struct dumped_class *class = *each;
        size_class(class, layout);
        if (!layout->is_assumed && !class->element_type && class->closest > class->shape.size &&
            class->closest - class->shape.size <= most_unseen_bytes(&class->klass))
            class->shape.size = class->closest;
    }
    /* To a Class the JVM adds two pointers, two ints and two references. Static fields follow. */
    uint32_t bare = dump->class_class->space.end + 2 * dump->id_size + 8 + 2 * layout->reference;
    dump->class_class->shape.size = ALIGN_UP(bare, layout->alignment);
    VECTOR_EACH (class, &dump->classes) {
        struct field_space space = {.end = dump->class_class->shape.size};
        place_fields(&space, &(*class)->klass, true, layout);
        (*class)->mirror_size = ALIGN_UP(space.end, layout->alignment);
    }
}

uint64_t dump_special_size(const struct heap_dump *dump, const struct dumped_class *class,
                           const struct record *record) {
    if (record->tag == CLASS_DUMP)
        return ((struct dumped_class *)map_get(&dump->class_by_id, record->id))->mirror_size;
    const struct klass *klass = &class->klass;
    for (size_t i = 0; class->shape.kind == SHAPE_CHUNK && i < klass->field_count; i++) {
        const struct java_field *field = &klass->fields[i];
        if (field->access & ACC_STATIC || *field->signature != 'I' || !string_equals(field->name, "size"))
            continue;
        /* The stack of a virtual thread, and a bit for each possible reference in it. */
        uint64_t stack = 8 * (uint64_t)get_u32(record->data + record->length - field->offset);
        return ALIGN_UP(class->shape.size + MOST_HIDDEN_BYTES - 8 + stack +
                            ALIGN_UP(stack / dump->layout.reference, 64) / 8,
                        dump->layout.alignment);
    }
    return class->shape.size;
}

void dump_remark_on_sizes(const struct heap_dump *dump) {
    const struct object_layout *layout = &dump->layout;
    warn_remark(dump->facts->warnings,
                "%s records no sizes; %s headers of %u bytes, references of %u and an alignment of %u",
                dump->facts->name,
                layout->is_assumed ? "its ids do not show them, so these are assumed:" : "its addresses show",
                layout->header, layout->reference, layout->alignment);
}
