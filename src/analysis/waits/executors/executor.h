/* One executor, and what is known of each kind. Private to this folder. */
#pragma once

#include "analysis/waits/libraries.h"
#include "base/words.h"

enum duty {
    DUTY_IDLE,
    DUTY_TASK,
    DUTY_APART, /* The executor has set it aside for a service, and it takes nothing from the queue. */
};

struct executor {
    const struct executor_kind *kind;
    uint64_t object;
    thread_list workers; /* Those that have a task. */
    bool has_idle_worker;
    uint64_t progress; /* Both `executor_of` and `read` may add to it. */

    const char *name;         /* NULL if it is known by its workers' names. */
    size_t queued;            /* Tasks that could run now. */
    size_t undated;           /* Scheduled ones, of which it cannot be told whether they are due. */
    size_t channels;          /* Of an event loop. */
    bool is_progress_partial; /* It does work that nothing counts. */
    bool counts_tasks;        /* Its progress rises by one for each. */
    bool has_room;            /* It has further workers, or may start some. */
    bool has_guess;           /* A thread waits for something that a queued task only holds. */
    struct thing *thing;      /* NULL unless work waits for it. */
};

struct executor_kind {
    const char *library, *noun;
    const struct method_pattern *loops; /* What a worker runs for its whole life. */
    /* `loop` is the index of that frame. */
    enum duty (*duty_of)(const struct stack *stack, size_t loop);
    /* 0 if it is not found. It may add to `*progress`. */
    uint64_t (*executor_of)(struct wait_reader *reader, const struct java_thread *worker, size_t loop,
                            uint64_t *progress);
    /* Of one with no idle worker. Returns the field that does not fit, or NULL. */
    const char *(*read)(struct wait_reader *reader, struct executor *executor);
    /* Appends queued tasks until `out` has `limit`. NULL if no task exists before it is run. */
    void (*list_tasks)(struct objects *objects, uint64_t executor, size_t limit, word_list *out);
};

extern const struct executor_kind thread_pool_kind, fork_join_kind, jetty_kind, netty_kind, timer_kind, okhttp_kind,
    quartz_kind;

/*
 * The instance of an inner class whose outer object's class ends so, which the worker runs. Thread factories wrap it in
 * runnables of their own. 0 if it is not found.
 */
uint64_t worker_find_runnable(struct wait_reader *reader, const struct java_thread *worker, size_t loop,
                              const char *outer_ending);
/* The loop that has to complete a promise of a Netty channel, or 0. */
uint64_t netty_loop_of_promise(struct objects *objects, uint64_t promise);
/* Of which a thread with this stack is a worker, or NULL. */
const struct executor_kind *executor_kind_of(const struct stack *stack, enum duty *duty);
/* Such as `All 8 workers of executor "x"`, by the workers' own names. */
const char *executor_name_workers(struct arena *arena, const struct executor *executor);
/* Puts it into words, once the waits are set. */
void executor_describe(struct wait_reader *reader, const struct executor *executor);
