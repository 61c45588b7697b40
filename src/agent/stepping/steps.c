#include "agent/stepping/steps.h"

#include "agent/events/filters.h"
#include "agent/events/sites.h"
#include "agent/gate/gate.h"
#include "agent/gate/pending_work.h"
#include "agent/jvm/members.h"
#include "agent/options.h"
#include "agent/state/event_switches.h"
#include "agent/state/suspension.h"
#include "base/clock.h"

static void hold_only(struct step *step, const bool wanted[STEP_SWITCH_COUNT]) {
    static const jvmtiEvent events[STEP_SWITCH_COUNT] = {JVMTI_EVENT_SINGLE_STEP, JVMTI_EVENT_FRAME_POP,
                                                         JVMTI_EVENT_METHOD_EXIT, JVMTI_EVENT_METHOD_ENTRY,
                                                         JVMTI_EVENT_EXCEPTION_CATCH};
    /* On before off, or the thread would leave the interpreter only to be put back. */
    for (int i = 0; i < STEP_SWITCH_COUNT; i++)
        if (wanted[i])
            event_switches_set(events[i], step->thread, &step->holds[i], true);
    for (int i = 0; i < STEP_SWITCH_COUNT; i++)
        event_switches_set(events[i], step->thread, &step->holds[i], wanted[i]);
}

/* A pending notification keeps the thread interpreted, whether or not its event is on. */
static void call_off_frame_pop(struct step *step) {
    if (step->mode != STEP_AWAITING_POP || jvm.release < FIRST_RELEASE_THAT_CLEARS_FRAME_POPS)
        return;
    bool was_held = step->thread->is_held;
    suspension_hold(step->thread);
    TOLERATE(clear_all_frame_pops(jvm.jvmti, step->thread->thread), "the thread only stays interpreted for longer");
    if (!was_held)
        suspension_restore(step->thread);
}

void steps_set_mode(struct step *step, enum step_mode mode) {
    GATE_ASSERT_INSIDE();
    if (mode == STEP_AWAITING_SITES)
        call_off_frame_pop(step);
    bool single_steps = mode == STEP_STEPPING || mode == STEP_PASSING;
    bool follows_exceptions =
        (mode == STEP_AWAITING_SITES || mode == STEP_AWAITING_CATCH) && jvm.can.can_generate_exception_events;
    step->mode = mode;
    hold_only(step, (bool[STEP_SWITCH_COUNT]){
                        [STEP_SINGLE_STEPS] = single_steps,
                        [STEP_FRAME_POPS] = mode == STEP_AWAITING_POP,
                        [STEP_EXITS] = mode == STEP_AWAITING_EXIT,
                        [STEP_ENTRIES] = !single_steps && step->depth == JDWP_STEP_INTO,

                        [STEP_CATCHES] = follows_exceptions,
                    });
    if (mode != STEP_STEPPING)
        step->waiting_since = clock_seconds();
    if (options.fast && (mode != STEP_STEPPING || step->request->site_keys.count))
        pending_work_signal();
}

/* Picks the oldest frame above the target that is not native, since those post no event. */
static void await_from(struct step *step, int count) {
    jvmtiError error = JVMTI_ERROR_OPAQUE_FRAME;
    int depth = count - step->target_count;
    bool may_call_off = options.fast && !step->avoids_sites && step->depth != JDWP_STEP_INTO;
    jlocation index;
    if (may_call_off && jvm.release < FIRST_RELEASE_THAT_CLEARS_FRAME_POPS && jvm.can.can_generate_method_exit_events &&
        depth > 0 && !JVMTI(GetFrameLocation, step->thread->thread, depth - 1, &step->popping_method, &index) &&
        index >= 0) {
        step->popping_count = step->target_count + 1;
        steps_set_mode(step, STEP_AWAITING_EXIT);
        return;
    }
    while (jvm.can.can_generate_frame_pop_events && error == JVMTI_ERROR_OPAQUE_FRAME && depth > 0)
        error = JVMTI(NotifyFramePop, step->thread->thread, --depth);
    step->popping_count = count - depth;
    if (!error || error == JVMTI_ERROR_DUPLICATE)
        steps_set_mode(step, STEP_AWAITING_POP);
    else
        steps_set_mode(step, jvm.can.can_generate_frame_pop_events || count <= step->target_count ? STEP_STEPPING
                                                                                                  : STEP_PASSING);
}

void steps_await_target(struct step *step) {
    await_from(step, jvm_frame_count(step->thread->thread));
}

static void load_method(JNIEnv *env, struct step *step, jmethodID method) {
    jvmti_free(&step->code);
    step->origin_method = method;
    step->code = method ? members_bytecode(method) : (struct bytecode){0};
    step->lines.count = 0;
    if (method && step->size == JDWP_STEP_LINE)
        lines_load(&step->lines, env, method);
}

static bool is_return(const struct step *step, jlocation index) {
    return bytecode_length(step->code, index) && bytecode_returns(step->code, index);
}

static void set_origin(JNIEnv *env, struct step *step, int count, jmethodID method, jlocation index) {
    if (method != step->origin_method)
        load_method(env, step, method);
    step->origin_count = count;
    step->origin_index = index;
    step->origin_line = lines_find(&step->lines, index);
    step->has_left_origin = is_return(step, index);
    step->target_count = count - (step->depth == JDWP_STEP_OUT);
    step->avoids_sites = step->awaits_new_exception = false;
}

/*
 * A compiled frame that a virtual thread takes back from the heap can run on as compiled code although the thread is
 * stepping, and then reports nothing. A breakpoint in its method, even for a moment, discards that code for good.
 */
static void discard_compiled_caller(JNIEnv *env, struct step *step) {
    if (!step->thread->is_virtual || jvm.release >= FIRST_RELEASE_THAT_STEPS_IN_THAWED_FRAMES)
        return;
    jmethodID method;
    jlocation index;
    for (jint depth = 1; !JVMTI(GetFrameLocation, step->thread->thread, depth, &method, &index); depth++) {
        struct class_info *class = classes_of_method(env, method);
        if (index < 0 || !class || class->redefinitions_under_way || jvm_is_obsolete(method) ||
            !request_admits_class(env, step->request, class) || !lines_exist(method))
            continue;
        TOLERATE(sites_add(env, method, index, (struct site_use){.request = step->request, .role = SITE_STEP}),
                 "most steps do without");
        sites_remove_all(step->request);
        return;
    }
}

void steps_restart(JNIEnv *env, struct step *step) {
    GATE_ASSERT_LOCKED();
    struct thread_state *state = step->thread;
    if (!state->parking || step->depth == JDWP_STEP_OUT)
        suspension_hold(state);
    jmethodID method = NULL;
    jlocation index = -1;
    TOLERATE(JVMTI(GetFrameLocation, state->thread, 0, &method, &index), "a thread may have no frame");
    step->origin_method = NULL;
    set_origin(env, step, jvm_frame_count(state->thread), method, index);
    step->has_moved = false;
    discard_compiled_caller(env, step);
    /* With no frame there is nothing to step over or out of. */
    if (step->depth == JDWP_STEP_INTO || step->has_left_origin || (step->depth == JDWP_STEP_OVER && step->origin_count))
        steps_set_mode(step, STEP_STEPPING);
    else if (step->origin_count)
        await_from(step, step->origin_count);
    suspension_restore(state);
}

/* The method's id now stands for the new code. A frame in code that has changed gets another, and so has no lines. */
void steps_after_redefinition(JNIEnv *env, const struct class_info *class) {
    GATE_ASSERT_LOCKED();
    VECTOR_EACH (request, requests_of_kind(JDWP_EVENT_SINGLE_STEP)) {
        struct step *step = (*request)->step;
        if (classes_of_method(env, step->origin_method) != class)
            continue;
        size_t size = step->code.size;
        load_method(env, step, step->origin_method);
        if (step->code.size == size)
            step->origin_line = lines_find(&step->lines, step->origin_index);
    }
}

enum jdwp_error steps_begin(JNIEnv *env, struct request *request) {
    GATE_ASSERT_LOCKED();
    jint state;
    CHECK_JVMTI(GetThreadState, request->thread->thread, &state);
    if (!(state & JVMTI_THREAD_STATE_ALIVE))
        return JDWP_ERROR_INVALID_THREAD;
    if (request->thread->step)
        return JDWP_ERROR_DUPLICATE;
    const struct filter *filter = request_filter(request, JDWP_MODIFIER_STEP);
    struct step *step = memory_allocate(1, sizeof *step);
    *step = (struct step){.request = request, .thread = request->thread, .size = filter->size, .depth = filter->depth};
    request->step = request->thread->step = step;
    steps_restart(env, step);
    return JDWP_ERROR_NONE;
}

void steps_end(struct request *request) {
    GATE_ASSERT_LOCKED();
    struct step *step = request->step;
    if (!step)
        return;
    call_off_frame_pop(step);
    hold_only(step, (bool[STEP_SWITCH_COUNT]){0});
    request->step = step->thread->step = NULL;
    jvmti_free(&step->code);
    VECTOR_FREE(&step->lines);
    free(step);
}

static bool may_step_into(JNIEnv *env, const struct step *step, jmethodID method) {
    return step->depth == JDWP_STEP_INTO && request_admits_class(env, step->request, classes_of_method(env, method)) &&
           (step->size == JDWP_STEP_MIN || lines_exist(method));
}

static bool ends_in_origin(JNIEnv *env, struct step *step, jmethodID method, jlocation index) {
    if (step->size == JDWP_STEP_MIN || step->origin_line == NO_LINE)
        return true;
    /* A new frame at the same height, or the same frame under a new id after a hot swap. */
    if (method != step->origin_method) {
        if (!index)
            return true;
        load_method(env, step, method);
    }
    step->has_left_origin = is_return(step, index);
    return lines_find(&step->lines, index) != step->origin_line;
}

static bool ends_at(JNIEnv *env, struct step *step, int count, jmethodID method, jlocation index) {
    if (count <= step->origin_count)
        return count < step->origin_count || step->has_left_origin || ends_in_origin(env, step, method, index);
    if ((step->depth == JDWP_STEP_INTO && step->size == JDWP_STEP_MIN) || may_step_into(env, step, method))
        return true;
    await_from(step, count);
    const struct class_info *callee = step->mode == STEP_PASSING ? classes_of_method(env, method) : NULL;
    step->awaits_new_exception = callee && JNI(IsAssignableFrom, callee->type, jvm.throwable_class);
    return false;
}

static bool starts_handler(jmethodID method, jlocation index) {
    JVMTI_OWNED struct bytecode code = members_bytecode(method);
    uint8_t *ways_in = bytecode_ways_in(code);
    bool starts = index > 0 && (size_t)index < code.size && !ways_in[index];
    free(ways_in);
    return starts;
}

void steps_on_location(struct step *step, struct event *event) {
    JNIEnv *env = event->env;
    int count = jvm_frame_count(NULL);
    /* A callback that was on its way when the step began. */
    if (!step->has_moved && count == step->origin_count && event->method == step->origin_method &&
        event->index == step->origin_index)
        return;
    step->has_moved = true;
    if (step->mode != STEP_STEPPING) {
        if (count > step->target_count && (event->index || !may_step_into(env, step, event->method)))
            return;
        steps_set_mode(step, STEP_STEPPING);
        /* A catch or entry event turns stepping on only after the first instruction, and standby does likewise. */
        if (count > step->target_count || (!step->awaits_new_exception && starts_handler(event->method, event->index)))
            return;
    }
    if (ends_at(env, step, count, event->method, event->index)) {
        set_origin(env, step, count, event->method, event->index);
        event_match(event, step->request);
    }
}

void steps_on_method_entry(JNIEnv *env, struct step *step, jmethodID method) {
    if (step->holds[STEP_ENTRIES] && may_step_into(env, step, method))
        steps_set_mode(step, STEP_STEPPING);
}

void steps_on_frame_end(struct step *step, jmethodID method, bool by_exception) {
    if (step->mode != STEP_AWAITING_POP && (step->mode != STEP_AWAITING_EXIT || method != step->popping_method))
        return;
    /* The VM keeps notifications that we no longer want, so the height decides. */
    int count = jvm_frame_count(NULL);
    if (count > step->popping_count)
        return;
    step->has_left_origin |= count <= step->origin_count;
    /* A native frame above the target may swallow the exception, which posts nothing. */
    steps_set_mode(step, by_exception && count <= step->target_count + 1 ? STEP_AWAITING_CATCH : STEP_STEPPING);
}

void steps_on_catch(struct step *step) {
    if (step->holds[STEP_CATCHES] && jvm_frame_count(NULL) <= step->target_count)
        steps_set_mode(step, STEP_STEPPING);
}

struct step *steps_of_event(const struct event *event) {
    struct thread_state *state =
        requests_of_kind(JDWP_EVENT_SINGLE_STEP)->count ? threads_find(event->env, event->thread) : NULL;
    return state ? state->step : NULL;
}
