/*
 * Tasks and loaders that are running. Few of them record their thread, but the frame that is to complete the future
 * has it in a variable, which the compilers cannot drop.
 */
#include "analysis/waits/executors/executors.h"
#include "analysis/waits/executors/outcomes.h"
#include "base/cstring.h"

enum {
    MOST_VARIABLES = 8
};

static const struct {
    struct method_pattern frames[4];
    bool is_in_variable; /* The future is the frame's only incomplete CompletableFuture, and not its `this`. */
    const char *field;   /* Of `this`, which has the future. NULL if it is the future itself. */
    const char *description;
} runners[] = {
    {{{"java.util.concurrent.CompletableFuture$Async", "run"}, {"java.util.concurrent.CompletableFuture$", "tryFire"}},
     .is_in_variable = true,
     .description = "a CompletableFuture"},
    {{{"java.util.concurrent.ForkJoinTask", "doExec"}}, .description = "a ForkJoinTask"},
    {{{".util.concurrent.PromiseTask", "run"}, {".util.concurrent.ScheduledFutureTask", "run"}},
     .description = "a Netty promise"},
    {{{".util.concurrent.TrustedListenableFutureTask", "run"}}, .description = "a ListenableFuture"},
    {{{".cache.LocalCache$LoadingValueReference", "loadFuture"}},
     .field = "futureValue",
     .description = "the loader of an entry in a Guava cache"},
};

bool stack_runs_task(const struct stack *stack) {
    for (size_t i = 0; i < COUNT_OF(runners); i++) {
        if (stack_match(stack, SIZE_MAX, runners[i].frames) != SIZE_MAX)
            return true;
    }
    return false;
}

/* Each such method first copies the future that it completes into a variable. */
static uint64_t find_dependent(struct wait_reader *reader, const struct java_thread *thread, size_t frame) {
    struct objects *objects = reader->objects;
    for (int slot = 1; slot < MOST_VARIABLES; slot++) {
        uint64_t object = reader->inspector->read_variable(reader->inspector, thread, frame, (uint16_t)slot);
        if (klass_is_a(objects_class_of(objects, object), "java.util.concurrent.CompletableFuture") &&
            !objects_get(objects, object, "java.util.concurrent.CompletableFuture.result"))
            return object;
    }
    return 0;
}

void outcomes_add_running(struct outcomes *outcomes, const struct java_thread *thread) {
    struct wait_reader *reader = outcomes->reader;
    for (size_t frame = 0; reader->inspector->read_variable && frame < thread->stack->count; frame++) {
        for (size_t i = 0; i < COUNT_OF(runners); i++) {
            if (!frame_matches(&thread->stack->frames[frame], runners[i].frames))
                continue;
            uint64_t task = runners[i].is_in_variable
                                ? find_dependent(reader, thread, frame)
                                : reader->inspector->read_variable(reader->inspector, thread, frame, 0);
            task = runners[i].field ? objects_get(reader->objects, task, runners[i].field) : task;
            outcomes_add(outcomes, (struct outcome){task, .runner = thread, .description = runners[i].description});
        }
    }
}

/* Such a map locks the first node of a bin while the function runs, so other keys of that bin wait too. */
void cache_entries_read(struct wait_reader *reader) {
    static const struct method_pattern computing[] = {{"java.util.concurrent.ConcurrentHashMap", "compute"},
                                                      {"java.util.concurrent.ConcurrentHashMap", "merge"},
                                                      {0}};
    static const struct method_pattern caffeine[] = {{".caffeine.cache.", ""}, {0}};
    VECTOR_EACH (each, &reader->graph->things) {
        struct thing *thing = *each;
        if (thing->kind != WAIT_MONITOR || !thing->klass || !thing->holders.count ||
            !string_starts_with(thing->klass->name, "java.util.concurrent.ConcurrentHashMap$"))
            continue;
        const struct stack *stack = thing->holders.items[0]->stack;
        size_t frame = stack_match(stack, SIZE_MAX, computing);
        if (frame == SIZE_MAX)
            continue;
        bool is_cache = stack_match(stack, SIZE_MAX, caffeine) != SIZE_MAX;
        thing->description = is_cache ? "an entry of a Caffeine cache" : "an entry of a ConcurrentHashMap";
        thing->relation = "being computed by";
        thing->details = "While an entry is computed, the map keeps its bin locked, for other keys in it too.";
        thing_advise(thing,
                     is_cache ? "Keep loaders short and out of their own cache, or use an AsyncLoadingCache."
                              : "Keep the function that computes an entry short and out of its own map, or store a "
                                "future and compute outside.",
                     NULL);
    }
}
