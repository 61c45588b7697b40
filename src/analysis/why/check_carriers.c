/* Virtual threads that cannot run, because every carrier is stuck under another. */
#include "analysis/why/chains.h"
#include "base/cstring.h"

enum hold {
    HOLD_NONE, /* It is idle, or at work. */
    HOLD_MONITOR,
    HOLD_NATIVE_FRAME,
    HOLD_CLASS,
    HOLD_OTHER,
    HOLD_NATIVE_CALL, /* Which may be blocked, or at work. */
    HOLD_KINDS
};

static const struct {
    const char *role, *advice;
} holds[HOLD_KINDS] = {
    [HOLD_MONITOR] = {"pinned by a monitor",
                      "Replace synchronized with a ReentrantLock where the code blocks, or move to JDK 24 or later, "
                      "where a monitor no longer pins."},
    [HOLD_NATIVE_FRAME] = {"pinned by a native frame",
                           "Do not block in Java code that native code has called, or run it on a platform thread."},
    [HOLD_CLASS] = {"pinned by the initialization of a class",
                    "Initialize that class before the virtual threads start, or do not block in its initializer."},
    [HOLD_OTHER] = {"pinned", "Run this work on platform threads."},
    [HOLD_NATIVE_CALL] = {"keeping its carrier", "Make blocking native calls on platform threads."},
};

void carriers_read(struct examination *examination) {
    struct objects *objects = examination->inspector->objects;
    VECTOR_EACH (thread, &examination->diagnosis->seen.dump.threads) {
        if (!objects || !examination->jvm->has_virtual_threads || thread->kind != THREAD_PLATFORM)
            break;
        if (!klass_is_a(objects_class_of(objects, thread->object), "jdk.internal.misc.CarrierThread"))
            continue;
        VECTOR_PUSH(&examination->carriers, thread);
        examination->parallelism =
            objects_get(objects, objects_get(objects, thread->object, "java.util.concurrent.ForkJoinWorkerThread.pool"),
                        "java.util.concurrent.ForkJoinPool.parallelism");
    }
}

static bool has_monitor(const struct java_thread *thread) {
    for (uint32_t i = 0; i < thread->lock_count; i++) {
        if (thread->locks[i].kind <= LOCK_REENTERING && thread->locks[i].kind != LOCK_ELIMINATED)
            return true;
    }
    return false;
}

static enum hold hold_of(const struct examination *examination, const struct java_thread *mounted) {
    const struct stack_frame *top = mounted ? stack_top_java_frame(mounted->stack) : NULL;
    const struct lock *awaited = top ? thread_awaited_lock(mounted) : NULL;
    if (!top)
        return HOLD_NONE;
    if (awaited && awaited->kind == LOCK_CLASS_INITIALIZATION)
        return HOLD_CLASS;
    if (mounted->status == STATUS_RUNNABLE) {
        const struct method *method = top->location->method;
        bool is_switching = string_starts_with(method->holder->name, "jdk.internal.vm.");
        return method->access & ACC_NATIVE && !is_switching ? HOLD_NATIVE_CALL : HOLD_NONE;
    }
    if (stack_find(mounted->stack, SIZE_MAX, NULL, "<clinit>"))
        return HOLD_CLASS;
    for (const struct stack_frame *frame = top + 1; frame < mounted->stack->frames + mounted->stack->count; frame++) {
        const struct method *method = frame->location->method;
        if (method && method->access & ACC_NATIVE && !string_starts_with(method->holder->name, "jdk.internal.vm."))
            return HOLD_NATIVE_FRAME;
    }
    return has_monitor(mounted) && examination->jvm->monitors_pin_carriers ? HOLD_MONITOR : HOLD_OTHER;
}

static bool awaits_carrier(const struct java_thread *thread) {
    return thread->kind == THREAD_VIRTUAL && !thread->partner && thread->status == STATUS_RUNNABLE;
}

struct shortage {
    thread_list mounted[HOLD_KINDS], waiting, behind;
    bool is_everyday; /* A carrier waits for no more than a lock that is about to be free. */
    bool is_circular; /* Every pinned thread waits, in the end, for one that needs a carrier. */
    bool is_certain;  /* They wait for its lock, with no time limit. */
    uint64_t identity;
};

/* One of the mounted threads that waits for something outside the JVM, or NULL. */
static const struct java_thread *find_outside_cause(const struct examination *examination) {
    VECTOR_EACH (carrier, &examination->carriers) {
        const struct wait *wait = wait_of(examination->graph, (*carrier)->partner);
        if (wait->kind == WAIT_OUTSIDE && !wait->owner && !wait->thing->may_pass)
            return (*carrier)->partner;
    }
    return NULL;
}

static void word_shortage(struct examination *examination, struct finding *finding, const struct shortage *shortage) {
    struct arena *arena = examination->arena;
    size_t carriers = examination->carriers.count, waiting = shortage->waiting.count;
    finding->title = arena_printf(
        arena, "%s %s, while %s %s to run",
        carriers == 1 ? "The only carrier is" : arena_printf(arena, "%s are", phrase_all(arena, carriers, "carrier")),
        shortage->mounted[HOLD_NATIVE_CALL].count == carriers ? "held in native code" : "pinned or blocked",
        phrase_count(arena, waiting, "virtual thread"), waiting == 1 ? "waits" : "wait");
    finding->explanation = arena_printf(
        arena, "A virtual thread that waits normally gives up its carrier. These cannot.%s",
        shortage->is_certain    ? " What they wait for is held by a thread that needs a carrier, so this will not end."
        : shortage->is_circular ? " What they wait for is held by threads that need a carrier."
                                : "");
    const struct java_thread *cause = find_outside_cause(examination);
    if (cause) {
        const struct thing *thing = wait_of(examination->graph, cause)->thing;
        finding->title = arena_printf(arena, "%s: %s %s", finding->title, phrase_thread(arena, cause),
                                      chain_doing(examination, cause, false));
        if (thing->details)
            finding->explanation = arena_printf(arena, "%s %s", finding->explanation, thing->details);
        VECTOR_EACH (remedy, &thing->remedies)
            finding_advise(examination->diagnosis, finding, remedy->text, remedy->arguments);
    }
    for (enum hold hold = HOLD_MONITOR; hold < HOLD_KINDS; hold++) {
        size_t first = finding->witnesses.count;
        finding_add_groups(examination, finding, &shortage->mounted[hold], NULL);
        for (struct witness *witness = finding->witnesses.items + first;
             first < finding->witnesses.count && witness < finding->witnesses.items + finding->witnesses.count;
             witness++)
            witness->role = arena_printf(arena, "%s, and %s", holds[hold].role, witness->role);
        if (shortage->mounted[hold].count)
            finding_advise(examination->diagnosis, finding, holds[hold].advice, NULL);
    }
    finding_add_groups(examination, finding, &shortage->waiting, "ready to run, with no carrier");
    finding_add_groups(examination, finding, &shortage->behind, NULL);
    finding_advise(examination->diagnosis, finding, "See the whole stacks:", "stack --group %s");
}

static void add_cause(struct examination *examination, struct shortage *shortage, const struct java_thread *thread) {
    examination_explain(examination, thread);
    for (const struct java_thread *each = wait_of(examination->graph, thread)->first_behind; each;
         each = wait_of(examination->graph, each)->next_behind) {
        if (!each->partner)
            VECTOR_PUSH(&shortage->behind, each);
    }
}

/* No check may deny what the finding on a circle through the carriers tells of. */
static void note_parts(struct examination *examination) {
    check_note_consequence(examination->diagnosis, FINDING_DEADLOCK,
                           "pinned threads wait for threads that need their carriers");
    VECTOR_EACH (carrier, &examination->carriers) {
        const struct thing *thing = wait_of(examination->graph, (*carrier)->partner)->thing;
        if (thing_lends_or_runs(thing))
            check_note_consequence(examination->diagnosis, thing->finding, chain_first_link(examination, thing));
    }
}

static void report_shortage(struct examination *examination, struct shortage *shortage) {
    VECTOR_EACH (thread, &examination->diagnosis->seen.dump.threads) {
        if (awaits_carrier(thread))
            VECTOR_PUSH(&shortage->waiting, thread);
    }
    if (!shortage->waiting.count)
        return;
    VECTOR_EACH (thread, &shortage->waiting) {
        wait_of(examination->graph, *thread)->kind = WAIT_CARRIER;
        wait_of(examination->graph, *thread)->thing = wait_graph_thing(examination->graph, WAIT_CARRIER, 0, NULL);
        if (wait_of(examination->graph, *thread)->first_behind)
            add_cause(examination, shortage, *thread);
    }
    VECTOR_EACH (carrier, &examination->carriers) {
        const struct java_thread *mounted = (*carrier)->partner;
        const struct wait *wait = wait_of(examination->graph, mounted);
        VECTOR_PUSH(&shortage->mounted[hold_of(examination, mounted)], mounted);
        shortage->identity += hash_word(mounted->id);
        shortage->is_circular &= wait->owner && awaits_carrier(wait->end);
        shortage->is_certain &=
            shortage->is_circular && wait->owner == wait->end && wait->needs_owner && wait_is_for_lock(wait);
        const struct java_thread *end = wait->owner ? wait->end : mounted;
        const struct wait *last = wait_of(examination->graph, end);
        shortage->is_everyday |= last->kind == WAIT_NONE && thread_is_under_way(end);
        if (!wait->owner)
            add_cause(examination, shortage, mounted);
    }
    /* Native calls and contention come and go in any busy program, so they count only if the same threads stay in them.
     */
    bool is_weak = shortage->mounted[HOLD_NATIVE_CALL].count || shortage->is_everyday;
    struct finding *finding =
        finding_begin(examination, (struct finding){.kind = FINDING_NO_CARRIER,
                                                    .certainty = shortage->is_certain ? CERTAIN
                                                                 : is_weak            ? SEEN_WEAKLY
                                                                                      : SEEN_ONCE,
                                                    .threads = examination->carriers.count + shortage->waiting.count +
                                                               shortage->behind.count,
                                                    .key = is_weak ? shortage->identity : 0,
                                                    .identity = shortage->identity});
    if (finding)
        word_shortage(examination, finding, shortage);
    if (shortage->is_circular)
        note_parts(examination);
}

void check_carriers(struct examination *examination) {
    if (!examination->jvm->has_virtual_threads)
        check_note(examination->diagnosis, FINDING_NO_CARRIER, CHECK_NOT_APPLICABLE, "this JDK has none");
    /* A pool that is short of its parallelism is about to start another carrier. */
    if (examination->carriers.count < MAX_OF(examination->parallelism, 1))
        return;
    VECTOR_EACH (carrier, &examination->carriers) {
        if (hold_of(examination, (*carrier)->partner) == HOLD_NONE)
            return;
    }
    struct shortage shortage = {.is_circular = true, .is_certain = true};
    report_shortage(examination, &shortage);
    for (enum hold hold = HOLD_NONE; hold < HOLD_KINDS; hold++)
        VECTOR_FREE(&shortage.mounted[hold]);
    VECTOR_FREE(&shortage.waiting);
    VECTOR_FREE(&shortage.behind);
}
