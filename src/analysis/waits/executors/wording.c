#include "analysis/phrases.h"
#include "analysis/waits/executors/executor.h"
#include "analysis/waits/frames.h"
#include "base/cstring.h"

/* Workers are mostly called NAME-1, NAME-2 and so on. */
static const char *name_by_workers(struct arena *arena, const struct executor *executor) {
    const struct java_thread *first = executor->workers.items[0];
    size_t length = strlen(first->name);
    VECTOR_EACH (worker, &executor->workers) {
        while (strncmp(first->name, (*worker)->name, length) != 0)
            length--;
    }
    while (length && strchr("0123456789", first->name[length - 1]))
        length--;
    while (length && strchr("-_# .", first->name[length - 1]))
        length--;
    if (!length || (first->name[length] & 0xc0) == 0x80)
        return arena_printf(arena, "the %s of %s", executor->kind->noun, phrase_thread(arena, first));
    return arena_printf(arena, "%s \"%s\"", executor->kind->noun,
                        phrase_shortened(arena, arena_copy_text(arena, first->name, length), LONGEST_SHOWN_NAME));
}

/* Such as "All 8 workers of executor \"x\"". */
static const char *name_workers(struct arena *arena, const struct executor *executor, const char *name) {
    size_t count = executor->workers.count;
    if (executor->kind == &netty_kind)
        return arena_printf(arena, "The %s", name);
    return arena_printf(arena, "%s of %s", count == 1 ? "The only worker" : phrase_all(arena, count, "worker"), name);
}

const char *executor_name_workers(struct arena *arena, const struct executor *executor) {
    return name_workers(arena, executor, name_by_workers(arena, executor));
}

static const char *count_work(struct arena *arena, const struct executor *executor) {
    const char *tasks = phrase_count(arena, executor->queued, "queued task");
    const char *channels = phrase_count(arena, executor->channels, "channel");
    if (executor->queued && executor->channels)
        return arena_printf(arena, "%s and %s", tasks, channels);
    return executor->queued ? tasks : executor->channels ? channels : "a scheduled task";
}

static void describe_starved(struct wait_reader *reader, const struct executor *executor, const char *name) {
    struct arena *arena = reader->arena;
    struct thing *thing = executor->thing;
    bool is_one = executor->workers.count == 1;
    thing->title = arena_printf(arena, "%s %s for %s in its own queue", name_workers(arena, executor, name),
                                executor->has_guess ? (is_one ? "seems to wait" : "seem to wait")
                                : is_one            ? "waits"
                                                    : "wait",
                                is_one ? "a task" : "tasks");
    if (executor->has_guess)
        thing->details = arena_printf(arena,
                                      "The queue holds %s. A worker waits for a latch or future that one of them "
                                      "holds, and presumably completes.",
                                      phrase_count(arena, executor->queued, "task"));
    thing_advise(thing,
                 "Give the inner tasks a pool of their own, or chain them instead of waiting. A larger pool only puts "
                 "this off.",
                 NULL);
}

static bool is_computing(const struct java_thread *thread) {
    return thread->status == STATUS_RUNNABLE && thread_is_under_way(thread);
}

void executor_describe(struct wait_reader *reader, const struct executor *executor) {
    struct arena *arena = reader->arena;
    struct thing *thing = executor->thing;
    bool is_starved = true, is_at_work = false;
    VECTOR_EACH (worker, &executor->workers) {
        is_starved &= wait_of(reader->graph, *worker)->thing == thing;
        is_at_work |= is_computing(*worker);
    }
    if (!thing && (!executor->undated || is_at_work))
        return;
    const char *name = executor->name ? executor->name : name_by_workers(arena, executor);
    if (!thing) {
        reader_doubt(reader, WAIT_WORKER,
                     arena_printf(arena,
                                  "%s has no worker free, and it is not known whether its scheduled tasks are due",
                                  name));
        return;
    }
    bool is_loop = executor->kind == &netty_kind;
    thing->key = hash_bytes(name, strlen(name)) + hash_word((uint64_t)executor->workers.items[0]->id);
    thing->description = arena_printf(arena, "a task in the queue of %s", name);
    thing->relation = "to be run by";
    thing->headline = arena_printf(arena, "%s %s stuck, with %s waiting", name_workers(arena, executor, name),
                                   executor->workers.count == 1 ? "is" : "are", count_work(arena, executor));
    if (executor->channels)
        thing->details = arena_printf(arena, "The loop has %s to serve.", count_work(arena, executor));
    thing->queue_name = name;
    thing->data = (void *)executor;
    thing->is_bottleneck = !is_at_work;

    if (!executor->queued && executor->channels) {
        thing->backlog = executor->channels;
        thing->backlog_noun = "channel";
    }
    if (is_starved)
        describe_starved(reader, executor, name);
    else if (is_loop)
        thing_advise(thing, "Never block in an event loop: add a listener, or hand the work to another executor.",
                     NULL);
    else if (executor->name && executor->kind == &fork_join_kind)
        thing_advise(thing,
                     "Keep blocking work out of the common pool: parallel streams and CompletableFutures all share it.",
                     NULL);
    thing_advise(thing, "See whose executor it is:",
                 arena_printf(arena, "path %%s 0x%llx", (unsigned long long)executor->object));
}
