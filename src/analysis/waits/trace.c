/*
 * From waits to root causes. Hope spreads backwards from the threads that wait for nobody: to a thing once one of its
 * holders has it, or all where all are needed, and from there to the thing's waiters. It starts at the most hopeful
 * threads, so the holder that tips a thing is its best chance, or its worst if it needs them all. That one is its
 * owner. What hope never reaches lies in a circle, or behind one.
 */
#include "analysis/waits/deadlocks.h"
#include "analysis/waits/waits.h"

#include <string.h>

/* Of a thread that waits for no other. */
enum outlook {
    OUTLOOK_AT_WORK,
    OUTLOOK_IDLE,
    OUTLOOK_BLOCKED,
    OUTLOOK_HOPELESS,
    OUTLOOKS
};

struct hold {
    struct thing *thing;
    size_t next; /* The holder's next one, plus one. */
};

struct spread {
    struct wait_graph *graph;
    VECTOR(struct hold) holds;
    size_t *first_hold; /* By thread, plus one. */
    size_t *missing;    /* By thing: how many more of its holders need hope. */
    bool *has_hope;     /* By thread. */
    thread_list pending;
};

static size_t index_of(const struct spread *spread, const struct java_thread *thread) {
    return (size_t)(thread - spread->graph->dump->threads.items);
}

static bool leads_on(const struct thing *thing) {
    return thing && thing->holders.count && !(thing->needs_all && thing->ended_owner);
}

static void spread_restart(struct spread *spread) {
    memset(spread->has_hope, 0, spread->graph->dump->threads.count * sizeof *spread->has_hope);
    for (size_t i = 0; i < spread->graph->things.count; i++) {
        const struct thing *thing = spread->graph->things.items[i];
        spread->missing[i] = !leads_on(thing) ? 0 : thing->needs_all ? thing->holders.count : 1;
    }
}

static void give_hope(struct spread *spread, const struct java_thread *thread) {
    if (spread->has_hope[index_of(spread, thread)])
        return;
    spread->has_hope[index_of(spread, thread)] = true;
    VECTOR_PUSH(&spread->pending, thread);
}

static void spread_on(struct spread *spread, bool sets_owners) {
    for (size_t i = 0; i < spread->pending.count; i++) {
        const struct java_thread *holder = spread->pending.items[i];
        for (size_t next = spread->first_hold[index_of(spread, holder)]; next && spread->holds.items;
             next = spread->holds.items[next - 1].next) {
            struct thing *thing = spread->holds.items[next - 1].thing;
            if (!spread->missing[thing->index] || --spread->missing[thing->index])
                continue;
            if (sets_owners)
                thing->owner = holder;
            VECTOR_EACH (waiter, &thing->waiters)
                give_hope(spread, *waiter);
        }
    }
    spread->pending.count = 0;
}

static enum outlook outlook_of(const struct java_thread *thread, const struct wait *wait) {
    if (wait->thing && thing_is_dead(wait->thing))
        return OUTLOOK_HOPELESS;
    if (wait->is_idle)
        return OUTLOOK_IDLE;
    return (wait->thing ? wait->thing->may_pass : !thread_waits_untimed(thread)) ? OUTLOOK_AT_WORK : OUTLOOK_BLOCKED;
}

/* A holder that waits for the very thing makes the shortest circle. */
static const struct java_thread *choose_hopeless_holder(const struct spread *spread, const struct thing *thing) {
    const struct java_thread *chosen = NULL;
    VECTOR_EACH (holder, &thing->holders) {
        if (spread->has_hope[index_of(spread, *holder)])
            continue;
        if (wait_of(spread->graph, *holder)->thing == thing)
            return *holder;
        chosen = chosen ? chosen : *holder;
    }
    return chosen;
}

static void find_owners(struct spread *spread) {
    struct wait_graph *graph = spread->graph;
    spread_restart(spread);
    for (enum outlook outlook = 0; outlook < OUTLOOKS; outlook++) {
        VECTOR_EACH (thread, &graph->dump->threads) {
            if (!leads_on(wait_of(graph, thread)->thing) && outlook_of(thread, wait_of(graph, thread)) == outlook)
                give_hope(spread, thread);
        }
        spread_on(spread, true);
    }
    VECTOR_EACH (each, &graph->things) {
        if (spread->missing[(*each)->index])
            (*each)->owner = choose_hopeless_holder(spread, *each);
        VECTOR_EACH (waiter, &(*each)->waiters)
            wait_of(graph, *waiter)->owner = (*each)->owner;
    }
}

/* The same once more, with hope for every thread whose wait could end in a way that the graph does not show. */
static void find_doomed(struct spread *spread) {
    struct wait_graph *graph = spread->graph;
    spread_restart(spread);
    VECTOR_EACH (thread, &graph->dump->threads) {
        const struct wait *wait = wait_of(graph, thread);
        if (!wait->thing || !wait->needs_owner || wait->thing->is_open ||
            (wait->thing->motion == MOTION_MOVED && thing_is_read_late(wait->thing)) ||
            !(leads_on(wait->thing) || thing_is_dead(wait->thing)))
            give_hope(spread, thread);
    }
    spread_on(spread, false);
    VECTOR_EACH (thread, &graph->dump->threads)
        wait_of(graph, thread)->is_doomed = !spread->has_hope[index_of(spread, thread)];
}

static const struct java_thread *owner_in(const void *graph, const struct java_thread *thread) {
    return wait_of(graph, thread)->owner;
}

static void find_ends(struct wait_graph *graph) {
    cycles_find(graph->dump, owner_in, graph, &graph->cycles);
    VECTOR_EACH (first, &graph->cycles) {
        for (struct wait *wait = wait_of(graph, *first); !wait->is_in_cycle; wait = wait_of(graph, wait->owner)) {
            wait->is_in_cycle = true;
            wait->end = *first;
        }
    }
    /* Backwards, so that each list comes out in the order of the dump. */
    for (size_t index = graph->dump->threads.count; index--;) {
        const struct java_thread *thread = &graph->dump->threads.items[index], *last = thread;
        struct wait *wait = &graph->waits[index];
        if (!wait->owner || wait->is_in_cycle)
            continue;
        while (!wait_of(graph, last)->end && wait_of(graph, last)->owner)
            last = wait_of(graph, last)->owner;
        const struct java_thread *end = wait_of(graph, last)->end ? wait_of(graph, last)->end : last;
        for (const struct java_thread *each = thread; each != last; each = wait_of(graph, each)->owner)
            wait_of(graph, each)->end = end;
        wait->next_behind = wait_of(graph, end)->first_behind;
        wait_of(graph, end)->first_behind = thread;
    }
}

static void link_backlogs(struct wait_graph *graph) {
    VECTOR_EACH (each, &graph->things) {
        struct thing *thing = *each;
        if (!thing->owner || (!thing->backlog && !thing->is_suspect))
            continue;
        struct wait *end = wait_of(graph, wait_graph_end(graph, thing->owner));
        thing->next_backlog = end->first_backlog;
        end->first_backlog = thing;
    }
}

static void list_waiters(struct wait_graph *graph) {
    graph->cycles.count = 0;
    VECTOR_EACH (each, &graph->things) {
        (*each)->waiters.count = 0;
        (*each)->owner = NULL;
    }
    VECTOR_EACH (thread, &graph->dump->threads) {
        struct wait *wait = wait_of(graph, thread);
        wait->owner = wait->end = wait->first_behind = wait->next_behind = NULL;
        wait->first_backlog = NULL;
        wait->is_in_cycle = wait->may_pass = false;
        if (wait->thing)
            VECTOR_PUSH(&wait->thing->waiters, thread);
    }
}

void wait_graph_trace(struct wait_graph *graph) {
    size_t threads = graph->dump->threads.count;
    struct spread spread = {.graph = graph,
                            .first_hold = memory_allocate(threads, sizeof *spread.first_hold),
                            .missing = memory_allocate(graph->things.count, sizeof *spread.missing),
                            .has_hope = memory_allocate(threads, sizeof *spread.has_hope)};
    list_waiters(graph);
    VECTOR_EACH (each, &graph->things) {
        VECTOR_EACH (holder, &(*each)->holders) {
            VECTOR_PUSH(&spread.holds, {*each, spread.first_hold[index_of(&spread, *holder)]});
            spread.first_hold[index_of(&spread, *holder)] = spread.holds.count;
        }
    }
    find_owners(&spread);
    find_doomed(&spread);
    find_ends(graph);
    link_backlogs(graph);
    VECTOR_FREE(&spread.holds);
    VECTOR_FREE(&spread.pending);
    free(spread.first_hold);
    free(spread.missing);
    free(spread.has_hope);
}
