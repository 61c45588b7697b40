/* Executors and pools that move, but too slowly for what waits. A batch job looks the same, so this is no finding. */
#include "analysis/why/chains.h"

enum {
    FEWEST_WAITING = 20,
    WAITING_PER_HOLDER = 3,
    CROWD_PER_LOAN = 25,
    UNCOUNTED_TASKS_PER_WORKER = 100
};

static const double LONGEST_USUAL_WAIT_SECONDS = 3;

/* These give NULL if it keeps up. */
static const char *word_executor(struct examination *examination, const struct thing *executor) {
    struct arena *arena = examination->arena;
    double seconds = examination->diagnosis->seconds_between;
    /* A full queue that turns callers away is a few short at times. */
    if (executor->backlog + executor->tasks_done / 2 < executor->earlier_backlog || executor->backlog_noun ||
        executor->earlier_backlog < FEWEST_WAITING)
        return NULL;
    const char *queued = arena_printf(arena, "%s is overloaded, with %s and no sign of catching up",
                                      executor->queue_name, phrase_count(arena, executor->backlog, "queued task"));
    if (!executor->tasks_done)
        return executor->earlier_backlog >= UNCOUNTED_TASKS_PER_WORKER * executor->holders.count ? queued : NULL;
    double wait = seconds * (double)executor->backlog / (double)executor->tasks_done;
    return wait > LONGEST_USUAL_WAIT_SECONDS
               ? arena_printf(arena, "%s. At its pace a new one waits about %s", queued, phrase_span(arena, wait))
               : NULL;
}

/* One that has been served and has come again is in another wait. Only some are marked, and they speak for the rest. */
static const char *word_pool(struct examination *examination, const struct thing *pool) {
    size_t stayed = 0, moved = 0;
    VECTOR_EACH (waiter, &pool->waiters) {
        enum motion motion = wait_of(examination->graph, *waiter)->motion;
        stayed += motion == MOTION_STILL;
        moved += motion == MOTION_MOVED;
    }
    const char *line = chain_first_link(examination, pool);
    if (stayed && stayed >= moved)
        return arena_printf(examination->arena, "%s. They are served, but some waited for all of %.1f s", line,
                            examination->diagnosis->seconds_between);
    /* HttpClient wakes all its waiters for each connection that comes back, so their waits always seem new. */
    if (pool->waiters.count >= CROWD_PER_LOAN * pool->stamps.count)
        return arena_printf(examination->arena, "%s. They are served, but only %zu at a time", line,
                            pool->stamps.count);
    return NULL;
}

/* A pool that turns over may be read just as its loans change hands, and then has no holders. */
static bool is_crowded(const struct wait_graph *graph, const struct thing *thing) {
    size_t places = thing->kind == WAIT_LOAN ? thing->stamps.count : thing->holders.count;
    return places && thing_pressure(graph, thing) >= MAX_OF(FEWEST_WAITING, WAITING_PER_HOLDER * places);
}

void check_overload(struct examination *examination) {
    struct diagnosis *diagnosis = examination->diagnosis;
    VECTOR_EACH (each, &examination->graph->things) {
        const struct thing *thing = *each;
        if ((thing->kind != WAIT_WORKER && thing->kind != WAIT_LOAN) || thing->motion != MOTION_MOVED ||
            thing->is_reported || diagnosis->checks[thing->finding].result != CHECK_CLEAR ||
            !is_crowded(examination->graph, thing))
            continue;
        const char *words = (thing->kind == WAIT_WORKER ? word_executor : word_pool)(examination, thing);
        if (words && thing->owner)
            words = arena_printf(examination->arena, "%s. Meanwhile %s", words, chain_cause(examination, thing));
        if (words)
            check_note(diagnosis, thing->finding, CHECK_PARTLY_DONE, words);
    }
}
