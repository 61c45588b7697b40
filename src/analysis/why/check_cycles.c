/* Deadlocks: of locks, of classes being initialized, and through threads and tasks that are waited for. */
#include "analysis/why/examination.h"
#include "base/cstring.h"

enum {
    SHOWN_MEMBERS = 6,
    JOIN_DEPTH = 8 /* From the top of a stack. */
};

struct cycle {
    thread_list members, behind;
    const struct wait *class_wait; /* May be NULL. */
    bool needs_owner, has_only_locks, is_timed, is_momentary, is_retried;
};

static const char *word_members(struct arena *arena, const struct cycle *cycle) {
    size_t count = cycle->members.count;
    const char *first = phrase_thread(arena, cycle->members.items[0]);
    if (count == 1)
        return arena_printf(arena, "%s waits for itself", first);
    if (count == 2)
        return arena_printf(arena, "%s and %s wait for each other", first,
                            phrase_thread(arena, cycle->members.items[1]));
    return arena_printf(arena, "%s wait in a circle", phrase_count(arena, count, "thread"));
}

static const char *word_outlook(const struct cycle *cycle) {
    if (cycle->is_retried)
        return "A wait times out and is tried again, but no lock was seen to change hands.";
    if (cycle->is_timed)
        return "One of the waits has a time limit, and nothing moves before that runs out.";
    return cycle->needs_owner ? "This will not end by itself." : "One of the waits can give way, so this may end.";
}

static void word_cycle(struct examination *examination, struct finding *finding, const struct cycle *cycle) {
    struct arena *arena = examination->arena;
    size_t count = cycle->members.count;
    const char *who = word_members(arena, cycle);
    const char *what = cycle->is_retried ? "Deadlock with retries"
                       : cycle->is_timed ? "Stuck until a timeout"
                                         : "Deadlock";
    finding->title = cycle->class_wait ? arena_printf(arena, "%s in the initialization of class %s: %s", what,
                                                      phrase_simple_name(cycle->class_wait->thing->klass), who)
                                       : arena_printf(arena, "%s: %s", what, who);
    const char *cause = count == 1 ? "It needs what it holds or runs itself. A read lock, for one, cannot be upgraded."
                        : cycle->class_wait ? "No thread can use a class until another has run its static initializer "
                                              "to the end. Such a thread may still call itself RUNNABLE."
                        : cycle->has_only_locks ? "Each holds a lock that the next one needs."
                                                : "Each needs the next one to go on first.";
    finding->explanation =
        arena_printf(arena, "%s %s%s", cause, word_outlook(cycle),
                     cycle->behind.count ? arena_printf(arena, " It holds up %s.",
                                                        phrase_count(arena, cycle->behind.count, "more thread"))
                                         : "");
}

static void advise(struct diagnosis *diagnosis, struct finding *finding, const struct cycle *cycle) {
    if (cycle->class_wait)
        finding_advise(diagnosis, finding,
                       "Look at the <clinit> frames. Break the circle between those static initializers, or "
                       "initialize the classes on one thread before others start.",
                       NULL);
    else if (cycle->has_only_locks && cycle->members.count > 1)
        finding_advise(diagnosis, finding, "Make these places take the locks in the same order.", NULL);
    else
        finding_advise(diagnosis, finding, "Do not hold that lock across the wait.", NULL);
    finding_advise(diagnosis, finding, "See the whole stacks:", "stack --group %s");
}

static void report_cycle(struct examination *examination, const struct java_thread *first, struct cycle *cycle) {
    struct finding seen = {0};
    const struct java_thread *member = first;
    do {
        const struct wait *wait = wait_of(examination->graph, member);
        VECTOR_PUSH(&cycle->members, member);
        cycle->class_wait = !cycle->class_wait && wait->kind == WAIT_CLASS ? wait : cycle->class_wait;
        cycle->needs_owner &= wait->needs_owner;
        cycle->is_timed |= wait->is_timed;
        cycle->is_momentary |= wait->is_momentary;
        cycle->has_only_locks &= wait_is_for_lock(wait);
        seen.key += stack_hash_of_place(member->stack);
        seen.identity += hash_word(member->id);
        member = wait->owner;
    } while (member != first);
    wait_graph_add_behind(examination->graph, first, &cycle->behind);
    seen.kind = cycle->class_wait ? FINDING_CLASS_DEADLOCK : FINDING_DEADLOCK;
    seen.threads = cycle->members.count + cycle->behind.count;
    struct suspect *suspect = suspect_of(examination->suspects, first);
    if (suspect && !finding_weigh(examination, suspect, &seen, suspect->waits_long && !cycle->is_momentary,
                                  word_members(examination->arena, cycle))) {
        wait_of(examination->graph, first)->may_pass = true;
        return;
    }
    cycle->is_retried = suspect && suspect->verdict == VERDICT_RETRIED;
    struct finding *finding = finding_begin(examination, seen);
    if (!finding)
        return;
    word_cycle(examination, finding, cycle);
    size_t shown = MIN_OF(cycle->members.count, SHOWN_MEMBERS);
    for (size_t i = 0; i < shown; i++) {
        const struct wait *wait = wait_of(examination->graph, cycle->members.items[i]);
        finding_add_thread(finding, cycle->members.items[i], phrase_wait(examination->arena, wait));
        finding_add_thing(examination, finding, wait->thing);
    }
    finding_add_groups(examination, finding,
                       &(thread_list){.items = cycle->members.items + shown, .count = cycle->members.count - shown},
                       "further round the circle");
    finding_add_groups(examination, finding, &cycle->behind, NULL);
    advise(examination->diagnosis, finding, cycle);
}

static bool runs_async_task(const struct java_thread *thread) {
    return stack_find(thread->stack, SIZE_MAX, "java.util.concurrent.CompletableFuture$AsyncSupply", NULL) ||
           stack_find(thread->stack, SIZE_MAX, "java.util.concurrent.CompletableFuture$AsyncRun", NULL) ||
           stack_find(thread->stack, SIZE_MAX, "java.util.concurrent.ForkJoinTask", "doExec");
}

static bool awaits_async_task(const struct java_thread *thread) {
    const struct lock *lock = thread_awaited_lock(thread);
    return thread_waits_untimed(thread) &&
           ((lock && lock->klass &&
             string_equals(lock->klass->name, "java.util.concurrent.CompletableFuture$Signaller")) ||
            stack_find(thread->stack, JOIN_DEPTH, "java.util.concurrent.ForkJoinTask", "join") ||
            stack_find(thread->stack, JOIN_DEPTH, "java.util.concurrent.ForkJoinTask", "get"));
}

/* Such a task does not record the thread that runs it, so the circle can be neither closed nor ruled out. */
static void note_open_circle(struct examination *examination) {
    VECTOR_EACH (end, &examination->diagnosis->seen.dump.threads) {
        const struct wait *wait = wait_of(examination->graph, end);
        if (!wait->first_behind || wait->kind != WAIT_NONE || !awaits_async_task(end))
            continue;
        for (const struct java_thread *each = wait->first_behind; each;
             each = wait_of(examination->graph, each)->next_behind) {
            if (!runs_async_task(each))
                continue;
            check_note(examination->diagnosis, FINDING_DEADLOCK, CHECK_PARTLY_DONE,
                       arena_printf(examination->arena,
                                    "%s waits for a future, perhaps that of the task in %s, which it holds up",
                                    phrase_thread(examination->arena, end), phrase_thread(examination->arena, each)));
            return;
        }
    }
}

void check_cycles(struct examination *examination) {
    note_open_circle(examination);
    VECTOR_EACH (first, &examination->graph->cycles) {
        struct cycle cycle = {.needs_owner = true, .has_only_locks = true};
        examination_explain(examination, *first);
        report_cycle(examination, *first, &cycle);
        VECTOR_FREE(&cycle.members);
        VECTOR_FREE(&cycle.behind);
    }
}
