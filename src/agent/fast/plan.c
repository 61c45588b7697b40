#include "agent/fast/plan.h"

#include "agent/gate/gate.h"
#include "agent/gate/pending_work.h"
#include "base/clock.h"

bool request_is_exit(const struct request *request) {
    return request->kind == JDWP_EVENT_METHOD_EXIT || request->kind == JDWP_EVENT_METHOD_EXIT_WITH_RETURN_VALUE;
}

bool request_has_plain_event(const struct request *request) {
    return !request_is_exit(request) || jvm.can.can_generate_method_exit_events;
}

void plan_abandon(JNIEnv *env, struct plan *plan) {
    GATE_ASSERT_LOCKED();
    if (request_has_plain_event(plan->request))
        request_set_plain(env, plan->request, true);
    else if (!plan->is_abandoned)
        jvm_warn("jloupe: a method exit request will miss events from now on; start without standby=y to get them all");
    plan->is_abandoned = true;
    plan->fallback_since = 0;
}

void plan_fall_back_briefly(JNIEnv *env, struct plan *plan) {
    GATE_ASSERT_LOCKED();
    if (plan->is_abandoned || !request_has_plain_event(plan->request))
        return;
    request_set_plain(env, plan->request, true);
    plan->fallback_since = clock_seconds();
    pending_work_signal();
}
