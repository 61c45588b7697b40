#include "debugger/breakpoints/requests.h"

#include "base/log.h"
#include "debugger/breakpoints/loops.h"
#include "debugger/breakpoints/scopes.h"
#include "debugger/breakpoints/sites.h"
#include "debugger/session/ask.h"
#include "debugger/session/session.h"
#include "jdwp/extension.h"

#include <inttypes.h>

bool point_is_in_agent(const struct debugger *debugger, const struct point *point) {
    enum breakpoint_kind kind = point->shown.spec.kind;
    return (debugger->features & JDWP_FEATURE_SET_BREAKPOINT) && kind != BREAKPOINT_FIELD &&
           kind != BREAKPOINT_EXCEPTION && !point->needs_debugger && (point->condition || point->message.count);
}

static struct jdwp_modifier site_modifier(const struct site *site, const struct breakpoint_spec *spec) {
    uint64_t class = site->class ? site->class->base.id : 0;
    if (class && site->kind == JDWP_EVENT_BREAKPOINT)
        return (struct jdwp_modifier){.kind = JDWP_MODIFIER_LOCATION_ONLY, .location = site_location(site)};
    if (site->kind == JDWP_EVENT_EXCEPTION)
        return (struct jdwp_modifier){.kind = JDWP_MODIFIER_EXCEPTION_ONLY,
                                      .id = class,
                                      .caught = spec->on_caught,
                                      .uncaught = spec->on_uncaught};
    return (struct jdwp_modifier){.kind = JDWP_MODIFIER_FIELD_ONLY, .id = class, .field = site->member};
}

static struct reply *request_in_agent(struct debugger *debugger, const struct point *point,
                                      const struct jdwp_request *request, bool is_once_per_call) {
    struct buffer body = {0};
    jdwp_write_string(&body, point->condition ? expr_spelled_out(point->condition) : "");
    jdwp_write_int(&body, (int32_t)point->message.count);
    for (size_t i = 0; i < point->message.count; i++) {
        jdwp_write_byte(&body, point->message.parts[i].is_expression);
        jdwp_write_string(&body, point->parts[i] ? expr_spelled_out(point->parts[i]) : point->message.parts[i].text);
    }
    jdwp_write_request(&body, request);
    if (is_once_per_call)
        jdwp_write_byte(&body, true);
    struct reply *reply = SEND(debugger, &debugger->state, JDWP_JLOUPE_SET_BREAKPOINT, BYTES(&body));
    buffer_free(&body);
    return reply;
}

/* The JDK's agent takes a filter for a virtual thread that it has not met, and then reports nothing. */
static bool is_thread_checked_here(const struct debugger *debugger, const struct point *point) {
    return point->shown.spec.thread && !debugger->facts.has_our_agent && debugger->has_virtual_threads;
}

static bool are_loops_checked_here(const struct debugger *debugger, const struct point *point) {
    VECTOR_EACH (site, &point->sites) {
        if (site->edge_count)
            return !(debugger->features & JDWP_FEATURE_SET_BREAKPOINT);
    }
    return false;
}

bool point_is_evaluated_here(const struct debugger *debugger, const struct point *point) {
    return is_thread_checked_here(debugger, point) ||
           (debugger->facts.runs_source_file && point->shown.spec.kind == BREAKPOINT_EXCEPTION) ||
           are_loops_checked_here(debugger, point) ||
           (!point_is_in_agent(debugger, point) && (point->condition || point->message.count));
}

/* With a `count` it is an alarm, which comes once, at that hit. */
static struct reply *request_site(struct debugger *debugger, const struct point *point, const struct site *site,
                                  int32_t count) {
    const struct breakpoint_spec *spec = &point->shown.spec;
    struct jdwp_modifier modifiers[4] = {site_modifier(site, spec)};
    /* To the JVM, the source launcher catches what main throws. */
    if (site->kind == JDWP_EVENT_EXCEPTION && debugger->facts.runs_source_file)
        modifiers[0].caught = true;
    struct jdwp_request request = {site->kind, JDWP_SUSPEND_ALL, 1, modifiers};
    /* A hit that will mostly be let go holds up only its own thread. */
    bool may_pass =
        point_is_evaluated_here(debugger, point) || point_hits_to_go(point) > 1 || (!spec->target && spec->on_caught);
    if (!count && (site->is_tally || may_pass || spec->stops_alone))
        request.policy = site->is_tally ? JDWP_SUSPEND_NONE : JDWP_SUSPEND_EVENT_THREAD;
    if (spec->thread && !is_thread_checked_here(debugger, point))
        modifiers[request.modifier_count++] =
            (struct jdwp_modifier){.kind = JDWP_MODIFIER_THREAD_ONLY, .id = spec->thread};
    if (spec->object && site->field && !(site->field->access & ACC_STATIC))
        modifiers[request.modifier_count++] =
            (struct jdwp_modifier){.kind = JDWP_MODIFIER_INSTANCE_ONLY, .id = spec->object};
    if (count)
        modifiers[request.modifier_count++] = (struct jdwp_modifier){.kind = JDWP_MODIFIER_COUNT, .count = count};
    bool is_once_per_call = site->edge_count && (debugger->features & JDWP_FEATURE_ONCE_PER_CALL);
    return point_is_in_agent(debugger, point) || is_once_per_call
               ? request_in_agent(debugger, point, &request, is_once_per_call)
               : session_request(debugger, request);
}

struct asked_request {
    struct reply *reply;
    const struct site *site;
    int32_t *id;
};

static void log_request(const struct debugger *debugger, const struct point *point, const struct asked_request *asked) {
    const struct site *site = asked->site;
    LOG("breakpoint %d %s %s:%d, index %" PRId64 ", as request %d of kind %d", point_number(debugger, point),
        *asked->id ? "is set in" : "is refused in", site->class ? site->class->name : "any class", site->place.line,
        site->index, *asked->id, site->kind);
}

/* The sites that have no request get one. A new site of a point that has tallies does not become one. */
static struct error *request_sites(struct debugger *debugger, struct point *point, int32_t tally_length) {
    VECTOR(struct asked_request) asked = {0};
    struct error *first_error = NULL;
    VECTOR_EACH (site, &point->sites) {
        if (site->request || site->is_left_out)
            continue;
        site->is_tally = tally_length;
        error_free(site_request_loops(debugger, point, site)); /* The site's own request fails for the same reason. */
        VECTOR_PUSH(&asked, (struct asked_request){request_site(debugger, point, site, 0), site, &site->request});
        for (int i = 0; tally_length && i < SITE_ALARMS; i++)
            VECTOR_PUSH(&asked, (struct asked_request){request_site(debugger, point, site, tally_length + i), site,
                                                       &site->alarms[i]});
    }
    VECTOR_EACH (each, &asked) {
        struct error *error = await_request(debugger, each->reply, each->id);
        log_request(debugger, point, each);
        if (*each->id)
            map_put(&debugger->point_by_request, (uint32_t)*each->id, point);
        /* A class that has been unloaded needs no breakpoint, and one error speaks for those after it. */
        if (error && !first_error && each->reply->error != JDWP_ERROR_INVALID_CLASS &&
            each->reply->error != JDWP_ERROR_INVALID_OBJECT)
            first_error = error;
        else
            error_free(error);
    }
    VECTOR_FREE(&asked);
    return first_error;
}

struct error *point_arm(struct debugger *debugger, struct point *point) {
    TRY(point_choose_sites(debugger, point));
    point_list_places(point);
    if (!point->shown.is_enabled || !point_hits_to_go(point))
        return NULL;
    /* Another agent's redefinition that shows only then must not go untold. */
    if (debugger->redefinitions.count_field && point->places.count)
        session_await_death(debugger);
    return request_sites(debugger, point, 0);
}

struct error *point_request_anew(struct debugger *debugger, struct point *point) {
    session_hold(debugger);
    VECTOR_EACH (site, &point->sites)
        point_retire_site(debugger, point, site);
    return request_sites(debugger, point, point->tally_length);
}
