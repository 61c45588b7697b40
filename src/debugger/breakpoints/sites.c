#include "debugger/breakpoints/sites.h"

#include "classfile/descriptor.h"
#include "debugger/breakpoints/loops.h"
#include "debugger/link/replies.h"
#include "debugger/program/code.h"
#include "debugger/program/places.h"
#include "debugger/session/ask.h"
#include "debugger/session/session.h"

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

/* JaCoCo's probes and Kotlin's checks come before the first line. Groovy branches there, to either of two copies. */
static struct error *skip_to_first_line(struct debugger *debugger, struct site *site) {
    struct lines lines;
    struct bytecode code;
    TRY(method_lines(debugger, site->class, site->member, &lines));
    /* A suspend function also starts anew whenever it is resumed. */
    struct state_machine machine = method_state_machine(debugger, class_method(site->class, site->member));
    site->index = MAX_OF(site->index, (int64_t)machine.start);
    if (!lines.count || lines.items[0].index <= site->index)
        return NULL;
    TRY(method_code(debugger, class_method(site->class, site->member), &code));
    size_t length;
    while (site->index < lines.items[0].index && (length = bytecode_length(code, site->index)) &&
           bytecode_runs_straight(code, site->index))
        site->index += (int64_t)length;
    return NULL;
}

struct error *point_add_site(struct debugger *debugger, struct point *point, struct site site) {
    if (has_place(point, &site) && !site.index)
        TRY(skip_inserted_code(debugger, point, &site));
    if (point->shown.spec.kind == BREAKPOINT_METHOD)
        TRY(skip_to_first_line(debugger, &site));
    VECTOR_EACH (other, &point->sites) {
        if (other->kind == site.kind && other->class == site.class && other->member == site.member &&
            other->index == site.index)
            return NULL;
    }
    if (has_place(point, &site))
        TRY(place_of(debugger, site_location(&site), &site.place));
    if (point->shown.spec.kind == BREAKPOINT_METHOD)
        TRY(site_find_loops(debugger, point, &site));
    VECTOR_PUSH(&point->sites, site);
    return NULL;
}

void point_list_places(struct point *point) {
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

void point_retire_site(struct debugger *debugger, struct point *point, struct site *site) {
    for (int i = 0; i < SITE_ALARMS; i++)
        session_clear_request(debugger, site->kind, &site->alarms[i]);
    for (size_t i = 0; i < site->edge_count; i++) {
        map_remove(&debugger->point_by_request, (uint32_t)site->edges[i].request);
        session_clear_request(debugger, site->kind, &site->edges[i].request);
        point->looping_threads.count = 0;
    }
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

struct error *site_skip_prologue(struct debugger *debugger, struct site *site) {
    struct capture_prologue prologue;
    TRY(method_prologue(debugger, class_method(site->class, site->member), &prologue));
    if (prologue.stores_all)
        site->index = MAX_OF(site->index, (int64_t)prologue.end);
    return NULL;
}
