/* The native methods of Faults.java. */
#undef NDEBUG
#include <assert.h>
#include <fcntl.h>
#include <jni.h>
#include <link.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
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

FAULT(measureNull) {
    after = (int)strlen((const char *)nowhere);
}

#ifdef __x86_64__
/* With neither a frame nor unwind data. */
__asm__(".pushsection .text; .type bare_leaf, @function; bare_leaf: movl 0, %eax; ret; .size bare_leaf, . - bare_leaf;"
        ".popsection");
__attribute__((visibility("hidden"))) int bare_leaf(void);

FAULT(faultInBareLeaf) {
    after = bare_leaf();
}
#endif

/* As a profiler does to read their symbols: whole, the first page alone, and a later part. */
static int map_again(struct dl_phdr_info *library, __attribute__((unused)) size_t size,
                     __attribute__((unused)) void *context) {
    static uintptr_t next = UINT64_C(1) << 37; /* Below every library. */
    int file = open(library->dlpi_name, O_RDONLY);
    if (file < 0)
        return 0;
    size_t page = getpagesize(), whole = (lseek(file, 0, SEEK_END) + page - 1) / page * page;
    const size_t parts[][2] = {{page, page}, {0, whole}, {0, page}};
    for (size_t i = 0; i < 3; next += parts[i++][1])
        assert(mmap((void *)next, parts[i][1], PROT_READ, MAP_PRIVATE, file, (off_t)parts[i][0]) != MAP_FAILED);
    close(file);
    return 0;
}

FAULT(mapLibrariesAgain) {
    dl_iterate_phdr(map_again, NULL);
}

static void say_done_and_block(void) {
    puts("DONE");
    fflush(stdout);
    for (;;)
        pause();
}

FAULT(blockAtExit) {
    atexit(say_done_and_block);
}

/* As an agent, it holds the JVM early in its start. */
JNIEXPORT jint JNICALL Agent_OnLoad(__attribute__((unused)) JavaVM *vm, __attribute__((unused)) char *options,
                                    __attribute__((unused)) void *reserved) {
    puts("READY");
    say_done_and_block();
    return 0;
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
