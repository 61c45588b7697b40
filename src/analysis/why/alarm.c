#include "analysis/why/alarm.h"

#include "analysis/waits/frames.h"
#include "analysis/waits/occupation.h"

enum {
    CROWD = 4
};

/* What is usual is forgotten, so that one bad minute does not deafen the watch. */
static const double MEMORY_SECONDS = 300;
static const double MORE = 1.5, LONGER = 3, LONE_SECONDS = 1, CROWD_SECONDS = 0.15, LONGEST_SECONDS = 15;

struct usual {
    double count, seconds, learned;
};

uint64_t alarm_place_of(const struct java_thread *thread) {
    if (thread_occupation(thread) == OCCUPATION_IDLE ||
        (thread->status == STATUS_SLEEPING && !thread_runs_pooled_task(thread)))
        return 0;
    return hash_word(stack_hash_of_place(thread->stack) + thread->status) | 1;
}

static uint64_t key_of(const struct symptom *symptom) {
    return hash_word(symptom->key) + symptom->kind;
}

static enum alarm_level weigh(const struct symptom *symptom, struct usual usual) {
    bool is_wait = symptom->kind == SYMPTOM_WAITING || symptom->kind == SYMPTOM_UNMOUNTED;
    bool is_crowd = symptom->count >= CROWD && symptom->kind != SYMPTOM_RUNNING;
    bool is_more = symptom->count > MORE * usual.count;
    bool is_longer = MIN_OF(symptom->seconds, LONGEST_SECONDS) > LONGER * usual.seconds;
    double lone_seconds = is_wait || symptom->kind == SYMPTOM_RUNNING ? LONE_SECONDS : LONE_SECONDS / 2;
    if (symptom->seconds < (is_crowd ? CROWD_SECONDS : lone_seconds) || (!is_more && !is_longer))
        return ALARM_NONE;
    if (is_wait)
        return is_crowd && (is_more || symptom->kind == SYMPTOM_WAITING) ? ALARM_HIGH : ALARM_LOW;
    return is_more && symptom->kind != SYMPTOM_LULL ? ALARM_HIGH : ALARM_LOW;
}

static struct usual recall(const struct alarm *alarm, const struct symptom *symptom, double now) {
    const struct usual *usual = map_get(&alarm->usual_by_key, key_of(symptom));
    return usual && now - usual->learned < MEMORY_SECONDS ? *usual : (struct usual){.learned = now};
}

enum alarm_level alarm_weigh(const struct alarm *alarm, const struct symptoms *symptoms, double now) {
    enum alarm_level level = ALARM_NONE;
    VECTOR_EACH (symptom, &symptoms->all) {
        enum alarm_level own = weigh(symptom, recall(alarm, symptom, now));
        level = MAX_OF(level, own);
    }
    return level;
}

void alarm_take_as_usual(struct alarm *alarm, const struct symptoms *symptoms, double now) {
    VECTOR_EACH (symptom, &symptoms->all) {
        struct usual known = recall(alarm, symptom, now), *usual = map_get(&alarm->usual_by_key, key_of(symptom));
        if (!usual)
            map_put(&alarm->usual_by_key, key_of(symptom), usual = memory_allocate(1, sizeof *usual));
        *usual =
            (struct usual){MAX_OF(known.count, symptom->count), MAX_OF(known.seconds, symptom->seconds), known.learned};
    }
}

bool alarm_is_confirmed(struct alarm *alarm, const struct diagnosis *diagnosis, bool is_first) {
    bool is_stall = false;
    if (is_first)
        diagnosis_list_sleeps(diagnosis, &alarm->usual_sleeps);
    VECTOR_EACH (finding, &diagnosis->findings) {
        bool is_limit = finding->kind > FINDING_EXIT;
        alarm->was_found[finding->kind] |= is_first && is_limit;
        is_stall |= !alarm->was_found[finding->kind];
    }
    return is_stall;
}

void alarm_free(struct alarm *alarm) {
    MAP_EACH (entry, &alarm->usual_by_key)
        free(entry->value);
    map_free(&alarm->usual_by_key);
    map_free(&alarm->usual_sleeps);
}
