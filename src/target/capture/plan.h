/* What goes where in a capture. Private to this folder. */
#pragma once

#include "base/map.h"
#include "target/capture.h"
#include "target/capture/fingerprint.h"

enum {
    PAGES_PER_PIECE = 2048
};

/* A file or a piece of shared memory. It is stored once, however often it is mapped. */
struct backing {
    uint64_t device, inode;
    int descriptor; /* -1 if it cannot be opened. */
    uint64_t size;
    bool is_elf;
    uint64_t offset, room; /* Its place in the capture. */

    uint64_t first_address, mapped_size; /* These two are renewed by each plan. */
    bool is_planned;
};

struct segment {
    struct mapping mapping; /* First, to sort by its start. */
    struct backing *backing;
    uint64_t offset; /* In the capture; 0 if the bytes are left out. */
    bool has_own_room;
};

typedef VECTOR(struct segment) segment_list;

enum piece_source {
    FROM_TOUCHED_MEMORY,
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
};

typedef VECTOR(struct piece) piece_list;

enum page_state {
    PAGE_IS_HOLE,
    PAGE_IS_STALE, /* Written before the pause, and not confirmed in it. */
    PAGE_IS_FINAL
};

struct capture {
    struct target *target;
    int descriptor;
    int pagemap; /* -1 if the kernel has none. */
    struct arena arena;

    segment_list segments;
    VECTOR(struct backing *) backings;
    struct map backing_by_identity;
    size_t open_backings;
    piece_list changing, constant; /* Only the first need the pause. */
    uint64_t header_room, size;
    uint64_t unopened_shared_bytes;

    /* These cover the file as it was before the pause. */
    uint64_t early_size;
    uint8_t *page_states;
    const uint8_t *early_bytes; /* May be NULL. */
    fingerprint *fingerprints;  /* Of each stale page, if they will not stay in the page cache. */
    struct fingerprint_key key;
};

/* Lays out the present mappings. What an earlier plan placed keeps its place if it still fits. */
struct error *capture_plan(struct capture *capture);

/* The backing of a mapping, opened if that is possible. */
struct backing *backing_find(struct capture *capture, const struct mapping *mapping, uint64_t device, uint64_t inode);

enum page_use {
    PAGE_UNTOUCHED,
    PAGE_OF_FILE,
    PAGE_PRIVATE
};

/* At most PAGES_PER_PIECE. Where the kernel does not tell, all count as private. Safe from any thread. */
void capture_read_page_uses(const struct capture *capture, uint64_t address, size_t count, uint8_t *uses);

/* Copies on all cores, and gives the pages that it stores the state `result`. */
struct error *capture_copy(struct capture *capture, const piece_list *pieces, enum page_state result,
                           const char *label);
struct error *capture_erase_stale_pages(struct capture *capture);
/* On failure errno tells why. */
bool capture_store(const struct capture *capture, const void *bytes, size_t size, uint64_t offset);
/* From errno. */
struct error *capture_write_error(void);

/* The notes that only a process that is still there can give. */
void capture_add_process_notes(const struct capture *capture, struct buffer *notes);
/* Adds the other notes, and writes them with the ELF headers. */
struct error *capture_write_headers(struct capture *capture, struct buffer *notes);
