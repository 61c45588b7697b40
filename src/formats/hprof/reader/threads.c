/* The threads of a dump: their stacks from its traces, and all else from their objects. */
#include "base/cstring.h"
#include "formats/hprof/reader/dump.h"

struct thread_reader {
    struct heap_dump *dump;
    struct interner methods, locations, stacks;
    uint32_t location_count;
    struct map held_by_serial, listed;
    VECTOR(struct stack_frame) frames;
    VECTOR(struct java_thread) virtual;
};

static const struct stack NO_FRAMES;

static struct klass *holder_of(struct heap_dump *dump, uint32_t serial) {
    const uint8_t *loaded = map_get(&dump->class_by_serial, serial);
    uint64_t id = loaded ? get_id(loaded + 4, dump->id_size) : 0;
    struct dumped_class *class = map_get(&dump->class_by_id, id);
    if (!class) {
        class = ARENA_NEW(dump->arena, struct dumped_class);
        class->klass.name = dump_class_name(dump, id) ?: "<unknown>";
    }
    return &class->klass;
}

/* After its own id, a frame has those of the method's name, descriptor and file, the class's serial and the line. */
static const struct location *read_location(struct thread_reader *reader, const uint8_t *frame) {
    struct heap_dump *dump = reader->dump;
    size_t id_size = dump->id_size;
    struct interned *place = intern(&reader->locations, dump->arena, frame + id_size, 3 * id_size + 8);
    if (place->value)
        return place->value;
    int line = (int32_t)get_u32(frame + 4 * id_size + 4);
    struct interned *method = intern(&reader->methods, dump->arena, frame + id_size, 3 * id_size + 4);
    if (!method->value) {
        const char *file = dump_text(dump, get_id(frame + 3 * id_size, id_size));
        struct method made = {.address = frame - dump->bytes,
                              .holder = holder_of(dump, get_u32(frame + 4 * id_size)),
                              .name = dump_text(dump, get_id(frame + id_size, id_size)) ?: "<unknown>",
                              .signature = dump_text(dump, get_id(frame + 2 * id_size, id_size)) ?: "()V",
                              .source_file = string_equals_or_null(file, "Unknown Source") ? NULL : file,
                              .access = line == NATIVE_LINE ? ACC_NATIVE : 0};
        method->value = arena_copy(dump->arena, &made, sizeof made);
    }
    struct location location = {
        .index = reader->location_count++, .method = method->value, .bci = -1, .line = line > 0 ? line : -1};
    return place->value = arena_copy(dump->arena, &location, sizeof location);
}

static void read_stack(struct thread_reader *reader, const uint8_t *trace, struct java_thread *thread) {
    struct heap_dump *dump = reader->dump;
    reader->frames.count = 0;
    thread->problem = trace ? NULL : "the file lacks its frames";
    for (uint32_t i = 0; !thread->problem && i < get_u32(trace + 8); i++) {
        const uint8_t *frame = map_get(&dump->frame_by_id, get_id(trace + 12 + i * dump->id_size, dump->id_size));
        if (frame)
            VECTOR_PUSH(&reader->frames, {.location = read_location(reader, frame), .mode = MODE_UNKNOWN});
        else
            thread->problem = "the file lacks the rest of its frames";
    }
    size_t size = reader->frames.count * sizeof *reader->frames.items;
    struct interned *known = size ? intern(&reader->stacks, dump->arena, reader->frames.items, size) : NULL;
    if (known && !known->value) {
        struct stack stack = {reader->frames.count, arena_copy(dump->arena, reader->frames.items, size)};
        known->value = arena_copy(dump->arena, &stack, sizeof stack);
    }
    thread->stack = known ? known->value : &NO_FRAMES;
}

static void read_object(struct heap_dump *dump, struct java_thread *thread) {
    struct objects *objects = &dump->objects;
    uint64_t object = thread->object, name = objects_get(objects, object, "java.lang.Thread.name");
    uint64_t holder = objects_get(objects, object, "java.lang.Thread.holder");
    bool is_virtual = klass_is_a(objects_class_of(objects, object), "java.lang.BaseVirtualThread");
    thread->name = objects_string(objects, name) ?: dump_read_chars(dump, name);
    thread->id = (int64_t)objects_get(objects, object, "java.lang.Thread.tid");
    thread->kind = is_virtual ? THREAD_VIRTUAL : THREAD_PLATFORM;
    thread->status = objects_thread_status(objects, object);
    thread->is_daemon =
        is_virtual || objects_get(objects, holder, "daemon") | objects_get(objects, object, "java.lang.Thread.daemon");
    thread->priority = is_virtual ? 5
                                  : objects_get(objects, holder, "priority") |
                                        objects_get(objects, object, "java.lang.Thread.priority");
}

static void add_thread(struct thread_reader *reader, uint64_t object, const uint8_t *trace, uint32_t serial) {
    struct heap_dump *dump = reader->dump;
    struct java_thread thread = {.object = object};
    read_object(dump, &thread);
    read_stack(reader, trace, &thread);
    if (!thread.name)
        thread.name = arena_printf(dump->arena, "(name lost, thread %u of the file)", serial);
    map_put(&reader->listed, object, reader);
    held_list *held = map_get(&reader->held_by_serial, serial);
    if (held && object && !map_get(&dump->held_by_thread, object))
        map_put(&dump->held_by_thread, object, map_remove(&reader->held_by_serial, serial));
    if (thread.kind == THREAD_VIRTUAL)
        VECTOR_PUSH(&reader->virtual, thread);
    else
        VECTOR_PUSH(&dump->threads.threads, thread);
}

static void hold(struct thread_reader *reader, const uint8_t *record) {
    const uint8_t *rest = record + 1 + reader->dump->id_size;
    held_list *held = map_get(&reader->held_by_serial, get_u32(rest));
    if (!held)
        map_put(&reader->held_by_serial, get_u32(rest), held = ARENA_NEW(reader->dump->arena, held_list));
    VECTOR_PUSH(held, {.object = dump_reference(reader->dump, record + 1),
                       .frame = *record == NATIVE_STACK || *record == THREAD_BLOCK ? UINT32_MAX : get_u32(rest + 4),
                       .order = held->count,
                       .is_handle = *record != JAVA_FRAME});
}

static int compare_held(const void *a, const void *b) {
    const struct held_object *first = a, *second = b;
    return COMPARE(first->frame, second->frame) ?: COMPARE(first->order, second->order);
}

/* Older JVMs write the stacks first and the roots last, so a cut leaves stacks without their threads. */
static void add_orphaned_stacks(struct thread_reader *reader, const struct map *used_traces) {
    word_list serials = {0};
    MAP_EACH (entry, &reader->dump->trace_by_serial) {
        if (!map_get(used_traces, entry->key) && get_u32((const uint8_t *)entry->value + 8))
            VECTOR_PUSH(&serials, entry->key);
    }
    words_make_set(&serials);
    VECTOR_EACH (serial, &serials) {
        const uint8_t *trace = map_get(&reader->dump->trace_by_serial, *serial);
        add_thread(reader, 0, trace, get_u32(trace + 4));
    }
    VECTOR_FREE(&serials);
}

static void add_rooted(struct thread_reader *reader) {
    struct heap_dump *dump = reader->dump;
    struct map used_traces = {0};
    VECTOR_EACH (record, &dump->root_records) {
        if (**record == JAVA_FRAME || **record == JNI_LOCAL || **record == NATIVE_STACK || **record == THREAD_BLOCK)
            hold(reader, *record);
    }
    MAP_EACH (entry, &reader->held_by_serial)
        VECTOR_SORT((held_list *)entry->value, compare_held);
    VECTOR_EACH (record, &dump->root_records) {
        uint64_t object = dump_reference(dump, *record + 1);
        if (**record != THREAD_OBJECT || map_get(&reader->listed, object))
            continue;
        const uint8_t *serials = *record + 1 + dump->id_size;
        map_put(&used_traces, get_u32(serials + 4), dump);
        add_thread(reader, object, map_get(&dump->trace_by_serial, get_u32(serials + 4)), get_u32(serials));
    }
    if (dump->is_partial)
        add_orphaned_stacks(reader, &used_traces);
    map_free(&used_traces);
}

/* Before JDK-8299426, a virtual thread is in the file only as an object, without its frames or what they hold. */
static void add_unrooted(struct thread_reader *reader) {
    struct heap_dump *dump = reader->dump;
    const struct dumped_class *class = dump_find_class(dump, "java.lang.VirtualThread");
    size_t before = reader->virtual.count;
    struct record record;
    for (size_t i = 0; class && class->closest && i < dump->chunks.count; i++) {
        CHUNK_EACH(at, &record, &dump->chunks.items[i], dump) {
            uint64_t object = record.id << dump->id_shift;
            if (record.tag != INSTANCE_DUMP || record.type << dump->id_shift != class->shape.mirror ||
                map_get(&reader->listed, object))
                continue;
            struct java_thread thread = {
                .object = object, .stack = &NO_FRAMES, .is_untracked = true, .problem = "the file lacks its frames"};
            read_object(dump, &thread);
            thread.name = thread.name ?: "";
            if (thread.status != STATUS_NEW && thread.status != STATUS_TERMINATED)
                VECTOR_PUSH(&reader->virtual, thread);
        }
    }
    dump->lacks_virtual_frames = reader->virtual.count > before;
}

const struct thread_dump *dump_threads(struct heap_dump *dump) {
    struct thread_dump *threads = &dump->threads;
    if (threads->memory)
        return threads;
    threads->memory = shared_arena_hold(dump->memory);
    struct thread_reader reader = {.dump = dump};
    add_rooted(&reader);
    add_unrooted(&reader);
    VECTOR_EACH (thread, &reader.virtual)
        VECTOR_PUSH(&threads->threads, *thread);
    threads->lacks_threads = dump->is_partial || !threads->threads.count;
    VECTOR_EACH (thread, &threads->threads)
        threads->lacks_frames |= thread->problem != NULL;
    MAP_EACH (entry, &reader.held_by_serial)
        VECTOR_FREE((held_list *)entry->value);
    map_free(&reader.held_by_serial);
    map_free(&reader.listed);
    interner_free(&reader.methods);
    interner_free(&reader.locations);
    interner_free(&reader.stacks);
    VECTOR_FREE(&reader.frames);
    VECTOR_FREE(&reader.virtual);
    return threads;
}

const held_list *dump_held_by(const struct heap_dump *dump, const struct java_thread *thread) {
    return map_get(&dump->held_by_thread, thread->object);
}

held_list dump_held_in_frame(const struct heap_dump *dump, const struct java_thread *thread, size_t frame) {
    const held_list *held = dump_held_by(dump, thread);
    size_t first = 0, end;
    for (end = held ? held->count : 0; first < end;) {
        size_t middle = (first + end) / 2;
        held->items[middle].frame < frame ? (first = middle + 1) : (end = middle);
    }
    while (held && end < held->count && held->items[end].frame == frame)
        end++;
    return (held_list){held ? held->items + first : NULL, end - first, 0};
}
