/*
 * When a watch should pay for a diagnosis. Healthy programs have symptoms too, so a diagnosis that finds nothing
 * teaches the alarm what is usual for this one. A zeroed struct knows nothing yet.
 */
#pragma once

#include "analysis/why/diagnosis.h"
#include "model/symptoms.h"

enum alarm_level {
    ALARM_NONE,
    ALARM_LOW, /* It is new, and can wait until a diagnosis is affordable. */
    ALARM_HIGH
};

struct alarm {
    struct map usual_by_key;
    bool was_found[FINDING_KINDS]; /* As the watch began. */
    struct map usual_sleeps;       /* Likewise; see struct diagnosis. */
};

/* For sentry_open(). */
uint64_t alarm_place_of(const struct java_thread *thread);
enum alarm_level alarm_weigh(const struct alarm *alarm, const struct symptoms *symptoms, double now);
void alarm_take_as_usual(struct alarm *alarm, const struct symptoms *symptoms, double now);
/* Whether it has found a stall. A limit that was near at the first diagnosis already is none. */
bool alarm_is_confirmed(struct alarm *alarm, const struct diagnosis *diagnosis, bool is_first);
void alarm_free(struct alarm *alarm);
