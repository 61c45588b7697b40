/* Virtual threads that no carrier runs. Listing them takes long if they are many, so rounds come as often as is cheap.
 */
#include "base/clock.h"
#include "evidence/sampler/private.h"
#include "hotspot/heap/object.h"

enum {
    MOST_TRIES = 3,
    REST_PER_WORK = 15,
    REST_PER_FAILED_WORK = 4,
    FEWEST_READ = 32, /* In a round. */
    MOST_READ = 1000,
    ONE_READ_IN = 50
};

static const double PATIENCE_SECONDS = 0.01, MOST_DISAGREEMENT = 0.02;

static bool is_accepted(struct sampler *sampler, uint64_t object) {
    struct vm *vm = sampler->vm;
    if (!sampler->sampling.accepts)
        return true;
    struct java_thread thread = {.name = object_string(vm, object_get(vm, object, "java.lang.Thread.name")) ?: "",
                                 .id = (int64_t)object_get(vm, object, "java.lang.Thread.tid"),
                                 .kind = THREAD_VIRTUAL};
    return sampler->sampling.accepts(sampler->sampling.context, &thread);
}

/* Leaves those in the list that are to be sampled. The counts are not known if one has moved away. */
static struct virtual_counts count(struct sampler *sampler, struct virtual_states *states, word_list *objects) {
    struct vm *vm = sampler->vm;
    struct virtual_counts counts = {.is_known = true};
    size_t kept = 0;
    VECTOR_EACH (object, objects) {
        struct klass *klass = object_klass(vm, *object);
        if (!klass || !klass_field(vm, klass, "java.lang.VirtualThread.cont")) {
            counts.is_known &= klass_is_a(klass, "java.lang.Thread");
            continue;
        }
        enum thread_status status = virtual_thread_status(vm, states, *object, klass);
        if (status == STATUS_NEW || status == STATUS_TERMINATED)
            continue;
        bool is_mounted = status == STATUS_CARRYING || object_get_as(vm, *object, klass, "carrierThread");
        bool is_timed = status == STATUS_PARKED_TIMED || status == STATUS_IN_TIMED_WAIT;
        ++*(is_mounted                  ? &counts.mounted
            : status == STATUS_RUNNABLE ? &counts.ready
            : status == STATUS_BLOCKED  ? &counts.blocked
            : is_timed                  ? &counts.timed_waiting
                                        : &counts.waiting);
        if (!is_mounted && sampler->sampling.is_wall && is_accepted(sampler, *object))
            objects->items[kept++] = *object;
    }
    objects->count = kept;
    return counts;
}

/* Some, evenly spread from a random start, stand for all. False if none could be read. */
static bool sample(struct sampler *sampler, struct virtual_states *states, const word_list *objects, double seconds) {
    VECTOR(struct profile_row *) rows = {0};
    size_t wanted = MIN_OF(MIN_OF(MAX_OF(objects->count / ONE_READ_IN, FEWEST_READ), MOST_READ), objects->count);
    for (size_t i = 0; i < wanted; i++) {
        size_t index = (size_t)(((double)i + sampler_random(sampler)) * (double)objects->count / (double)wanted);
        struct java_thread thread;
        if (thread_sample_read_unmounted(sampler->vm, states, objects->items[MIN_OF(index, objects->count - 1)],
                                         &thread))
            VECTOR_PUSH(&rows, profile_row_for(&sampler->profile, &thread, true, GAP_NONE));
    }
    VECTOR_EACH (row, &rows) {
        (*row)->seconds += seconds * (double)objects->count / (double)rows.count;
        (*row)->samples++;
    }
    sampler->profile.totals.samples += rows.count;
    bool is_read = rows.count || !wanted;
    VECTOR_FREE(&rows);
    return is_read;
}

/*
 * A collection can cut the lists short and leave no sign. But a long listing, or one beside ZGC, may never be free of
 * collections. So such a one counts too, if the one before it has found as many.
 */
static bool list_and_count(struct sampler *sampler, struct virtual_states *states, word_list *objects) {
    struct virtual_rounds *rounds = &sampler->virtual;
    struct vm *vm = sampler->vm;
    bool was_calm = rounds->can_tell_calm && calm_await(&rounds->calm, 0);
    objects->count = 0;
    thread_samples_refresh(vm);
    if (calm_is_collecting(vm) || !thread_samples_list_virtual(vm, objects, &rounds->has_untracked))
        return false;
    struct virtual_counts counts = count(sampler, states, objects);
    if (!counts.is_known)
        return false;
    uint64_t sum = virtual_counts_sum(&counts), before = virtual_counts_sum(&rounds->last_listed);
    bool agrees = rounds->last_listed.is_known &&
                  (double)(MAX_OF(sum, before) - MIN_OF(sum, before)) <= MOST_DISAGREEMENT * (double)sum;
    rounds->last_listed = counts;
    if (!agrees && !(was_calm && calm_has_lasted(&rounds->calm)))
        return false;
    rounds->counts = counts;
    return true;
}

void virtual_round(struct sampler *sampler, bool is_forced) {
    struct virtual_rounds *rounds = &sampler->virtual;
    double now = clock_seconds();
    if (!sampler->vm->runtime.facts.has_virtual_threads || (now < rounds->next && !is_forced))
        return;
    double work = -clock_thread_seconds();
    struct virtual_states states = {0};
    word_list objects = {0};
    bool is_done = false;
    if (!rounds->calm.vm)
        rounds->can_tell_calm = calm_open(&rounds->calm, sampler->vm);
    for (int tries = 0; !is_done && tries < MOST_TRIES; tries++) {
        vm_await_end_of_collection(sampler->vm, clock_seconds() + PATIENCE_SECONDS);
        is_done = list_and_count(sampler, &states, &objects);
    }
    rounds->is_current = is_done = is_done && sample(sampler, &states, &objects, now - rounds->last);
    VECTOR_FREE(&objects);
    work += clock_thread_seconds();
    rounds->last = is_done ? now : rounds->last;
    rounds->counts.is_known &= is_done || rounds->last > sampler->began; /* Older counts would mislead. */
    rounds->next = now + work * (is_done ? REST_PER_WORK : REST_PER_FAILED_WORK);
}
