#include "target/residency/allocators.h"

#include "base/loop_guard.h"
#include "target/module.h"

/* glibc's layouts on 64-bit CPUs. */
enum {
    /* A chunk. */
    CHUNK_SIZE = 8,
    CHUNK_FORWARD = 16,
    CHUNK_FLAGS = 7,
    CHUNK_FOLLOWS_USED = 1,
    CHUNK_IS_MAPPED = 2,
    SMALLEST_CHUNK = 32,
    CHUNK_HEADER = 16,

    /* An arena, from its pointer to the top chunk. Each bin is two pointers, to itself while it is empty. */
    FAST_BINS = 10,
    BINS = 127,
    BIN_BYTES = 16,
    FIRST_BIN = 16,
    LAST_BIN = FIRST_BIN + (BINS - 1) * BIN_BYTES, /* It is never used. */
    NEXT_ARENA = LAST_BIN + BIN_BYTES + 16,
    ARENA_END = NEXT_ARENA + 40,
    ARENA_FLAGS = 4, /* From its start. */
    ARENA_IS_SCATTERED = 2,

    /* The header of each piece of an arena but the main one. */
    PIECE_ARENA = 0,
    PIECE_PREVIOUS = 8,
    PIECE_SIZE = 16,
    PIECE_LARGEST_SIZE = 24,

    MOST_ARENAS = 1 << 16
};

/* Where an arena has that pointer: from 2.27, before that, and from 2.43, which has no fast bins. */
static const uint64_t TOP_OFFSETS[] = {96, 88, 8};
/* Pieces are aligned to their largest size: the usual one, or four huge pages. */
static const uint64_t PIECE_ALIGNMENTS[] = {64 << 20, 8 << 20, UINT64_C(4) << 30};

const char *allocator_other_than_glibc(struct target *target) {
    static const struct {
        const char *library, *name;
    } known[] = {{"libjemalloc", "jemalloc"}, {"libtcmalloc", "tcmalloc"},          {"libmimalloc", "mimalloc"},
                 {"libsnmalloc", "snmalloc"}, {"libtbbmalloc_proxy", "TBB malloc"}, {"ld-musl-", "musl's malloc"}};
    for (size_t i = 0; i < COUNT_OF(known); i++) {
        if (module_named(target, known[i].library))
            return known[i].name;
    }
    return NULL;
}

static bool is_empty_bin(struct target *target, uint64_t bin) {
    return target_word(target, bin) == bin - CHUNK_FORWARD && target_word(target, bin + 8) == bin - CHUNK_FORWARD;
}

/* The arenas form a ring. 0 if these are none. */
static size_t count_ring(struct target *target, uint64_t first, uint64_t top_offset) {
    uint64_t arena = first;
    for (size_t count = 1; count <= MOST_ARENAS && is_empty_bin(target, arena + top_offset + LAST_BIN); count++) {
        arena = target_word(target, arena + top_offset + NEXT_ARENA);
        if (arena == first)
            return count;
    }
    return 0;
}

static size_t find_main_arena(struct target *target, uint64_t *arena, uint64_t *top_offset) {
    struct module *libc = module_named(target, "libc.so.");
    libc = libc ? libc : module_named(target, "libc-2.");
    uint64_t start = 0, end = 0;
    if (libc)
        module_find_data(libc, &start, &end);
    for (uint64_t bin = start; bin < end && bin - start < 1 << 20; bin += 8) {
        for (size_t i = 0; i < COUNT_OF(TOP_OFFSETS) && is_empty_bin(target, bin); i++) {
            *top_offset = TOP_OFFSETS[i];
            *arena = bin - LAST_BIN - *top_offset;
            size_t count = count_ring(target, *arena, *top_offset);
            if (count)
                return count;
        }
    }
    return 0;
}

static uint64_t chunk_end(struct target *target, uint64_t chunk) {
    return chunk + (target_word(target, chunk + CHUNK_SIZE) & ~(uint64_t)CHUNK_FLAGS);
}

/* It grows by brk, and ends with its top chunk. Once brk has failed, nothing lists its other parts. */
static void add_main_memory(struct target *target, uint64_t arena, uint64_t top_slot, struct glibc_arenas *out) {
    uint64_t top = target_word(target, top_slot), end = chunk_end(target, top);
    /* From 2.23 a count of threads comes before the arena's size. */
    uint64_t size = target_word(target, top_slot + NEXT_ARENA + 16);
    size = size >= 128 << 10 ? size : target_word(target, top_slot + NEXT_ARENA + 24);
    bool is_scattered = target_number(target, arena + ARENA_FLAGS, 4) & ARENA_IS_SCATTERED;
    uint64_t start = is_scattered || size > end ? top : end - size;
    ranges_add(&out->memory, start, end);
    VECTOR_PUSH(&out->runs, {ALIGN_UP(start, CHUNK_HEADER), end});
}

static void add_pieces(struct target *target, uint64_t arena, uint64_t top_slot, struct glibc_arenas *out) {
    uint64_t top = target_word(target, top_slot), header = arena % PAGE_BYTES; /* The arena follows the first. */
    size_t i = 0;
    while (i + 1 < COUNT_OF(PIECE_ALIGNMENTS) &&
           target_word(target, ALIGN_DOWN(top, PIECE_ALIGNMENTS[i]) + PIECE_ARENA) != arena)
        i++;
    struct loop_guard guard = {0};
    for (uint64_t piece = ALIGN_DOWN(top, PIECE_ALIGNMENTS[i]);
         loop_guard_admits(&guard, piece) && target_word(target, piece + PIECE_ARENA) == arena;
         piece = target_word(target, piece + PIECE_PREVIOUS)) {
        uint64_t end = piece + MIN_OF(target_word(target, piece + PIECE_LARGEST_SIZE), PIECE_ALIGNMENTS[i]);
        ranges_add(&out->memory, piece, end);
        uint64_t used_end = piece + target_word(target, piece + PIECE_SIZE);
        ranges_add(&out->free, used_end, end);
        uint64_t first = piece + header == arena ? top_slot + ARENA_END : piece + header;
        VECTOR_PUSH(&out->runs, {ALIGN_UP(first, CHUNK_HEADER), MIN_OF(used_end, end)});
    }
}

/* False for what is no chunk, as when a thread was stopped while it changed the list. */
static bool add_free_chunk(struct target *target, uint64_t chunk, struct glibc_arenas *out) {
    const struct range *memory = chunk % CHUNK_HEADER ? NULL : ranges_find(&out->memory, chunk);
    uint64_t end = memory ? chunk_end(target, chunk) : 0;
    bool is_sound = memory && end > chunk && end <= memory->end;
    if (is_sound)
        ranges_add(&out->free, chunk, end);
    return is_sound;
}

static void add_free_list(struct target *target, uint64_t chunk, struct glibc_arenas *out) {
    for (struct loop_guard guard = {0}; loop_guard_admits(&guard, chunk) && add_free_chunk(target, chunk, out);) {
        uint64_t link = target_word(target, chunk + CHUNK_FORWARD);
        /* From 2.32 the links of fast bins are mixed with their own address. */
        chunk = !link || ranges_find(&out->memory, link) ? link : link ^ (chunk + CHUNK_FORWARD) >> 12;
    }
}

static void add_free_chunks(struct target *target, uint64_t top_slot, bool has_fast_bins, struct glibc_arenas *out) {
    add_free_chunk(target, target_word(target, top_slot), out);
    for (uint64_t i = 1; has_fast_bins && i <= FAST_BINS; i++)
        add_free_list(target, target_word(target, top_slot - 8 * i), out);
    for (uint64_t bin = top_slot + FIRST_BIN; bin < top_slot + LAST_BIN; bin += BIN_BYTES) {
        struct loop_guard guard = {0};
        for (uint64_t chunk = target_word(target, bin);
             chunk != bin - CHUNK_FORWARD && loop_guard_admits(&guard, chunk) && add_free_chunk(target, chunk, out);)
            chunk = target_word(target, chunk + CHUNK_FORWARD);
    }
}

void glibc_find_arenas(struct target *target, struct glibc_arenas *out) {
    uint64_t arena = 0, top_offset = 0;
    out->count = find_main_arena(target, &arena, &top_offset);
    for (size_t i = 0; i < out->count; i++, arena = target_word(target, arena + top_offset + NEXT_ARENA)) {
        if (i)
            add_pieces(target, arena, arena + top_offset, out);
        else
            add_main_memory(target, arena, arena + top_offset, out);
    }
    ranges_make_set(&out->memory);
    for (size_t i = 0; i < out->count; i++, arena = target_word(target, arena + top_offset + NEXT_ARENA))
        add_free_chunks(target, arena + top_offset, top_offset > 8 * FAST_BINS, out);
}

/* From 2.43 the size leaves out the length of one header. */
static uint64_t mapped_block_end(struct target *target, uint64_t page) {
    uint64_t size = target_word(target, page + CHUNK_SIZE) ^ CHUNK_IS_MAPPED;
    size += size % PAGE_BYTES ? CHUNK_HEADER : 0;
    if (!size || size % PAGE_BYTES || page + size < page || target_word(target, page))
        return 0;
    char last;
    return target_read(target, page + size - 1, &last, 1) && !target_mapping_at(target, page + size - 1) ? page + size
                                                                                                         : 0;
}

/* 0 for what is no chunk. */
static uint64_t next_chunk(struct target *target, uint64_t chunk) {
    if (target_word(target, chunk + CHUNK_SIZE) & CHUNK_IS_MAPPED)
        return chunk % PAGE_BYTES ? 0 : mapped_block_end(target, chunk);
    uint64_t end = chunk_end(target, chunk);
    return end >= chunk + SMALLEST_CHUNK && end % CHUNK_HEADER == 0 ? end : 0;
}

uint64_t glibc_block_size(struct target *target, uint64_t address) {
    uint64_t faults = target->fault_count, chunk = address - CHUNK_HEADER;
    uint64_t end = address % CHUNK_HEADER ? 0 : next_chunk(target, chunk);
    bool is_used = end && (target_word(target, chunk + CHUNK_SIZE) & CHUNK_IS_MAPPED ||
                           target_word(target, end + CHUNK_SIZE) & CHUNK_FOLLOWS_USED);
    target->fault_count = faults;
    return is_used ? end - address : 0;
}

void glibc_visit_blocks(struct target *target, struct range run,
                        void (*visit)(void *context, uint64_t start, uint64_t size), void *context) {
    uint64_t faults = target->fault_count;
    for (uint64_t chunk = run.start, end; chunk < run.end && (end = next_chunk(target, chunk)) && end <= run.end;
         chunk = end)
        visit(context, chunk + CHUNK_HEADER, end - chunk - CHUNK_HEADER);
    target->fault_count = faults;
}

void glibc_find_mapped_blocks(struct target *target, const range_list *pages, range_list *out) {
    uint64_t page = 0;
    VECTOR_EACH (range, pages) {
        for (page = MAX_OF(page, ALIGN_UP(range->start, PAGE_BYTES)); page < range->end;) {
            uint64_t end = mapped_block_end(target, page);
            ranges_add(out, page, end);
            page = end ? end : page + PAGE_BYTES;
        }
    }
}
