#include "agent/state/suspension.h"

#include "agent/gate/futex.h"
#include "agent/gate/gate.h"
#include "agent/state/event_switches.h"
#include "agent/state/invocation.h"
#include "agent/tables/classes.h"
#include "agent/tables/objects.h"
#include "base/clock.h"

static const double SYSTEM_CODE_SECONDS = 0.1;
static const double POP_SECONDS = 20;

typedef VECTOR(jthread) thread_list;
typedef VECTOR(struct thread_state *) state_list;

/* How often the whole VM is suspended. It is also the count of every virtual thread that has no state. */
static int suspend_all_count;
static uint32_t suspend_all_serial;
static uint32_t last_serial;
static size_t suspended_states;
static atomic_uint brief_runs_under_way;

static uint32_t next_serial(void) {
    return ++last_serial ? last_serial : ++last_serial;
}

static void set_count(struct thread_state *state, int count) {
    GATE_ASSERT_LOCKED();
    if (count && !state->suspend_count)
        state->stop_serial = next_serial();
    if (count != state->suspend_count)
        LOG("thread %x: suspend count %d -> %d", state->hash, state->suspend_count, count);
    suspended_states += (count > 0) - (state->suspend_count > 0);
    state->suspend_count = count;
}

static jint jvmti_state(jthread thread) {
    jint bits;
    return JVMTI(GetThreadState, thread, &bits) ? JVMTI_THREAD_STATE_TERMINATED : bits;
}

static void set_awaits_start(struct thread_state *state, bool awaits) {
    event_switches_set(state->is_virtual ? EVENT_VIRTUAL_THREAD_START : JVMTI_EVENT_THREAD_START, NULL,
                       &state->awaits_start, awaits);
}

struct thread_state *suspension_state(JNIEnv *env, jthread thread) {
    GATE_ASSERT_LOCKED();
    struct thread_state *state = threads_find(env, thread);
    if (state)
        return state;
    state = threads_add(env, thread);
    if (!(jvmti_state(thread) & (JVMTI_THREAD_STATE_ALIVE | JVMTI_THREAD_STATE_TERMINATED)))
        set_awaits_start(state, true);
    if (suspend_all_count && state->is_virtual) {
        set_count(state, suspend_all_count);
        state->stop_serial = suspend_all_serial;
        state->is_held = true;
    }
    return state;
}

void suspension_drop_if_unused(JNIEnv *env, struct thread_state *state) {
    GATE_ASSERT_LOCKED();
    if (suspend_all_count || state->suspend_count || state->parking || state->is_invoking || state->is_dying ||
        state->step || state->request_count || event_switches_any_held(state))
        return;
    set_awaits_start(state, false);
    threads_remove(env, state);
}

bool suspension_is_any(void) {
    return suspend_all_count || suspended_states;
}

int suspension_count(JNIEnv *env, jthread thread) {
    GATE_ASSERT_INSIDE();
    struct thread_state *state = threads_find(env, thread);
    if (state)
        return state->suspend_count;
    return suspend_all_count && jvm_is_virtual(env, thread) && jvmti_state(thread) & JVMTI_THREAD_STATE_ALIVE
               ? suspend_all_count
               : 0;
}

uint32_t suspension_serial(JNIEnv *env, jthread thread) {
    GATE_ASSERT_INSIDE();
    struct thread_state *state = threads_find(env, thread);
    if (state)
        return state->suspend_count ? state->stop_serial : 0;
    return suspension_count(env, thread) ? suspend_all_serial : 0;
}

/* It would stop with the gate locked, and JVMTI lets a thread do to itself whatever needs a hold. */
static bool is_current(jthread thread) {
    JNIEnv *env;
    jthread current;
    return !gate_is_exempt() && (*jvm.java)->GetEnv(jvm.java, (void **)&env, JNI_VERSION_1_8) == JNI_OK &&
           !JVMTI(GetCurrentThread, &current) && JNI(IsSameObject, current, thread);
}

void suspension_hold(struct thread_state *state) {
    GATE_ASSERT_LOCKED();
    if (!state->is_held && !state->is_dying && !is_current(state->thread))
        state->is_held = !JVMTI(SuspendThread, state->thread);
}

void suspension_hold_if_parked(JNIEnv *env, jthread thread) {
    struct thread_state *state = threads_find(env, thread);
    if (state && state->parking)
        suspension_hold(state);
}

static void let_run(struct thread_state *state) {
    if (state->is_held)
        TOLERATE(JVMTI(ResumeThread, state->thread), "the thread has ended, or another agent has resumed it");
    state->is_held = false;
    struct parking *parking = state->parking;
    state->parking = NULL;
    if (parking)
        sem_post(&parking->wake);
}

void suspension_restore(struct thread_state *state) {
    GATE_ASSERT_LOCKED();
    if (!state->suspend_count)
        let_run(state);
    else if (!state->parking)
        suspension_hold(state);
}

/* The thread single-steps until parking.c finds that it has arrived. */
static void begin_brief_run(struct thread_state *state, enum brief_run brief_run) {
    state->brief_run = brief_run;
    LOG("thread %x runs to %s", state->hash,
        brief_run == BRIEF_RUN_POPPING_FRAME ? "pop a frame" : "leave system code");
    event_switches_hold(JVMTI_EVENT_SINGLE_STEP, state);
}

static void end_brief_run(struct thread_state *state) {
    state->brief_run = BRIEF_RUN_NONE;
    suspension_restore(state);
    event_switches_release(JVMTI_EVENT_SINGLE_STEP, state);
}

static void run_briefly(struct thread_state **states, size_t count, double seconds) {
    brief_runs_under_way = count;
    for (size_t i = 0; i < count; i++)
        let_run(states[i]);
    gate_admit();
    double deadline = clock_seconds() + seconds;
    for (unsigned left; (left = brief_runs_under_way) && (seconds = deadline - clock_seconds()) > 0;)
        futex_wait(&brief_runs_under_way, left, seconds);
    gate_exclude();
    for (size_t i = 0; i < count; i++)
        end_brief_run(states[i]);
}

static bool can_leave_system_code(JNIEnv *env, jthread thread) {
    jmethodID method;
    jlocation index;
    for (jint depth = 0; !JVMTI(GetFrameLocation, thread, depth, &method, &index); depth++) {
        if (!classes_is_system_method(env, method))
            return depth > 0;
    }
    return false;
}

/* Takes threads that were running until just now. */
static void leave_system_code(JNIEnv *env, const jthread *threads, size_t count) {
    state_list leaving = {0};
    for (size_t i = 0; i < count && classes_any_system(); i++) {
        if (!threads[i] || !can_leave_system_code(env, threads[i]))
            continue;
        struct thread_state *state = suspension_state(env, threads[i]);
        if (state->is_held && !state->parking && !state->brief_run) {
            begin_brief_run(state, BRIEF_RUN_LEAVING_SYSTEM_CODE);
            VECTOR_PUSH(&leaving, state);
        }
    }
    if (leaving.count)
        run_briefly(leaving.items, leaving.count, SYSTEM_CODE_SECONDS);
    VECTOR_FREE(&leaving);
}

enum jdwp_error suspension_pop_frame(JNIEnv *env, jthread thread) {
    GATE_ASSERT_LOCKED();
    struct thread_state *state = suspension_state(env, thread);
    /* It could not get to the call before it had the monitor. */
    if (jvmti_state(thread) & JVMTI_THREAD_STATE_BLOCKED_ON_MONITOR_ENTER)
        return JDWP_ERROR_OPAQUE_FRAME;
    bool was_at_event = state->parking && state->parking->is_at_event;
    suspension_hold(state);
    state->brief_run_frame_count = jvm_frame_count(thread) - 1;
    begin_brief_run(state, BRIEF_RUN_POPPING_FRAME);
    jvmtiError error = JVMTI(PopFrame, thread);
    if (error) {
        end_brief_run(state);
        return jvm_to_jdwp_error(error);
    }
    state->stop_serial = next_serial();
    run_briefly(&state, 1, POP_SECONDS);
    if (!state->parking)
        return JDWP_ERROR_INTERNAL;
    state->parking->is_at_event = was_at_event;
    return JDWP_ERROR_NONE;
}

void suspension_suspend(JNIEnv *env, jthread thread) {
    struct thread_state *state = suspension_state(env, thread);
    /* Suspending the VM has passed over a thread that is not alive, but resuming it will not. */
    bool was_passed_over =
        !state->suspend_count && suspend_all_count && !(jvmti_state(thread) & JVMTI_THREAD_STATE_ALIVE);
    set_count(state, (was_passed_over ? suspend_all_count : state->suspend_count) + 1);
    suspension_restore(state);
    if (state->suspend_count == 1 && !state->parking)
        leave_system_code(env, &thread, 1);
}

void suspension_resume(JNIEnv *env, jthread thread) {
    if (!suspension_count(env, thread))
        return;
    struct thread_state *state = suspension_state(env, thread);
    set_count(state, state->suspend_count - 1);
    suspension_restore(state);
    suspension_drop_if_unused(env, state);
}

static void suspend_virtual_threads(thread_list *stopped) {
    thread_list exempt = {0};
    for (struct thread_state *state = threads_first(); state; state = state->next) {
        if (!state->is_virtual)
            continue;
        set_count(state, state->suspend_count + 1);
        if (state->suspend_count == 1)
            VECTOR_PUSH(stopped, state->thread);
        if (suspend_all_count > 1)
            suspension_restore(state);
        else if (state->parking || state->is_dying)
            VECTOR_PUSH(&exempt, state->thread);
        else
            state->is_held = true;
    }
    if (suspend_all_count == 1)
        jvm_warn_if_failed(
            for_all_virtual_threads(jvm.jvmti, FUNCTION_SUSPEND_ALL_VIRTUAL_THREADS, (jint)exempt.count, exempt.items),
            "virtual threads could not be suspended");
    VECTOR_FREE(&exempt);
}

static void suspend_platform_threads(JNIEnv *env, thread_list *stopped) {
    jint count = 0;
    JVMTI_OWNED jthread *threads = NULL;
    jvm_warn_if_failed(JVMTI(GetAllThreads, &count, &threads), "not all threads could be suspended");
    for (jint i = 0; i < count; i++)
        if (!jvm_is_agent_thread(env, threads[i]))
            suspension_state(env, threads[i]);

    size_t first = stopped->count;
    state_list holding = {0};
    for (struct thread_state *state = threads_first(); state; state = state->next) {
        if (state->is_virtual)
            continue;
        set_count(state, state->suspend_count + 1);
        if (!state->is_held && !state->parking && !state->is_dying) {
            VECTOR_PUSH(stopped, state->thread);
            VECTOR_PUSH(&holding, state);
        }
    }
    jvmtiError *results = memory_allocate(holding.count, sizeof *results);
    if (holding.count && !JVMTI(SuspendThreadList, (jint)holding.count, stopped->items + first, results))
        for (size_t i = 0; i < holding.count; i++)
            holding.items[i]->is_held = !results[i];
    free(results);
    /* A virtual thread that has no state is found through its carrier. */
    for (size_t i = 0; i < holding.count && suspend_all_count == 1 && classes_any_system(); i++) {
        jthread mounted = jvm_mounted_thread(holding.items[i]->thread);
        if (mounted && !threads_find(env, mounted))
            VECTOR_PUSH(stopped, mounted);
    }
    VECTOR_FREE(&holding);
}

void suspension_suspend_all(JNIEnv *env) {
    GATE_ASSERT_LOCKED();
    LOG("all threads: suspend count %d -> %d", suspend_all_count, suspend_all_count + 1);
    if (!suspend_all_count++) {
        suspend_all_serial = next_serial();
        objects_set_all_suspended(env, true);
    }
    thread_list stopped = {0};
    if (jvm.has_virtual_threads)
        suspend_virtual_threads(&stopped);
    suspend_platform_threads(env, &stopped);
    leave_system_code(env, stopped.items, stopped.count);
    VECTOR_FREE(&stopped);
}

static void resume_virtual_threads(void) {
    thread_list staying = {0};
    for (struct thread_state *state = threads_first(); state; state = state->next) {
        if (state->is_virtual && state->is_held && state->suspend_count)
            VECTOR_PUSH(&staying, state->thread);
        else if (state->is_virtual)
            state->is_held = false;
    }
    jvm_warn_if_failed(
        for_all_virtual_threads(jvm.jvmti, FUNCTION_RESUME_ALL_VIRTUAL_THREADS, (jint)staying.count, staying.items),
        "virtual threads could not be resumed");
    VECTOR_FREE(&staying);
}

static void resume_platform_threads(void) {
    thread_list going = {0};
    for (struct thread_state *state = threads_first(); state; state = state->next) {
        if (!state->is_virtual && state->is_held && !state->suspend_count) {
            VECTOR_PUSH(&going, state->thread);
            state->is_held = false;
        }
    }
    jvmtiError *results = memory_allocate(going.count, sizeof *results);
    if (going.count)
        jvm_warn_if_failed(JVMTI(ResumeThreadList, (jint)going.count, going.items, results),
                           "threads could not be resumed");
    free(results);
    VECTOR_FREE(&going);
}

static void lower_all_counts(JNIEnv *env, int by) {
    GATE_ASSERT_LOCKED();
    for (struct thread_state *state = threads_first(); state; state = state->next)
        set_count(state, MAX_OF(state->suspend_count - by, 0));
    bool was_suspended = suspend_all_count;
    if (was_suspended)
        LOG("all threads: suspend count %d -> %d", suspend_all_count, MAX_OF(suspend_all_count - by, 0));
    suspend_all_count = MAX_OF(suspend_all_count - by, 0);
    if (was_suspended && !suspend_all_count) {
        objects_set_all_suspended(env, false);
        if (jvm.has_virtual_threads)
            resume_virtual_threads();
    }
    resume_platform_threads();
    for (struct thread_state *state = threads_first(), *next; state; state = next) {
        next = state->next;
        if (!state->suspend_count)
            let_run(state);
        suspension_drop_if_unused(env, state);
    }
}

void suspension_resume_all(JNIEnv *env) {
    lower_all_counts(env, 1);
}

void suspension_release_all(JNIEnv *env) {
    lower_all_counts(env, INT_MAX);
}

bool suspension_concerns_start(JNIEnv *env, jthread thread) {
    struct thread_state *state = threads_find(env, thread);
    return state ? state->awaits_start : suspend_all_count > 0;
}

void suspension_thread_started(JNIEnv *env, jthread thread) {
    bool is_new = !threads_find(env, thread);
    struct thread_state *state = suspension_state(env, thread);
    if (is_new)
        set_count(state, suspend_all_count);
    set_awaits_start(state, false);
    event_switches_apply(state);
    suspension_drop_if_unused(env, state);
}

static void park(JNIEnv *env, struct thread_state *state, struct parking *parking) {
    parking->env = env;
    sem_init(&parking->wake, 0, 0);
    state->parking = parking;
    LOG("thread %x parks", state->hash);
}

void suspension_park(JNIEnv *env, jthread thread, struct parking *parking) {
    park(env, suspension_state(env, thread), parking);
}

void suspension_park_after_brief_run(JNIEnv *env, struct thread_state *state, struct parking *parking) {
    GATE_ASSERT_INSIDE();
    park(env, state, parking);
    brief_runs_under_way--;
    futex_wake(&brief_runs_under_way);
}

void suspension_stop_at_event(JNIEnv *env, jthread thread, bool stops_all, struct parking *parking) {
    parking->is_at_event = true;
    suspension_park(env, thread, parking);
    if (stops_all)
        suspension_suspend_all(env);
    else
        suspension_suspend(env, thread);
}

enum jdwp_error suspension_begin_invocation(JNIEnv *env, jthread thread, struct invocation *invocation) {
    GATE_ASSERT_LOCKED();
    struct thread_state *state = threads_find(env, thread);
    if (state && state->is_invoking)
        return JDWP_ERROR_ALREADY_INVOKING;
    if (!state || !state->parking || !state->parking->is_at_event || state->returns_early)
        return JDWP_ERROR_INVALID_THREAD;
    state->is_invoking = true;
    LOG("thread %x invokes for command %u", state->hash, invocation->packet_id);
    state->parking->invocation = invocation;
    if (invocation_is_single_threaded(invocation))
        suspension_resume(env, thread);
    else
        suspension_resume_all(env);
    return JDWP_ERROR_NONE;
}

void suspension_end_invocation(JNIEnv *env, jthread thread) {
    suspension_state(env, thread)->is_invoking = false;
}

void suspension_mark_dying(JNIEnv *env, jthread thread) {
    suspension_state(env, thread)->is_dying = true;
}
