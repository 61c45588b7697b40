/* What the parts of the sampler share. They run within a reading of the sampler's. */
#pragma once

#include "evidence/sampler.h"
#include "hotspot/gc/pause_meter.h"
#include "hotspot/runtime/calm.h"
#include "hotspot/threads/thread_sample.h"
#include "target/sleepers.h"
#include "target/thread_clock.h"

/* A sample of CPU time that waits for its interval's end. */
struct pending_sample {
    struct profile_row *row; /* NULL if its thread is not accepted. */
    double weight;           /* The ticks since its thread was last looked at. */
    bool is_in_system_call;
};

typedef VECTOR(struct pending_sample) pending_list;

/* One of the kernel's threads. */
struct member {
    struct thread_clock clock;
    pid_t inner_id;
    struct platform_thread java; /* Its address is 0 while the JVM does not list it. Its object is not kept. */
    char *name;                  /* As last read; may be NULL. */
    int64_t id;
    bool is_vms_own, is_carrier, has_ended;
    double born;  /* When it was found; far in the past for those that were there at the start. */
    double usage; /* Of one core, lately. */
    double looked;
    uint64_t looked_tick, looked_nanoseconds;

    /* In this interval. */
    uint64_t first_nanoseconds, first_user_nanoseconds, looks;
    int64_t first_allocated;
    pending_list samples;

    struct profile_row *asleep_in; /* While its clock has `asleep_turns`; NULL if that is not known or not accepted. */
    uint64_t asleep_turns;
    struct profile_row *ran_in; /* When it was last caught. */
    bool was_caught;
    double running_seconds; /* Of wall-clock time, that wait for its next catch. */
};

typedef VECTOR(struct member *) member_list;

struct roster {
    struct sleepers sleepers; /* Only for its folder, and for looks. It knows no thread. */
    member_list all;
    struct map by_id, by_inner_id;
    pid_t newest_id; /* That the kernel had given to anyone. */
    size_t next_minor;
    member_list due; /* At this tick. */
};

struct virtual_rounds {
    double last, next; /* Of the last round that has succeeded, and the earliest for the next. */
    struct virtual_counts counts, last_listed; /* The second may have been refused. */
    struct calm calm;                          /* Opened by the first round. */
    bool can_tell_calm, has_untracked;
    bool is_current; /* The last round has succeeded. */
};

struct sampler {
    struct evidence *evidence;
    struct vm *vm;
    struct sampling sampling;
    struct profile profile;
    struct roster roster;
    struct virtual_rounds virtual;
    struct pause_meter meter;
    VECTOR(struct quarry) quarry;
    struct bag bag;
    /* May be NULL. It gets each catch, with `prints` filled, and a NULL row if the sample does not count. */
    void (*note_catch)(void *context, struct member *member, const struct caught_thread *caught,
                       const struct thread_sample *sample, const struct profile_row *row);
    void *catch_context;
    frame_print_list prints; /* The hook's owner frees them. */
    clockid_t process_clock;
    uint64_t random_state, tick;
    double planned_tick, next_tick; /* They differ after a wake that came late. */
    int late_wakes, failures;
    double reading_began;
    struct shared_arena *reading; /* It tells whether the snapshot is still ours. */
    struct warnings_mark mark;
    bool has_ended, has_old_mappings;

    /* Of this interval. */
    double began, first_process_seconds, first_stopped_seconds;
    uint64_t first_tick;
    struct jvm_load load;
    pending_list pooled;        /* The samples of threads that have too few to stand alone. */
    double pooled_user_seconds; /* Outside the kernel, as far as it is known of those threads. */
    double accounted_seconds;   /* Of CPU: what has been settled thread by thread. */
};

/* Takes up the sampler's reading, or begins a new one. */
struct error *sampler_begin_reading(struct sampler *sampler);
/* Takes the error of the work in between, and returns it unless sampling can go on. */
struct error *sampler_end_reading(struct sampler *sampler, struct error *error);
/* Of CPU. Negative once the process is gone. */
double sampler_process_seconds(const struct sampler *sampler);
/* Uniform in [0, 1). */
double sampler_random(struct sampler *sampler);
/* Whether its time belongs into the profile, if its name is accepted. */
bool member_is_shown(const struct sampler *sampler, const struct member *member);
/* With its last known name, id and kind, and no stack. */
struct java_thread member_thread(const struct member *member);

/* roster.c: which threads there are, and which to look at. */
void roster_open(struct sampler *sampler);
/* Right as the first interval begins. */
void roster_start_clocks(struct sampler *sampler);
void roster_close(struct roster *roster);
/* Finds new threads. The second way misses none, and takes a millisecond for a thousand. */
void roster_discover(struct sampler *sampler);
void roster_discover_all(struct sampler *sampler);
/* Fills `due`, in a random order. */
void roster_choose(struct sampler *sampler);
/* Notes a look at a member whose clock is up to date. */
void roster_note_look(struct sampler *sampler, struct member *member, double now);
void roster_set_name(struct member *member, const char *name);
/* Settles and frees those that have ended. Returns whether there were any. */
bool roster_drop_ended(struct sampler *sampler);

/* looks.c: reading the threads that are due. */
struct error *looks_for_cpu(struct sampler *sampler, uint64_t arrival);
/* Catches those that are due, also if they wait for a CPU. */
struct error *looks_for_runnable(struct sampler *sampler, uint64_t arrival);
struct error *looks_for_wall(struct sampler *sampler, uint64_t arrival);
/* The row of a thread that is asleep, without a stop. False if it runs. Its clock must be up to date. */
bool looks_at_sleeper(struct sampler *sampler, struct member *member, struct profile_row **out);
/* The row for a thread's time that has no stack; NULL if the thread is not accepted. */
struct profile_row *looks_gap(struct sampler *sampler, const struct member *member, enum profile_gap gap);

/* virtual.c: counts the virtual threads, and in a wall-clock profile samples the unmounted ones, if it is time to. */
void virtual_round(struct sampler *sampler, bool is_forced);

/* shares.c: from samples to time. */
void shares_settle_member(struct sampler *sampler, struct member *member);
/* After all members. `process_seconds` is negative if it is not known. Returns the CPU time of the interval. */
double shares_settle_pool(struct sampler *sampler, double process_seconds);
