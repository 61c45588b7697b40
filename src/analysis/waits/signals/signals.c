#include "analysis/waits/signals/signals.h"

#include "analysis/phrases.h"
#include "analysis/waits/frames.h"
#include "analysis/waits/signals/signal_kinds.h"
#include "base/cstring.h"

#include <ctype.h>

enum {
    MOST_EXAMINED = 48,
    MOST_EXAMINED_ALIKE = 8,
    MOST_NAMED = 256, /* Finding the object behind a blocker takes a walk of the stack. */
    MOST_TASKS = 200,
    CROWD = 5,
    FARTHEST_NEIGHBOUR = 3
};

/* The threads that wait on one blocker. */
struct group {
    struct signal signal;
    thread_list waiters;
    struct thing *thing; /* NULL while they seem idle and hold nobody up. */
    bool is_demand;      /* They want something in order to get on with their work. */
    bool has_object;     /* Otherwise its thing is only the blocker. */
    bool is_examined;
};

struct signal_reader {
    struct wait_reader *reader;
    VECTOR(struct group) groups;
    struct map group_by_thread; /* To its index plus one. */
    struct map examined_by_stack;
    size_t examined;
};

static const struct stack_frame *caller_of(const struct java_thread *thread, struct signal signal) {
    return signal.entry + 1 < thread->stack->count && thread->stack->frames[signal.entry + 1].location->method
               ? &thread->stack->frames[signal.entry + 1]
               : NULL;
}

static bool is_main(const struct java_thread *thread) {
    for (size_t i = thread->stack->count; i--;) {
        const struct method *method = thread->stack->frames[i].location->method;
        if (method)
            return string_equals(method->name, "main");
    }
    return false;
}

static bool has_own_code(const struct java_thread *thread) {
    const struct stack_frame *own = stack_own_frame(thread->stack);
    return own && !location_is_in_jdk(own->location);
}

/* Buffers and pools of a program's own wait just as its idle workers do. Only the method's name tells them apart. */
static bool is_demand(const struct java_thread *thread, struct signal signal) {
    const struct stack_frame *caller = caller_of(thread, signal);
    if (signal.kind->role >= SIGNAL_ITEM)
        return caller &&
               name_starts_with_any(caller->location->method->name,
                                    " put offer enqueue produce publish acquire borrow lease checkOut checkout"
                                    " getConnection");
    /* A timed wait for a latch is the usual way to do something every so often until told to stop. */
    return signal.kind->role != SIGNAL_LATCH || thread_waits_untimed(thread);
}

static void list_groups(struct signal_reader *own) {
    struct wait_reader *reader = own->reader;
    struct map index_by_blocker = {0};
    const struct stack *known = NULL;
    struct signal signal = {0};
    VECTOR_EACH (thread, &reader->dump->threads) {
        struct wait *wait = wait_of(reader->graph, thread);
        if (wait->thing || wait->is_idle || wait->is_momentary || thread->status == STATUS_SLEEPING ||
            thread->status == STATUS_BLOCKED || (!thread_waits_untimed(thread) && !thread_waits_timed(thread)))
            continue;
        signal = thread->stack == known ? signal : signal_of(thread);
        known = thread->stack;
        const struct lock *blocker = thread_blocker(thread);
        /* A lock without an owner is about to be taken. */
        if (!signal.kind ||
            (blocker && string_starts_with(blocker->klass->name, "java.util.concurrent.locks.Reentrant") &&
             blocker->kind == LOCK_PARKING))
            continue;
        bool demands = is_demand(thread, signal);
        wait->is_idle = !demands && (thread_waits_untimed(thread) || signal.kind->role == SIGNAL_ITEM);
        if (!blocker && signal.kind->role == SIGNAL_NOTICE)
            continue;
        uint64_t key = hash_word(blocker ? blocker->object : (uintptr_t)thread) + signal.kind->role * 2 + demands;
        if (!map_get(&index_by_blocker, key)) {
            VECTOR_PUSH(&own->groups, {.signal = signal, .is_demand = demands});
            map_put(&index_by_blocker, key, (void *)own->groups.count);
        }
        size_t number = (size_t)map_get(&index_by_blocker, key);
        VECTOR_PUSH(&own->groups.items[number - 1].waiters, thread);
        map_put(&own->group_by_thread, (uintptr_t)thread, (void *)number);
    }
    map_free(&index_by_blocker);
}

/* The synchronizers of the JDK are inner classes of what people know. */
static const char *describe(struct arena *arena, const struct signal_kind *kind, const struct klass *klass,
                            const struct klass *mirrored) {
    return arena_printf(arena, "%s%s", kind->lead,
                        mirrored ? arena_printf(arena, "class %s", phrase_simple_name(mirrored))
                                 : phrase_instance(arena, klass));
}

/* Threads that wait for one object can each have a blocker of their own, as at a CompletableFuture. */
static void make_thing(struct wait_reader *reader, struct group *group, bool finds_object) {
    const struct java_thread *first = group->waiters.items[0];
    const struct signal_kind *kind = group->signal.kind;
    const struct lock *blocker = thread_blocker(first);
    uint64_t object = finds_object ? signal_find_object(reader, first, group->signal) : blocker ? blocker->object : 0;
    const struct klass *klass = object ? objects_class_of(reader->objects, object) : NULL;
    bool is_new;
    group->has_object = finds_object;
    struct thing *thing = group->thing =
        wait_graph_thing(reader->graph, WAIT_SIGNAL,
                         (object ?: (uintptr_t)first) ^ hash_word(kind->role * 2 + group->is_demand), &is_new);
    if (is_new) {
        struct signal_facts *facts = thing->data = ARENA_NEW(reader->arena, struct signal_facts);
        thing->object = object;
        thing->klass = klass ?: first->stack->frames[group->signal.entry].location->method->holder;
        thing->mirrored = blocker && object == blocker->object ? blocker->mirrored : NULL;
        thing->description = describe(reader->arena, kind, thing->klass, thing->mirrored);
        thing->relation = kind->relation;
        thing->is_open = true;
        thing->is_bottleneck = group->is_demand && (kind->role <= SIGNAL_PERMIT || kind->role >= SIGNAL_ITEM);
        if (klass)
            signal_read_state(reader, thing, kind, first);
        *facts = (struct signal_facts){.deed = kind->deed, .state = thing->details};
    }
    bool is_given = blocker && signal_is_given(reader->objects, blocker);
    VECTOR_EACH (waiter, &group->waiters) {
        bool is_idle = wait_of(reader->graph, *waiter)->is_idle;
        struct wait *wait = reader_set_wait(reader, *waiter, thing);
        wait->is_idle = is_idle;
        wait->is_momentary |= is_given;
        wait->needs_owner &= !is_given;
        VECTOR_PUSH(&thing->waiters, *waiter);
    }
}

static void call_idle(struct wait_graph *graph, struct thing *thing) {
    VECTOR_EACH (waiter, &thing->waiters)
        wait_of(graph, *waiter)->is_idle = true;
}

static const struct origin *receiver_of(struct wait_reader *reader, const struct java_thread *thread,
                                        struct signal signal) {
    const struct stack_frame *caller = caller_of(thread, signal);
    const struct code_call *call = caller ? frame_call(reader, caller) : NULL;
    const struct origin *operand = call && !call->is_static ? call->operands[0] : NULL;
    while (operand && operand->kind == ORIGIN_VARIABLE && operand->base)
        operand = operand->base;
    return operand;
}

static bool speaks_of_the_end(const char *name) {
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
static bool waits_on_purpose(struct wait_reader *reader, const struct group *group) {
    const struct java_thread *first = group->waiters.items[0];
    const struct origin *receiver = receiver_of(reader, first, group->signal);
    const struct stack_frame *caller = caller_of(first, group->signal);
    if (group->signal.kind->role == SIGNAL_ROOM || group->signal.kind->role == SIGNAL_MEETING)
        return false;
    if (receiver && receiver->kind == ORIGIN_NEW && !receiver->is_shared)
        return true;
    return (receiver && receiver->member.name && speaks_of_the_end(receiver->member.name)) ||
           (is_main(first) && caller && speaks_of_the_end(caller->location->method->name));
}

/* A thread that has ended, and whose task gives, or that the object's owner has in a field beside it. */
static const char *find_ended_giver(struct wait_reader *reader, struct touches *touches, const struct group *group) {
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

/* Scheduled and queued tasks, and the threads that are yet to start, such as shutdown hooks. */
static bool has_giver_in_store(struct wait_reader *reader, struct touches *touches, bool *is_hook) {
    word_list tasks = {0};
    nearby_list_instances(reader, "java.lang.Thread", &tasks);
    size_t threads = tasks.count, tried = 0;
    nearby_list_instances(reader, "java.util.TimerTask", &tasks);
    nearby_list_instances(reader, "java.util.concurrent.ScheduledThreadPoolExecutor$ScheduledFutureTask", &tasks);
    bool is_found = false;
    for (size_t i = 0; i < tasks.count && !is_found && tried < MOST_TASKS; i++) {
        *is_hook = i < threads;
        if (*is_hook && (reader_thread_of(reader, tasks.items[i]) ||
                         objects_thread_status(reader->objects, tasks.items[i]) != STATUS_NEW))
            continue;
        is_found = touches_task_gives(touches, tasks.items[i]);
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

static void add_givers(struct wait_reader *reader, const struct group *group, const thread_list *givers) {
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

/* No thread is in code that would end the wait. */
static void judge_without_givers(struct wait_reader *reader, const struct group *group, struct touches *touches) {
    struct thing *thing = group->thing;
    enum signal_role role = group->signal.kind->role;
    bool is_hook;
    if (has_giver_in_store(reader, touches, &is_hook)) {
        thing->may_pass = !is_hook;
        thing->wants_heap = false;
        if (is_hook)
            call_idle(reader->graph, thing);
        return;
    }
    /* A loop that takes permits and returns none may be waiting for work, with the semaphore as its signal. */
    const struct java_thread *first = group->waiters.items[0];
    const struct code_call *call =
        caller_of(first, group->signal) ? frame_call(reader, caller_of(first, group->signal)) : NULL;
    bool may_be_idle =
        role == SIGNAL_PERMIT && call && call->last_start > call->bci && !touches_gives_later(touches, first);
    if (!group->is_demand)
        return;
    thing->ended_owner = may_be_idle ? NULL : find_ended_giver(reader, touches, group);
    thing->is_suspect = !may_be_idle && (role <= SIGNAL_MEETING || thing->waiters.count >= CROWD);
    if (!thing->ended_owner && !thing->is_suspect && is_main(first) && !thing->wants_heap)
        call_idle(reader->graph, thing);
}

static void examine(struct signal_reader *own, struct group *group) {
    struct wait_reader *reader = own->reader;
    const struct java_thread *first = group->waiters.items[0];
    group->is_examined = true;
    if (!group->has_object)
        make_thing(reader, group, true);
    struct thing *thing = group->thing;
    struct signal_facts *facts = thing->data;
    size_t alike = (size_t)map_get(&own->examined_by_stack, (uintptr_t)first->stack);
    if (facts->is_examined || !thing->object || alike == MOST_EXAMINED_ALIKE || own->examined == MOST_EXAMINED)
        return;
    map_put(&own->examined_by_stack, (uintptr_t)first->stack, (void *)(alike + 1));
    if (waits_on_purpose(reader, group)) {
        call_idle(reader->graph, thing);
        return;
    }
    own->examined++;
    nearby_add_statics_of(reader, first);
    nearby_add_hooks(reader);
    name_by_field(reader, thing);
    thing->wants_heap = !note_neighbours(reader, thing) && thread_waits_untimed(first) && thread_blocker(first);
    struct touches *touches = touches_open(reader, thing->object, group->signal.kind->verbs);
    thread_list givers = {0};
    facts->is_examined = touches && touches_find_givers(touches, &givers);
    add_givers(reader, group, &givers);
    if (facts->is_examined && !thing->holders.count)
        judge_without_givers(reader, group, touches);
    VECTOR_FREE(&givers);
    touches_close(touches);
}

/* A thread that keeps the JVM alive, in a wait of the program's own that is no queue's, may have missed its notice. */
static bool may_be_forgotten(const struct group *group) {
    const struct java_thread *first = group->waiters.items[0];
    const struct stack_frame *caller = caller_of(first, group->signal);
    return group->signal.kind->role == SIGNAL_NOTICE && group->signal.kind->verbs.giving &&
           thread_waits_untimed(first) && (!first->is_daemon || first->kind == THREAD_VIRTUAL) && caller &&
           !location_is_in_jdk(caller->location);
}

/* Those that others wait for matter whatever they wait for themselves. That adds further things, and so further
 * holders. */
static void examine_holders(struct signal_reader *own) {
    struct wait_graph *graph = own->reader->graph;
    for (size_t i = 0; i < graph->things.count; i++) {
        const struct thing *thing = graph->things.items[i];
        for (size_t k = 0; k < thing->holders.count; k++) {
            size_t number = (size_t)map_get(&own->group_by_thread, (uintptr_t)thing->holders.items[k]);
            if (number && !own->groups.items[number - 1].is_examined)
                examine(own, &own->groups.items[number - 1]);
        }
    }
}

static int compare_groups(const void *a, const void *b) {
    const struct group *first = *(struct group *const *)a, *second = *(struct group *const *)b;
    return COMPARE(second->thing->waiters.count, first->thing->waiters.count) ?: COMPARE(first, second);
}

void signals_read(struct wait_reader *reader) {
    struct signal_reader own = {.reader = reader};
    VECTOR(struct group *) demands = {0};
    size_t walked = 0;
    list_groups(&own);
    VECTOR_EACH (group, &own.groups) {
        if (group->is_demand || (reader->heap && thread_blocker(group->waiters.items[0])))
            make_thing(reader, group, !reader->heap && walked++ < MOST_NAMED);
        if (group->is_demand && (has_own_code(group->waiters.items[0]) || group->signal.kind->role == SIGNAL_ROOM))
            VECTOR_PUSH(&demands, group);
    }
    if (!reader->heap) {
        VECTOR_SORT(&demands, compare_groups);
        examine_holders(&own);
        VECTOR_EACH (group, &demands) {
            if (!(*group)->is_examined)
                examine(&own, *group);
        }
        VECTOR_EACH (group, &own.groups) {
            if (!group->is_examined && own.examined < MOST_EXAMINED && may_be_forgotten(group))
                examine(&own, group);
        }
        examine_holders(&own);
    }
    VECTOR_EACH (group, &own.groups)
        VECTOR_FREE(&group->waiters);
    VECTOR_FREE(&own.groups);
    VECTOR_FREE(&demands);
    map_free(&own.group_by_thread);
    map_free(&own.examined_by_stack);
}
