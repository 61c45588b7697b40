#include "analysis/waits/signals/signals.h"

#include "analysis/phrases.h"
#include "analysis/waits/frames.h"
#include "analysis/waits/libraries.h"
#include "analysis/waits/signals/forgotten.h"
#include "analysis/waits/signals/parks.h"
#include "analysis/waits/signals/polls.h"
#include "analysis/waits/signals/requests.h"
#include "base/cstring.h"

enum {
    REQUEST_DEPTH =
        15, /* Frames outside the JDK. A worker awaits work near the bottom of its stack, a request far above. */
    NAMING_FRAMES = 4,
    MOST_EXAMINED = 48,
    MOST_EXAMINED_ALIKE = 8,
    MOST_NAMED = 256 /* Finding the object behind a blocker takes a walk of the stack. */
};

struct signal_reader {
    struct wait_reader *reader;
    VECTOR(struct signal_group) groups;
    struct map group_by_thread; /* To its index plus one. */
    struct map examined_by_place, first_by_place;
    size_t examined;
};

static size_t count_own_frames(const struct stack *stack) {
    size_t count = 0;
    for (size_t i = 0; i < stack->count && count < REQUEST_DEPTH; i++) {
        const struct location *location = stack->frames[i].location;
        count += location->method && !location_is_in_jdk(location) && !location_is_generated(location);
    }
    return count;
}

/* Buffers and pools of a program's own wait just as its idle workers do. Only the methods' names tell them apart. */
static bool is_named_as_demand(const struct stack *stack, size_t entry) {
    for (size_t i = entry + 1; i < MIN_OF(stack->count, entry + 1 + NAMING_FRAMES); i++) {
        const struct method *method = stack->frames[i].location->method;
        if (method && (name_starts_with_any(method->name, " borrow lease checkOut checkout getConnection") ||
                       (i == entry + 1 &&
                        name_starts_with_any(method->name, " put offer enqueue append publish acquire allocate"))))
            return true;
    }
    return false;
}

/* What a stack alone says of its threads. */
struct reading {
    struct signal signal;
    bool has_own_code, is_in_request, is_for_supply;
};

static struct reading read_stack(const struct java_thread *thread) {
    struct signal signal = signal_of(thread);
    size_t own_frames = signal.kind ? count_own_frames(thread->stack) : 0;
    return (struct reading){
        signal, own_frames, own_frames == REQUEST_DEPTH || (own_frames && stack_has_request_handler(thread->stack)),
        signal.kind && (signal.kind->role <= SIGNAL_PERMIT ||
                        (signal.kind->role >= SIGNAL_ITEM && is_named_as_demand(thread->stack, signal.entry)))};
}

/* A timed wait for a latch is the usual way to do something every so often until told to stop. */
static bool is_demand(const struct java_thread *thread, struct reading reading) {
    enum signal_role role = reading.signal.kind->role;
    if (role >= SIGNAL_ITEM)
        return reading.is_for_supply || (reading.is_in_request && thread_waits_untimed(thread));
    return role != SIGNAL_LATCH || thread_waits_untimed(thread) || reading.is_in_request;
}

static void list_groups(struct signal_reader *own) {
    struct wait_reader *reader = own->reader;
    struct map index_by_blocker = {0};
    const struct stack *known = NULL;
    struct reading reading = {0};
    VECTOR_EACH (thread, &reader->dump->threads) {
        struct wait *wait = wait_of(reader->graph, thread);
        if (wait->thing || wait->is_idle || wait->is_momentary || thread->status == STATUS_SLEEPING ||
            thread->status == STATUS_BLOCKED || (!thread_waits_untimed(thread) && !thread_waits_timed(thread)))
            continue;
        reading = thread->stack == known ? reading : read_stack(thread);
        struct signal signal = reading.signal;
        known = thread->stack;
        const struct lock *blocker = thread_blocker(thread);
        /* A lock without an owner is about to be taken. */
        if (!signal.kind ||
            (blocker && string_starts_with(blocker->klass->name, "java.util.concurrent.locks.Reentrant") &&
             blocker->kind == LOCK_PARKING))
            continue;
        bool demands = is_demand(thread, reading);
        wait->is_idle =
            !demands && (thread_waits_untimed(thread) || signal.kind->role == SIGNAL_ITEM || !reading.has_own_code);
        if (!blocker && signal.kind->role == SIGNAL_NOTICE && !demands && !reading.is_in_request)
            continue;
        uint64_t key = hash_word(blocker ? blocker->object : (uintptr_t)thread) + signal.kind->role * 2 + demands;
        if (!map_get(&index_by_blocker, key)) {
            VECTOR_PUSH(&own->groups, {.signal = signal,
                                       .is_demand = demands,
                                       .is_for_supply = reading.is_for_supply,
                                       .is_in_request = reading.is_in_request});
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
static void make_thing(struct wait_reader *reader, struct signal_group *group, bool finds_object) {
    const struct java_thread *first = group->waiters.items[0];
    const struct signal_kind *kind = group->signal.kind;
    const struct lock *blocker = thread_blocker(first);
    uint64_t object = finds_object ? signal_find_object(reader, first, group->signal) : blocker ? blocker->object : 0;
    const struct klass *klass = object && reader->objects ? objects_class_of(reader->objects, object) : NULL;
    bool is_new;
    group->has_object = finds_object;
    struct thing *thing = group->thing =
        wait_graph_thing(reader->graph, WAIT_SIGNAL,
                         (object ?: (uintptr_t)first) ^ hash_word(kind->role * 2 + group->is_demand), &is_new);
    if (is_new) {
        struct signal_facts *facts = thing->data = ARENA_NEW(reader->arena, struct signal_facts);
        thing->object = object;
        const struct klass *entered = first->stack->frames[group->signal.entry].location->method->holder;
        /* The blocker of a queue is only a part of it. */
        bool is_part = !finds_object && (kind->role == SIGNAL_ITEM || kind->role == SIGNAL_ROOM);
        thing->klass = klass && !is_part ? klass : entered;
        thing->mirrored = blocker && object == blocker->object ? blocker->mirrored : NULL;
        thing->description = describe(reader->arena, kind, thing->klass, thing->mirrored);
        thing->relation = kind->relation;
        thing->is_open = true;
        thing->is_bottleneck = group->is_for_supply;
        thing->is_polled = group->is_polled;
        thing->watch_seconds = group->is_polled ? POLLED_STILL_SECONDS : 0;
        if (klass)
            signal_read_state(reader, thing, kind, first);
        *facts = (struct signal_facts){.deed = kind->deed, .state = thing->details};
        if (!blocker && !kind->verbs.giving) {
            thing->description = "a call of LockSupport.unpark";
            facts->deed = "make it";
        }
    }
    bool is_given = blocker && reader->objects && signal_is_given(reader->objects, blocker);
    VECTOR_EACH (waiter, &group->waiters) {
        bool is_idle = wait_of(reader->graph, *waiter)->is_idle;
        struct wait *wait = reader_set_wait(reader, *waiter, thing);
        wait->is_idle = is_idle;
        wait->is_momentary |= is_given;
        wait->needs_owner &= !is_given;
        VECTOR_PUSH(&thing->waiters, *waiter);
    }
}

static bool lacks_waker(const struct thing *thing) {
    return thing->wants_heap && !thing->holders.count;
}

/* Many threads at one place, each with a future of its own, are taken to be like the worst of the first few. */
static void examine(struct signal_reader *own, struct signal_group *group) {
    uint64_t place = signal_place_of(group);
    size_t alike = (size_t)map_get(&own->examined_by_place, place);
    group->is_examined = true;
    if (alike == MOST_EXAMINED_ALIKE || own->examined == MOST_EXAMINED) {
        const struct signal_group *first = map_get(&own->first_by_place, place);
        if (first && !group->thing && lacks_waker(first->thing))
            make_thing(own->reader, group, false);
        if (first && group->thing && !((struct signal_facts *)group->thing->data)->is_examined) {
            group->thing->wants_heap = lacks_waker(first->thing);
            if (wait_of(own->reader->graph, first->waiters.items[0])->is_idle)
                signal_call_idle(own->reader->graph, group->thing);
        }
        return;
    }
    if (!group->has_object)
        make_thing(own->reader, group, true);
    if (((struct signal_facts *)group->thing->data)->is_examined || !group->thing->object)
        return;
    map_put(&own->examined_by_place, place, (void *)(alike + 1));
    own->examined += signal_find_wakers(own->reader, group);
    if (!alike || lacks_waker(group->thing))
        map_put(&own->first_by_place, place, group);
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
    const struct signal_group *first = *(struct signal_group *const *)a, *second = *(struct signal_group *const *)b;
    return COMPARE(second->thing->waiters.count, first->thing->waiters.count) ?: COMPARE(first, second);
}

/* Without objects, only a wait for room or a permit can be a finding, and only if it lasts. */
static void outline(struct wait_reader *reader, struct signal_group *group) {
    const struct java_thread *first = group->waiters.items[0];
    /* That is how most servers await their end. */
    if (group->signal.kind->role == SIGNAL_LATCH && !group->is_for_supply && string_equals(first->name, "main")) {
        wait_of(reader->graph, first)->is_idle = true;
        return;
    }
    make_thing(reader, group, false);
    struct thing *thing = group->thing;
    thing->object = 0;
    thing->is_suspect = group->is_for_supply;
    thing->watch_seconds = OUTLINE_STILL_SECONDS;
    thing->details = arena_printf(reader->arena, "Stacks do not tell which thread is to %s.", group->signal.kind->deed);
    if (thing->is_suspect)
        thing->title = arena_printf(reader->arena, "%s %s for %s", phrase_threads(reader->arena, &thing->waiters),
                                    thing->waiters.count == 1 ? "waits" : "wait", thing->description);
}

void signals_read(struct wait_reader *reader) {
    struct signal_reader own = {.reader = reader};
    signal_group_list demands = {0}, forgotten = {0};
    size_t walked = 0;
    list_groups(&own);
    VECTOR_EACH (group, &own.groups) {
        if (group->is_in_request && !group->is_for_supply && group->signal.kind->role >= SIGNAL_ITEM)
            request_judge_wait(reader, group);
        if (group->is_demand && !reader->objects)
            outline(reader, group);
        else if (group->is_demand || (reader->heap && thread_blocker(group->waiters.items[0])))
            make_thing(reader, group, !reader->heap && walked++ < MOST_NAMED);
        if (group->is_demand)
            VECTOR_PUSH(&demands, group);
    }
    if (!reader->heap && reader->objects) {
        VECTOR_SORT(&demands, compare_groups);
        examine_holders(&own);
        VECTOR_EACH (group, &demands) {
            if (!(*group)->is_examined)
                examine(&own, *group);
        }
        forgotten_list(reader, own.groups.items, own.groups.count, &forgotten);
        VECTOR_EACH (group, &forgotten)
            examine(&own, *group);
        examine_holders(&own);
        parks_read(reader);
        polls_read(reader);
    }
    VECTOR_EACH (group, &own.groups)
        VECTOR_FREE(&group->waiters);
    VECTOR_FREE(&own.groups);
    VECTOR_FREE(&demands);
    VECTOR_FREE(&forgotten);
    map_free(&own.group_by_thread);
    map_free(&own.examined_by_place);
    map_free(&own.first_by_place);
}
