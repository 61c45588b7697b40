/*
 * What /proc tells about processes. Nothing here needs a pause, and the caller frees the buffers and lists. A process
 * that has ended has no threads.
 */
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "base/words.h"

#include <sys/types.h>

/* Fails unless the ids in /proc are those that system calls take. */
struct error *procfs_check(void);

/* Replaces the buffer's contents with /proc/PID/NAME. A thread's id serves as PID too. On failure errno tells why. */
bool procfs_read(pid_t pid, const char *name, struct buffer *out);

struct process_status {
    char state; /* As in ps: R, S, D, T, Z... */
    pid_t process_id;
    pid_t inner_id; /* In its own pid namespace. */
    pid_t tracer;
    uid_t user;
    int thread_count;
    bool catches_faults; /* It has a handler for SIGSEGV. */
};

bool procfs_status(pid_t pid, struct process_status *out);
/* The process's own id, or if its first thread has exited, that of another. 0 if none is left. */
pid_t procfs_live_thread(pid_t pid);
/* Negative if the process is gone. */
double procfs_age_seconds(pid_t pid);
double procfs_thread_age_seconds(pid_t pid, pid_t thread);
/* 0 if the process is gone. */
uint64_t procfs_resident_bytes(pid_t pid);
/* The last id that a process or thread has been given in our pid namespace; 0 if it is not known. */
pid_t procfs_newest_id(void);
/* Allows us as many descriptors as can be had, for files that are kept open. It is quickest before any thread starts.
 */
void procfs_allow_descriptors(void);
/* How many workers are worth starting to read a file of each of so many threads. */
size_t procfs_workers(size_t thread_count);
/* The folder of a process's threads, or -1. */
int procfs_open_threads(pid_t pid);
/*
 * Reads a short file of one thread as a string. `*kept` starts as -1. While descriptors last it gets one, which saves
 * most of the time of later reads, and which the caller closes. It may be NULL.
 */
bool procfs_read_thread(int folder, pid_t id, const char *name, int *kept, char *text, size_t size);
void procfs_list_processes(word_list *out);
void procfs_list_threads(pid_t pid, word_list *out);
