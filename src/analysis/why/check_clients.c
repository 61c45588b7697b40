/*
 * Clients that get no answer, though no other check has found a cause. This catches the outages in which no thread is
 * blocked: the request lies unread, is suspended, or its thread sleeps or polls.
 */
#include "analysis/waits/application.h"
#include "analysis/waits/counters.h"
#include "analysis/waits/libraries.h"
#include "analysis/waits/motion.h"
#include "analysis/waits/outside/clients.h"
#include "analysis/why/examination.h"

enum {
    SMALLEST_CROWD = 3,
    SLEEP_DEPTH = 12
};

/* Of all ports: the requests that threads are known to run, or else all that the servers have read. */
static struct silences sum_taken(const struct wait_graph *graph, bool only_running) {
    struct silences sum = {0};
    for (const struct clientele *clients = graph->first_clientele; clients; clients = clients->next) {
        struct silences own = only_running ? clients->running : clients->taken;
        sum.count += own.count;
        sum.longest = MAX_OF(sum.longest, own.longest);
    }
    return sum;
}

/* Such a thread counts as running whenever it waits for a carrier, and the kernel does not count its wakeups. */
static bool is_virtual_poller(const struct java_thread *thread) {
    return thread_is_yielding(thread) ||
           (thread->kind == THREAD_VIRTUAL && stack_find(thread->stack, SLEEP_DEPTH, "java.lang.Thread", "sleep"));
}

void requests_read(struct examination *examination) {
    struct wait_graph *graph = examination->graph;
    struct inspector *inspector = examination->inspector;
    if (!sum_taken(graph, false).count)
        return;
    VECTOR_EACH (thread, &graph->dump->threads) {
        const struct wait *wait = wait_of(graph, thread);
        if ((is_virtual_poller(thread) || (thread_waits_timed(thread) && !wait->owner)) && !wait->is_idle &&
            stack_has_request_handler(thread->stack))
            VECTOR_PUSH(&examination->requests, thread);
    }
    motion_mark_threads(graph, inspector, &examination->requests);
    VECTOR_EACH (thread, &examination->requests) {
        struct wait *wait = wait_of(graph, *thread);
        if (!wait->is_marked || !is_virtual_poller(*thread))
            continue;
        wait->is_endless = thread_polls_endlessly(inspector, *thread) && !thread_may_count(inspector, *thread);
    }
}

/* Returns the finding to fill in further, or NULL. A case that `can_prove` itself is one once it has lasted. */
static struct finding *judge(struct examination *examination, const char *title, struct silences silences,
                             bool can_prove, struct finding seen) {
    struct diagnosis *diagnosis = examination->diagnosis;
    if (!can_prove || silences.longest < ANSWER_SECONDS || !diagnosis->seconds_between) {
        check_note_unsure(examination, FINDING_UNANSWERED_CLIENTS, title);
        examination->awaits_silence |= can_prove;
        if (can_prove)
            examination->watch_seconds =
                MAX_OF(examination->watch_seconds, MIN_OF(ANSWER_SECONDS - silences.longest, LONGEST_WATCH_SECONDS));
        return NULL;
    }
    seen.kind = FINDING_UNANSWERED_CLIENTS;
    seen.certainty = UNCHANGED;
    seen.is_judged = true;
    seen.title = title;
    return finding_begin(examination, seen);
}

static bool has_queued_tasks(const struct wait_graph *graph) {
    VECTOR_EACH (thing, &graph->things) {
        if (((*thing)->kind == WAIT_WORKER && (*thing)->backlog) || (*thing)->kind == WAIT_CARRIER)
            return true;
    }
    return false;
}

static void judge_port(struct examination *examination, const struct clientele *clients) {
    struct arena *arena = examination->arena;
    const char *death = word_thread_death(examination);
    if (clients->suspended.count >= SMALLEST_CROWD)
        check_note_unsure(
            examination, FINDING_UNANSWERED_CLIENTS,
            arena_printf(
                arena, "%s to %s have had no answer for up to %s, as long polls would too; no thread is running them%s",
                phrase_count(arena, clients->suspended.count, "asynchronous request"), clients->address,
                phrase_span(arena, clients->suspended.longest), death));
    /* Requests in an executor's queue are unread too, and the executor's own check tells whether that moves. */
    if (clients->unread.count < SMALLEST_CROWD || clients->is_held_back || has_queued_tasks(examination->graph))
        return;
    const char *title = arena_printf(arena, "The server on %s does not read what %s have sent%s", clients->address,
                                     phrase_count(arena, clients->unread.count, "client"), death);
    struct finding *finding = judge(
        examination, title, clients->unread, !clients->reads_any,
        (struct finding){.key = hash_bytes(clients->address, strlen(clients->address)),
                         .explanation = arena_printf(
                             arena,
                             "It has accepted their connections, but has read from none of those that are open. The "
                             "data has lain there for up to %s, and no thread at work has these sockets at hand.",
                             phrase_span(arena, clients->unread.longest))});
    if (finding)
        finding_advise(examination->diagnosis, finding,
                       "Look in the logs for an exception that ended the thread which read them, or for code that "
                       "turns reading off, such as Netty's setAutoRead(false).",
                       NULL);
}

/* A thread that is in one short sleep, or whose loop counts, is at work. */
static bool stays(const struct examination *examination, const struct java_thread *thread) {
    const struct wait *wait = wait_of(examination->graph, thread);
    if (wait->thing && wait->kind != WAIT_CARRIER)
        return false;
    if (wait_is_long(wait))
        return wait->motion != MOTION_MOVED;
    return wait->is_repeating ||
           (wait->is_endless && (is_virtual_poller(thread) || !examination->diagnosis->seconds_between));
}

static void judge_requests(struct examination *examination, const thread_list *threads, struct silences taken) {
    struct arena *arena = examination->arena;
    const struct java_thread *first = threads->items[0];
    const struct wait *wait = wait_of(examination->graph, first);
    const struct stack_frame *place = stack_blamed_frame(first->stack);
    bool is_long = wait_is_long(wait);
    /* The silent connections may otherwise be WebSockets, while the threads go from one request to the next. */
    struct silences running = sum_taken(examination->graph, true);
    bool is_tied = running.count >= SMALLEST_CROWD;
    taken = is_tied ? running : taken;
    const char *doing = is_long ? arena_printf(arena, "sleep for %s", phrase_span(arena, wait->mark.timeout))
                        : thread_is_yielding(first) ? "spin on Thread.yield"
                                                    : "poll in short sleeps";
    const char *title = arena_printf(arena, "%s %s, in %s", phrase_count(arena, threads->count, "request"), doing,
                                     phrase_location(arena, place->location));
    struct finding *finding = judge(
        examination, title, taken, is_long ? wait->mark.timeout > HOPELESS_SLEEP_SECONDS : wait->is_endless && is_tied,
        (struct finding){.key = stack_hash_of_place(first->stack),
                         .threads = threads->count,
                         .explanation = arena_printf(
                             arena, "%s have had no answer for up to %s.%s", phrase_count(arena, taken.count, "client"),
                             phrase_span(arena, taken.longest),
                             is_long ? "" : " The loop has no deadline, so only another thread can end it.")});
    if (!finding)
        return;
    finding_add_groups(examination, finding, threads, NULL);
    finding_advise(examination->diagnosis, finding,
                   is_long ? "See where the length of the sleep comes from:" : "See what is to end the loop:",
                   arena_printf(arena, "stack --locals --thread '#%lld' %%s", (long long)first->id));
}

void check_clients(struct examination *examination) {
    struct diagnosis *diagnosis = examination->diagnosis;
    const struct wait_graph *graph = examination->graph;
    examination->awaits_silence = false;
    if (!diagnosis->surroundings.is_known) {
        check_note(diagnosis, FINDING_UNANSWERED_CLIENTS, CHECK_NOT_DONE, WHY_NO_DESCRIPTORS);
        return;
    }
    VECTOR_EACH (finding, &diagnosis->findings) {
        if (finding->certainty > UNCHANGED || !graph->first_clientele)
            continue;
        check_note_consequence(diagnosis, FINDING_UNANSWERED_CLIENTS,
                               arena_printf(examination->arena, "clients of %s have sent data and had no answer",
                                            graph->first_clientele->address));
        return;
    }
    for (const struct clientele *clients = graph->first_clientele; clients; clients = clients->next)
        judge_port(examination, clients);
    struct silences taken = sum_taken(graph, false);
    struct map by_place = {0};
    VECTOR(thread_list) groups = {0};
    /* A server has several ways to its handler, so only the application's own frame counts. */
    VECTOR_EACH (thread, &examination->requests) {
        const struct stack_frame *place = stack_blamed_frame((*thread)->stack);
        if (!place || !stays(examination, *thread))
            continue;
        if (!map_get(&by_place, (uintptr_t)place->location)) {
            VECTOR_PUSH(&groups, {0});
            map_put(&by_place, (uintptr_t)place->location, (void *)groups.count);
        }
        VECTOR_PUSH(&groups.items[(size_t)map_get(&by_place, (uintptr_t)place->location) - 1], *thread);
    }
    diagnosis->wants_time |= MIN_OF(examination->requests.count, taken.count) >= SMALLEST_CROWD;
    VECTOR_EACH (group, &groups) {
        if (MIN_OF(group->count, taken.count) >= SMALLEST_CROWD)
            judge_requests(examination, group, taken);
        VECTOR_FREE(group);
    }
    VECTOR_FREE(&groups);
    map_free(&by_place);
}
