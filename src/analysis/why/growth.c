#include "analysis/why/growth.h"

#include "analysis/phrases.h"
#include "analysis/waits/application.h"
#include "analysis/waits/frames.h"

enum {
    SMALLEST_PILE = 1000,
    MOST_ALWAYS_WATCHED = 20000,
    FEWEST_NEWCOMERS = 5,
    NEWCOMERS_PER_END = 10
};

/* The virtual threads that wait at one line. */
struct pile {
    const struct stack_frame *frame;
    size_t before, after, ended;
};

struct piles {
    struct arena arena;
    struct map by_stack, by_line;
};

static bool is_waiting_virtual(const struct java_thread *thread) {
    return thread->kind == THREAD_VIRTUAL && (thread_waits_timed(thread) || thread_waits_untimed(thread));
}

static struct pile *pile_of(struct piles *piles, const struct stack *stack) {
    struct pile *pile = map_get(&piles->by_stack, (uintptr_t)stack);
    if (pile)
        return pile;
    const struct stack_frame *frame = stack_blamed_frame(stack);
    uint64_t line = stack_hash_of_place(frame ? &(struct stack){1, frame} : stack);
    if (!(pile = map_get(&piles->by_line, line))) {
        map_put(&piles->by_line, line, pile = ARENA_NEW(&piles->arena, struct pile));
        pile->frame = frame;
    }
    map_put(&piles->by_stack, (uintptr_t)stack, pile);
    return pile;
}

static bool is_carrier(const struct java_thread *thread) {
    return thread->kind == THREAD_PLATFORM && thread->target_id &&
           (thread->partner || stack_find(thread->stack, SIZE_MAX, "java.util.concurrent.ForkJoinWorkerThread", "run"));
}

bool growth_ask_for_time(struct diagnosis *diagnosis) {
    size_t waiting = 0;
    bool is_any_at_work = false;
    VECTOR_EACH (thread, &diagnosis->seen.dump.threads) {
        waiting += is_waiting_virtual(thread);
        is_any_at_work |= thread->kind == THREAD_VIRTUAL && thread->partner;
    }
    if (waiting < SMALLEST_PILE)
        return false;
    diagnosis->wants_time |= is_any_at_work || waiting <= MOST_ALWAYS_WATCHED;
    return !diagnosis->wants_time;
}

static bool sample(void *context, struct probe *probe) {
    struct growth_glance *glance = context;
    uint64_t wakeups = 0;
    VECTOR_EACH (thread, &glance->diagnosis->seen.dump.threads) {
        if (thread->kind != THREAD_PLATFORM)
            break;
        wakeups += is_carrier(thread) ? probe->count_wakeups(probe, thread->target_id) : 0;
    }
    glance->diagnosis->wants_time |= glance->has_begun && wakeups != glance->wakeups;
    glance->wakeups = wakeups;
    glance->has_begun = true;
    return !glance->diagnosis->wants_time;
}

static bool wants_more(void *context UNUSED, struct probe *probe UNUSED, double seconds UNUSED, double limit UNUSED) {
    return false;
}

struct watcher growth_watcher(struct growth_glance *glance) {
    return (struct watcher){sample, wants_more, glance};
}

static bool is_growing(const struct pile *pile) {
    return pile->frame && pile->after >= SMALLEST_PILE &&
           pile->after >= pile->before + FEWEST_NEWCOMERS + NEWCOMERS_PER_END * pile->ended;
}

static const char *describe(struct arena *arena, const struct pile *pile, double seconds) {
    return arena_printf(arena,
                        "virtual threads pile up in %s: there are %s, which is %s more than %.1f s before, and %s",
                        phrase_location(arena, pile->frame->location), phrase_number(arena, pile->after),
                        phrase_number(arena, pile->after - pile->before), seconds,
                        pile->ended ? arena_printf(arena, "only %s ended", phrase_number(arena, pile->ended))
                                    : "none of them has ended");
}

void growth_compare(struct diagnosis *later, const struct diagnosis *earlier) {
    struct piles piles = {0};
    struct map living = {0};
    VECTOR_EACH (thread, &later->seen.dump.threads) {
        if (thread->kind == THREAD_VIRTUAL)
            map_put(&living, thread->id, &living);
        if (is_waiting_virtual(thread))
            pile_of(&piles, thread->stack)->after++;
    }
    VECTOR_EACH (thread, &earlier->seen.dump.threads) {
        if (!is_waiting_virtual(thread))
            continue;
        struct pile *pile = pile_of(&piles, thread->stack);
        pile->before++;
        pile->ended += !map_get(&living, thread->id);
    }
    const struct pile *largest = NULL;
    MAP_EACH (entry, &piles.by_line) {
        const struct pile *pile = entry->value;
        largest = is_growing(pile) && (!largest || pile->after > largest->after) ? pile : largest;
    }
    later->growth = largest ? describe(&later->arena, largest, later->seconds_between) : NULL;
    map_free(&living);
    map_free(&piles.by_stack);
    map_free(&piles.by_line);
    arena_free(&piles.arena);
}
