/*
 * One range of addresses maps one sparse file. A block's part of the file is allocated before it is handed out, as
 * a store that finds the disk full raises SIGBUS, and becomes a hole again when it is freed.
 */
#include "base/budget/spill.h"

#include "base/budget/budget.h"
#include "base/budget/oom.h"
#include "base/budget/paced_write.h"
#include "base/budget/temporary.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/fs.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <unistd.h>

enum {
    HEADER_BYTES = 16,   /* Holds the length of the block with its header. */
    LONGEST_SLOT = 2048, /* Longer blocks are whole pages. */
    SLAB_BYTES = 256 << 10,
    LIKELY_BYTES = 1 << 30,
    SMALLEST_STEP = 256 << 10,
    TICK_MICROSECONDS = 1000
};

static const size_t LARGEST_RANGE = (size_t)1 << 42;

struct extent {
    size_t start, end;
};

static int file = -1;
static char *_Atomic range;
static size_t range_size;
/* The free extents in order, none touching the next. */
static struct extent *gaps;
static size_t gap_count, gap_capacity;
/* Short blocks are cut from slabs, which are never given back. A free one starts with the next of its length. */
static char *slab_next, *slab_end, *free_slots[LONGEST_SLOT / HEADER_BYTES + 1];
static struct sigaction earlier_bus_action;

bool spill_holds(const void *block) {
    const char *start = range;
    return start && (uintptr_t)block - (uintptr_t)start < range_size;
}

void spill_forbid_writes(void) {
    if (range)
        mprotect(range, range_size, PROT_READ);
}

static _Noreturn void give_up_for_the_disk(void) {
    oom_give_up("the disk that holds jloupe's tables is full or failing; free some space, or set TMPDIR to a folder on "
                "another disk");
}

/* A file system that never writes in place, such as ZFS, can run out of room for a page that it has. */
static void on_bus_error(int number, siginfo_t *info, UNUSED void *context) {
    if (info->si_code > 0 && spill_holds(info->si_addr))
        give_up_for_the_disk();
    sigaction(number, &earlier_bus_action, NULL);
    if (info->si_code <= 0)
        raise(number);
}

/* Grows at least as fast as this process makes pages dirty. Not every kernel counts blocks. */
static uint64_t dirtying_clock(void) {
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_oublock ? (uint64_t)usage.ru_oublock * 512
                            : (uint64_t)(usage.ru_minflt + usage.ru_majflt) * getpagesize();
}

/*
 * Stores into a mapping pass through no code of ours, and cgroup v1 does not slow them to the disk's pace. So the
 * thread that is running waits for the disk in this handler of a CPU timer. A thread of its own could be starved.
 */
static void on_tick(UNUSED int number) {
    static _Atomic uint64_t next_look;
    int earlier_errno = errno;
    if (dirtying_clock() >= next_look) {
        struct budget budget = budget_read();
        /* The kernel forgets a page that it failed to write, and the table would be wrong. */
        if (budget.writable < budget.room / 16 && fdatasync(file) != 0 && errno != EINVAL)
            give_up_for_the_disk();
        next_look = dirtying_clock() + MAX_OF(budget.room / 16, SMALLEST_STEP);
    }
    errno = earlier_errno;
}

static void set_handlers(void) {
    budget_read(); /* The first reading allocates, which on_tick must not. */
    sigaction(SIGBUS, &(struct sigaction){.sa_sigaction = on_bus_error, .sa_flags = SA_SIGINFO}, &earlier_bus_action);
    sigaction(SIGPROF, &(struct sigaction){.sa_handler = on_tick, .sa_flags = SA_RESTART}, NULL);
    struct timeval tick = {.tv_usec = TICK_MICROSECONDS};
    setitimer(ITIMER_PROF, &(struct itimerval){tick, tick}, NULL);
}

static bool insert_gap(size_t index, struct extent gap) {
    if (gap_count == gap_capacity) {
        struct extent *larger = realloc(gaps, (gap_capacity * 2 + 16) * sizeof *gaps);
        if (!larger)
            return false;
        gaps = larger;
        gap_capacity = gap_capacity * 2 + 16;
    }
    memmove(gaps + index + 1, gaps + index, (gap_count++ - index) * sizeof *gaps);
    gaps[index] = gap;
    return true;
}

static void remove_gap(size_t index) {
    memmove(gaps + index, gaps + index + 1, (--gap_count - index) * sizeof *gaps);
}

static bool open_range(size_t needed) {
    if (range)
        return true;
    file = temporary_file_on_disk((struct temporary_size){needed, MAX_OF(needed * 16, LIKELY_BYTES)});
    if (file < 0)
        return false;
    /* Makes btrfs write in place. The others refuse, and have no need. */
    ioctl(file, FS_IOC_SETFLAGS, &(int){FS_NOCOW_FL});
    /* `ulimit -v` or the CPU may allow less. Half of what they allow is left for others. */
    for (size_t size = LARGEST_RANGE; size / 2 >= needed; size /= 2) {
        char *start = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
        if (start == MAP_FAILED)
            continue;
        range_size = size / 2;
        munmap(start + range_size, range_size);
        if (!insert_gap(0, (struct extent){0, range_size})) {
            munmap(start, range_size);
            break;
        }
        madvise(start, range_size, MADV_DONTDUMP);
        range = start;
        set_handlers();
        return true;
    }
    close(file);
    return false;
}

static bool write_zeros(size_t start, size_t length) {
    static char zeros[64 << 10];
    for (size_t done = 0; done < length; done += sizeof zeros) {
        if (!paced_write_at(file, zeros, MIN_OF(length - done, sizeof zeros), start + done))
            return false;
    }
    return true;
}

static bool punch(size_t start, size_t length) {
    return fallocate(file, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, (off_t)start, (off_t)length) == 0;
}

static bool secure(size_t start, size_t length) {
    int result;
    while ((result = fallocate(file, 0, (off_t)start, (off_t)length)) != 0 && errno == EINTR)
        continue;
    if (result == 0 || (errno == EOPNOTSUPP && write_zeros(start, length)))
        return true;
    punch(start, length); /* What stays allocated is zeros, and serves the next block. */
    return false;
}

bool spill_has_room(size_t size) {
    return size < LARGEST_RANGE && open_range(size) && size <= temporary_disk_room(file);
}

static char *take_extent(size_t length) {
    if (!spill_has_room(length))
        return NULL;
    size_t index = 0;
    while (index < gap_count && gaps[index].end - gaps[index].start < length)
        index++;
    if (index == gap_count || !secure(gaps[index].start, length))
        return NULL;
    char *start = range + gaps[index].start;
    if ((gaps[index].start += length) == gaps[index].end)
        remove_gap(index);
    return start;
}

static char *take_slot(size_t length) {
    char **list = &free_slots[length / HEADER_BYTES], *slot = *list;
    if (slot) {
        memcpy(list, slot, sizeof *list);
        return memset(slot, 0, length);
    }
    if (!slab_next || length > (size_t)(slab_end - slab_next)) {
        if (!(slab_next = take_extent(SLAB_BYTES)))
            return NULL;
        slab_end = slab_next + SLAB_BYTES;
    }
    slab_next += length;
    return slab_next - length;
}

void *spill_allocate(size_t size) {
    if (size >= LARGEST_RANGE)
        return NULL;
    size_t length = ALIGN_UP(size + HEADER_BYTES, HEADER_BYTES);
    if (length > LONGEST_SLOT)
        length = ALIGN_UP(length, (size_t)getpagesize());
    char *header = length > LONGEST_SLOT ? take_extent(length) : take_slot(length);
    return header ? (char *)memcpy(header, &length, sizeof length) + HEADER_BYTES : NULL;
}

size_t spill_size(const void *block) {
    size_t length;
    memcpy(&length, (const char *)block - HEADER_BYTES, sizeof length);
    return length - HEADER_BYTES;
}

static void free_extent(size_t start, size_t end) {
    size_t index = 0;
    while (index < gap_count && gaps[index].start < start)
        index++;
    /* An extent that cannot be zeroed or listed is not used again. */
    if (!(punch(start, end - start) || write_zeros(start, end - start)) ||
        !insert_gap(index, (struct extent){start, end}))
        return;
    if (index + 1 < gap_count && gaps[index + 1].start == end) {
        gaps[index].end = gaps[index + 1].end;
        remove_gap(index + 1);
    }
    if (index && gaps[index - 1].end == start) {
        gaps[index - 1].end = gaps[index].end;
        remove_gap(index);
    }
}

void spill_free(void *block) {
    char *header = (char *)block - HEADER_BYTES;
    size_t length = spill_size(block) + HEADER_BYTES;
    if (length > LONGEST_SLOT) {
        free_extent(header - range, header - range + length);
    } else {
        memcpy(header, &free_slots[length / HEADER_BYTES], sizeof *free_slots);
        free_slots[length / HEADER_BYTES] = header;
    }
}
