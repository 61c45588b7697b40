/* Where debuggers come from: our own sockets, or a library with the jdwpTransport interface. One thread at a time. */
#pragma once

#include "jdwp/link.h"

struct transport {
    /* `*actual` is valid until the next call. */
    struct error *(*listen)(const char *address, const char **actual);
    /* Stops listening. The link is NULL if `interrupt`, a descriptor, became readable. */
    struct error *(*accept)(int interrupt, struct jdwp_link **link);
    struct error *(*attach)(int interrupt, struct jdwp_link **link);
};

/* Their errors start with "transport error" and its number, which tools look for. */
struct error *transport_open_sockets(const struct transport **transport);
struct error *transport_open_library(const struct transport **transport);
