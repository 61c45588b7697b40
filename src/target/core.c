/* The memory of an ELF core. It is mapped, and what the kernel left out is taken from the files that held it. */
#include "base/words.h"
#include "target/backend.h"
#include "target/mapped_file.h"
#include "target/module.h"

#include <elf.h>
#include <errno.h>

struct segment {
    uint64_t start, end; /* Only what the file really holds. */
    const uint8_t *bytes;
};

struct core {
    struct mapped_file file;
    VECTOR(struct segment) segments;
};

static const uint8_t *span(const struct target *target, uint64_t address, size_t *size, UNUSED struct buffer *scratch) {
    const struct core *core = target->state;
    const struct segment *segment = VECTOR_FLOOR(&core->segments, address);
    if (!segment || address >= segment->end) {
        *size = 0;
        return NULL;
    }
    *size = MIN_OF(*size, segment->end - address);
    return segment->bytes + (address - segment->start);
}

uint64_t core_segment_start(const struct target *target, uint64_t address) {
    const struct segment *segment = VECTOR_FLOOR(&((const struct core *)target->state)->segments, address);
    return segment ? segment->start : address;
}

static bool load_page(struct target *target, uint64_t number) {
    uint64_t address = number << PAGE_SHIFT;
    size_t size = PAGE_BYTES;
    const uint8_t *bytes = span(target, address, &size, NULL);
    if (size < PAGE_BYTES) {
        const struct mapping *mapping = target_mapping_at(target, address);
        bytes = mapping && mapping->module ? module_constant_page(mapping, address) : NULL;
    }
    if (bytes)
        target->pages[number % CACHED_PAGES] = (struct cached_page){number + 1, bytes};
    return bytes;
}

static void close_core(struct target *target) {
    struct core *core = target->state;
    mapped_file_close(&core->file);
    VECTOR_FREE(&core->segments);
}

static const struct target_backend core_backend = {load_page, span, close_core};

static uint64_t count_segments(const struct mapped_file *file, const Elf64_Ehdr *header) {
    Elf64_Shdr first_section;
    if (header->e_phnum != PN_XNUM)
        return header->e_phnum;
    if (header->e_shoff < file->size && file->size - header->e_shoff >= sizeof first_section) {
        memcpy(&first_section, file->bytes + header->e_shoff, sizeof first_section);
        return first_section.sh_info;
    }
    /* The true count stood at the end and is cut off. The table ends where the first segment's bytes begin. */
    Elf64_Phdr first = {0};
    if (header->e_phoff < file->size && file->size - header->e_phoff >= sizeof first)
        memcpy(&first, file->bytes + header->e_phoff, sizeof first);
    return first.p_offset > header->e_phoff ? (first.p_offset - header->e_phoff) / sizeof first : 0;
}

static struct error *read_segments(struct target *target, struct core *core) {
    const struct mapped_file *file = &core->file;
    Elf64_Ehdr header;
    memcpy(&header, file->bytes, sizeof header);
    target->arch = arch_for_machine(header.e_machine);
    uint64_t count = count_segments(file, &header);
    if (header.e_phoff > file->size || count > (file->size - header.e_phoff) / sizeof(Elf64_Phdr))
        return error_new(ERROR_CORRUPT, "%s ends inside its table of segments; check `ulimit -c` and free disk space",
                         target->name);

    uint64_t missing = 0;
    bool notes_are_whole = true;
    for (uint64_t i = 0; i < count; i++) {
        Elf64_Phdr segment;
        memcpy(&segment, file->bytes + header.e_phoff + i * sizeof segment, sizeof segment);
        uint64_t offset = MIN_OF(segment.p_offset, file->size);
        uint64_t present = MIN_OF(segment.p_filesz, file->size - offset);
        missing += segment.p_filesz - present;
        if (segment.p_type == PT_NOTE)
            notes_are_whole &= core_read_notes(target, file->bytes + offset, present);
        else if (segment.p_type == PT_LOAD && present && segment.p_vaddr + present > segment.p_vaddr)
            VECTOR_PUSH(&core->segments, {segment.p_vaddr, segment.p_vaddr + present, file->bytes + offset});
    }
    if (!target->mappings.count)
        return error_new(ERROR_CORRUPT, "%s %s, so the JVM in it cannot be found; %s", target->name,
                         missing ? "is cut short and has lost its list of mapped files" : "has no list of mapped files",
                         missing ? "check `ulimit -c` and free disk space"
                                 : "with very many mappings, raise the sysctl kernel.core_file_note_size_limit");
    if (missing)
        warn_partial(target->warnings, "%s is cut short by %llu bytes; check `ulimit -c` and free disk space",
                     target->name, (unsigned long long)missing);
    else if (!notes_are_whole)
        warn_partial(target->warnings, "the notes of %s are damaged; some threads may lack registers", target->name);
    return NULL;
}

/* The heap is many segments that mostly lie end to end in the file too. As one they spare its readers a search. */
static void join_segments(struct core *core) {
    size_t kept = 0;
    VECTOR_EACH (segment, &core->segments) {
        struct segment *last = kept ? &core->segments.items[kept - 1] : NULL;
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
        return error_new(ERROR_NOT_FOUND, "there is no file %s; give a process id from `jloupe ps`, or a core file",
                         path);
    case EACCES:
        return error_new(ERROR_PERMISSION, "no permission to read %s; run jloupe as its owner or with sudo", path);
    case EISDIR:
        return error_new(ERROR_FAILED, "%s is a folder; give the core file in it", path);
    case ESPIPE:
        return error_new(ERROR_FAILED, "%s is a pipe or device; save the core to a file first", path);
    case ENODATA:
        return error_new(ERROR_CORRUPT, "%s is empty; check `ulimit -c` and free disk space", path);
    default:
        return error_from_errno("cannot open %s", path);
    }
}

struct error *core_open(struct target *target, const char *path) {
    struct core *core = ARENA_NEW(&target->arena, struct core);
    target->state = core;
    target->backend = &core_backend;
    target->name = arena_copy_text(&target->arena, path, strlen(path));
    if (!mapped_file_open(&core->file, path))
        return open_error(path);
    target->core_bytes = core->file.bytes;
    target->core_size = core->file.size;
    target->time = core->file.modified;
    TRY(core_check_kind(path, core->file.bytes, core->file.size));
    TRY(read_segments(target, core));
    VECTOR_SORT(&core->segments, words_compare_first);
    join_segments(core);
    VECTOR_SORT(&target->mappings, words_compare_first);
    modules_assign(target);
    return NULL;
}
