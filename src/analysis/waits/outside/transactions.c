/* A circle can close inside a database, where no wait of the JVM shows it. */
#include "analysis/waits/libraries.h"
#include "analysis/waits/outside/private.h"

enum {
    DEEPEST_WRAPPING = 5,
    MOST_SEARCHED_WAITERS = 64
};

/* PostgreSQL's driver knows whether a transaction has begun. */
static bool is_in_transaction(struct objects *objects, uint64_t connection) {
    for (int i = 0; connection && i < DEEPEST_WRAPPING; i++) {
        uint64_t state = objects_get(objects, objects_get(objects, connection, "queryExecutor"), "transactionState");
        if (state)
            return string_equals(objects_string(objects, objects_get(objects, state, "java.lang.Enum.name")) ?: "",
                                 "OPEN");
        connection = objects_get(objects, connection, "delegate")
                         ?: objects_get(objects, connection, "connection") ?: objects_get(objects, connection, "inner");
    }
    return false;
}

static bool has_transaction(struct outside *outside, const struct java_thread *thread) {
    frame_object_list held = {0};
    bool is_found = false;
    frames_list_objects(outside->reader, thread, thread->stack->count, &held);
    for (size_t i = 0; i < held.count && !is_found; i++)
        is_found = is_in_transaction(outside->objects, held.items[i].object);
    VECTOR_FREE(&held);
    return is_found;
}

void transactions_tell(struct outside *outside, struct thing *answer) {
    static const struct method_pattern driver[] = {{"org.postgresql.", ""}, {0}};
    const struct wait_graph *graph = outside->reader->graph;
    size_t searched = 0;
    VECTOR_EACH (thread, &graph->dump->threads) {
        const struct wait *wait = wait_of(graph, thread);
        const struct java_thread *owner =
            wait_is_for_lock(wait) && wait->thing->holders.count ? wait->thing->holders.items[0] : NULL;
        /* A thread inside the driver waits for the very connection that is in use. */
        if (!owner || wait_of(graph, owner)->thing != answer ||
            stack_match(owner->stack, SIZE_MAX, driver) == SIZE_MAX ||
            stack_match(thread->stack, SIZE_MAX, driver) != SIZE_MAX)
            continue;
        if (searched++ == MOST_SEARCHED_WAITERS)
            return;
        if (!has_transaction(outside, thread))
            continue;
        const char *waiter = phrase_thread(outside->arena, thread);
        outside_add_detail(outside, answer,
                           arena_printf(outside->arena,
                                        "This may be a deadlock that passes through the database: %s has a transaction "
                                        "open while it waits for a Java lock that %s holds.",
                                        waiter, phrase_thread(outside->arena, owner)));
        thing_advise(answer, "Ask PostgreSQL with pg_blocking_pids() whether that transaction blocks the statement.",
                     NULL);
        return;
    }
}
