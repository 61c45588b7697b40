/* Opening a sampler, and its ticks. */
#include "base/clock.h"
#include "base/log.h"
#include "evidence/private.h"
#include "evidence/sampler/private.h"
#include "hotspot/runtime/flags.h"
#include "target/ending.h"

#include <errno.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    MOST_FAILURES = 10,  /* Without a catch between them. */
    MOST_LATE_WAKES = 3, /* In a row. */
    REST_PER_WORK = 2    /* However high the rate is. */
};

static const double RETRY_SECONDS = 300e-6;
static const double READING_SECONDS = 1; /* How long methods and code are taken to stay what they were. */

double sampler_random(struct sampler *sampler) {
    return (double)(hash_word(hash_word(++sampler->random_state)) >> 11) / (double)(UINT64_C(1) << 53);
}

double sampler_process_seconds(const struct sampler *sampler) {
    struct timespec time;
    return clock_gettime(sampler->process_clock, &time) == 0 ? (double)time.tv_sec + (double)time.tv_nsec / 1e9 : -1;
}

/*
 * A tick that comes only once a busy thread has gone to sleep, or together with the program's own timers, would always
 * find the same places. A short slice lets us take a CPU at once. Kernels before 6.12 ignore it, and favour sleepers.
 */
static void wake_on_time(void) {
    struct {
        uint32_t size, policy;
        uint64_t flags;
        int32_t nice;
        uint32_t priority;
        uint64_t runtime, deadline, period;
    } attributes = {0};
    prctl(PR_SET_TIMERSLACK, 1);
    if (syscall(SYS_sched_getattr, 0, &attributes, sizeof attributes, 0) == 0) {
        attributes.runtime = 100000;
        syscall(SYS_sched_setattr, 0, &attributes, 0); /* Without it, ticks on a busy machine are just later. */
    }
}

struct error *sampler_begin_reading(struct sampler *sampler) {
    struct vm *vm = sampler->vm;
    double now = clock_seconds();
    bool is_current = now - sampler->reading_began < READING_SECONDS && sampler->reading == vm->snapshot.memory;
    sampler->mark = warnings_mark(vm->warnings);
    if (is_current) {
        thread_samples_continue(vm);
        return NULL;
    }
    if (sampler->has_old_mappings)
        target_refresh_mappings(vm->target);
    sampler->has_old_mappings = false;
    sampler->reading_began = now;
    sampler->has_ended |= target_has_ended(vm->target);
    shared_arena_release(&sampler->reading);
    TRY(vm_begin_running(vm));
    sampler->reading = shared_arena_hold(vm->snapshot.memory);
    return NULL;
}

/* Readers warn of what is only a JVM in motion, and the sampler counts that itself. */
struct error *sampler_end_reading(struct sampler *sampler, struct error *error) {
    struct vm *vm = sampler->vm;
    thread_samples_rest(vm);
    warnings_go_back(vm->warnings, sampler->mark);
    error = error_first(target_release(vm->target), error);
    sampler->has_ended |= error && target_has_ended(vm->target);
    /* If jloupe was stopped or starved, or another tracer was there first, only this tick is lost. */
    if (error && (sampler->has_ended || error->kind == ERROR_INTERRUPTED || ++sampler->failures < MOST_FAILURES)) {
        LOG("a tick is lost: %s", error->message);
        error_free(error);
        error = NULL;
    }
    return error_first(vm_check(vm), error);
}

static void start(struct sampler *sampler) {
    struct vm *vm = sampler->vm;
    sampler->profile = (struct profile){.jvm = evidence_jvm(sampler->evidence),
                                        .is_wall = sampler->sampling.is_wall,
                                        .has_native_frames = sampler->sampling.native_frames,
                                        .has_fine_debug_data = vm_flag_number(vm, XX_DEBUG_NON_SAFEPOINTS),
                                        .rate = sampler->sampling.rate};
    virtual_threads_prepare(vm);
    roster_open(sampler);
    target_forget_memory(vm->target);
    sampler->meter = pause_meter_open(vm);
    sampler->first_process_seconds = sampler_process_seconds(sampler);
    sampler->first_stopped_seconds = vm->target->paused_seconds;
    sampler->began = sampler->planned_tick = sampler->next_tick = sampler->virtual.last = clock_seconds();
    sampler->random_state = (uint64_t)(sampler->began * 1e9);
    roster_start_clocks(sampler);
}

static struct error *prepare(struct sampler *sampler) {
    struct target *target = sampler->vm ? sampler->vm->target : NULL;
    if (!target || !target->is_live)
        return error_new(ERROR_USAGE,
                         "%s is a file, which shows one instant; sampling needs the id of a process that "
                         "runs, and `jloupe stack --group` shows what the threads of a file were doing",
                         sampler->evidence->facts.name);
    if ((errno = clock_getcpuclockid(target->process_id, &sampler->process_clock)))
        return error_from_errno("cannot read the CPU time of %s", target->name);
    bool sees_sleepers = sleepers_open(&sampler->roster.sleepers, target);
    if (!sees_sleepers && sampler->sampling.is_wall)
        return error_new(ERROR_UNSUPPORTED,
                         "this kernel does not show where the threads of %s sleep, and waking them would disturb it; "
                         "use `jloupe stack --group`, or a profile of CPU time",
                         target->name);
    if (!thread_clocks_are_exact())
        warn_remark(target->warnings, "this kernel does not tell threads that run from those that wait for a CPU, so "
                                      "on a busy machine the places where threads wake get too large a share");
    if (!target_can_run(target))
        warn_remark(target->warnings, "%s is stopped by a signal, so nothing in it runs", target->name);
    wake_on_time();
    TRY(target_prepare_holds(target));
    TRY(sampler_begin_reading(sampler));
    start(sampler);
    return sampler_end_reading(sampler, NULL);
}

struct error *sampler_open(struct evidence *evidence, struct sampling sampling, struct sampler **out) {
    struct sampler *sampler = memory_allocate(1, sizeof *sampler);
    *sampler = (struct sampler){.evidence = evidence, .vm = evidence->vm, .sampling = sampling};
    struct error *error = prepare(sampler);
    if (error)
        sampler_close(sampler);
    *out = error ? NULL : sampler;
    return error;
}

void sampler_close(struct sampler *sampler) {
    if (!sampler)
        return;
    roster_close(&sampler->roster);
    calm_close(&sampler->virtual.calm);
    profile_free(&sampler->profile);
    jvm_load_free(&sampler->load);
    bag_free(&sampler->bag);
    shared_arena_release(&sampler->reading);
    VECTOR_FREE(&sampler->quarry);
    VECTOR_FREE(&sampler->pooled);
    free(sampler);
}

static struct error *tick(struct sampler *sampler, uint64_t arrival) {
    TRY(sampler_begin_reading(sampler));
    roster_discover(sampler);
    sampler->tick++;
    sampler->profile.totals.ticks++;
    roster_choose(sampler);
    struct error *error = (sampler->sampling.is_wall ? looks_for_wall : looks_for_cpu)(sampler, arrival);
    if (roster_drop_ended(sampler))
        sampler->has_ended |= target_has_ended(sampler->vm->target);
    if (!sampler->has_ended) {
        target_forget_memory(sampler->vm->target);
        pause_meter_look(&sampler->meter, sampler->vm, &sampler->load.collector, &sampler->load.arena);
    }
    /* A JVM that collects most of the time may leave no gap for counting at the interval's end. */
    bool owes_count = sampler->sampling.lists_threads && !sampler->virtual.is_current;
    if (!sampler->has_ended && (sampler->sampling.is_wall || owes_count))
        virtual_round(sampler, false);
    return sampler_end_reading(sampler, error);
}

static void sleep_until(double time) {
    struct timespec end = {(time_t)time, (long)((time - (double)(time_t)time) * 1e9)};
    while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &end, NULL) == EINTR)
        continue;
}

/* Ticks come at random times, since a program's own rhythm could keep step with any fixed one. */
struct error *sampler_run(struct sampler *sampler, double until) {
    double period = 1 / sampler->sampling.rate;
    while (!sampler->has_ended && sampler->next_tick < until && clock_seconds() < until) {
        sleep_until(sampler->next_tick);
        if (clock_seconds() - sampler->next_tick > TIMELY_SECONDS && sampler->late_wakes++ < MOST_LATE_WAKES) {
            sampler->next_tick = clock_seconds() + RETRY_SECONDS * (1 + sampler_random(sampler));
            continue;
        }
        sampler->late_wakes = 0;
        uint64_t arrival = thread_clocks_arrival();
        double work = -clock_thread_seconds();
        TRY(tick(sampler, arrival));
        work += clock_thread_seconds();
        double earliest = clock_seconds() + MIN_OF(REST_PER_WORK * work, MAX_OF(period, 0.1));
        sampler->planned_tick += period * (0.5 + sampler_random(sampler));
        if (sampler->planned_tick < earliest)
            sampler->planned_tick = earliest + period * sampler_random(sampler) / 2;
        sampler->next_tick = sampler->planned_tick;
    }
    if (!sampler->has_ended)
        sleep_until(until);
    return NULL;
}

bool sampler_has_ended(const struct sampler *sampler) {
    return sampler->has_ended;
}

struct profile *sampler_profile(struct sampler *sampler) {
    return &sampler->profile;
}
