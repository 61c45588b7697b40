/*
 * The parts of reading an ELF core. Private to src/target. What they make belongs to the target. They keep what can be
 * read of a damaged core, and warn.
 */
#pragma once

#include "target/backend.h"
#include "target/mapped_file.h"

struct core_segment {
    uint64_t start, end;
    const uint8_t *bytes; /* NULL in the list of what is lost. */
};

typedef VECTOR(struct core_segment) core_segment_list;

struct core {
    struct mapped_file file;
    core_segment_list segments, lost;              /* Sorted. No two segments overlap. */
    core_segment_list gaps;                        /* What a capture says that it lacks. Sorted, and none overlap. */
    uint64_t unreadable_bytes, not_resident_bytes; /* In the gaps. */
    uint64_t missing_bytes;
    size_t unsound_segments;
    bool has_lost_notes, has_damaged_notes, has_lost_headers;
    bool is_broken_copy; /* It ends in zeros, or its compressed stream fails: the original may be whole. */
    bool has_late_notes; /* As gcore writes them, which no limit on cores holds back. */
};

/* Fills in the rest of the struct from the first `size` bytes of its file, and reads the notes. */
void core_read_segments(struct target *target, struct core *core, size_t size);
/* Adds the mappings of libraries from the dynamic linker's records, for a core whose notes do not list them. */
void core_find_libraries(struct target *target, const struct core *core);
/* What to do about a core that ends early. */
const char *core_remedy(const struct core *core);
/* Takes the body of a capture's note of gaps. Returns false if it is damaged. */
bool core_read_gaps(struct target *target, const uint8_t *note, size_t size);
/* Makes the result partial if the address lies in a gap. */
void core_warn_if_in_gap(struct target *target, uint64_t address);
void core_warn_of_gaps(struct target *target, const struct core *core);
/* Says what is missing, if anything is. */
void core_warn_of_losses(struct target *target, const struct core *core);
