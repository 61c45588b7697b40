/*
 * The VM tells of one instruction in up to four callbacks: method entry, single step, breakpoint, then field or method
 * exit. The first of them to run speaks for those that follow, and leaves a mark so that they stay quiet.
 */
#include "agent/callbacks/location_callbacks.h"

#include "agent/delivery/report.h"
#include "agent/events/filters.h"
#include "agent/events/sites.h"
#include "agent/fast/standby.h"
#include "agent/fast/step_sites.h"
#include "agent/fast/watch_sites.h"
#include "agent/gate/gate.h"
#include "agent/jvm/members.h"
#include "agent/state/early_returns.h"
#include "agent/state/parking.h"

enum {
    SITE_EXCEPTION = SITE_CREATES_EXCEPTION | SITE_UNCAUGHT_EXCEPTION,
    /* What the instruction does, as against its being reached. */
    SITE_EFFECTS = SITE_EXIT | SITE_WATCH | SITE_EXCEPTION,
};

struct place {
    jmethodID method;
    jlocation index;
};

/* No Java code runs between those callbacks, so a virtual thread stays on its carrier. */
static _Thread_local struct {
    jmethodID entered;
    uint64_t reached_site;
    struct place effect;
    unsigned effect_generation;
    jlocation jump; /* With its site's serial: the last site reached, if it may jump back. */
    uint64_t jump_site;
} marks;

static bool take_entry_mark(const struct event *event) {
    bool is_marked = marks.entered == event->method;
    marks.entered = NULL;
    return is_marked;
}

/* Each place where a jump back can lead has a site, so the mark lasts for one instruction. */
static bool take_jump_mark(const struct site *site) {
    const struct site *jump = marks.jump_site ? sites_find(site->method, marks.jump) : NULL;
    bool has_jumped = jump && jump->serial == marks.jump_site;
    marks.jump = site->index;
    marks.jump_site = site->roles & SITE_JUMPS_BACK ? site->serial : 0;
    return has_jumped;
}

static void match_site(struct event *event, struct site *site, bool is_entry_done) {
    bool has_jumped = take_jump_mark(site);
    if (site->roles & SITE_ENTRY && !is_entry_done)
        event_match_kind(event, JDWP_EVENT_METHOD_ENTRY);
    VECTOR_EACH (use, &site->uses)
        if (use->role == SITE_BREAKPOINT && !(has_jumped && use->request->is_once_per_call))
            event_match(event, use->request);
}

/* Reports for the breakpoint callback too, even for a site that is planted while the thread waits here. */
static void finish_ahead_of_breakpoint(struct event *event, bool is_entry_done) {
    struct site *site = sites_find(event->method, event->index);
    if (site)
        match_site(event, site, is_entry_done);
    if (!event_report(event))
        return;
    site = sites_find(event->method, event->index);
    marks.reached_site = site ? site->serial : 0;
    gate_leave();
}

static void JNICALL on_method_entry(jvmtiEnv *jvmti UNUSED, JNIEnv *env, jthread thread, jmethodID method) {
    struct event event = {.env = env, .thread = thread, .method = method};
    if (!event_begin(&event, false))
        return;
    struct step *step = steps_of_event(&event);
    if (step)
        steps_on_method_entry(env, step, method);
    if (requests_of_kind(JDWP_EVENT_METHOD_ENTRY)->count && jvm_is_native(method))
        event.index = -1;
    event_match_kind(&event, JDWP_EVENT_METHOD_ENTRY);
    if (!step || !step->holds[STEP_SINGLE_STEPS] || event.index) {
        finish_ahead_of_breakpoint(&event, true);
        return;
    }
    /* Only the VM knows whether a single step follows: it hides those of class loading. */
    const struct site *site = sites_find(method, 0);
    if (step->depth == JDWP_STEP_INTO || (site && site->roles & SITE_BREAKPOINT))
        event_defer(&event);
    else if (!event_report(&event))
        return;
    marks.entered = method;
    gate_leave();
}

static void JNICALL on_single_step(jvmtiEnv *jvmti UNUSED, JNIEnv *env, jthread thread, jmethodID method,
                                   jlocation index) {
    struct event event = {.env = env, .thread = thread, .method = method, .index = index};
    bool is_entry_done = take_entry_mark(&event);
    marks.reached_site = 0;
    if (!event_begin(&event, true))
        return;
    struct step *step = steps_of_event(&event);
    if (step)
        steps_on_location(step, &event);
    finish_ahead_of_breakpoint(&event, is_entry_done);
}

static bool match_exit(struct site *site, struct event *event) {
    struct top_frame frame = frame_reader_top(event->env, event->method);
    if (!frame.operands)
        return false;
    VECTOR_EACH (use, &site->uses)
        if (use->role == SITE_EXIT)
            event->letter = use->result_letter;
    if (event->letter != 'V')
        event->value = frame_reader_operand(event->env, frame, 0, event->letter);
    event_match_kind(event, JDWP_EVENT_METHOD_EXIT);
    return true;
}

/* The plain event for this very instruction is still to come. Leaves the gate. */
static void leave_to_plain_event(const struct event *event) {
    JNIEnv *env = event->env;
    gate_leave();
    if (!parking_lock(env, event->thread))
        return;
    struct site *site = sites_find(event->method, event->index);
    for (size_t i = 0; site && i < site->uses.count; i++)
        if (site->uses.items[i].role & (SITE_EXIT | SITE_WATCH))
            (frame_reader_is_trusted() ? plan_fall_back_briefly : plan_abandon)(env, site->uses.items[i].request->plan);
    gate_unlock(env);
}

/* Leaves the gate. */
static void finish_effect(struct site *site, struct event event) {
    enum watch_outcome outcome = WATCH_OTHER_FIELD;
    if (early_returns_is_pending(event.env, event.thread)) {
        gate_leave();
        return;
    }
    if (site->roles & SITE_EXCEPTION)
        standby_match_exception(site, &event);
    else if (site->roles & SITE_EXIT)
        outcome = match_exit(site, &event) ? WATCH_MATCHED : WATCH_NEEDS_PLAIN_EVENT;
    else
        outcome = watch_sites_on_hit(site, &event);
    if (outcome == WATCH_NEEDS_PLAIN_EVENT) {
        leave_to_plain_event(&event);
    } else if (event_report(&event)) {
        if (outcome == WATCH_MATCHED)
            marks.effect = (struct place){event.method, event.index};
        marks.effect_generation = requests_generation();
        gate_leave();
    }
}

/* A thread that was on its way here during a redefinition is in old code, whose id has gone to the new. */
static struct site *find_own_site(jmethodID method, jlocation index) {
    struct site *site = sites_find(method, index);
    jmethodID running;
    if (site && UNLIKELY(site->class->has_been_redefined) && !JVMTI(GetFrameLocation, NULL, 0, &running, &index) &&
        running != method)
        return NULL;
    return site;
}

static void JNICALL on_breakpoint(jvmtiEnv *jvmti UNUSED, JNIEnv *env, jthread thread, jmethodID method,
                                  jlocation index) {
    struct event event = {.env = env, .thread = thread, .method = method, .index = index, .is_at_breakpoint = true};
    bool is_entry_done = take_entry_mark(&event);
    uint64_t reached_site = marks.reached_site;
    marks.reached_site = 0;
    marks.effect.method = NULL;
    if (!event_begin(&event, false))
        return;
    struct site *site = find_own_site(method, index);
    event.class = site ? site->class : NULL;
    if (site && site->serial != reached_site) {
        match_site(&event, site, is_entry_done);
        for (size_t i = 0; site->roles & SITE_STEP && i < site->uses.count; i++)
            if (site->uses.items[i].role == SITE_STEP)
                step_sites_on_hit(site->uses.items[i].request->step, &event);
    }
    /* With nothing of its own, it leaves a deferred entry for the step that follows. */
    if (!event_apply_conditions(&event) || ((event.matches.count || event.expired.count) && !event_report(&event)))
        return;
    site = sites_find(method, index);
    if (site && site->roles & SITE_EFFECTS && find_own_site(method, index))
        finish_effect(site, event);
    else
        gate_leave();
}

/* A mark is stale if the plain event was off when it was made. Then requests have changed since, and the site is gone,
 * or its callback would have made a new mark. */
static bool take_effect_mark(const struct event *event) {
    bool is_marked = marks.effect.method == event->method && marks.effect.index == event->index;
    marks.effect.method = NULL;
    return is_marked && (marks.effect_generation == requests_generation() || sites_find(event->method, event->index));
}

static void JNICALL on_method_exit(jvmtiEnv *jvmti UNUSED, JNIEnv *env, jthread thread, jmethodID method,
                                   jboolean by_exception, jvalue value) {
    struct event event = {.env = env, .thread = thread, .method = method, .value = value, .ends_frame = true};
    if (!event_begin(&event, false))
        return;
    struct thread_state *state = threads_find(env, thread);
    if (state)
        early_returns_set(state, false);
    if (state && state->step && state->step->mode == STEP_AWAITING_EXIT)
        steps_on_frame_end(state->step, method, by_exception);
    jmethodID top;
    if (!by_exception && requests_of_kind(JDWP_EVENT_METHOD_EXIT)->count &&
        !JVMTI(GetFrameLocation, NULL, 0, &top, &event.index) && !take_effect_mark(&event))
        event_match_kind(&event, JDWP_EVENT_METHOD_EXIT);
    if (event.matches.count)
        event.letter = members_result_letter(method);
    event_finish(&event);
}

static void report_field(struct event *event, enum jdwp_event_kind kind) {
    if (!event_begin(event, false))
        return;
    if (!take_effect_mark(event))
        event_match_kind(event, kind);
    event_finish(event);
}

static void JNICALL on_field_access(jvmtiEnv *jvmti UNUSED, JNIEnv *env, jthread thread, jmethodID method,
                                    jlocation index, jclass owner, jobject object, jfieldID field) {
    struct event event = {env, thread, method, index, .object = object, .field_owner = owner, .field = field};
    report_field(&event, JDWP_EVENT_FIELD_ACCESS);
}

static void JNICALL on_field_modification(jvmtiEnv *jvmti UNUSED, JNIEnv *env, jthread thread, jmethodID method,
                                          jlocation index, jclass owner, jobject object, jfieldID field, char letter,
                                          jvalue value) {
    struct event event = {
        env,           thread, method, index, .object = object, .field_owner = owner, .field = field, .letter = letter,
        .value = value};
    report_field(&event, JDWP_EVENT_FIELD_MODIFICATION);
}

void location_callbacks_add(jvmtiEventCallbacks *callbacks) {
    callbacks->MethodEntry = on_method_entry;
    callbacks->SingleStep = on_single_step;
    callbacks->Breakpoint = on_breakpoint;
    callbacks->MethodExit = on_method_exit;
    callbacks->FieldAccess = on_field_access;
    callbacks->FieldModification = on_field_modification;
}
