/* Threads that use a core and get nowhere, with those that wait behind them. */
#include "analysis/waits/application.h"
#include "analysis/waits/occupation.h"
#include "analysis/why/burning.h"
#include "analysis/why/chains.h"
#include "base/cstring.h"

enum {
    MOST_NOTES = 2,
    YIELD_DEPTH = 8
};

static const char *name_method(struct arena *arena, const struct profile_call *call) {
    const struct method *method = call->line->location.method;
    return method ? arena_printf(arena, "%s.%s", phrase_simple_name(method->holder), method->name)
                  : call->line->function->name;
}

static const char *name_call(struct arena *arena, const struct burning *burning) {
    if (!burning->own)
        return phrase_location(arena, &burning->entry->line->location);
    return arena_printf(arena, "%s, called by %s", name_method(arena, burning->entry),
                        phrase_location(arena, &burning->own->line->location));
}

static bool is_frame_of(const struct stack_frame *frame, const struct profile_call *call, bool at_same_line) {
    const struct location *location = &call->line->location;
    return frame->location->method && location->method &&
           method_is(frame->location->method, location->method->holder->name, location->method->name) &&
           (!at_same_line || frame->location->line == location->line);
}

static bool is_in_call(const struct java_thread *thread, const struct burning *burning) {
    const struct stack *stack = thread->stack;
    for (size_t i = 0; thread->status == STATUS_RUNNABLE && i < stack->count; i++) {
        if (is_frame_of(&stack->frames[i], burning->own ?: burning->entry, burning->own))
            return true;
    }
    return false;
}

static uint64_t key_of(const struct burning *burning) {
    const struct profile_line *line = (burning->own ?: burning->entry)->line;
    return hash_bytes(line->function->name, strlen(line->function->name)) +
           (burning->own ? (uint64_t)line->location.line : 0);
}

struct fire {
    struct burning burning;
    const struct runner *runner;
    thread_list threads;
};

static const struct wording {
    const char *reason, *advice;
} words[] = {
    [BURN_LOOP] = {"It goes round a loop and comes back to the same state, so only another thread could end that.",
                   "See what is to end the loop. A flag that another thread sets must be volatile, and a wait should "
                   "block rather than spin. A loop over a collection can be endless once several threads have "
                   "changed that without a lock."},
    [BURN_COLLECTION] = {"Such a call takes microseconds, so the collection's links most likely form a loop. Changes "
                         "by several threads without a lock leave one.",
                         "Only a restart ends it. Guard that collection with a lock, or use a concurrent one."},
    [BURN_REGEX] = {"One match of a regular expression has lasted all that time, so it most likely backtracks "
                    "without end.",
                    "Remove nested or overlapping repetitions from the pattern, or make them possessive. Bound the "
                    "length of its input."},
    [BURN_SELECTOR] = {"Its selector returns at once, again and again, and it sends nothing.",
                       "Look for a key that is ready and never served, such as a closed peer or a standing OP_WRITE, "
                       "and for an interrupt that is never cleared."},
};

/* No race breaks a ConcurrentHashMap. */
static const struct wording *choose_words(const struct fire *fire) {
    static const char map[] = "java.util.concurrent.ConcurrentHashMap";
    static const struct wording nested = {
        "It changes a ConcurrentHashMap from a function that such a map is running. On JDK 8 that can go on for ever "
        "if it is the same map.",
        "Only a restart ends it. Do not change the map inside computeIfAbsent or compute."};
    const struct burning *burning = &fire->burning;
    if (burning->burn == BURN_COLLECTION && string_equals(burning->entry->line->location.method->holder->name, map)) {
        for (const struct profile_call *call = burning->own; call; call = call->caller) {
            const struct method *method = call->line->location.method;
            if (method && string_equals(method->holder->name, map) && string_starts_with(method->name, "compute"))
                return &nested;
        }
    }
    return &words[burning->burn];
}

static void word_fire(struct examination *examination, struct finding *finding, const struct fire *fire,
                      const struct stoppage *stoppage) {
    struct arena *arena = examination->arena;
    const struct burning *burning = &fire->burning;
    bool is_one = fire->threads.count == 1, spins = burning->burn == BURN_LOOP || burning->burn == BURN_SELECTOR;
    finding->title = arena_printf(
        arena, "%s %s %s %s", phrase_threads(arena, &fire->threads), is_one ? "burns a core" : "burn CPU",
        burning->burn == BURN_SELECTOR ? "on a selector that spins, in"
        : spins ? (burning->own ? "in a loop that gets nowhere, in" : "in a loop that gets nowhere, inside one call of")
                : "inside one call of",
        name_call(arena, burning));
    const struct stack_frame *application = stack_application_frame(fire->threads.items[0]->stack);
    if (application && !is_frame_of(application, burning->own ?: burning->entry, false))
        finding->title =
            arena_printf(arena, "%s, under %s", finding->title, phrase_location(arena, application->location));
    finding->explanation =
        arena_printf(arena, "%s was there in all %zu samples of %.1f s, never slept, and had %.0f%% of a core. %s%s%s",
                     is_one ? "It" : "The first", fire->runner->moments.count, burning->seconds,
                     MIN_OF(100 * fire->runner->cpu_seconds / burning->seconds, 100), choose_words(fire)->reason,
                     stoppage->behind.count ? arena_printf(arena, " It holds up %s.",
                                                           phrase_count(arena, stoppage->behind.count, "more thread"))
                                            : "",
                     chain_word_rest(examination, stoppage));
    finding_add_groups(examination, finding, &fire->threads, "running, and getting nowhere");
    finding_add_groups(examination, finding, &stoppage->behind, NULL);
    finding_advise(examination->diagnosis, finding,
                   burning->makes_calls ? "Look for a way through the loop that does not advance it, such as a "
                                          "continue, a caught exception or a missing call of next()."
                                        : choose_words(fire)->advice,
                   NULL);
    finding_advise(examination->diagnosis, finding, "See its variables:",
                   arena_printf(arena, "stack --locals --thread '#%lld' %%s", (long long)fire->threads.items[0]->id));
    chain_add_things(examination, finding, stoppage);
}

static void report(struct examination *examination, const struct fire *fire) {
    struct stoppage stoppage = {0};
    VECTOR_EACH (thread, &fire->threads) {
        stoppage_add(examination, &stoppage, *thread);
        examination_explain(examination, *thread);
    }
    struct finding *finding =
        finding_begin(examination, (struct finding){.kind = FINDING_BURNING_THREAD,
                                                    .certainty = UNCHANGED,
                                                    .threads = fire->threads.count + stoppage.behind.count,
                                                    .key = key_of(&fire->burning),
                                                    .watched_seconds = fire->burning.seconds,
                                                    .is_judged = true});
    if (finding)
        word_fire(examination, finding, fire, &stoppage);
    stoppage_free(&stoppage);
}

struct survey {
    struct examination *examination;
    struct map thread_by_id;
    struct map taken; /* The runners that are in a finding. */
};

/* NULL if it has left the call since. */
static const struct java_thread *thread_in(const struct survey *survey, const struct runner *runner,
                                           const struct burning *burning) {
    const struct java_thread *thread = map_get(&survey->thread_by_id, runner->id);
    return thread && is_in_call(thread, burning) ? thread : NULL;
}

/* With many in one call, most have had no turn to be followed. */
static void gather(struct survey *survey, const struct runner *first, const struct burning *burning) {
    struct fire fire = {.burning = *burning, .runner = first};
    VECTOR_PUSH(&fire.threads, thread_in(survey, first, burning));
    VECTOR_EACH (each, &survey->examination->diagnosis->activity->runners) {
        struct burning other = burning_of(*each);
        const struct java_thread *thread = thread_in(survey, *each, burning);
        bool is_alike = other.burn == BURN_UNKNOWN ? burning->burn != BURN_SELECTOR
                                                   : other.burn == burning->burn && key_of(&other) == key_of(burning);
        if (!thread || !is_alike || map_get(&survey->taken, (uintptr_t)*each))
            continue;
        map_put(&survey->taken, (uintptr_t)*each, survey);
        if (*each != first)
            VECTOR_PUSH(&fire.threads, thread);
    }
    report(survey->examination, &fire);
    VECTOR_FREE(&fire.threads);
}

/* The program has chosen to await work in this way. */
static bool spins_by_design(const struct survey *survey, const struct java_thread *thread) {
    for (size_t i = 0; i < MIN_OF(thread->stack->count, YIELD_DEPTH); i++) {
        const struct method *method = thread->stack->frames[i].location->method;
        if (method && string_equals(method->name, "waitFor") && string_ends_with(method->holder->name, "WaitStrategy"))
            return !wait_of(survey->examination->graph, thread)->first_behind;
    }
    return false;
}

static void note_others(struct survey *survey) {
    struct diagnosis *diagnosis = survey->examination->diagnosis;
    struct arena *arena = &diagnosis->arena;
    thread_list unknown = {0}, working = {0};
    size_t notes = 0;
    const char *place = "";
    VECTOR_EACH (runner, &diagnosis->activity->runners) {
        const struct java_thread *thread = map_get(&survey->thread_by_id, (*runner)->id);
        struct burning burning = burning_of(*runner);
        if (!thread || thread->status != STATUS_RUNNABLE || (*runner)->has_rested ||
            map_get(&survey->taken, (uintptr_t)*runner))
            continue;
        if (burning.burn == BURN_NONE && burning.inner && !working.count)
            place = arena_printf(arena, " in %s", name_method(arena, burning.own ?: burning.inner));
        if (burning.burn == BURN_LONG_CALL && is_in_call(thread, &burning) && notes++ < MOST_NOTES)
            check_note(diagnosis, FINDING_BURNING_THREAD, CHECK_PARTLY_DONE,
                       arena_printf(arena, "%s stayed in one call of %s, for %.1f s, %s", phrase_thread(arena, thread),
                                    name_call(arena, &burning), burning.seconds,
                                    burning.makes_calls ? "and went round a loop that may be endless or only long"
                                                        : "but its variables change as in a long computation"));
        else if (burning.burn == BURN_UNKNOWN && thread_occupation(thread) == OCCUPATION_RUNNING)
            VECTOR_PUSH(&unknown, thread);
        else if (burning.burn == BURN_NONE)
            VECTOR_PUSH(&working, thread);
    }
    if (unknown.count)
        check_note(diagnosis, FINDING_BURNING_THREAD, CHECK_PARTLY_DONE,
                   arena_printf(arena, "%s ran too little in %.1f s to tell; a longer --wait would",
                                phrase_threads(arena, &unknown), diagnosis->activity->seconds));
    if (working.count)
        check_note(diagnosis, FINDING_BURNING_THREAD, CHECK_CLEAR,
                   arena_printf(arena, "%s %s busy%s, with calls that return", phrase_threads(arena, &working),
                                working.count == 1 ? "is" : "are", working.count == 1 ? place : ""));
    VECTOR_FREE(&unknown);
    VECTOR_FREE(&working);
}

/* It goes from carrier to carrier, so it cannot be followed. */
static void note_yielding(struct diagnosis *diagnosis, const struct map *explained) {
    VECTOR_EACH (thread, &diagnosis->seen.dump.threads) {
        if (!thread_is_yielding(thread) || map_get(explained, (uintptr_t)thread))
            continue;
        check_note(diagnosis, FINDING_BURNING_THREAD, CHECK_PARTLY_DONE,
                   arena_printf(&diagnosis->arena, "%s may spin on Thread.yield, in %s",
                                phrase_thread(&diagnosis->arena, thread),
                                phrase_location(&diagnosis->arena, stack_blamed_frame(thread->stack)->location)));
        return;
    }
}

static void note_unwatched(struct examination *examination) {
    struct diagnosis *diagnosis = examination->diagnosis;
    thread_list running = {0};
    VECTOR_EACH (thread, &diagnosis->seen.dump.threads) {
        if (thread->status == STATUS_RUNNABLE && thread_is_under_way(thread) &&
            (thread->kind == THREAD_VIRTUAL) == (thread->partner != NULL))
            VECTOR_PUSH(&running, thread);
    }
    check_note(diagnosis, FINDING_BURNING_THREAD, CHECK_NOT_DONE, diagnosis_why_unwatched(diagnosis));
    if (running.count)
        check_note(diagnosis, FINDING_BURNING_THREAD, CHECK_NOT_DONE,
                   arena_printf(examination->arena, "%s is %s%s", phrase_thread(examination->arena, running.items[0]),
                                phrase_activity(examination->arena, running.items[0]),
                                running.count > 1 ? arena_printf(examination->arena, ", and %zu more run Java code",
                                                                 running.count - 1)
                                                  : ""));
    VECTOR_FREE(&running);
}

void check_burning(struct examination *examination) {
    struct diagnosis *diagnosis = examination->diagnosis;
    if (!diagnosis->activity) {
        note_unwatched(examination);
        return;
    }
    struct survey survey = {.examination = examination};
    VECTOR_EACH (thread, &diagnosis->seen.dump.threads) {
        if (thread->object)
            map_put(&survey.thread_by_id, thread->id, thread);
    }
    VECTOR_EACH (runner, &diagnosis->activity->runners) {
        struct burning burning = burning_of(*runner);
        const struct java_thread *thread = burning.burn > BURN_LONG_CALL ? thread_in(&survey, *runner, &burning) : NULL;
        if (thread && spins_by_design(&survey, thread))
            check_note(diagnosis, FINDING_BURNING_THREAD, CHECK_CLEAR,
                       arena_printf(examination->arena, "%s spins by design while it awaits work, in %s",
                                    phrase_thread(examination->arena, thread),
                                    name_call(examination->arena, &burning)));
        else if (thread && !map_get(&survey.taken, (uintptr_t)*runner))
            gather(&survey, *runner, &burning);
    }
    note_others(&survey);
    note_yielding(diagnosis, &examination->explained);
    map_free(&survey.thread_by_id);
    map_free(&survey.taken);
}
