#include "debugger/breakpoints/counts.h"

#include "debugger/breakpoints/requests.h"
#include "debugger/breakpoints/sites.h"
#include "debugger/session/ask.h"
#include "debugger/session/session.h"
#include "jdwp/extension.h"

#include <assert.h>

enum {
    FEWEST_PASSED = 16,
    FEWEST_TALLIED = 200,
    /* From an alarm to the suspension, the JDK's agent takes in a queue of some 350 hits, and one of each thread. */
    MARGIN = 1000,
    MARGIN_FOR_EACH_THREAD = 4,
    KEEP_PASSES = -1,
    QUIET_MS = 50,
};

/* Counts what the agent has let pass, and gives each site this many to pass from now on. */
static struct error *exchange_passes(struct debugger *debugger, struct point *point, int64_t passes) {
    struct reply **replies = arena_allocate(&debugger->state.arena, point->sites.count, sizeof *replies);
    for (size_t i = 0; i < point->sites.count; i++) {
        int32_t request = point->sites.items[i].request;
        if (request)
            replies[i] = SEND(debugger, &debugger->state, JDWP_JLOUPE_PASS_HITS, INT(request), ID((uint64_t)passes));
    }
    point->has_passes = passes;
    for (size_t i = 0; i < point->sites.count; i++) {
        struct jdwp_reader in;
        if (!replies[i])
            continue;
        TRY(await(debugger, replies[i], &in));
        point->shown.hit_count += jdwp_read_number(&in, 8);
    }
    return NULL;
}

struct error *point_end_shortcut(struct debugger *debugger, struct point *point) {
    if (point->has_passes)
        return exchange_passes(debugger, point, 0);
    if (!point->tally_length)
        return NULL;
    point->tally_length = 0;
    return point_request_anew(debugger, point);
}

struct error *point_disarm(struct debugger *debugger, struct point *point) {
    point->tally_length = 0;
    struct error *error = point_end_shortcut(debugger, point);
    VECTOR_EACH (site, &point->sites)
        point_retire_site(debugger, point, site);
    return error;
}

/* The sites among which the hits are shared out, or 0 if each hit has to be looked at here. */
static size_t count_sites(const struct debugger *debugger, const struct point *point) {
    const struct breakpoint_spec *spec = &point->shown.spec;
    bool is_catchpoint = spec->kind == BREAKPOINT_EXCEPTION;
    if (point->message.count || point_is_evaluated_here(debugger, point) || (is_catchpoint && !spec->target))
        return 0;
    size_t count = 0;
    VECTOR_EACH (site, &point->sites) {
        if (is_catchpoint && site->kind != JDWP_EVENT_EXCEPTION)
            return 0;
        count += site->request != 0;
    }
    return count;
}

/* The JVM is held, and the reply to `last` comes after the events that it has sent. Each of those may be a hit. */
static struct error *count_pending(struct debugger *debugger, struct reply *last, struct jdwp_reader *in,
                                   uint64_t *count) {
    assert(debugger->holds_jvm);
    TRY(await(debugger, last, in));
    *count = debugger->undecided.count;
    for (const struct incoming *each = debugger->wire.first_incoming; each; each = each->next)
        ++*count;
    return NULL;
}

static struct error *begin_shortcut(struct debugger *debugger, struct point *point) {
    bool can_pass = debugger->features & JDWP_FEATURE_PASS_HITS;
    /* A single thread stops at its alarm. */
    bool has_margin = !can_pass && !point->shown.spec.thread;
    uint64_t to_go = point_hits_to_go(point), sites = count_sites(debugger, point), pending;
    uint64_t fewest = sites * (can_pass ? FEWEST_PASSED : FEWEST_TALLIED), kept = 1 + (has_margin ? MARGIN : 0);
    if (!sites || to_go < kept + fewest || point->is_near_stop)
        return NULL;
    session_hold(debugger);
    struct jdwp_reader in;
    TRY(count_pending(debugger, SEND(debugger, &debugger->state, has_margin ? JDWP_VM_ALL_THREADS : JDWP_VM_ID_SIZES),
                      &in, &pending));
    kept += pending + (has_margin ? MARGIN_FOR_EACH_THREAD * jdwp_read_count(&in, JDWP_ID_SIZE) : 0);
    if (to_go < kept + fewest) {
        point->is_near_stop = true;
        return NULL;
    }
    if (can_pass)
        return exchange_passes(debugger, point, (int64_t)((to_go - kept) / sites));
    point->tally_length = (int32_t)MIN_OF((to_go - kept) / sites, INT32_MAX - SITE_ALARMS);
    return point_request_anew(debugger, point);
}

bool point_count_hit(struct debugger *debugger, struct point *point) {
    point_report_error(debugger, point, point_end_shortcut(debugger, point));
    bool is_wanted = point_hits_to_go(point) == 1;
    point->shown.hit_count++;
    point->is_near_stop &= !is_wanted;
    point_report_error(debugger, point,
                       point_hits_to_go(point) ? begin_shortcut(debugger, point) : point_disarm(debugger, point));
    return is_wanted;
}

static bool is_alarm(const struct point *point, int32_t request) {
    VECTOR_EACH (site, &point->sites) {
        for (int i = 0; i < SITE_ALARMS; i++)
            if (site->alarms[i] == request)
                return true;
    }
    return false;
}

bool point_take_tally(struct debugger *debugger, int32_t request, bool is_in_call) {
    struct point *point;
    const struct site *site = point_find_site(debugger, request, &point);
    if (!point)
        return false;
    if (!site && is_alarm(point, request)) {
        point_report_error(debugger, point, point_end_shortcut(debugger, point));
        return true;
    }
    if (!site || !site->is_tally)
        return false;
    uint64_t to_go = is_in_call ? 0 : point_hits_to_go(point);
    point->shown.hit_count += to_go > 0;
    if (to_go == 1 && (point->rule.kind != HITS_FROM || point->shown.hit_count == point->rule.number))
        point_give_warning(debugger, point,
                           arena_printf(&debugger->state.arena, "hit %llu went by before the JVM could be stopped",
                                        (unsigned long long)point->shown.hit_count));
    return true;
}

/* After an event that has suspended the JVM, the JDK's agent holds its queue back until some thread is resumed. */
static void take_queued_tallies(struct debugger *debugger) {
    POST(debugger, JDWP_THREAD_SUSPEND, ID(debugger->last_thread));
    struct reply *resumed = SEND(debugger, &debugger->state, JDWP_THREAD_RESUME, ID(debugger->last_thread));
    if (!await_if_any(debugger, resumed, NULL))
        return;
    do {
        session_take_events(debugger, 0);
        wire_poll(&debugger->wire, QUIET_MS);
    } while (debugger->wire.first_incoming);
}

void debugger_update_hit_counts(struct debugger *debugger) {
    bool has_tallies = false;
    VECTOR_EACH (point, &debugger->points) {
        if ((*point)->has_passes)
            point_report_error(debugger, *point, exchange_passes(debugger, *point, KEEP_PASSES));
        has_tallies |= (*point)->tally_length;
    }
    if (has_tallies && debugger->has_stop)
        take_queued_tallies(debugger);
}
