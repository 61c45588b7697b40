/* Deadlocks: circles of waits, of whatever kinds. */
#include "analysis/waits/motion.h"
#include "analysis/why/chains.h"

enum {
    SHOWN_MEMBERS = 6
};

struct cycle {
    thread_list members;
    struct stoppage stoppage;
    const struct thing *titled; /* The one thing on it whose source has words for it; or NULL. */
    bool has_worker, is_open;
    const struct wait *class_wait; /* May be NULL. */
    bool needs_owner, has_only_locks, has_only_loans, has_fellows, is_momentary, is_retried;
    size_t timed; /* The members whose waits have a time limit. */
};

/* Those that hold some of a pool and wait for more are all alike, though only one of them makes the circle. */
static bool is_fellow(const struct wait_graph *graph, const struct cycle *cycle, const struct java_thread *thread) {
    const struct thing *only = cycle->members.count == 1 ? cycle->stoppage.root : NULL;
    return only && wait_of(graph, thread)->thing == only && thing_has_holder(only, thread);
}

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
    if (cycle->timed == cycle->members.count)
        return cycle->timed == 1 && !cycle->has_fellows
                   ? "The wait has a time limit, and nothing moves before that runs out."
                   : "Each wait has a time limit, and nothing moves before the first runs out.";
    if (cycle->timed)
        return cycle->timed == 1 ? "One of the waits has a time limit, and nothing moves before that runs out."
                                 : "Some of the waits have a time limit, and nothing moves before the first runs out.";
    if (cycle->is_open || (cycle->has_worker && !cycle->needs_owner))
        return "No other thread was found that could end it.";
    return cycle->needs_owner ? "This will not end by itself." : "One of the waits can give way, so this may end.";
}

static const char *word_cause(struct examination *examination, const struct cycle *cycle) {
    if (cycle->class_wait)
        return "No thread can use a class until another has run its static initializer to the end. Such a thread may "
               "still call itself RUNNABLE.";
    if (cycle->has_only_locks && !cycle->titled)
        return cycle->members.count == 1 ? "It needs what it holds itself."
                                         : "Each holds a lock that the next one needs.";
    return chain_word_circle(examination, cycle->members.items[0]);
}

static void word_cycle(struct examination *examination, struct finding *finding, const struct cycle *cycle) {
    struct arena *arena = examination->arena;
    size_t behind = 0;
    VECTOR_EACH (thread, &cycle->stoppage.behind)
        behind += !is_fellow(examination->graph, cycle, *thread);
    const char *who = cycle->titled ? cycle->titled->title : word_members(arena, cycle);
    /* A pool's time limit fails the request, and the next one does the same. */
    const char *what = cycle->is_retried ? "Deadlock with retries"
                       : cycle->timed && cycle_is_watchable(examination->graph, cycle->members.items[0])
                           ? "Stuck until a timeout"
                           : "Deadlock";
    finding->title = cycle->class_wait ? arena_printf(arena, "%s in the initialization of class %s: %s", what,
                                                      phrase_simple_name(cycle->class_wait->thing->klass), who)
                     : finding->kind == FINDING_STARVED_EXECUTOR && cycle->titled
                         ? who
                         : arena_printf(arena, "%s: %s", what, who);
    finding->explanation =
        arena_printf(arena, "%s %s%s%s", word_cause(examination, cycle), word_outlook(cycle),
                     behind ? arena_printf(arena, " It holds up %s.", phrase_count(arena, behind, "more thread")) : "",
                     chain_word_rest(examination, &cycle->stoppage));
}

static void advise(struct examination *examination, struct finding *finding, const struct cycle *cycle) {
    struct diagnosis *diagnosis = examination->diagnosis;
    const struct java_thread *outsider = NULL, *keeper = NULL;
    bool has_lock = false;
    VECTOR_EACH (member, &cycle->members) {
        const struct wait *wait = wait_of(examination->graph, *member);
        has_lock |= wait_is_for_lock(wait);
        if (wait_is_for_lock(wait) && wait->owner && !wait_is_for_lock(wait_of(examination->graph, wait->owner)))
            keeper = wait->owner;
        if (wait->kind == WAIT_WORKER && !thing_has_holder(wait->thing, *member) &&
            wait_is_for_lock(wait_of(examination->graph, wait->owner)))
            outsider = *member;
    }
    if (cycle->class_wait)
        finding_advise(diagnosis, finding,
                       "Look at the <clinit> frames. Break the circle between those static initializers, or "
                       "initialize the classes on one thread before others start.",
                       NULL);
    else if (cycle->has_only_locks && cycle->members.count > 1)
        finding_advise(diagnosis, finding, "Make these places take the locks in the same order.", NULL);
    else if (cycle->has_only_loans && cycle->members.count > 1)
        finding_advise(diagnosis, finding, "Make these places borrow from the pools in the same order.", NULL);
    else if (outsider)
        finding_advise(diagnosis, finding,
                       arena_printf(examination->arena,
                                    "Do not let %s wait for the executor while it holds what the workers need.",
                                    phrase_thread(examination->arena, outsider)),
                       NULL);
    else if (has_lock && !cycle->titled)
        finding_advise(diagnosis, finding,
                       arena_printf(examination->arena,
                                    "Change the code so that %s does not hold the lock while it waits.",
                                    keeper ? phrase_thread(examination->arena, keeper) : "a thread"),
                       NULL);
    chain_add_things(examination, finding, &cycle->stoppage);
    finding_advise(diagnosis, finding, "See the whole stacks:", "stack --group %s");
}

/* All wait for a library's pool or executor at one place, so that place does not make two cases alike. */
static uint64_t key_beside_place(const struct thing *thing) {
    if (thing->kind == WAIT_WORKER && thing->klass)
        return hash_bytes(thing->klass->name, strlen(thing->klass->name));
    if (thing->kind == WAIT_FUTURE && thing->description)
        return hash_bytes(thing->description, strlen(thing->description));
    return thing->kind == WAIT_LOAN ? thing->key : 0;
}

/* Returns false if its members only wait for work, which may come from elsewhere. */
static bool read_cycle(struct examination *examination, const struct java_thread *first, struct cycle *cycle,
                       struct finding *seen) {
    const struct java_thread *member = first;
    bool is_idle = true, has_one_thing = true;
    do {
        const struct wait *wait = wait_of(examination->graph, member);
        VECTOR_PUSH(&cycle->members, member);
        cycle->class_wait = !cycle->class_wait && wait->kind == WAIT_CLASS ? wait : cycle->class_wait;
        cycle->needs_owner &= wait->is_doomed;
        cycle->timed += wait->is_timed;
        cycle->has_only_loans &= wait->kind == WAIT_LOAN;
        cycle->is_momentary |= wait->is_momentary;
        cycle->has_only_locks &= wait_is_for_lock(wait) && !(wait->kind == WAIT_MONITOR && wait->thing->details);
        cycle->is_open |= wait->thing->is_open;
        cycle->has_worker |= wait->kind == WAIT_WORKER;
        if (wait->thing->finding == FINDING_EXIT && wait->thing->title)
            cycle->titled = wait->thing;
        has_one_thing &= wait->thing == wait_of(examination->graph, first)->thing;
        is_idle &= wait->is_idle || wait->kind == WAIT_JOIN;
        seen->key += stack_hash_of_place(member->stack) + key_beside_place(wait->thing);
        seen->identity += hash_word(member->id);
        member = wait->owner;
    } while (member != first);
    if (has_one_thing && wait_of(examination->graph, first)->thing->title)
        cycle->titled = wait_of(examination->graph, first)->thing;
    stoppage_add(examination, &cycle->stoppage, first);
    VECTOR_EACH (thread, &cycle->stoppage.behind)
        cycle->has_fellows |= is_fellow(examination->graph, cycle, *thread);
    seen->kind = cycle->class_wait   ? FINDING_CLASS_DEADLOCK
                 : cycle->has_worker ? FINDING_STARVED_EXECUTOR
                                     : FINDING_DEADLOCK;
    seen->threads = cycle->members.count + cycle->stoppage.behind.count;
    return !is_idle || cycle->needs_owner || cycle_is_watchable(examination->graph, first);
}

/* Of a circle through things whose changes of hands cannot be watched, so that their own marks must tell. */
static bool weigh_by_motion(struct examination *examination, const struct cycle *cycle, struct finding *seen) {
    bool has_two_looks = examination->diagnosis->seconds_between, holds = true;
    const char *who = cycle->titled ? cycle->titled->title : word_members(examination->arena, cycle);
    VECTOR_EACH (member, &cycle->members) {
        const struct wait *wait = wait_of(examination->graph, *member);
        const struct thing *thing = wait->thing;
        if (thing->motion == MOTION_MOVED) {
            check_note(examination->diagnosis, seen->kind, CHECK_CLEAR,
                       "it looked like one, but work went on between two snapshots");
            return false;
        }
        /* A signal that is untimed and not yet given is as good as closed: its one known giver is on the circle. */
        bool is_closed = !thing->is_open || (thing->kind == WAIT_SIGNAL && wait->needs_owner);
        /* A collection hides whether a virtual thread is in the same wait, but both looks have shown the circle. */
        bool is_seen_twice = thing->kind == WAIT_SIGNAL && wait->needs_owner && thing->motion == MOTION_UNKNOWN &&
                             !thing->watch_seconds && wait->is_marked && !wait->mark.target_id &&
                             !wait->mark.is_place_only;
        holds &= has_two_looks
                     ? thing->motion == MOTION_STILL || is_seen_twice
                     : !wait->is_momentary &&
                           (thing->is_telling ||
                            (is_closed && (!wait->is_timed || wait_is_long(wait) || !thread_waits_timed(*member))));
        examination_watch(examination, thing);
    }
    examination->needs_patience = true;
    seen->is_judged = true;
    seen->certainty = has_two_looks ? UNCHANGED : SEEN_ONCE;
    if (!holds)
        check_note_unsure(examination, seen->kind, who);
    return holds;
}

static void add_witnesses(struct examination *examination, struct finding *finding, const struct cycle *cycle) {
    size_t shown = MIN_OF(cycle->members.count, SHOWN_MEMBERS);
    thread_list fellows = {0}, behind = {0};
    VECTOR_PUSH(&fellows, cycle->members.items[0]);
    VECTOR_EACH (thread, &cycle->stoppage.behind) {
        thread_list *list = is_fellow(examination->graph, cycle, *thread) ? &fellows : &behind;
        VECTOR_PUSH(list, *thread);
    }
    if (fellows.count > 1)
        finding_add_groups(examination, finding, &fellows, NULL);
    for (size_t i = 0; i < shown && fellows.count == 1; i++) {
        const struct wait *wait = wait_of(examination->graph, cycle->members.items[i]);
        finding_add_thread(finding, cycle->members.items[i], phrase_wait(examination->arena, wait));
        finding_add_thing(examination, finding, wait->thing);
    }
    finding_add_groups(examination, finding,
                       &(thread_list){.items = cycle->members.items + shown, .count = cycle->members.count - shown},
                       "further round the circle");
    finding_add_groups(examination, finding, &behind, NULL);
    VECTOR_FREE(&fellows);
    VECTOR_FREE(&behind);
}

static void report_cycle(struct examination *examination, const struct java_thread *first, struct cycle *cycle) {
    struct finding seen = {0};
    bool holds = read_cycle(examination, first, cycle, &seen);
    struct suspect *suspect = suspect_of(examination->suspects, first);
    if (holds && suspect && !suspect->is_initializer)
        holds = finding_weigh(examination, suspect, &seen, suspect->waits_long && !cycle->is_momentary,
                              word_members(examination->arena, cycle));
    else if (holds && !cycle->needs_owner)
        holds = weigh_by_motion(examination, cycle, &seen);
    examination_explain(examination, first);
    wait_of(examination->graph, first)->may_pass = !holds;
    cycle->is_retried = suspect && suspect->verdict == VERDICT_RETRIED;
    struct finding *finding = holds ? finding_begin(examination, seen) : NULL;
    if (!finding)
        return;
    word_cycle(examination, finding, cycle);
    add_witnesses(examination, finding, cycle);
    advise(examination, finding, cycle);
}

void check_cycles(struct examination *examination) {
    VECTOR_EACH (first, &examination->graph->cycles) {
        struct cycle cycle = {.needs_owner = true, .has_only_locks = true, .has_only_loans = true};
        report_cycle(examination, *first, &cycle);
        VECTOR_FREE(&cycle.members);
        stoppage_free(&cycle.stoppage);
    }
}
