/* The tracer's side of target_catch(). It lives and ends with the tracer, so nothing is freed. */
#pragma once

#include "base/map.h"
#include "target/catch.h"

/* How the tracer stops one thread, and lets it go. */
struct hunter_hands {
    /* Fills in what its registers tell. False if it has ended, or cannot be stopped. */
    bool (*stop)(void *tracer, pid_t id, bool is_on_cpu, struct caught_thread *out);
    void (*let_go)(void *tracer);
    void *tracer;
};

/* Zeroed, it is ready. */
struct hunter {
    struct map track_by_id;
    int folder;
    uint64_t hunts;
    double late_share; /* Of recent requests. */
    struct bag bag;
    double stopped_seconds; /* By the last hunt, up to its end. */
};

/* Our thread_clocks_arrival() after a request that was sent then, or 0 if whom we displaced is no fair sample. */
uint64_t hunter_arrival(struct hunter *hunter, double sent);
/* Fills the hunter's bag. */
void hunter_hunt(struct hunter *hunter, const struct target *target, const struct quarry *quarry, size_t count,
                 const uint64_t arrivals[2], struct hunter_hands hands);
/* Returns once a thread that has been interrupted has stopped or ended, or after a few milliseconds. */
void hunter_await(pid_t thread_id, bool is_on_cpu);
