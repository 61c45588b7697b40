/*
 * Root causes that are no circle: a thing that nothing will provide, or one that stands still while work piles up
 * behind it. Each is one finding, whatever kinds of wait lead to it.
 */
#include "analysis/waits/executors/executors.h"
#include "analysis/waits/motion.h"
#include "analysis/waits/signals/signals.h"
#include "analysis/why/chains.h"

enum standing {
    STANDING_PASSES,
    STANDING_UNSURE,
    STANDING_HOLDS
};

struct root_case {
    struct stoppage stoppage;
    uint64_t key;
    const struct thing *bottleneck; /* May be NULL. */
};

/* The time limit of a wait may be only what is left of it, so less counts as usual than counts as a stall. */
static const double USUAL_SLEEP_SECONDS = 0.5, STALLING_SLEEP_SECONDS = 2;

void diagnosis_list_sleeps(const struct diagnosis *diagnosis, struct map *places) {
    VECTOR_EACH (thread, &diagnosis->seen.dump.threads) {
        const struct wait *wait = wait_of(&diagnosis->graph, thread);
        if (thread_waits_timed(thread) && (wait->mark.timeout >= USUAL_SLEEP_SECONDS || wait->motion == MOTION_STILL))
            map_put(places, stack_hash_of_place(thread->stack), places);
    }
}

/* Slow work sleeps for a few seconds too, but a watch knows whether it did so before. */
static bool sleeps_too_long(const struct examination *examination, const struct java_thread *thread) {
    const struct wait *wait = wait_of(examination->graph, thread);
    const struct map *usual = examination->diagnosis->usual_sleeps;
    /* On a busy host the looks themselves take a good part of the sleep. */
    double seconds = MAX_OF(wait->earlier_timeout, wait->mark.timeout + examination->diagnosis->seconds_between);
    return wait_is_long(wait) ||
           (usual && seconds >= STALLING_SLEEP_SECONDS && !map_get(usual, stack_hash_of_place(thread->stack)));
}

static bool has_two_looks(const struct examination *examination) {
    return examination->diagnosis->seconds_between;
}

static enum standing standing_of_thing(const struct examination *examination, const struct thing *thing,
                                       bool is_telling) {
    if (!has_two_looks(examination))
        return is_telling ? STANDING_HOLDS : STANDING_UNSURE;
    return thing->motion == MOTION_STILL   ? STANDING_HOLDS
           : thing->motion == MOTION_MOVED ? STANDING_PASSES
                                           : STANDING_UNSURE;
}

/* Whether the thread at the end of a path is going to keep those behind it waiting. */
static enum standing standing_of_end(const struct examination *examination, const struct java_thread *end) {
    const struct wait *wait = wait_of(examination->graph, end);
    const struct thing *thing = wait->thing;
    if (wait->is_doomed)
        return STANDING_HOLDS;
    if (wait->is_in_cycle || (thing && thing->may_pass))
        return STANDING_UNSURE;
    if (thing && (thing_is_dead(thing) || thing->is_suspect || thing->kind == WAIT_OUTSIDE)) {
        bool is_proved = thing_is_dead(thing) && !thing->is_open;
        enum standing standing = standing_of_thing(
            examination, thing, thing->is_telling || is_proved || (thing->ended_owner && thing->is_suspect));
        return is_proved && standing == STANDING_UNSURE ? STANDING_HOLDS : standing;
    }
    /* Of many holders only some are marked, and those speak for the rest. */
    if (!wait->is_marked && has_two_looks(examination))
        return thread_is_under_way(end) ? STANDING_UNSURE : STANDING_HOLDS;
    /* It sleeps and tries again, or polls, and gets no further. */
    if (wait->is_repeating && thread_waits_timed(end))
        return STANDING_HOLDS;
    if (wait->motion == MOTION_MOVED || thread_is_under_way(end) || wait->is_momentary ||
        (thread_waits_timed(end) && !sleeps_too_long(examination, end) && !wait->is_idle))
        return STANDING_UNSURE;
    if (!has_two_looks(examination))
        return end->status != STATUS_RUNNABLE && (!thing || wait->is_idle) ? STANDING_HOLDS : STANDING_UNSURE;
    return wait->motion == MOTION_STILL ? STANDING_HOLDS : STANDING_UNSURE;
}

static bool is_slept_on(const struct wait_graph *graph, const struct thing *thing) {
    return thing->kind <= WAIT_READERS && thing->owner->status == STATUS_SLEEPING &&
           wait_of(graph, thing->owner)->mark.timeout >= HOPELESS_SLEEP_SECONDS;
}

static bool is_piled_up(const struct wait_graph *graph, const struct thing *thing) {
    size_t pressure = thing->owner ? thing_pressure(graph, thing) : 0;
    return thing->owner && (thing->is_suspect || (pressure && (thing->is_bottleneck || is_slept_on(graph, thing))) ||
                            (thing->kind > WAIT_JOIN && pressure >= SHORTEST_QUEUE));
}

/* Of what has the most behind it, one that stands still. An exit that is held up says the most. */
static const struct thing *find_bottleneck(const struct examination *examination, const struct stoppage *stoppage) {
    const struct thing *best = NULL;
    size_t best_score = 0;
    VECTOR_EACH (each, &stoppage->things) {
        if (!is_piled_up(examination->graph, *each) || (*each)->motion == MOTION_MOVED)
            continue;
        size_t score = (*each)->finding == FINDING_EXIT ? SIZE_MAX
                                                        : 1 + thing_pressure(examination->graph, *each) +
                                                              ((*each)->motion == MOTION_STILL ? UINT32_MAX : 0);
        best = score > best_score ? *each : best;
        best_score = MAX_OF(score, best_score);
    }
    return best;
}

/* A pool need not be fair, so one borrower can wait long while the others are served. */
static bool awaits_turning_pool(const struct wait_graph *graph, const struct java_thread *thread) {
    const struct thing *thing = wait_of(graph, thread)->thing;
    return thing && thing->kind == WAIT_LOAN && thing->motion == MOTION_MOVED;
}

/* Queued tasks would have had their turn between two pieces of work. Without any, only the same objects tell. */
static bool polls_in_vain(const struct thing *thing, const struct wait *wait) {
    return wait->is_repeating && wait->is_endless && (!thing->backlog_noun || wait->holds_the_same);
}

static bool may_have_served(const struct wait_graph *graph, const struct thing *thing) {
    VECTOR_EACH (waiter, &thing->waiters) {
        if (wait_may_be_new(wait_of(graph, *waiter)))
            return true;
    }
    return false;
}

/* One round of a slow loop that gives no signal says no more than a watch that falls between two of its rounds. */
static bool has_woken_by_chance(const struct examination *examination, const struct thing *thing,
                                const struct wait *wait) {
    return thing->kind == WAIT_SIGNAL && wait->is_repeating && !wait_is_long(wait) &&
           wait->mark.timeout > examination->diagnosis->seconds_between;
}

static enum standing standing_of_bottleneck(const struct examination *examination, const struct thing *thing) {
    if (thing->is_suspect && !thing->is_bottleneck)
        return standing_of_thing(examination, thing, thing->is_telling);
    enum standing own = standing_of_thing(examination, thing, true);
    VECTOR_EACH (holder, &thing->holders) {
        const struct java_thread *end = wait_graph_end(examination->graph, *holder);
        const struct wait *wait = wait_of(examination->graph, end);
        if ((thing->is_progress_partial && wait->motion == MOTION_MOVED && !polls_in_vain(thing, wait)) ||
            (wait->is_repeating && !thing->has_progress && may_have_served(examination->graph, thing)) ||
            has_woken_by_chance(examination, thing, wait) ||
            (awaits_turning_pool(examination->graph, *holder) && !wait->is_doomed))
            own = MIN_OF(own, STANDING_UNSURE);
        if (!thing->needs_all || *holder == thing->owner)
            own = MIN_OF(own, standing_of_end(examination, end));
    }
    return own;
}

static size_t count_lock_waiters(const struct wait_graph *graph, const struct stoppage *stoppage) {
    size_t count = 0;
    VECTOR_EACH (thread, &stoppage->behind)
        count += wait_is_for_lock(wait_of(graph, *thread));
    return count;
}

static const struct signal_facts *facts_of(const struct thing *thing) {
    return thing && thing->kind == WAIT_SIGNAL ? thing->data : NULL;
}

/* What follows the thing in a title. */
static const char *word_lack(struct arena *arena, const struct thing *root) {
    const struct signal_facts *facts = facts_of(root);
    if (!facts)
        return "";
    if (root->ended_owner)
        return arena_printf(arena, ", and %s, which was to %s, has ended",
                            *root->ended_owner ? phrase_ended_owner(arena, root) : "the thread", facts->deed);
    return arena_printf(arena,
                        root->is_hopeless ? ", and nothing can ever %s" : ", and no thread was found that would %s",
                        facts->deed);
}

/* They may each wait for a thing of their own. */
static const char *word_ends(struct examination *examination, const struct stoppage *stoppage) {
    struct arena *arena = examination->arena;
    size_t count = stoppage->ends.count;
    return count == stoppage->root->waiters.count
               ? chain_first_link(examination, stoppage->root)
               : arena_printf(arena, "%s wait for %s", phrase_count(arena, count, "thread"),
                              phrase_thing(arena, stoppage->root));
}

static const char *word_title(struct examination *examination, const struct root_case *found, bool is_by_root) {
    struct arena *arena = examination->arena;
    const struct thing *root = found->stoppage.root, *bottleneck = found->bottleneck;
    const char *lack = is_by_root ? word_lack(arena, root) : "";
    /* A pool that has leaked, or that gets no connections, says more than the wait for it does. */
    if (bottleneck && bottleneck->headline && is_by_root && root->kind == WAIT_LOAN && root->title)
        return arena_printf(arena, "%s. %s", root->title, bottleneck->headline);
    if (bottleneck && bottleneck->headline)
        return arena_printf(arena, "%s: %s%s", bottleneck->headline, chain_cause(examination, bottleneck), lack);
    if (bottleneck) {
        const struct java_thread *end = wait_graph_end(examination->graph, bottleneck->owner);
        const char *rest = end == bottleneck->owner
                               ? chain_next_step(examination, bottleneck)
                               : arena_printf(arena, "and in the end for %s, which %s", phrase_thread(arena, end),
                                              chain_doing(examination, end, false));
        if (bottleneck->finding == FINDING_EXIT)
            return arena_printf(arena, "The JVM cannot exit: it waits for %s, %s%s", phrase_thing(arena, bottleneck),
                                rest, lack);
        return arena_printf(arena, "%s, %s, %s%s", chain_first_link(examination, bottleneck),
                            phrase_holders(arena, bottleneck), rest, lack);
    }
    if (root->title)
        return root->title;
    return arena_printf(arena, "%s%s", word_ends(examination, &found->stoppage), lack);
}

static const char *word_search(struct arena *arena, const struct thing *root) {
    const struct signal_facts *facts = facts_of(root);
    if (!facts || !facts->is_examined || root->is_hopeless)
        return "";
    return arena_printf(
        arena, " No thread is in code that would %s.%s", facts->deed,
        facts->neighbour ? arena_printf(arena, " The object can also be reached by %s.", facts->neighbour) : "");
}

static void advise_on_signal(struct examination *examination, struct finding *finding, const struct thing *root) {
    struct arena *arena = examination->arena;
    finding_advise(examination->diagnosis, finding,
                   arena_printf(arena,
                                "Look in the logs for an exception that kept a thread from going on to %s, or for "
                                "a path in the code that leaves that out.",
                                facts_of(root)->deed),
                   NULL);
    if (klass_is_a(root->klass, "java.util.concurrent.FutureTask"))
        finding_advise(examination->diagnosis, finding,
                       "An executor leaves the future of a task that it drops unfinished, as with a DiscardPolicy or "
                       "after shutdownNow().",
                       NULL);
    if (root->object)
        finding_advise(examination->diagnosis, finding, "See what leads to it:",
                       arena_printf(arena, "path %%s 0x%llx", (unsigned long long)root->object));
}

/* The ends, then the other holders of the bottleneck, then all that are behind them. */
static size_t add_witnesses(struct examination *examination, struct finding *finding, const struct root_case *found) {
    const struct stoppage *stoppage = &found->stoppage;
    struct map shown = {0};
    thread_list holders = {0}, rest = {0};
    VECTOR_EACH (end, &stoppage->ends)
        map_put(&shown, (uintptr_t)*end, &shown);
    VECTOR_EACH (thing, &stoppage->things) {
        VECTOR_EACH (holder, &(*thing)->holders) {
            bool is_on_path =
                (*thing)->owner && stack_hash_of_place((*holder)->stack) == stack_hash_of_place((*thing)->owner->stack);
            if (map_get(&shown, (uintptr_t)*holder) || (*thing != found->bottleneck && !is_on_path))
                continue;
            map_put(&shown, (uintptr_t)*holder, &shown);
            VECTOR_PUSH(&holders, *holder);
        }
    }
    VECTOR_EACH (thread, &stoppage->behind) {
        if (!map_get(&shown, (uintptr_t)*thread) && !wait_of(examination->graph, *thread)->is_idle)
            VECTOR_PUSH(&rest, *thread);
    }
    if (finding) {
        finding_add_groups(examination, finding, &stoppage->ends, NULL);
        finding_add_groups(examination, finding, &holders, NULL);
        finding_add_groups(examination, finding, &rest, NULL);
    }
    size_t count = stoppage->ends.count + holders.count + rest.count;
    map_free(&shown);
    VECTOR_FREE(&holders);
    VECTOR_FREE(&rest);
    return count;
}

static uint64_t key_of(const struct java_thread *end, const struct thing *thing) {
    if (thing && thing->key)
        return thing->key + thing->kind;
    const struct java_thread *first = thing && thing->waiters.count ? thing->waiters.items[0] : end;
    return stack_hash_of_place(first->stack) + (thing ? 2 * thing->kind + thing_is_dead(thing) : 0);
}

static enum finding_kind kind_of(const struct root_case *found, bool is_by_root) {
    const struct thing *root = found->stoppage.root, *bottleneck = found->bottleneck;
    if (!bottleneck)
        return root->finding;
    return bottleneck->finding != FINDING_EXIT && root &&
                   (root->kind == WAIT_OUTSIDE || (is_by_root && root->kind != WAIT_SIGNAL))
               ? root->finding
               : bottleneck->finding;
}

static void report(struct examination *examination, const struct root_case *found, bool is_by_root) {
    const struct stoppage *stoppage = &found->stoppage;
    struct arena *arena = examination->arena;
    bool is_doomed = false;
    VECTOR_EACH (end, &stoppage->ends) {
        is_doomed |= wait_of(examination->graph, *end)->is_doomed;
        examination_explain(examination, *end);
    }
    struct finding *finding = finding_begin(
        examination,
        (struct finding){.kind = kind_of(found, is_by_root),
                         .certainty = is_doomed                    ? CERTAIN
                                      : has_two_looks(examination) ? UNCHANGED
                                                                   : SEEN_ONCE,
                         .threads = add_witnesses(examination, NULL, found),
                         .key =
                             found->key + (found->bottleneck ? key_of(found->bottleneck->owner, found->bottleneck) : 0),
                         .is_judged = true});
    if (!finding)
        return;
    finding->title = word_title(examination, found, is_by_root);
    const char *search = word_search(arena, stoppage->root);
    bool is_all_in_title = *search && stoppage->things.count == 1 && !stoppage->root->details;
    finding->explanation =
        is_all_in_title ? search + 1
                        : arena_printf(arena, "%s%s", chain_word(examination, stoppage, found->bottleneck), search);
    if (*search && examination->graph->dead_task)
        finding->explanation =
            arena_printf(arena, "%s The cause may be that %s.", finding->explanation, examination->graph->dead_task);
    add_witnesses(examination, finding, found);
    chain_add_things(examination, finding, stoppage);
    if (is_by_root && facts_of(stoppage->root))
        advise_on_signal(examination, finding, stoppage->root);
    else
        finding_advise(examination->diagnosis, finding, "See the whole stack:",
                       arena_printf(arena, "stack --thread '#%lld' %%s", (long long)stoppage->ends.items[0]->id));
}

/* A wait with no known end is no finding, but no check may deny it. */
static bool note_open_wait(struct examination *examination, const struct stoppage *stoppage) {
    const struct thing *root = stoppage->root;
    const struct signal_facts *facts = facts_of(root);
    const struct wait *wait = wait_of(examination->graph, stoppage->ends.items[0]);
    if (!facts || wait->is_idle || wait->is_momentary || root->may_pass || root->motion == MOTION_MOVED ||
        (wait->is_timed && !wait_is_long(wait) && !root->is_polled))
        return false;
    const char *description = arena_printf(
        examination->arena, "%s, and it is not known who is to %s%s", word_ends(examination, stoppage), facts->deed,
        facts->neighbour ? arena_printf(examination->arena, ": perhaps %s", facts->neighbour)
                         : word_thread_death(examination));
    check_note_unsure(examination, root->finding, description);
    if (count_lock_waiters(examination->graph, stoppage))
        check_note_unsure(examination, FINDING_DEADLOCK, description);
    return true;
}

/* Too few wait for a finding, but the user is told who could let them go on, and what that thread does. */
static void note_wakers(struct examination *examination, const struct stoppage *stoppage) {
    const struct java_thread *end = stoppage->ends.items[0];
    VECTOR_EACH (each, &stoppage->things) {
        const struct thing *thing = *each;
        /* A lock that a worker has left behind is a finding of its own. */
        bool is_lock = thing->kind <= WAIT_READERS && !thread_is_accepting(end) && !thread_is_idle_worker(end);
        if (!thing->owner || (!is_lock && thing->kind != WAIT_SIGNAL && thing->kind != WAIT_FUTURE) ||
            thing->motion == MOTION_MOVED || !thing_pressure(examination->graph, thing))
            continue;
        const char *words =
            word_title(examination, &(struct root_case){.stoppage = *stoppage, .bottleneck = thing}, false);
        if (thing->is_polled || standing_of_bottleneck(examination, thing) == STANDING_HOLDS)
            check_note_unsure(examination, thing->finding, words);
        else if (!is_lock && !examination->diagnosis->checks[thing->finding].note)
            check_note(examination->diagnosis, thing->finding, CHECK_CLEAR, words);
        return;
    }
}

/* A pool or an executor on the way may be held up too, whichever kind the case as a whole is of. */
static void note_things_on_the_way(struct examination *examination, const struct stoppage *stoppage,
                                   enum finding_kind told) {
    VECTOR_EACH (each, &stoppage->things) {
        const struct thing *thing = *each;
        if (!thing_lends_or_runs(thing) || thing->finding == told || thing->motion == MOTION_MOVED ||
            !is_piled_up(examination->graph, thing) ||
            examination->diagnosis->checks[thing->finding].result != CHECK_CLEAR)
            continue;
        check_note_unsure(examination, thing->finding, thing->headline ?: chain_first_link(examination, thing));
    }
}

static void judge(struct examination *examination, struct root_case *found) {
    const struct stoppage *stoppage = &found->stoppage;
    const struct thing *root = stoppage->root;
    const struct java_thread *end = stoppage->ends.items[0];
    bool is_idle = wait_of(examination->graph, end)->is_idle;
    bool is_accused = root && (thing_is_dead(root) || root->is_suspect) && !is_idle;
    found->bottleneck = find_bottleneck(examination, stoppage);
    enum standing of_root = is_accused ? standing_of_end(examination, end) : STANDING_PASSES;
    enum standing of_pile =
        found->bottleneck ? standing_of_bottleneck(examination, found->bottleneck) : STANDING_PASSES;
    /* A long queue at a lock is a finding of its own, which names the rest. */
    bool is_lock_queue = count_lock_waiters(examination->graph, stoppage) >= SHORTEST_QUEUE &&
                         !(of_root == STANDING_HOLDS && thing_is_dead(root)) &&
                         !(found->bottleneck && found->bottleneck->finding == FINDING_EXIT);
    if (MAX_OF(of_root, of_pile) != STANDING_PASSES) {
        examination->needs_patience = true;
        examination_watch(examination, root);
        examination_watch(examination, found->bottleneck);
    }
    if (is_lock_queue)
        return;
    if (of_root == STANDING_HOLDS && of_pile == STANDING_PASSES)
        found->bottleneck = NULL;
    enum standing standing = MAX_OF(of_root, of_pile);
    if (standing == STANDING_PASSES) {
        if (!note_open_wait(examination, stoppage))
            note_wakers(examination, stoppage);
        return;
    }
    enum finding_kind kind = kind_of(found, of_root == standing);
    if (standing == STANDING_HOLDS) {
        report(examination, found, of_root == standing);
        return;
    }
    check_note_unsure(examination, kind, word_title(examination, found, false));
    note_things_on_the_way(examination, stoppage, kind);
}

void check_roots(struct examination *examination) {
    const struct wait_graph *graph = examination->graph;
    VECTOR(struct root_case) cases = {0};
    struct map index_by_key = {0};
    VECTOR_EACH (thread, &graph->dump->threads) {
        const struct wait *wait = wait_of(graph, thread);
        bool is_accused = wait->thing && (thing_is_dead(wait->thing) || wait->thing->is_suspect || !wait->is_idle);
        if (wait->owner || wait->kind == WAIT_CARRIER || (!is_accused && !wait->first_behind && !wait->first_backlog) ||
            map_get(&examination->explained, (uintptr_t)thread))
            continue;
        const struct thing *thing = wait->thing;
        uint64_t key = key_of(thread, thing);
        /* Threads that wait for no thing have only their place in common, so each stands for itself. */
        /* Of very many, only some are watched. What is proved needs no watch. */
        enum motion motion = thing && thing->is_hopeless && !thing->is_open && !thing->motion ? MOTION_STILL
                             : thing                                                          ? thing->motion
                                                                                              : MOTION_UNKNOWN;
        uint64_t identity =
            !thing ? (uintptr_t)thread : hash_word(key) + 4 * motion + 2 * thing->is_suspect + wait->is_idle;
        if (!map_get(&index_by_key, identity)) {
            VECTOR_PUSH(&cases, {.key = key});
            map_put(&index_by_key, identity, (void *)cases.count);
        }
        stoppage_add(examination, &cases.items[(size_t)map_get(&index_by_key, identity) - 1].stoppage, thread);
    }
    VECTOR_EACH (found, &cases) {
        judge(examination, found);
        stoppage_free(&found->stoppage);
    }
    VECTOR_FREE(&cases);
    map_free(&index_by_key);
}

/* What has been found is not kept waiting for it. */
bool diagnosis_wants_further_look(const struct diagnosis *diagnosis) {
    VECTOR_EACH (finding, &diagnosis->findings) {
        if (finding->certainty <= UNCHANGED)
            return false;
    }
    VECTOR_EACH (each, &diagnosis->graph.things) {
        const struct thing *thing = *each;
        if (thing->kind == WAIT_OUTSIDE && thing->motion == MOTION_UNKNOWN &&
            (thing->has_progress || thing->is_timed_by_looks) && !thing->may_pass && thing->watch_seconds > 0 &&
            diagnosis->examination->watch_seconds > 0)
            return true;
    }
    return diagnosis->examination->awaits_silence;
}
