/* The memory of an ELF core. It is mapped, and what the kernel left out is taken from the files that held it. */
#include "target/core/core.h"

#include "base/cstring.h"
#include "base/words.h"
#include "target/module.h"
#include "target/packed_file.h"

#include <elf.h>
#include <errno.h>

static const uint8_t *span(const struct target *target, uint64_t address, size_t *size, UNUSED struct buffer *scratch) {
    const struct core *core = target->state;
    const struct core_segment *segment = VECTOR_FLOOR(&core->segments, address);
    if (!segment || address >= segment->end) {
        *size = 0;
        return NULL;
    }
    *size = MIN_OF(*size, segment->end - address);
    return segment->bytes + (address - segment->start);
}

uint64_t core_segment_start(const struct target *target, uint64_t address) {
    const struct core_segment *segment = VECTOR_FLOOR(&((const struct core *)target->state)->segments, address);
    return segment ? segment->start : address;
}

bool target_has_lost_between(const struct target *target, uint64_t start, uint64_t end) {
    if (target->backend->span != span)
        return false;
    const struct core *core = target->state;
    const struct core_segment *lost = VECTOR_FLOOR(&core->lost, end - 1), *gap = VECTOR_FLOOR(&core->gaps, end - 1);
    return (lost && start < lost->end) || (gap && start < gap->end);
}

bool target_has_lost(const struct target *target, uint64_t address) {
    return target_has_lost_between(target, address, address + 1);
}

static void cut_out(core_segment_list *list, uint64_t start, uint64_t end) {
    core_segment_list rest = {0};
    VECTOR_EACH (each, list) {
        if (each->start < start)
            VECTOR_PUSH(&rest, {each->start, MIN_OF(each->end, start), each->bytes});
        uint64_t from = MAX_OF(each->start, end);
        if (from < each->end)
            VECTOR_PUSH(&rest, {from, each->end, each->bytes ? each->bytes + (from - each->start) : NULL});
    }
    VECTOR_FREE(list);
    *list = rest;
}

void target_discard(struct target *target, uint64_t start, uint64_t end) {
    if (target->backend->span != span || start >= end)
        return;
    struct core *core = target->state;
    cut_out(&core->segments, start, end);
    cut_out(&core->lost, start, end);
    VECTOR_PUSH(&core->lost, {start, end, NULL});
    VECTOR_SORT(&core->lost, words_compare_first);
    target_forget_memory(target);
}

bool target_has_lost_any(const struct target *target) {
    const struct core *core = target->state;
    return target->backend->span == span && (core->lost.count || core->gaps.count);
}

uint64_t target_next_present(const struct target *target, uint64_t address) {
    if (target->backend->span != span)
        return address;
    const struct core *core = target->state;
    const struct core_segment *segments = core->segments.items;
    size_t before = words_count_at_most(segments, core->segments.count, sizeof *segments, address);
    if (before && address < segments[before - 1].end)
        return address;
    return before < core->segments.count ? segments[before].start : UINT64_MAX;
}

void target_set_substitute_pages(struct target *target, uint64_t start, const uint8_t *bytes, size_t size) {
    target->substitute_pages = (struct substitute_pages){start, size, bytes};
    target_forget_memory(target);
}

static bool load_page(struct target *target, uint64_t number) {
    uint64_t address = number << PAGE_SHIFT;
    size_t size = PAGE_BYTES;
    const uint8_t *bytes = span(target, address, &size, NULL);
    if (size < PAGE_BYTES && address - target->substitute_pages.start < target->substitute_pages.size) {
        bytes = target->substitute_pages.bytes + (address - target->substitute_pages.start);
    } else if (size < PAGE_BYTES) {
        const struct mapping *mapping = target_mapping_at(target, address);
        /* Only an ELF file says which of its pages cannot have changed, so for others the table must be sound. */
        const struct core *core = target->state;
        bool may_use_file =
            mapping && mapping->module && (!core->unsound_segments || string_ends_with(mapping->path, ".so"));
        bytes = may_use_file ? module_constant_page(mapping, address) : NULL;
    }
    if (bytes)
        target->pages[number % CACHED_PAGES] = (struct cached_page){number + 1, bytes};
    else
        core_warn_if_in_gap(target, address);
    return bytes;
}

static void close_core(struct target *target) {
    struct core *core = target->state;
    mapped_file_close(&core->file);
    VECTOR_FREE(&core->segments);
    VECTOR_FREE(&core->lost);
    VECTOR_FREE(&core->gaps);
}

static const struct target_backend core_backend = {load_page, span, close_core};

/* The heap is many segments that mostly lie end to end in the file too. As one they spare its readers a search. */
static void join_segments(struct core *core) {
    size_t kept = 0;
    VECTOR_EACH (segment, &core->segments) {
        struct core_segment *last = kept ? &core->segments.items[kept - 1] : NULL;
        if (last && last->end == segment->start && last->bytes + (last->end - last->start) == segment->bytes)
            last->end = segment->end;
        else
            core->segments.items[kept++] = *segment;
    }
    core->segments.count = kept;
}

static struct error *open_error(const char *path) {
    switch (errno) {
    case ENOENT:
        return error_new(ERROR_NOT_FOUND, "there is no file %s; give a process id from `jloupe ps`, a core or a dump",
                         path);
    case EACCES:
        return error_new(ERROR_PERMISSION, "no permission to read %s; run jloupe as its owner or with sudo", path);
    case EISDIR:
        return error_new(ERROR_FAILED, "%s is a folder; give the core or the dump in it", path);
    case ESPIPE:
        return error_new(ERROR_FAILED, "%s is a pipe or device; save what it gives to a file first", path);
    case ENODATA:
        return error_new(ERROR_CORRUPT, "%s is empty; check free disk space, and for a core `ulimit -c`", path);
    default:
        return error_from_errno("cannot open %s", path);
    }
}

static bool lists_files(const struct target *target) {
    VECTOR_EACH (mapping, &target->mappings) {
        if (mapping->path[0] == '/')
            return true;
    }
    return false;
}

/* A library starts with its ELF header. */
static bool has_blank_library(const struct target *target) {
    VECTOR_EACH (mapping, &target->mappings) {
        size_t size = 1;
        bool is_library = string_ends_with(mapping->path, ".so") || string_equals(mapping->path, "[vdso]");
        const uint8_t *first = is_library && !mapping->file_offset ? span(target, mapping->start, &size, NULL) : NULL;
        if (first && !*first)
            return true;
    }
    return false;
}

/* A copy that was given its full size and then broke off ends in zeros. It is read anew as one that is cut there. */
static void drop_blank_end(struct target *target, struct core *core) {
    size_t size = core->file.size;
    while (size > PAGE_BYTES && !core->file.bytes[size - 1])
        size--;
    if (core->file.size - size < 2 * PAGE_BYTES)
        return;
    warn_partial(target->warnings,
                 "the last %zu bytes of %s are zeros, as when a copy breaks off, and are taken as lost",
                 core->file.size - size, target->name);
    target->mappings.count = target->threads.count = target->libraries.count = target->facts.count = 0;
    target->core_size = size;
    VECTOR_FREE(&core->segments);
    VECTOR_FREE(&core->lost);
    VECTOR_FREE(&core->gaps);
    *core = (struct core){.file = core->file, .is_broken_copy = true};
    core_read_segments(target, core, size);
}

static struct error *explain_no_files(const struct target *target, const struct core *core) {
    if (core->has_lost_headers)
        return error_new(ERROR_CORRUPT, "%s ends inside its table of segments; %s", target->name, core_remedy(core));
    if (core->missing_bytes)
        return error_new(ERROR_CORRUPT,
                         "%s is cut short and has lost its list of mapped files and their memory, so the JVM in it "
                         "cannot be found; %s",
                         target->name, core_remedy(core));
    return error_new(ERROR_CORRUPT,
                     "%s has no list of mapped files, so the JVM in it cannot be found; with very many mappings, raise "
                     "the sysctl kernel.core_file_note_size_limit",
                     target->name);
}

struct error *core_open(struct target *target, const char *path) {
    struct core *core = ARENA_NEW(&target->arena, struct core);
    target->state = core;
    target->backend = &core_backend;
    target->name = arena_copy_text(&target->arena, path, strlen(path));
    if (!mapped_file_open(&core->file, path))
        return open_error(path);
    target->time = core->file.modified;
    struct unpacking unpacking = {
        .name = target->name, .noun = "core", .warnings = target->warnings, .check_start = core_check_kind};
    TRY(packed_file_unpack(&core->file, &unpacking));
    core->is_broken_copy = unpacking.is_broken;
    target->core_bytes = core->file.bytes;
    target->core_size = core->file.size;
    TRY(core_check_kind(path, core->file.bytes, core->file.size));
    target->arch = arch_for_machine(((const Elf64_Ehdr *)core->file.bytes)->e_machine);
    core_read_segments(target, core, core->file.size);
    if (core->has_damaged_notes || has_blank_library(target))
        drop_blank_end(target, core);
    VECTOR_SORT(&target->mappings, words_compare_first);
    if (!lists_files(target))
        core_find_libraries(target, core);
    if (!lists_files(target))
        return explain_no_files(target, core);
    join_segments(core);
    modules_assign(target);
    core_warn_of_losses(target, core);
    return NULL;
}
