#include "agent/gate/gate.h"

#include "agent/gate/futex.h"

#include <pthread.h>

enum {
    LANES = 16
};

/* Threads count themselves in on separate cache lines. */
static struct lane { _Alignas(64) atomic_uint inside; } lanes[LANES];

/* Odd while callbacks are kept out. A thread that sees no change knows that nobody suspended it meanwhile. */
static atomic_uint epoch;
static atomic_uint waiting;
static atomic_bool is_closed_for_good;
static pthread_mutex_t holder = PTHREAD_MUTEX_INITIALIZER;

static _Thread_local struct {
    struct lane *lane;
    bool is_inside;
    bool has_passage;
    bool has_local_frame;
} self;

/* Any call into the JVM blocks while the caller is suspended; this is the cheapest. */
static void wait_while_suspended(JNIEnv *env) {
    JNI(ExceptionCheck);
}

void gate_leave(void) {
    self.is_inside = false;
    self.lane->inside--;
    if (UNLIKELY(epoch & 1))
        futex_wake(&self.lane->inside);
}

bool gate_enter(JNIEnv *env) {
    static atomic_uint next_lane;
    if (UNLIKELY(!self.lane))
        self.lane = &lanes[next_lane++ % LANES];
    for (;;) {
        unsigned seen = epoch;
        if (UNLIKELY(is_closed_for_good))
            return false;
        if (UNLIKELY(seen & 1)) {
            waiting++;
            futex_wait(&epoch, seen, 0);
            waiting--;
            continue;
        }
        wait_while_suspended(env);
        self.lane->inside++;
        if (LIKELY(epoch == seen))
            return self.is_inside = true;
        gate_leave();
    }
}

void gate_exclude(void) {
    epoch++;
    for (struct lane *lane = lanes; lane < lanes + LANES; lane++)
        for (unsigned inside; (inside = lane->inside);)
            futex_wait(&lane->inside, inside, 0);
}

void gate_admit(void) {
    epoch++;
    if (waiting)
        futex_wake(&epoch);
}

static void begin_holding(JNIEnv *env) {
    gate_exclude();
    self.is_inside = true;
    self.has_local_frame = !JNI(PushLocalFrame, LOCAL_FRAME_CAPACITY);
}

void gate_take(JNIEnv *env) {
    pthread_mutex_lock(&holder);
    begin_holding(env);
}

bool gate_lock(JNIEnv *env) {
    if (self.has_passage) {
        gate_take(env);
        return true;
    }
    for (;;) {
        unsigned seen = epoch;
        if (is_closed_for_good)
            return false;
        wait_while_suspended(env);
        pthread_mutex_lock(&holder);
        if (epoch == seen) {
            begin_holding(env);
            return true;
        }
        pthread_mutex_unlock(&holder);
    }
}

void gate_unlock(JNIEnv *env) {
    if (self.has_local_frame)
        JNI(PopLocalFrame, NULL);
    self.is_inside = false;
    gate_admit();
    pthread_mutex_unlock(&holder);
}

bool gate_is_mine(void) {
    return self.is_inside;
}

void gate_grant_passage(void) {
    self.has_passage = true;
}

bool gate_has_passage(void) {
    return self.has_passage;
}

void gate_close_for_good(void) {
    is_closed_for_good = true;
}
