/* The native methods of Faults.java. */
#undef NDEBUG
#include <assert.h>
#include <jni.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define FAULT(name)                                                                                                    \
    JNIEXPORT void JNICALL Java_Faults_##name(__attribute__((unused)) JNIEnv *env, __attribute__((unused)) jclass type)

/* Being volatile, these keep the compiler from seeing the faults, and from turning calls into jumps. */
static volatile int *volatile nowhere;
static void (*volatile no_function)(void);
static volatile int after;

static __attribute__((noinline)) void store_result(void) {
    *nowhere = 1;
}

static __attribute__((noinline)) void descend(void) {
    volatile char room[256];
    room[0] = 1;
    if (!nowhere)
        descend();
    after = (unsigned char)room[0];
}

static void *run_worker(void *argument) {
    store_result();
    after++;
    return argument;
}

JNIEXPORT void JNICALL Java_Faults_enterForGood(JNIEnv *env, __attribute__((unused)) jclass type, jobject monitor) {
    (*env)->MonitorEnter(env, monitor);
}

JNIEXPORT jlong JNICALL Java_Faults_page(__attribute__((unused)) JNIEnv *env, __attribute__((unused)) jclass type) {
    return (jlong)(intptr_t)&after;
}

FAULT(block) {
    for (;;)
        pause();
}

FAULT(writeNull) {
    store_result();
    after++;
}

FAULT(callNull) {
    no_function();
    after++;
}

FAULT(callData) {
    no_function = (void (*)(void))calloc(1, 64);
    no_function();
    after++;
}

FAULT(overflowStack) {
    descend();
    after++;
}

FAULT(failAssertion) {
    assert(after == 42);
}

FAULT(raiseSignal) {
    raise(SIGSEGV);
    after++;
}

FAULT(divideByZero) {
    after = 42 / after;
}

FAULT(readCutFile) {
    after = *(volatile int *)mmap(NULL, 4096, PROT_READ, MAP_SHARED, memfd_create("empty", 0), 0);
}

FAULT(crashOtherThread) {
    pthread_t thread;
    pthread_create(&thread, NULL, run_worker, NULL);
    pthread_join(thread, NULL);
}

FAULT(crashUnhandled) {
    signal(SIGSEGV, SIG_DFL);
    store_result();
    after++;
}
