/*
 * From samples to time. The kernel knows exactly how much CPU each thread has used, and the samples say where. A thread
 * with enough samples has its own time spread over them. The rest, among them the threads that lived too briefly to be
 * seen at all, share what is left of the process's time.
 */
#include "base/clock.h"
#include "evidence/sampler/private.h"

enum {
    ENOUGH_SAMPLES = 8,
    MOST_INFLATION = 5 /* A pooled sample stands for at most this many times the time that its ticks did. */
};

static const double BRIEF_SECONDS = 0.5, USER_TIME_STEP = 0.01;

static double sum_weights(const pending_list *samples) {
    double sum = 0;
    VECTOR_EACH (sample, samples)
        sum += sample->weight;
    return sum;
}

/*
 * A running thread takes some microseconds to learn that it is to stop, unless it makes a system call first. So where
 * calls follow each other closely, their samples also stand for the code before them. The kernel's count of user time
 * tells how much that is. It stays under the same callers, which are most likely the right ones, but gets a mark.
 */
static void spread(struct sampler *sampler, pending_list *samples, double seconds, double user_seconds) {
    double sum = sum_weights(samples), in_calls = 0;
    VECTOR_EACH (sample, samples)
        in_calls += sample->is_in_system_call ? seconds * sample->weight / sum : 0;
    double excess = MIN_OF(in_calls + user_seconds - USER_TIME_STEP - seconds, in_calls);
    bool is_beyond_chance = excess > 0 && excess * excess * (double)samples->count > seconds * seconds;
    VECTOR_EACH (sample, samples) {
        if (!sample->row)
            continue;
        double own = seconds * sample->weight / sum;
        double before = is_beyond_chance && sample->is_in_system_call ? own * excess / in_calls : 0;
        sample->row->seconds += own - before;
        if (before > 0)
            profile_row_before_call(&sampler->profile, sample->row)->seconds += before;
    }
    samples->count = 0;
}

/* In this interval. */
static double take_user_seconds(struct sampler *sampler, struct member *member) {
    uint64_t before = member->first_user_nanoseconds;
    if (member->has_ended || member->clock.nanoseconds == member->first_nanoseconds)
        return 0;
    member->first_user_nanoseconds = thread_clock_user_nanoseconds(sampler->roster.sleepers.folder, &member->clock);
    return (double)LESS_BY(member->first_user_nanoseconds, before) / 1e9;
}

static void add_gap(struct sampler *sampler, const struct member *member, double seconds) {
    struct profile_row *row = seconds > 0 ? looks_gap(sampler, member, GAP_NOT_SAMPLED) : NULL;
    if (row)
        row->seconds += seconds;
}

static void settle_wall(struct sampler *sampler, struct member *member) {
    if (!member->was_caught)
        add_gap(sampler, member, member->running_seconds);
    else if (member->ran_in)
        member->ran_in->seconds += member->running_seconds;
    member->running_seconds = 0;
}

/* By the samples that it could expect. Going by those that it has would favour the threads that had luck. */
static bool stands_alone(struct sampler *sampler, const struct member *member, double seconds) {
    double watched = clock_seconds() - MAX_OF(member->born, sampler->began);
    if (seconds * (double)member->looks >= ENOUGH_SAMPLES * watched)
        return true;
    /* A thread that the user has asked for by name should show its own time, and not an estimate. */
    struct java_thread thread = member_thread(member);
    return sampler->sampling.accepts && !member->has_ended &&
           sampler->sampling.accepts(sampler->sampling.context, &thread);
}

void shares_settle_member(struct sampler *sampler, struct member *member) {
    double seconds = (double)LESS_BY(member->clock.nanoseconds, member->first_nanoseconds) / 1e9;
    struct java_thread thread = member_thread(member);
    double user_seconds = take_user_seconds(sampler, member);
    /* One that came and went between two ticks was most likely the program's. */
    bool is_brief = member->has_ended && !member->java.address && clock_seconds() - member->born < BRIEF_SECONDS;
    bool is_own = thread.kind == THREAD_NATIVE && !is_brief;
    sampler->load.own_cpu_seconds += is_own ? seconds : 0;
    if (sampler->sampling.is_wall) {
        settle_wall(sampler, member);
        sampler->accounted_seconds += seconds;
    } else if (is_own && !sampler->sampling.native_frames) {
        if (seconds > 0 && !sampler->sampling.accepts)
            profile_thread_named(&sampler->profile, thread.name, thread.kind)->unshown_seconds += seconds;
        sampler->accounted_seconds += seconds;
    } else if (stands_alone(sampler, member, seconds)) {
        add_gap(sampler, member, member->samples.count ? 0 : seconds);
        spread(sampler, &member->samples, seconds, user_seconds);
        sampler->accounted_seconds += seconds;
    } else {
        sampler->pooled_user_seconds += user_seconds;
    }
    VECTOR_EACH (sample, &member->samples)
        VECTOR_PUSH(&sampler->pooled, *sample);
    member->samples.count = member->looks = 0;
    member->first_nanoseconds = member->clock.nanoseconds;
}

double shares_settle_pool(struct sampler *sampler, double process_seconds) {
    double tick_seconds = (clock_seconds() - sampler->began) / (double)MAX_OF(sampler->tick - sampler->first_tick, 1);
    double sampled = sum_weights(&sampler->pooled) * tick_seconds, accounted = sampler->accounted_seconds;
    double left = process_seconds < 0 ? sampled : MAX_OF(process_seconds - accounted, 0);
    double explained = MIN_OF(left, MOST_INFLATION * sampled);
    spread(sampler, &sampler->pooled, explained, left > 0 ? sampler->pooled_user_seconds * explained / left : 0);
    if (left > explained && !sampler->sampling.is_wall && !sampler->sampling.accepts) {
        struct java_thread others = {.name = "(other threads)", .kind = THREAD_PLATFORM};
        profile_row_for(&sampler->profile, &others, false, GAP_NOT_SAMPLED)->seconds += left - explained;
    }
    sampler->accounted_seconds = sampler->pooled_user_seconds = 0;
    return accounted + left;
}
