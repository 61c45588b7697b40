/* Who may connect. A zeroed struct is the default: on loopback our own user and root, and elsewhere everyone. */
#pragma once

#include "base/error.h"

#include <netinet/in.h>
#include <stdbool.h>

struct jdwp_subnet {
    struct in6_addr address; /* IPv4 in its mapped form. */
    int prefix_bits;
};

enum jdwp_users {
    JDWP_USERS_BY_ADDRESS,
    JDWP_USERS_OWN, /* Our user and root, and so only over Unix and loopback sockets. */
    JDWP_USERS_ANY,
};

struct jdwp_peers {
    struct jdwp_subnet subnets[32];
    size_t subnet_count;
    enum jdwp_users users;
    const char *remedy; /* How to ask for any user, such as "give the agent peer=any". */
};

/* Takes `*`, or addresses and subnets joined by `+`. */
struct error *jdwp_peers_allow(struct jdwp_peers *peers, const char *list);
/* Takes "user", "any", or NULL for the default. `option` is for the error. */
struct error *jdwp_peers_choose_users(struct jdwp_peers *peers, const char *option, const char *value);

/* The rules for the connections of this listening socket, with the default decided. */
struct jdwp_peers jdwp_peers_for_listener(const struct jdwp_peers *peers, int listening);

/*
 * NULL if the peer of this connected socket is admitted. A refusal is an ERROR_PERMISSION; any other error means that
 * the peer has left. With `tells_peer`, one on this machine that is refused for its user is sent the reason.
 */
struct error *jdwp_peers_check(const struct jdwp_peers *peers, int socket, bool tells_peer);
