/*
 * What goes where in a capture. Private to this folder. All of it belongs to the struct capture, and lives until
 * capture_close().
 */
#pragma once

#include "base/cstring.h"
#include "base/map.h"
#include "target/capture.h"
#include "target/capture/fingerprint.h"

#include <time.h>

enum {
    PAGES_PER_PIECE = 2048
};

/* A file or a piece of shared memory. It is stored once, however often it is mapped. */
struct backing {
    uint64_t device, inode;
    int descriptor; /* -1 if it cannot be opened. */
    uint64_t size;
    struct timespec modified;
    bool is_elf;
    uint64_t offset, room; /* Its place in the capture. */

    uint64_t first_address, mapped_size; /* These and the rest are renewed by each plan. */
    bool is_planned, is_heap;
};

struct segment {
    struct mapping mapping; /* First, to sort by its start. */
    uint64_t device, inode;
    /* These three are known only in the pause. */
    uint64_t private_bytes;   /* What the kernel counts as the process's own, in memory or in swap. */
    uint64_t borrowed_bytes;  /* What it counts as mapped by others too. The page of zeros is in neither count. */
    bool is_filled_on_demand; /* By a handler of userfaultfd, which may be paused too. */

    bool is_stored;
    struct backing *backing;
    uint64_t offset; /* In the capture; 0 if the bytes are left out. */
    bool has_own_room;
    uint64_t found_bytes; /* Of the private pages that the copy in the pause has met. */
};

typedef VECTOR(struct segment) segment_list;

enum piece_source {
    FROM_TOUCHED_MEMORY,  /* The other pages are zeros. */
    FROM_RESIDENT_MEMORY, /* The other pages are gaps. */
    FROM_MEMORY,
    FROM_FILE
};

/* Up to PAGES_PER_PIECE whole pages to copy. */
struct piece {
    enum piece_source source;
    int descriptor;
    uint64_t position; /* An address, or an offset in the source file. */
    uint64_t size;
    uint64_t offset;
    struct segment *segment;    /* With FROM_TOUCHED_MEMORY. */
    enum gap_reason gap_reason; /* With FROM_RESIDENT_MEMORY. */
};

typedef VECTOR(struct capture_gap) gap_list;

typedef VECTOR(struct piece) piece_list;

enum page_state {
    PAGE_IS_HOLE,
    PAGE_IS_STALE, /* Written before the pause, and not confirmed in it. */
    PAGE_IS_FINAL
};

struct capture {
    struct target *target;
    int descriptor;
    int pagemap; /* -1 if the kernel has none that can be trusted. */
    bool is_paused, omits_surroundings;
    struct heap_finder finder;
    struct arena arena;

    segment_list segments;
    VECTOR(struct backing *) backings;
    struct map backing_by_identity;
    size_t open_backings;
    piece_list changing, constant; /* Only the first need the pause. */
    uint64_t header_room, size;
    gap_list gaps; /* By their offsets in the file, in any order. */
    struct capture_heap heap;
    bool knows_heap;
    uint64_t fetched_bytes; /* Of deleted files, through their mappings. */

    /* These cover the file as it was before the pause. */
    uint64_t early_size;
    uint8_t *page_states;
    const uint8_t *early_bytes; /* May be NULL. */
    fingerprint *fingerprints;  /* Of each stale page, if they will not stay in the page cache. */
    struct fingerprint_key key;
};

static inline uint64_t segment_size(const struct segment *segment) {
    return segment->mapping.end - segment->mapping.start;
}

static inline bool mapping_is_deleted(const struct mapping *mapping) {
    return string_ends_with(mapping->path, " (deleted)");
}

/* Adds a piece of any size, as several. */
void pieces_add(piece_list *list, struct piece whole);
/* For the part of a segment between two addresses. */
struct piece piece_of_memory(struct segment *segment, enum piece_source source, uint64_t start, uint64_t end);

/* Lays out the present mappings. What an earlier plan placed keeps its place if it still fits. */
struct error *capture_plan(struct capture *capture);

/* For a segment that has its own room, and no open backing. */
void capture_plan_from_memory(struct capture *capture, struct segment *segment);
bool capture_is_in_heap(struct capture *capture, const struct mapping *mapping);
/* Replans the mappings in which the copy in the pause found fewer pages than the kernel counts. */
void capture_plan_overlooked(struct capture *capture, piece_list *out);

/* Fills the empty list of segments with what the kernel tells of each mapping. */
struct error *capture_read_mappings(struct capture *capture);
/* Fails if the process has been killed, after which the kernel may take its pages away at any moment. */
struct error *capture_check_alive(const struct capture *capture);

enum page_use {
    PAGE_UNKNOWN,
    PAGE_ABSENT, /* Neither mapped nor in swap. */
    PAGE_GUARD,  /* The process itself cannot read it. */
    PAGE_OF_FILE,
    PAGE_BORROWED, /* No file's, but others map it too: the page of zeros, or one from before a fork. */
    PAGE_PRIVATE
};

/* At most PAGES_PER_PIECE. Safe from any thread. */
void capture_read_page_uses(const struct capture *capture, uint64_t address, size_t count, uint8_t *uses);

/* The backing of a segment, opened if that is possible. */
struct backing *backing_find(struct capture *capture, const struct segment *segment);
/* Renews the size and time of an open backing. Returns whether they have changed. */
bool backing_refresh(struct backing *backing);
/* Whether its pages are only a cache, so that reading them takes no memory for good. */
bool backing_is_on_disk(struct capture *capture, const struct backing *backing);

void capture_add_gap(gap_list *gaps, uint64_t start, uint64_t end, enum gap_reason reason);
/* Of the stored segments, by address and sorted. */
void capture_locate_gaps(struct capture *capture, gap_list *out);
/* Whether bytes that the process could read are missing between two offsets. Follows capture_locate_gaps(). */
bool capture_has_lost(const struct capture *capture, uint64_t start, uint64_t end);

/* Copies on all cores, and gives the pages that it stores the state `result`. A final copy notes its gaps. */
struct error *capture_copy(struct capture *capture, const piece_list *pieces, enum page_state result,
                           const char *label);
struct error *capture_erase_stale_pages(struct capture *capture);
/* On failure errno tells why. */
bool capture_store(const struct capture *capture, const void *bytes, size_t size, uint64_t offset);
/* From errno. */
struct error *capture_write_error(void);

struct error *capture_ended_error(const struct capture *capture);

/* The notes that only a process that is still there can give. */
void capture_add_process_notes(const struct capture *capture, struct buffer *notes);
/* Those of target/facts.h. They are read just after the pause, which they would lengthen. */
void capture_add_facts(const struct capture *capture, struct buffer *notes);
/* Adds the other notes, and writes them with the ELF headers. */
struct error *capture_write_headers(struct capture *capture, const struct buffer *process_notes);
