/*
 * How much memory jloupe may take without endangering a JVM that shares its cgroup or its machine. "Memory" is what
 * the kernel cannot take back: malloc's, and files on a tmpfs. Page cache is room.
 *
 * Most code need not ask. memory_allocate() follows the budget by itself (base/budget/placement.h), and so do
 * temporary_file_create() and the writes of base/paced_write.h. Ask in order to size a cache, or to refuse early.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* In bytes, beyond what jloupe holds already, and under the tightest limit. Without a known limit they are huge. */
struct budget {
    uint64_t spare;   /* Leaves the neighbours room to grow. What exceeds it belongs on a disk. */
    uint64_t most;    /* May be taken for a while, where no disk can serve. */
    uint64_t lasting; /* May be left behind in files on a tmpfs. What ends with jloupe does not lessen it. */
    /* How much may be written to disk files before waiting for the disk. A cgroup that fills with unwritten pages can
     * call the OOM killer. 0 means that it is time to wait. */
    uint64_t writable;
    uint64_t room;   /* What is left for everybody. */
    uint64_t held;   /* What jloupe holds. */
    bool is_used_up; /* The OOM killer is near. */
};

/* Reads a few small files of the kernel's. Safe from any thread, and after the first call from a signal handler. */
struct budget budget_read(void);

/*
 * Names the process to leave room for, and the size that it may reach. Until then, whatever else is in a cgroup is
 * expected to double.
 */
void budget_protect(int pid, uint64_t full_size);
/* Counts bytes that jloupe has put into a file on a tmpfs as its own. */
void budget_count_file(uint64_t bytes, bool is_lasting);

/* For messages, rounded up. */
static inline unsigned long long mebibytes(uint64_t bytes) {
    return bytes / (1 << 20) + (bytes % (1 << 20) != 0);
}
