/* The table of segments, which may be cut short, and whose entries may overlap or lie. */
#include "base/words.h"
#include "target/core/core.h"

#include <elf.h>

enum {
    /* ZGC maps its heap three times. With no bound, a small file could stand for terabytes. */
    MOST_VIEWS_OF_FILE = 8
};

static bool copy_out(const struct mapped_file *file, uint64_t offset, void *out, size_t size) {
    bool is_inside = offset <= file->size && size <= file->size - offset;
    if (is_inside)
        memcpy(out, file->bytes + offset, size);
    return is_inside;
}

static uint64_t count_segments(const struct mapped_file *file, const Elf64_Ehdr *header) {
    Elf64_Shdr first_section;
    if (header->e_phnum != PN_XNUM)
        return header->e_phnum;
    if (header->e_shoff && copy_out(file, header->e_shoff, &first_section, sizeof first_section) &&
        first_section.sh_info >= PN_XNUM)
        return first_section.sh_info;
    /* The true count stood at the end and is cut off. The table ends where the first bytes that it describes begin. */
    uint64_t next = header->e_phoff, end = UINT64_MAX;
    for (Elf64_Phdr segment; next + sizeof segment <= end; next += sizeof segment) {
        if (!copy_out(file, next, &segment, sizeof segment))
            return UINT32_MAX;
        if (segment.p_type == PT_NULL)
            break;
        if (segment.p_filesz && segment.p_offset > next)
            end = MIN_OF(end, segment.p_offset);
    }
    return (next - header->e_phoff) / sizeof(Elf64_Phdr);
}

static bool is_sound(const Elf64_Phdr *segment) {
    return segment->p_filesz <= segment->p_memsz && segment->p_vaddr + segment->p_filesz > segment->p_vaddr &&
           segment->p_offset + segment->p_filesz > segment->p_offset && segment->p_vaddr % PAGE_BYTES == 0;
}

/* A segment that reaches into the next is taken to end there, since a wrong size spoils more than a wrong start. */
static void trim_overlaps(struct core *core) {
    size_t kept = 0;
    uint64_t room = MOST_VIEWS_OF_FILE * (uint64_t)core->file.size;
    for (size_t i = 0; i < core->segments.count; i++) {
        struct core_segment segment = core->segments.items[i];
        if (i + 1 < core->segments.count)
            segment.end = MIN_OF(segment.end, core->segments.items[i + 1].start);
        if (segment.end - segment.start > room)
            segment.end = segment.start;
        room -= segment.end - segment.start;
        core->unsound_segments += segment.end != core->segments.items[i].end;
        if (segment.end > segment.start)
            core->segments.items[kept++] = segment;
    }
    core->segments.count = kept;
}

void core_read_segments(struct target *target, struct core *core, size_t size) {
    const struct mapped_file *file = &(struct mapped_file){.bytes = core->file.bytes, .size = size};
    Elf64_Ehdr header;
    memcpy(&header, file->bytes, sizeof header);
    uint64_t count = count_segments(file, &header), note_room = file->size, described_end = file->size,
             notes_offset = 0;
    for (uint64_t i = 0; i < count; i++) {
        Elf64_Phdr segment;
        core->has_lost_headers = !copy_out(file, header.e_phoff + i * sizeof segment, &segment, sizeof segment);
        if (core->has_lost_headers)
            break;
        uint64_t offset = MIN_OF(segment.p_offset, file->size);
        uint64_t present = MIN_OF(segment.p_filesz, file->size - offset);
        if (!segment.p_filesz && segment.p_type != PT_NULL)
            continue;
        notes_offset = segment.p_type == PT_NOTE ? segment.p_offset : notes_offset;
        core->has_late_notes |= segment.p_type == PT_LOAD && segment.p_offset < notes_offset;
        if (segment.p_type == PT_NOTE && present <= note_room) {
            note_room -= present;
            core->has_lost_notes |= present < segment.p_filesz;
            core->has_damaged_notes |= !core_read_notes(target, file->bytes + offset, present);
        } else if (segment.p_type == PT_LOAD && is_sound(&segment)) {
            if (present)
                VECTOR_PUSH(&core->segments, {segment.p_vaddr, segment.p_vaddr + present, file->bytes + offset});
            if (present < segment.p_filesz)
                VECTOR_PUSH(&core->lost, {ALIGN_DOWN(segment.p_vaddr + present, PAGE_BYTES),
                                          segment.p_vaddr + segment.p_filesz, NULL});
        } else {
            /* Other types from the CPU's own range hold such things as memory tags. */
            core->unsound_segments += segment.p_type < PT_LOPROC || segment.p_type > PT_HIPROC;
            continue;
        }
        described_end = MAX_OF(described_end, segment.p_offset + segment.p_filesz);
    }
    core->missing_bytes = described_end - file->size;
    VECTOR_SORT(&core->segments, words_compare_first);
    VECTOR_SORT(&core->lost, words_compare_first);
    trim_overlaps(core);
}
