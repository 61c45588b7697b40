/* A circle can close inside a database, where no wait of the JVM shows it. */
#include "analysis/waits/libraries.h"
#include "analysis/waits/outside/private.h"

enum {
    DEEPEST_WRAPPING = 5,
    LONGEST_CHAIN = 6,
    MOST_SEARCHED_WAITERS = 64
};

/* What PostgreSQL's driver has for the connection behind a pool's wrappers, or 0. */
static uint64_t session_of(struct objects *objects, uint64_t connection) {
    for (int i = 0; connection && i < DEEPEST_WRAPPING; i++) {
        if (object_is_like(objects, connection, ".QueryExecutorBase"))
            return connection;
        connection = objects_get(objects, connection, "queryExecutor") ?: objects_get(objects, connection, "delegate")
                         ?: objects_get(objects, connection, "connection") ?: objects_get(objects, connection, "inner");
    }
    return 0;
}

static bool is_in_transaction(struct objects *objects, uint64_t session) {
    uint64_t state = objects_get(objects, session, "transactionState");
    return string_equals(objects_string(objects, objects_get(objects, state, "java.lang.Enum.name")) ?: "", "OPEN");
}

/* The youngest in the thread's frames, or 0. Given one that is `busy`, the youngest other one in a transaction. */
static uint64_t find_session(struct outside *outside, const struct java_thread *thread, uint64_t busy) {
    frame_object_list held = {0};
    uint64_t found = 0;
    frames_list_objects(outside->reader, thread, thread->stack->count, &held);
    for (size_t i = 0; i < held.count && !found; i++) {
        uint64_t session = session_of(outside->objects, held.items[i].object);
        found = !busy || (session != busy && is_in_transaction(outside->objects, session)) ? session : 0;
    }
    VECTOR_FREE(&held);
    return found;
}

/* The waiter for the answer for which the thread waits in the end, which may be itself. Otherwise NULL. */
static const struct java_thread *find_asker(const struct wait_graph *graph, const struct java_thread *thread,
                                            const struct thing *answer) {
    for (int i = 0; i < LONGEST_CHAIN; i++) {
        const struct thing *thing = wait_of(graph, thread)->thing;
        if (thing == answer)
            return thread;
        if (!thing || thing->holders.count != 1)
            break;
        thread = thing->holders.items[0];
    }
    return NULL;
}

void transactions_tell(struct outside *outside, struct thing *answer) {
    static const struct method_pattern driver[] = {{"org.postgresql.", ""}, {0}};
    const struct wait_graph *graph = outside->reader->graph;
    struct arena *arena = outside->arena;
    size_t searched = 0;
    VECTOR_EACH (thread, &graph->dump->threads) {
        const struct java_thread *asker = find_asker(graph, thread, answer);
        if (!asker || stack_match(asker->stack, SIZE_MAX, driver) == SIZE_MAX)
            continue;
        if (searched++ == MOST_SEARCHED_WAITERS)
            return;
        uint64_t busy = find_session(outside, asker, 0);
        if (!busy || !find_session(outside, thread, busy))
            continue;
        outside_add_detail(
            outside, answer,
            arena_printf(arena,
                         "This may be a deadlock that passes through the database: %s has a transaction open on "
                         "another connection%s.",
                         phrase_thread(arena, thread),
                         asker == thread ? ""
                                         : arena_printf(arena, " while it waits for %s", phrase_thread(arena, asker))));
        thing_advise(answer, "Ask PostgreSQL with pg_blocking_pids() whether that transaction blocks the statement.",
                     NULL);
        return;
    }
}
