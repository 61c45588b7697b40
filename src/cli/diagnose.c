#include "cli/diagnose.h"

#include "analysis/why/growth.h"
#include "base/log.h"
#include "cli/overview.h"
#include "cli/timing.h"
#include "evidence/heap.h"
#include "evidence/limits.h"
#include "evidence/memory.h"
#include "evidence/observe.h"
#include "evidence/thread_dumps.h"

enum {
    SECONDS_BETWEEN_DUMPS = 2,
    DEFAULT_WAIT_MS = 500,
    MOST_WAITS = 10
};

/* Free `*out` on failure too. */
static struct error *look(const struct diagnosed *diagnosed, struct diagnosis *earlier, double seconds,
                          struct diagnosis **out) {
    struct evidence *evidence = diagnosed->evidence;
    *out = diagnosis_new(evidence_jvm(evidence));
    (*out)->usual_sleeps = diagnosed->options.usual_sleeps;
    evidence_read_surroundings(evidence, &(*out)->surroundings);
    TRY(evidence_observe(evidence, &(*out)->seen, diagnosis_inspect, *out));
    if (earlier) {
        (*out)->activity = earlier->activity;
        earlier->activity = NULL;
        (*out)->why_unwatched = arena_copy_string(&(*out)->arena, earlier->why_unwatched);
        diagnosis_compare(*out, earlier, seconds);
    }
    diagnosis_examine(*out, earlier);
    return NULL;
}

static struct error *read_waits_in_heap(struct diagnosed *diagnosed) {
    struct heap_options options = {.frames_in_chunks = true, .skip_untracked = true};
    VECTOR_EACH (thread, &diagnosed->diagnosis->seen.dump.threads)
        options.skip_untracked &= !thread->is_untracked;
    struct heap *heap;
    TRY(evidence_open_heap(diagnosed->evidence, options, &heap));
    diagnosis_add_waits_in_heap(diagnosed->diagnosis, heap);
    struct error *error = heap_conclude(heap);
    heap_close(heap);
    return error;
}

static bool has_firm_finding(const struct diagnosis *diagnosis, const struct diagnosis *earlier) {
    VECTOR_EACH (finding, &diagnosis->findings) {
        if (finding->certainty <= UNCHANGED || (earlier && earlier->findings.count))
            return true;
    }
    return false;
}

/* `earlier` may be NULL. */
static void conclude(struct invocation *invocation, struct diagnosed *diagnosed, const struct diagnosis *earlier) {
    struct diagnosis *diagnosis = diagnosed->diagnosis;
    bool is_wanted = diagnosis_wants_waits_in_heap(diagnosis);
    if (is_wanted && option_value(invocation, "no-heap")) {
        diagnosis_skip_waits_in_heap(diagnosis, "--no-heap was given");
    } else if (is_wanted && diagnosed->options.spares_heap && !has_firm_finding(diagnosis, earlier)) {
        diagnosis_skip_waits_in_heap(diagnosis, "--watch copies it only for a stall");
    } else if (is_wanted) {
        struct error *error = read_waits_in_heap(diagnosed);
        if (error) {
            warn_partial(&invocation->warnings, "the heap was not read: %s", error->message);
            diagnosis_skip_waits_in_heap(diagnosis, "it could not be read");
        } else {
            diagnosis_examine(diagnosis, earlier);
        }
        error_free(error);
    }
    diagnosis_conclude(diagnosis, earlier);
}

static void look_again(struct invocation *invocation, struct diagnosed *diagnosed, struct timing *timing) {
    struct diagnosis *first = diagnosed->diagnosis, *second;
    double wait = timing->wait_seconds;
    LOG("waiting for the second snapshot");
    double seconds = evidence_watch(diagnosed->evidence, wait, timing_watcher(timing, diagnosis_watcher(first)));
    timing_finish(timing, first, diagnosed->options.pause);
    struct error *error = look(diagnosed, first, seconds, &second);
    /* Each look wakes the threads that it stops, so it can be compared only with the one right before it. */
    for (double total = seconds; !error && total < MOST_WAITS * wait && diagnosis_wants_further_look(second);
         total += seconds) {
        diagnosis_free(first);
        first = second;
        seconds = evidence_watch(diagnosed->evidence, wait, diagnosis_watcher(first));
        error = look(diagnosed, first, seconds, &second);
    }
    if (error) {
        warn_remark(&invocation->warnings, "there was no second snapshot: %s", error->message);
        diagnosis_doubt(first);
    }
    diagnosed->diagnosis = error ? first : second;
    if (error)
        diagnosis_conclude(first, NULL);
    else
        conclude(invocation, diagnosed, first);
    diagnosis_free(error ? second : first);
    error_free(error);
}

/* The latest that is far enough before the last to tell what stands still, or else the first. */
static size_t choose_earlier_dump(const struct dump_series *series) {
    size_t index = series->dumps.count - 2;
    while (index && VECTOR_LAST(&series->dumps)->seconds - series->dumps.items[index].seconds < SECONDS_BETWEEN_DUMPS)
        index--;
    return index;
}

static struct error *look_at_series(struct diagnosed *diagnosed, const struct dump_series *series) {
    struct evidence *evidence = diagnosed->evidence;
    size_t last = series->dumps.count - 1, earlier = choose_earlier_dump(series);
    double seconds = series->dumps.items[last].seconds - series->dumps.items[earlier].seconds;
    struct diagnosis *other = NULL;
    evidence_choose_dump(evidence, earlier);
    struct error *error = seconds > 0 ? look(diagnosed, NULL, 0, &other) : NULL;
    evidence_choose_dump(evidence, last);
    if (!error)
        error = look(diagnosed, other, seconds, &diagnosed->diagnosis);
    if (!error)
        diagnosis_conclude(diagnosed->diagnosis, other);
    diagnosis_free(other);
    for (size_t index = last + 1; !error && index--;) {
        evidence_choose_dump(evidence, index);
        error = look(diagnosed, NULL, 0, &other);
        if (!error) {
            diagnosis_conclude(other, NULL);
            diagnosis_add_other_dump(diagnosed->diagnosis, other, index + 1);
        }
        diagnosis_free(other);
    }
    evidence_choose_dump(evidence, last);
    if (!error)
        diagnosis_add_course(diagnosed->diagnosis, series);
    return error;
}

static void judge_limits(struct diagnosed *diagnosed) {
    struct diagnosis *diagnosis = diagnosed->diagnosis;
    struct error *error = evidence_read_memory_use(diagnosed->evidence, &diagnosis->memory);
    if (!error)
        error = evidence_read_past_errors(diagnosed->evidence, &diagnosis->errors);
    if (error) {
        /* Each check that needs the figures says that it lacks them. */
        diagnosis->memory = MEMORY_USE_UNKNOWN;
        diagnosis->errors = (struct past_errors){0};
    }
    error_free(error);
    diagnosis_judge_limits(diagnosis, NULL);
}

struct error *diagnosed_open_with(struct invocation *invocation, struct diagnose_options options,
                                  struct diagnosed *out) {
    size_t wait_ms = DEFAULT_WAIT_MS;
    *out = (struct diagnosed){.options = options};
    TRY(option_number(invocation, "wait", 0, &wait_ms));
    TRY(command_open_series(invocation, &out->evidence));
    const struct dump_series *series = evidence_series(out->evidence);
    if (series && series->dumps.count > 1) {
        TRY(look_at_series(out, series));
        judge_limits(out);
        return NULL;
    }
    struct timing timing;
    timing_start(&timing, out->evidence, (double)wait_ms / 1e3);
    struct error *error = look(out, NULL, 0, &out->diagnosis);
    if (error) {
        timing_discard(&timing);
        return error;
    }
    timing_aim(&timing, &out->diagnosis->seen.dump);
    struct growth_glance glance = {.diagnosis = out->diagnosis};
    if (wait_ms && evidence_can_run(out->evidence) && growth_ask_for_time(out->diagnosis))
        evidence_watch(out->evidence, timing.wait_seconds / MOST_WAITS, growth_watcher(&glance));
    if (wait_ms && diagnosis_wants_second_look(out->diagnosis) && evidence_can_run(out->evidence)) {
        look_again(invocation, out, &timing);
    } else {
        timing_run(&timing);
        timing_finish(&timing, out->diagnosis, options.pause);
        conclude(invocation, out, NULL);
    }
    judge_limits(out);
    return NULL;
}

struct error *diagnosed_open(struct invocation *invocation, struct diagnosed *out) {
    return diagnosed_open_with(invocation, (struct diagnose_options){0}, out);
}

static struct error *read_heap(struct diagnosed *diagnosed, struct heap_request request) {
    struct diagnosis *diagnosis = diagnosed->diagnosis;
    TRY(evidence_open_heap(diagnosed->evidence, HEAP_OF_LIVE_OBJECTS, &diagnosed->heap));
    struct heap_knowledge known = {.heap = diagnosed->heap};
    struct error *error = NULL;
    /* The dominator tree is gone before the search for holders takes its memory. */
    if (request.wants_all || diagnosis->needs_heap) {
        error = retained_build(known.heap, heap_roots(known.heap), request.retained, &diagnosed->retained);
        known.retained = &diagnosed->retained;
    }
    if (!error)
        error = ownership_find(known.heap, REACH_STRONG, &diagnosed->ownership);
    known.ownership = diagnosed->ownership;
    if (!error && (known.retained || diagnosis->wants_overview)) {
        overview_read(diagnosed->evidence, known.heap, known.ownership, request.overview, &diagnosed->overview);
        known.overview = &diagnosed->overview;
    }
    if (!error && diagnosis_wants_descriptor_holders(diagnosis))
        diagnosis_add_descriptor_holders(diagnosis, known.ownership, known.heap->objects);
    TRY(error_first(heap_conclude(known.heap), error));
    diagnosed->has_retained = known.retained;
    diagnosis_judge_limits(diagnosis, &known);
    return NULL;
}

void diagnosed_read_heap(struct invocation *invocation, struct diagnosed *diagnosed, struct heap_request request) {
    const struct diagnosis *diagnosis = diagnosed->diagnosis;
    if (diagnosis->seen.has_only_stacks)
        return;
    if (!request.wants_all && !diagnosis->needs_heap && !diagnosis->wants_overview && !diagnosis->wants_holders &&
        !diagnosis_wants_descriptor_holders(diagnosis))
        return;
    if (option_value(invocation, "no-heap")) {
        diagnosis_skip_heap(diagnosed->diagnosis, "--no-heap was given");
        return;
    }
    struct error *error = read_heap(diagnosed, request);
    if (error) {
        warn_partial(&invocation->warnings, "the heap was not read: %s", error->message);
        diagnosis_skip_heap(diagnosed->diagnosis, "it could not be read");
    }
    error_free(error);
}

void diagnosed_close(struct diagnosed *diagnosed) {
    memory_overview_free(&diagnosed->overview);
    retained_free(&diagnosed->retained);
    ownership_free(diagnosed->ownership);
    heap_close(diagnosed->heap);
    diagnosis_free(diagnosed->diagnosis);
    evidence_close(diagnosed->evidence);
}
