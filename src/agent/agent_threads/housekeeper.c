#include "agent/agent_threads/housekeeper.h"

#include "agent/conditions/calls.h"
#include "agent/fast/plans.h"
#include "agent/fast/step_sites.h"
#include "agent/gate/futex.h"
#include "agent/gate/gate.h"
#include "agent/life_cycle.h"
#include "agent/tables/views.h"

static const double ROUND_SECONDS = 0.01;

static atomic_uint has_work;

void housekeeper_expect_work(void) {
    if (!has_work && !atomic_exchange(&has_work, true))
        futex_wake(&has_work);
}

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
    for (struct class_info *class = classes_take_unloaded(), *next; class; class = next) {
        next = class->next_unloaded;
        struct event event = {.env = env, .class = class};
        if (!life_cycle_is_dead())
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
        futex_wait_while(&has_work, false);
        if (life_cycle_is_dying())
            return;
        futex_wait(&has_work, true, ROUND_SECONDS);
        gate_lock_exempt(env);
        has_work = false;
        bool is_dying = life_cycle_is_dying();
        if (!is_dying && !events_are_held())
            housekeeper_report_unloaded(env);
        if (!is_dying && !life_cycle_is_dying() &&
            (step_sites_maintain(env) + plans_maintain(env) + calls_end_overdue(env) + events_are_held()))
            has_work = true;
        gate_unlock(env);
        if (life_cycle_is_dying())
            return;
    }
}

bool housekeeper_start(JNIEnv *env) {
    return jvm_start_agent_thread(env, "JDWP Event Helper Thread", run);
}

void housekeeper_stop(void) {
    futex_set(&has_work, true);
}
