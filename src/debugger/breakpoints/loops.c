#include "debugger/breakpoints/loops.h"

#include "debugger/program/code.h"
#include "debugger/session/ask.h"
#include "debugger/session/session.h"
#include "jdwp/extension.h"

struct error *site_find_loops(struct debugger *debugger, struct point *point, struct site *site) {
    struct bytecode code;
    TRY(method_code(debugger, class_method(site->class, site->member), &code));
    uint8_t *edges = bytecode_loop_edges(code, site->index);
    size_t count = 0;
    for (size_t index = 0; edges && index < code.size; index++)
        count += edges[index] != 0;
    site->edges = arena_allocate(&point->arena, count, sizeof *site->edges);
    for (size_t index = 0; edges && index < code.size; index++) {
        if (edges[index])
            site->edges[site->edge_count++] = (struct loop_edge){(int64_t)index, edges[index] & BYTECODE_JUMPS_BACK, 0};
    }
    free(edges);
    return NULL;
}

struct error *site_request_loops(struct debugger *debugger, struct point *point, struct site *site) {
    for (size_t i = 0; i < site->edge_count && !(debugger->features & JDWP_FEATURE_SET_BREAKPOINT); i++) {
        struct loop_edge *edge = &site->edges[i];
        if (edge->request)
            continue;
        struct jdwp_modifier place = {.kind = JDWP_MODIFIER_LOCATION_ONLY, .location = site_location(site)};
        place.location.index = edge->index;
        struct jdwp_request request = {JDWP_EVENT_BREAKPOINT, JDWP_SUSPEND_NONE, 1, &place};
        TRY(await_request(debugger, session_request(debugger, request), &edge->request));
        map_put(&debugger->point_by_request, (uint32_t)edge->request, point);
    }
    return NULL;
}

static const struct loop_edge *find_edge(const struct point *point, int32_t request) {
    VECTOR_EACH (site, &point->sites) {
        for (size_t i = 0; i < site->edge_count; i++)
            if (site->edges[i].request == request)
                return &site->edges[i];
    }
    return NULL;
}

bool point_takes_loop_event(struct debugger *debugger, const struct jvm_event *event) {
    struct point *point = map_get(&debugger->point_by_request, (uint32_t)event->request);
    if (!point)
        return false;
    const struct loop_edge *edge = find_edge(point, event->request);
    bool has_jumped = words_contain(&point->looping_threads, event->thread);
    words_remove(&point->looping_threads, event->thread);
    if (edge && edge->jumps_back)
        VECTOR_PUSH(&point->looping_threads, event->thread);
    return edge || has_jumped;
}
