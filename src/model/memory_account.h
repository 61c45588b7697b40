/* What each resident byte of a JVM's process is for, as far as that can be told without following Java objects. */
#pragma once

#include "base/arena.h"
#include "base/ranges.h"
#include "model/memory_use.h"

enum memory_area {
    AREA_HEAP,
    AREA_METASPACE,
    AREA_SHARED_CLASSES,
    AREA_CODE_CACHE,
    AREA_COLLECTOR,
    AREA_STACKS,
    AREA_MALLOC_USED, /* These two are glibc's. */
    AREA_MALLOC_FREE,
    AREA_OTHER_ALLOCATOR, /* Its records are not read: this is all anonymous memory that nothing else claims. */
    AREA_LIBRARIES,
    AREA_FILES,
    AREA_UNEXPLAINED,
    AREA_COUNT
};

/* A loader can be there several times, since each of its hidden classes may have metaspace of its own. */
struct loader_metaspace {
    uint64_t loader; /* 0 for the boot loader. */
    uint64_t used, committed;
};

typedef VECTOR(struct loader_metaspace) loader_metaspace_list;

struct resident_file {
    const char *path;
    enum memory_area area;
    uint64_t resident, mapped;
};

struct resident_stack {
    uint64_t thread; /* Its java.lang.Thread; 0 while it attaches. */
    uint64_t resident;
};

typedef void block_visitor(void *context, uint64_t start, uint64_t size);

struct memory_account {
    struct memory_use use;
    struct process_limits limits;

    range_list resident[AREA_COUNT]; /* Sets that have no address in common. */
    /*
     * The evidence does not record what was resident. The sets then hold the pages that are not all zeros, and none of
     * a file.
     */
    bool is_by_content;
    uint64_t repeated_bytes; /* Further views of the heap's pages, which ps counts again and the sets leave out. */
    uint64_t swapped_bytes;

    /* An object of more than `humongous_size` has whole regions to itself. Both are 0 if none does. */
    uint64_t humongous_size, region_size;
    bool heap_use_lacks_waste; /* The rest of such an object's last region is not in `use.heap`. */

    uint64_t survivor_bytes; /* Spaces that the collector copies between, so that lasting objects cannot fill them. */

    bool ignores_requests_to_collect; /* As the one that the JDK makes when direct memory is full. */

    loader_metaspace_list loaders;
    VECTOR(struct resident_file) files;   /* Libraries too. */
    VECTOR(struct resident_stack) stacks; /* Of the JVM's list of Java threads. */
    size_t thread_count, malloc_arenas;
    uint64_t stack_bytes;        /* Reserved. */
    const char *other_allocator; /* NULL if there is only glibc's. */

    /* A word of the process, or 0. It can be asked for as long as the objects of the heap. */
    uint64_t (*word_at)(void *source, uint64_t address);
    /* Likewise the size of glibc's block that starts at the address; 0 if none is in use there. */
    uint64_t (*block_size_at)(const struct memory_account *account, uint64_t address);
    /* Likewise all of glibc's blocks, the free ones too. */
    void (*visit_blocks)(const struct memory_account *account, block_visitor *visit, void *context);
    void *source;
    range_list block_runs, block_memory; /* For those two. */
    struct arena arena;
};

void memory_account_free(struct memory_account *account);
