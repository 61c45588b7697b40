/* One look at a JVM that may be in trouble, and the further questions that can be put to it. */
#pragma once

#include "base/fatal_signal.h"
#include "base/surroundings.h"
#include "model/calls.h"
#include "model/jvm_facts.h"
#include "model/objects.h"
#include "model/values.h"

enum crash_kind {
    CRASH_NONE,
    CRASH_SIGNAL,
    CRASH_ABORT,            /* Native code called abort(), or sent its own process a signal. */
    CRASH_VM_ERROR,         /* The JVM gave up by itself. */
    CRASH_OUT_OF_MEMORY,    /* By -XX:+CrashOnOutOfMemoryError. */
    CRASH_NO_NATIVE_MEMORY, /* For the JVM's own use. */
};

/* Where the JVM's error handler writes its report. */
enum crash_report {
    REPORT_UNKNOWN, /* The flags are lost. */
    REPORT_IN_FILE,
    REPORT_ON_STDOUT,
    REPORT_ON_STDERR,
    REPORT_SUPPRESSED,
};

struct crash {
    enum crash_kind kind;
    struct fatal_signal signal; /* Of CRASH_SIGNAL and CRASH_ABORT. It may lack its cause. */
    bool is_in_error_handler;   /* The JVM's own, which writes the hs_err file. */
    bool is_checked;            /* False where a JVM in its error handler cannot be told from a sound one. */
    bool has_symbols;   /* Without them, one CRASH_VM_ERROR cannot be told from another, or from a lack of memory. */
    bool is_cause_lost; /* The JVM's record of it is. A CRASH_ABORT may then be the JVM's own, after a fault. */
    bool is_place_lost; /* The stack cannot be followed back from the dying to what caused it. */
    const struct location *recorded_place; /* Of a signal whose stack is lost; may be NULL. */
    const struct location *faulting_stub;  /* Generated code that has faulted and is no method; may be NULL. */
    bool is_out_of_stack;
    const char *message;   /* The JVM's or the C library's; may be NULL. */
    uint64_t wanted_bytes; /* Of CRASH_NO_NATIVE_MEMORY. */
    bool is_stray_call;    /* The thread jumped to where no code is. */
    enum crash_report report;
    const char *error_file; /* -XX:ErrorFile with the process id filled in; NULL if it is not set. */
};

/* How full the heap may be, by the collector's own figures. */
struct heap_use {
    uint64_t maximum, used;
    uint64_t room;      /* The most that long-lived objects can take before every collection has to be a full one. */
    uint64_t lasting;   /* What may be long-lived. It includes garbage that no collection has looked at yet. */
    bool has_old_space; /* Then `room` and `lasting` are those of the old generation. */
};

/* Whether the JVM is waiting for its threads to stop. */
struct safepoint {
    bool is_known;
    const char *why_unknown;    /* And the remedy. NULL if the JVM's variables are lost. */
    bool is_awaited;            /* Some threads have yet to reach it. */
    uint32_t number;            /* It changes with each safepoint. */
    uint64_t operation;         /* What the VM thread is working on, or 0. */
    const char *operation_name; /* Such as "VM_G1CollectFull"; may be NULL. */
    bool omits_loop_polls;      /* Compiled loops over an int are known to have no poll. */
    thread_list late; /* The threads that may not have stopped yet. For a carrier it has the virtual thread. */
};

struct observation {
    struct thread_dump dump; /* Its memory keeps the rest too. */
    struct crash crash;
    struct fatal_signal core_signal; /* The one that a core was written for. */
    struct heap_use heap;
    struct safepoint safepoint;
    const struct surroundings *surroundings; /* They are read beforehand, and lent by whoever inspects it. */
    int64_t nano_time;                       /* What System.nanoTime() gave; 0 if it is not known. */
    bool lacks_objects;                      /* Some memory that the threads or the inspector led to is lost. */
    bool has_only_stacks;                    /* It is a thread dump in text. */
    bool is_staggered;  /* Each thread was read at a moment of its own, so a circle of waits is no proof. */
    bool is_collecting; /* Objects were moving, so a lock can seem to have the wrong owner. */
};

void observation_free(struct observation *observation);

/* Signs that a waiting thread has moved on. A stack does not show that: a retry looks the same. */
struct wait_mark {
    pid_t target_id;    /* 0 for an unmounted thread, or if it is not known. */
    bool was_stopped;   /* For this look. */
    bool has_woken;     /* By itself, after its stack was read and before this mark was. */
    uint64_t wakeups;   /* As count_wakeups gave them at the look. */
    uint64_t deadline;  /* Equal in two pauses only for one and the same timed wait. 0 if it is not known. */
    double timeout;     /* Of a timed wait or a sleep, in seconds; 0 if it is not known. */
    uint64_t epoch;     /* Equal in two looks only if no object has moved in between. 0 if that cannot be told. */
    bool is_place_only; /* Nothing tells whether it has moved and come back. */
    bool is_in_kernel;  /* Of a thread in native code: it is blocked in a system call, and not computing. */
};

/* Who holds one lock, or whether one class is still being initialized, read again and again while the process runs. */
struct lock_watch {
    enum lock_kind kind;
    uint64_t address; /* Of the monitor, the synchronizer or the Klass. */
    const struct klass *klass;
    uint64_t owner; /* Of a semaphore: its permits. */
    uint64_t head;  /* Of a synchronizer's queue. It changes whenever a thread that has queued gets the lock. */
    uint64_t collections;
    unsigned new_heads; /* Since the last collection began. A concurrent one can account for a few. */
    bool has_had_new_head;
    bool may_have_moved; /* By a collection since the pause. */
    bool has_changed;
    bool is_change_sure; /* Otherwise it counts only if the synchronizer is still at its address. */
};

struct object_in_frame {
    uint64_t object;
    uint32_t frame; /* An index into the thread's stack. Of frames that a compiler has merged, the youngest. */
};

typedef VECTOR(struct object_in_frame) frame_object_list;
typedef VECTOR(const struct method *) method_list;

/*
 * Answers questions about the threads of an observation while the JVM is still as that shows it. What the evidence
 * cannot answer is NULL.
 */
struct inspector {
    struct objects *objects;
    /* Such a thread is about to wake, unless it waits for a monitor or a class. */
    bool (*is_interrupted)(struct inspector *inspector, const struct java_thread *thread);
    struct wait_mark (*mark_wait)(struct inspector *inspector, const struct java_thread *thread);
    struct lock_watch (*start_lock_watch)(struct inspector *inspector, const struct lock *awaited);
    /*
     * Appends those of the youngest `depth` frames, the youngest first. False if the frames cannot be found, as when a
     * virtual thread has run on since its stack was read.
     */
    bool (*list_frame_objects)(struct inspector *inspector, const struct java_thread *thread, size_t depth,
                               frame_object_list *out);
    struct frame_locals (*read_locals)(struct inspector *inspector, const struct java_thread *thread, size_t frame);
    /* The object in a local variable; 0 if it is null or cannot be told. */
    uint64_t (*read_variable)(struct inspector *inspector, const struct java_thread *thread, size_t frame,
                              uint16_t slot);
    uint64_t (*read_static)(struct inspector *inspector, struct klass *klass, const struct java_field *field);
    /* It is there together with read_static, read_variable and the next three. */
    const struct method_calls *(*read_calls)(struct inspector *inspector, const struct method *method);
    /* In the class or the nearest that it extends. NULL if there is none. */
    const struct method *(*find_method)(struct inspector *inspector, const struct klass *klass, const char *name,
                                        const char *descriptor);
    /* Appends those that the class itself declares. */
    void (*list_methods)(struct inspector *inspector, const struct klass *klass, method_list *out);
    /* Appends the loaded classes that can be read. */
    void (*list_classes)(struct inspector *inspector, klass_list *out);
    /* A static field of a class of the boot loader, such as "java/lang/System" and "out". 0 if it is not loaded. */
    uint64_t (*read_boot_static)(struct inspector *inspector, const char *internal_name, const char *field);
    /* Whether any thread has ever ended with an uncaught exception. */
    bool (*has_thread_died)(struct inspector *inspector);
};

/* Answers questions about a JVM that runs. Each takes a few microseconds, and none stops it. */
struct probe {
    void (*update_lock_watch)(struct probe *probe, struct lock_watch *watch);
    /* How often a thread has gone to sleep. A stop adds one as it begins, and one after its end. */
    uint64_t (*count_wakeups)(struct probe *probe, pid_t target_id);
};

/* What an analysis wants to know between two looks. Whoever watches decides when to ask. */
struct watcher {
    /* Returns false once there is nothing left to see. */
    bool (*sample)(void *context, struct probe *probe);
    /* After so many seconds, of at most `limit`. */
    bool (*wants_more)(void *context, struct probe *probe, double seconds, double limit);
    void *context;
};
