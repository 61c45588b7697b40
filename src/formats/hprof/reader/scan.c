/* The one pass that checks every record, and finds all but the objects. */
#include "base/parallel.h"
#include "formats/hprof/reader/dump.h"

#include <inttypes.h>
#include <stdatomic.h>

enum {
    CHUNK_BYTES = 256 << 10,
    ROOM_FOR_A_CLASS = 4 << 20
};

static const uint64_t WIDEST_HEAP = UINT64_C(1) << 45;

struct segment {
    const uint8_t *start, *end;
    const uint8_t *stop; /* The first record that cannot be read, or NULL. */
    VECTOR(struct chunk) chunks;
    record_list classes, roots;
    uint64_t id_bits, largest;
};

struct scan {
    struct heap_dump *dump;
    VECTOR(struct segment) segments;
    struct {
        struct map closest_by_class;
    } __attribute__((aligned(128))) workers[MOST_WORKERS];
    _Atomic uint64_t objects;
    uint64_t most_objects;
    const uint8_t *damage; /* The first place, or NULL. */
    bool is_cut, is_open, has_ended;
    size_t further_heaps;
};

/* Each item has `before` bytes, a type, and with `has_values` a value. Returns the size so far, or 0. */
static size_t skip_items(const uint8_t *start, size_t size, size_t left, size_t id_size, size_t before,
                         bool has_values) {
    if (!size || size + 2 > left)
        return 0;
    size_t count = get_number(start + size, 2);
    for (size += 2; count--;) {
        size_t value = size + before < left ? type_size(start[size + before], id_size) : 0;
        if (!value)
            return 0;
        size += before + 1 + (has_values ? value : 0);
    }
    return size <= left ? size : 0;
}

size_t record_rare_size(const uint8_t *start, size_t left, size_t id_size) {
    static const uint8_t after_id[] = {
        [JNI_LOCAL] = 8, [JAVA_FRAME] = 8, [NATIVE_STACK] = 4, [THREAD_BLOCK] = 4, [THREAD_OBJECT] = 8};
    if (*start == CLASS_DUMP) {
        size_t size = skip_items(start, 1 + 7 * id_size + 8, left, id_size, 2, true);
        return skip_items(start, skip_items(start, size, left, id_size, id_size, true), left, id_size, id_size, false);
    }
    if (*start != UNKNOWN_ROOT && (*start < JNI_GLOBAL || *start > THREAD_OBJECT))
        return 0;
    size_t size = 1 + id_size + (*start == JNI_GLOBAL ? id_size : *start == UNKNOWN_ROOT ? 0 : after_id[*start]);
    return size <= left ? size : 0;
}

static inline void note_distance(struct map *closest_by_class, uint64_t class, uint64_t distance) {
    uint64_t known = (uintptr_t)map_get(closest_by_class, class);
    if (UNLIKELY(!known || distance < known))
        map_put(closest_by_class, class, (void *)distance);
}

/* Returns where it ends. */
static inline ALWAYS_INLINE const uint8_t *scan_chunk(struct scan *scan, struct segment *segment, struct map *closest,
                                                      const uint8_t *at, size_t id_size) {
    struct chunk chunk = {.start = at, .lowest = UINT64_MAX};
    const uint8_t *end = segment->end, *enough = at + MIN_OF(end - at, CHUNK_BYTES);
    uint64_t count = 0, id_bits = 0, largest = 0, last_id = 0, last_class = 0;
    struct record record;
    for (size_t size; at < enough; at += size) {
        __builtin_prefetch(at + 1024);
        if (UNLIKELY(!(size = record_read(at, end - at, id_size, &record)))) {
            segment->stop = at;
            break;
        }
        if (UNLIKELY(!record_is_object(&record))) {
            VECTOR_PUSH(&segment->roots, at);
            continue;
        }
        if (UNLIKELY(record.tag == CLASS_DUMP))
            VECTOR_PUSH(&segment->classes, at);
        if (last_class)
            note_distance(closest, last_class, record.id > last_id ? record.id - last_id : UINT64_MAX);
        last_class = record.tag == INSTANCE_DUMP ? record.type : 0;
        last_id = record.id;
        count++;
        id_bits |= record.id;
        largest = MAX_OF(largest, size);
        chunk.lowest = MIN_OF(chunk.lowest, record.id);
        chunk.highest = MAX_OF(chunk.highest, record.id);
    }
    if (last_class)
        note_distance(closest, last_class, UINT64_MAX);
    chunk.end = at;
    if (count)
        VECTOR_PUSH(&segment->chunks, chunk);
    segment->id_bits |= id_bits;
    segment->largest = MAX_OF(segment->largest, largest);
    scan->objects += count;
    progress_advance(at - chunk.start);
    return at;
}

static void scan_segment(void *context, size_t worker, size_t number) {
    struct scan *scan = context;
    struct segment *segment = &scan->segments.items[number];
    struct map *closest = &scan->workers[worker].closest_by_class;
    for (const uint8_t *at = segment->start;
         at < segment->end && !segment->stop && scan->objects <= scan->most_objects;)
        at = scan->dump->id_size == 8 ? scan_chunk(scan, segment, closest, at, 8)
                                      : scan_chunk(scan, segment, closest, at, 4);
}

/* False if it is too short for its kind. */
static bool note_record(struct heap_dump *dump, uint8_t tag, const uint8_t *body, size_t length) {
    size_t id_size = dump->id_size;
    if (tag == RECORD_STRING && length >= id_size) {
        map_put(&dump->string_by_id, get_id(body, id_size), (void *)body);
    } else if (tag == RECORD_LOAD_CLASS && length >= 2 * (4 + id_size)) {
        map_put(&dump->class_by_serial, get_u32(body), (void *)body);
        map_put(&dump->name_by_class, get_id(body + 4, id_size), (void *)(body + 8 + id_size));
    } else if (tag == RECORD_FRAME && length >= 4 * id_size + 8) {
        map_put(&dump->frame_by_id, get_id(body, id_size), (void *)body);
    } else if (tag == RECORD_TRACE && length >= 12 && get_u32(body + 8) <= (length - 12) / id_size) {
        map_put(&dump->trace_by_serial, get_u32(body), (void *)body);
    } else {
        return tag != RECORD_STRING && tag != RECORD_LOAD_CLASS && tag != RECORD_FRAME && tag != RECORD_TRACE;
    }
    return true;
}

/*
 * Older JVMs fill in the length of a part of the heap only once they have written it. An empty part is
 * followed by another record, and an unfinished one by a class or an object.
 */
static bool is_unfinished(const uint8_t *body, size_t left) {
    return left && *body >= CLASS_DUMP && *body <= PRIMITIVE_ARRAY_DUMP;
}

static void add_segment(struct scan *scan, uint8_t tag, const uint8_t *body, size_t length) {
    scan->further_heaps += scan->has_ended && !scan->is_open;
    if (!scan->has_ended)
        VECTOR_PUSH(&scan->segments, {.start = body, .end = body + length});
    scan->is_open = tag == RECORD_SEGMENT;
    scan->has_ended |= tag == RECORD_WHOLE_HEAP;
}

static void find_segments(struct scan *scan, const uint8_t *at) {
    struct heap_dump *dump = scan->dump;
    while (at < dump->end && !scan->is_cut && !scan->damage) {
        uint8_t tag = *at;
        bool is_heap = tag == RECORD_SEGMENT || tag == RECORD_WHOLE_HEAP;
        if ((scan->is_cut = dump->end - at < RECORD_HEADER))
            break;
        const uint8_t *body = at + RECORD_HEADER;
        size_t left = dump->end - body, length = get_u32(body - 4);
        if (!is_heap && tag != RECORD_END && (!tag || tag > RECORD_LAST_OF_PROFILER)) {
            scan->damage = at;
            break;
        }
        scan->is_cut = length > left || (is_heap && !length && is_unfinished(body, left));
        if (is_heap) {
            add_segment(scan, tag, body, scan->is_cut ? left : length);
        } else if (tag == RECORD_END) {
            scan->has_ended = true;
            scan->is_open = false;
        } else if (!scan->is_cut && !note_record(dump, tag, body, length)) {
            scan->damage = at;
        }
        at = body + MIN_OF(length, left);
    }
    scan->is_cut |= !scan->damage && !scan->has_ended;
}

static void append_records(record_list *list, record_list *more) {
    VECTOR_EACH (record, more)
        VECTOR_PUSH(list, *record);
    VECTOR_FREE(more);
}

/* Returns the size of the largest record. */
static uint64_t gather(struct scan *scan) {
    struct heap_dump *dump = scan->dump;
    uint64_t largest = 0;
    dump->low = UINT64_MAX;
    VECTOR_EACH (segment, &scan->segments) {
        VECTOR_EACH (chunk, &segment->chunks) {
            VECTOR_PUSH(&dump->chunks, *chunk);
            dump->low = MIN_OF(dump->low, chunk->lowest);
            dump->high = MAX_OF(dump->high, chunk->highest);
        }
        VECTOR_FREE(&segment->chunks);
        append_records(&dump->class_records, &segment->classes);
        append_records(&dump->root_records, &segment->roots);
        dump->id_bits |= segment->id_bits;
        largest = MAX_OF(largest, segment->largest);
        if (segment->stop && !(scan->is_cut && segment->end == dump->end) &&
            (!scan->damage || segment->stop < scan->damage))
            scan->damage = segment->stop;
    }
    for (size_t i = 0; i < MOST_WORKERS; i++) {
        MAP_EACH (entry, &scan->workers[i].closest_by_class)
            note_distance(&dump->closest_by_class, entry->key, (uintptr_t)entry->value);
        map_free(&scan->workers[i].closest_by_class);
    }
    VECTOR_FREE(&scan->segments);
    dump->object_count = scan->objects;
    return largest;
}

static void warn_of_losses(const struct scan *scan) {
    struct heap_dump *dump = scan->dump;
    const struct jvm_facts *facts = dump->facts;
    dump->is_partial = scan->is_cut || scan->damage;
    if (scan->is_cut)
        warn_partial(facts->warnings,
                     "%s is cut short after %zu bytes, as when the JVM is killed or its disk fills while it writes; "
                     "only the %" PRIu64 " objects before the cut are read",
                     facts->name, (size_t)(dump->end - dump->bytes), dump->object_count);
    if (scan->damage)
        warn_partial(facts->warnings, "%s is damaged at byte %zu, and records after that are missing; copy it again",
                     facts->name, (size_t)(scan->damage - dump->bytes));
    if (scan->further_heaps)
        warn_remark(facts->warnings, "%s holds %zu dumps of the heap, and the first is read", facts->name,
                    scan->further_heaps + 1);
}

static struct error *explain_no_objects(const struct scan *scan) {
    const char *name = scan->dump->facts->name;
    if (scan->damage)
        return error_new(ERROR_CORRUPT, "%s is damaged at byte %zu, before its first object; copy it again", name,
                         (size_t)(scan->damage - scan->dump->bytes));
    return error_new(
        ERROR_CORRUPT,
        "%s ends before its first object, as when the JVM is killed or its disk fills; if it has left files "
        "whose names end in .p0, .p1 and so on, put them beside this one, and else dump the heap again",
        name);
}

struct error *dump_scan(struct heap_dump *dump, const uint8_t *first, uint64_t most_objects) {
    struct scan scan = {.dump = dump, .most_objects = most_objects};
    const char *name = dump->facts->name;
    find_segments(&scan, first);
    progress_begin("Reading the heap dump", dump->end - first);
    parallel_for(parallel_workers(), scan.segments.count, scan_segment, &scan);
    progress_end();
    uint64_t largest = gather(&scan);
    if (dump->object_count > most_objects)
        return error_new(ERROR_UNSUPPORTED,
                         "%s has more than %" PRIu64 " objects, the most that jloupe reads from a heap dump; dump only "
                         "the live ones, or run `jloupe histo` on the process or a core",
                         name, most_objects);
    if (!dump->object_count)
        return explain_no_objects(&scan);
    dump->id_shift = dump->id_bits % 8 ? 3 : 0;
    if (dump->high >> 56 || dump->high - dump->low > WIDEST_HEAP >> dump->id_shift)
        return error_new(ERROR_CORRUPT, "the ids in %s lie too far apart for any heap, so it is damaged; copy it again",
                         name);
    dump->low <<= dump->id_shift;
    dump->high = (dump->high << dump->id_shift) + 2 * largest + ROOM_FOR_A_CLASS;
    warn_of_losses(&scan);
    return NULL;
}
