#include "evidence/sampler/collector_watch.h"

#include "base/clock.h"
#include "base/cstring.h"
#include "base/log.h"
#include "hotspot/gc/collector.h"
#include "hotspot/runtime/calm.h"
#include "target/procfs.h"

enum {
    MOST_SURVEYED = 256
};

static const double SURVEY_SECONDS = 0.04, BUSY_COLLECTOR = 0.1, YOUNG_JVM_SECONDS = 5;

/* The kernel's names are cut after 15 characters. */
static bool is_collectors(const struct member *member) {
    static const char *const prefixes[] = {"GC ",  "G1 ",     "Gang worker", "CMS ",    "Concurrent Mark", "ParGC",
                                           "Shen", "ZWorker", "ZDriver",     "XWorker", "XDriver",         "VM Thread"};
    for (size_t i = 0; !member->java.address && member->name && i < COUNT_OF(prefixes); i++) {
        if (string_starts_with(member->name, prefixes[i]))
            return true;
    }
    return false;
}

static double used_seconds(struct sampler *sampler, struct member *member) {
    member->has_ended |= !thread_clock_read(sampler->roster.sleepers.folder, &member->clock);
    return (double)LESS_BY(member->clock.nanoseconds, member->first_nanoseconds) / 1e9;
}

void collector_watch_start(struct collector_watch *watch, struct sampler *sampler, struct activity *activity) {
    struct vm *vm = sampler->vm;
    *watch = (struct collector_watch){sampler, activity, safepoint_find_variables(vm), clock_seconds(), 0, 0};
    double age = procfs_age_seconds(vm->target->pid);
    activity->life_share = age >= YOUNG_JVM_SECONDS ? sampler->meter.counted_seconds / age : 0;
    activity->collects_concurrently = vm->runtime.collector->resolve;
}

void collector_watch_resume(struct collector_watch *watch) {
    struct sampler *sampler = watch->sampler;
    watch->looked = clock_seconds();
    /* Without counters, only the time that was looked at can be told. */
    if (!sampler->meter.times[0])
        sampler->began = sampler->meter.looked = watch->looked;
}

uint64_t collector_watch_epoch(const struct collector_watch *watch) {
    struct vm *vm = watch->sampler->vm;
    uint64_t collections = vm_get(vm, collected_heap(vm), VM_HEAP_TOTAL_COLLECTIONS);
    return collections + (vm->runtime.collector->resolve ? safepoint_read(vm, watch->safepoint).number : 0);
}

bool collector_watch_is_stopped(const struct collector_watch *watch) {
    struct vm *vm = watch->sampler->vm;
    struct safepoint_state state = safepoint_read(vm, watch->safepoint);
    return state.is_awaited || state.is_reached || calm_is_collecting(vm);
}

bool row_is_held_in_java(const struct profile_row *row) {
    const struct method *top = row->stance.call->line->location.method;
    return row->stance.status == STATUS_RUNNABLE && !row->stance.awaited && top &&
           (!(top->access & ACC_NATIVE) || string_equals(top->holder->name, "java.lang.reflect.Array") ||
            string_starts_with(top->name, "defineClass") || method_is(top, "java.lang.Object", "clone"));
}

static void count_place(held_place_list *places, const struct profile_row *row) {
    VECTOR_EACH (place, places) {
        if (place->row->stance.call == row->stance.call) {
            place->count++;
            return;
        }
    }
    VECTOR_PUSH(places, {row, 1});
}

/* The thread that asked for a collection, or that found no room, sleeps until it is over. */
static void survey(struct collector_watch *watch) {
    struct sampler *sampler = watch->sampler;
    struct activity *activity = watch->activity;
    const member_list *all = &sampler->roster.all;
    roster_discover(sampler);
    bool has_asker = false, has_held = false, was_stopped = collector_watch_is_stopped(watch);
    for (size_t seen = 0, read = 0; seen < all->count && read < MOST_SURVEYED; seen++) {
        struct member *member = all->items[watch->next_surveyed++ % all->count];
        struct profile_row *row;
        if (!member_is_shown(sampler, member) || !thread_clock_read(sampler->roster.sleepers.folder, &member->clock) ||
            member->clock.nanoseconds == member->looked_nanoseconds)
            continue;
        read++;
        if (!looks_at_sleeper(sampler, member, &row) || !row || !row->stance.call)
            continue;
        const struct method *top = row->stance.call->line->location.method;
        bool asks = top && method_is(top, "java.lang.Runtime", "gc"), is_held = row_is_held_in_java(row);
        if (asks || is_held)
            count_place(asks ? &activity->askers : &activity->held, row);
        else
            member->looked_nanoseconds = member->clock.nanoseconds; /* It is left out until it runs again. */
        has_asker |= asks;
        has_held |= is_held;
    }
    LOG("a survey has met %s caller of System.gc()", has_asker ? "a" : "no");
    activity->surveys++;
    activity->surveys_with_asker += has_asker;
    activity->surveys_with_stall += has_held && !was_stopped && !collector_watch_is_stopped(watch);
}

static void time_other_stops(struct collector_watch *watch, double seconds) {
    struct vm *vm = watch->sampler->vm;
    struct safepoint_state state = safepoint_read(vm, watch->safepoint);
    if (!state.is_reached || calm_is_collecting(vm))
        return;
    watch->activity->stopped_seconds += seconds;
    const char *name = safepoint_operation_name(vm, &state);
    if (name)
        watch->activity->stop_operation = arena_copy_string(&watch->activity->arena, name);
}

void collector_watch_look(struct collector_watch *watch) {
    struct sampler *sampler = watch->sampler;
    struct activity *activity = watch->activity;
    target_forget_memory(sampler->vm->target);
    pause_meter_look(&sampler->meter, sampler->vm, &activity->collector, &activity->arena);
    double now = clock_seconds(), process = sampler_process_seconds(sampler);
    time_other_stops(watch, now - watch->looked);
    watch->looked = now;
    activity->seconds = now - sampler->began;
    activity->collector.seconds = MIN_OF(activity->collector.seconds, activity->seconds);
    activity->cpu_seconds = MAX_OF(activity->cpu_seconds, process - sampler->first_process_seconds);
    if (now < watch->next_survey)
        return;
    activity->collector_cpu_seconds = 0;
    VECTOR_EACH (member, &sampler->roster.all)
        activity->collector_cpu_seconds += is_collectors(*member) ? used_seconds(sampler, *member) : 0;
    bool is_busy = activity->collector_cpu_seconds >= BUSY_COLLECTOR * activity->cpu_seconds &&
                   (activity->collects_concurrently || activity->collector.collections);
    if (sampler->meter.is_collecting || is_busy)
        survey(watch);
    watch->next_survey = clock_seconds() + SURVEY_SECONDS * (0.5 + sampler_random(sampler));
}

void collector_watch_finish(struct collector_watch *watch) {
    struct sampler *sampler = watch->sampler;
    struct activity *activity = watch->activity;
    VECTOR_EACH (each, &sampler->roster.all) {
        struct member *member = *each;
        if (!activity->surveys || !member_is_shown(sampler, member) || used_seconds(sampler, member) <= 0 ||
            member->has_ended || member->first_allocated < 0)
            continue;
        int64_t bytes = thread_samples_allocated_bytes(sampler->vm, member->java.address) - member->first_allocated;
        activity->allocated_bytes += (uint64_t)MAX_OF(bytes, 0);
        if (bytes > (int64_t)activity->most_allocated_bytes) {
            activity->most_allocated_bytes = (uint64_t)bytes;
            activity->most_allocating = arena_copy_string(&activity->arena, member->name);
        }
    }
}
