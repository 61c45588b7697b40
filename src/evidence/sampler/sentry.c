/* The sentry's looks at the process as a whole: its use of CPU, its collections and its safepoints. */
#include "base/clock.h"
#include "evidence/sampler/sentry_parts.h"
#include "hotspot/gc/collector.h"
#include "hotspot/runtime/calm.h"

#include <stdio.h>

enum {
    MOST_CALLS = 100000, /* Then the places are read anew, so that a long watch does not grow for ever. */
    SHARE_STEPS = 20,
    FEWEST_CYCLES = 2
};

static const double REST_SECONDS = 0.2, STOPPED_REST_SECONDS = 0.05;
static const double RECENT_SECONDS = 1, USUAL_SECONDS = 10;
static const double NOTABLE_PAUSES = 0.15, NOTABLE_USE = 0.05, LULL_SHARE = 0.1;
static const double LONG_PAUSE_SECONDS = 1, ENDLESS_PAUSE_SECONDS = 10;

struct error *sentry_open(struct evidence *evidence, uint64_t (*place_of)(const struct java_thread *thread),
                          struct sentry **out) {
    struct sampler *sampler;
    *out = NULL;
    TRY(sampler_open(evidence, (struct sampling){.rate = 1 / REST_SECONDS, .is_wall = true}, &sampler));
    *out = memory_allocate(1, sizeof **out);
    **out = (struct sentry){.sampler = sampler,
                            .place_of = place_of,
                            .now = clock_seconds(),
                            .credit = 1,
                            .safepoint = safepoint_find_variables(sampler->vm),
                            .process_seconds = sampler_process_seconds(sampler)};
    return NULL;
}

void sentry_close(struct sentry *sentry) {
    if (!sentry)
        return;
    patrol_free(sentry);
    sampler_close(sentry->sampler);
    VECTOR_FREE(&sentry->symptoms.all);
    free(sentry);
}

void sentry_note(struct sentry *sentry, struct symptom symptom) {
    VECTOR_EACH (known, &sentry->symptoms.all) {
        if (known->kind == symptom.kind && known->key == symptom.key) {
            known->count += symptom.count;
            known->seconds = MAX_OF(known->seconds, symptom.seconds);
            return;
        }
    }
    VECTOR_PUSH(&sentry->symptoms.all, symptom);
}

/* A rate that forgets over about so many seconds. */
static void blend(const struct sentry *sentry, double *rate, double amount, double seconds) {
    *rate = (*rate * seconds + amount) / (seconds + sentry->elapsed);
}

static void note_while(struct sentry *sentry, bool holds, double *since, enum symptom_kind kind, double count) {
    *since = !holds ? 0 : *since > 0 ? *since : sentry->now - sentry->elapsed;
    if (holds)
        sentry_note(sentry, (struct symptom){kind, 0, count, sentry->now - *since});
}

static void look_at_use(struct sentry *sentry) {
    double process = sampler_process_seconds(sentry->sampler), used = MAX_OF(process - sentry->process_seconds, 0);
    sentry->process_seconds = process;
    sentry->unexplained += used;
    note_while(sentry, sentry->usual_use >= NOTABLE_USE && used < LULL_SHARE * sentry->usual_use * sentry->elapsed,
               &sentry->lull_since, SYMPTOM_LULL, 1);
    blend(sentry, &sentry->usual_use, used, USUAL_SECONDS);
}

static void look_at_stop(struct sentry *sentry, const struct collector_load *load) {
    struct vm *vm = sentry->sampler->vm;
    struct safepoint_state state = safepoint_read(vm, sentry->safepoint);
    bool is_collecting = calm_is_collecting(vm), is_stopped = state.is_awaited || state.is_reached || is_collecting;
    uint64_t number = sentry->safepoint.counter ? state.number : sentry->sampler->meter.collections;
    bool goes_on = is_stopped && sentry->stop_since > 0 && number == sentry->stop_number;
    struct long_pause *stop = &sentry->stop;
    if (goes_on)
        stop->seconds = sentry->now - sentry->stop_since;
    if (stop->seconds >= (goes_on ? ENDLESS_PAUSE_SECONDS : LONG_PAUSE_SECONDS))
        sentry->symptoms.pause = *stop;
    if (!goes_on) {
        *stop = (struct long_pause){0};
        sentry->stop_since = is_stopped ? sentry->now - MIN_OF(sentry->elapsed, REST_SECONDS) / 2 : 0;
        sentry->stop_number = number;
        return;
    }
    const char *cause = is_collecting                         ? (load->causes.count ? load->causes.items[0].name : "")
                        : stop->is_collection || *stop->cause ? NULL
                                                              : safepoint_operation_name(vm, &state);
    stop->is_collection |= is_collecting;
    if (cause)
        snprintf(stop->cause, sizeof stop->cause, "%s", cause);
    if (state.is_awaited)
        sentry_note(sentry, (struct symptom){SYMPTOM_SAFEPOINT, 0, 1, stop->seconds});
}

static void look_at_collector(struct sentry *sentry) {
    struct sampler *sampler = sentry->sampler;
    struct collector_load load = {0};
    struct arena arena = {0};
    pause_meter_look(&sampler->meter, sampler->vm, &load, &arena);
    look_at_stop(sentry, &load);
    blend(sentry, &sentry->pause_share, load.seconds, RECENT_SECONDS);
    blend(sentry, &sentry->cycle_rate, (double)MAX_OF(load.collections, 0), RECENT_SECONDS);
    /* A pause that goes on is timed to its end first. */
    note_while(sentry, sentry->pause_share >= NOTABLE_PAUSES && sentry->stop.seconds <= 0, &sentry->collecting_since,
               SYMPTOM_COLLECTING, sentry->pause_share * SHARE_STEPS);
    note_while(sentry, sampler->vm->runtime.collector->resolve && sentry->cycle_rate >= FEWEST_CYCLES,
               &sentry->cycling_since, SYMPTOM_CYCLING, sentry->cycle_rate);
    VECTOR_FREE(&load.causes);
    arena_free(&arena);
}

static void forget_places(struct sampler *sampler) {
    profile_free(&sampler->profile);
    VECTOR_EACH (member, &sampler->roster.all) {
        (*member)->asleep_in = NULL;
        (*member)->asleep_turns = 0;
    }
}

struct error *sentry_look(struct sentry *sentry, const struct symptoms **out) {
    struct sampler *sampler = sentry->sampler;
    double now = clock_seconds();
    sentry->elapsed = now - sentry->now;
    sentry->now = now;
    sentry->symptoms.all.count = 0;
    sentry->symptoms.pause = (struct long_pause){0};
    *out = &sentry->symptoms;
    if (sampler->profile.call_by_key.count + sampler->profile.rows.count > MOST_CALLS)
        forget_places(sampler);
    TRY(sampler_begin_reading(sampler));
    sampler->has_ended |= sampler_process_seconds(sampler) < 0;
    if (!sampler->has_ended) {
        look_at_collector(sentry);
        look_at_use(sentry);
        patrol_threads(sentry);
        patrol_virtual_threads(sentry);
    }
    /* All threads stand still in a pause, and a diagnosis would hide how long it was. */
    if (sentry->stop.seconds > 0 && sentry->symptoms.all.count)
        sentry->symptoms.all.count = sentry->symptoms.all.items[0].kind == SYMPTOM_SAFEPOINT;
    return sampler_end_reading(sampler, NULL);
}

double sentry_rest_seconds(const struct sentry *sentry) {
    return sentry->stop.seconds > 0 ? STOPPED_REST_SECONDS : REST_SECONDS;
}

bool sentry_has_ended(const struct sentry *sentry) {
    return sentry->sampler->has_ended;
}
