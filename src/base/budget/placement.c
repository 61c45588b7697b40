#include "base/budget/placement.h"

#include "base/budget/budget.h"
#include "base/budget/oom.h"
#include "base/budget/spill.h"
#include "base/log.h"
#include "base/memory.h"

#include <malloc.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    SMALLEST_LARGE_BLOCK = 8 << 10,
    SMALLEST_TABLE = 1 << 20,
    MOST_TABLES = 1024,
    SMALLEST_STEP = 512 << 10,
    LARGEST_STEP = 256 << 20,
    SMALLEST_WATCHED = 2 << 20
};

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's names
void __real_free(void *block);
void __wrap_free(void *block);
// NOLINTEND(bugprone-reserved-identifier)

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
/* What the thread allocates and frees while it holds the mutex is plain. */
static _Thread_local bool is_inside;
/* The file is the parent's, and the mutex may be held for ever. */
static bool is_forked;

/* The budget is read once for each step of allocating. This is what is left of the step. */
static _Atomic int64_t credit = SMALLEST_STEP;
/* What was left of the budget at that reading. */
static uint64_t spare = SMALLEST_TABLE, most = SMALLEST_TABLE;
/* In this step. */
static bool lacks_disk;
static atomic_bool spills_small_blocks;

/* The large blocks of malloc's. The kernel counts their pages only once they are touched. */
static struct table {
    char *start;
    size_t size;
} tables[MOST_TABLES];
static size_t table_count;

static void enter(void) {
    pthread_mutex_lock(&mutex);
    is_inside = true;
}

static void leave(void) {
    is_inside = false;
    pthread_mutex_unlock(&mutex);
}

static void forget_table(const void *block) {
    for (size_t i = 0; i < table_count; i++) {
        if (tables[i].start == block)
            tables[i] = tables[--table_count];
    }
}

static uint64_t untouched_bytes(const struct table *table) {
    size_t page = getpagesize(), untouched = 0;
    unsigned char is_resident[4096];
    uintptr_t next = ALIGN_UP((uintptr_t)table->start, page), end = (uintptr_t)table->start + table->size;
    for (size_t count; (count = MIN_OF((end - next) / page, sizeof is_resident)); next += count * page) {
        bool is_known = mincore((void *)next, count * page, is_resident) == 0;
        for (size_t i = 0; i < count; i++)
            untouched += !is_known || !(is_resident[i] & 1);
    }
    return untouched * page;
}

static void read_budget(size_t wanted) {
    struct budget budget = budget_read();
    uint64_t promised = 0;
    for (size_t i = 0; i < table_count; i++)
        promised += tables[i].size;
    /* With ample room it is not worth finding out how much of that is touched. */
    if (promised + wanted > budget.spare / 4) {
        promised = 0;
        for (size_t i = 0; i < table_count; i++)
            promised += untouched_bytes(&tables[i]);
    }
    spare = LESS_BY(budget.spare, promised);
    most = LESS_BY(budget.most, promised);
    lacks_disk = false;
    if (spills_small_blocks != !spare)
        LOG("small blocks now go to %s", spare ? "memory" : "a disk, as no memory is spare");
    spills_small_blocks = !spare;
    credit = (int64_t)MIN_OF(MAX_OF(spare / 8, SMALLEST_STEP), LARGEST_STEP);
    if (budget.held + promised + wanted >= SMALLEST_WATCHED)
        oom_watch();
}

/* Returns whether the step had room for it. */
static bool charge(size_t size) {
    return size <= LARGEST_STEP &&
           atomic_fetch_sub_explicit(&credit, (int64_t)size, memory_order_relaxed) >= (int64_t)size;
}

/* A block takes at most half of what is spare, so that small ones, which are used more densely, stay in memory. */
static bool belongs_in_memory(size_t size, size_t growth) {
    return size < SMALLEST_LARGE_BLOCK ? !spills_small_blocks : spare && growth <= spare / 2;
}

static void *move_to_disk(void *block, size_t kept, size_t size) {
    void *moved = lacks_disk ? NULL : spill_allocate(size);
    lacks_disk |= !moved && size < SMALLEST_TABLE;
    if (size >= SMALLEST_TABLE)
        LOG("a block of %llu MiB %s; %llu MiB of memory are spare", mebibytes(size),
            moved ? "goes to a disk" : "finds no room on a disk", mebibytes(spare));
    if (moved && kept)
        memcpy(moved, block, kept);
    return moved;
}

static void release(void *block) {
    if (spill_holds(block)) {
        spill_free(block);
    } else {
        forget_table(block);
        __real_free(block);
    }
}

static void *keep_in_memory(void *block, size_t kept, size_t size, size_t growth, bool is_zeroed) {
    /* The watcher sees to the small ones. */
    if (growth >= SMALLEST_TABLE && growth > most)
        oom_give_up("out of memory: %llu MiB more are needed, only %llu MiB can be taken without endangering the JVM, "
                    "and no disk has room; set TMPDIR to a folder on a disk, or raise the memory limit",
                    mebibytes(growth), mebibytes(most));
    spare = LESS_BY(spare, growth);
    most = LESS_BY(most, growth);
    bool was_on_disk = spill_holds(block);
    if (!was_on_disk)
        forget_table(block);
    void *placed = is_zeroed ? calloc(1, size) : realloc(was_on_disk ? NULL : block, size);
    if (placed && was_on_disk) {
        memcpy(placed, block, kept);
        spill_free(block);
    }
    if (placed && size >= SMALLEST_TABLE && table_count < MOST_TABLES)
        tables[table_count++] = (struct table){placed, size};
    return placed;
}

static void *place_by_budget(void *block, size_t size, bool is_zeroed) {
    bool is_on_disk = spill_holds(block);
    size_t had = is_on_disk ? spill_size(block) : malloc_usable_size(block);
    if (is_on_disk && size <= had)
        return block;
    size_t kept = MIN_OF(had, size), growth = is_on_disk ? size : size - kept;
    if (!charge(growth))
        read_budget(growth);
    void *moved = belongs_in_memory(size, growth) ? NULL : move_to_disk(block, kept, size);
    if (!moved)
        return keep_in_memory(block, kept, size, growth, is_zeroed);
    release(block);
    return moved;
}

static bool is_plain(void *block) {
    return !spill_holds(block) && malloc_usable_size(block) < SMALLEST_TABLE;
}

static void *place_in_child(void *block, size_t size, bool is_zeroed) {
    if (!spill_holds(block))
        return is_zeroed ? calloc(1, size) : realloc(block, size);
    void *copy = malloc(size);
    return copy ? memcpy(copy, block, MIN_OF(size, spill_size(block))) : NULL;
}

static void *place(void *block, size_t size, bool is_zeroed) {
    if (is_forked)
        return place_in_child(block, size, is_zeroed);
    if (is_inside || (size < SMALLEST_LARGE_BLOCK && !spills_small_blocks && is_plain(block) && charge(size)))
        return is_zeroed ? calloc(1, size) : realloc(block, size);
    enter();
    void *placed = place_by_budget(block, size, is_zeroed);
    leave();
    return placed;
}

void __wrap_free(void *block) { // NOLINT(bugprone-reserved-identifier): the linker's name
    if (is_forked && spill_holds(block))
        return;
    if (is_inside || is_forked || is_plain(block)) {
        __real_free(block);
        return;
    }
    enter();
    release(block);
    leave();
}

static bool has_room(size_t size) {
    if (is_forked)
        return true;
    enter();
    read_budget(size);
    bool fits = size <= most || spill_has_room(size - spare);
    leave();
    return fits;
}

static void start_child(void) {
    is_forked = true;
    spill_forbid_writes();
}

void placement_start(void) {
    static const struct memory_source source = {place, has_room};
    pthread_atfork(NULL, NULL, start_child);
    memory_use_source(&source);
}
