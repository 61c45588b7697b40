#include "jdwp/peers.h"

#include <arpa/inet.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

union socket_address {
    struct sockaddr any;
    struct sockaddr_in ipv4;
    struct sockaddr_in6 ipv6;
};

struct inet_end {
    struct in6_addr address;
    unsigned long port;
};

static struct in6_addr map_ipv4(const void *ipv4) {
    struct in6_addr mapped = {.s6_addr = {[10] = 0xff, [11] = 0xff}};
    memcpy(&mapped.s6_addr[12], ipv4, 4);
    return mapped;
}

static bool parse_subnet(char *text, struct jdwp_subnet *subnet) {
    char *bits = strchr(text, '/');
    if (bits)
        *bits++ = '\0';
    struct in_addr ipv4;
    unsigned long width = 128;
    if (inet_pton(AF_INET, text, &ipv4) == 1) {
        subnet->address = map_ipv4(&ipv4);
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
        return (struct inet_end){map_ipv4(&ipv4->sin_addr), ntohs(ipv4->sin_port)};
    return (struct inet_end){ipv6->sin6_addr, ntohs(ipv6->sin6_port)};
}

static bool is_loopback(const struct in6_addr *address) {
    return IN6_IS_ADDR_LOOPBACK(address) || (IN6_IS_ADDR_V4MAPPED(address) && address->s6_addr[12] == 127);
}

/* The kernel's tables print an address as 32-bit words in host order, then a colon and the port. */
static bool column_is(const char *column, struct inet_end end) {
    size_t digits = strcspn(column, ":");
    if ((digits != 8 && digits != 32) || !column[digits])
        return false;
    struct in6_addr address = {0};
    for (size_t i = 0; i < digits / 8; i++) {
        char word[9] = "";
        memcpy(word, column + 8 * i, 8);
        address.s6_addr32[i] = (uint32_t)strtoul(word, NULL, 16);
    }
    if (digits == 8)
        address = map_ipv4(&address);
    return !memcmp(&address, &end.address, sizeof address) && strtoul(column + digits + 1, NULL, 16) == end.port;
}

static bool find_owner(const char *table, struct inet_end peer, struct inet_end own, uid_t *user) {
    FILE *file = fopen(table, "re");
    if (!file)
        return false;
    bool found = false;
    char line[512], local[64], remote[64], owner[16], inode[24];
    while (!found && fgets(line, sizeof line, file)) {
        /* A socket that its owner has closed has no inode, and shows as root's. */
        found = sscanf(line, "%*s %63s %63s %*s %*s %*s %*s %15s %*s %23s", local, remote, owner, inode) == 4 &&
                column_is(local, peer) && column_is(remote, own) && strcmp(inode, "0") != 0;
    }
    fclose(file);
    if (found)
        *user = (uid_t)strtoul(owner, NULL, 10);
    return found;
}

static struct error *check_user(uid_t user) {
    if (user == 0 || user == geteuid())
        return NULL;
    return error_new(ERROR_PERMISSION, "user %u is refused: only user %u and root may connect", user, geteuid());
}

struct error *jdwp_peers_check(const struct jdwp_peers *peers, int socket) {
    union socket_address own = {.ipv6 = {0}}, other = {.ipv6 = {0}};
    if (getsockname(socket, &own.any, &(socklen_t){sizeof own}) ||
        getpeername(socket, &other.any, &(socklen_t){sizeof other}))
        return error_from_errno("cannot tell who connected");
    if (own.any.sa_family == AF_UNIX) {
        struct ucred credentials;
        if (getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &credentials, &(socklen_t){sizeof credentials}))
            return error_from_errno("cannot tell who connected");
        return peers->same_user ? check_user(credentials.uid) : NULL;
    }

    struct inet_end peer = end_of(&other);
    char name[INET6_ADDRSTRLEN];
    bool is_ipv4 = IN6_IS_ADDR_V4MAPPED(&peer.address);
    inet_ntop(is_ipv4 ? AF_INET : AF_INET6, &peer.address.s6_addr[is_ipv4 ? 12 : 0], name, sizeof name);
    bool allowed = !peers->subnet_count;
    for (size_t i = 0; i < peers->subnet_count; i++)
        allowed |= subnet_holds(&peers->subnets[i], &peer.address);
    if (!allowed)
        return error_new(ERROR_PERMISSION, "Peer not allowed to connect: %s; see the allow option", name);
    if (!peers->same_user)
        return NULL;
    uid_t user;
    if (!is_loopback(&peer.address) || !(find_owner("/proc/self/net/tcp", peer, end_of(&own), &user) ||
                                         find_owner("/proc/self/net/tcp6", peer, end_of(&own), &user)))
        return error_new(ERROR_PERMISSION, "%s is refused: its user is unknown; connect over loopback", name);
    return check_user(user);
}
