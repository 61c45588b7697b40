/*
 * A core, or a capture of a process, behind the read-only JDWP server. Nothing here writes to standard output. The
 * server owns its evidence, and the caller closes the server. After a failure to open there is none.
 */
#pragma once

#include "base/error.h"

#include <stdbool.h>

struct core_server_options {
    const char *target;  /* A core file or a process id. */
    const char *sysroot; /* May be NULL. */
    bool skip_unmounted;
    /* Gets each warning once, from any thread. If it is NULL they go to standard error. */
    void (*warn)(void *context, const char *text);
    void *context;
};

struct core_server;

/* A process is paused only while it is copied. */
struct error *core_server_open(struct core_server_options options, struct core_server **out);
/* Gives a debugger's end of a new connection, with the handshake done. The caller closes it. */
struct error *core_server_connect(struct core_server *server, int *socket);
/* Takes a socket whose handshake is done, and answers on it in a thread. */
struct error *core_server_add(struct core_server *server, int socket);
/* Ends every connection. Returns whether all that was asked for could be read. Takes NULL. */
bool core_server_close(struct core_server *server);
