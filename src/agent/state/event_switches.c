#include "agent/state/event_switches.h"

static int for_all_threads[EVENT_SLOTS];

static int *holders(jvmtiEvent event, struct thread_state *state) {
    return &(state ? state->switches : for_all_threads)[event - JVMTI_MIN_EVENT_TYPE_VAL];
}

static void turn_on(jvmtiEvent event, const struct thread_state *state) {
    jvm_warn_if_failed(JVMTI(SetEventNotificationMode, JVMTI_ENABLE, event, state ? state->thread : NULL),
                       "a request will miss events");
}

void event_switches_hold(jvmtiEvent event, struct thread_state *state) {
    if (!(*holders(event, state))++)
        turn_on(event, state);
}

void event_switches_release(jvmtiEvent event, struct thread_state *state) {
    if (!--*holders(event, state))
        TOLERATE(JVMTI(SetEventNotificationMode, JVMTI_DISABLE, event, state ? state->thread : NULL),
                 "an event that no request matches is dropped");
}

void event_switches_set(jvmtiEvent event, struct thread_state *state, bool *is_holding, bool wanted) {
    if (*is_holding == wanted)
        return;
    *is_holding = wanted;
    (wanted ? event_switches_hold : event_switches_release)(event, state);
}

bool event_switches_any_held(const struct thread_state *state) {
    for (int slot = 0; slot < EVENT_SLOTS; slot++)
        if (state->switches[slot])
            return true;
    return false;
}

void event_switches_apply(struct thread_state *state) {
    for (int slot = 0; slot < EVENT_SLOTS; slot++)
        if (state->switches[slot])
            turn_on(slot + JVMTI_MIN_EVENT_TYPE_VAL, state);
}
