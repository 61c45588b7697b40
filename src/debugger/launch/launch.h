/* The ways to reach a JVM. Each gives a connected socket, its JDWP handshake done, which the caller owns. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "debugger/debugger.h"
#include "debugger/launch/options.h"
#include "jdwp/peers.h"

#include <stdbool.h>
#include <sys/types.h>

#define LAUNCH_DAEMON_ADVICE                                                                                           \
    "A daemon that was already running, as Gradle's or mvnd's may be, is not debugged. Use `gradle --no-daemon` or "   \
    "`mvn`."

/* Wherever a function takes `interrupt`, that is -1 or a descriptor that fails the wait by becoming readable. */

/*
 * A JVM of ours, in a session of its own, which the terminal's Ctrl-C does not reach. Until launched_release(), the
 * kernel kills it and its process group when we end, however we do.
 */
struct launched {
    pid_t pid;
    int output; /* With pipes_output: its standard output and error, which do not block. Otherwise -1. */
    int errors;
    struct buffer early_output; /* What it wrote to them before it connected. */
    struct buffer early_errors;
    struct program_input *input; /* With shares_terminal, or NULL. */
    struct family *family;       /* Of a wrapper, or NULL. */
    int kill_pipe[2];
    bool has_ended;
    int status; /* Once it has ended: its exit status, or 128 plus the signal. */
    int signal; /* What killed it, or 0. */
    double end_time;
    bool is_outlived; /* A wrapper has left a JVM running, so its status is not the program's. */
};

/*
 * Starts the JVM with our agent. It is suspended before main, and a VM_START event follows on the socket. If it ends
 * before it connects, the error has its status and what it wrote to the pipes.
 */
struct error *launch_jvm(const struct launch_options *options, int interrupt, struct launched **jvm, int *connected);
/* Whether it has ended within that time, which may be 0. */
bool launched_wait(struct launched *jvm, int timeout_ms);
/*
 * These take the place of debugger_next_event() and debugger_descriptor(), and `jvm` may be NULL. Under a wrapper, the
 * session may be swapped for that of another of its JVMs, which has the same breakpoints. The caller owns the one that
 * it is left with, and frees it after launched_free().
 */
bool launched_next_event(struct launched *jvm, struct debugger **debugger, struct arena *arena,
                         struct debugger_event *event);
int launched_descriptor(const struct launched *jvm, const struct debugger *debugger);
/* Whether a wrapper has just ended, and has left a process behind that may be a JVM on its way to call us. */
bool launched_may_still_call(const struct launched *jvm);
/* Sends SIGTERM: to the JVM, or to a wrapper and all that it has started. */
struct error *launched_terminate(const struct launched *jvm);
/* Lets it outlive us and launched_free(). */
void launched_release(struct launched *jvm);
/* Kills it, unless it has ended or is released. Takes NULL. */
void launched_free(struct launched *jvm);

/*
 * `target` is HOST:PORT, :PORT, [IPV6]:PORT, unix:PATH, or a bare number, which is always the id of a process that
 * runs our agent or the JDK's.
 */
struct error *launch_attach(const char *target, int interrupt, int *connected);

struct listen_options {
    const char *address;
    struct jdwp_peers peers;
    void (*listening)(void *context, const char *address); /* Told the port, or unix:PATH, before the wait. */
    void (*refused)(void *context, const char *reason);
    void *context;
};

/* Waits for a JVM whose agent has server=n. */
struct error *launch_listen(const struct listen_options *options, int interrupt, int *connected);
