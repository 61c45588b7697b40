#include "agent/conditions/calls.h"

#include "agent/conditions/notes.h"
#include "agent/gate/gate.h"
#include "agent/gate/pending_work.h"
#include "agent/state/suspension.h"
#include "base/clock.h"

#include <pthread.h>

static const double CALL_LIMIT_SECONDS = 5;
static const double ATTEMPT_SECONDS = 1;

/* Application threads make no call into the JVM under it, so none is suspended there. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct condition_call *first;
/* A virtual thread that calls Java from a callback is pinned, so its carrier's storage will do. */
static _Thread_local bool is_running;

bool calls_is_running(void) {
    return is_running;
}

void calls_begin(struct condition_call *call, const struct event *event, int32_t request_id, atomic_bool *is_disabled) {
    GATE_ASSERT_INSIDE();
    JNIEnv *env = event->env;
    double now = clock_seconds();
    *call = (struct condition_call){
        JNI(NewGlobalRef, event->thread), request_id,    now, now, .rescue.height = jvm_frame_count(NULL),
        .is_disabled = is_disabled,       .link = &first};
    pthread_mutex_lock(&lock);
    call->next = first;
    if (first)
        first->link = &call->next;
    first = call;
    pthread_mutex_unlock(&lock);
    pending_work_signal();
    gate_leave();
    is_running = true;
}

bool calls_end(struct condition_call *call, const struct event *event) {
    JNIEnv *env = event->env;
    is_running = false;
    pthread_mutex_lock(&lock);
    *call->link = call->next;
    if (call->next)
        call->next->link = call->link;
    pthread_mutex_unlock(&lock);
    bool is_inside = event_enter_gate(event, false);
    JNI(DeleteGlobalRef, call->thread);
    return is_inside;
}

bool calls_include_thread(JNIEnv *env, jthread thread) {
    GATE_ASSERT_LOCKED();
    pthread_mutex_lock(&lock);
    struct condition_call *call = first;
    while (call && !JNI(IsSameObject, call->thread, thread))
        call = call->next;
    pthread_mutex_unlock(&lock);
    return call;
}

static struct condition_call *take_due(JNIEnv *env, double now, bool *has_any) {
    pthread_mutex_lock(&lock);
    struct condition_call *call = first;
    *has_any = call;
    for (; call; call = call->next) {
        if (suspension_count(env, call->thread))
            call->since = call->last_attempt = now;
        if (now - call->last_attempt > ATTEMPT_SECONDS) {
            call->last_attempt = now;
            break;
        }
    }
    pthread_mutex_unlock(&lock);
    return call;
}

/* A call that ends meanwhile stays where it is, as its thread waits at the gate. */
bool calls_check_overdue(JNIEnv *env) {
    GATE_ASSERT_LOCKED();
    bool has_any;
    double now = clock_seconds();
    for (struct condition_call *call; (call = take_due(env, now, &has_any));) {
        bool is_ended = rescue_attempt(env, call->thread, &call->rescue);
        if ((is_ended || now - call->since > CALL_LIMIT_SECONDS) && !atomic_exchange(call->is_disabled, true) &&
            requests_find(call->request_id))
            notes_send(env, call->thread, call->request_id, JDWP_NOTE_DISABLED,
                       is_ended
                           ? "a method that it calls has deadlocked on a lock, and that call was ended"
                           : "a method that it calls has not returned after 5 s. That thread goes on when it does");
    }
    return has_any;
}
