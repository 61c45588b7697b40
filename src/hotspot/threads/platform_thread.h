/*
 * The JVM's list of Java threads, and the walk of one thread's stack. Under a pause. The caller frees the lists. A
 * thread whose record is damaged is left out with a warning.
 */
#pragma once

#include "hotspot/frames/frame.h"

struct platform_thread {
    uint64_t stack_low, stack_high;
    uint64_t address;  /* The JavaThread. */
    uint64_t object;   /* Its java.lang.Thread; 0 while it attaches. */
    pid_t native_id;   /* In the JVM's own pid namespace. */
    pid_t target_id;   /* As the target knows it; 0 if its registers are not known. */
    bool is_unstopped; /* Then they are only sp and pc. */
    uint64_t turns;    /* Of an unstopped one, as its os_thread has them. */
    struct registers registers;
};

typedef VECTOR(struct platform_thread) platform_thread_list;

static const double NUDGING_SECONDS = 0.1; /* For all threads of a reading. */

/*
 * Lists the threads in the JVM's order. In a process, a thread that was caught between two states first runs on for an
 * instant, so call this before reading anything else under a pause.
 */
void platform_threads_list(struct vm *vm, platform_thread_list *out);
/* Appends just their JavaThreads. */
void platform_threads_list_addresses(struct vm *vm, word_list *out);
/* The same as they are now, whatever instant the reading shows. False if the list is not whole. */
bool platform_threads_list_now(struct vm *vm, word_list *out);
/* Lets a stopped thread that is between two states run on until it is not. Returns whether it ran. */
bool platform_thread_settle(struct platform_thread *thread, struct frame_walk *walk, double deadline);
/* Reads all but the registers. */
struct platform_thread platform_thread_at(struct vm *vm, uint64_t address);
/* In Java code or in the VM, rather than blocked or in native code. */
bool platform_thread_is_running(struct vm *vm, const struct platform_thread *thread);
/* Replaces what the walk holds with the thread's frames, those of a virtual thread that it carries included. */
void platform_thread_walk(const struct platform_thread *thread, struct frame_walk *walk);

static inline uint64_t os_thread_of(struct vm *vm, uint64_t thread) {
    return vm_get(vm, thread, VM_THREAD_OSTHREAD);
}
