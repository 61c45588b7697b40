#include "target/module.h"

#include "base/cstring.h"
#include "base/map.h"
#include "target/backend.h"
#include "target/module_layout.h"
#include "target/symbols.h"

#include <elfutils/libdw.h>
#include <gelf.h>
#include <inttypes.h>

enum {
    LARGEST_IMAGE = 512 << 20,
    LARGE_SEGMENT = 64 << 20,
    ARCHIVE_IDENTITY_BYTES = 12
};

static struct module *new_module(struct target *target, const struct mapping *mapping) {
    size_t length = strlen(mapping->path);
    if (string_ends_with(mapping->path, " (deleted)"))
        length -= strlen(" (deleted)");
    /* Most modules never need their arena, so the path follows the struct. */
    struct module *module = memory_allocate(1, sizeof *module + length + 1);
    module->target = target;
    module->path = memcpy(module + 1, mapping->path, length);
    module->name = path_last_part(module->path);
    module->start = mapping->start;
    module->first_mapping_end = mapping->end;
    module->inode = mapping->inode;
    module->serial = ++target->modules_made;
    return module;
}

/* 0 unless a loader has put it there. */
static uint64_t find_loaded_end(struct module *module) {
    struct buffer scratch = {0};
    _Alignas(Elf64_Ehdr) uint8_t first_page[PAGE_BYTES];
    size_t size = sizeof first_page, count = 0;
    const uint8_t *mapped = target_span(module->target, module->start, &size, &scratch);
    const Elf64_Phdr *segments = NULL;
    if (size)
        segments = module_program_headers(memcpy(first_page, mapped, size), size, &count);
    /* Tools that patch a library's search path may move its program headers to the end of the file. */
    bool may_be_elf = size < SELFMAG || memcmp(first_page, ELFMAG, SELFMAG) == 0;
    if (!segments && may_be_elf && module_open_file(module) == MODULE_FILE_MATCHES)
        segments = module_program_headers(module->file.bytes, module->file.size, &count);
    buffer_free(&scratch);
    return layout_loaded_end(module, segments, count);
}

/* Spares the files of an application's data from being read. A library lies in several private mappings in a row. */
static bool may_start_a_library(const struct target *target, const struct mapping *mapping) {
    return !mapping->file_offset && !mapping->is_shared && mapping < VECTOR_LAST(&target->mappings) &&
           string_equals(mapping[1].path, mapping->path);
}

/* Of a file that has been mapped at a lower address too: the module that is loaded from this mapping on, or NULL. */
static struct module *find_other_load(struct target *target, struct module *earlier, const struct mapping *mapping) {
    if (!may_start_a_library(target, mapping))
        return NULL;
    /* Several segments of a small library start in its first page. */
    const struct mapping *first = target_mapping_at(target, earlier->start);
    if (first && may_start_a_library(target, first) && mapping->start < find_loaded_end(earlier))
        return NULL;
    struct module *module = new_module(target, mapping);
    if (find_loaded_end(module))
        return module;
    module_close(module);
    return NULL;
}

/* Takes the module that was at this mapping before out of the table, if it is the same file. */
static struct module *take_unchanged(struct map *by_start, const struct mapping *mapping) {
    struct module *module = map_get(by_start, mapping->start);
    if (!module || module->inode != mapping->inode || !string_starts_with(mapping->path, module->path))
        return NULL;
    module->first_mapping_end = mapping->end;
    return map_remove(by_start, mapping->start);
}

void modules_assign(struct target *target) {
    struct map by_path = {0}, before = {0};
    VECTOR_EACH (module, &target->modules)
        map_put(&before, (*module)->start, *module);
    target->modules.count = 0;
    VECTOR_EACH (mapping, &target->mappings) {
        if (mapping->path[0] != '/' && !string_equals(mapping->path, "[vdso]"))
            continue;
        uint64_t key = hash_bytes(mapping->path, strlen(mapping->path));
        struct module *earlier = map_get(&by_path, key);
        struct module *added = take_unchanged(&before, mapping);
        if (!added)
            added = earlier ? find_other_load(target, earlier, mapping) : new_module(target, mapping);
        if (added) {
            VECTOR_PUSH(&target->modules, added);
            map_put(&by_path, key, added);
        }
        mapping->module = added ? added : earlier;
    }
    MAP_EACH (gone, &before) {
        struct module *module = gone->value;
        if (!module->is_pinned) {
            module_close(module);
            continue;
        }
        module->start = module->serial; /* No file is mapped so low, so nothing that comes later is taken for it. */
        VECTOR_PUSH(&target->modules, module);
    }
    map_free(&before);
    map_free(&by_path);
}

bool module_is_loaded(struct module *module) {
    return find_loaded_end(module);
}

struct module *module_named(const struct target *target, const char *prefix) {
    struct module *found = NULL;
    VECTOR_EACH (module, &target->modules) {
        if (!string_starts_with((*module)->name, prefix))
            continue;
        /* Where nothing shows which is loaded, as when a core's file is missing, one in several pieces is likelier. */
        const struct mapping *first = target_mapping_at(target, (*module)->start);
        if (!found || (!module_is_loaded(found) && first && may_start_a_library(target, first)))
            found = *module;
    }
    return found;
}

struct module *module_at(struct target *target, uint64_t address) {
    const struct mapping *mapping = target_mapping_at(target, address);
    return mapping ? mapping->module : NULL;
}

static bool is_class_archive(const struct module *module) {
    return string_ends_with(module->name, ".jsa") || string_ends_with(module->name, ".aot");
}

/* The JVM keeps a copy of an archive's header in its C heap. That starts with a magic number, a checksum and a version.
 */
static bool archive_matches(const struct module *archive) {
    const struct target *target = archive->target;
    if (target->is_live || archive->file.size < ARCHIVE_IDENTITY_BYTES || !archive->file.bytes[0])
        return false;
    /* The largest segments are mostly Java heap, so they come last. */
    for (int wants_large = 0; wants_large <= 1; wants_large++) {
        for (uint64_t address = 0; (address = target_next_present(target, address)) != UINT64_MAX;) {
            size_t size = SIZE_MAX;
            const uint8_t *bytes = target_span(target, address, &size, NULL);
            if ((size > LARGE_SEGMENT) == wants_large &&
                memmem(bytes, size, archive->file.bytes, ARCHIVE_IDENTITY_BYTES))
                return true;
            address += size;
        }
    }
    return false;
}

/* The first page of an ELF file has the layout of the whole, and its build id if any. coredump_filter can omit it. */
static bool file_matches(const struct module *module) {
    if (is_class_archive(module))
        return archive_matches(module);
    if (target_next_present(module->target, module->start) != module->start)
        return layout_fits_file(module);
    struct buffer scratch = {0};
    size_t size = MIN_OF(module->file.size, PAGE_BYTES);
    const uint8_t *mapped = target_span(module->target, module->start, &size, &scratch);
    bool matches = size >= sizeof(Elf64_Ehdr) && memcmp(mapped, ELFMAG, SELFMAG) == 0 &&
                   memcmp(mapped, module->file.bytes, size) == 0;
    buffer_free(&scratch);
    return matches;
}

static bool try_file(struct module *module, const char *path) {
    if (!mapped_file_open(&module->file, path))
        return false;
    bool matches = file_matches(module);
    if (matches || module->file_state == MODULE_FILE_MISSING) {
        module->file_state = matches ? MODULE_FILE_MATCHES : MODULE_FILE_DIFFERS;
        module->file_path = path;
    }
    if (!matches)
        mapped_file_close(&module->file);
    return matches;
}

enum module_file module_open_file(struct module *module) {
    struct target *target = module->target;
    struct arena *arena = &module->arena;
    if (module->file_state != MODULE_FILE_UNTRIED)
        return module->file_state;
    module->file_state = MODULE_FILE_MISSING;
    if (module->path[0] != '/')
        return module->file_state;
    VECTOR_EACH (library, &target->libraries) {
        const struct mapping *stored = target_mapping_at(target, library->address);
        const struct mapping *first = target_mapping_at(target, module->start);
        if (stored && first && string_equals(stored->path, first->path)) {
            module->file = (struct mapped_file){.bytes = target->core_bytes + library->offset, .size = library->size};
            module->file_is_in_core = true;
            module->file_path = target->name;
            return module->file_state = MODULE_FILE_MATCHES;
        }
    }
    /* Each tail of the path is tried, so that the folder may be a copy of the root, of the JDK or of one library. */
    for (const char *tail = module->path; target->sysroot && tail; tail = strchr(tail + 1, '/')) {
        if (try_file(module, arena_printf(arena, "%s%s", target->sysroot, tail)))
            return module->file_state;
    }
    if (target->is_live && (try_file(module, arena_printf(arena, "/proc/%d/root%s", target->pid, module->path)) ||
                            try_file(module, arena_printf(arena, "/proc/%d/map_files/%" PRIx64 "-%" PRIx64, target->pid,
                                                          module->start, module->first_mapping_end))))
        return module->file_state;
    /* A process under chroot has its paths listed from our root. */
    try_file(module, module->path);
    return module->file_state;
}

const Elf64_Phdr *module_program_headers(const uint8_t *bytes, size_t size, size_t *count) {
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)bytes;
    *count = 0;
    if (size < sizeof *header || memcmp(bytes, ELFMAG, SELFMAG) != 0 || header->e_ident[EI_CLASS] != ELFCLASS64 ||
        header->e_phoff > size || header->e_phoff % 8 ||
        header->e_phnum > (size - header->e_phoff) / sizeof(Elf64_Phdr))
        return NULL;
    *count = header->e_phnum;
    return (const Elf64_Phdr *)(bytes + header->e_phoff);
}

void module_find_data(struct module *module, uint64_t *start, uint64_t *end) {
    *start = UINT64_MAX;
    *end = 0;
    GElf_Phdr segment;
    for (int i = 0; module_elf(module) && gelf_getphdr(module->elf, i, &segment); i++) {
        if (segment.p_type == PT_LOAD && segment.p_flags & PF_W) {
            *start = MIN_OF(*start, ALIGN_DOWN(module->bias + segment.p_vaddr, PAGE_BYTES));
            *end = MAX_OF(*end, ALIGN_UP(module->bias + segment.p_vaddr + segment.p_memsz, PAGE_BYTES));
        }
    }
}

bool module_has_lost_data(struct module *module) {
    if (!target_has_lost_any(module->target))
        return false;
    uint64_t start, end;
    module_find_data(module, &start, &end);
    return end ? target_has_lost_between(module->target, start, end) : target_has_lost(module->target, module->start);
}

const uint8_t *module_constant_page(const struct mapping *mapping, uint64_t address) {
    struct module *module = mapping->module;
    uint64_t offset = mapping->file_offset + (address - mapping->start);
    if (is_class_archive(module) && module_open_file(module) == MODULE_FILE_DIFFERS)
        warn_remark(
            module->target->warnings,
            target_has_lost_any(module->target)
                ? "%s cannot be matched with the archive of shared classes that the JVM ran with: it is another, or "
                  "the core has lost its checksum"
                : "%s is not the archive of shared classes that the JVM ran with; name the right one's folder with "
                  "--sysroot DIR",
            module->file_path);
    if (module_open_file(module) != MODULE_FILE_MATCHES || offset >= module->file.size || offset % PAGE_BYTES)
        return NULL;
    /* A part of an archive that was written to is in the core, or was before the core was cut. */
    if (is_class_archive(module))
        return target_has_lost(module->target, address) ? NULL : module->file.bytes + offset;
    size_t count;
    const Elf64_Phdr *segments = module_program_headers(module->file.bytes, module->file.size, &count);
    uint64_t file_address = count && module_elf(module) ? address - module->bias : UINT64_MAX;
    for (size_t i = 0; i < count; i++) {
        if (segments[i].p_type == PT_LOAD && !(segments[i].p_flags & PF_W) &&
            file_address >= ALIGN_DOWN(segments[i].p_vaddr, PAGE_BYTES) &&
            file_address < segments[i].p_vaddr + segments[i].p_filesz)
            return module->file.bytes + offset;
    }
    return NULL;
}

uint64_t module_bias(uint64_t start, const Elf64_Phdr *segments, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (segments[i].p_type == PT_LOAD)
            return start - ALIGN_DOWN(segments[i].p_vaddr, PAGE_BYTES);
    }
    return start;
}

/* Puts the loaded segments back at their file offsets. Parts that cannot be read stay zero. */
static Elf *rebuild_from_memory(struct module *module) {
    _Alignas(Elf64_Ehdr) uint8_t first_page[PAGE_BYTES];
    target_read(module->target, module->start, first_page, sizeof first_page);
    size_t count, size = sizeof first_page;
    const Elf64_Phdr *segments = module_program_headers(first_page, sizeof first_page, &count);
    for (size_t i = 0; i < count; i++) {
        if (segments[i].p_offset > LARGEST_IMAGE || segments[i].p_filesz > LARGEST_IMAGE)
            return NULL;
        size = MAX_OF(size, segments[i].p_offset + segments[i].p_filesz);
    }
    if (!count)
        return NULL;
    module->bias = module_bias(module->start, segments, count);
    uint8_t *image = module->image = memory_allocate(size, 1);
    struct buffer scratch = {0};
    for (const Elf64_Phdr *segment = segments; segment < segments + count; segment++) {
        for (size_t done = 0; segment->p_type == PT_LOAD && done < segment->p_filesz;) {
            size_t part = segment->p_filesz - done;
            const uint8_t *bytes = target_span(module->target, module->bias + segment->p_vaddr + done, &part, &scratch);
            if (part)
                memcpy(image + segment->p_offset + done, bytes, part);
            done += part ? part : PAGE_BYTES;
        }
    }
    buffer_free(&scratch);
    Elf64_Ehdr *header = module->image;
    header->e_shoff = header->e_shnum = header->e_shstrndx = 0; /* Section headers are not loaded. */
    return elf_memory(module->image, size);
}

Elf *module_elf(struct module *module) {
    if (module->elf_was_tried)
        return module->elf;
    module->elf_was_tried = true;
    elf_version(EV_CURRENT);
    uint64_t faults = module->target->fault_count;
    if (module_open_file(module) == MODULE_FILE_MATCHES) {
        size_t count;
        const Elf64_Phdr *segments = module_program_headers(module->file.bytes, module->file.size, &count);
        module->bias = module_bias(module->start, segments, count);
        module->elf = count ? elf_memory((char *)module->file.bytes, module->file.size) : NULL;
    } else {
        module->elf = rebuild_from_memory(module);
    }
    module->target->fault_count = faults;
    return module->elf;
}

void module_close(struct module *module) {
    symbols_free(module->symbols);
    if (module->cfi)
        dwarf_cfi_end(module->cfi);
    elf_end(module->elf);
    free(module->image);
    if (!module->file_is_in_core)
        mapped_file_close(&module->file);
    arena_free(&module->arena);
    free(module);
}
