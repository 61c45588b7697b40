#include "agent/gate/pending_work.h"

#include "agent/gate/futex.h"
#include <stdbool.h>

static atomic_uint has_work;

void pending_work_signal(void) {
    if (!has_work && !atomic_exchange(&has_work, true))
        futex_wake(&has_work);
}

void pending_work_await(void) {
    futex_wait_while(&has_work, false);
}

void pending_work_gather(double seconds) {
    futex_wait(&has_work, true, seconds);
}

void pending_work_interrupt(void) {
    futex_set(&has_work, true);
}

void pending_work_clear(void) {
    has_work = false;
}
