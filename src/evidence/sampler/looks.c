/* Reading the threads that are due at a tick: those that run from a copy, and those that sleep as they are. */
#include "base/clock.h"
#include "evidence/sampler/private.h"
#include "hotspot/threads/native_threads.h"
#include "target/kept.h"

#include <unistd.h>

enum {
    MOST_HUNTS = 4, /* In one tick. */
    SLEEPER_TRIES = 2,
    LONGEST_GAP_IN_TICKS = 200
};

static bool accepts(const struct sampler *sampler, const struct java_thread *thread) {
    return !sampler->sampling.accepts || sampler->sampling.accepts(sampler->sampling.context, thread);
}

struct profile_row *looks_gap(struct sampler *sampler, const struct member *member, enum profile_gap gap) {
    struct java_thread thread = member_thread(member);
    return accepts(sampler, &thread) ? profile_row_for(&sampler->profile, &thread, false, gap) : NULL;
}

/* NULL if the thread is not accepted. */
static struct profile_row *keep(struct sampler *sampler, struct member *member, struct thread_sample *sample,
                                bool is_asleep) {
    if (member->java.address && sample->platform->object && !sample->is_amid_collection)
        roster_set_name(member, sample->platform->name);
    else if (!member->name)
        roster_set_name(member, native_thread_name(sampler->vm, member->clock.id, member->inner_id));
    struct java_thread known = member_thread(member);
    sample->platform->name = known.name;
    sample->platform->id = known.id;
    sample->platform->kind = known.kind;
    if (!accepts(sampler, sample->shown) && !accepts(sampler, sample->platform))
        return NULL;
    const struct stack *stack = sample->shown->stack;
    sampler->has_old_mappings |= sample->outcome == SAMPLE_LOST;
    for (size_t i = 0; i < stack->count && sampler->sampling.native_frames; i++)
        sampler->has_old_mappings |=
            stack->frames[i].location->kind == LOCATION_NATIVE && !stack->frames[i].location->library;
    if (sample->outcome == SAMPLE_LOST)
        sampler->profile.totals.loss = sample->shown->problem;
    if (sample->outcome != SAMPLE_WHOLE)
        return profile_row_for(&sampler->profile, sample->platform, false,
                               sample->outcome == SAMPLE_LOST ? GAP_LOST : GAP_SWITCHING);
    sampler->profile.totals.approximate_samples += sample->is_approximate && !is_asleep;
    return profile_row_for(&sampler->profile, sample->shown, is_asleep, GAP_NONE);
}

static void count_sample(struct sampler *sampler, struct profile_row *row) {
    if (!row)
        return;
    row->samples++;
    sampler->profile.totals.samples++;
    sampler->profile.totals.lost_samples += row->stance.gap == GAP_LOST;
}

/* A thread that native code has attached can be detached again, and its record freed. */
static uint64_t check_java_thread(struct sampler *sampler, struct member *member) {
    uint64_t address = member->java.address;
    return address && thread_samples_native_id(sampler->vm, address) == member->inner_id ? address : 0;
}

/* False if it is no sample. */
static bool read_caught(struct sampler *sampler, struct member *member, const struct caught_thread *caught,
                        struct profile_row **out) {
    struct os_thread thread = {.id = member->clock.id, .has_registers = true, .registers = caught->registers};
    struct thread_sample sample;
    uint64_t java_thread = check_java_thread(sampler, member);
    thread_sample_read(sampler->vm, java_thread, &thread, sampler->sampling.native_frames, &sample,
                       sampler->note_catch ? &sampler->prints : NULL);
    /* The frames in the heap have had time to change. From now on this thread is held until they are copied too. */
    bool is_late = sample.has_continuation && !caught->is_held;
    member->is_carrier |= is_late;
    *out = is_late ? NULL : keep(sampler, member, &sample, false);
    if (sampler->note_catch)
        sampler->note_catch(sampler->catch_context, member, caught, &sample, *out);
    thread_dump_free(&sample.dump);
    return !is_late;
}

static void take_catch(struct sampler *sampler, struct member *member, const struct caught_thread *caught) {
    struct profile_row *row;
    sampler->profile.totals.stops++;
    sampler->failures = 0;
    if (!read_caught(sampler, member, caught, &row))
        return;
    count_sample(sampler, row);
    member->ran_in = row;
    member->was_caught = true;
    if (!sampler->sampling.is_wall)
        VECTOR_PUSH(&member->samples, {row, (double)(sampler->tick - member->looked_tick), caught->is_in_system_call});
    else if (row)
        row->seconds += member->running_seconds;
    member->running_seconds = 0;
}

/* The one that is held is the last, and goes first. */
static struct error *read_bag(struct sampler *sampler, struct member **members) {
    struct vm *vm = sampler->vm;
    for (size_t i = sampler->bag.catches.count; i--;) {
        const struct caught_thread *caught = &sampler->bag.catches.items[i];
        thread_samples_show_copy(vm, members[caught->quarry]->java.address, caught, &sampler->bag);
        struct error *error = caught->is_held ? target_release(vm->target) : NULL;
        if (!error)
            take_catch(sampler, members[caught->quarry], caught);
        kept_close(vm->target);
        TRY(error);
    }
    return NULL;
}

/* Catches what it can of the roster's `due`. */
static struct error *hunt(struct sampler *sampler, enum catch_rule rule, uint64_t arrival) {
    const member_list *due = &sampler->roster.due;
    sampler->quarry.count = 0;
    VECTOR_EACH (member, due) {
        struct quarry quarry = {.id = (*member)->clock.id,
                                .rule = member_is_shown(sampler, *member) ? rule : CATCH_NEVER,
                                .stays_held = (*member)->is_carrier && (*member)->java.address};
        if ((*member)->java.address)
            thread_samples_aim(sampler->vm, &(*member)->java, &quarry);
        VECTOR_PUSH(&sampler->quarry, quarry);
    }
    for (size_t done = 0, hunts = 0; done < due->count && hunts < MOST_HUNTS; hunts++) {
        TRY(target_catch(sampler->vm->target, sampler->quarry.items + done, due->count - done, arrival, &sampler->bag));
        TRY(read_bag(sampler, due->items + done));
        double now = clock_seconds();
        VECTOR_EACH (sighting, &sampler->bag.sightings) {
            struct member *member = due->items[done++];
            member->has_ended |= sighting->has_ended;
            member->clock.nanoseconds = MAX_OF(member->clock.nanoseconds, sighting->nanoseconds);
            if (rule == CATCH_ON_CPU)
                roster_note_look(sampler, member, now);
        }
        if (!bag_holds_thread(&sampler->bag))
            break;
        arrival = thread_clocks_arrival();
    }
    return NULL;
}

struct error *looks_for_cpu(struct sampler *sampler, uint64_t arrival) {
    return hunt(sampler, CATCH_ON_CPU, arrival);
}

struct error *looks_for_runnable(struct sampler *sampler, uint64_t arrival) {
    return hunt(sampler, CATCH_RUNNABLE, arrival);
}

static bool read_sleeper(struct sampler *sampler, struct member *member, struct sleeper *sleeper,
                         struct profile_row **out) {
    struct sleepers *sleepers = &sampler->roster.sleepers;
    struct os_thread thread = sleeper_describe(sleepers, sleeper);
    struct thread_sample sample;
    target_forget_memory(sampler->vm->target);
    uint64_t java_thread = check_java_thread(sampler, member);
    thread_sample_read(sampler->vm, java_thread, &thread, sampler->sampling.native_frames, &sample, NULL);
    bool has_slept = sleeper_has_slept(sleepers, sleeper);
    if (has_slept) {
        *out = member->asleep_in = keep(sampler, member, &sample, true);
        bool is_sure = !sample.is_amid_collection && sample.outcome == SAMPLE_WHOLE;
        member->asleep_turns = is_sure ? sleeper->turns : 0;
    }
    thread_dump_free(&sample.dump);
    return has_slept;
}

bool looks_at_sleeper(struct sampler *sampler, struct member *member, struct profile_row **out) {
    *out = member->asleep_in;
    if (member->asleep_turns && member->asleep_turns == member->clock.turns)
        return true;
    struct sleeper sleeper = {.id = member->clock.id, .inner_id = member->inner_id, .counts = -1};
    bool is_read = false;
    for (int tries = 0; !is_read && tries < SLEEPER_TRIES && sleeper_look(&sampler->roster.sleepers, &sleeper); tries++)
        is_read = read_sleeper(sampler, member, &sleeper, out);
    if (sleeper.counts >= 0)
        close(sleeper.counts);
    return is_read;
}

/* The time since a thread was last looked at goes to what it does now. If it runs, that is known only at its catch. */
struct error *looks_for_wall(struct sampler *sampler, uint64_t arrival) {
    member_list *due = &sampler->roster.due;
    size_t running = 0;
    VECTOR_EACH (each, due) {
        struct member *member = *each;
        struct profile_row *row;
        if ((member->has_ended = !thread_clock_read(sampler->roster.sleepers.folder, &member->clock)))
            continue;
        double now = clock_seconds(), seconds = now - member->looked;
        bool has_run = member->clock.nanoseconds != member->looked_nanoseconds;
        roster_note_look(sampler, member, now);
        if (!member_is_shown(sampler, member))
            continue;
        /* One sample must not stand for all the time in which jloupe was stopped. */
        double unseen = has_run ? MAX_OF(seconds - LONGEST_GAP_IN_TICKS / sampler->sampling.rate, 0) : 0;
        if (unseen > 0 && (row = looks_gap(sampler, member, GAP_NOT_SAMPLED)))
            row->seconds += unseen;
        if (!looks_at_sleeper(sampler, member, &row)) {
            member->running_seconds += seconds - unseen;
            due->items[running++] = member;
        } else if (row) {
            row->seconds += seconds - unseen;
            count_sample(sampler, row);
        }
    }
    due->count = running;
    return looks_for_runnable(sampler, arrival);
}
