#include "agent/life_cycle.h"

#include "agent/agent_threads/connection.h"
#include "agent/agent_threads/housekeeper.h"
#include "agent/delivery/report.h"
#include "agent/events/filters.h"
#include "agent/gate/gate.h"
#include "agent/options.h"
#include "agent/state/death.h"
#include "agent/state/event_switches.h"
#include "agent/state/parking.h"

#include <stdio.h>
#include <unistd.h>

enum {
    EXIT_CANNOT_START = 2,
};

static atomic_bool is_started, awaits_exception;

static void refuse_to_start(struct error *error) {
    jvm_warn("ERROR: %s", error->message);
    jvm_warn("ERROR: JDWP Transport %s failed to initialize, TRANSPORT_INIT(510)", options.transport);
    fflush(NULL);
    _exit(EXIT_CANNOT_START);
}

static struct error *start_threads(JNIEnv *env, bool awaits_debugger) {
    if (!housekeeper_start(env))
        return error_new(ERROR_FAILED, "cannot start the agent's threads; raise the limit on threads or memory");
    return connection_start(env, awaits_debugger);
}

/* Sends the event that a debugger gets unasked, if one is there or worth waiting for. */
static struct error *start(struct event *event, enum jdwp_event_kind kind) {
    JNIEnv *env = event->env;
    bool awaits_debugger = options.suspend || !options.server;
    TRY(start_threads(env, awaits_debugger));
    if (!awaits_debugger)
        return NULL;
    struct error *error = connection_await_first();
    struct request automatic = {.kind = kind, .policy = options.suspend ? JDWP_SUSPEND_ALL : JDWP_SUSPEND_NONE};
    bool is_locked = !error && gate_lock(env);
    /* The first command has to wait for the gate, and so comes after the event. */
    connection_admit_commands();
    if (is_locked) {
        event_add_automatic(event, &automatic);
        event_report_locked(event);
    }
    return error;
}

void JNICALL life_cycle_on_init(jvmtiEnv *jvmti UNUSED, JNIEnv *env, jthread thread) {
    if (!jvm_find_classes(env))
        refuse_to_start(error_new(ERROR_FAILED, "cannot find the JDK's core classes; is this JVM HotSpot?"));
    frame_reader_open(env, thread);
    if (options.include_virtual_threads && jvm.has_virtual_threads)
        event_switches_hold(EVENT_VIRTUAL_THREAD_START, NULL);
    awaits_exception = options.on_throw || options.on_uncaught;
    if (awaits_exception)
        event_switches_hold(JVMTI_EVENT_EXCEPTION, NULL);
    if (awaits_exception || options.on_jcmd)
        return;
    is_started = true;
    struct error *error = start(&(struct event){.env = env, .thread = thread}, JDWP_EVENT_VM_START);
    if (error)
        refuse_to_start(error);
}

static bool is_awaited_exception(const struct event *event) {
    JNIEnv *env = event->env;
    if (options.on_uncaught && !event->catch_method)
        return true;
    struct class_info *class = options.on_throw ? classes_of(env, JNI(GetObjectClass, event->object)) : NULL;
    return class && !strcmp(class->name, options.on_throw);
}

bool life_cycle_start_at_exception(struct event *event) {
    JNIEnv *env = event->env;
    if (LIKELY(!awaits_exception) || gate_is_inside() || gate_is_exempt() || !gate_enter(env))
        return false;
    bool starts = is_awaited_exception(event) && atomic_exchange(&awaits_exception, false);
    gate_leave();
    if (!starts || !gate_lock(env))
        return false;
    event_switches_release(JVMTI_EVENT_EXCEPTION, NULL);
    gate_unlock(env);
    is_started = true;
    struct error *error = start(event, JDWP_EVENT_EXCEPTION);
    if (error)
        jvm_warn("ERROR: %s; the program runs on without a debugger", error->message);
    error_free(error);
    return true;
}

/* HotSpot looks this name up for `jcmd VM.start_java_debugging`. Returns NULL, or why it failed. */
JNIEXPORT const char *debugInit_startDebuggingViaCommand(JNIEnv *env, jthread thread, const char **transport,
                                                         const char **address, jboolean *is_first);
const char *debugInit_startDebuggingViaCommand(JNIEnv *env, jthread thread UNUSED, const char **transport,
                                               const char **address, jboolean *is_first) {
    static struct error *failure;
    if (!jvm.thread_class)
        return "Not yet initialized. Try again later.";
    if (!options.on_jcmd)
        return "Starting debugging via jcmd was not enabled via the onjcmd option of the jdwp agent.";
    *is_first = !atomic_exchange(&is_started, true);
    if (*is_first)
        failure = start_threads(env, false);
    *transport = options.transport;
    *address = connection_address();
    return failure ? failure->message : NULL;
}

void JNICALL life_cycle_on_death(jvmtiEnv *jvmti UNUSED, JNIEnv *env) {
    jthread thread = NULL;
    if (!is_started || JVMTI(GetCurrentThread, &thread) || !parking_lock(env, thread))
        return;
    death_begin(env, thread);
    housekeeper_report_unloaded(env);

    struct event event = {.env = env, .thread = thread};
    struct request automatic = {.kind = JDWP_EVENT_VM_DEATH};
    event_add_automatic(&event, &automatic);
    event_match_kind(&event, JDWP_EVENT_VM_DEATH);
    bool suspends = parking_are_events_held();
    VECTOR_EACH (match, &event.matches)
        suspends |= match->request->policy != JDWP_SUSPEND_NONE;
    /* A debugger that stops the VM at its death may still look around, and must be able to resume it. */
    if (!suspends) {
        gate_unlock(env);
        death_refuse_commands();
        gate_lock_exempt(env);
        parking_hold_events(false);
    }
    event_report_locked(&event);
    death_refuse_commands();
    housekeeper_stop();
    connection_stop();
}
