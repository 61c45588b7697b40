#include "hotspot/threads/observe.h"
#include "base/clock.h"
#include "evidence/private.h"
#include "hotspot/threads/virtual_threads.h"

enum {
    MOST_ROUNDS = 10
};

static const double SAMPLE_SECONDS = 0.0005;

struct look {
    struct observed_variables variables;
    struct observation *out;
    void (*inspect)(void *context, struct inspector *inspector);
    void *context;
    struct safepoint_state safepoint;
};

static struct error *observe(void *context, struct vm *vm) {
    struct look *look = context;
    look->safepoint = observe_paused(vm, &look->variables, look->out, look->inspect, look->context);
    if (vm->snapshot.is_running && look->out->crash.is_in_error_handler)
        vm_doubt(vm, NEEDS_PAUSE, "the way to a crash can only be unwound from all of a thread's registers");
    return NULL;
}

static void discard(void *context) {
    struct look *look = context;
    observation_free(look->out);
    *look->out = (struct observation){0};
}

struct error *jvm_observe(struct evidence *evidence, struct observation *out,
                          void (*inspect)(void *context, struct inspector *inspector), void *context) {
    struct vm *vm = evidence->vm;
    struct look look = {.variables = observe_find_variables(vm), .out = out, .inspect = inspect, .context = context};
    virtual_threads_prepare(vm);
    TRY(evidence_read_unstopped(
        evidence,
        (struct reader){
            .read = observe, .discard = discard, .context = &look, .reads_threads = true, .reads_unmounted = true}));
    evidence->facts.time = vm->target->is_live ? vm->target->time : evidence->facts.time;
    evidence->keeps_time = true;
    observe_complete(vm, &look.safepoint, out);
    return out->dump.threads.count || out->crash.kind != CRASH_NONE ? NULL : evidence_no_threads(evidence);
}

static void sleep_for(double seconds) {
    time_t whole = (time_t)seconds;
    if (seconds > 0)
        nanosleep(&(struct timespec){whole, (long)((seconds - (double)whole) * 1e9)}, NULL);
}

double jvm_watch(struct evidence *evidence, double seconds, struct watcher watcher) {
    REQUIRE(!evidence->vm->target->is_live || !vm_is_paused(evidence->vm));
    struct vm_probe probe = vm_probe_of(evidence->vm);
    double start = clock_seconds();
    for (int halves = 2; halves <= 2 * MOST_ROUNDS; halves++) {
        double end = start + halves * seconds / 2;
        while (watcher.sample(watcher.context, &probe.probe) && clock_seconds() < end)
            sleep_for(SAMPLE_SECONDS);
        sleep_for(end - clock_seconds());
        if (!watcher.wants_more(watcher.context, &probe.probe, clock_seconds() - start, MOST_ROUNDS * seconds))
            break;
    }
    return clock_seconds() - start;
}
