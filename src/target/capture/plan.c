/* Which mappings a capture holds, where each lies in the file, and where its bytes come from. */
#include "target/capture/plan.h"

#include "base/cstring.h"
#include "base/words.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    /* The most that the JVM's performance counters take. Larger shared files are an application's data. */
    LARGEST_SHARED_FILE = 2 << 20,
    /* A larger library is mostly debug data, and only its mapped parts are stored. */
    LARGEST_WHOLE_LIBRARY = 128 << 20,
    /* A segment's header and path, and the registers of a thread whose stack it may be; twice over. */
    FACT_BYTES_PER_MAPPING = 1536, /* Its part of smaps, and the descriptors. */
    HEADER_BYTES_PER_MAPPING = 1024,
    PIECE_BYTES = PAGES_PER_PIECE * PAGE_BYTES
};

static bool is_anonymous(const struct mapping *mapping) {
    const char *path = mapping->path;
    return !mapping->is_shared && (!*path || *path == '[' || string_starts_with(path, "/anon_hugepage") ||
                                   string_starts_with(path, "/dev/zero"));
}

static bool is_stored(struct capture *capture, const struct mapping *mapping) {
    const char *path = mapping->path;
    if (!(mapping->protection & PROT_READ) || string_starts_with(path, "[vvar") || string_equals(path, "[vsyscall]"))
        return false;
    if (is_anonymous(mapping) || string_starts_with(path, "[anon_shmem:"))
        return true;
    bool is_device =
        string_starts_with(path, "/dev/") && !mapping_is_deleted(mapping) && !string_starts_with(path, "/dev/shm/");
    if (*path != '/' || is_device)
        return false;
    /* NFS and FUSE rename a heap's file where others delete it. */
    return !mapping->is_shared ||
           (mapping->protection & PROT_WRITE &&
            (mapping_is_deleted(mapping) || mapping->end - mapping->start <= LARGEST_SHARED_FILE ||
             capture_is_in_heap(capture, mapping)));
}

static void find_backing(struct capture *capture, struct segment *segment) {
    const struct mapping *mapping = &segment->mapping;
    struct backing *backing = segment->backing = backing_find(capture, segment);
    backing->first_address = backing->first_address ? backing->first_address : mapping->start;
    backing->mapped_size = MAX_OF(backing->mapped_size, mapping->file_offset + segment_size(segment));
    backing->is_heap |= backing->descriptor < 0 && mapping->is_shared && capture_is_in_heap(capture, mapping);
}

static void reserve_headers(struct capture *capture) {
    uint64_t room = (capture->segments.count + 1024) * (HEADER_BYTES_PER_MAPPING + FACT_BYTES_PER_MAPPING);
    VECTOR_EACH (segment, &capture->segments)
        room += strlen(segment->mapping.path);
    capture->size = capture->header_room = ALIGN_UP(room, PAGE_BYTES);
}

static uint64_t take_room(struct capture *capture, uint64_t size) {
    capture->size += ALIGN_UP(size, PAGE_BYTES);
    return capture->size - ALIGN_UP(size, PAGE_BYTES);
}

void pieces_add(piece_list *list, struct piece whole) {
    for (uint64_t done = 0; done < whole.size; done += PIECE_BYTES) {
        struct piece piece = whole;
        piece.position += done;
        piece.offset += done;
        piece.size = MIN_OF(whole.size - done, PIECE_BYTES);
        VECTOR_PUSH(list, piece);
    }
}

struct piece piece_of_memory(struct segment *segment, enum piece_source source, uint64_t start, uint64_t end) {
    return (struct piece){.source = source,
                          .descriptor = -1,
                          .position = start,
                          .size = end - start,
                          .offset = segment->offset + (start - segment->mapping.start),
                          .segment = segment,
                          .gap_reason = GAP_NOT_RESIDENT};
}

/* Where the file ends, in whole pages. A process that reads beyond that gets SIGBUS. */
static uint64_t end_of(const struct backing *backing) {
    return ALIGN_UP(backing->size, (uint64_t)getpagesize());
}

/* Between two positions in the file; `offset` is the place of the first. */
static void add_file_range(piece_list *list, const struct backing *backing, uint64_t start, uint64_t end,
                           uint64_t offset) {
    end = MIN_OF(end, ALIGN_UP(backing->size, PAGE_BYTES));
    if (start < end)
        pieces_add(list, (struct piece){.source = FROM_FILE,
                                        .descriptor = backing->descriptor,
                                        .position = start,
                                        .size = end - start,
                                        .offset = offset});
}

/* The same, without the file's holes. */
static void add_file_data(piece_list *list, const struct backing *backing, uint64_t start, uint64_t end,
                          uint64_t offset) {
    int descriptor = backing->descriptor;
    for (uint64_t next = start; next < end;) {
        off_t data = lseek(descriptor, (off_t)next, SEEK_DATA);
        if (data < 0 && errno == ENXIO)
            return;
        uint64_t first = data < 0 ? next : ALIGN_DOWN((uint64_t)data, PAGE_BYTES);
        off_t hole = data < 0 || first >= end ? -1 : lseek(descriptor, data, SEEK_HOLE);
        next = hole <= data ? end : MIN_OF(ALIGN_UP((uint64_t)hole, PAGE_BYTES), end);
        add_file_range(list, backing, first, next, offset + (first - start));
    }
}

static bool is_whole_library(const struct backing *backing) {
    return backing->is_elf && backing->size <= LARGEST_WHOLE_LIBRARY;
}

/* Shared memory, and a library with the symbols that are not mapped. */
static void place_backing(struct capture *capture, struct backing *backing, bool is_shared) {
    if (backing->is_planned)
        return;
    backing->is_planned = true;
    uint64_t size = ALIGN_UP(MAX_OF(backing->mapped_size, is_shared ? 0 : backing->size), PAGE_BYTES);
    if (size > backing->room) {
        backing->offset = take_room(capture, size);
        backing->room = size;
    }
    if (!is_shared)
        add_file_data(&capture->constant, backing, 0, size, backing->offset);
}

static void give_own_room(struct capture *capture, struct segment *segment, const segment_list *earlier) {
    const struct segment *old = VECTOR_FLOOR(earlier, segment->mapping.start);
    bool fits = old && old->has_own_room && segment->mapping.end <= old->mapping.end;
    segment->offset =
        fits ? old->offset + (segment->mapping.start - old->mapping.start) : take_room(capture, segment_size(segment));
    segment->has_own_room = true;
}

/* A byte for each page of a private mapping, which is 1 if the process may have changed it. */
static uint8_t *find_changed_pages(const struct capture *capture, const struct segment *segment) {
    size_t count = segment_size(segment) / PAGE_BYTES, changed = 0;
    uint8_t *pages = memory_allocate(count, 1);
    for (size_t page = 0; page < count; page += PAGES_PER_PIECE)
        capture_read_page_uses(capture, segment->mapping.start + page * PAGE_BYTES,
                               MIN_OF(count - page, PAGES_PER_PIECE), pages + page);
    for (size_t page = 0; page < count; page++) {
        pages[page] = pages[page] == PAGE_PRIVATE || pages[page] == PAGE_BORROWED || pages[page] == PAGE_UNKNOWN;
        changed += pages[page];
    }
    if (changed * PAGE_BYTES < segment->private_bytes)
        memset(pages, 1, count);
    /* Cutting a file short takes even the changed pages away. */
    uint64_t file_end = MAX_OF(end_of(segment->backing), segment->mapping.file_offset);
    size_t in_file = MIN_OF((file_end - segment->mapping.file_offset) / PAGE_BYTES, count);
    memset(pages + in_file, 0, count - in_file);
    return pages;
}

/* Pages that the process has changed come from its memory, and the others from the file. */
static void plan_private_file(struct capture *capture, struct segment *segment, const segment_list *earlier) {
    const struct mapping *mapping = &segment->mapping;
    size_t count = segment_size(segment) / PAGE_BYTES;
    uint8_t *is_changed = find_changed_pages(capture, segment);
    if (is_whole_library(segment->backing))
        place_backing(capture, segment->backing, false);
    if (is_whole_library(segment->backing) && !memchr(is_changed, 1, count))
        segment->offset = segment->backing->offset + mapping->file_offset;
    else
        give_own_room(capture, segment, earlier);
    for (size_t first = 0, end = 0; segment->has_own_room && first < count; first = end) {
        while (end < count && is_changed[end] == is_changed[first])
            end++;
        uint64_t from = first * PAGE_BYTES, to = end * PAGE_BYTES;
        if (is_changed[first])
            pieces_add(&capture->changing,
                       piece_of_memory(segment, FROM_MEMORY, mapping->start + from, mapping->start + to));
        else
            add_file_range(&capture->constant, segment->backing, mapping->file_offset + from, mapping->file_offset + to,
                           segment->offset + from);
    }
    free(is_changed);
}

static void plan_segment(struct capture *capture, struct segment *segment, const segment_list *earlier) {
    const struct mapping *mapping = &segment->mapping;
    struct backing *backing = segment->backing;
    if (!backing || backing->descriptor < 0) {
        give_own_room(capture, segment, earlier);
        capture_plan_from_memory(capture, segment);
        return;
    }
    if (mapping->is_shared) {
        place_backing(capture, backing, true);
        segment->offset = backing->offset + mapping->file_offset;
    } else {
        plan_private_file(capture, segment, earlier);
    }
    uint64_t in_file = MAX_OF(end_of(backing), mapping->file_offset) - mapping->file_offset;
    if (in_file < segment_size(segment))
        capture_add_gap(&capture->gaps, segment->offset + in_file, segment->offset + segment_size(segment), GAP_UNUSED);
}

static int compare_offsets(const void *a, const void *b) {
    return COMPARE(((const struct segment *)a)->offset, ((const struct segment *)b)->offset);
}

/* Views of one piece of shared memory overlap in the capture. Each stretch that they cover is copied once. */
static void plan_shared_memory(struct capture *capture) {
    segment_list views = {0};
    VECTOR_EACH (segment, &capture->segments) {
        if (segment->offset && segment->mapping.is_shared && !segment->has_own_room)
            VECTOR_PUSH(&views, *segment);
    }
    VECTOR_SORT(&views, compare_offsets);
    for (size_t i = 0; i < views.count;) {
        const struct backing *backing = views.items[i].backing;
        uint64_t start = views.items[i].offset, end = start;
        for (; i < views.count && views.items[i].backing == backing && views.items[i].offset <= end; i++)
            end = MAX_OF(end, views.items[i].offset + segment_size(&views.items[i]));
        add_file_data(&capture->changing, backing, start - backing->offset, end - backing->offset, start);
    }
    VECTOR_FREE(&views);
}

static void forget_last_plan(struct capture *capture) {
    capture->segments = (segment_list){0};
    capture->changing.count = capture->constant.count = capture->gaps.count = capture->fetched_bytes = 0;
    VECTOR_FREE(&capture->heap.used);
    capture->heap = (struct capture_heap){0};
    capture->knows_heap = false;
    VECTOR_EACH (backing, &capture->backings) {
        (*backing)->first_address = (*backing)->mapped_size = 0;
        (*backing)->is_planned = (*backing)->is_heap = false;
        backing_refresh(*backing);
    }
}

struct error *capture_plan(struct capture *capture) {
    segment_list earlier = capture->segments;
    forget_last_plan(capture);
    struct error *error = capture_read_mappings(capture);
    if (!capture->header_room)
        reserve_headers(capture);
    VECTOR_EACH (segment, &capture->segments) {
        segment->is_stored = is_stored(capture, &segment->mapping);
        if (segment->is_stored && !is_anonymous(&segment->mapping))
            find_backing(capture, segment);
    }
    VECTOR_EACH (segment, &capture->segments) {
        if (segment->is_stored)
            plan_segment(capture, segment, &earlier);
    }
    plan_shared_memory(capture);
    VECTOR_FREE(&earlier);
    return error;
}

void capture_plan_overlooked(struct capture *capture, piece_list *out) {
    VECTOR_EACH (piece, &capture->changing) {
        const struct segment *segment = piece->segment;
        if (piece->source != FROM_TOUCHED_MEMORY ||
            segment->found_bytes + segment->borrowed_bytes >= segment->private_bytes)
            continue;
        VECTOR_PUSH(out, *piece);
        VECTOR_LAST(out)->source = FROM_MEMORY;
    }
}
