#include "agent/events/event.h"

#include "agent/gate/gate.h"
#include "agent/state/early_returns.h"
#include "agent/state/parking.h"

bool event_enter_gate(const struct event *event, bool is_single_step) {
    if (!parking_enter(event->env, event->thread, event->method, is_single_step))
        return false;
    /* The instruction that the event is about will never run. */
    bool is_cancelled = event->method && !event->ends_frame && early_returns_is_pending(event->env, event->thread);
    if (is_cancelled)
        gate_leave();
    return !is_cancelled;
}
