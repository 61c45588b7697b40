/* What stacks alone show of a pool: who waits for it, and whether any thread can be at work with a loan. */
#include "analysis/phrases.h"
#include "analysis/waits/frames.h"
#include "analysis/waits/occupation.h"
#include "analysis/waits/pools/pool.h"
#include "analysis/waits/pools/pools.h"
#include "base/cstring.h"

static bool is_foreign(const struct location *location) {
    return location->method && !location_is_in_jdk(location) && !location_is_generated(location);
}

/* What the waiters do with a loan is in the methods that they have come by. */
static void list_callers(const struct thing *thing, struct map *out) {
    VECTOR_EACH (waiter, &thing->waiters) {
        const struct stack *stack = (*waiter)->stack;
        for (size_t i = 0; i < stack->count; i++) {
            if (is_foreign(stack->frames[i].location))
                map_put(out, (uintptr_t)stack->frames[i].location->method, out);
        }
    }
}

static bool may_use_loan(const struct java_thread *thread, const struct map *callers) {
    static const struct method_pattern clients[] = {
        {"jdbc", ""}, {"sql", ""}, {".h2.", ""}, {".apache.http.", ""}, {".apache.hc.", ""}, {"PoolEntryCreator", ""},
        {0}};
    bool has_own_code = false;
    for (size_t i = 0; i < thread->stack->count; i++) {
        const struct location *location = thread->stack->frames[i].location;
        if (map_get(callers, (uintptr_t)location->method))
            return true;
        has_own_code |= is_foreign(location);
    }
    return has_own_code &&
           (thread_is_under_way(thread) || thread_runs_pooled_task(thread) ||
            (thread->status == STATUS_RUNNABLE && stack_match(thread->stack, SIZE_MAX, clients) != SIZE_MAX));
}

static void describe(struct wait_reader *reader, struct thing *thing) {
    struct arena *arena = reader->arena;
    const struct pool_library *library = thing->data;
    struct map callers = {0};
    thread_list users = {0};
    list_callers(thing, &callers);
    VECTOR_EACH (thread, &reader->dump->threads) {
        const struct wait *wait = wait_of(reader->graph, thread);
        if (wait->thing != thing && !wait->is_idle && may_use_loan(thread, &callers))
            VECTOR_PUSH(&users, thread);
    }
    size_t count = thing->waiters.count;
    thing->key = hash_bytes(library->name, strlen(library->name));
    thing->is_open = thing->is_suspect = true;
    /* Waiters that time out and others that follow them are no progress. */
    thing->is_telling = thing->has_progress = !users.count && !reader->dump->lacks_threads && count > 1;
    thing->progress = thing->is_telling;
    thing->watch_seconds = thing->is_telling ? 0 : OUTLINE_STILL_SECONDS;
    thing->description = arena_printf(arena, "a loan from a pool of %s", library->name);
    thing->title =
        arena_printf(arena, "%s %s for %s%s", phrase_count(arena, count, "thread"), count == 1 ? "waits" : "wait",
                     thing->description, thing->is_telling ? ", and no other thread seems to use one" : "");
    thing->details = users.count ? arena_printf(arena, "Its loans may be with %s. The first is %s.",
                                                phrase_threads(arena, &users), phrase_activity(arena, users.items[0]))
                                 : "The loans may have leaked, or each waiter may hold one while it asks for another.";
    thing_advise(thing, library->advice, NULL);
    thing_advise(thing, "Run `jloupe why` on the process, a core or a heap dump, which tell who has each loan.", NULL);
    reader->graph->doubts[WAIT_LOAN] = thing->title;
    map_free(&callers);
    VECTOR_FREE(&users);
}

/* Pools of one library count as one, since not every wait names its pool. */
void pools_outline(struct wait_reader *reader) {
    size_t first = reader->graph->things.count;
    VECTOR_EACH (thread, &reader->dump->threads) {
        bool waits = thread_waits_timed(thread) || (thread_waits_untimed(thread) && thread->status != STATUS_BLOCKED);
        const struct pool_library *library =
            waits && !wait_of(reader->graph, thread)->thing ? pool_library_awaited_in(thread->stack) : NULL;
        if (!library)
            continue;
        struct thing *thing = wait_graph_thing(reader->graph, WAIT_LOAN, (uintptr_t)library, NULL);
        thing->data = (void *)library;
        reader_set_wait(reader, thread, thing);
        VECTOR_PUSH(&thing->waiters, thread);
    }
    for (size_t i = first; i < reader->graph->things.count; i++)
        describe(reader, reader->graph->things.items[i]);
}
