#include "model/trace.h"

#include "base/parallel.h"

#include <pthread.h>
#include <stdatomic.h>

enum {
    FEWEST_SHARED_TASKS = 64 /* Fewer are done before another worker has woken up. */
};

struct trace {
    struct trace_worker *workers;
    void (*work)(struct trace_worker *worker);
    pthread_mutex_t recording;

    pthread_mutex_t mutex; /* For the rest. */
    pthread_cond_t has_changed;
    VECTOR(struct trace_task) shared;
    size_t started, waiting;
    atomic_bool wants_tasks;
};

static bool is_worth_sharing(const struct trace_worker *worker) {
    const struct trace_task *oldest = worker->tasks.items;
    return worker->tasks.count >= FEWEST_SHARED_TASKS ||
           (worker->tasks.count > 1 && oldest->object.length > (uint64_t)oldest->position + TRACE_BATCH);
}

/* Every second one, since the oldest tasks are by far the largest. */
static void give_tasks(struct trace_worker *worker) {
    struct trace *trace = worker->trace;
    size_t kept = 0;
    pthread_mutex_lock(&trace->mutex);
    for (size_t i = 0; i < worker->tasks.count; i++) {
        if (i % 2)
            worker->tasks.items[kept++] = worker->tasks.items[i];
        else
            VECTOR_PUSH(&trace->shared, worker->tasks.items[i]);
    }
    worker->tasks.count = kept;
    trace->wants_tasks = false;
    pthread_cond_signal(&trace->has_changed);
    pthread_mutex_unlock(&trace->mutex);
}

/* A worker that starts late is not waited for: it has no tasks of its own. */
static void await_tasks(struct trace_worker *worker) {
    struct trace *trace = worker->trace;
    pthread_mutex_lock(&trace->mutex);
    trace->waiting++;
    while (!trace->shared.count && trace->waiting < trace->started) {
        trace->wants_tasks = true;
        pthread_cond_wait(&trace->has_changed, &trace->mutex);
    }
    if (trace->shared.count)
        trace->waiting--;
    else
        pthread_cond_broadcast(&trace->has_changed);
    VECTOR_EACH (task, &trace->shared)
        VECTOR_PUSH(&worker->tasks, *task);
    trace->shared.count = 0;
    trace->wants_tasks = trace->waiting > 0;
    pthread_mutex_unlock(&trace->mutex);
}

bool trace_find_tasks(struct trace_worker *worker) {
    if (!worker->tasks.count)
        await_tasks(worker);
    else if (atomic_load_explicit(&worker->trace->wants_tasks, memory_order_relaxed) && is_worth_sharing(worker))
        give_tasks(worker);
    return worker->tasks.count;
}

void trace_record(struct trace_worker *worker, size_t first_count, size_t further_count, size_t first_task) {
    struct edge_recorder *recorder = worker->marks->recorder;
    pthread_mutex_lock(&worker->trace->recording);
    uint32_t number = recorder->record(recorder, worker->first, first_count, worker->further, further_count);
    pthread_mutex_unlock(&worker->trace->recording);
    for (size_t i = first_task; i < worker->tasks.count; i++)
        worker->tasks.items[i].number += number;
}

static void start_at_roots(struct trace_worker *worker, const struct roots *roots, struct marks *at_roots) {
    for (size_t done = 0; done < roots->all.count;) {
        size_t count = 0;
        for (; count < TRACE_BATCH && done < roots->all.count; done++)
            worker->met[count++] = (struct traced_edge){roots->all.items[done].object, 0};
        trace_follow_edges(worker, count, heap_object_at);
    }
    for (size_t i = 0; i < roots->all.count && worker->at_roots; i++) {
        if (marks_have(worker->marks, roots->all.items[i].object))
            marks_claim(at_roots, roots->all.items[i].object);
    }
}

static void run_worker(void *context, UNUSED size_t thread, size_t number) {
    struct trace *trace = context;
    pthread_mutex_lock(&trace->mutex);
    trace->started += number > 0;
    pthread_mutex_unlock(&trace->mutex);
    trace->work(&trace->workers[number]);
}

void trace_run(struct marks *marks, struct heap *heap, const struct roots *roots, enum reach reach,
               void (*work)(struct trace_worker *worker)) {
    struct trace trace = {.workers = memory_allocate(heap->workers, sizeof *trace.workers),
                          .work = work,
                          .recording = PTHREAD_MUTEX_INITIALIZER,
                          .mutex = PTHREAD_MUTEX_INITIALIZER,
                          .has_changed = PTHREAD_COND_INITIALIZER,
                          .started = 1};
    struct marks at_roots = {0};
    if (marks->recorder)
        marks_open(&at_roots, heap);
    for (size_t i = 0; i < heap->workers; i++)
        trace.workers[i] = (struct trace_worker){.trace = &trace,
                                                 .cursor.heap = heap,
                                                 .marks = marks,
                                                 .at_roots = marks->recorder ? &at_roots : NULL,
                                                 .reach = reach};
    progress_begin("Tracing from the roots", 0);
    start_at_roots(&trace.workers[0], roots, &at_roots);
    parallel_for(heap->workers, heap->workers, run_worker, &trace);
    progress_end();
    for (struct trace_worker *worker = trace.workers; worker < trace.workers + heap->workers; worker++) {
        marks->count += worker->marked;
        heap->broken_references += worker->broken;
        VECTOR_FREE(&worker->tasks);
        heap_cursor_free(&worker->cursor);
    }
    marks_close(&at_roots);
    VECTOR_FREE(&trace.shared);
    free(trace.workers);
}
