#include "agent/agent_threads/housekeeper.h"

#include "agent/conditions/calls.h"
#include "agent/delivery/report.h"
#include "agent/events/filters.h"
#include "agent/fast/plans.h"
#include "agent/fast/step_sites.h"
#include "agent/gate/gate.h"
#include "agent/gate/pending_work.h"
#include "agent/state/death.h"
#include "agent/state/parking.h"
#include "agent/tables/views.h"

static const double ROUND_SECONDS = 0.01;

/* A class with breakpoints is kept alive by the VM, unless a redefinition has cleared them. */
static void forget_class(JNIEnv *env, struct class_info *class) {
    for (int kind = 0; kind < JDWP_EVENT_KIND_LIMIT; kind++)
        for (size_t i = 0;
             kind != JDWP_EVENT_CLASS_PREPARE && kind != JDWP_EVENT_BREAKPOINT && i < requests_of_kind(kind)->count;
             i++)
            sites_remove_in_class(requests_of_kind(kind)->items[i], class);
    if (class->is_code_known)
        views_forget_class(class);
    classes_free(env, class);
}

void housekeeper_report_unloaded(JNIEnv *env) {
    GATE_ASSERT_LOCKED();
    for (struct class_info *class = classes_take_unloaded(), *next; class; class = next) {
        next = class->next_unloaded;
        struct event event = {.env = env, .class = class};
        if (!death_refuses_commands())
            event_match_kind(&event, JDWP_EVENT_CLASS_UNLOAD);
        if (event.matches.count || event.expired.count) {
            event_report_locked(&event);
            gate_lock_exempt(env);
        }
        forget_class(env, class);
    }
}

static void JNICALL run(jvmtiEnv *jvmti UNUSED, JNIEnv *env, void *argument UNUSED) {
    gate_exempt_thread();
    for (;;) {
        pending_work_await();
        if (death_has_begun())
            return;
        pending_work_gather(ROUND_SECONDS);
        gate_lock_exempt(env);
        pending_work_clear();
        bool is_dying = death_has_begun();
        if (!is_dying && !parking_are_events_held())
            housekeeper_report_unloaded(env);
        if (!is_dying && !death_has_begun() &&
            (step_sites_maintain(env) + plans_maintain(env) + calls_check_overdue(env) + parking_are_events_held()))
            pending_work_signal();
        gate_unlock(env);
        if (death_has_begun())
            return;
    }
}

bool housekeeper_start(JNIEnv *env) {
    return jvm_start_agent_thread(env, "JDWP Event Helper Thread", run);
}

void housekeeper_stop(void) {
    pending_work_interrupt();
}
