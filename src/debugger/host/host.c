#include "debugger/host/host.h"

#include "debugger/host/changes.h"
#include "debugger/host/reading.h"
#include "debugger/host/scope.h"
#include "debugger/program/frames.h"
#include "debugger/session/session.h"

void host_leave_frame(struct debugger *debugger) {
    struct expr_host *host = &debugger->host;
    debugger->host_ops = host_reading;
    host->ops = &debugger->host_ops;
    host->frame = (struct expr_frame){0};
    host->remark = NULL;
    host->call_timeout_ms = debugger->options.call_timeout_ms;
    debugger->host_frame = (struct debugger_frame){0};
    debugger->distance_of_this = debugger->doubtful_distance = 0;
    debugger->hazard = (struct known_hazard){0};
}

struct error *host_enter(struct debugger *debugger, struct debugger_frame key, bool may_change, size_t *arguments) {
    host_leave_frame(debugger);
    if (may_change && !debugger->facts.is_read_only)
        host_add_changes(&debugger->host_ops);
    debugger->host_frame = key;
    if (!key.thread || !session_has_suspended(debugger, key.thread))
        return NULL;
    struct frame frame;
    struct error *error = frame_at(debugger, key, &frame);
    if (error && error->kind == ERROR_NOT_FOUND && !key.depth) {
        error_free(error); /* It has no frames, which counts as no frame. */
        return NULL;
    }
    TRY(error);
    debugger->host_location = frame.location;
    return scope_at(debugger, frame.location, &debugger->host.frame, arguments);
}
