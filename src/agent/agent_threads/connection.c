#include "agent/agent_threads/connection.h"

#include "agent/commands/dispatch.h"
#include "agent/events/sites.h"
#include "agent/gate/futex.h"
#include "agent/gate/gate.h"
#include "agent/options.h"
#include "agent/state/death.h"
#include "agent/state/early_returns.h"
#include "agent/state/event_switches.h"
#include "agent/state/parking.h"
#include "agent/state/suspension.h"
#include "agent/stepping/lines.h"
#include "agent/tables/objects.h"
#include "agent/tables/views.h"
#include "agent/transport/announcement.h"
#include "agent/transport/transport.h"
#include "agent/wire/outbox.h"
#include "agent/wire/session.h"

#include <pthread.h>
#include <sys/eventfd.h>

static const double STOP_SECONDS = 0.1;

static const struct transport *transport;
static struct jdwp_link *attached;
static char *first_address;
static int interrupt = -1;

static atomic_uint is_first_awaited, are_commands_barred, is_listening;
static struct error *first_error;

const char *connection_address(void) {
    return first_address ? first_address : options.address;
}

static void begin_session(JNIEnv *env, struct jdwp_link *link) {
    gate_lock_exempt(env);
    session_begin(link);
    if (!death_has_begun()) {
        event_switches_hold(JVMTI_EVENT_CLASS_PREPARE, NULL);
        event_switches_hold(JVMTI_EVENT_THREAD_START, NULL);
        classes_index_loaded(env);
    }
    gate_unlock(env);
}

static void end_session(JNIEnv *env, struct jdwp_link *link) {
    /* First, since a thread may be stuck sending inside the gate. */
    link->shut_down(link);
    death_begin_command(NULL);
    gate_lock_exempt(env);
    session_end();
    parking_hold_events(false);
    if (!death_refuses_commands()) {
        requests_clear_all(env);
        sites_switch_off();
        views_forget_class(NULL);
        for (struct thread_state *state = threads_first(); state; state = state->next)
            early_returns_set(state, false);
        event_switches_release(JVMTI_EVENT_CLASS_PREPARE, NULL);
        event_switches_release(JVMTI_EVENT_THREAD_START, NULL);
        lines_set_default_stratum("");
        suspension_release_all(env);
        objects_release_all(env);
    }
    gate_unlock(env);
    death_end_command(NULL);
}

static enum jdwp_error refuse(void *context UNUSED, struct jdwp_call *call UNUSED) {
    return JDWP_ERROR_VM_DEAD;
}

static void *answer_after_death(void *link) {
    jdwp_serve(link, &(struct jdwp_backend){.execute = refuse});
    return NULL;
}

/* An exiting JVM waits 300 ms for its threads that are in native code, so one that is not its own takes over. */
static void hand_over(struct jdwp_link *link) {
    eventfd_t ignored;
    TOLERATE(eventfd_read(interrupt, &ignored), "it is empty already");
    pthread_t thread;
    if (!pthread_create(&thread, NULL, answer_after_death, link))
        pthread_detach(thread);
}

/* Returns whether the VM lives on. */
static bool serve(JNIEnv *env, struct jdwp_link *link) {
    LOG("a debugger has connected");
    link = outbox_open(link);
    begin_session(env, link);
    futex_set(&is_first_awaited, false);
    futex_wait_while(&are_commands_barred, true);
    gate_lock_exempt(env);
    gate_unlock(env);
    struct jdwp_backend backend = {env, dispatch_command, death_begin_command, death_end_command};
    enum jdwp_receipt receipt = jdwp_serve(link, &backend);
    LOG("the connection has ended: %s", receipt == JDWP_INTERRUPTED ? "the VM is dead"
                                        : receipt == JDWP_MALFORMED ? "a malformed packet"
                                                                    : "it was closed");
    if (receipt == JDWP_INTERRUPTED) {
        hand_over(link);
        return false;
    }
    if (receipt == JDWP_MALFORMED)
        jvm_warn("ERROR: transport error 202: the debugger sent a malformed packet, or one over %d bytes, and was "
                 "disconnected",
                 JDWP_COMMAND_LIMIT);
    end_session(env, link);
    return !death_has_begun();
}

static struct error *start_listening(JNIEnv *env) {
    const char *address;
    TRY(transport->listen(options.address, &address));
    is_listening = true;
    LOG("listening over %s at %s", options.transport, address);
    if (!first_address)
        first_address = memory_copy_string(address);
    return announce_listening(env, address);
}

static struct error *serve_each_debugger(JNIEnv *env) {
    for (;;) {
        struct jdwp_link *link;
        struct error *error = transport->accept(interrupt, &link);
        futex_set(&is_listening, false);
        if (!link && !error)
            return NULL;
        bool has_frame = !JNI(PushLocalFrame, LOCAL_FRAME_CAPACITY);
        announce_not_listening(env);
        bool goes_on = !error && serve(env, link) && !(error = start_listening(env));
        if (has_frame)
            JNI(PopLocalFrame, NULL);
        if (!goes_on)
            return error;
    }
}

static void JNICALL run(jvmtiEnv *jvmti UNUSED, JNIEnv *env, void *argument UNUSED) {
    gate_exempt_thread();
    if (attached) {
        serve(env, attached);
        return;
    }
    struct error *error = serve_each_debugger(env);
    if (is_first_awaited) {
        first_error = error ? error : error_new(ERROR_FAILED, "the VM ended before a debugger came");
        futex_set(&is_first_awaited, false);
    } else if (error) {
        jvm_warn("ERROR: %s; the agent no longer listens", error->message);
        error_free(error);
    }
}

struct error *connection_start(JNIEnv *env, bool is_awaited) {
    interrupt = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    is_first_awaited = are_commands_barred = is_awaited;
    TRY(strcmp(options.transport, "dt_socket") ? transport_open_library(&transport)
                                               : transport_open_sockets(&transport));
    TRY(options.server ? start_listening(env) : transport->attach(interrupt, &attached));
    struct buffer name = {0};
    buffer_printf(&name, "JDWP Transport Listener: %s", options.transport);
    bool is_running = jvm_start_agent_thread(env, buffer_string(&name), run);
    buffer_free(&name);
    return is_running
               ? NULL
               : error_new(ERROR_FAILED, "cannot start the agent's thread; raise the limit on threads or memory");
}

struct error *connection_await_first(void) {
    futex_wait_while(&is_first_awaited, true);
    return first_error;
}

void connection_admit_commands(void) {
    futex_set(&are_commands_barred, false);
}

void connection_stop(void) {
    outbox_drain();
    TOLERATE(eventfd_write(interrupt, 1), "the exit only takes longer");
    /* Time to remove a Unix socket's file. */
    futex_wait(&is_listening, true, STOP_SECONDS);
}
