#include "target/kept.h"

#include "base/map.h"

#include <limits.h>
#include <sys/uio.h>

static const uint64_t RECORDING_TAG = UINT64_C(1) << 62;

/* It lies within one page. */
struct piece {
    uint64_t address;
    size_t size;
    const uint8_t *bytes;
    const struct kept_set *set;
    struct piece *next_in_page, *next_in_set;
};

struct kept_set {
    struct piece *pieces;
    bool is_dropped;
};

struct page {
    struct piece *first, *last;
};

struct kept_bytes {
    struct arena arena;
    struct map page_by_number;
    bool is_shown;
    struct kept_set *recording;
    uint64_t low, high;
};

struct kept_set *kept_set_new(struct target *target) {
    if (!target->kept)
        target->kept = memory_allocate(1, sizeof *target->kept);
    return ARENA_NEW(&target->kept->arena, struct kept_set);
}

void kept_set_drop(struct kept_set *set) {
    if (set)
        set->is_dropped = true;
}

/* The bytes outlast the set. */
static void add(struct kept_bytes *kept, struct kept_set *set, uint64_t address, const uint8_t *bytes, size_t size) {
    for (size_t part; size; address += part, bytes += part, size -= part) {
        part = MIN_OF(size, PAGE_BYTES - address % PAGE_BYTES);
        struct piece *piece = ARENA_NEW(&kept->arena, struct piece);
        *piece = (struct piece){address, part, bytes, set, NULL, set->pieces};
        set->pieces = piece;
        struct page *page = map_get(&kept->page_by_number, address >> PAGE_SHIFT);
        if (!page)
            map_put(&kept->page_by_number, address >> PAGE_SHIFT, page = ARENA_NEW(&kept->arena, struct page));
        *(page->last ? &page->last->next_in_page : &page->first) = piece;
        page->last = piece;
    }
}

void kept_add(struct target *target, struct kept_set *set, uint64_t address, const void *bytes, size_t size) {
    add(target->kept, set, address, bytes, size);
}

/* Returns how many of the ranges it has dealt with. The kernel stops at the first that it cannot read. */
static size_t copy_some(struct target *target, struct kept_set *set, const struct kept_range *ranges, size_t count) {
    struct iovec remote[IOV_MAX];
    size_t size = 0;
    count = MIN_OF(count, IOV_MAX);
    for (size_t i = 0; i < count; i++) {
        remote[i] = (struct iovec){(void *)ranges[i].address, ranges[i].size};
        size += ranges[i].size;
    }
    uint8_t *bytes = arena_allocate(&target->kept->arena, size, 1);
    ssize_t got = process_vm_readv(target->pid, &(struct iovec){bytes, size}, 1, remote, count, 0);
    size_t left = MAX_OF(got, 0);
    for (size_t i = 0; i < count; i++) {
        add(target->kept, set, ranges[i].address, bytes, MIN_OF(ranges[i].size, left));
        if (target->kept->is_shown)
            target_order_reads(target, 0, ranges[i].address, ranges[i].size); /* Drops the cached pages. */
        if (left < ranges[i].size)
            return i + 1;
        bytes += ranges[i].size;
        left -= ranges[i].size;
    }
    return count;
}

void kept_copy(struct target *target, struct kept_set *set, uint64_t address, uint64_t size) {
    copy_some(target, set, &(struct kept_range){address, size}, 1);
}

void kept_copy_all(struct target *target, struct kept_set *set, const kept_range_list *ranges) {
    for (size_t done = 0; done < ranges->count;)
        done += copy_some(target, set, ranges->items + done, ranges->count - done);
}

void kept_record(struct target *target, struct kept_set *set, uint64_t low, uint64_t high) {
    struct kept_bytes *kept = target->kept;
    kept->recording = set;
    kept->low = low;
    kept->high = high;
    uint64_t tag = set ? RECORDING_TAG : 0;
    for (size_t slot = 0; slot < CACHED_PAGES; slot++) {
        if (target->pages[slot].number_plus_one)
            target->pages[slot].number_plus_one += tag - target->page_tag;
    }
    target->page_tag = tag;
}

void kept_note_read(struct target *target, uint64_t address, const void *bytes, size_t size) {
    struct kept_bytes *kept = target->kept;
    if (size && address >= kept->low && address < kept->high)
        add(kept, kept->recording, address, arena_copy(&kept->arena, bytes, size), size);
}

bool kept_set_is_current(struct target *target, const struct kept_set *set) {
    uint8_t now[PAGE_BYTES];
    for (const struct piece *piece = set->pieces; piece; piece = piece->next_in_set) {
        struct iovec local = {now, piece->size}, remote = {(void *)piece->address, piece->size};
        if (process_vm_readv(target->pid, &local, 1, &remote, 1, 0) != (ssize_t)piece->size ||
            memcmp(now, piece->bytes, piece->size) != 0)
            return false;
    }
    return true;
}

void kept_show(struct target *target, bool shows) {
    if (target->kept)
        target->kept->is_shown = shows;
    target_forget_memory(target);
}

static const struct piece *first_shown(const struct target *target, uint64_t number) {
    const struct page *page =
        target->kept && target->kept->is_shown ? map_get(&target->kept->page_by_number, number) : NULL;
    return page ? page->first : NULL;
}

bool kept_covers(const struct target *target, uint64_t page) {
    for (const struct piece *piece = first_shown(target, page); piece; piece = piece->next_in_page) {
        if (piece->size == PAGE_BYTES && !piece->set->is_dropped)
            return true;
    }
    return false;
}

void kept_lay_over(const struct target *target, uint64_t page, uint8_t *bytes) {
    for (const struct piece *piece = first_shown(target, page); piece; piece = piece->next_in_page) {
        if (!piece->set->is_dropped)
            memcpy(bytes + piece->address % PAGE_BYTES, piece->bytes, piece->size);
    }
}

void kept_close(struct target *target) {
    if (!target->kept)
        return;
    arena_free(&target->kept->arena);
    map_free(&target->kept->page_by_number);
    free(target->kept);
    target->kept = NULL;
    target->page_tag = 0;
    target_forget_memory(target);
}
