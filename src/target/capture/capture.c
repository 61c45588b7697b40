/* The order of work: as much as can be is done before the pause, or after it. */
#include "target/capture/plan.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static struct capture *capture_new(struct target *target, int descriptor) {
    struct capture *capture = memory_allocate(1, sizeof *capture);
    capture->target = target;
    capture->descriptor = descriptor;
    capture->pagemap = open(arena_printf(&capture->arena, "/proc/%d/pagemap", target->pid), O_RDONLY | O_CLOEXEC);
    return capture;
}

static struct error *plan_and_size_file(struct capture *capture) {
    TRY(capture_plan(capture));
    return ftruncate(capture->descriptor, (off_t)capture->size) == 0 ? NULL : capture_write_error();
}

/* Takes the page faults now that comparing would take in the pause. */
static void map_early_bytes(struct capture *capture) {
    const uint8_t *bytes = mmap(NULL, capture->early_size, PROT_READ, MAP_SHARED, capture->descriptor, 0);
    if (bytes == MAP_FAILED)
        return;
    capture->early_bytes = bytes;
    madvise((void *)bytes, capture->early_size, MADV_RANDOM);
    VECTOR_EACH (piece, &capture->changing) {
        const uint8_t *states = capture->page_states + piece->offset / PAGE_BYTES;
        uint8_t is_cached[PAGES_PER_PIECE] = {0};
        mincore((void *)(bytes + piece->offset), piece->size, is_cached);
        for (size_t page = 0; page < piece->size / PAGE_BYTES; page++) {
            if (states[page] == PAGE_IS_STALE && is_cached[page] & 1)
                (void)*(const volatile uint8_t *)(bytes + piece->offset + page * PAGE_BYTES);
        }
    }
}

static struct error *copy_early(struct capture *capture) {
    TRY(plan_and_size_file(capture));
    capture->early_size = capture->size;
    capture->page_states = memory_allocate(capture->early_size / PAGE_BYTES, 1);
    TRY(capture_copy(capture, &capture->changing, PAGE_IS_STALE, "Copying while the JVM runs"));
    map_early_bytes(capture);
    return NULL;
}

struct error *capture_begin(struct target *running_process, int descriptor, struct heap_finder finder,
                            struct capture **out) {
    struct capture *capture = capture_new(running_process, descriptor);
    capture->finder = finder;
    struct error *error = copy_early(capture);
    if (error)
        capture_close(capture);
    *out = error ? NULL : capture;
    return error;
}

void capture_omit_surroundings(struct capture *capture) {
    capture->omits_surroundings = true;
}

static struct error *copy_paused(struct capture *capture, struct buffer *notes) {
    capture->is_paused = true;
    capture_add_process_notes(capture, notes);
    TRY(plan_and_size_file(capture));
    TRY(capture_copy(capture, &capture->changing, PAGE_IS_FINAL, "Copying the paused JVM"));
    piece_list overlooked = {0};
    capture_plan_overlooked(capture, &overlooked);
    struct error *error =
        overlooked.count ? capture_copy(capture, &overlooked, PAGE_IS_FINAL, "Copying the rest") : NULL;
    VECTOR_FREE(&overlooked);
    return error ? error : capture_check_alive(capture);
}

/* What was read from a file that has been written to since the pause may be newer than the pause. */
static void drop_changed_files(struct capture *capture) {
    VECTOR_EACH (backing, &capture->backings) {
        int descriptor = (*backing)->descriptor;
        if (!backing_refresh(*backing))
            continue;
        VECTOR_EACH (piece, &capture->constant) {
            if (piece->descriptor == descriptor)
                capture_add_gap(&capture->gaps, piece->offset, piece->offset + piece->size, GAP_UNREADABLE);
        }
    }
}

static struct error *complete(struct capture *capture, struct buffer *notes) {
    const struct target *target = capture->target;
    capture_add_facts(capture, notes);
    if (capture->early_bytes)
        munmap((void *)capture->early_bytes, capture->early_size);
    capture->early_bytes = NULL;
    TRY(capture_copy(capture, &capture->constant, PAGE_IS_FINAL, "Copying libraries"));
    drop_changed_files(capture);
    TRY(capture_erase_stale_pages(capture));
    TRY(capture_write_headers(capture, notes));
    futimens(capture->descriptor, (struct timespec[]){{.tv_nsec = UTIME_OMIT}, {.tv_sec = target->time}});
    return NULL;
}

struct error *capture_finish(struct capture *capture) {
    struct buffer notes = {0};
    struct error *error = copy_paused(capture, &notes);
    error = error_first(target_resume(capture->target), error);
    if (!error)
        error = complete(capture, &notes);
    buffer_free(&notes);
    return error;
}

void capture_close(struct capture *capture) {
    if (!capture)
        return;
    VECTOR_EACH (backing, &capture->backings) {
        if ((*backing)->descriptor >= 0)
            close((*backing)->descriptor);
    }
    if (capture->pagemap >= 0)
        close(capture->pagemap);
    if (capture->early_bytes)
        munmap((void *)capture->early_bytes, capture->early_size);
    free(capture->page_states);
    VECTOR_FREE(&capture->segments);
    VECTOR_FREE(&capture->backings);
    VECTOR_FREE(&capture->changing);
    VECTOR_FREE(&capture->constant);
    VECTOR_FREE(&capture->gaps);
    VECTOR_FREE(&capture->heap.used);
    map_free(&capture->backing_by_identity);
    arena_free(&capture->arena);
    free(capture);
}

struct error *capture_write(struct target *paused_process, int descriptor) {
    struct capture *capture = capture_new(paused_process, descriptor);
    struct error *error = capture_finish(capture);
    capture_close(capture);
    return error;
}
