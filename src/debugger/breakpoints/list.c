#include "debugger/breakpoints/list.h"

#include "debugger/breakpoints/sites.h"
#include "debugger/session/session.h"

void point_free(struct debugger *debugger, struct point *point) {
    VECTOR_EACH (site, &point->sites)
        point_retire_site(debugger, point, site);
    point_forget_retired(debugger, point, false);
    VECTOR_FREE(&point->retired);
    VECTOR_EACH (watcher, &point->watchers)
        session_clear_request(debugger, JDWP_EVENT_CLASS_PREPARE, watcher);
    VECTOR_FREE(&point->watchers);
    VECTOR_FREE(&point->looping_threads);
    VECTOR_FREE(&point->seen);
    VECTOR_FREE(&point->sites);
    VECTOR_FREE(&point->places);
    VECTOR_FREE(&point->warnings);
    for (size_t i = 0; i < point->message.count; i++)
        expr_free(point->parts[i]);
    expr_free(point->condition);
    arena_free(&point->arena);
    free(point);
}

void points_free(struct debugger *debugger) {
    VECTOR_EACH (point, &debugger->points)
        point_free(debugger, *point);
    VECTOR_FREE(&debugger->points);
    map_free(&debugger->point_by_request);
}

const struct breakpoint *debugger_breakpoint_after(const struct debugger *debugger, int id) {
    VECTOR_EACH (point, &debugger->points) {
        if ((*point)->shown.id > id)
            return &(*point)->shown;
    }
    return NULL;
}

const struct breakpoint *debugger_breakpoint(const struct debugger *debugger, int id) {
    VECTOR_EACH (point, &debugger->points) {
        if ((*point)->shown.id == id)
            return &(*point)->shown;
    }
    return NULL;
}

struct error *point_of_id(struct debugger *debugger, int id, struct point **point) {
    *point = (struct point *)debugger_breakpoint(debugger, id);
    return *point ? NULL : error_new(ERROR_NOT_FOUND, "there is no breakpoint %d", id);
}

void point_remove(struct debugger *debugger, struct point *point) {
    size_t kept = 0;
    VECTOR_EACH (each, &debugger->points) {
        if (*each != point)
            debugger->points.items[kept++] = *each;
    }
    debugger->points.count = kept;
    point_free(debugger, point);
    wire_flush(&debugger->wire);
}
