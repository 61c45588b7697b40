#include "jdwp/peers.h"

#include "base/buffer.h"
#include "jdwp/link.h"
#include "jdwp/socket_owner.h"

#include <arpa/inet.h>
#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    USUAL_OVERFLOW_USER = 65534
};

union socket_address {
    struct sockaddr any;
    struct sockaddr_in ipv4;
    struct sockaddr_in6 ipv6;
};

static bool parse_subnet(char *text, struct jdwp_subnet *subnet) {
    char *bits = strchr(text, '/');
    if (bits)
        *bits++ = '\0';
    struct in_addr ipv4;
    unsigned long width = 128;
    if (inet_pton(AF_INET, text, &ipv4) == 1) {
        subnet->address = inet_map_ipv4(&ipv4);
        width = 32;
    } else if (inet_pton(AF_INET6, text, &subnet->address) != 1) {
        return false;
    }
    unsigned long prefix = bits ? strtoul(bits, NULL, 10) : width;
    subnet->prefix_bits = (int)(prefix + 128 - width);
    return prefix >= 1 && prefix <= width && (!bits || !bits[strspn(bits, "0123456789")]);
}

struct error *jdwp_peers_allow(struct jdwp_peers *peers, const char *list) {
    peers->subnet_count = 0;
    if (!strcmp(list, "*"))
        return NULL;
    for (const char *next = list;; next++) {
        int length = (int)strcspn(next, "+");
        char item[INET6_ADDRSTRLEN + 8];
        if (peers->subnet_count == COUNT_OF(peers->subnets))
            return error_new(ERROR_USAGE, "allow takes at most %zu entries; use subnets", COUNT_OF(peers->subnets));
        if (snprintf(item, sizeof item, "%.*s", length, next) >= (int)sizeof item ||
            !parse_subnet(item, &peers->subnets[peers->subnet_count++]))
            return error_new(ERROR_USAGE,
                             "invalid IP address or netmask '%.*s' in allow option; give * alone, or "
                             "ADDRESS[/BITS] joined by +",
                             length, next);
        next += length;
        if (!*next)
            return NULL;
    }
}

struct error *jdwp_peers_choose_users(struct jdwp_peers *peers, const char *option, const char *value) {
    if (value && strcmp(value, "user") != 0 && strcmp(value, "any") != 0)
        return error_new(ERROR_USAGE, "%s takes user or any, not '%s'", option, value);
    peers->users = !value ? JDWP_USERS_BY_ADDRESS : *value == 'u' ? JDWP_USERS_OWN : JDWP_USERS_ANY;
    return NULL;
}

static bool subnet_holds(const struct jdwp_subnet *subnet, const struct in6_addr *address) {
    for (int bit = 0; bit < subnet->prefix_bits; bit++)
        if ((subnet->address.s6_addr[bit / 8] ^ address->s6_addr[bit / 8]) & (0x80 >> bit % 8))
            return false;
    return true;
}

static struct inet_end end_of(const union socket_address *address) {
    const struct sockaddr_in *ipv4 = &address->ipv4;
    const struct sockaddr_in6 *ipv6 = &address->ipv6;
    if (address->any.sa_family == AF_INET)
        return (struct inet_end){inet_map_ipv4(&ipv4->sin_addr), ntohs(ipv4->sin_port)};
    return (struct inet_end){ipv6->sin6_addr, ntohs(ipv6->sin6_port)};
}

static bool is_loopback(const struct in6_addr *address) {
    return IN6_IS_ADDR_LOOPBACK(address) || (IN6_IS_ADDR_V4MAPPED(address) && address->s6_addr[12] == 127);
}

struct jdwp_peers jdwp_peers_for_listener(const struct jdwp_peers *peers, int listening) {
    struct jdwp_peers decided = *peers;
    union socket_address own = {.ipv6 = {0}};
    bool is_known = !getsockname(listening, &own.any, &(socklen_t){sizeof own});
    struct inet_end end = end_of(&own);
    /* A Unix socket is guarded by the mode of its file. */
    bool is_guarded = !is_known || (own.any.sa_family != AF_UNIX && is_loopback(&end.address));
    if (peers->users == JDWP_USERS_BY_ADDRESS)
        decided.users = is_guarded ? JDWP_USERS_OWN : JDWP_USERS_ANY;
    return decided;
}

/* Every user that our user namespace does not map shows as one and the same id, which may also be ours. */
static bool may_be_unmapped(uid_t user) {
    struct buffer text = {0};
    bool is_read = buffer_add_file(&text, "/proc/sys/kernel/overflowuid");
    bool may_be = user == (is_read ? strtoul(buffer_string(&text), NULL, 10) : USUAL_OVERFLOW_USER);
    text.length = 0;
    if (may_be && buffer_add_file(&text, "/proc/self/uid_map")) {
        /* Each line has two first ids and a count. */
        uint64_t mapped = 0;
        char *next = buffer_string(&text);
        for (size_t column = 0; next[strspn(next, " \n")] && column < text.length; column++) {
            uint64_t number = strtoull(next, &next, 10);
            mapped += column % 3 == 2 ? number : 0;
        }
        may_be = mapped < UINT32_MAX;
    } else if (may_be) {
        may_be = errno != ENOENT || access("/proc/self/status", F_OK) != 0; /* A kernel may have no such namespaces. */
    }
    buffer_free(&text);
    return may_be;
}

static struct error *check_user(const struct jdwp_peers *peers, uid_t user) {
    if (user == 0)
        return NULL;
    if (may_be_unmapped(user))
        return error_new(
            ERROR_PERMISSION,
            "user %u is refused: that id stands for everyone outside this user namespace; to admit anyone, %s", user,
            peers->remedy);
    if (user == geteuid())
        return NULL;
    if (geteuid() == 0)
        return error_new(ERROR_PERMISSION, "user %u is refused: only root may connect; to admit anyone, %s", user,
                         peers->remedy);
    return error_new(ERROR_PERMISSION, "user %u is refused: only user %u and root may connect; to admit anyone, %s",
                     user, geteuid(), peers->remedy);
}

static struct error *check_local_peer(const struct jdwp_peers *peers, int socket, struct inet_end peer,
                                      struct inet_end own, const char *name) {
    uid_t user;
    enum socket_owner owner = socket_owner_find(peer, own, &user);
    if (owner == OWNER_FOUND)
        return check_user(peers, user);
    /* A probe of the port is no news. */
    if (owner == OWNER_GONE || poll(&(struct pollfd){socket, POLLRDHUP, 0}, 1, 0) > 0)
        return error_new(ERROR_FAILED, "%s has left", name);
    return error_new(ERROR_PERMISSION,
                     "%s is refused: neither sock_diag nor /proc/net/tcp tells its user; to admit anyone, %s", name,
                     peers->remedy);
}

/* Passes the refusal on. A peer that misses the line is refused all the same. */
static struct error *tell(int socket, struct error *refusal) {
    if (!refusal || refusal->kind != ERROR_PERMISSION)
        return refusal;
    char line[JDWP_LONGEST_REFUSAL];
    snprintf(line, sizeof line, JDWP_REFUSAL ": %s\n", refusal->message);
    send(socket, line, strlen(line), MSG_NOSIGNAL | MSG_DONTWAIT);
    /* Closing with its handshake unread would reset the connection, and a tunnel might drop the line. */
    shutdown(socket, SHUT_WR);
    recv(socket, line, sizeof line, MSG_DONTWAIT);
    return refusal;
}

struct error *jdwp_peers_check(const struct jdwp_peers *peers, int socket, bool tells_peer) {
    union socket_address own = {.ipv6 = {0}}, other = {.ipv6 = {0}};
    if (getsockname(socket, &own.any, &(socklen_t){sizeof own}) ||
        getpeername(socket, &other.any, &(socklen_t){sizeof other}))
        return error_from_errno("cannot tell who connected");
    if (own.any.sa_family == AF_UNIX) {
        struct ucred credentials;
        if (getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &credentials, &(socklen_t){sizeof credentials}))
            return error_from_errno("cannot tell who connected");
        struct error *refusal = peers->users == JDWP_USERS_ANY ? NULL : check_user(peers, credentials.uid);
        return tells_peer ? tell(socket, refusal) : refusal;
    }

    struct inet_end peer = end_of(&other), ours = end_of(&own);
    char name[INET6_ADDRSTRLEN];
    bool is_ipv4 = IN6_IS_ADDR_V4MAPPED(&peer.address);
    inet_ntop(is_ipv4 ? AF_INET : AF_INET6, &peer.address.s6_addr[is_ipv4 ? 12 : 0], name, sizeof name);
    bool allowed = !peers->subnet_count;
    for (size_t i = 0; i < peers->subnet_count; i++)
        allowed |= subnet_holds(&peers->subnets[i], &peer.address);
    if (!allowed)
        return error_new(ERROR_PERMISSION, "Peer not allowed to connect: %s; see the allow option", name);
    if (peers->users == JDWP_USERS_ANY)
        return NULL;
    if (!is_loopback(&peer.address) && !is_loopback(&ours.address))
        return error_new(ERROR_PERMISSION, "%s is refused: its user is unknown; connect over loopback, or %s", name,
                         peers->remedy);
    struct error *refusal = check_local_peer(peers, socket, peer, ours, name);
    return tells_peer ? tell(socket, refusal) : refusal;
}
