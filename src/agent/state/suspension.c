#include "agent/state/suspension.h"

#include "agent/gate/futex.h"
#include "agent/gate/gate.h"
#include "agent/state/event_switches.h"
#include "agent/state/parking.h"
#include "agent/tables/classes.h"
#include "agent/tables/objects.h"
#include "base/clock.h"

static const double SYSTEM_CODE_SECONDS = 0.1;
static const double POP_SECONDS = 20;

typedef VECTOR(jthread) thread_list;
typedef VECTOR(struct thread_state *) state_list;

/* How often the whole VM is suspended. It is also the count of every virtual thread that has no state. */
static int vm_count;
static uint32_t vm_serial;
static uint32_t last_serial;
static size_t suspended_states;
static atomic_uint errands_under_way;

static uint32_t next_serial(void) {
    return ++last_serial ? last_serial : ++last_serial;
}

static void set_count(struct thread_state *state, int count) {
    if (count && !state->suspend_count)
        state->stop_serial = next_serial();
    suspended_states += (count > 0) - (state->suspend_count > 0);
    state->suspend_count = count;
}

static jint jvmti_state(jthread thread) {
    jint bits;
    return TI(GetThreadState, thread, &bits) ? JVMTI_THREAD_STATE_TERMINATED : bits;
}

static void set_awaits_start(struct thread_state *state, bool awaits) {
    switches_set(state->is_virtual ? EVENT_VIRTUAL_THREAD_START : JVMTI_EVENT_THREAD_START, NULL, &state->awaits_start,
                 awaits);
}

struct thread_state *suspension_state(JNIEnv *env, jthread thread) {
    struct thread_state *state = threads_find(env, thread);
    if (state)
        return state;
    state = threads_add(env, thread);
    if (!(jvmti_state(thread) & (JVMTI_THREAD_STATE_ALIVE | JVMTI_THREAD_STATE_TERMINATED)))
        set_awaits_start(state, true);
    if (vm_count && state->is_virtual) {
        set_count(state, vm_count);
        state->stop_serial = vm_serial;
        state->is_held = true;
    }
    return state;
}

void suspension_tidy(JNIEnv *env, struct thread_state *state) {
    if (vm_count || state->suspend_count || state->parking || state->is_invoking || state->is_dying || state->step ||
        state->request_count || switches_any_held(state))
        return;
    set_awaits_start(state, false);
    threads_remove(env, state);
}

bool suspension_is_any(void) {
    return vm_count || suspended_states;
}

int suspension_count(JNIEnv *env, jthread thread) {
    struct thread_state *state = threads_find(env, thread);
    if (state)
        return state->suspend_count;
    return vm_count && vm_is_virtual(env, thread) && jvmti_state(thread) & JVMTI_THREAD_STATE_ALIVE ? vm_count : 0;
}

uint32_t suspension_serial(JNIEnv *env, jthread thread) {
    struct thread_state *state = threads_find(env, thread);
    if (state)
        return state->suspend_count ? state->stop_serial : 0;
    return suspension_count(env, thread) ? vm_serial : 0;
}

/* It would stop with the gate locked, and JVMTI lets a thread do to itself whatever needs a hold. */
static bool is_current(jthread thread) {
    JNIEnv *env;
    jthread current;
    return !gate_has_passage() && (*vm.java)->GetEnv(vm.java, (void **)&env, JNI_VERSION_1_8) == JNI_OK &&
           !TI(GetCurrentThread, &current) && JNI(IsSameObject, current, thread);
}

void suspension_hold(struct thread_state *state) {
    if (!state->is_held && !state->is_dying && !is_current(state->thread))
        state->is_held = !TI(SuspendThread, state->thread);
}

void suspension_hold_if_parked(JNIEnv *env, jthread thread) {
    struct thread_state *state = threads_find(env, thread);
    if (state && state->parking)
        suspension_hold(state);
}

static void let_run(struct thread_state *state) {
    if (state->is_held)
        TI(ResumeThread, state->thread);
    state->is_held = false;
    struct parking *parking = state->parking;
    state->parking = NULL;
    if (parking)
        parking_wake(parking);
}

void suspension_restore(struct thread_state *state) {
    if (!state->suspend_count)
        let_run(state);
    else if (!state->parking)
        suspension_hold(state);
}

/* The thread single-steps until parking.c finds that it has arrived. */
static void begin_errand(struct thread_state *state, enum errand errand) {
    state->errand = errand;
    switches_hold(JVMTI_EVENT_SINGLE_STEP, state);
}

static void end_errand(struct thread_state *state) {
    state->errand = ERRAND_NONE;
    suspension_restore(state);
    switches_release(JVMTI_EVENT_SINGLE_STEP, state);
}

void suspension_errand_done(void) {
    errands_under_way--;
    futex_wake(&errands_under_way);
}

static void run_errands(struct thread_state **states, size_t count, double seconds) {
    errands_under_way = count;
    for (size_t i = 0; i < count; i++)
        let_run(states[i]);
    gate_admit();
    double deadline = clock_seconds() + seconds;
    for (unsigned left; (left = errands_under_way) && (seconds = deadline - clock_seconds()) > 0;)
        futex_wait(&errands_under_way, left, seconds);
    gate_exclude();
    for (size_t i = 0; i < count; i++)
        end_errand(states[i]);
}

static bool can_leave_system_code(JNIEnv *env, jthread thread) {
    jmethodID method;
    jlocation index;
    for (jint depth = 0; !TI(GetFrameLocation, thread, depth, &method, &index); depth++) {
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
        if (state->is_held && !state->parking && !state->errand) {
            begin_errand(state, ERRAND_LEAVING_SYSTEM_CODE);
            VECTOR_PUSH(&leaving, state);
        }
    }
    if (leaving.count)
        run_errands(leaving.items, leaving.count, SYSTEM_CODE_SECONDS);
    VECTOR_FREE(&leaving);
}

enum jdwp_error suspension_pop_frame(JNIEnv *env, jthread thread) {
    struct thread_state *state = suspension_state(env, thread);
    /* It could not get to the call before it had the monitor. */
    if (jvmti_state(thread) & JVMTI_THREAD_STATE_BLOCKED_ON_MONITOR_ENTER)
        return JDWP_ERROR_OPAQUE_FRAME;
    bool was_at_event = state->parking && state->parking->is_at_event;
    suspension_hold(state);
    state->errand_frame_count = vm_frame_count(thread) - 1;
    begin_errand(state, ERRAND_POPPING_FRAME);
    jvmtiError error = TI(PopFrame, thread);
    if (error) {
        end_errand(state);
        return vm_error(error);
    }
    state->stop_serial = next_serial();
    run_errands(&state, 1, POP_SECONDS);
    if (!state->parking)
        return JDWP_ERROR_INTERNAL;
    state->parking->is_at_event = was_at_event;
    return JDWP_ERROR_NONE;
}

void suspension_suspend(JNIEnv *env, jthread thread) {
    struct thread_state *state = suspension_state(env, thread);
    /* Suspending the VM has passed over a thread that is not alive, but resuming it will not. */
    bool was_passed_over = !state->suspend_count && vm_count && !(jvmti_state(thread) & JVMTI_THREAD_STATE_ALIVE);
    set_count(state, (was_passed_over ? vm_count : state->suspend_count) + 1);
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
    suspension_tidy(env, state);
}

static void suspend_virtual_threads(thread_list *stopped) {
    thread_list exempt = {0};
    for (struct thread_state *state = threads_first(); state; state = state->next) {
        if (!state->is_virtual)
            continue;
        set_count(state, state->suspend_count + 1);
        if (state->suspend_count == 1)
            VECTOR_PUSH(stopped, state->thread);
        if (vm_count > 1)
            suspension_restore(state);
        else if (state->parking || state->is_dying)
            VECTOR_PUSH(&exempt, state->thread);
        else
            state->is_held = true;
    }
    if (vm_count == 1)
        for_all_virtual_threads(vm.ti, FUNCTION_SUSPEND_ALL_VIRTUAL_THREADS, (jint)exempt.count, exempt.items);
    VECTOR_FREE(&exempt);
}

static void suspend_platform_threads(JNIEnv *env, thread_list *stopped) {
    jint count = 0;
    VM_OWNED jthread *threads = NULL;
    TI(GetAllThreads, &count, &threads);
    for (jint i = 0; i < count; i++)
        if (!vm_is_agent_thread(env, threads[i]))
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
    if (holding.count && !TI(SuspendThreadList, (jint)holding.count, stopped->items + first, results))
        for (size_t i = 0; i < holding.count; i++)
            holding.items[i]->is_held = !results[i];
    free(results);
    /* A virtual thread that has no state is found through its carrier. */
    for (size_t i = 0; i < holding.count && vm_count == 1 && classes_any_system(); i++) {
        jthread mounted = vm_mounted_thread(holding.items[i]->thread);
        if (mounted && !threads_find(env, mounted))
            VECTOR_PUSH(stopped, mounted);
    }
    VECTOR_FREE(&holding);
}

void suspension_suspend_all(JNIEnv *env) {
    if (!vm_count++) {
        vm_serial = next_serial();
        objects_set_vm_suspended(env, true);
    }
    thread_list stopped = {0};
    if (vm.has_virtual_threads)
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
    for_all_virtual_threads(vm.ti, FUNCTION_RESUME_ALL_VIRTUAL_THREADS, (jint)staying.count, staying.items);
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
        TI(ResumeThreadList, (jint)going.count, going.items, results);
    free(results);
    VECTOR_FREE(&going);
}

static void lower_all_counts(JNIEnv *env, int by) {
    for (struct thread_state *state = threads_first(); state; state = state->next)
        set_count(state, MAX_OF(state->suspend_count - by, 0));
    bool was_suspended = vm_count;
    vm_count = MAX_OF(vm_count - by, 0);
    if (was_suspended && !vm_count) {
        objects_set_vm_suspended(env, false);
        if (vm.has_virtual_threads)
            resume_virtual_threads();
    }
    resume_platform_threads();
    for (struct thread_state *state = threads_first(), *next; state; state = next) {
        next = state->next;
        if (!state->suspend_count)
            let_run(state);
        suspension_tidy(env, state);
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
    return state ? state->awaits_start : vm_count > 0;
}

void suspension_thread_started(JNIEnv *env, jthread thread) {
    bool is_new = !threads_find(env, thread);
    struct thread_state *state = suspension_state(env, thread);
    if (is_new)
        set_count(state, vm_count);
    set_awaits_start(state, false);
    switches_apply(state);
    suspension_tidy(env, state);
}
