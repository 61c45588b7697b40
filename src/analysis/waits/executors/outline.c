/*
 * What stacks alone show of an executor: that none of its workers is free or running, and that most are at one place.
 * Its workers are known by their names, and its queue not at all.
 */
#include "analysis/phrases.h"
#include "analysis/waits/executors/executor.h"
#include "analysis/waits/executors/executors.h"
#include "analysis/waits/frames.h"
#include "base/cstring.h"

#include <ctype.h>

enum {
    WAIT_DEPTH = 16
};

struct crew {
    struct executor executor;
    bool carries; /* Its tasks are virtual threads. */
};

typedef VECTOR(struct crew) crew_list;

static uint64_t key_of(const struct executor_kind *kind, const struct java_thread *worker) {
    size_t length = strlen(worker->name);
    while (kind != &netty_kind && kind != &timer_kind && length && isdigit((unsigned char)worker->name[length - 1]))
        length--;
    return hash_bytes(worker->name, length) + (uintptr_t)kind;
}

static void list_crews(const struct thread_dump *dump, crew_list *out) {
    struct map by_key = {0};
    VECTOR_EACH (thread, &dump->threads) {
        enum duty duty;
        const struct executor_kind *kind = executor_kind_of(thread->stack, &duty);
        if (!kind || (duty == DUTY_APART && kind != &fork_join_kind))
            continue;
        if (!map_get(&by_key, key_of(kind, thread))) {
            VECTOR_PUSH(out, {.executor = {.kind = kind, .object = key_of(kind, thread)}});
            map_put(&by_key, key_of(kind, thread), (void *)out->count);
        }
        struct crew *crew = &out->items[(size_t)map_get(&by_key, key_of(kind, thread)) - 1];
        crew->executor.has_idle_worker |= duty == DUTY_IDLE;
        crew->carries |= duty == DUTY_APART;
        VECTOR_PUSH(&crew->executor.workers, thread->partner ?: thread);
    }
    map_free(&by_key);
}

/* One of the workers at the place where three in four are. NULL if there is none, or if any is free or at work. */
static const struct java_thread *find_typical(const struct wait_graph *graph, const struct crew *crew) {
    const struct java_thread *typical = NULL;
    struct map counts = {0};
    size_t most = 0;
    bool is_stuck = !crew->executor.has_idle_worker;
    VECTOR_EACH (worker, &crew->executor.workers) {
        uint64_t place = stack_hash_of_place((*worker)->stack);
        size_t count = (size_t)map_get(&counts, place) + 1;
        map_put(&counts, place, (void *)count);
        typical = count > most ? *worker : typical;
        most = MAX_OF(most, count);
        is_stuck &= (crew->carries || !wait_of(graph, *worker)->is_idle) &&
                    !((*worker)->status == STATUS_RUNNABLE && thread_is_under_way(*worker));
    }
    map_free(&counts);
    return is_stuck && (crew->carries || 4 * most >= 3 * crew->executor.workers.count) ? typical : NULL;
}

static bool has_thread_in(const struct thread_dump *dump, const struct method_pattern *patterns) {
    VECTOR_EACH (thread, &dump->threads) {
        if (stack_match(thread->stack, WAIT_DEPTH, patterns) != SIZE_MAX)
            return true;
    }
    return false;
}

static bool has_method_named(const struct stack *stack, const char *const *words) {
    for (size_t i = 0; i < stack->count; i++) {
        const struct method *method = stack->frames[i].location->method;
        for (const char *const *word = words; method && *word; word++) {
            if (strcasestr(method->name, *word))
                return true;
        }
    }
    return false;
}

/* A server with a thread for each connection, and a subscriber, read from sockets just as a client does. */
static bool may_await_work(const struct thread_dump *dump, const struct java_thread *reader) {
    static const char *const asking[] = {"execute", "query", "response", "reply", "parseHTTP", "handshake", NULL};
    static const char *const listening[] = {"listen", "subscri", "consum",      "loop",
                                            "poll",   "message", "readRequest", NULL};
    static const struct method_pattern accepting[] = {{"java.net.ServerSocket", "accept"}, {0}};
    size_t first = stack_first_outside_jdk(reader->stack);
    struct stack callers = {reader->stack->count - first, reader->stack->frames + first};
    return !has_method_named(reader->stack, asking) &&
           (has_method_named(&callers, listening) || has_thread_in(dump, accepting));
}

/* Workers that stay in such a wait may be meant to. */
static bool is_ordinary(const struct wait_reader *reader, const struct crew *crew, const struct java_thread *typical) {
    static const struct method_pattern awaiting[] = {{"java.util.concurrent.FutureTask", "awaitDone"},
                                                     {"java.util.concurrent.ForkJoinTask", "awaitDone"},
                                                     {"java.util.concurrent.ForkJoinTask", "externalAwaitDone"},
                                                     {"java.util.concurrent.CompletableFuture$Signaller", "block"},
                                                     {0}};
    if (crew->carries || crew->executor.kind == &netty_kind)
        return false;
    if (wait_of(reader->graph, typical)->kind == WAIT_OUTSIDE)
        return may_await_work(reader->dump, typical);
    return !thread_waits_untimed(typical) && !has_thread_in(reader->dump, awaiting);
}

static void add_thing(struct wait_reader *reader, const struct crew *crew, const struct java_thread *typical) {
    struct arena *arena = reader->arena;
    const struct executor *executor = &crew->executor;
    bool is_loop = executor->kind == &netty_kind;
    struct thing *thing = wait_graph_thing(reader->graph, WAIT_WORKER, executor->object, NULL);
    VECTOR_EACH (worker, &executor->workers)
        thing_add_holder(thing, *worker);
    const char *who = crew->carries ? phrase_all(arena, executor->workers.count, "carrier")
                      : is_loop     ? arena_printf(arena, "The event loop %s", phrase_thread(arena, typical))
                                    : executor_name_workers(arena, executor);
    thing->key = executor->object;
    thing->finding = crew->carries ? FINDING_NO_CARRIER : thing->finding;
    thing->has_progress = true;
    thing->is_open = is_ordinary(reader, crew, typical);
    thing->is_telling = is_loop && (typical->status == STATUS_PARKED || typical->status == STATUS_IN_WAIT);
    thing->watch_seconds = OUTLINE_STILL_SECONDS;
    thing->title = typical->status == STATUS_CARRYING
                       ? arena_printf(arena, "%s are taken by virtual threads that the dump does not show", who)
                       : arena_printf(arena, "%s %s %s", who,
                                      is_loop ? "is blocked: it is" : "are held up:", phrase_activity(arena, typical));
    thing->details = is_loop         ? "Meanwhile it serves none of its channels and tasks."
                     : crew->carries ? "No other virtual thread can run, unless the scheduler may start more carriers."
                                     : "None is free for a further task. Stacks do not show how many are queued.";
    thing_advise(thing,
                 is_loop ? "Never block in an event loop: add a listener, or hand the work to another executor."
                         : "Run `jloupe why` on the process or a capture, which tell what they wait for.",
                 NULL);
}

void executors_outline(struct wait_reader *reader) {
    crew_list crews = {0};
    list_crews(reader->dump, &crews);
    VECTOR_EACH (crew, &crews) {
        const struct java_thread *typical = find_typical(reader->graph, crew);
        const struct thing *awaited = typical ? wait_of(reader->graph, typical)->thing : NULL;
        bool is_told_elsewhere = awaited && awaited->kind == WAIT_LOAN && !crew->carries;
        if (typical && !is_told_elsewhere && (crew->executor.workers.count > 1 || crew->executor.kind == &netty_kind))
            add_thing(reader, crew, typical);
        VECTOR_FREE(&crew->executor.workers);
    }
    VECTOR_FREE(&crews);
}
