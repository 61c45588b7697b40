#include "analysis/memory/owners.h"

const struct described_owner described_owners[OWNER_KINDS] = {
    [OWNER_NETTY_BUFFER] = {"netty_buffers", "Netty buffer", USE_NETTY},
    [OWNER_NETTY_CHUNK] = {"netty_chunks", "Netty pool chunk", USE_NETTY},
    [OWNER_DIRECT_BUFFER] = {"direct_buffers", "direct buffer", USE_DIRECT_BUFFERS},
    [OWNER_ARENA] = {"arenas", "foreign-memory arena", USE_SEGMENTS},
    [OWNER_DEFLATER] = {"deflaters", "Deflater", USE_ZLIB},
    [OWNER_INFLATER] = {"inflaters", "Inflater", USE_ZLIB},
    [OWNER_MAPPED_BUFFER] = {"mapped_buffers", "mapped buffer", USE_FILES},
    [OWNER_SEGMENT] = {"segments", "memory segment", USE_SEGMENTS},
    [OWNER_WRAPPER] = {"wrappers", "unmanaged direct buffer", USE_DIRECT_BUFFERS},
    [OWNER_HANDLE] = {"handles", "native handle", USE_HANDLES},
};

/* A segment that stands for all of memory, as the result of a native call may, says nothing of what is allocated. */
static const uint64_t LARGEST_BLOCK = UINT64_C(1) << 44;

uint64_t owner_referent(struct owner_search *search, uint64_t reference) {
    return objects_get(search->objects, reference, "java.lang.ref.Reference.referent");
}

void owner_add(struct owner_search *search, enum owner_kind kind, uint64_t object) {
    VECTOR_PUSH(&search->owners, {.object = object, .kind = kind});
}

void owner_add_written_block(struct owner_search *search, uint64_t start, uint64_t size, uint64_t written) {
    enum owner_kind kind = VECTOR_LAST(&search->owners)->kind;
    search->is_estimate[kind] |= !start || kind >= OWNER_SEGMENT;
    if (size < LARGEST_BLOCK && start + size > start)
        VECTOR_PUSH(&search->blocks[kind], {start, size, search->owners.count - 1, written});
}

void owner_add_block(struct owner_search *search, uint64_t start, uint64_t size) {
    enum owner_kind kind = VECTOR_LAST(&search->owners)->kind;
    bool is_filled_with_zeros = kind == OWNER_DIRECT_BUFFER || kind == OWNER_ARENA;
    owner_add_written_block(search, start, size, is_filled_with_zeros ? size : 0);
}

/* Of blocks that start together, the larger is the whole and the other a slice. */
static int compare_blocks(const void *a, const void *b) {
    const struct native_block *first = a, *second = b;
    if (first->start != second->start)
        return COMPARE(first->start, second->start);
    return first->size != second->size ? COMPARE(second->size, first->size) : COMPARE(first->owner, second->owner);
}

static const enum memory_area ALLOCATED_AREAS[] = {AREA_MALLOC_USED, AREA_OTHER_ALLOCATOR, AREA_UNEXPLAINED};

static uint64_t resident_part(const range_list resident[AREA_COUNT], enum owner_kind kind, struct range block) {
    if (kind == OWNER_MAPPED_BUFFER)
        return ranges_overlap(&resident[AREA_FILES], block.start, block.end);
    uint64_t bytes = 0;
    for (size_t i = 0; i < COUNT_OF(ALLOCATED_AREAS); i++)
        bytes += ranges_overlap(&resident[ALLOCATED_AREAS[i]], block.start, block.end);
    return bytes;
}

static void measure_block(struct owner_search *search, const range_list resident[AREA_COUNT], const range_list *owned,
                          struct range block, uint64_t written, struct native_owner *owner) {
    uint64_t size = block.end - block.start - ranges_overlap(owned, block.start, block.end);
    uint64_t present = resident_part(resident, owner->kind, block);
    bool is_by_content = search->account && search->account->is_by_content;
    owner->resident += is_by_content ? MAX_OF(present, MIN_OF(written, size)) : present;
    /* A mere view may be of memory that has been freed, or that is none of malloc's. */
    owner->bytes += owner->kind >= OWNER_SEGMENT && search->account ? present : size;
}

void owners_measure(struct owner_search *search, range_list resident[AREA_COUNT]) {
    range_list owned = {0};
    for (enum owner_kind kind = 0; kind < OWNER_KINDS; kind++) {
        range_list blocks = {0};
        VECTOR_SORT(&search->blocks[kind], compare_blocks);
        VECTOR_EACH (block, &search->blocks[kind]) {
            struct native_owner *owner = &search->owners.items[block->owner];
            struct range rest = {MAX_OF(block->start, blocks.count ? VECTOR_LAST(&blocks)->end : 0),
                                 block->start + block->size};
            if (!block->start) {
                owner->bytes += block->size;
            } else if (rest.start < rest.end &&
                       !(kind == OWNER_HANDLE && ranges_overlap(&owned, rest.start, rest.end))) {
                measure_block(search, resident, &owned, rest, block->written, owner);
                ranges_add(&blocks, rest.start, rest.end);
            }
        }
        for (size_t i = 0; blocks.count && i < COUNT_OF(ALLOCATED_AREAS); i++)
            ranges_move(&resident[ALLOCATED_AREAS[i]], &blocks, NULL);
        VECTOR_EACH (block, &blocks)
            ranges_add(&owned, block->start, block->end);
        ranges_make_set(&owned);
        VECTOR_FREE(&blocks);
    }
    VECTOR_FREE(&owned);
}

void owner_search_free(struct owner_search *search) {
    VECTOR_FREE(&search->owners);
    for (enum owner_kind kind = 0; kind < OWNER_KINDS; kind++)
        VECTOR_FREE(&search->blocks[kind]);
    map_free(&search->seen);
}
