#include "target/module_layout.h"

#include "base/cstring.h"

enum {
    LARGEST_PAGE_BYTES = 64 << 10
};

static const struct mapping *own_mapping_at(const struct module *module, uint64_t address) {
    const struct mapping *mapping = target_mapping_at(module->target, address);
    return mapping && string_starts_with(mapping->path, module->path) ? mapping : NULL;
}

uint64_t layout_loaded_end(const struct module *module, const Elf64_Phdr *segments, size_t count) {
    const struct mapping *first = own_mapping_at(module, module->start);
    uint64_t bias = module_bias(module->start, segments, count), end = 0;
    bool is_in_pieces = false;
    for (const Elf64_Phdr *segment = segments; count && segment < segments + count; segment++) {
        if (segment->p_type != PT_LOAD || !segment->p_filesz)
            continue;
        uint64_t address = bias + segment->p_vaddr;
        const struct mapping *mapping = own_mapping_at(module, address);
        /* Code may have been moved onto huge pages, which belong to no file. */
        if (!mapping && !(segment->p_flags & PF_W))
            continue;
        if (!mapping || mapping->file_offset + (address - mapping->start) != segment->p_offset)
            return 0;
        is_in_pieces |= mapping != first;
        end = MAX_OF(end, address + segment->p_memsz);
    }
    return is_in_pieces ? end : 0;
}

/* The dynamic section has the places and sizes of many tables. glibc adds the bias to some of them. */
static bool has_other_dynamic_section(const struct module *module, const Elf64_Phdr *segment, uint64_t bias) {
    size_t size = MIN_OF(segment->p_filesz, module->file.size - MIN_OF(segment->p_offset, module->file.size));
    const uint8_t *loaded = target_span(module->target, bias + segment->p_vaddr, &size, NULL);
    for (size_t at = 0; at + sizeof(Elf64_Dyn) <= size; at += sizeof(Elf64_Dyn)) {
        Elf64_Dyn ours, theirs;
        memcpy(&ours, module->file.bytes + segment->p_offset + at, sizeof ours);
        memcpy(&theirs, loaded + at, sizeof theirs);
        uint64_t difference = theirs.d_un.d_val - ours.d_un.d_val;
        if (ours.d_tag != theirs.d_tag || (difference && difference != bias && ours.d_tag != DT_DEBUG))
            return true;
    }
    return false;
}

/* The largest that all mappings are aligned to. */
static uint64_t page_size_of(const struct target *target) {
    uint64_t bits = LARGEST_PAGE_BYTES;
    VECTOR_EACH (mapping, &target->mappings)
        bits |= mapping->path[0] == '/' ? mapping->start | mapping->end : 0;
    return MAX_OF(bits & -bits, PAGE_BYTES);
}

static bool ends_with_a_mapping(const struct module *module, uint64_t end, uint64_t page) {
    const struct mapping *mapping = own_mapping_at(module, end - 1);
    return mapping && mapping->end == ALIGN_UP(end, page);
}

bool layout_fits_file(const struct module *module) {
    size_t count;
    const Elf64_Phdr *segments = module_program_headers(module->file.bytes, module->file.size, &count);
    const struct mapping *first = target_mapping_at(module->target, module->start);
    if (!first || !count || module->target->is_live)
        return false;
    uint64_t bias = module_bias(module->start, segments, count), page = page_size_of(module->target);
    bool fits = true;
    for (const Elf64_Phdr *segment = segments; segment < segments + count; segment++) {
        if (segment->p_type == PT_DYNAMIC && first->dynamic_section)
            return first->dynamic_section == bias + segment->p_vaddr;
        /* A core that has lost something may be damaged here too. */
        if (segment->p_type == PT_DYNAMIC && !target_has_lost_any(module->target))
            fits &= !has_other_dynamic_section(module, segment, bias);
        if (segment->p_type == PT_LOAD && segment->p_filesz)
            fits &= ends_with_a_mapping(module, bias + segment->p_vaddr + segment->p_filesz, page);
    }
    return fits;
}
