#include "agent/state/event_switches.h"

static int for_all_threads[EVENT_SLOTS];

static int *holders(jvmtiEvent event, struct thread_state *state) {
    return &(state ? state->switches : for_all_threads)[event - JVMTI_MIN_EVENT_TYPE_VAL];
}

void event_switches_hold(jvmtiEvent event, struct thread_state *state) {
    if (!(*holders(event, state))++)
        JVMTI(SetEventNotificationMode, JVMTI_ENABLE, event, state ? state->thread : NULL);
}

void event_switches_release(jvmtiEvent event, struct thread_state *state) {
    if (!--*holders(event, state))
        JVMTI(SetEventNotificationMode, JVMTI_DISABLE, event, state ? state->thread : NULL);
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
            JVMTI(SetEventNotificationMode, JVMTI_ENABLE, slot + JVMTI_MIN_EVENT_TYPE_VAL, state->thread);
}
