/* The end of an interval. */
#include "base/clock.h"
#include "evidence/private.h"
#include "evidence/sampler/private.h"
#include "hotspot/gc/heap_use.h"
#include "target/ending.h"
#include "target/procfs.h"

static const double BUSY_SHARE = 0.05;
static const double SHORT_INTERVAL = 1; /* It may end before the virtual threads could be listed. */

/* The last sample in the method that has most of them. */
static struct profile_row *most_usual_row(const pending_list *samples) {
    struct map count_by_function = {0};
    struct profile_row *best = NULL;
    size_t most = 0;
    VECTOR_EACH (sample, samples) {
        const struct profile_call *top = sample->row ? sample->row->stance.call : NULL;
        if (!top)
            continue;
        size_t count = (size_t)map_get(&count_by_function, top->line->function->index) + 1;
        map_put(&count_by_function, top->line->function->index, (void *)count);
        best = count >= most ? sample->row : best;
        most = MAX_OF(most, count);
    }
    map_free(&count_by_function);
    return best;
}

static void list_thread(struct sampler *sampler, struct member *member, double interval) {
    struct java_thread thread = member_thread(member);
    struct thread_load load = {.name = arena_copy_string(&sampler->load.arena, thread.name),
                               .id = thread.id,
                               .target_id = member->clock.id,
                               .kind = thread.kind,
                               .cpu_seconds =
                                   (double)LESS_BY(member->clock.nanoseconds, member->first_nanoseconds) / 1e9,
                               .allocated_bytes = -1};
    if (thread.kind == THREAD_PLATFORM) {
        int64_t allocated = thread_samples_allocated_bytes(sampler->vm, member->java.address);
        load.allocated_bytes = allocated < 0 ? -1 : MAX_OF(allocated - member->first_allocated, 0);
        member->first_allocated = MAX_OF(allocated, member->first_allocated);
    }
    struct profile_row *usual = most_usual_row(&member->samples);
    bool is_busy = usual && load.cpu_seconds >= BUSY_SHARE * interval;
    if (member_is_shown(sampler, member) && (is_busy || !looks_at_sleeper(sampler, member, &load.doing)))
        load.doing = usual ? usual : member->ran_in;
    VECTOR_PUSH(&sampler->load.threads, load);
}

static void measure_memory(struct sampler *sampler) {
    struct heap_use heap = heap_use_read(sampler->vm);
    sampler->load.heap_used = heap.used;
    sampler->load.heap_maximum = heap.maximum;
    sampler->load.resident_bytes = procfs_resident_bytes(sampler->vm->target->pid);
}

/* Gives what is not yet given of the interval's wall-clock time. */
static struct error *look_at_all(struct sampler *sampler) {
    sampler->roster.due.count = 0;
    VECTOR_EACH (member, &sampler->roster.all)
        VECTOR_PUSH(&sampler->roster.due, *member);
    virtual_round(sampler, true);
    return looks_for_wall(sampler, thread_clocks_arrival());
}

static void warn_about_virtual_threads(struct sampler *sampler, double now) {
    struct warnings *warnings = sampler->vm->warnings;
    if (sampler->virtual.has_untracked)
        warn_partial(warnings, "some unmounted virtual threads are left out: with -Djdk.trackAllThreads=false, only "
                               "`jloupe stack` can find them");
    if (sampler->sampling.is_wall && sampler->vm->runtime.facts.has_virtual_threads && !sampler->has_ended &&
        sampler->virtual.last <= sampler->began && now - sampler->began > SHORT_INTERVAL)
        warn_partial(warnings, "unmounted virtual threads are left out for a part of the time: the JVM's lists of them "
                               "changed whenever they were read");
}

struct error *sampler_settle(struct sampler *sampler, struct jvm_load *out) {
    *out = (struct jvm_load){.jvm = sampler->profile.jvm};
    TRY(sampler_begin_reading(sampler));
    struct target *target = sampler->vm->target;
    sampler->has_ended |= target_has_ended(target);
    struct error *error = NULL;
    if (!sampler->has_ended) {
        roster_discover_all(sampler);
        error = sampler->sampling.is_wall ? look_at_all(sampler) : NULL;
        pause_meter_look(&sampler->meter, sampler->vm, &sampler->load.collector, &sampler->load.arena);
        measure_memory(sampler);
    }
    VECTOR_EACH (member, &sampler->roster.all)
        (*member)->has_ended |= !thread_clock_read(sampler->roster.sleepers.folder, &(*member)->clock);
    double process = sampler_process_seconds(sampler), now = clock_seconds();
    roster_drop_ended(sampler);
    VECTOR_EACH (member, &sampler->roster.all) {
        if (sampler->sampling.lists_threads)
            list_thread(sampler, *member, now - sampler->began);
        shares_settle_member(sampler, *member);
    }
    if (sampler->sampling.lists_threads && !sampler->has_ended)
        virtual_round(sampler, false);
    *out = sampler->load;
    out->jvm = sampler->profile.jvm;
    out->seconds = now - sampler->began;
    out->cpu_seconds = shares_settle_pool(sampler, process < 0 ? -1 : process - sampler->first_process_seconds);
    out->collector.seconds = MIN_OF(out->collector.seconds, out->seconds);
    out->virtual = sampler->virtual.counts;
    struct profile_totals *totals = &sampler->profile.totals;
    totals->seconds += out->seconds;
    totals->cpu_seconds += out->cpu_seconds;
    totals->stopped_seconds += target->paused_seconds - sampler->first_stopped_seconds;
    error = sampler_end_reading(sampler, error);
    warn_about_virtual_threads(sampler, now);
    evidence_note_pause(sampler->evidence);

    sampler->load = (struct jvm_load){0};
    sampler->first_tick = sampler->tick;
    sampler->began = now;
    sampler->first_process_seconds = process;
    sampler->first_stopped_seconds = target->paused_seconds;
    return error;
}
