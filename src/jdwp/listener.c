#include "jdwp/listener.h"

#include "base/clock.h"
#include "base/memory.h"
#include "jdwp/address.h"
#include "jdwp/link.h"

#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

enum {
    CALLER_LIMIT = 32,
    MOST_REFUSALS_TOLD = 20,
    RETRY_MICROSECONDS = 50000,
};

/* A connection whose handshake is under way. */
struct caller {
    int socket;
    size_t matched;
};

struct jdwp_listener {
    int socket;
    struct jdwp_peers peers;
    struct jdwp_endpoint endpoint;
    char address[sizeof(struct sockaddr_un) + 8];
    struct caller callers[CALLER_LIMIT]; /* Oldest first. */
    size_t caller_count;
    bool as_debugger;
};

static const char *path_of(const struct jdwp_endpoint *endpoint) {
    return endpoint->address.ss_family == AF_UNIX ? ((const struct sockaddr_un *)&endpoint->address)->sun_path : NULL;
}

static void remove_if_stale(const struct jdwp_endpoint *endpoint) {
    struct stat status;
    if (lstat(path_of(endpoint), &status) || !S_ISSOCK(status.st_mode))
        return;
    int probe = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (probe < 0)
        return;
    if (connect(probe, (const struct sockaddr *)&endpoint->address, endpoint->size) && errno == ECONNREFUSED)
        unlink(path_of(endpoint));
    close(probe);
}

static int listen_on(struct jdwp_endpoint *endpoint) {
    int listening = socket(endpoint->address.ss_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (listening < 0)
        return -1;
    bool ready = true;
    if (path_of(endpoint)) {
        remove_if_stale(endpoint);
        /* bind() gives the file the socket's mode, so it is never open to others. */
        ready = !fchmod(listening, 0600);
    } else {
        setsockopt(listening, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
        setsockopt(listening, IPPROTO_IPV6, IPV6_V6ONLY, &(int){0}, sizeof(int));
    }
    struct sockaddr *address = (struct sockaddr *)&endpoint->address;
    if (ready && !bind(listening, address, endpoint->size) && !listen(listening, SOMAXCONN) &&
        !getsockname(listening, address, &endpoint->size))
        return listening;
    int reason = errno;
    close(listening);
    errno = reason;
    return -1;
}

struct error *jdwp_listener_open(const char *address, const struct jdwp_peers *peers, struct jdwp_listener **opened) {
    struct jdwp_endpoints endpoints;
    TRY(jdwp_address_resolve(address, &endpoints));
    for (size_t i = 0; i < endpoints.count; i++) {
        struct jdwp_endpoint *endpoint = &endpoints.items[i];
        int listening = listen_on(endpoint);
        if (listening < 0 && (errno == EAFNOSUPPORT || errno == EADDRNOTAVAIL))
            continue;
        if (listening < 0)
            break;
        struct jdwp_listener *listener = *opened = memory_allocate(1, sizeof *listener);
        *listener = (struct jdwp_listener){
            .socket = listening, .peers = jdwp_peers_for_listener(peers, listening), .endpoint = *endpoint};
        /* The port lies at the same place in both IP families. */
        if (path_of(endpoint))
            snprintf(listener->address, sizeof listener->address, "unix:%.108s", path_of(endpoint));
        else
            snprintf(listener->address, sizeof listener->address, "%u",
                     ntohs(((struct sockaddr_in *)&endpoint->address)->sin_port));
        return NULL;
    }
    return error_new(ERROR_FAILED, "bind failed: %s; choose another address than %s", strerror(errno), address);
}

void jdwp_listener_act_as_debugger(struct jdwp_listener *listener) {
    listener->as_debugger = true;
}

const char *jdwp_listener_address(const struct jdwp_listener *listener) {
    return listener->address;
}

static int take_caller(struct jdwp_listener *listener, size_t index) {
    int socket = listener->callers[index].socket;
    listener->caller_count--;
    memmove(&listener->callers[index], &listener->callers[index + 1],
            (listener->caller_count - index) * sizeof *listener->callers);
    return socket;
}

void jdwp_tell_of_refusal(const struct jdwp_accept_options *options, struct error *refusal) {
    static int told; /* The agent opens a new listener after each debugger. */
    if (options->refused && refusal->kind == ERROR_PERMISSION && told < MOST_REFUSALS_TOLD) {
        char line[JDWP_LONGEST_REFUSAL];
        snprintf(line, sizeof line, "%s%s", refusal->message,
                 ++told == MOST_REFUSALS_TOLD ? "; further refusals are not logged" : "");
        options->refused(options->context, line);
    }
    error_free(refusal);
}

static void admit_caller(struct jdwp_listener *listener, const struct jdwp_accept_options *options) {
    int socket = accept4(listener->socket, NULL, NULL, SOCK_CLOEXEC);
    if (socket < 0) {
        /* With no descriptor or memory to spare, the connection stays queued and would keep us spinning. */
        if (errno == EMFILE || errno == ENFILE || errno == ENOBUFS || errno == ENOMEM)
            usleep(RETRY_MICROSECONDS);
        return;
    }
    struct error *refusal = jdwp_peers_check(&listener->peers, socket, true);
    if (refusal) {
        jdwp_tell_of_refusal(options, refusal);
        close(socket);
        return;
    }
    if (listener->as_debugger)
        send(socket, JDWP_HANDSHAKE, JDWP_HANDSHAKE_SIZE, MSG_NOSIGNAL);
    if (listener->caller_count == CALLER_LIMIT)
        close(take_caller(listener, 0));
    listener->callers[listener->caller_count++] = (struct caller){.socket = socket};
}

/* False once the caller has shown that it does not speak JDWP. */
static bool hear(struct caller *caller, bool as_debugger) {
    char bytes[JDWP_HANDSHAKE_SIZE];
    ssize_t got = recv(caller->socket, bytes, sizeof bytes - caller->matched, MSG_DONTWAIT);
    if (got < 0)
        return errno == EINTR || errno == EAGAIN;
    if (!got || memcmp(bytes, &JDWP_HANDSHAKE[caller->matched], got) != 0)
        return false;
    caller->matched += got;
    return as_debugger || caller->matched < JDWP_HANDSHAKE_SIZE ||
           send(caller->socket, JDWP_HANDSHAKE, JDWP_HANDSHAKE_SIZE, MSG_NOSIGNAL) == JDWP_HANDSHAKE_SIZE;
}

struct error *jdwp_listener_accept(struct jdwp_listener *listener, struct jdwp_accept_options options, int *accepted) {
    double deadline = clock_seconds() + options.timeout_ms / 1e3;
    *accepted = -1;
    for (;;) {
        struct pollfd waits[CALLER_LIMIT + 2] = {{listener->socket, POLLIN, 0}, {options.interrupt, POLLIN, 0}};
        for (size_t i = 0; i < listener->caller_count; i++)
            waits[i + 2] = (struct pollfd){listener->callers[i].socket, POLLIN, 0};
        double left_ms = (deadline - clock_seconds()) * 1e3;
        if (options.timeout_ms && left_ms <= 0)
            return error_new(ERROR_FAILED, "timed out waiting for connection; attach sooner or raise the timeout");
        if (poll(waits, listener->caller_count + 2, options.timeout_ms ? (int)left_ms + 1 : -1) <= 0)
            continue;
        if (waits[1].revents)
            return NULL;
        for (size_t i = listener->caller_count; i--;) {
            if (!waits[i + 2].revents)
                continue;
            if (!hear(&listener->callers[i], listener->as_debugger)) {
                close(take_caller(listener, i));
            } else if (listener->callers[i].matched == JDWP_HANDSHAKE_SIZE) {
                *accepted = take_caller(listener, i);
                return NULL;
            }
        }
        if (waits[0].revents)
            admit_caller(listener, &options);
    }
}

void jdwp_listener_close(struct jdwp_listener *listener) {
    if (!listener)
        return;
    while (listener->caller_count)
        close(take_caller(listener, 0));
    if (path_of(&listener->endpoint))
        unlink(path_of(&listener->endpoint));
    close(listener->socket);
    free(listener);
}
