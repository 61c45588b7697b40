/* Whose the other end of a TCP connection is, if that lies in our own network namespace. */
#pragma once

#include <netinet/in.h>
#include <sys/types.h>

struct inet_end {
    struct in6_addr address; /* IPv4 in its mapped form. */
    uint16_t port;
};

struct in6_addr inet_map_ipv4(const void *ipv4);

enum socket_owner {
    OWNER_FOUND,
    OWNER_UNLISTED, /* The kernel does not list the socket, or does not answer. */
    OWNER_GONE,     /* It has closed the socket. */
};

/* The user is as our user namespace sees it. */
enum socket_owner socket_owner_find(struct inet_end peer, struct inet_end own, uid_t *user);
