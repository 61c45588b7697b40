#include "agent/state/death.h"

#include "agent/gate/gate.h"
#include "agent/state/suspension.h"

#include <pthread.h>
#include <stdatomic.h>

enum {
    /* A command may wait for a class that a suspended thread is loading, and must not keep the VM from ending. */
    COMMAND_WAIT_SECONDS = 5
};

static atomic_bool is_dying, is_dead;
static pthread_mutex_t command_in_flight = PTHREAD_MUTEX_INITIALIZER;

void death_begin(JNIEnv *env, jthread thread) {
    gate_close_for_good();
    is_dying = true;
    LOG("the VM is dying");
    gate_exempt_thread();
    /* A VM that dies of a full heap may have no thread object for us. */
    if (thread)
        suspension_mark_dying(env, thread);
}

bool death_has_begun(void) {
    return is_dying;
}

bool death_refuses_commands(void) {
    return is_dead;
}

void death_begin_command(void *context UNUSED) {
    GATE_ASSERT_OUTSIDE();
    pthread_mutex_lock(&command_in_flight);
}

void death_end_command(void *context UNUSED) {
    pthread_mutex_unlock(&command_in_flight);
}

void death_refuse_commands(void) {
    GATE_ASSERT_OUTSIDE();
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += COMMAND_WAIT_SECONDS;
    bool has_waited = !pthread_mutex_timedlock(&command_in_flight, &deadline);
    is_dead = true;
    LOG("commands are refused%s", has_waited ? "" : ", though one is still running");
    if (has_waited)
        pthread_mutex_unlock(&command_in_flight);
}
