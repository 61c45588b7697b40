/*
 * One instant of all platform threads, for a reading that began with vm_begin_running().
 *
 * A thread that sleeps is copied while the JVM runs, and the kernel's count proves that it has not run since. Those
 * that run, or keep waking, are held and then copied. The instant is reached when one check of all the sleepers finds
 * that none has run. The locks that threads wait for are copied just before that check. From then on, readers see the
 * copies, and everything else as it is by then.
 */
#pragma once

#include "hotspot/runtime/vm.h"

struct instant_options {
    bool native_frames;   /* Every thread of the process takes part, with the registers that unwinding needs. */
    bool reads_unmounted; /* First, by themselves. */
    /*
     * Holds every thread until vm_resume(), the collector's too, except for those whose wait a stop would break. The
     * reading is then as good as a pause.
     */
    bool holds_most;
    double collection_deadline; /* Until then, such a hold must not fall into a collection. */
    /* May be NULL. Is called while no thread runs, and again if it turns out that one did. */
    void (*while_still)(void *context);
    void *context;
};

/* Once in a reading. If it leaves a doubt in the snapshot, there is no instant. */
struct error *instant_take(struct vm *vm, struct instant_options options);
/* For vm_resume(). It leaves a doubt if something that was relied on has not held. */
void instant_end(struct vm *vm);

/* The JavaThreads of the instant; NULL if the reading has none. */
const word_list *instant_threads(const struct vm *vm);
/* NULL unless they were read by themselves. */
struct unmounted *instant_unmounted(const struct vm *vm);
