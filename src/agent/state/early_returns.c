#include "agent/state/early_returns.h"

#include "agent/gate/gate.h"
#include "agent/state/event_switches.h"

#include <stdatomic.h>

static atomic_int pending;

static struct stack_top top_of(jthread thread) {
    struct stack_top top = {jvm_frame_count(thread), .index = -1};
    TOLERATE(JVMTI(GetFrameLocation, thread, 0, &top.method, &top.index), "a thread may have no frame");
    return top;
}

void early_returns_set(struct thread_state *state, bool is_pending) {
    GATE_ASSERT_INSIDE();
    pending += is_pending - state->returns_early;
    if (is_pending)
        state->returning = top_of(state->thread);
    /* No return instruction will run, so only a plain event can tell of this exit. */
    event_switches_set(jvm.can.can_generate_method_exit_events ? JVMTI_EVENT_METHOD_EXIT : JVMTI_EVENT_SINGLE_STEP,
                       state, &state->returns_early, is_pending);
}

bool early_returns_is_pending(JNIEnv *env, jthread thread) {
    struct thread_state *state = UNLIKELY(pending) ? threads_find(env, thread) : NULL;
    if (!state || !state->returns_early)
        return false;
    struct stack_top top = top_of(NULL), then = state->returning;
    if (top.count != then.count || top.method != then.method || top.index != then.index)
        early_returns_set(state, false);
    return state->returns_early;
}
