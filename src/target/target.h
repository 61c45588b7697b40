/*
 * A live process or a core file: its bytes, threads and mappings. A process is only ever read. One thread uses a target
 * at a time, except for target_span(). What it gives is its own, and lives until target_close() unless it says
 * otherwise. Memory can be read without a pause, but only a pause makes it consistent.
 */
#pragma once

#include "base/arena.h"
#include "base/buffer.h"
#include "base/error.h"
#include "base/fatal_signal.h"
#include "base/vector.h"
#include "base/warnings.h"
#include "base/words.h"
#include "target/arch/arch.h"
#include "target/capture/format.h"

#include <sys/types.h>

enum {
    PAGE_SHIFT = 12,
    PAGE_BYTES = 1 << PAGE_SHIFT,
    CACHED_PAGES = 4096
};

struct mapping {
    uint64_t start, end;
    uint64_t file_offset;
    const char *path; /* As the target saw it; "[vdso]" and the like, or empty. */
    int protection;   /* PROT_ bits; processes only. */
    bool is_shared;   /* Processes only. */
    uint64_t inode;   /* Processes only. */
    struct module *module;
    uint64_t dynamic_section; /* Only of a library that a cut core knows from nothing but the linker's record. */
};

struct os_thread {
    pid_t id;
    pid_t inner_id;     /* In the process's own pid namespace; 0 if it has not been looked up. */
    bool has_registers; /* False for a thread that is stuck in the kernel. */
    bool is_unstopped;  /* It slept through the reading. Of its registers only sp and pc are known. */
    uint64_t turns;     /* Of such a thread: how often it had been on a CPU by then. */
    struct registers registers;
    double cpu_seconds; /* As a core tells it, or 0. */
};

/* One that a capture keeps: see facts.h. It points into the capture's bytes. */
struct kept_fact {
    const char *name, *text;
    size_t length;
};

struct target {
    const char *name; /* "process 123" or the core's path, for messages. */
    pid_t process_id;
    pid_t pid;      /* Through which it is read: the same, unless the process's first thread has exited. */
    pid_t inner_id; /* In its own pid namespace. A core knows only one id, which is also this one. */
    bool is_live;
    bool is_copy; /* A core that jloupe has just made of a process, and reads in its place. */
    time_t time;  /* Of the last pause, or when the core was written. */
    const struct arch *arch;
    const char *sysroot;
    struct warnings *warnings;

    VECTOR(struct mapping) mappings;  /* Sorted. A core knows only those of files. */
    VECTOR(struct os_thread) threads; /* Of a process, as they were in its last pause. */
    VECTOR(struct module *) modules;
    uint64_t modules_made;
    VECTOR(struct capture_library) libraries; /* The files that a capture holds whole. */
    VECTOR(struct kept_fact) facts;
    const uint8_t *core_bytes;
    size_t core_size;
    struct substitute_pages { /* See target_set_substitute_pages(). */
        uint64_t start, size;
        const uint8_t *bytes;
    } substitute_pages;
    double paused_seconds;      /* In which any thread was stopped. */
    struct fatal_signal signal; /* The one that a core was written for. */

    /* Reads that failed. A reader compares the count before and after a group of reads. */
    uint64_t fault_count;
    uint64_t fault_address;
    uint64_t loss_count; /* Those among them that asked for what a core has lost, and not for a wild address. */

    struct kept_bytes *kept; /* See kept.h. */
    uint64_t page_tag;       /* Added to the numbers in `pages` while no read may bypass target_read(). */

    const struct target_backend *backend;
    void *state;
    struct arena arena; /* Only for what is made once. */
    struct cached_page {
        uint64_t number_plus_one;
        const uint8_t *bytes;
    } pages[CACHED_PAGES];
};

/* A name made of digits is a process id; any other is a core file. `sysroot` may be NULL. */
struct error *target_open(const char *name, const char *sysroot, struct warnings *warnings, struct target **out);
void target_close(struct target *target);

/*
 * Stops every thread of a process. It runs on at target_resume(), when jloupe ends in any way, or when the pause
 * reaches its bound; from then on every read fails. Call both from one thread. A core ignores them.
 */
struct error *target_pause(struct target *target) MUST_USE;
/* Fails if the pause ended earlier, so that what was read must not be shown. The pause's warnings are then taken back.
 */
struct error *target_resume(struct target *target) MUST_USE;
/*
 * Stops just these threads, which are not held yet, beside any that are, and puts their registers into target->threads.
 * Those that have ended are taken out of it. The bound and the ways out are those of a pause. Name only threads that
 * run or have just run: a wait that the stop breaks starts anew. One helper process serves all holds, so they are
 * cheap.
 */
struct error *target_hold(struct target *target, const word_list *thread_ids) MUST_USE;
/* Lets go of them wholly, so that they are not traced between holds. Fails as target_resume() does. */
struct error *target_release(struct target *target) MUST_USE;
/* Starts that helper ahead of the first hold. Forking costs least while jloupe is small. */
struct error *target_prepare_holds(struct target *target) MUST_USE;
/* Whether it can go on by itself: a process that is not stopped by a signal. */
bool target_can_run(const struct target *target);
/* Lets one thread of a pause or a hold run for a moment. False for a core, or a process under SIGSTOP. */
bool target_nudge(struct target *target, pid_t thread_id);
/*
 * Reads the mappings of a process anew, which needs no pause. Pointers to mappings end here, and so do those to modules
 * that are gone and not pinned. If they cannot be read, the old ones stay. A core ignores it.
 */
void target_refresh_mappings(struct target *target);
/* Makes later reads of a running process fetch its memory anew. */
void target_forget_memory(struct target *target);
/*
 * For a running process: makes sure that these bytes, when next read, are no older than what was just read at
 * `earlier`. A pointer can lead to something that was not there yet when its page was cached.
 */
void target_order_reads(struct target *target, uint64_t earlier, uint64_t address, uint64_t size);

/* On failure `out` is zeroed and the fault is counted. */
bool target_read(struct target *target, uint64_t address, void *out, size_t size);

/* A little-endian number of up to 8 bytes; 0 on failure. */
static inline uint64_t target_number(struct target *target, uint64_t address, size_t size) {
    const struct cached_page *page = &target->pages[(address >> PAGE_SHIFT) % CACHED_PAGES];
    uint64_t value = 0;
    if (LIKELY(page->number_plus_one == (address >> PAGE_SHIFT) + 1 && address % PAGE_BYTES <= PAGE_BYTES - 8)) {
        memcpy(&value, page->bytes + address % PAGE_BYTES, 8);
        return size == 8 ? value : value & ((UINT64_C(1) << size * 8) - 1);
    }
    target_read(target, address, &value, size);
    return value;
}

static inline uint64_t target_word(struct target *target, uint64_t address) {
    return target_number(target, address, 8);
}

/* A C string of at most `limit` bytes, copied into the arena; NULL if it is unreadable or longer. */
const char *target_string(struct target *target, uint64_t address, size_t limit, struct arena *arena);

/*
 * Bulk access, safe from any thread. Returns the bytes at `address` and shortens `*size` to what can be had in one
 * piece, which is 0 if nothing is there. A core's bytes are not copied; a process's are copied into `scratch`.
 */
const uint8_t *target_span(const struct target *target, uint64_t address, size_t *size, struct buffer *scratch);

/* The lowest address from which one span is sure to reach this one: its core segment's start, or else its page's. */
uint64_t target_span_start(const struct target *target, uint64_t address);

enum {
    SIGNAL_INFO_BYTES = 24
};

/* From the start of a siginfo_t. Its thread is left 0. */
struct fatal_signal fatal_signal_decode(const uint8_t info[SIGNAL_INFO_BYTES]);
/* The lowest address from this one on that a core holds, or UINT64_MAX. For a process, the address itself. */
uint64_t target_next_present(const struct target *target, uint64_t address);
/* Whether the address lay in the part of a core that is cut off. */
bool target_has_lost(const struct target *target, uint64_t address);
bool target_has_lost_between(const struct target *target, uint64_t start, uint64_t end);
bool target_has_lost_any(const struct target *target);
/* From now on a core has lost these whole pages. */
void target_discard(struct target *target, uint64_t start, uint64_t end);

/* Whole pages that a core reads, but gives no span of, where it holds nothing. They replace any earlier ones. */
void target_set_substitute_pages(struct target *target, uint64_t start, const uint8_t *bytes, size_t size);

const struct mapping *target_mapping_at(const struct target *target, uint64_t address);
/* The kernel's name for a thread of a process, in the arena; NULL for a core, or if the thread has ended. */
const char *target_thread_name(const struct target *target, pid_t thread_id, struct arena *arena);
