/*
 * One reading of a JVM, from one vm_pause() to the next. Its tables end with it. Its arena, which holds the metadata
 * that the reading used, lives on for as long as a result holds it.
 */
#pragma once

#include "base/map.h"
#include "base/shared_arena.h"
#include "base/warnings.h"
#include "hotspot/runtime/metadata_cache.h"

/* What must be done about a reading of a running JVM, from the least to the most. */
enum reading_need {
    NEEDS_NOTHING,
    NEEDS_RETRY,
    NEEDS_MOST_HELD,
    NEEDS_PAUSE
};

struct snapshot {
    struct shared_arena *memory;
    struct warnings_mark before_pause;
    double paused_seconds_before; /* The target's sum. */
    bool is_paused;               /* Between vm_pause() and vm_resume(), also of a file. */
    bool is_running;              /* The reading began with vm_begin_running(). */
    bool orders_reads;            /* An object is read no earlier than the reference to it. */
    bool is_collecting;           /* Objects may be moving. */
    bool threads_are_settled;
    enum reading_need need;
    const char *doubt;       /* Why, for the log; NULL if the reading counts. */
    struct instant *instant; /* That of the platform threads, once a running reading has taken it. */
    void *collector_state;
    struct code_cache *code; /* It has the tables of blobs and sites. */
    uint64_t long_text_bytes;

    /* The records of the metadata cache that this reading has made or checked. */
    struct map klass_by_address, method_by_address, location_by_key;

    /* Answers that are good for this reading alone. */
    struct map field_by_literal, slots_by_location, monitor_by_object;
    bool monitors_are_indexed;
};

/* Ends a reading whose code cache is closed, and gives its records back to the cache. Returns how many they were. */
size_t snapshot_end(struct snapshot *snapshot, struct metadata_cache *cache);
/* Starts one over the cache's present generation. The snapshot is zeroed or has ended. */
void snapshot_begin(struct snapshot *snapshot, struct metadata_cache *cache);
/* Frees the tables and gives up the arena, with nothing given back. */
void snapshot_close(struct snapshot *snapshot);
