/* A debug adapter: the debugger, spoken to in the Debug Adapter Protocol. */
#pragma once

#include "base/error.h"

struct dap_core {
    const char *target;  /* A core file or a process id. */
    const char *sysroot; /* May be NULL. */
    /* Shows a warning in the editor. Any thread may call it until the core is closed. */
    void (*warn)(void *context, const char *text);
    void *context;
};

/* The read-only JDWP server, which lives in a layer that this one may not use. */
struct dap_core_opener {
    /* Gives a socket to it, with the handshake done. `*server` is to be closed even if that fails. */
    struct error *(*open)(struct dap_core core, void **server, int *connected);
    void (*close)(void *server);
};

/* Serves one session, until the client disconnects or its input ends. Fails only if that input cannot be read. */
struct error *dap_serve(int input, int output, struct dap_core_opener core_opener);
