#include "evidence/follower.h"

#include "base/clock.h"
#include "evidence/private.h"
#include "evidence/sampler/collector_watch.h"
#include "hotspot/runtime/guess.h"
#include "hotspot/threads/counters.h"
#include "hotspot/threads/inspector.h"
#include "target/procfs.h"

enum {
    RATE = 100,
    MOST_FOLLOWED = 4, /* In one tick. */
    ENOUGH_MOMENTS = 24,
    /* A thread that has waited for a CPU since its last stop is unchanged, and that must not look like a loop. */
    SHORTEST_RUN_NANOSECONDS = 200000
};

struct transfers {
    bool is_known;
    uint64_t calls, bytes;
};

struct trail {
    pid_t id;
    struct runner *runner;
    frame_print_list prints;
    uint64_t epoch, first_nanoseconds, stopped_nanoseconds;
    struct transfers first_transfers;
};

struct follower {
    struct sampler *sampler;
    struct activity *activity;
    struct runner_questions questions;
    VECTOR(struct trail) trails;
    struct collector_watch collector;
    size_t next_extra;
    double next_tick;
    uint64_t tick_epoch;
    struct error *failure;
};

static uint64_t number_after(const char *text, const char *label) {
    const char *place = strstr(text, label);
    return place ? strtoull(place + strlen(label), NULL, 10) : 0;
}

static struct transfers read_transfers(const struct sampler *sampler, pid_t id) {
    char text[512];
    if (!procfs_read_thread(sampler->roster.sleepers.folder, id, "io", NULL, text, sizeof text))
        return (struct transfers){0};
    return (struct transfers){true, number_after(text, "syscr:") + number_after(text, "syscw:"),
                              number_after(text, "rchar:") + number_after(text, "wchar:")};
}

static uint32_t count_steady_frames(const frame_print_list *before, const frame_print_list *now) {
    for (size_t i = 1; i <= now->count; i++) {
        const struct frame_print *print = &now->items[now->count - i];
        const struct frame_print *old = i <= before->count ? &before->items[before->count - i] : NULL;
        if (!old || old->depth != print->depth || old->hash != print->hash || i == now->count)
            return print->depth;
    }
    return 0;
}

static void measure_use(struct sampler *sampler, struct trail *trail) {
    struct runner *runner = trail->runner;
    struct transfers transfers = read_transfers(sampler, trail->id);
    if (runner->moments.count == 1) {
        trail->first_nanoseconds = trail->stopped_nanoseconds;
        trail->first_transfers = transfers;
    }
    runner->cpu_seconds = (double)(trail->stopped_nanoseconds - trail->first_nanoseconds) / 1e9;
    runner->has_transfers = transfers.is_known && trail->first_transfers.is_known;
    runner->transfers = LESS_BY(transfers.calls, trail->first_transfers.calls);
    runner->transferred_bytes = LESS_BY(transfers.bytes, trail->first_transfers.bytes);
}

/* The thread runs on, so what its variables lead to may be gone. That is no damage to report. */
static void inspect(struct follower *follower, struct runner *runner, const struct thread_sample *sample) {
    struct vm *vm = follower->sampler->vm;
    struct guess guess;
    guess_begin(vm, &guess);
    struct inspector *inspector = vm_inspector_open_sample(vm, sample);
    follower->questions.inspect(runner, inspector, sample->shown, &follower->activity->arena);
    vm_inspector_close(inspector);
    guess_end(vm, &guess);
    struct moment *moment = VECTOR_LAST(&runner->moments);
    if (!moment->loop_count)
        return;
    thread_samples_refresh(vm);
    moment->has_stale_objects = collector_watch_epoch(&follower->collector) != follower->tick_epoch ||
                                collector_watch_is_stopped(&follower->collector);
}

static void note_catch(void *context, struct member *member, const struct caught_thread *caught,
                       const struct thread_sample *sample, const struct profile_row *row) {
    struct follower *follower = context;
    struct trail *trail = follower->trails.items;
    while (trail->id != member->clock.id)
        trail++;
    struct runner *runner = trail->runner;
    member->has_ended |= !thread_clock_read(follower->sampler->roster.sleepers.folder, &member->clock);
    trail->stopped_nanoseconds = member->clock.nanoseconds;
    if (!row || !row->stance.call || sample->is_amid_collection)
        return;
    /* A virtual thread that yields in a loop leaves its carrier's own frames on top for a part of the time. */
    if (member->is_carrier && sample->shown->kind != THREAD_VIRTUAL)
        return;
    runner->id = member->is_carrier && !runner->moments.count ? sample->shown->id : runner->id;
    runner->has_rested |= sample->shown->id != runner->id;
    struct moment moment = {.row = row,
                            .time = clock_seconds(),
                            .state = hash_bytes(caught->registers.value, sizeof caught->registers.value),
                            .steady_frames = count_steady_frames(&trail->prints, &follower->sampler->prints),
                            .is_in_system_call = caught->is_in_system_call};
    const struct stack *stack = sample->shown->stack;
    uint64_t *hashes = arena_allocate(&follower->activity->arena, stack->count, sizeof *hashes);
    VECTOR_EACH (print, &follower->sampler->prints) {
        moment.state = hash_word(moment.state) + print->hash;
        hashes[print->depth] = print->hash;
    }
    moment.state += counters_hash(follower->sampler->vm, stack, &caught->registers);
    moment.frame_hashes = hashes;
    moment.frame_count = stack->count;
    uint64_t epoch = collector_watch_epoch(&follower->collector);
    moment.follows_collection = epoch != trail->epoch;
    trail->epoch = epoch;
    frame_print_list older = trail->prints;
    trail->prints = follower->sampler->prints;
    follower->sampler->prints = older;
    VECTOR_PUSH(&runner->moments, moment);
    measure_use(follower->sampler, trail);
    inspect(follower, runner, sample);
}

/* Returns whether it takes one of the tick's places. */
static bool approach(struct follower *follower, struct trail *trail) {
    struct sampler *sampler = follower->sampler;
    struct member *member = map_get(&sampler->roster.by_id, trail->id);
    struct profile_row *row;
    if (!member || !thread_clock_read(sampler->roster.sleepers.folder, &member->clock)) {
        trail->runner->has_rested = true;
        return false;
    }
    if (looks_at_sleeper(sampler, member, &row)) {
        /* A safepoint puts any thread to sleep, also on its way out of native code. */
        trail->runner->has_rested |=
            row && row->stance.call && !row_is_held_in_java(row) && !collector_watch_is_stopped(&follower->collector);
        return false;
    }
    if (member->clock.nanoseconds - trail->stopped_nanoseconds < SHORTEST_RUN_NANOSECONDS)
        return true;
    VECTOR_PUSH(&sampler->roster.due, member);
    return true;
}

/* A few threads get all ticks until they have enough moments. The places that are left go round. */
static void choose(struct follower *follower) {
    size_t count = follower->trails.count, taken = 0;
    follower->sampler->roster.due.count = 0;
    for (int round = 0; round < 2; round++) {
        for (size_t i = 0; i < count && taken < MOST_FOLLOWED; i++) {
            struct trail *trail = &follower->trails.items[round ? follower->next_extra++ % count : i];
            if ((trail->runner->moments.count >= ENOUGH_MOMENTS) == round &&
                !follower->questions.is_settled(trail->runner))
                taken += approach(follower, trail);
        }
    }
}

static struct error *tick(struct follower *follower) {
    struct sampler *sampler = follower->sampler;
    TRY(sampler_begin_reading(sampler));
    choose(follower);
    follower->tick_epoch =
        collector_watch_is_stopped(&follower->collector) ? UINT64_MAX : collector_watch_epoch(&follower->collector);
    struct error *error = looks_for_runnable(sampler, thread_clocks_arrival());
    if (!sampler->has_ended)
        collector_watch_look(&follower->collector);
    return sampler_end_reading(sampler, error);
}

struct error *follower_open(struct evidence *evidence, struct runner_questions questions, struct follower **out) {
    struct sampler *sampler;
    *out = NULL;
    struct warnings_mark mark = warnings_mark(evidence->warnings);
    TRY(sampler_open(evidence, (struct sampling){.rate = RATE, .lists_threads = true}, &sampler));
    warnings_go_back(evidence->warnings, mark); /* They are about a profile's shares. */
    struct follower *follower = *out = memory_allocate(1, sizeof *follower);
    *follower = (struct follower){
        .sampler = sampler, .activity = memory_allocate(1, sizeof *follower->activity), .questions = questions};
    sampler->note_catch = note_catch;
    sampler->catch_context = follower;
    collector_watch_start(&follower->collector, sampler, follower->activity);
    return NULL;
}

static uint64_t hash_of_top(const struct stack *stack) {
    const struct method *top = stack->frames[0].location->method;
    return hash_word((uintptr_t)top) + stack->count;
}

/* Many threads at one place must not use up the time, so one of each place goes first. */
void follower_aim(struct follower *follower, const struct thread_dump *dump) {
    struct activity *activity = follower->activity;
    struct map first_by_place = {0};
    /* The reading may have woken every thread. Surveys are for those that were at work in it, or run later. */
    VECTOR_EACH (thread, &dump->threads) {
        struct member *member = map_get(&follower->sampler->roster.by_id, thread->target_id);
        if (member && thread_clock_read(follower->sampler->roster.sleepers.folder, &member->clock))
            member->looked_nanoseconds =
                thread->status == STATUS_RUNNABLE || thread->partner ? 0 : member->clock.nanoseconds;
    }
    for (int round = 0; round < 2; round++) {
        VECTOR_EACH (thread, &dump->threads) {
            const struct java_thread *shown = thread->partner ?: thread;
            struct member *member = map_get(&follower->sampler->roster.by_id, thread->target_id);
            if (thread->kind != THREAD_PLATFORM || !member || shown->status != STATUS_RUNNABLE || !shown->stack->count)
                continue;
            uint64_t place = hash_of_top(shown->stack);
            if (!map_get(&first_by_place, place))
                map_put(&first_by_place, place, member);
            if ((map_get(&first_by_place, place) != member) != round)
                continue;
            const struct method *top = shown->stack->frames[0].location->method;
            const uint64_t no_arrivals[2] = {0};
            if (top && top->access & ACC_NATIVE && member->usage <= 0 &&
                thread_clock_place(follower->sampler->roster.sleepers.folder, &member->clock, no_arrivals) ==
                    PLACE_ASLEEP)
                continue;
            struct runner *runner = ARENA_NEW(&activity->arena, struct runner);
            runner->id = shown->id;
            VECTOR_PUSH(&activity->runners, runner);
            VECTOR_PUSH(&follower->trails, {.id = thread->target_id, .runner = runner});
        }
    }
    map_free(&first_by_place);
    collector_watch_resume(&follower->collector);
}

bool follower_step(struct follower *follower) {
    struct sampler *sampler = follower->sampler;
    if (!follower->failure && !sampler->has_ended && clock_seconds() >= follower->next_tick) {
        follower->failure = tick(follower);
        follower->next_tick = clock_seconds() + (0.3 + sampler_random(sampler)) / RATE;
    }
    return !follower->failure && !sampler->has_ended;
}

const struct activity *follower_activity(const struct follower *follower) {
    return follower->activity;
}

struct error *follower_close(struct follower *follower, struct activity **out) {
    struct sampler *sampler = follower->sampler;
    struct error *error = follower->failure;
    if (!error && !sampler->has_ended && !(error = sampler_begin_reading(sampler))) {
        collector_watch_finish(&follower->collector);
        error = sampler_end_reading(sampler, NULL);
    }
    evidence_note_pause(sampler->evidence);
    *out = follower->activity;
    (*out)->profile = sampler->profile;
    sampler->profile = (struct profile){0};
    VECTOR_FREE(&sampler->prints);
    sampler_close(sampler);
    VECTOR_EACH (trail, &follower->trails)
        VECTOR_FREE(&trail->prints);
    VECTOR_FREE(&follower->trails);
    free(follower);
    return error;
}
