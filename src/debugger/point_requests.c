/* From a breakpoint's sites to requests in the JVM. */
#include "debugger/points.h"
#include "jdwp/extension.h"

enum {
    /* Fewer hits are counted here, where the count is exact over all places and can be shown. */
    FEWEST_COUNTED_BY_JVM = 1000
};

static bool has_place(const struct point *point, const struct site *site) {
    return site->kind == JDWP_EVENT_BREAKPOINT && point->shown.spec.kind != BREAKPOINT_EXCEPTION;
}

struct error *point_add_site(struct debugger *debugger, struct point *point, struct site site) {
    VECTOR_EACH (other, &point->sites) {
        if (other->kind == site.kind && other->class == site.class && other->member == site.member &&
            other->index == site.index)
            return NULL;
    }
    if (has_place(point, &site))
        TRY(place_of(debugger, site_location(&site), &site.place));
    VECTOR_PUSH(&point->sites, site);
    return NULL;
}

static void list_places(struct point *point) {
    point->places.count = 0;
    VECTOR_EACH (site, &point->sites) {
        bool is_new = has_place(point, site) && !site->is_left_out;
        VECTOR_EACH (other, &point->places)
            is_new &= other->line != site->place.line || other->method_name != site->place.method_name;
        if (is_new)
            VECTOR_PUSH(&point->places, site->place);
    }
    point->shown.places = point->places.items;
    point->shown.place_count = point->places.count;
}

bool point_is_in_agent(const struct debugger *debugger, const struct point *point) {
    enum breakpoint_kind kind = point->shown.spec.kind;
    return (debugger->features & JDWP_FEATURE_SET_BREAKPOINT) && kind != BREAKPOINT_FIELD &&
           kind != BREAKPOINT_EXCEPTION && (point->condition || point->message.count);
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
                                      const struct jdwp_request *request) {
    struct buffer body = {0};
    jdwp_write_string(&body, point->shown.spec.condition);
    jdwp_write_int(&body, (int32_t)point->message.count);
    for (size_t i = 0; i < point->message.count; i++) {
        jdwp_write_byte(&body, point->message.parts[i].is_expression);
        jdwp_write_string(&body, point->message.parts[i].text);
    }
    jdwp_write_request(&body, request);
    struct reply *reply = SEND(debugger, &debugger->state, JDWP_JLOUPE_SET_BREAKPOINT, BYTES(&body));
    buffer_free(&body);
    return reply;
}

static struct reply *request_site(struct debugger *debugger, const struct point *point, struct site *site,
                                  bool is_for_call) {
    const struct breakpoint_spec *spec = &point->shown.spec;
    bool is_in_agent = point_is_in_agent(debugger, point);
    /* The JDK's agent takes a filter for a virtual thread that it has not met, and then reports nothing. */
    bool is_thread_checked_here = spec->thread && !debugger->facts.has_our_agent && debugger->has_virtual_threads;
    bool is_evaluated_here = is_thread_checked_here || (!is_in_agent && (point->condition || point->message.count));
    uint64_t to_go = point_hits_to_go(point);
    /* From the end of one count to the start of the next, other threads' hits would be lost. */
    bool is_repeated = point->rule.kind == HITS_EVERY && !spec->thread;
    bool is_counted = !is_evaluated_here && !is_repeated && !point->message.count && point->sites.count == 1 &&
                      to_go >= FEWEST_COUNTED_BY_JVM && to_go <= INT32_MAX;
    if (!is_for_call) {
        site->count = is_counted ? (int32_t)to_go : 0;
        site->passed = 0;
        site->has_reported = false;
    }

    struct jdwp_modifier modifiers[4] = {site_modifier(site, spec)};
    /* A hit that will mostly be let go holds up only its own thread. */
    bool may_pass = is_evaluated_here || (to_go > 1 && !is_counted) || (!spec->target && spec->on_caught);
    struct jdwp_request request = {site->kind, may_pass ? JDWP_SUSPEND_EVENT_THREAD : JDWP_SUSPEND_ALL, 1, modifiers};
    if (spec->thread && !is_thread_checked_here)
        modifiers[request.modifier_count++] =
            (struct jdwp_modifier){.kind = JDWP_MODIFIER_THREAD_ONLY, .id = spec->thread};
    if (spec->object && site->field && !(site->field->access & EXPR_STATIC))
        modifiers[request.modifier_count++] =
            (struct jdwp_modifier){.kind = JDWP_MODIFIER_INSTANCE_ONLY, .id = spec->object};
    if (is_for_call)
        request.policy = JDWP_SUSPEND_NONE;
    else if (is_counted)
        modifiers[request.modifier_count++] = (struct jdwp_modifier){.kind = JDWP_MODIFIER_COUNT, .count = site->count};
    return is_in_agent ? request_in_agent(debugger, point, &request) : session_request(debugger, request);
}

struct error *point_arm(struct debugger *debugger, struct point *point) {
    TRY(point_choose_sites(debugger, point));
    list_places(point);
    if (!point->shown.is_enabled || !point_hits_to_go(point) || !point->sites.count)
        return NULL;
    if (point->sites.count > 1 && point->sites.items[0].request && point->sites.items[0].count)
        point_disarm(debugger, point);
    if (point->has_lost_count)
        point->shown.problem = "the hits that the JVM had counted for it are lost, so it counts anew from here";
    struct reply **replies = arena_allocate(&debugger->state.arena, point->sites.count, sizeof *replies);
    for (size_t i = 0; i < point->sites.count; i++) {
        struct site *site = &point->sites.items[i];
        replies[i] = site->request || site->is_left_out ? NULL : request_site(debugger, point, site, false);
    }
    struct error *first_error = NULL;
    for (size_t i = 0; i < point->sites.count; i++) {
        int32_t *request = &point->sites.items[i].request;
        struct error *error = replies[i] ? await_request(debugger, replies[i], request) : NULL;
        if (*request)
            map_put(&debugger->point_by_request, (uint32_t)*request, point);
        /* A class that has been unloaded needs no breakpoint. */
        if (error && !first_error && replies[i]->error != JDWP_ERROR_INVALID_CLASS &&
            replies[i]->error != JDWP_ERROR_INVALID_OBJECT)
            first_error = error;
        else
            error_free(error);
    }
    return first_error;
}

void points_watch_call(struct debugger *debugger, bool is_beginning) {
    VECTOR_EACH (point, &debugger->points) {
        VECTOR_EACH (site, &(*point)->sites) {
            if (!is_beginning)
                session_clear_request(debugger, site->kind, &site->call_request);
            if (!is_beginning || !site->request || !site->count || site->has_reported || site->call_request)
                continue;
            error_free(await_request(debugger, request_site(debugger, *point, site, true), &site->call_request));
            if (site->call_request)
                map_put(&debugger->point_by_request, (uint32_t)site->call_request, *point);
        }
    }
}

void point_disarm(struct debugger *debugger, struct point *point) {
    VECTOR_EACH (site, &point->sites) {
        point->has_lost_count |= site->request && site->count;
        session_clear_request(debugger, site->kind, &site->request);
        session_clear_request(debugger, site->kind, &site->call_request);
    }
}

struct error *point_arm_anew(struct debugger *debugger, struct point *point) {
    point_disarm(debugger, point);
    if (point->shown.is_resolved)
        point->shown.problem = NULL;
    point->has_lost_count = false;
    return point_arm(debugger, point);
}
