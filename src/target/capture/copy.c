/*
 * Moving pages into the capture. Zero pages stay holes. A page that was written before the pause is compared and
 * seldom written again: comparing runs on all cores, while a file system lets one thread write at a time.
 */
#include "base/budget/budget.h"
#include "base/budget/paced_write.h"
#include "base/output/progress.h"
#include "base/parallel.h"
#include "target/capture/plan.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/uio.h>
#include <unistd.h>

enum {
    PAGES_PER_READ = 64 /* Stays in the CPU's cache. */
};

static const uint8_t zeros[PAGE_BYTES];

struct copy {
    struct capture *capture;
    const piece_list *pieces;
    enum page_state result;
    uint8_t *buffers;         /* One for each worker. */
    pthread_mutex_t mutex;    /* For the capture's gaps and segments. */
    atomic_int write_failure; /* An errno. */
    atomic_bool has_exited;
};

bool capture_store(const struct capture *capture, const void *bytes, size_t size, uint64_t offset) {
    return paced_write_at(capture->descriptor, bytes, size, offset);
}

struct error *capture_write_error(void) {
    if (errno == ENOSPC || errno == EDQUOT)
        return error_new(ERROR_FAILED, "no room for the capture, which takes about as much as the process has "
                                       "resident; free some space, or write to another disk");
    if (errno == ENOMEM)
        return error_new(ERROR_FAILED, "the capture is going to a folder that is kept in memory, and the rest of it "
                                       "would endanger the JVM; write to a disk, or raise the memory limit");
    if (errno == EFBIG)
        return error_new(ERROR_FAILED, "the capture would be too large; raise `ulimit -f`, or write to another disk");
    return error_from_errno("cannot write the capture");
}

struct error *capture_ended_error(const struct capture *capture) {
    return error_new(ERROR_NOT_FOUND, "%s ended while it was being copied; look for its core file",
                     capture->target->name);
}

static void store_pages(struct copy *copy, const uint8_t *bytes, size_t count, uint64_t offset) {
    struct capture *capture = copy->capture;
    /* No piece straddles the early end of the file. */
    uint8_t *states = offset < capture->early_size ? capture->page_states + offset / PAGE_BYTES : NULL;
    uint8_t is_cached[PAGES_PER_READ] = {0}, needs_writing[PAGES_PER_READ];
    /* To write a page again is quicker than to fetch it back from the disk. */
    if (states && capture->early_bytes && !capture->fingerprints)
        mincore((void *)(capture->early_bytes + offset), count * PAGE_BYTES, is_cached);
    for (size_t i = 0; i < count; i++) {
        const uint8_t *page = bytes + i * PAGE_BYTES;
        needs_writing[i] = memcmp(page, zeros, PAGE_BYTES) != 0;
        if (!needs_writing[i] || !states)
            continue;
        if (capture->fingerprints) {
            fingerprint *earlier = &capture->fingerprints[offset / PAGE_BYTES + i];
            fingerprint now = fingerprint_of(&capture->key, page);
            needs_writing[i] = states[i] != PAGE_IS_STALE || now != *earlier;
            if (copy->result == PAGE_IS_STALE)
                *earlier = now;
        } else if (states[i] == PAGE_IS_STALE && is_cached[i] & 1) {
            needs_writing[i] = memcmp(page, capture->early_bytes + offset + i * PAGE_BYTES, PAGE_BYTES) != 0;
        }
        states[i] = copy->result;
    }
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && needs_writing[end] == needs_writing[first])
            end++;
        if (needs_writing[first] && !capture_store(capture, bytes + first * PAGE_BYTES, (end - first) * PAGE_BYTES,
                                                   offset + first * PAGE_BYTES))
            copy->write_failure = errno;
    }
}

/* Returns how many of the pages it got. */
static size_t fetch_pages(struct copy *copy, const struct piece *piece, size_t first, size_t count, uint8_t *bytes) {
    uint64_t position = piece->position + first * PAGE_BYTES;
    size_t size = count * PAGE_BYTES;
    if (piece->source != FROM_FILE) {
        ssize_t got = process_vm_readv(copy->capture->target->pid, &(struct iovec){bytes, size}, 1,
                                       &(struct iovec){(void *)position, size}, 1, 0);
        if (got < 0 && errno == ESRCH)
            copy->has_exited = true;
        return MAX_OF(got, 0) / PAGE_BYTES;
    }
    size_t done = 0;
    for (ssize_t got = 1; got && done < size; done += MAX_OF(got, 0)) {
        got = pread(piece->descriptor, bytes + done, size - done, (off_t)(position + done));
        if (got < 0 && errno != EINTR)
            return done / PAGE_BYTES;
    }
    /* The file may end inside the last page that is planned. If it ends before that, it has been cut since. */
    memset(bytes + done, 0, size - done);
    return ALIGN_UP(done, PAGE_BYTES) / PAGE_BYTES;
}

static bool has_failed(const struct copy *copy) {
    return copy->write_failure || copy->has_exited;
}

static bool is_wanted(const struct piece *piece, enum page_use use) {
    if (piece->source == FROM_RESIDENT_MEMORY)
        return use == PAGE_OF_FILE || use == PAGE_BORROWED || use == PAGE_PRIVATE;
    return use != PAGE_GUARD && (use != PAGE_ABSENT || piece->source != FROM_TOUCHED_MEMORY);
}

static void report_piece(struct copy *copy, const struct piece *piece, const uint8_t *uses, const gap_list *gaps) {
    size_t found = 0;
    for (size_t i = 0; i < piece->size / PAGE_BYTES; i++)
        found += uses[i] == PAGE_PRIVATE || uses[i] == PAGE_UNKNOWN;
    pthread_mutex_lock(&copy->mutex);
    if (piece->source == FROM_TOUCHED_MEMORY)
        piece->segment->found_bytes += found * PAGE_BYTES;
    VECTOR_EACH (gap, gaps)
        capture_add_gap(&copy->capture->gaps, gap->start, gap->end, gap->reason);
    pthread_mutex_unlock(&copy->mutex);
}

static void copy_piece(void *context, size_t worker, size_t number) {
    struct copy *copy = context;
    if (has_failed(copy))
        return;
    const struct piece *piece = &copy->pieces->items[number];
    uint8_t *bytes = copy->buffers + worker * PAGES_PER_READ * PAGE_BYTES;
    size_t count = piece->size / PAGE_BYTES;
    uint8_t uses[PAGES_PER_PIECE];
    if (piece->source == FROM_TOUCHED_MEMORY || piece->source == FROM_RESIDENT_MEMORY)
        capture_read_page_uses(copy->capture, piece->position, count, uses);
    else
        memset(uses, PAGE_UNKNOWN, count);
    gap_list gaps = {0};
    for (size_t first = 0; first < count && !has_failed(copy);) {
        uint64_t offset = piece->offset + first * PAGE_BYTES;
        size_t wanted = 0;
        while (wanted < PAGES_PER_READ && first + wanted < count && is_wanted(piece, uses[first + wanted]))
            wanted++;
        size_t got = wanted ? fetch_pages(copy, piece, first, wanted, bytes) : 0;
        if (got)
            store_pages(copy, bytes, got, offset);
        else if (wanted || piece->source == FROM_RESIDENT_MEMORY)
            capture_add_gap(&gaps, offset, offset + PAGE_BYTES, wanted ? GAP_UNREADABLE : piece->gap_reason);
        first += MAX_OF(got, 1);
    }
    /* Before the pause nothing is lost yet. */
    if (copy->result == PAGE_IS_FINAL)
        report_piece(copy, piece, uses, &gaps);
    VECTOR_FREE(&gaps);
    progress_advance(piece->size);
}

struct error *capture_copy(struct capture *capture, const piece_list *pieces, enum page_state result,
                           const char *label) {
    struct copy copy = {.capture = capture, .pieces = pieces, .result = result, .mutex = PTHREAD_MUTEX_INITIALIZER};
    uint64_t total = 0;
    VECTOR_EACH (piece, pieces)
        total += piece->size;
    /* Without them, the pause would last until the disk had taken each evicted page again. */
    if (result == PAGE_IS_STALE && total > budget_read().room / 2 && fingerprint_key_make(&capture->key))
        capture->fingerprints = arena_allocate(&capture->arena, capture->early_size / PAGE_BYTES, sizeof(fingerprint));
    progress_begin(label, total);
    size_t workers = parallel_workers();
    copy.buffers = memory_allocate(workers * PAGES_PER_READ, PAGE_BYTES);
    parallel_for(workers, pieces->count, copy_piece, &copy);
    free(copy.buffers);
    if (pieces == &capture->constant || result == PAGE_IS_STALE) /* Not in the pause. */
        paced_write_settle(capture->descriptor);
    progress_end();
    if (copy.has_exited)
        return capture_ended_error(capture);
    if (copy.write_failure) {
        errno = copy.write_failure;
        return capture_write_error();
    }
    return NULL;
}

struct error *capture_erase_stale_pages(struct capture *capture) {
    const uint8_t *states = capture->page_states;
    size_t count = capture->early_size / PAGE_BYTES;
    const uint8_t *stale;
    for (size_t end = 0; end < count && (stale = memchr(states + end, PAGE_IS_STALE, count - end));) {
        size_t first = stale - states;
        for (end = first; end < count && states[end] == PAGE_IS_STALE;)
            end++;
        if (fallocate(capture->descriptor, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, (off_t)(first * PAGE_BYTES),
                      (off_t)((end - first) * PAGE_BYTES)) == 0)
            continue;
        for (; first < end; first++) {
            if (!capture_store(capture, zeros, PAGE_BYTES, first * PAGE_BYTES))
                return capture_write_error();
        }
    }
    return NULL;
}
