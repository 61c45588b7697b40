#include "debugger/control/running.h"

#include "base/cstring.h"
#include "debugger/control/stops.h"
#include "debugger/host/callers.h"
#include "debugger/session/session.h"
#include "debugger/stepping/requests.h"
#include "debugger/threads.h"

#include <assert.h>

struct error *control_check_stopped(const struct debugger *debugger) {
    TRY(session_check_writable(debugger));
    return debugger->is_stopped ? NULL : error_new(ERROR_FAILED, "the program is running; stop it first");
}

struct error *control_check_free(const struct debugger *debugger, uint64_t thread) {
    TRY(control_check_stopped(debugger));
    if (!debugger_is_thread_stopped(debugger, thread))
        return error_new(ERROR_FAILED, "that thread is running; stop all threads first");
    if (words_contain(&debugger->held_threads, thread))
        return error_new(ERROR_FAILED, "the thread is suspended; resume it first");
    return NULL;
}

void control_run(struct debugger *debugger) {
    assert(debugger->is_stopped);
    debugger->is_stopped = debugger->has_stop = false;
    session_free_thread(debugger, debugger->lone_thread);
    debugger->lone_thread = 0;
    session_release(debugger);
    wire_flush(&debugger->wire);
}

struct error *debugger_resume(struct debugger *debugger) {
    TRY(session_check_writable(debugger));
    debugger->skips_start_stop = true;
    if (debugger->is_stopped) {
        step_forget_end(debugger);
        session_drop_state(debugger);
        control_run(debugger);
    }
    return NULL;
}

/* After a pause: the one that last stopped, else the main thread, else any. */
static struct error *thread_to_show(struct debugger *debugger, uint64_t *id) {
    struct debugger_threads threads;
    TRY(debugger_list_threads(debugger, &debugger->state.arena, &threads));
    if (!threads.count)
        return error_new(ERROR_FAILED, "the JVM has no threads");
    *id = threads.items[0].id;
    for (size_t i = 0; i < threads.count && *id != debugger->last_thread; i++) {
        if (threads.items[i].id == debugger->last_thread || string_equals(threads.items[i].name, "main"))
            *id = threads.items[i].id;
    }
    return NULL;
}

struct error *debugger_pause(struct debugger *debugger) {
    if (debugger->has_stop && !debugger->lone_thread)
        return NULL;
    session_enter(debugger);
    session_hold(debugger);
    uint64_t thread = 0;
    struct error *error = thread_to_show(debugger, &thread);
    if (error) {
        session_release(debugger);
        return error;
    }
    step_cancel(debugger);
    callers_settle_thread(debugger, thread);
    stops_show_thread(debugger, thread, DEBUGGER_AFTER_PAUSE);
    return NULL;
}
