/* Addresses: PORT, :PORT, HOST:PORT, [IPV6]:PORT, *:PORT and unix:PATH. Without a host they mean loopback. */
#pragma once

#include "base/error.h"

#include <stdbool.h>
#include <stddef.h>
#include <sys/socket.h>

struct jdwp_endpoint {
    struct sockaddr_storage address;
    socklen_t size;
};

/* What an address stands for, best first. */
struct jdwp_endpoints {
    struct jdwp_endpoint items[8];
    size_t count;
};

struct error *jdwp_address_resolve(const char *address, struct jdwp_endpoints *endpoints);

/* Connects, with no handshake yet. A timeout of 0 is none. */
struct error *jdwp_connect(const char *address, int timeout_ms, int *connected);
