/* Who may connect. A zeroed struct admits everyone. */
#pragma once

#include "base/error.h"

#include <netinet/in.h>
#include <stdbool.h>

struct jdwp_subnet {
    struct in6_addr address; /* IPv4 in its mapped form. */
    int prefix_bits;
};

struct jdwp_peers {
    struct jdwp_subnet subnets[32];
    size_t subnet_count;
    bool same_user; /* Only our user and root, and so only over Unix and loopback sockets. */
};

/* Takes `*`, or addresses and subnets joined by `+`. */
struct error *jdwp_peers_allow(struct jdwp_peers *peers, const char *list);

/* NULL if the peer of this connected socket is admitted. */
struct error *jdwp_peers_check(const struct jdwp_peers *peers, int socket);
