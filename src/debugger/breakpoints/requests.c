/* From a breakpoint's sites to requests in the JVM. */
#include "classfile/descriptor.h"
#include "debugger/breakpoints/point.h"
#include "debugger/control/events.h"
#include "jdwp/extension.h"

static bool has_place(const struct point *point, const struct site *site) {
    return site->kind == JDWP_EVENT_BREAKPOINT && point->shown.spec.kind != BREAKPOINT_EXCEPTION;
}

/* Where the first variables come into scope, if they can be the arguments. Otherwise 0. */
static int64_t find_arguments(struct debugger *debugger, const struct site *site) {
    struct jdwp_reader in;
    /* A method without a variable table reads as one without variables. */
    await_if_any(
        debugger,
        ASK(debugger, &debugger->lasting, JDWP_METHOD_VARIABLE_TABLE, ID(site->class->base.id), ID(site->member)), &in);
    int32_t argument_slots = jdwp_read_int(&in), slots = 0;
    int64_t first = INT64_MAX;
    for (size_t left = jdwp_read_count(&in, 1); left && !in.failed; left--) {
        int64_t start = (int64_t)jdwp_read_number(&in, 8);
        read_text(&in, &debugger->state.arena);
        int size = descriptor_slots(*read_text(&in, &debugger->state.arena));
        jdwp_read_bytes(&in, 8);
        slots = start < first ? size : start == first ? slots + size : slots;
        first = MIN_OF(first, start);
    }
    return argument_slots > 0 && slots == argument_slots ? first : 0;
}

/* An agent such as Mockito's puts code before a method's own, where the arguments have no names. It may not go on. */
static struct error *skip_inserted_code(struct debugger *debugger, const struct point *point, struct site *site) {
    struct lines lines;
    ask_lines(debugger, site->class, site->member);
    int64_t start = find_arguments(debugger, site);
    TRY(method_lines(debugger, site->class, site->member, &lines));
    for (size_t i = 0; i < lines.count; i++) {
        int64_t index = lines.items[i].index;
        if (index > 0 && (index < start || (index == start && point_is_of_line(point))))
            return NULL;
    }
    site->index = start;
    return NULL;
}

struct error *point_add_site(struct debugger *debugger, struct point *point, struct site site) {
    if (has_place(point, &site) && !site.index)
        TRY(skip_inserted_code(debugger, point, &site));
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

/* The JDK's agent takes a filter for a virtual thread that it has not met, and then reports nothing. */
static bool is_thread_checked_here(const struct debugger *debugger, const struct point *point) {
    return point->shown.spec.thread && !debugger->facts.has_our_agent && debugger->has_virtual_threads;
}

bool point_is_evaluated_here(const struct debugger *debugger, const struct point *point) {
    return is_thread_checked_here(debugger, point) ||
           (!point_is_in_agent(debugger, point) && (point->condition || point->message.count));
}

/* With a `count` it is an alarm, which comes once, at that hit. */
static struct reply *request_site(struct debugger *debugger, const struct point *point, const struct site *site,
                                  int32_t count) {
    const struct breakpoint_spec *spec = &point->shown.spec;
    struct jdwp_modifier modifiers[4] = {site_modifier(site, spec)};
    struct jdwp_request request = {site->kind, JDWP_SUSPEND_ALL, 1, modifiers};
    /* A hit that will mostly be let go holds up only its own thread. */
    bool may_pass =
        point_is_evaluated_here(debugger, point) || point_hits_to_go(point) > 1 || (!spec->target && spec->on_caught);
    if (!count && (site->is_tally || may_pass))
        request.policy = site->is_tally ? JDWP_SUSPEND_NONE : JDWP_SUSPEND_EVENT_THREAD;
    if (spec->thread && !is_thread_checked_here(debugger, point))
        modifiers[request.modifier_count++] =
            (struct jdwp_modifier){.kind = JDWP_MODIFIER_THREAD_ONLY, .id = spec->thread};
    if (spec->object && site->field && !(site->field->access & ACC_STATIC))
        modifiers[request.modifier_count++] =
            (struct jdwp_modifier){.kind = JDWP_MODIFIER_INSTANCE_ONLY, .id = spec->object};
    if (count)
        modifiers[request.modifier_count++] = (struct jdwp_modifier){.kind = JDWP_MODIFIER_COUNT, .count = count};
    return point_is_in_agent(debugger, point) ? request_in_agent(debugger, point, &request)
                                              : session_request(debugger, request);
}

struct asked_request {
    struct reply *reply;
    int32_t *id;
};

/* The sites that have no request get one. A new site of a point that has tallies does not become one. */
static struct error *request_sites(struct debugger *debugger, struct point *point, int32_t tally_length) {
    VECTOR(struct asked_request) asked = {0};
    VECTOR_EACH (site, &point->sites) {
        if (site->request || site->is_left_out)
            continue;
        site->is_tally = tally_length;
        VECTOR_PUSH(&asked, (struct asked_request){request_site(debugger, point, site, 0), &site->request});
        for (int i = 0; tally_length && i < SITE_ALARMS; i++)
            VECTOR_PUSH(&asked, (struct asked_request){request_site(debugger, point, site, tally_length + i),
                                                       &site->alarms[i]});
    }
    struct error *first_error = NULL;
    VECTOR_EACH (each, &asked) {
        struct error *error = await_request(debugger, each->reply, each->id);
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
    list_places(point);
    if (!point->shown.is_enabled || !point_hits_to_go(point))
        return NULL;
    /* Another agent's redefinition that shows only then must not go untold. */
    if (debugger->redefinitions.count_field && point->places.count)
        events_await_death(debugger);
    return request_sites(debugger, point, 0);
}

void point_retire_site(struct debugger *debugger, struct point *point, struct site *site) {
    for (int i = 0; i < SITE_ALARMS; i++)
        session_clear_request(debugger, site->kind, &site->alarms[i]);
    if (!site->request)
        return;
    POST(debugger, JDWP_REQUEST_CLEAR, BYTE(site->kind), INT(site->request));
    VECTOR_PUSH(&point->retired, *site);
    site->request = 0;
}

void point_forget_retired(struct debugger *debugger, struct point *point, bool only_tallies) {
    size_t kept = 0;
    VECTOR_EACH (site, &point->retired) {
        if (only_tallies && !site->is_tally)
            point->retired.items[kept++] = *site;
        else
            map_remove(&debugger->point_by_request, (uint32_t)site->request);
    }
    point->retired.count = kept;
}

struct site *point_find_site(struct debugger *debugger, int32_t request, struct point **point) {
    *point = map_get(&debugger->point_by_request, (uint32_t)request);
    if (!*point)
        return NULL;
    VECTOR_EACH (site, &(*point)->sites) {
        if (site->request == request)
            return site;
    }
    VECTOR_EACH (site, &(*point)->retired) {
        if (site->request == request)
            return site;
    }
    return NULL;
}

struct error *point_disarm(struct debugger *debugger, struct point *point) {
    point->tally_length = 0;
    struct error *error = point_end_shortcut(debugger, point);
    VECTOR_EACH (site, &point->sites)
        point_retire_site(debugger, point, site);
    return error;
}

struct error *point_request_anew(struct debugger *debugger, struct point *point) {
    session_hold(debugger);
    VECTOR_EACH (site, &point->sites)
        point_retire_site(debugger, point, site);
    return request_sites(debugger, point, point->tally_length);
}
