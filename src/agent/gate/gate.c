#include "agent/gate/gate.h"

#include "agent/gate/futex.h"

#include <pthread.h>

enum {
    COUNTERS = 16
};

/* Threads count themselves in on separate cache lines. */
static struct counter { _Alignas(64) atomic_uint inside; } counters[COUNTERS];

/* Odd while callbacks are kept out. A thread that sees no change knows that nobody suspended it meanwhile. */
static atomic_uint epoch;
static atomic_uint waiting;
static atomic_bool is_closed_for_good;
static pthread_mutex_t holder = PTHREAD_MUTEX_INITIALIZER;

static _Thread_local struct {
    struct counter *counter;
    bool is_inside;
    bool holds_lock;
    bool is_exempt;
    bool has_local_frame;
} self;

/* Any call into the JVM blocks while the caller is suspended; this is the cheapest. */
static void wait_while_suspended(JNIEnv *env) {
    JNI(ExceptionCheck);
}

void gate_leave(void) {
    self.is_inside = false;
    self.counter->inside--;
    if (UNLIKELY(epoch & 1))
        futex_wake(&self.counter->inside);
}

bool gate_enter(JNIEnv *env) {
    GATE_ASSERT_OUTSIDE();
    static atomic_uint next_counter;
    if (UNLIKELY(!self.counter))
        self.counter = &counters[next_counter++ % COUNTERS];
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
        self.counter->inside++;
        if (LIKELY(epoch == seen))
            return self.is_inside = true;
        gate_leave();
    }
}

void gate_exclude(void) {
    epoch++;
    for (struct counter *counter = counters; counter < counters + COUNTERS; counter++)
        for (unsigned inside; (inside = counter->inside);)
            futex_wait(&counter->inside, inside, 0);
}

void gate_admit(void) {
    epoch++;
    if (waiting)
        futex_wake(&epoch);
}

static void begin_holding(JNIEnv *env) {
    gate_exclude();
    self.is_inside = self.holds_lock = true;
    self.has_local_frame = !JNI(PushLocalFrame, LOCAL_FRAME_CAPACITY);
}

void gate_lock_exempt(JNIEnv *env) {
    GATE_ASSERT_OUTSIDE();
    pthread_mutex_lock(&holder);
    begin_holding(env);
}

bool gate_lock(JNIEnv *env) {
    GATE_ASSERT_OUTSIDE();
    if (self.is_exempt) {
        gate_lock_exempt(env);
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
    GATE_ASSERT_LOCKED();
    if (self.has_local_frame)
        JNI(PopLocalFrame, NULL);
    self.is_inside = self.holds_lock = false;
    gate_admit();
    pthread_mutex_unlock(&holder);
}

bool gate_is_inside(void) {
    return self.is_inside;
}

bool gate_is_locked(void) {
    return self.holds_lock;
}

void gate_exempt_thread(void) {
    self.is_exempt = true;
}

bool gate_is_exempt(void) {
    return self.is_exempt;
}

void gate_close_for_good(void) {
    GATE_ASSERT_LOCKED();
    is_closed_for_good = true;
}
