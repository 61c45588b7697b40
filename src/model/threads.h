/* Every thread with its frames and locks, as plain data that stays valid while the JVM runs on. */
#pragma once

#include "base/map.h"
#include "base/shared_arena.h"
#include "model/classes.h"

#include <sys/types.h>

enum frame_mode {
    MODE_INTERPRETED,
    MODE_COMPILED,
    MODE_UNKNOWN, /* A Java frame in a file that does not tell. Its bci is -1. */
    MODE_INLINED,
    MODE_NOT_JAVA
};

struct stack_frame {
    const struct location *location;
    uint32_t mode; /* enum frame_mode; the widths leave no padding, so that stacks compare as bytes. */
    uint32_t is_approximate;
};

/* Threads with the same frames share one. */
struct stack {
    size_t count;
    const struct stack_frame *frames; /* Youngest first. */
};

enum lock_kind {
    LOCK_HELD,
    LOCK_RELEASED_BY_WAIT, /* The frame entered it, and Object.wait() has given it up for now. */
    LOCK_ELIMINATED,
    LOCK_ENTERING,
    LOCK_WAITING, /* In Object.wait(). */
    LOCK_REENTERING,
    LOCK_PARKING,
    LOCK_CLASS_INITIALIZATION,
    LOCK_OWNED_SYNCHRONIZER, /* Of java.util.concurrent; it belongs to no frame. */
};

struct lock {
    enum lock_kind kind : 8;
    bool is_owner_missing; /* The awaited monitor names an owner that is none of the threads. */
    uint32_t frame;
    uint64_t object;              /* 0 if it was scalar-replaced or is not known. */
    const struct klass *klass;    /* The object's, or the class being initialized. May be NULL. */
    const struct klass *mirrored; /* What the object stands for, if it is a java.lang.Class. */
    uint64_t monitor;             /* Of an awaited object. */
    struct java_thread *owner;    /* Of an awaited lock; NULL if it is free or its owner has ended. */
};

enum thread_kind {
    THREAD_PLATFORM,
    THREAD_VIRTUAL,
    THREAD_NATIVE
};

/* JVMTI's thread state bits, as in java.lang.Thread. */
enum thread_status {
    STATUS_NEW = 0,
    STATUS_TERMINATED = 2,
    STATUS_RUNNABLE = 5,
    STATUS_CARRYING = 145,
    STATUS_SLEEPING = 225,
    STATUS_IN_WAIT = 401,
    STATUS_IN_TIMED_WAIT = 417,
    STATUS_PARKED = 657,
    STATUS_PARKED_TIMED = 673,
    STATUS_BLOCKED = 1025,
    STATUS_UNKNOWN = 0xffff,
};

struct java_thread {
    const char *name;
    int64_t id;
    uint64_t object;  /* The java.lang.Thread, or 0. */
    uint64_t address; /* The VM's record of a platform or native thread, or 0. */
    uint64_t last_java_sp;
    pid_t native_id; /* In the JVM's own pid namespace. */
    pid_t target_id; /* As the target knows it, or 0. A virtual thread has none. */
    uint16_t status; /* enum thread_status */
    uint8_t kind;    /* enum thread_kind */
    uint8_t priority;
    bool is_daemon;
    bool is_untracked;    /* A virtual thread that no container of the JDK's knows. */
    uint8_t os_state;     /* HotSpot's ThreadState */
    bool has_spare_locks; /* `locks` has room up to the next power of two. */
    uint32_t lock_count;
    struct lock *locks;          /* In the order of their frames. */
    struct java_thread *partner; /* A mounted thread's carrier, and the other way round. */
    const struct stack *stack;
    const char *problem; /* Why frames or locks are missing, or NULL. */
};

/* A thread dump in text has ids, but no objects. */
static inline bool thread_has_id(const struct java_thread *thread) {
    return thread->object || thread->id;
}

typedef VECTOR(const struct java_thread *) thread_list;

struct thread_dump {
    struct shared_arena *memory;             /* Keeps all that it points to, for as long as it is not freed. */
    bool lacks_threads;                      /* Some may be missing altogether. */
    bool lacks_frames;                       /* Some have a problem. */
    VECTOR(struct java_thread) threads;      /* Platform threads in the JVM's order, then virtual, then native ones. */
    const struct java_thread *faulted;       /* The one that has crashed, or the virtual thread on it. May be NULL. */
    const struct java_thread *out_of_memory; /* The one for whose OutOfMemoryError a heap dump was written, or NULL. */
    bool lacks_locks;                        /* It tells of no locks at all. */
    bool lacks_lock_owners;                  /* It does not tell who owns the locks of java.util.concurrent. */
    bool lacks_monitors; /* It does not tell who holds a monitor, or which one a thread is blocked on. */
};

void thread_dump_free(struct thread_dump *dump);
/* The lock that keeps the thread from running, or NULL. */
const struct lock *thread_awaited_lock(const struct java_thread *thread);
/* A name of java.lang.Thread.State, or "UNKNOWN". */
const char *thread_state_name(const struct java_thread *thread);
/* What jstack adds in brackets, such as "parking"; or NULL. */
const char *thread_state_detail(const struct java_thread *thread);
/* What ends jstack's first line, such as "waiting on condition". */
const char *thread_activity(const struct java_thread *thread);

#define PERIODIC_THREAD_NAME "VM Periodic Task Thread"

/* What the operating system says of a platform or native thread. */
struct thread_accounting {
    double cpu_seconds, age_seconds; /* Negative where not known. */
    int os_priority;
    bool has_os_priority;
};
