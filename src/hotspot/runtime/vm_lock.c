#include "hotspot/runtime/vm_lock.h"

#include <pthread.h>

static pthread_mutex_t mutex = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

void vm_lock(void) {
    pthread_mutex_lock(&mutex);
}

void vm_unlock(void) {
    pthread_mutex_unlock(&mutex);
}
