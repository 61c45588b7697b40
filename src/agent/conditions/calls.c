#include "agent/conditions/calls.h"

#include "agent/conditions/conditions.h"
#include "agent/events/callbacks.h"
#include "agent/gate.h"
#include "agent/housekeeper.h"
#include "agent/suspension.h"
#include "base/clock.h"

#include <pthread.h>

static const double PATIENCE_SECONDS = 5;

/* Application threads make no call into the JVM under it, so none is suspended there. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct condition_call *first;
/* A virtual thread that calls Java from a callback is pinned, so its carrier's storage will do. */
static _Thread_local bool is_in_one;

bool calls_is_in_one(void) {
    return is_in_one;
}

void calls_begin(struct condition_call *call, const struct event *event, int32_t request_id) {
    JNIEnv *env = event->env;
    *call = (struct condition_call){JNI(NewGlobalRef, event->thread), request_id, clock_seconds(), .link = &first};
    pthread_mutex_lock(&lock);
    call->next = first;
    if (first)
        first->link = &call->next;
    first = call;
    pthread_mutex_unlock(&lock);
    housekeeper_expect_work();
    gate_leave();
    is_in_one = true;
}

bool calls_end(struct condition_call *call, const struct event *event) {
    JNIEnv *env = event->env;
    is_in_one = false;
    pthread_mutex_lock(&lock);
    *call->link = call->next;
    if (call->next)
        call->next->link = call->link;
    pthread_mutex_unlock(&lock);
    JNI(DeleteGlobalRef, call->thread);
    return callback_reenter(event, false);
}

bool calls_include_thread(JNIEnv *env, jthread thread) {
    pthread_mutex_lock(&lock);
    struct condition_call *call = first;
    while (call && !JNI(IsSameObject, call->thread, thread))
        call = call->next;
    pthread_mutex_unlock(&lock);
    return call;
}

/* Sending takes other locks, so it waits until this one is released. */
static bool take_overdue(JNIEnv *env, struct condition_call *overdue, bool *has_more) {
    double now = clock_seconds();
    pthread_mutex_lock(&lock);
    struct condition_call *call = first;
    for (; call; call = call->next) {
        if (call->is_reported)
            continue;
        if (suspension_count(env, call->thread))
            call->since = now;
        if (now - call->since > PATIENCE_SECONDS) {
            call->is_reported = true;
            *overdue =
                (struct condition_call){.thread = JNI(NewLocalRef, call->thread), .request_id = call->request_id};
            break;
        }
        *has_more = true;
    }
    pthread_mutex_unlock(&lock);
    return call;
}

bool calls_tend(JNIEnv *env) {
    bool has_more = false;
    for (struct condition_call call; take_overdue(env, &call, &has_more);)
        if (requests_find(call.request_id))
            conditions_send_note(env, call.thread, call.request_id, JDWP_NOTE_CALL_IS_BLOCKED,
                                 "a method that it calls has not returned after 5 s, and the thread waits for that");
    return has_more;
}
