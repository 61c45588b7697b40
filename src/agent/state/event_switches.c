#include "agent/state/event_switches.h"

static int for_all_threads[EVENT_SLOTS];

static int *holders(jvmtiEvent event, struct thread_state *state) {
    return &(state ? state->switches : for_all_threads)[event - JVMTI_MIN_EVENT_TYPE_VAL];
}

void switches_hold(jvmtiEvent event, struct thread_state *state) {
    if (!(*holders(event, state))++)
        TI(SetEventNotificationMode, JVMTI_ENABLE, event, state ? state->thread : NULL);
}

void switches_release(jvmtiEvent event, struct thread_state *state) {
    if (!--*holders(event, state))
        TI(SetEventNotificationMode, JVMTI_DISABLE, event, state ? state->thread : NULL);
}

void switches_set(jvmtiEvent event, struct thread_state *state, bool *is_holding, bool wanted) {
    if (*is_holding == wanted)
        return;
    *is_holding = wanted;
    (wanted ? switches_hold : switches_release)(event, state);
}

bool switches_any_held(const struct thread_state *state) {
    for (int slot = 0; slot < EVENT_SLOTS; slot++)
        if (state->switches[slot])
            return true;
    return false;
}

void switches_apply(struct thread_state *state) {
    for (int slot = 0; slot < EVENT_SLOTS; slot++)
        if (state->switches[slot])
            TI(SetEventNotificationMode, JVMTI_ENABLE, slot + JVMTI_MIN_EVENT_TYPE_VAL, state->thread);
}
