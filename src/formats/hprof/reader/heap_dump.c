/* The header of an HPROF file, and what the file says about its JVM. */
#include "base/cstring.h"
#include "formats/hprof/reader/dump.h"

static const char MAGIC[] = "JAVA PROFILE ";

enum {
    ID_SIZE_AT = sizeof "JAVA PROFILE 1.0.2",
    HEADER_BYTES = ID_SIZE_AT + 4 + 8,
    TELLING_BYTES = 64 /* Of a segment: they hold the id of its first object. */
};

bool heap_dump_recognizes(const uint8_t *bytes, size_t size) {
    return size >= strlen(MAGIC) && memcmp(bytes, MAGIC, strlen(MAGIC)) == 0;
}

bool heap_dump_has_end(const uint8_t *bytes, size_t size) {
    static const uint8_t end[RECORD_HEADER] = {RECORD_END};
    return size >= sizeof end && memcmp(bytes + size - sizeof end, end, sizeof end) == 0;
}

/* The size of the record at the start, or 0 if it is not whole. */
static size_t measure_record(const uint8_t *bytes, size_t size) {
    size_t needed = RECORD_HEADER + (size < RECORD_HEADER ? 0 : (size_t)get_u32(bytes + RECORD_HEADER - 4));
    return needed <= size && *bytes ? needed : 0;
}

size_t heap_dump_measure_part(const uint8_t *bytes, size_t size) {
    size_t at = 0;
    for (size_t step; (step = measure_record(bytes + at, size - at)) && bytes[at] == RECORD_SEGMENT;)
        at += step;
    return at;
}

size_t heap_dump_measure_head(const uint8_t *bytes, size_t size, const uint8_t *part, size_t part_size) {
    size_t at = MIN_OF(size, HEADER_BYTES), telling = MIN_OF(measure_record(part, part_size), TELLING_BYTES);
    for (size_t step; (step = measure_record(bytes + at, size - at)); at += step) {
        if (telling && step >= telling && memcmp(bytes + at, part, telling) == 0)
            break;
    }
    return at;
}

static struct error *check_header(const char *name, const uint8_t *bytes, size_t size) {
    if (size < HEADER_BYTES)
        return error_new(ERROR_CORRUPT, "%s ends inside its header; check free disk space, and dump the heap again",
                         name);
    const char *version = (const char *)bytes + strlen(MAGIC);
    if (memcmp(version, "1.0.3", sizeof "1.0.3") == 0)
        return error_new(ERROR_UNSUPPORTED,
                         "%s is a heap dump of Android (HPROF 1.0.3); convert it with `hprof-conv` of the Android SDK",
                         name);
    if (memcmp(version, "1.0.1", sizeof "1.0.1") != 0 && memcmp(version, "1.0.2", sizeof "1.0.2") != 0)
        return error_new(ERROR_UNSUPPORTED, "%s is HPROF of version \"%.5s\"; jloupe reads 1.0.1 and 1.0.2", name,
                         version);
    uint32_t id_size = get_u32(bytes + ID_SIZE_AT);
    if (id_size != 4 && id_size != 8)
        return error_new(ERROR_CORRUPT, "%s claims ids of %u bytes, so it is damaged; copy it again, as a binary file",
                         name, id_size);
    if (size >> OFFSET_BITS)
        return error_new(ERROR_UNSUPPORTED, "%s is larger than 1 TiB, the most that jloupe reads of a heap dump", name);
    return NULL;
}

static const char *read_version(struct heap_dump *dump) {
    static const char *const places[][2] = {{"java.lang.VersionProps", "VERSION_STRING"},
                                            {"java.lang.VersionProps", "JAVA_RUNTIME_VERSION"},
                                            {"java.lang.VersionProps", "java_runtime_version"},
                                            {"sun.misc.Version", "java_version"}};
    const char *version = NULL;
    for (size_t i = 0; i < COUNT_OF(places) && !version; i++)
        version = objects_string(&dump->objects, dump_read_static(dump, places[i][0], places[i][1]));
    return version ?: "unknown";
}

static void read_facts(struct heap_dump *dump) {
    struct jvm_facts *facts = dump->facts;
    time_t seconds = (time_t)(get_id(dump->bytes + ID_SIZE_AT + 4, 8) / 1000);
    facts->time = seconds ?: facts->time;
    facts->version = facts->vm_version = read_version(dump);
    long release = strtol(facts->version + (string_starts_with(facts->version, "1.") ? 2 : 0), NULL, 10);
    facts->release = release > 0 && release < 1000 ? (int)release : 0;
    facts->product = "Java VM";
    facts->build = facts->library = facts->cpu = facts->collector = "unknown";
    facts->frees_memory = true;
    facts->has_modules = dump_find_class(dump, "java.lang.Module");
    struct dumped_class *virtual = dump_find_class(dump, "java.lang.VirtualThread");
    facts->has_virtual_threads = virtual;
    /* JEP 491 gave them a state for being blocked on a monitor. */
    facts->monitors_pin_carriers = virtual && !objects_find_field(&dump->objects, &virtual->klass, "BLOCKED");
}

struct error *heap_dump_open(const uint8_t *bytes, size_t size, uint64_t most_objects, struct jvm_facts *facts,
                             struct heap_dump **out) {
    *out = NULL;
    TRY(check_header(facts->name, bytes, size));
    struct heap_dump *dump = memory_allocate(1, sizeof *dump);
    *dump = (struct heap_dump){.facts = facts,
                               .memory = shared_arena_new(NULL),
                               .bytes = bytes,
                               .end = bytes + size,
                               .id_size = get_u32(bytes + ID_SIZE_AT)};
    dump->arena = &dump->memory->arena;
    struct error *error = dump_scan(dump, bytes + HEADER_BYTES, most_objects);
    if (!error)
        error = dump_read_classes(dump);
    if (error) {
        heap_dump_close(dump);
        return error;
    }
    dump_find_sizes(dump);
    dump_prepare_objects(dump);
    read_facts(dump);
    if (dump->id_shift)
        warn_remark(facts->warnings, "the ids in %s are no addresses, so each is shown multiplied by 8", facts->name);
    *out = dump;
    return NULL;
}

void heap_dump_close(struct heap_dump *dump) {
    if (!dump)
        return;
    VECTOR_EACH (class, &dump->classes)
        VECTOR_FREE(&(*class)->held);
    MAP_EACH (entry, &dump->classes_by_loader)
        VECTOR_FREE((word_list *)entry->value);
    MAP_EACH (entry, &dump->held_by_thread)
        VECTOR_FREE((held_list *)entry->value);
    struct map *maps[] = {&dump->string_by_id,      &dump->name_by_class,    &dump->class_by_serial, &dump->frame_by_id,
                          &dump->trace_by_serial,   &dump->closest_by_class, &dump->class_by_id,     &dump->text_by_id,
                          &dump->classes_by_loader, &dump->held_by_thread};
    for (size_t i = 0; i < COUNT_OF(maps); i++)
        map_free(maps[i]);
    interner_free(&dump->class_by_name);
    VECTOR_FREE(&dump->chunks);
    VECTOR_FREE(&dump->class_records);
    VECTOR_FREE(&dump->root_records);
    VECTOR_FREE(&dump->classes);
    marks_close(&dump->starts);
    free(dump->entries);
    thread_dump_free(&dump->threads);
    shared_arena_release(&dump->memory);
    free(dump);
}
