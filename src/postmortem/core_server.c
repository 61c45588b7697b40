#include "postmortem/core_server.h"

#include "base/output/output.h"
#include "evidence/heap.h"
#include "postmortem/server.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    MOST_CONNECTIONS = 32
};

struct connection {
    struct postmortem *backend;
    struct jdwp_link *link; /* NULL if the place is free. */
    pthread_t thread;
};

struct core_server {
    struct core_server_options options;
    struct warnings warnings; /* They outlive the caller's. */
    size_t told_warnings;
    struct evidence *evidence;
    struct heap *heap;
    struct postmortem *backend;
    struct connection connections[MOST_CONNECTIONS];
};

static void tell_new_warnings(void *context) {
    struct core_server *server = context;
    while (server->told_warnings < server->warnings.texts.count) {
        const char *text = server->warnings.texts.items[server->told_warnings++];
        if (server->options.warn)
            server->options.warn(server->options.context, text);
        else
            report_line("warning: ", text);
    }
}

struct error *core_server_open(struct core_server_options options, struct core_server **out) {
    struct core_server *server = memory_allocate(1, sizeof *server);
    server->options = options;
    struct error *error = evidence_open(options.target, options.sysroot, &server->warnings, &server->evidence);
    if (!error)
        error = evidence_expect_jvm(server->evidence, "the code and the variables that a debugger needs");
    if (!error)
        error = evidence_open_heap(server->evidence, (struct heap_options){0}, &server->heap);
    if (!error)
        error = postmortem_open(server->heap,
                                (struct postmortem_options){options.skip_unmounted, tell_new_warnings, server},
                                &server->backend);
    tell_new_warnings(server);
    if (error)
        core_server_close(server);
    *out = error ? NULL : server;
    return error;
}

static void *answer(void *context) {
    struct connection *connection = context;
    postmortem_serve(connection->backend, connection->link);
    connection->link->shut_down(connection->link);
    return NULL;
}

static struct connection *find_free_place(struct core_server *server) {
    struct connection *found = NULL;
    for (struct connection *each = server->connections; each < server->connections + MOST_CONNECTIONS; each++) {
        if (each->link && pthread_tryjoin_np(each->thread, NULL) == 0) {
            each->link->free(each->link);
            each->link = NULL;
        }
        found = each->link ? found : each;
    }
    return found;
}

struct error *core_server_add(struct core_server *server, int socket) {
    struct connection *connection = find_free_place(server);
    if (!connection) {
        close(socket);
        return error_new(ERROR_FAILED, "a debugger was turned away, as %d are connected; detach one", MOST_CONNECTIONS);
    }
    *connection = (struct connection){server->backend, jdwp_link_over_socket(socket, JDWP_COMMAND_LIMIT, -1), 0};
    /* Ctrl-C and its like are for the caller's thread. */
    sigset_t blocked, before;
    sigfillset(&blocked);
    sigdelset(&blocked, SIGBUS);
    sigdelset(&blocked, SIGSEGV);
    sigdelset(&blocked, SIGPROF); /* See base/budget/placement.h. */
    pthread_sigmask(SIG_BLOCK, &blocked, &before);
    int failure = pthread_create(&connection->thread, NULL, answer, connection);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (!failure)
        return NULL;
    connection->link->free(connection->link);
    connection->link = NULL;
    errno = failure;
    return error_from_errno("cannot start a thread for the debugger");
}

struct error *core_server_connect(struct core_server *server, int *socket) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return error_from_errno("cannot make a pair of sockets");
    struct error *error = core_server_add(server, ends[0]);
    if (error)
        close(ends[1]);
    *socket = error ? -1 : ends[1];
    return error;
}

bool core_server_close(struct core_server *server) {
    if (!server)
        return true;
    for (struct connection *each = server->connections; each < server->connections + MOST_CONNECTIONS; each++) {
        if (each->link) {
            each->link->shut_down(each->link);
            pthread_join(each->thread, NULL);
            each->link->free(each->link);
        }
    }
    bool is_whole = !server->warnings.is_partial;
    postmortem_close(server->backend);
    heap_close(server->heap);
    evidence_close(server->evidence);
    warnings_free(&server->warnings);
    free(server);
    return is_whole;
}
