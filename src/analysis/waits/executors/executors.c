#include "analysis/waits/executors/executors.h"

#include "analysis/phrases.h"
#include "analysis/waits/executors/outcomes.h"
#include "analysis/waits/frames.h"
#include "analysis/waits/nearby.h"
#include "base/cstring.h"
#include "model/field_types.h"

enum {
    DEEPEST_WRAPPING = 4,
    /* A long queue takes time under the pause, which is well spent only if a worker may be waiting for it. */
    MOST_TASKS = 10000,
    MOST_TASKS_FOR_WORKERS = 1 << 20
};

static const struct executor_kind *const kinds[] = {&thread_pool_kind, &fork_join_kind, &jetty_kind, &netty_kind,
                                                    &timer_kind,       &okhttp_kind,    &quartz_kind};

/* What a stack says of its threads. */
struct role {
    const struct executor_kind *kind; /* NULL if they are no workers. */
    size_t loop;
    enum duty duty;
    bool runs_task;
};

struct survey {
    struct wait_reader *reader;
    struct map role_by_stack, executor_by_object;
    VECTOR(struct executor *) executors;
    struct outcomes outcomes;
};

/* One executor can run another's worker as its task. The inner one counts. */
static struct role read_role(const struct stack *stack) {
    const struct executor_kind *kind = NULL;
    size_t youngest = SIZE_MAX;
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        size_t frame = stack_match(stack, youngest, kinds[i]->loops);
        if (frame < youngest) {
            youngest = frame;
            kind = kinds[i];
        }
    }
    return kind ? (struct role){kind, youngest, kind->duty_of(stack, youngest), false} : (struct role){0};
}

const struct executor_kind *executor_kind_of(const struct stack *stack, enum duty *duty) {
    struct role role = read_role(stack);
    *duty = role.duty;
    return role.kind;
}

bool thread_is_idle_worker(const struct java_thread *thread) {
    struct role role = read_role(thread->stack);
    return role.kind && role.duty == DUTY_IDLE;
}

static const struct role *role_of(struct survey *survey, const struct stack *stack) {
    struct role *role = map_get(&survey->role_by_stack, (uintptr_t)stack);
    if (!role) {
        role = ARENA_NEW(survey->reader->arena, struct role);
        *role = read_role(stack);
        role->runs_task = stack_runs_task(stack);
        map_put(&survey->role_by_stack, (uintptr_t)stack, role);
    }
    return role;
}

static bool is_run_by(struct objects *objects, uint64_t runnable, const char *outer_ending, uint64_t thread) {
    uint64_t outer = objects_get(objects, runnable, "this$0");
    uint64_t owner = objects_get(objects, runnable, "thread") ?: objects_get(objects, outer, "thread");
    const struct klass *klass = klass_find_ancestor(objects_class_of(objects, outer), outer_ending);
    return klass && (!owner || owner == thread) &&
           string_starts_with(objects_class_of(objects, runnable)->name, klass->name);
}

static uint64_t unwrap(struct objects *objects, uint64_t object, const char *outer_ending, uint64_t thread, int depth) {
    struct klass *klass = objects_class_of(objects, object);
    if (klass && is_run_by(objects, object, outer_ending, thread))
        return object;
    for (; klass && !klass->is_array && depth <= DEEPEST_WRAPPING; klass = klass->super) {
        objects_read_fields(objects, klass);
        for (size_t i = 0; i < klass->field_count; i++) {
            const struct java_field *field = &klass->fields[i];
            if (field->access & ACC_STATIC || !field_holds_task(field))
                continue;
            uint64_t found =
                unwrap(objects, objects_read_field(objects, object, field), outer_ending, thread, depth + 1);
            if (found)
                return found;
        }
    }
    return 0;
}

uint64_t worker_find_runnable(struct wait_reader *reader, const struct java_thread *worker, size_t loop,
                              const char *outer_ending) {
    struct objects *objects = reader->objects;
    /* A platform thread has its task in a holder from JDK 19 on. A virtual one has it behind its continuation. */
    uint64_t starts[] = {worker->object, objects_get(objects, worker->object, "java.lang.Thread.holder"),
                         objects_get(objects, worker->object, "java.lang.VirtualThread.cont")};
    uint64_t found = 0;
    for (size_t i = 0; i < COUNT_OF(starts) && !found; i++)
        found = unwrap(objects, starts[i], outer_ending, worker->object, 0);
    frame_object_list held = {0};
    if (!found)
        frames_list_objects(reader, worker, loop + 1, &held);
    for (size_t i = held.count; i-- && !found;)
        found = is_run_by(objects, held.items[i].object, outer_ending, worker->object) ? held.items[i].object : 0;
    VECTOR_FREE(&held);
    return found;
}

static void add_worker(struct survey *survey, const struct java_thread *thread, const struct role *role) {
    struct wait_reader *reader = survey->reader;
    uint64_t progress = 0, object = role->kind->executor_of(reader, thread, role->loop, &progress);
    if (!object) {
        if (role->duty == DUTY_TASK && thread->status != STATUS_RUNNABLE)
            reader_doubt(reader, WAIT_WORKER,
                         arena_printf(reader->arena, "the %s of %s was not found", role->kind->noun,
                                      phrase_thread(reader->arena, thread)));
        return;
    }
    struct executor *executor = map_get(&survey->executor_by_object, object);
    if (!executor) {
        executor = ARENA_NEW(reader->arena, struct executor);
        *executor = (struct executor){.kind = role->kind, .object = object};
        map_put(&survey->executor_by_object, object, executor);
        VECTOR_PUSH(&survey->executors, executor);
    }
    executor->progress += progress;
    executor->has_idle_worker |= role->duty == DUTY_IDLE;
    if (role->duty == DUTY_TASK)
        VECTOR_PUSH(&executor->workers, thread);
}

static void list_executors(struct survey *survey) {
    struct wait_reader *reader = survey->reader;
    VECTOR_EACH (thread, &reader->dump->threads) {
        const struct role *role = role_of(survey, thread->stack);
        struct wait *wait = wait_of(reader->graph, thread);
        if (!role->kind || (role->duty == DUTY_APART && role->kind == &fork_join_kind))
            continue;
        wait->is_idle |= role->duty != DUTY_TASK && !wait->thing;
        if (reader->objects && role->duty != DUTY_APART)
            add_worker(survey, thread, role);
    }
}

static struct thing *thing_of(struct wait_reader *reader, struct executor *executor) {
    if (executor->thing)
        return executor->thing;
    struct thing *thing = executor->thing = wait_graph_thing(reader->graph, WAIT_WORKER, executor->object, NULL);
    thing->object = executor->object;
    thing->klass = objects_class_of(reader->objects, executor->object);
    thing->backlog = executor->queued;
    thing->is_open = executor->has_room;
    thing->has_progress = true;
    thing->is_progress_partial = executor->is_progress_partial;
    thing->progress = executor->progress;
    thing->counts_tasks = executor->counts_tasks;
    VECTOR_EACH (worker, &executor->workers)
        thing_add_holder(thing, *worker);
    return thing;
}

/* False if it does not need to be looked at any further. */
static bool read_executor(struct wait_reader *reader, struct executor *executor) {
    if (executor->has_idle_worker || !executor->workers.count)
        return false;
    const char *missing = executor->kind->read(reader, executor);
    if (missing)
        reader_doubt_version(reader, WAIT_WORKER, executor->kind->library, missing);
    else if (executor->queued || executor->channels)
        thing_of(reader, executor);
    return !missing;
}

static uint64_t unexplained_blocker(const struct wait_graph *graph, const struct java_thread *thread) {
    const struct wait *wait = wait_of(graph, thread);
    return wait->thing || wait->is_idle ? 0 : outcome_blocker_of(thread);
}

/* For a guess, each worker needs a blocker of its own: one that all share is a gate, at which the queued would wait. */
static void search_queue(struct survey *survey, struct executor *executor, bool guesses) {
    struct outcomes *outcomes = &survey->outcomes;
    bool has_waiting_worker = false, is_for_guess = false;
    VECTOR_EACH (worker, &executor->workers) {
        uint64_t blocker = unexplained_blocker(survey->reader->graph, *worker);
        has_waiting_worker |= blocker != 0;
        /* One that seems to wait for another executor may have that one's workers waiting for this queue. */
        const struct outcome *known = map_get(&outcomes->by_blocker, blocker);
        is_for_guess |= (size_t)map_get(&outcomes->wanted, blocker) == 1 && (!known || known->is_guess);
    }
    word_list tasks = {0};
    if (executor->kind->list_tasks && (!guesses || is_for_guess))
        executor->kind->list_tasks(survey->reader->objects, executor->object,
                                   has_waiting_worker && !guesses ? MOST_TASKS_FOR_WORKERS : MOST_TASKS, &tasks);
    VECTOR_EACH (task, &tasks)
        (guesses ? outcomes_add_captured : outcomes_add)(outcomes, (struct outcome){*task, .executor = executor});
    VECTOR_FREE(&tasks);
}

static struct thing *thing_of_running(struct wait_reader *reader, const struct outcome *outcome) {
    struct thing *thing = wait_graph_thing(reader->graph, WAIT_FUTURE, outcome->task, NULL);
    thing->object = outcome->task;
    thing->klass = objects_class_of(reader->objects, outcome->task);
    thing->description = outcome->description;
    thing_add_holder(thing, outcome->runner);
    return thing;
}

static void set_wait(struct survey *survey, const struct java_thread *thread, uint64_t blocker) {
    struct wait_reader *reader = survey->reader;
    const struct outcome *outcome = map_get(&survey->outcomes.by_blocker, blocker);
    if (!outcome) {
        struct executor *loop = map_get(&survey->executor_by_object, netty_loop_of_promise(reader->objects, blocker));
        if (loop && loop->thing)
            reader_set_wait(reader, thread, loop->thing)->needs_owner = false;
        return;
    }
    if (outcome->is_guess && (size_t)map_get(&survey->outcomes.wanted, blocker) > 1)
        return;
    struct wait *wait = reader_set_wait(
        reader, thread, outcome->executor ? thing_of(reader, outcome->executor) : thing_of_running(reader, outcome));
    if (outcome->executor)
        outcome->executor->has_guess |= outcome->is_guess;
    wait->is_timed |= map_get(&survey->outcomes.expiring, blocker) != NULL;
    wait->needs_owner &= !wait->is_timed && !outcome->is_guess;
}

static void tie_waiters(struct survey *survey) {
    struct wait_reader *reader = survey->reader;
    struct outcomes *outcomes = &survey->outcomes;
    VECTOR_EACH (thread, &reader->dump->threads) {
        uint64_t blocker = unexplained_blocker(reader->graph, thread);
        if (blocker)
            map_put(&outcomes->wanted, blocker, (void *)((size_t)map_get(&outcomes->wanted, blocker) + 1));
    }
    if (!outcomes->wanted.count)
        return;
    /* Of several tasks that a thread needs, one that has yet to start says most. */
    VECTOR_EACH (executor, &survey->executors)
        search_queue(survey, *executor, false);
    VECTOR_EACH (thread, &reader->dump->threads) {
        if (outcomes->by_blocker.count < outcomes->wanted.count && role_of(survey, thread->stack)->runs_task)
            outcomes_add_running(outcomes, thread);
    }
    VECTOR_EACH (executor, &survey->executors)
        search_queue(survey, *executor, true);
    VECTOR_EACH (thread, &reader->dump->threads) {
        uint64_t blocker = unexplained_blocker(reader->graph, thread);
        if (blocker)
            set_wait(survey, thread, blocker);
    }
}

void executors_read(struct wait_reader *reader) {
    struct survey survey = {.reader = reader, .outcomes.reader = reader};
    list_executors(&survey);
    size_t kept = 0;
    VECTOR_EACH (executor, &survey.executors) {
        if (read_executor(reader, *executor))
            survey.executors.items[kept++] = *executor;
        else
            VECTOR_FREE(&(*executor)->workers);
    }
    survey.executors.count = kept;
    if (reader->objects)
        tie_waiters(&survey);
    VECTOR_EACH (executor, &survey.executors) {
        executor_describe(reader, *executor);
        VECTOR_FREE(&(*executor)->workers);
    }
    VECTOR_FREE(&survey.executors);
    map_free(&survey.role_by_stack);
    map_free(&survey.executor_by_object);
    outcomes_free(&survey.outcomes);
}
