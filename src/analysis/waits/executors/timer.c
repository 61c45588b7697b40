/* java.util.Timer, which is an executor with one worker. */
#include "analysis/phrases.h"
#include "analysis/waits/collections.h"
#include "analysis/waits/executors/executor.h"

enum {
    TASK_IS_CANCELLED = 3,
    MOST_DATED_TASKS = 100000
};

static const struct method_pattern loops[] = {{"java.util.TimerThread", "mainLoop"}, {0}};

static enum duty duty_of(const struct stack *stack, size_t loop) {
    static const struct method_pattern idling[] = {{"java.lang.Object", "wait"}, {"java.util.TaskQueue", ""}, {0}};
    return !loop || frame_matches(&stack->frames[loop - 1], idling) ? DUTY_IDLE : DUTY_TASK;
}

/* The thread does not know its Timer, only the queue. */
static uint64_t executor_of(struct wait_reader *reader, const struct java_thread *worker, size_t loop UNUSED,
                            uint64_t *progress UNUSED) {
    return objects_get(reader->objects, worker->object, "java.util.TimerThread.queue");
}

static void list_tasks(struct objects *objects, uint64_t executor, size_t limit, word_list *out) {
    collection_list(objects, executor, limit, out);
}

/* A periodic task goes back into the queue before it runs. */
static bool may_be_running(struct objects *objects, uint64_t task, const struct stack *stack) {
    size_t loop = stack_match(stack, SIZE_MAX, loops);
    const struct method *run = stack->frames[loop - 1].location->method;
    return run && objects_get(objects, task, "java.util.TimerTask.period") &&
           klass_is_a(objects_class_of(objects, task), run->holder->name);
}

static const char *read_executor(struct wait_reader *reader, struct executor *executor) {
    struct objects *objects = reader->objects;
    const struct java_thread *worker = executor->workers.items[0];
    int64_t now = reader->seen ? reader->seen->surroundings->survey.calendar_ms : 0;
    bool has_met_running = false;
    word_list tasks = {0};
    list_tasks(objects, executor->object, MOST_DATED_TASKS, &tasks);
    VECTOR_EACH (task, &tasks) {
        int64_t due = (int64_t)objects_get(objects, *task, "java.util.TimerTask.nextExecutionTime");
        /* The queue is a binary heap, so its first task is the next to be taken. */
        executor->progress += task == tasks.items ? (uint64_t)due : 0;
        if (!has_met_running && may_be_running(objects, *task, worker->stack)) {
            has_met_running = true;
        } else if (objects_get(objects, *task, "java.util.TimerTask.state") != TASK_IS_CANCELLED) {
            executor->undated += now <= 0;
            executor->queued += now > 0 && due <= now;
        }
    }
    VECTOR_FREE(&tasks);
    executor->name = arena_printf(reader->arena, "timer %s", phrase_thread(reader->arena, worker));
    return NULL;
}

const struct executor_kind timer_kind = {"Timer", "timer", loops, duty_of, executor_of, read_executor, list_tasks};
