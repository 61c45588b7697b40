#include "agent/fast/step_sites.h"

#include "agent/events/sites.h"
#include "agent/gate/gate.h"
#include "agent/gate/pending_work.h"
#include "agent/jvm/members.h"
#include "agent/options.h"
#include "agent/state/suspension.h"
#include "base/clock.h"

enum {
    MISS_LIMIT = 100,
    SITE_LIMIT = 100,
    /* A call must have lasted this many safepoints before it is worth two more. */
    LEAST_WAIT_SAFEPOINTS = 40,
};

static const double LEAST_WAIT_SECONDS = 0.005;

static bool plant(JNIEnv *env, struct step *step, jmethodID method, size_t index) {
    const struct class_info *class = classes_of_method(env, method);
    return class && !class->redefinitions_under_way && step->request->site_keys.count < SITE_LIMIT &&
           !sites_add(env, method, (jlocation)index, (struct site_use){.request = step->request, .role = SITE_STEP});
}

/* JVMTI has no exception tables, but a handler shows as code that nothing leads to. */
static bool plant_handlers(JNIEnv *env, struct step *step, jmethodID method) {
    JVMTI_OWNED struct bytecode code = members_bytecode(method);
    uint8_t *ways_in = bytecode_ways_in(code);
    bool is_planted = true;
    BYTECODE_EACH(index, code) {
        if (index && !ways_in[index])
            is_planted = is_planted && plant(env, step, method, index);
    }
    free(ways_in);
    return is_planted;
}

static bool plant_ways_back(JNIEnv *env, struct step *step, int depth) {
    jthread thread = step->thread->thread;
    jmethodID method;
    jlocation index;

    if (JVMTI(GetFrameLocation, thread, depth, &method, &index) || jvm_is_obsolete(method))
        return false;
    JVMTI_OWNED struct bytecode code = members_bytecode(method);
    size_t length = bytecode_length(code, index);
    if (!length || !bytecode_runs_straight(code, index) || !plant(env, step, method, index + length))
        return false;
    while (!jvm.can.can_generate_exception_events && !JVMTI(GetFrameLocation, thread, depth++, &method, &index))
        if (!plant_handlers(env, step, method))
            return false;
    return true;
}

static void move_to_sites(JNIEnv *env, struct step *step) {
    suspension_hold(step->thread);
    int depth = jvm_frame_count(step->thread->thread) - step->target_count;
    step->misses = 0;
    if (step->thread->is_held && depth > 0 && plant_ways_back(env, step, depth))
        steps_set_mode(step, STEP_AWAITING_SITES);
    else
        step->avoids_sites = true;
    if (step->mode == STEP_AWAITING_EXIT && step->thread->is_held)
        steps_await_target(step);
    suspension_restore(step->thread);
}

static void move_off_sites(struct step *step) {
    step->avoids_sites = true;
    if (step->mode != STEP_AWAITING_SITES && step->mode != STEP_AWAITING_EXIT)
        return;
    suspension_hold(step->thread);
    steps_await_target(step);
    suspension_restore(step->thread);
}

static bool maintain(JNIEnv *env, struct step *step) {
    /* A method with a breakpoint is interpreted for every thread. Without FramePop that is still the lesser evil. */
    if (step->mode == STEP_AWAITING_SITES && step->misses > MISS_LIMIT && jvm.can.can_generate_frame_pop_events)
        move_off_sites(step);
    /* Stepping into needs method entry events, which keep the thread interpreted anyway. */
    bool gains = step->mode == STEP_PASSING || step->mode == STEP_AWAITING_EXIT ||
                 (step->mode == STEP_AWAITING_POP && step->depth != JDWP_STEP_INTO &&
                  jvm.release >= FIRST_RELEASE_THAT_CLEARS_FRAME_POPS);
    bool is_due = clock_seconds() - step->waiting_since >
                  MAX_OF(LEAST_WAIT_SECONDS, LEAST_WAIT_SAFEPOINTS * sites_seconds_each());
    if (gains && is_due && !step->avoids_sites && !step->thread->suspend_count)
        move_to_sites(env, step);
    if (step->mode == STEP_AWAITING_SITES)
        return false;
    sites_remove_all(step->request);
    return gains && !step->avoids_sites;
}

bool step_sites_maintain(JNIEnv *env) {
    GATE_ASSERT_LOCKED();
    bool has_more = false;
    VECTOR_EACH (request, requests_of_kind(JDWP_EVENT_SINGLE_STEP))
        has_more |= options.fast && maintain(env, (*request)->step);
    return has_more;
}

void step_sites_leave_class(struct class_info *class) {
    GATE_ASSERT_LOCKED();
    VECTOR_EACH (request, requests_of_kind(JDWP_EVENT_SINGLE_STEP)) {
        struct step *step = (*request)->step;
        bool is_inside = false;
        VECTOR_EACH (key, &step->request->site_keys)
            is_inside |= sites_by_key(*key)->class == class;
        /* A frame gets another method id when its code becomes obsolete. */
        if (is_inside || step->mode == STEP_AWAITING_EXIT) {
            move_off_sites(step);
            sites_remove_all(step->request);
        }
    }
}

void step_sites_on_hit(struct step *step, struct event *event) {
    JNIEnv *env = event->env;
    /* While it single-steps, the thread has been here already. */
    if (JNI(IsSameObject, event->thread, step->thread->thread) && !step->holds[STEP_SINGLE_STEPS]) {
        steps_on_location(step, event);
        if (step->mode != STEP_AWAITING_SITES)
            return;
    }
    if (step->misses <= MISS_LIMIT && ++step->misses > MISS_LIMIT)
        pending_work_signal();
}
