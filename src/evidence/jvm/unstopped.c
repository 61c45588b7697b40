/* How hard jloupe tries to read a process without stopping it. */
#include "base/clock.h"
#include "base/log.h"
#include "evidence/private.h"
#include "hotspot/gc/collector.h"
#include "hotspot/runtime/calm.h"
#include "hotspot/threads/instant.h"
#include "target/kept.h"

enum {
    MOST_TRIES = 6,
    MOST_PARTIAL_TRIES = 2
};

static const double TRYING_SECONDS = 1.0;

struct attempt {
    struct evidence *evidence;
    const struct reader *reader;
    struct calm *calm; /* NULL if most threads are to be held. */
    int partial_tries;
    double collection_deadline;
    enum reading_need need; /* Of the last try. */
};

static void judge(struct attempt *attempt, const struct error *error) {
    struct vm *vm = attempt->evidence->vm;
    if (!calm_has_lasted(attempt->calm)) {
        vm_doubt(vm, NEEDS_RETRY, "the JVM has collected, or had another safepoint");
    } else if (vm->warnings->is_partial || (error && error->kind == ERROR_CORRUPT)) {
        /* Only a JVM that keeps still can be said to be damaged. */
        vm_doubt(vm, ++attempt->partial_tries < MOST_PARTIAL_TRIES ? NEEDS_RETRY : NEEDS_MOST_HELD,
                 "not everything could be read");
    }
}

static struct error *try_once(struct attempt *attempt) {
    struct vm *vm = attempt->evidence->vm;
    const struct reader *reader = attempt->reader;
    struct warnings_mark before = warnings_mark(vm->warnings);
    attempt->need = NEEDS_NOTHING;
    TRY(vm_begin_running(vm));
    vm->warnings->is_partial = false;
    struct instant_options options = {.native_frames = reader->native_frames,
                                      .reads_unmounted = reader->reads_unmounted && attempt->calm,
                                      .holds_most = !attempt->calm,
                                      .collection_deadline = attempt->collection_deadline};
    struct error *error = reader->reads_threads || options.holds_most ? instant_take(vm, options) : NULL;
    bool has_failed = error;
    if (!error && !vm->snapshot.doubt)
        error = reader->read(reader->context, vm);
    if (attempt->calm && !has_failed)
        judge(attempt, error);
    struct error *failure = vm_resume(vm);
    vm->warnings->is_partial |= before.is_partial;
    evidence_note_pause(attempt->evidence);
    if (failure || has_failed || !vm->snapshot.doubt)
        return error_first(failure, error);
    LOG("the reading does not count: %s", vm->snapshot.doubt);
    error_free(error);
    warnings_go_back(vm->warnings, before);
    if (reader->discard)
        reader->discard(reader->context);
    attempt->need = vm->snapshot.need;
    return NULL;
}

static struct error *try_while_calm(struct attempt *attempt) {
    struct calm calm;
    struct error *error = NULL;
    double deadline = clock_seconds() + TRYING_SECONDS;
    attempt->calm = &calm;
    attempt->need = calm_open(&calm, attempt->evidence->vm) ? NEEDS_RETRY : NEEDS_MOST_HELD;
    for (int tries = 0; tries < MOST_TRIES && attempt->need == NEEDS_RETRY; tries++) {
        if (clock_seconds() >= deadline || !calm_await(&calm, deadline))
            break;
        error = try_once(attempt);
    }
    calm_close(&calm);
    attempt->calm = NULL;
    return error;
}

struct error *evidence_read_unstopped(struct evidence *evidence, struct reader reader) {
    struct vm *vm = evidence->vm;
    if (!target_can_run(vm->target))
        return evidence_read(evidence, reader.read, reader.context);
    evidence_begin_reading(evidence);
    struct attempt attempt = {
        .evidence = evidence, .reader = &reader, .collection_deadline = clock_seconds() + COLLECTION_WAIT_SECONDS};
    TRY(try_while_calm(&attempt));
    while (attempt.need == NEEDS_RETRY || attempt.need == NEEDS_MOST_HELD) {
        LOG("the JVM is held for the whole reading");
        TRY(try_once(&attempt));
        if (attempt.need != NEEDS_NOTHING && !vm->snapshot.is_collecting)
            break;
    }
    return attempt.need == NEEDS_NOTHING ? NULL : evidence_read(evidence, reader.read, reader.context);
}

struct steady_reading {
    struct vm *vm;
    struct error *(*read)(void *context);
    void *context;
    struct warnings_mark before;
    struct error *error;
};

static void read_again(void *context) {
    struct steady_reading *reading = context;
    warnings_go_back(reading->vm->warnings, reading->before);
    error_free(reading->error);
    reading->error = reading->read(reading->context);
}

static bool reads_steadily(struct steady_reading *reading) {
    struct target *target = reading->vm->target;
    uint64_t low, high;
    collector_find_bounds(reading->vm, &low, &high);
    struct kept_set *bytes = kept_set_new(target);
    target_forget_memory(target);
    kept_record(target, bytes, low, high);
    read_again(reading);
    kept_record(target, NULL, 0, 0);
    kept_set_drop(bytes);
    return kept_set_is_current(target, bytes);
}

struct error *evidence_read_steady_objects(struct vm *vm, struct error *(*read)(void *context), void *context) {
    struct steady_reading reading = {vm, read, context, warnings_mark(vm->warnings), NULL};
    read_again(&reading);
    if (!vm->snapshot.is_running || vm->snapshot.instant || reads_steadily(&reading))
        return reading.error;
    LOG("the objects changed while they were read, so they are read at one instant");
    warnings_go_back(vm->warnings, reading.before);
    struct error *failure = instant_take(vm, (struct instant_options){.while_still = read_again, .context = &reading});
    return error_first(failure, reading.error);
}
