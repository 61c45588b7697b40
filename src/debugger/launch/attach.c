#include "base/cstring.h"
#include "base/log.h"
#include "base/memory.h"
#include "debugger/launch/launch.h"
#include "debugger/launch/process.h"
#include "jdwp/address.h"
#include "jdwp/link.h"
#include "jdwp/listener.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    TIMEOUT_MS = 10000
};

/* It has a thread of its own, which may enter another network namespace, and which an interrupt leaves to finish. */
struct attempt {
    char *target;
    int finished; /* An eventfd. */
    int socket;
    struct error *error;
    atomic_int owners;
};

static void attempt_release(struct attempt *attempt) {
    if (atomic_fetch_sub(&attempt->owners, 1) > 1)
        return;
    if (attempt->socket >= 0)
        close(attempt->socket);
    close(attempt->finished);
    error_free(attempt->error);
    free(attempt->target);
    free(attempt);
}

/* In a container, the same port on our own loopback is somebody else's. */
static struct error *enter_network_of(const char *pid, const char *address) {
    char path[64];
    snprintf(path, sizeof path, "/proc/%s/ns/net", pid);
    struct stat ours, theirs;
    if (stat("/proc/self/ns/net", &ours) || (!stat(path, &theirs) && ours.st_ino == theirs.st_ino))
        return NULL;
    int network = open(path, O_RDONLY | O_CLOEXEC);
    struct error *error = NULL;
    if (network < 0 || setns(network, CLONE_NEWNET))
        error = error_new(ERROR_PERMISSION,
                          "JVM %s listens on %s in another network namespace: %s; run as root, or publish the port and "
                          "attach to that",
                          pid, address, strerror(errno));
    if (network >= 0)
        close(network);
    return error;
}

static struct error *with_remedy(struct error *error, const char *remedy) {
    if (!error || error->kind == ERROR_USAGE)
        return error;
    struct error *longer = error_new(error->kind, "%s%s", error->message, remedy);
    error_free(error);
    return longer;
}

static struct error *connect_to(const char *address, int *socket) {
    LOG("connecting to %s", address);
    TRY(with_remedy(jdwp_connect(address, TIMEOUT_MS, socket),
                    "; check that the JVM's agent has server=y and this address, and that no other debugger has it"));
    struct error *error = jdwp_handshake(*socket, true, TIMEOUT_MS);
    bool is_refused = error && error->kind == ERROR_PERMISSION;
    return is_refused ? error : with_remedy(error, " (an agent does not answer while another debugger has it)");
}

static struct error *connect_to_process(const char *pid, int *socket) {
    struct buffer address = {0};
    struct error *error = launch_find_address(pid, &address);
    if (!error && string_starts_with(buffer_string(&address), "unix:")) {
        int file = launch_locate_file(pid, buffer_string(&address) + strlen("unix:"));
        if (file >= 0) {
            address.length = 0;
            buffer_printf(&address, "unix:/proc/self/fd/%d", file);
        }
        error = file < 0 ? with_remedy(error_from_errno("cannot reach %s", buffer_string(&address)),
                                       "; check that no other debugger has the JVM")
                         : connect_to(buffer_string(&address), socket);
        if (file >= 0)
            close(file);
    } else if (!error && !(error = enter_network_of(pid, buffer_string(&address)))) {
        error = connect_to(buffer_string(&address), socket);
    }
    buffer_free(&address);
    return error;
}

static void *run_attempt(void *argument) {
    struct attempt *attempt = argument;
    attempt->error = string_is_number(attempt->target) ? connect_to_process(attempt->target, &attempt->socket)
                                                       : connect_to(attempt->target, &attempt->socket);
    LOG("attaching to %s: %s", attempt->target, attempt->error ? attempt->error->message : "done");
    eventfd_write(attempt->finished, 1);
    attempt_release(attempt);
    return NULL;
}

struct error *launch_attach(const char *target, int interrupt, int *connected) {
    if (!string_is_number(target) && !strchr(target, ':'))
        return error_new(ERROR_USAGE, "cannot attach to '%s'; give HOST:PORT, :PORT, unix:PATH or a process id",
                         target);
    int finished = eventfd(0, EFD_CLOEXEC);
    if (finished < 0)
        return error_from_errno("cannot attach");
    struct attempt *attempt = memory_allocate(1, sizeof *attempt);
    *attempt = (struct attempt){.target = memory_copy_string(target), .finished = finished, .socket = -1, .owners = 2};
    pthread_t thread;
    struct error *error;
    if ((errno = pthread_create(&thread, NULL, run_attempt, attempt))) {
        error = error_from_errno("cannot attach");
        attempt->owners = 1;
        attempt_release(attempt);
        return error;
    }
    struct pollfd waits[] = {{finished, POLLIN, 0}, {interrupt, POLLIN, 0}};
    while (poll(waits, COUNT_OF(waits), -1) <= 0)
        continue;
    if (waits[0].revents) {
        pthread_join(thread, NULL);
        error = attempt->error;
        attempt->error = NULL;
    } else {
        pthread_detach(thread);
        error = error_new(ERROR_FAILED, "interrupted while attaching to %s", target);
    }
    if (!error) {
        *connected = attempt->socket;
        attempt->socket = -1;
    }
    attempt_release(attempt);
    return error;
}

struct error *launch_listen(const struct listen_options *options, int interrupt, int *connected) {
    struct jdwp_listener *listener;
    TRY(jdwp_listener_open(options->address, &options->peers, &listener));
    LOG("listening on %s", jdwp_listener_address(listener));
    options->listening(options->context, jdwp_listener_address(listener));
    jdwp_listener_act_as_debugger(listener);
    struct error *error = jdwp_listener_accept(
        listener,
        (struct jdwp_accept_options){.interrupt = interrupt, .refused = options->refused, .context = options->context},
        connected);
    jdwp_listener_close(listener);
    return error || *connected >= 0 ? error : error_new(ERROR_FAILED, "interrupted while waiting for a JVM");
}
