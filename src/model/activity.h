/* What a process has done while `why` watched it: the threads that kept running, and the collector. */
#pragma once

#include "model/load.h"

/* A frame that is in a loop, at one moment. */
struct loop_state {
    uint32_t depth;     /* The number of older frames. */
    uint32_t head, bci; /* Of the outermost loop around it, and of its own place. */
    bool is_of_program, is_awaited, takes_items, has_outer_cause;
    bool is_known, has_variables, is_cut; /* Of the hashes. */
    /* Hashes without addresses: of its iterators and numbers, of all that its variables lead to, and of its fields. */
    uint64_t cursors, variables, fields;
    uint64_t guess; /* One hash for the three if the variables could only be guessed, and all were read. Else 0. */
    bool is_in_inner_loop;
};

/* One stop of a running thread. It has had a CPU since the one before. */
struct moment {
    const struct profile_row *row;
    double time;
    uint64_t state; /* A hash of its general registers, its Java frames, and the fields that it counts in. */
    const uint64_t
        *frame_hashes; /* From the oldest frame of the row. Of frames that a compiler has merged, the first has it. */
    uint32_t frame_count;
    /* How many frames, from the oldest, have the same bytes as at the moment before. */
    uint32_t steady_frames;
    bool follows_collection; /* Then moved objects explain any change. */
    bool is_in_system_call;
    const struct loop_state *loops; /* The oldest first. They are read only while they may matter. */
    uint32_t loop_count;
    bool is_in_request;
    bool has_stale_objects; /* A collection came between the stop and the reading of the loops' variables. */
};

/* A platform or virtual thread that was running as the watch began. */
struct runner {
    int64_t id;
    VECTOR(struct moment) moments;
    bool has_rested;    /* It went to sleep by itself, gave way to another virtual thread, or ended. */
    double cpu_seconds; /* Between its first moment and its last, as are the next. */
    bool has_transfers;
    uint64_t transfers, transferred_bytes; /* By read() and write(), but not by recv() and send(). */
};

/* A place at which threads were found waiting for the collector. */
struct held_place {
    const struct profile_row *row;
    unsigned count;
};

typedef VECTOR(struct held_place) held_place_list;

/* A pause that was timed to its end. */
struct long_pause {
    double seconds;
    bool is_collection;
    char cause[96]; /* The collector's, or the name of the JVM's operation. Empty if it is not known. */
};

struct activity {
    double seconds;
    double cpu_seconds, collector_cpu_seconds; /* Of the whole process, and of the collector's threads. */
    VECTOR(struct runner *) runners;

    struct collector_load collector;
    bool collects_concurrently; /* Then a thread that finds no room waits, while the others run on. */
    double life_share;          /* Of the time since the JVM's start, in pauses. 0 if it is not known. */
    /* While the collector works, the threads that have run are surveyed for those that wait for it. */
    unsigned surveys, surveys_with_asker, surveys_with_stall;
    held_place_list askers, held; /* In System.gc(), and in any other Java code. */
    uint64_t allocated_bytes, most_allocated_bytes;
    const char *most_allocating; /* The name of that thread; may be NULL. */

    double stopped_seconds;     /* At safepoints that are no collections. */
    const char *stop_operation; /* Of the last of them; may be NULL. */
    struct long_pause pause;    /* Right before the watch, if that was begun because of it. */

    struct profile profile; /* It keeps the rows. */
    struct arena arena;
};

/* Takes NULL. */
void activity_free(struct activity *activity);
