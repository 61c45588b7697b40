/* Which mappings a capture holds, where each lies in the file, and where its bytes come from. */
#include "target/capture/plan.h"

#include "base/cstring.h"
#include "target/procfs.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/sysmacros.h>
#include <unistd.h>

enum {
    /* The most that the JVM's performance counters take. Larger shared files are an application's data. */
    LARGEST_SHARED_FILE = 2 << 20,
    /* A larger library is mostly debug data, and only its mapped parts are stored. */
    LARGEST_WHOLE_LIBRARY = 128 << 20,
    /* A segment's header and path, and the registers of a thread whose stack it may be; twice over. */
    HEADER_BYTES_PER_MAPPING = 1024,
    PIECE_BYTES = PAGES_PER_PIECE * PAGE_BYTES
};

static uint64_t size_of(const struct segment *segment) {
    return segment->mapping.end - segment->mapping.start;
}

static bool is_deleted(const struct mapping *mapping) {
    return string_ends_with(mapping->path, " (deleted)");
}

static bool is_anonymous(const struct mapping *mapping) {
    const char *path = mapping->path;
    return !mapping->is_shared && (!*path || *path == '[' || string_starts_with(path, "/anon_hugepage") ||
                                   string_starts_with(path, "/dev/zero"));
}

static bool is_stored(const struct mapping *mapping) {
    const char *path = mapping->path;
    if (!(mapping->protection & PROT_READ) || string_starts_with(path, "[vvar") || string_equals(path, "[vsyscall]"))
        return false;
    if (is_anonymous(mapping) || string_starts_with(path, "[anon_shmem:"))
        return true;
    bool is_device =
        string_starts_with(path, "/dev/") && !is_deleted(mapping) && !string_starts_with(path, "/dev/shm/");
    if (*path != '/' || is_device)
        return false;
    return !mapping->is_shared || (mapping->protection & PROT_WRITE &&
                                   (is_deleted(mapping) || mapping->end - mapping->start <= LARGEST_SHARED_FILE));
}

/* A line such as "7f00-7f80 rw-s 00000000 00:01 42   /memfd:java_heap (deleted)". */
static void add_segment(struct capture *capture, char *line) {
    struct mapping mapping = {.start = strtoull(line, &line, 16)};
    mapping.end = strtoull(line + 1, &line, 16);
    char *permissions = line + 1;
    mapping.protection = (permissions[0] == 'r') * PROT_READ | (permissions[1] == 'w') * PROT_WRITE |
                         (permissions[2] == 'x') * PROT_EXEC;
    mapping.is_shared = permissions[3] == 's';
    mapping.file_offset = strtoull(permissions + 4, &line, 16);
    unsigned major = strtoul(line, &line, 16), minor = strtoul(line + 1, &line, 16);
    uint64_t inode = strtoull(line, &line, 10);
    line += strspn(line, " ");
    mapping.path = *line ? arena_copy_text(&capture->arena, line, strlen(line)) : "";
    /* The list of a running process can repeat a range. */
    if (capture->segments.count && mapping.start < VECTOR_LAST(&capture->segments)->mapping.end)
        return;
    struct backing *backing = NULL;
    if (is_stored(&mapping) && !is_anonymous(&mapping)) {
        backing = backing_find(capture, &mapping, makedev(major, minor), inode);
        backing->first_address = backing->first_address ? backing->first_address : mapping.start;
        backing->mapped_size = MAX_OF(backing->mapped_size, mapping.file_offset + (mapping.end - mapping.start));
    }
    VECTOR_PUSH(&capture->segments, {.mapping = mapping, .backing = backing});
}

static struct error *read_segments(struct capture *capture) {
    struct buffer maps = {0};
    bool was_read = procfs_read(capture->target->pid, "maps", &maps);
    char *rest = buffer_string(&maps);
    for (char *line; was_read && (line = strsep(&rest, "\n")) && *line;)
        add_segment(capture, line);
    if (!capture->header_room)
        capture->size = capture->header_room =
            ALIGN_UP((capture->segments.count + 1024) * HEADER_BYTES_PER_MAPPING + maps.length, PAGE_BYTES);
    buffer_free(&maps);
    return capture->segments.count
               ? NULL
               : error_new(ERROR_NOT_FOUND, "%s has exited; look for its core file", capture->target->name);
}

static uint64_t take_room(struct capture *capture, uint64_t size) {
    capture->size += ALIGN_UP(size, PAGE_BYTES);
    return capture->size - ALIGN_UP(size, PAGE_BYTES);
}

static void add_pieces(piece_list *list, struct piece whole) {
    for (uint64_t done = 0; done < whole.size; done += PIECE_BYTES)
        VECTOR_PUSH(list, {whole.source, whole.descriptor, whole.position + done,
                           MIN_OF(whole.size - done, PIECE_BYTES), whole.offset + done});
}

/* The parts of a file between two positions that are not holes; `offset` is the place of the first position. */
static void add_file_pieces(piece_list *list, int descriptor, uint64_t start, uint64_t end, uint64_t offset) {
    for (uint64_t next = start; next < end;) {
        off_t data = lseek(descriptor, (off_t)next, SEEK_DATA);
        if (data < 0 && errno == ENXIO)
            return;
        uint64_t first = data < 0 ? next : ALIGN_DOWN((uint64_t)data, PAGE_BYTES);
        off_t hole = data < 0 || first >= end ? -1 : lseek(descriptor, data, SEEK_HOLE);
        next = hole <= data ? end : MIN_OF(ALIGN_UP((uint64_t)hole, PAGE_BYTES), end);
        if (first < next)
            add_pieces(list, (struct piece){FROM_FILE, descriptor, first, next - first, offset + (first - start)});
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
        add_file_pieces(&capture->constant, backing->descriptor, 0, size, backing->offset);
}

static void give_own_room(struct capture *capture, struct segment *segment, const segment_list *earlier) {
    const struct segment *old = VECTOR_FLOOR(earlier, segment->mapping.start);
    bool fits = old && old->has_own_room && segment->mapping.end <= old->mapping.end;
    segment->offset =
        fits ? old->offset + (segment->mapping.start - old->mapping.start) : take_room(capture, size_of(segment));
    segment->has_own_room = true;
}

/* Pages that the process has changed come from its memory, and the others from the file. */
static void plan_private_file(struct capture *capture, struct segment *segment, const segment_list *earlier) {
    const struct mapping *mapping = &segment->mapping;
    size_t count = size_of(segment) / PAGE_BYTES;
    uint8_t *uses = memory_allocate(count, 1);
    for (size_t page = 0; page < count; page += PAGES_PER_PIECE)
        capture_read_page_uses(capture, mapping->start + page * PAGE_BYTES, MIN_OF(count - page, PAGES_PER_PIECE),
                               uses + page);
    if (is_whole_library(segment->backing))
        place_backing(capture, segment->backing, false);
    if (is_whole_library(segment->backing) && !memchr(uses, PAGE_PRIVATE, count))
        segment->offset = segment->backing->offset + mapping->file_offset;
    else
        give_own_room(capture, segment, earlier);
    for (size_t first = 0, end = 0; segment->has_own_room && first < count; first = end) {
        while (end < count && (uses[end] == PAGE_PRIVATE) == (uses[first] == PAGE_PRIVATE))
            end++;
        uint64_t skip = first * PAGE_BYTES, size = (end - first) * PAGE_BYTES;
        if (uses[first] == PAGE_PRIVATE)
            add_pieces(&capture->changing,
                       (struct piece){FROM_MEMORY, -1, mapping->start + skip, size, segment->offset + skip});
        else
            add_pieces(&capture->constant, (struct piece){FROM_FILE, segment->backing->descriptor,
                                                          mapping->file_offset + skip, size, segment->offset + skip});
    }
    free(uses);
}

static void plan_segment(struct capture *capture, struct segment *segment, const segment_list *earlier) {
    const struct mapping *mapping = &segment->mapping;
    struct backing *backing = segment->backing;
    if (backing && backing->descriptor >= 0 && mapping->is_shared) {
        place_backing(capture, backing, true);
        segment->offset = backing->offset + mapping->file_offset;
    } else if (backing && backing->descriptor >= 0) {
        plan_private_file(capture, segment, earlier);
    } else {
        /* Reading a hole in shared memory through its mapping would allocate it. */
        bool is_shared_memory = mapping->is_shared && (is_deleted(mapping) || *mapping->path == '[');
        bool is_sparse = is_shared_memory || (!backing && !string_equals(mapping->path, "[vdso]"));
        capture->unopened_shared_bytes += is_shared_memory ? size_of(segment) : 0;
        give_own_room(capture, segment, earlier);
        add_pieces(&capture->changing, (struct piece){is_sparse ? FROM_TOUCHED_MEMORY : FROM_MEMORY, -1, mapping->start,
                                                      size_of(segment), segment->offset});
    }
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
            end = MAX_OF(end, views.items[i].offset + size_of(&views.items[i]));
        add_file_pieces(&capture->changing, backing->descriptor, start - backing->offset, end - backing->offset, start);
    }
    VECTOR_FREE(&views);
}

struct error *capture_plan(struct capture *capture) {
    segment_list earlier = capture->segments;
    capture->segments = (segment_list){0};
    capture->changing.count = capture->constant.count = capture->unopened_shared_bytes = 0;
    VECTOR_EACH (backing, &capture->backings) {
        (*backing)->first_address = (*backing)->mapped_size = 0;
        (*backing)->is_planned = false;
    }
    struct error *error = read_segments(capture);
    VECTOR_EACH (segment, &capture->segments) {
        if (is_stored(&segment->mapping))
            plan_segment(capture, segment, &earlier);
    }
    plan_shared_memory(capture);
    VECTOR_FREE(&earlier);
    return error;
}
