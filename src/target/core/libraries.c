/*
 * Finding a core's libraries without the note that lists them. gcore writes that note last, so any cut takes it, and
 * the kernel leaves it out when there are very many mappings. The dynamic linker has a record of each library, which
 * starts with its bias, its path and its dynamic section. The first page of the library tells two of the three.
 */
#include "base/map.h"
#include "base/words.h"
#include "target/core/core.h"
#include "target/module.h"

#include <limits.h>

enum {
    /* The records are in the C library's heap, or in the linker's own data. */
    LARGEST_SEARCHED_SEGMENT = 256 << 20,
    LARGEST_LIBRARY = 1 << 30
};

struct library {
    uint64_t bias;
    const Elf64_Phdr *segments;
    size_t segment_count;
};

static void note_library(struct target *target, const struct core_segment *segment, struct map *by_dynamic) {
    struct library library = {0};
    if (segment->end - segment->start < PAGE_BYTES || memcmp(segment->bytes, ELFMAG, SELFMAG) != 0)
        return;
    const uint8_t *page = arena_copy(&target->arena, segment->bytes, PAGE_BYTES);
    library.segments = module_program_headers(page, PAGE_BYTES, &library.segment_count);
    library.bias = module_bias(segment->start, library.segments, library.segment_count);
    for (size_t i = 0; i < library.segment_count; i++) {
        if (library.segments[i].p_type == PT_DYNAMIC)
            map_put(by_dynamic, library.bias + library.segments[i].p_vaddr,
                    arena_copy(&target->arena, &library, sizeof library));
    }
}

static void add_mappings(struct target *target, const struct library *library, const char *path) {
    for (const Elf64_Phdr *each = library->segments; each < library->segments + library->segment_count; each++) {
        uint64_t start = library->bias + each->p_vaddr;
        if (each->p_type == PT_LOAD && each->p_filesz)
            VECTOR_PUSH(&target->mappings, {.start = ALIGN_DOWN(start, PAGE_BYTES),
                                            .end = ALIGN_UP(start + each->p_filesz, PAGE_BYTES),
                                            .file_offset = ALIGN_DOWN(each->p_offset, PAGE_BYTES),
                                            .path = path});
    }
}

struct linker_record {
    uint64_t bias, path, dynamic;
};

/* Of a library whose first page is lost, so that nothing else shows where it lay. */
static void add_lost_library(struct target *target, const struct linker_record *record, struct map *known) {
    const char *path = target_string(target, record->path, PATH_MAX, &target->arena);
    if (!path || *path != '/' || map_get(known, record->bias))
        return;
    map_put(known, record->bias, target);
    VECTOR_PUSH(&target->mappings, {.start = record->bias,
                                    .end = ALIGN_UP(record->dynamic, PAGE_BYTES),
                                    .path = path,
                                    .dynamic_section = record->dynamic});
}

static void search(struct target *target, const struct core_segment *segment, struct map *by_dynamic,
                   struct map *lost) {
    struct linker_record record;
    for (uint64_t at = 0; at + sizeof record <= segment->end - segment->start; at += 8) {
        memcpy(&record, segment->bytes + at, sizeof record);
        if (record.bias % PAGE_BYTES || record.dynamic <= record.bias || record.dynamic - record.bias > LARGEST_LIBRARY)
            continue;
        const struct library *library = map_get(by_dynamic, record.dynamic);
        if (!library && target_has_lost(target, record.bias))
            add_lost_library(target, &record, lost);
        if (!library || library->bias != record.bias)
            continue;
        const char *path = target_string(target, record.path, PATH_MAX, &target->arena);
        if (path && *path == '/') { /* The program itself has none. */
            add_mappings(target, library, path);
            map_remove(by_dynamic, record.dynamic);
        }
    }
}

void core_find_libraries(struct target *target, const struct core *core) {
    struct map by_dynamic = {0}, lost = {0};
    VECTOR_EACH (segment, &core->segments)
        note_library(target, segment, &by_dynamic);
    VECTOR_EACH (segment, &core->segments) {
        if (segment->end - segment->start <= LARGEST_SEARCHED_SEGMENT)
            search(target, segment, &by_dynamic, &lost);
    }
    map_free(&by_dynamic);
    map_free(&lost);
    target->fault_count = 0;
    VECTOR_SORT(&target->mappings, words_compare_first);
}
