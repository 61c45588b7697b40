#include "analysis/waits/signals/signal_kinds.h"

#include "analysis/phrases.h"
#include "analysis/waits/frames.h"
#include "analysis/waits/libraries.h"
#include "base/cstring.h"

enum {
    WAIT_DEPTH = 24,
    FUTURE_IS_COMPLETING = 1,
    STAMPED_LOCK_WRITER = 0x80 /* Its state counts readers in the bits below. */
};

#define CONCURRENT " java.util.concurrent."
#define QUEUES                                                                                                         \
    CONCURRENT "ArrayBlockingQueue" CONCURRENT "LinkedBlocking" CONCURRENT "SynchronousQueue" CONCURRENT               \
               "LinkedTransferQueue" CONCURRENT "PriorityBlockingQueue" CONCURRENT "DelayQueue" CONCURRENT             \
               "ScheduledThreadPoolExecutor$DelayedWorkQueue"

/* The first row that any of the JDK's frames fits counts, so those that others are built on come last. */
static const struct signal_kind kinds[] = {
    {QUEUES,
     " take poll",
     SIGNAL_ITEM,
     {" put offer add push transfer tryTransfer", NULL},
     "an item from ",
     "filled by",
     "put into it"},
    {CONCURRENT "SynchronousQueue" CONCURRENT "LinkedTransferQueue",
     " put offer transfer tryTransfer",
     SIGNAL_ROOM,
     {" take poll drainTo remove", NULL},
     "a taker at ",
     "emptied by",
     "take from it"},
    {QUEUES,
     " put offer",
     SIGNAL_ROOM,
     {" take poll drainTo remove pop clear", NULL},
     "room in ",
     "emptied by",
     "take from it"},
    {CONCURRENT "Semaphore",
     NULL,
     SIGNAL_PERMIT,
     {" release", " acquire tryAcquire"},
     "a permit of ",
     "held by",
     "release one"},
    {CONCURRENT "locks.StampedLock",
     NULL,
     SIGNAL_PERMIT,
     {" unlock tryUnlock", " readLock writeLock tryReadLock tryWriteLock"},
     "",
     "held by",
     "unlock it"},
    {CONCURRENT "CyclicBarrier" CONCURRENT "Phaser" CONCURRENT "Exchanger",
     NULL,
     SIGNAL_MEETING,
     {" await arrive exchange reset forceTermination", NULL},
     "the other parties at ",
     "yet to be reached by",
     "arrive at it"},
    {CONCURRENT "CountDownLatch",
     NULL,
     SIGNAL_LATCH,
     {" countDown", NULL},
     "",
     "to be counted down by",
     "count it down"},
    {CONCURRENT "CompletableFuture",
     " get join",
     SIGNAL_RESULT,
     {" complete cancel obtrude", NULL},
     "the result of ",
     "to be completed by",
     "complete it"},
    {CONCURRENT "FutureTask" CONCURRENT "ForkJoinTask",
     " get join invoke quietly",
     SIGNAL_RESULT,
     {" run cancel complete fork", NULL},
     "the result of ",
     "to be run by",
     "run it"},
    {CONCURRENT "locks.AbstractQueuedSynchronizer$ConditionObject" CONCURRENT
                "locks.AbstractQueuedLongSynchronizer$ConditionObject",
     " await",
     SIGNAL_NOTICE,
     {" signal", NULL},
     "a signal on ",
     "to be signalled by",
     "signal it"},
    {CONCURRENT "locks.AbstractQueued",
     " acquire tryAcquire",
     SIGNAL_LATCH,
     {" release", NULL},
     "",
     "to be released by",
     "release it"},
    {" java.lang.Object",
     " wait",
     SIGNAL_NOTICE,
     {" notify", NULL},
     "a notification on ",
     "to be notified by",
     "notify it"},
    {CONCURRENT "locks.LockSupport", " park", SIGNAL_NOTICE, {NULL, NULL}, "", "to be woken by", "wake its waiters"},
};

/* The oldest of the first `depth` frames that fit. */
static size_t find_entry(const struct stack *stack, size_t depth, const struct signal_kind *kind) {
    size_t entry = SIZE_MAX;
    for (size_t i = 0; i < depth; i++) {
        const struct method *method = stack->frames[i].location->method;
        if (method && (!kind->methods || name_starts_with_any(method->name, kind->methods)) &&
            name_starts_with_any(method->holder->name, kind->holders))
            entry = i;
    }
    return entry;
}

/* Libraries build futures of their own on Object.wait() and on parks. */
static const struct signal_kind foreign_future = {
    NULL,         NULL, SIGNAL_RESULT, {" set try complete cancel", NULL}, "the result of ", "to be completed by",
    "complete it"};

static bool is_in_future(const struct stack *stack, size_t index) {
    const struct method *method = index < stack->count ? stack->frames[index].location->method : NULL;
    const char *name = method ? phrase_simple_name(method->holder) : "";
    return strstr(name, "Future") || strstr(name, "Promise");
}

static struct signal refine_notice(const struct stack *stack, struct signal signal) {
    while (is_in_future(stack, signal.entry + 1))
        signal = (struct signal){&foreign_future, signal.entry + 1};
    return signal;
}

struct signal signal_of(const struct java_thread *thread) {
    size_t depth = MIN_OF(stack_first_outside_jdk(thread->stack), WAIT_DEPTH);
    for (const struct signal_kind *kind = kinds; kind < kinds + COUNT_OF(kinds); kind++) {
        size_t entry = find_entry(thread->stack, depth, kind);
        if (entry != SIZE_MAX)
            return kind->role == SIGNAL_NOTICE ? refine_notice(thread->stack, (struct signal){kind, entry})
                                               : (struct signal){kind, entry};
    }
    return (struct signal){0};
}

uint64_t signal_find_object(struct wait_reader *reader, const struct java_thread *thread, struct signal signal) {
    const struct lock *blocker = thread_blocker(thread);
    const char *holder = thread->stack->frames[signal.entry].location->method->holder->name;
    if (signal.kind->role == SIGNAL_NOTICE || (blocker && klass_is_a(blocker->klass, holder)))
        return blocker ? blocker->object : 0;
    uint64_t object = frames_find_object(reader, thread, signal.entry + 1, holder);
    /* Compiled code keeps only what it still needs, such as the synchronizer of a latch. */
    referrer_list referrers = {0};
    if (!object && blocker)
        nearby_list_referrers(reader, blocker->object, &referrers);
    VECTOR_EACH (referrer, &referrers)
        object = referrer->object && klass_is_a(referrer->klass, holder) ? referrer->object : object;
    VECTOR_FREE(&referrers);
    return object || !blocker ? object : blocker->object;
}

bool signal_is_given(struct objects *objects, const struct lock *blocker) {
    const struct klass *klass = blocker->klass;
    uint64_t object = blocker->object;
    if (klass_is_a(klass, "java.util.concurrent.CountDownLatch$Sync"))
        return !objects_get(objects, object, "state");
    if (klass_is_a(klass, "java.util.concurrent.Semaphore$Sync"))
        return (int64_t)objects_get(objects, object, "state") > 0;
    if (klass_is_a(klass, "java.util.concurrent.FutureTask"))
        return objects_get(objects, object, "java.util.concurrent.FutureTask.state") >= FUTURE_IS_COMPLETING;
    if (klass_is_a(klass, "java.util.concurrent.CompletableFuture$Signaller"))
        return !objects_get(objects, object, "thread");
    if (klass_is_a(klass, "java.util.concurrent.locks.StampedLock"))
        return !(objects_get(objects, object, "state") & (2 * STAMPED_LOCK_WRITER - 1));
    return string_ends_with(klass->name, "Synchronizer$ConditionObject") &&
           !objects_get(objects, object, "firstWaiter");
}

static const char *describe_queue(struct wait_reader *reader, uint64_t queue) {
    struct objects *objects = reader->objects;
    uint64_t capacity =
        objects_length(objects, objects_get(objects, queue, "java.util.concurrent.ArrayBlockingQueue.items"))
            ?: objects_get(objects, queue, "capacity");
    return capacity ? arena_printf(reader->arena, "The queue is full, with %s.",
                                   phrase_count(reader->arena, capacity, "item"))
                    : NULL;
}

static const char *describe_state(struct wait_reader *reader, const struct thing *thing, enum signal_role role,
                                  int64_t state) {
    struct objects *objects = reader->objects;
    struct arena *arena = reader->arena;
    long long parties = (long long)objects_get(objects, thing->object, "java.util.concurrent.CyclicBarrier.parties");
    if (role == SIGNAL_ROOM)
        return describe_queue(reader, thing->object);
    if (parties)
        return arena_printf(arena, "The barrier lacks %lld of its %lld parties.", (long long)state, parties);
    if (klass_is_a(thing->klass, "java.util.concurrent.Phaser"))
        return arena_printf(arena, "The phaser lacks %d of its %d parties.", (uint16_t)state, (uint16_t)(state >> 16));
    if (klass_is_a(thing->klass, "java.util.concurrent.locks.StampedLock"))
        return state & STAMPED_LOCK_WRITER
                   ? "It is locked for writing, and is not reentrant."
                   : arena_printf(arena, "It is locked by %s.",
                                  phrase_count(arena, state & (STAMPED_LOCK_WRITER - 1), "reader"));
    if (role == SIGNAL_PERMIT)
        return state > 0 ? arena_printf(arena, "It has only %s left.", phrase_count(arena, state, "permit"))
                         : "It has no permit left.";
    return string_starts_with(thing->klass->name, "java.util.concurrent.CountDownLatch")
               ? arena_printf(arena, "The latch's count is %lld.", (long long)state)
               : NULL;
}

/* The id of the thread that a condition or a synchronizer serves next, or 0. */
static uint64_t first_in_line(struct objects *objects, const struct lock *blocker) {
    uint64_t node = objects_get(objects, blocker->object, "firstWaiter")
                        ?: objects_get(objects, objects_get(objects, blocker->object, "head"), "next");
    return objects_get(objects, objects_get(objects, node, "waiter") ?: objects_get(objects, node, "thread"),
                       "java.lang.Thread.tid");
}

void signal_read_state(struct wait_reader *reader, struct thing *thing, const struct signal_kind *kind,
                       const struct java_thread *waiter) {
    struct objects *objects = reader->objects;
    uint64_t object = thing->object, sync = objects_get(objects, object, "sync") ?: object;
    bool is_of_jdk = string_starts_with(thing->klass->name, "java.util.concurrent.") || kind->role < SIGNAL_LATCH;
    /* A queue that serves as a pool is empty at every look, but its waiters move up. */
    if (kind->role == SIGNAL_ITEM && thing->is_bottleneck && thread_blocker(waiter))
        thing->progress = first_in_line(objects, thread_blocker(waiter));
    if (!is_of_jdk || kind->role > SIGNAL_LATCH)
        return;
    int64_t state = (int64_t)(objects_get(objects, sync, "state") |
                              objects_get(objects, object, "java.util.concurrent.CyclicBarrier.count") |
                              objects_get(objects, object, "java.util.concurrent.ArrayBlockingQueue.takeIndex"));
    thing->details = describe_state(reader, thing, kind->role, state);
    const struct lock *blocker = thread_waits_untimed(waiter) && thing->is_bottleneck ? thread_blocker(waiter) : NULL;
    thing->progress = (uint64_t)state + (blocker ? hash_word(first_in_line(objects, blocker)) : 0);
    /*
     * Waiters that give up and come again do not show whether any is served. The node at the head does, as each one
     * that is served replaces it. If a collection moves it instead, the thing is taken to have moved: no finding.
     */
    thing->has_progress = thread_waits_timed(waiter) && kind->role <= SIGNAL_PERMIT &&
                          !klass_is_a(thing->klass, "java.util.concurrent.SynchronousQueue");
    if (thing->has_progress)
        thing->progress +=
            objects_get(objects, sync, "head") +
            objects_get(objects, object, "java.util.concurrent.LinkedBlockingDeque.first") +
            objects_element(objects, objects_get(objects, object, "java.util.concurrent.ArrayBlockingQueue.items"),
                            (uint32_t)state);
}

const struct stack_frame *signal_caller(const struct java_thread *thread, struct signal signal) {
    return signal.entry + 1 < thread->stack->count && thread->stack->frames[signal.entry + 1].location->method
               ? &thread->stack->frames[signal.entry + 1]
               : NULL;
}
