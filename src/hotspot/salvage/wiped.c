/* Noticing that zeros were written over the data of libjvm in a core. */
#include "hotspot/salvage/private.h"

#include <gelf.h>

enum {
    /* A few variables can all be set to zero in the course of a run. */
    FEWEST_TELLING_BYTES = 64
};

static size_t count_set_bytes(const uint8_t *bytes, size_t size, size_t enough) {
    size_t count = 0;
    for (size_t i = 0; i < size && count < enough; i++)
        count += bytes[i] != 0;
    return count;
}

static bool has_wiped_page(struct module *libjvm, const GElf_Phdr *segment) {
    for (uint64_t at = -segment->p_vaddr % PAGE_BYTES; at < segment->p_filesz; at += PAGE_BYTES) {
        size_t size = PAGE_BYTES;
        const uint8_t *page = target_span(libjvm->target, libjvm->bias + segment->p_vaddr + at, &size, NULL);
        if (size == PAGE_BYTES && !count_set_bytes(page, size, 1) &&
            count_set_bytes(libjvm->file.bytes + segment->p_offset + at, MIN_OF(size, segment->p_filesz - at),
                            FEWEST_TELLING_BYTES) == FEWEST_TELLING_BYTES)
            return true;
    }
    return false;
}

bool salvage_is_wiped(struct module *libjvm) {
    if (libjvm->target->is_live || module_open_file(libjvm) != MODULE_FILE_MATCHES)
        return false;
    GElf_Phdr segment;
    for (int i = 0; module_elf(libjvm) && gelf_getphdr(libjvm->elf, i, &segment); i++) {
        if (segment.p_type == PT_LOAD && segment.p_flags & PF_W && salvage_is_in_file(libjvm, &segment) &&
            has_wiped_page(libjvm, &segment))
            return true;
    }
    return false;
}
