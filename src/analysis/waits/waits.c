#include "analysis/waits/waits.h"

void wait_graph_start(struct wait_graph *graph, const struct thread_dump *dump, struct arena *arena) {
    *graph = (struct wait_graph){
        .dump = dump, .arena = arena, .waits = memory_allocate(dump->threads.count, sizeof *graph->waits)};
}

static enum finding_kind usual_finding(enum wait_kind kind) {
    switch (kind) {
    case WAIT_WORKER:
        return FINDING_STARVED_EXECUTOR;
    case WAIT_LOAN:
        return FINDING_EXHAUSTED_POOL;
    case WAIT_FUTURE:
    case WAIT_SIGNAL:
        return FINDING_NEVER_WOKEN;
    default:
        return FINDING_LOCK_QUEUE;
    }
}

struct thing *wait_graph_thing(struct wait_graph *graph, enum wait_kind kind, uint64_t identity, bool *is_new) {
    uint64_t key = hash_word(identity) + kind;
    struct thing *thing = map_get(&graph->thing_by_identity, key);
    if (is_new)
        *is_new = !thing;
    if (thing)
        return thing;
    thing = ARENA_NEW(graph->arena, struct thing);
    *thing = (struct thing){.kind = kind,
                            .finding = usual_finding(kind),
                            .is_bottleneck = kind == WAIT_WORKER || kind == WAIT_LOAN,
                            .index = graph->things.count};
    map_put(&graph->thing_by_identity, key, thing);
    VECTOR_PUSH(&graph->things, thing);
    return thing;
}

struct wait *wait_graph_set(struct wait_graph *graph, const struct java_thread *thread, struct thing *thing) {
    struct wait *wait = wait_of(graph, thread);
    *wait = (struct wait){.kind = thing ? thing->kind : WAIT_NONE,
                          .thing = thing,
                          .needs_owner = thing && (thread_waits_untimed(thread) || thread->status == STATUS_RUNNABLE),
                          .is_timed = thing && thread_waits_timed(thread),
                          .is_marked = wait->is_marked,
                          .mark = wait->mark};
    return wait;
}

bool thing_has_holder(const struct thing *thing, const struct java_thread *thread) {
    return map_get(&thing->holder_set, (uintptr_t)thread);
}

void thing_add_holder(struct thing *thing, const struct java_thread *thread) {
    if (thing_has_holder(thing, thread))
        return;
    map_put(&thing->holder_set, (uintptr_t)thread, thing);
    VECTOR_PUSH(&thing->holders, thread);
}

void thing_drop_holders(struct thing *thing) {
    VECTOR_FREE(&thing->holders);
    map_free(&thing->holder_set);
}

void thing_advise(struct thing *thing, const char *text, const char *arguments) {
    VECTOR_PUSH(&thing->remedies, {text, arguments});
}

void wait_graph_add_behind(const struct wait_graph *graph, const struct java_thread *end, thread_list *out) {
    for (const struct java_thread *each = wait_of(graph, end)->first_behind; each;
         each = wait_of(graph, each)->next_behind)
        VECTOR_PUSH(out, each);
}

void wait_graph_free(struct wait_graph *graph) {
    VECTOR_EACH (thing, &graph->things) {
        thing_drop_holders(*thing);
        VECTOR_FREE(&(*thing)->waiters);
        VECTOR_FREE(&(*thing)->remedies);
    }
    VECTOR_FREE(&graph->things);
    map_free(&graph->thing_by_identity);
    free(graph->waits);
    VECTOR_FREE(&graph->cycles);
    *graph = (struct wait_graph){0};
}
