#include "analysis/waits/signals/wakers.h"

#include "analysis/phrases.h"
#include "analysis/waits/collections.h"
#include "analysis/waits/executors/executors.h"
#include "analysis/waits/inventory.h"
#include "analysis/waits/signals/callbacks.h"
#include "analysis/waits/signals/reader_loops.h"
#include "analysis/waits/signals/signals.h"
#include "base/cstring.h"

#include <ctype.h>

enum {
    MOST_TASKS = 200,
    MOST_QUEUED_TASKS = 32,
    CROWD = 5,
    FARTHEST_NEIGHBOUR = 3
};

static bool is_main(const struct java_thread *thread) {
    for (size_t i = thread->stack->count; i--;) {
        const struct method *method = thread->stack->frames[i].location->method;
        if (method)
            return string_equals(method->name, "main");
    }
    return false;
}

void signal_call_idle(struct wait_graph *graph, struct thing *thing) {
    VECTOR_EACH (waiter, &thing->waiters)
        wait_of(graph, *waiter)->is_idle = true;
}

static const struct origin *receiver_of(struct wait_reader *reader, const struct java_thread *thread,
                                        struct signal signal) {
    const struct stack_frame *caller = signal_caller(thread, signal);
    const struct code_call *call = caller ? frame_call(reader->inspector, caller) : NULL;
    const struct origin *operand = call && !call->is_static ? call->operands[0] : NULL;
    while (operand && operand->kind == ORIGIN_VARIABLE && operand->base)
        operand = operand->base;
    return operand;
}

bool name_speaks_of_the_end(const char *name) {
    static const char *const words[] = {"stop", "shut",    "clos", "terminat", "exit",
                                        "quit", "destroy", "halt", "forever",  "keepalive"};
    char plain[64];
    size_t length = 0;
    for (; *name && length + 1 < sizeof plain; name++) {
        if (*name != '_')
            plain[length++] = (char)tolower((unsigned char)*name);
    }
    plain[length] = '\0';
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (strstr(plain, words[i]))
            return true;
    }
    return false;
}

/* The code waits on an object that it has shown to nobody, or says by its names that it waits for the program's end. */
static bool waits_on_purpose(struct wait_reader *reader, const struct signal_group *group) {
    const struct java_thread *first = group->waiters.items[0];
    const struct origin *receiver = receiver_of(reader, first, group->signal);
    const struct stack_frame *caller = signal_caller(first, group->signal);
    if (group->signal.kind->role == SIGNAL_ROOM || group->signal.kind->role == SIGNAL_MEETING)
        return false;
    /* The future of a periodic task ends only if that fails or is cancelled. */
    if (objects_get(reader->objects, group->thing->object,
                    "java.util.concurrent.ScheduledThreadPoolExecutor$ScheduledFutureTask.period"))
        return true;
    if (receiver && receiver->kind == ORIGIN_NEW && receiver->uses == 1 &&
        !klass_is_a(group->thing->klass, "java.util.concurrent.FutureTask"))
        return true;
    return name_speaks_of_the_end(phrase_simple_name(group->thing->klass)) ||
           (receiver && receiver->member.name && name_speaks_of_the_end(receiver->member.name)) ||
           (is_main(first) && caller && name_speaks_of_the_end(caller->location->method->name));
}

/* A client keeps the futures of its calls, and beside them the thread that reads the answers. */
static bool keeps_reader(const struct touches *touches, const struct referrer *keeper) {
    return keeper->field && touches_is_led_from(touches, keeper->object) &&
           (strcasestr(keeper->field->name, "reader") || strcasestr(keeper->field->name, "receiver") ||
            name_starts_with_any(keeper->field->name, " readThread receiveThread"));
}

/* A thread that has ended, and whose task gives, or that the object's owner has in a field beside it. */
static const char *find_ended_giver(struct wait_reader *reader, struct touches *touches,
                                    const struct signal_group *group) {
    word_list threads = {0};
    referrer_list owners = {0}, keepers = {0};
    uint64_t found = 0;
    nearby_list_instances(reader, "java.lang.Thread", &threads);
    if (group->signal.kind->role == SIGNAL_ROOM)
        nearby_list_referrers(reader, group->thing->object, &owners);
    VECTOR_EACH (thread, &threads) {
        if (reader_thread_of(reader, *thread) || objects_thread_status(reader->objects, *thread) != STATUS_TERMINATED)
            continue;
        if (touches_task_gives(touches, *thread)) {
            found = *thread;
            break;
        }
        keepers.count = 0;
        nearby_list_referrers(reader, *thread, &keepers);
        VECTOR_EACH (keeper, &keepers) {
            if (group->signal.kind->role == SIGNAL_RESULT && keeps_reader(touches, keeper))
                found = *thread;
            VECTOR_EACH (owner, &owners)
                found =
                    keeper->field && keeper->object == owner->object && keeper->klass == owner->klass ? *thread : found;
        }
    }
    VECTOR_FREE(&threads);
    VECTOR_FREE(&owners);
    VECTOR_FREE(&keepers);
    return found ? reader_thread_name(reader, found) : NULL;
}

bool signal_has_giver_in_store(struct wait_reader *reader, struct touches *touches, bool *is_hook) {
    word_list tasks = {0};
    nearby_list_instances(reader, "java.lang.Thread", &tasks);
    size_t threads = tasks.count, tried = 0;
    nearby_list_instances(reader, "java.util.TimerTask", &tasks);
    nearby_list_instances(reader, "java.util.concurrent.ScheduledThreadPoolExecutor$ScheduledFutureTask", &tasks);
    nearby_list_instances(reader, "io.netty.util.HashedWheelTimer$HashedWheelTimeout", &tasks);
    bool is_found = false;
    for (size_t i = 0; i < tasks.count && !is_found && tried < MOST_TASKS; i++) {
        *is_hook = i < threads;
        if (*is_hook && (reader_thread_of(reader, tasks.items[i]) ||
                         objects_thread_status(reader->objects, tasks.items[i]) != STATUS_NEW))
            continue;
        is_found = touches_task_gives(touches, tasks.items[i]);
        if (!is_found && !*is_hook)
            touches_guess_at_task(touches, tasks.items[i]);
        tried++;
    }
    VECTOR_FREE(&tasks);
    return is_found;
}

/* Whether the search near the threads already shows that something alive leads to the object. */
static bool note_neighbours(struct wait_reader *reader, struct thing *thing) {
    holding_list holders = {0};
    thread_list neighbours = {0};
    bool is_reached = nearby_find_holders(reader, (struct nearby_question){.object = thing->object}, &holders);
    VECTOR_EACH (holder, &holders) {
        const struct wait *wait = wait_of(reader->graph, holder->thread);
        is_reached |=
            wait->thing != thing && !thread_waits_untimed(holder->thread) && holder->thread->status != STATUS_CARRYING;
        if (wait->thing != thing && holder->distance <= FARTHEST_NEIGHBOUR && holder->frame != IN_THREAD_OBJECT)
            VECTOR_PUSH(&neighbours, holder->thread);
    }
    if (neighbours.count)
        ((struct signal_facts *)thing->data)->neighbour = phrase_threads(reader->arena, &neighbours);
    VECTOR_FREE(&holders);
    VECTOR_FREE(&neighbours);
    return is_reached;
}

static void name_by_field(struct wait_reader *reader, struct thing *thing) {
    referrer_list referrers = {0};
    nearby_list_referrers(reader, thing->object, &referrers);
    VECTOR_REVERSE(&referrers);
    VECTOR_EACH (each, &referrers) {
        if (!each->field || strchr(each->field->name, '$') || string_starts_with(each->klass->name, "java."))
            continue;
        thing->description = arena_printf(reader->arena, "%s (%s.%s)", thing->description,
                                          phrase_simple_name(each->klass), each->field->name);
        break;
    }
    VECTOR_FREE(&referrers);
}

static void add_givers(struct wait_reader *reader, const struct signal_group *group, const thread_list *givers) {
    struct thing *thing = group->thing;
    enum signal_role role = group->signal.kind->role;
    VECTOR_EACH (giver, givers) {
        const struct wait *wait = wait_of(reader->graph, *giver);
        bool waits_too =
            wait->thing == thing || (wait->thing && wait->thing->object == thing->object && role >= SIGNAL_ITEM);
        /* Those at a barrier have arrived, and a loop around a condition signals as a matter of course. */
        if (!waits_too || role <= SIGNAL_PERMIT)
            thing_add_holder(thing, *giver);
        if (!waits_too || role > SIGNAL_PERMIT || thing->title)
            continue;
        thing->title = arena_printf(reader->arena,
                                    role == SIGNAL_ROOM ? "%s waits for %s that it empties itself"
                                                        : "%s waits for %s while it holds one itself",
                                    phrase_thread(reader->arena, *giver), thing->description);
        thing_advise(thing,
                     role == SIGNAL_ROOM
                         ? "A consumer must not block on its own queue: use offer(), or do that work at once."
                         : "Take all that the work needs in one step, or do not take it again while holding it.",
                     NULL);
    }
}

/* A task that would give needs a worker first. */
static void add_workers_of_givers(struct wait_reader *reader, struct thing *thing, struct touches *touches) {
    word_list tasks = {0};
    VECTOR_EACH (each, &reader->graph->things) {
        const struct thing *executor = *each;
        bool gives = false, is_starved = true;
        tasks.count = 0;
        if (!thing->holders.count)
            executor_list_queued(reader, executor, MOST_QUEUED_TASKS, &tasks);
        for (size_t i = 0; i < tasks.count && !gives; i++)
            gives = touches_task_gives(touches, tasks.items[i]);
        VECTOR_EACH (worker, &executor->holders)
            is_starved &= gives && wait_of(reader->graph, *worker)->thing == thing;
        if (!gives || !is_starved)
            continue;
        VECTOR_EACH (worker, &executor->holders)
            thing_add_holder(thing, *worker);
        thing->relation = "which needs a task that is queued behind";
        thing->title = arena_printf(
            reader->arena, "Every worker of %s waits for %s, and the tasks that would %s are in its own queue",
            executor->queue_name, thing->description, ((struct signal_facts *)thing->data)->deed);
        thing_advise(thing, "Give tasks that wait for each other a thread each, or do not let them wait.", NULL);
    }
    VECTOR_FREE(&tasks);
}

static bool has_giving_item(struct wait_reader *reader, uint64_t queue, struct touches *touches) {
    word_list items = {0};
    bool gives = false;
    collection_list(reader->objects, queue, MOST_QUEUED_TASKS, &items);
    for (size_t i = 0; i < items.count && !gives; i++)
        gives = touches_task_gives(touches, items.items[i]);
    VECTOR_FREE(&items);
    return gives;
}

/* The only thread that takes from the queue, or NULL. Many waiters ask this of one queue. */
static const struct java_thread *find_consumer(struct wait_reader *reader, uint64_t queue) {
    const struct java_thread *known = map_get(&reader->consumer_by_queue, queue);
    if (known)
        return known;
    thread_list consumers = {0};
    struct touches *takers = touches_open(reader, queue, (struct verbs){" take poll drainTo", NULL});
    if (touches_find_givers(takers, &consumers) && consumers.count == 1)
        map_put(&reader->consumer_by_queue, queue, (void *)(known = consumers.items[0]));
    touches_close(takers);
    VECTOR_FREE(&consumers);
    return known;
}

/* A client's event thread runs tasks from a queue of the program's own. A task that would give needs that thread. */
static void add_consumer_of_giver(struct wait_reader *reader, struct thing *thing, struct touches *touches) {
    const struct java_thread *consumer = NULL;
    VECTOR_EACH (queue, inventory_list(reader)) {
        if (!consumer && queue->is_in_field && strstr(queue->klass->name, "Blocking") &&
            has_giving_item(reader, queue->object, touches))
            consumer = find_consumer(reader, queue->object);
    }
    if (!consumer)
        return;
    thing_add_holder(thing, consumer);
    thing->relation = "which needs a task that is queued for";
    if (wait_of(reader->graph, consumer)->thing != thing)
        return;
    thing->title = arena_printf(reader->arena, "%s waits for %s, and the task that would %s is in its own queue",
                                phrase_thread(reader->arena, consumer), thing->description,
                                ((struct signal_facts *)thing->data)->deed);
    thing_advise(thing, "A callback must not wait for the thread that runs it. Hand that work to another thread.",
                 NULL);
}

/* One request may await a callback that no stack shows. Several at one thing, with no time limit, are at a shut gate.
 */
static bool is_crowded(const struct signal_group *group) {
    size_t count = group->thing->waiters.count;
    if (group->is_polled)
        return group->is_endless && count > 1;
    if (group->is_in_request && thread_waits_untimed(group->waiters.items[0]))
        return count > 1;
    return count >= CROWD && group->signal.kind->role != SIGNAL_ITEM;
}

/* No thread is in code that would end the wait. */
static void judge_without_givers(struct wait_reader *reader, const struct signal_group *group,
                                 struct touches *touches) {
    struct thing *thing = group->thing;
    enum signal_role role = group->signal.kind->role;
    bool is_hook;
    if (signal_has_giver_in_store(reader, touches, &is_hook)) {
        thing->may_pass = !is_hook;
        thing->wants_heap = false;
        if (is_hook)
            signal_call_idle(reader->graph, thing);
        return;
    }
    /* A loop that takes permits and returns none may be waiting for work, with the semaphore as its signal. */
    const struct java_thread *first = group->waiters.items[0];
    const struct code_call *call =
        signal_caller(first, group->signal) ? frame_call(reader->inspector, signal_caller(first, group->signal)) : NULL;
    bool may_be_idle = role == SIGNAL_PERMIT && call && call_is_in_loop(call) && !touches_gives_later(touches, first);
    if (!group->is_demand || touches_may_hide_giver(touches) || callbacks_have_giver(reader, touches))
        return;
    thing->ended_owner = may_be_idle ? NULL : find_ended_giver(reader, touches, group);
    const struct method *loop =
        role == SIGNAL_RESULT && !thing->ended_owner ? reader_loop_find_unrun(reader, thing->object) : NULL;
    if (loop) {
        thing->ended_owner = "";
        thing->details = ((struct signal_facts *)thing->data)->state = arena_printf(
            reader->arena, "The loop in %s.%s is to read the answers, but no thread runs it for this client.",
            phrase_simple_name(loop->holder), loop->name);
    }
    thing->is_suspect = !may_be_idle && (thing->is_bottleneck || role == SIGNAL_MEETING || is_crowded(group));
}

/* Any thread can come by these. */
static bool is_common_property(const struct thing *thing) {
    return thing->mirrored || klass_is_a(thing->klass, "java.lang.Thread") ||
           klass_is_a(thing->klass, "java.lang.String");
}

bool signal_find_wakers(struct wait_reader *reader, const struct signal_group *group) {
    const struct java_thread *first = group->waiters.items[0];
    struct thing *thing = group->thing;
    struct signal_facts *facts = thing->data;
    if (waits_on_purpose(reader, group)) {
        signal_call_idle(reader->graph, thing);
        return false;
    }
    nearby_add_statics_of(reader, first);
    nearby_add_hooks(reader);
    name_by_field(reader, thing);
    thing->wants_heap = !note_neighbours(reader, thing) && !is_common_property(thing) && thread_waits_untimed(first) &&
                        thread_blocker(first);
    struct touches *touches = touches_open(reader, thing->object, group->signal.kind->verbs);
    thread_list givers = {0};
    facts->is_examined = touches && touches_find_givers(touches, &givers);
    add_givers(reader, group, &givers);
    if (facts->is_examined)
        add_workers_of_givers(reader, thing, touches);
    enum signal_role role = group->signal.kind->role;
    if (facts->is_examined && !thing->holders.count && (role == SIGNAL_LATCH || role == SIGNAL_RESULT))
        add_consumer_of_giver(reader, thing, touches);
    if (facts->is_examined && !thing->holders.count)
        judge_without_givers(reader, group, touches);
    VECTOR_FREE(&givers);
    touches_close(touches);
    return true;
}
