#include "jdwp/socket_owner.h"

#include <linux/inet_diag.h>
#include <linux/netlink.h>
#include <linux/sock_diag.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct in6_addr inet_map_ipv4(const void *ipv4) {
    struct in6_addr mapped = {.s6_addr = {[10] = 0xff, [11] = 0xff}};
    memcpy(&mapped.s6_addr[12], ipv4, 4);
    return mapped;
}

/* One look-up, however many sockets there are. An IPv4 query also finds an IPv6 socket with mapped addresses. */
static enum socket_owner ask_netlink(struct inet_end peer, struct inet_end own, uid_t *user) {
    bool is_ipv4 = IN6_IS_ADDR_V4MAPPED(&peer.address);
    struct {
        struct nlmsghdr header;
        struct inet_diag_req_v2 body;
    } query = {
        {.nlmsg_len = sizeof query, .nlmsg_type = SOCK_DIAG_BY_FAMILY, .nlmsg_flags = NLM_F_REQUEST},
        {.sdiag_family = is_ipv4 ? AF_INET : AF_INET6,
         .sdiag_protocol = IPPROTO_TCP,
         .idiag_states = UINT32_MAX,
         .id = {.idiag_sport = htons(peer.port),
                .idiag_dport = htons(own.port),
                .idiag_cookie = {INET_DIAG_NOCOOKIE, INET_DIAG_NOCOOKIE}}},
    };
    size_t skipped = is_ipv4 ? 12 : 0;
    memcpy(query.body.id.idiag_src, peer.address.s6_addr + skipped, sizeof peer.address - skipped);
    memcpy(query.body.id.idiag_dst, own.address.s6_addr + skipped, sizeof own.address - skipped);
    int netlink = socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC, NETLINK_SOCK_DIAG);
    if (netlink < 0)
        return OWNER_UNLISTED;
    struct {
        struct nlmsghdr header;
        struct inet_diag_msg body;
    } answer;
    struct sockaddr_nl kernel = {.nl_family = AF_NETLINK};
    bool is_answered = connect(netlink, (struct sockaddr *)&kernel, sizeof kernel) == 0 &&
                       send(netlink, &query, sizeof query, 0) == sizeof query &&
                       recv(netlink, &answer, sizeof answer, MSG_DONTWAIT) == sizeof answer &&
                       answer.header.nlmsg_type == SOCK_DIAG_BY_FAMILY;
    close(netlink);
    /* Where there is no such connection, the kernel offers whichever socket listens on the peer's port. */
    if (!is_answered || answer.body.id.idiag_dport != htons(own.port))
        return OWNER_UNLISTED;
    *user = answer.body.idiag_uid;
    /* A socket that its owner has closed has no inode, and may show as root's. */
    return answer.body.idiag_inode ? OWNER_FOUND : OWNER_GONE;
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
        address = inet_map_ipv4(&address);
    return !memcmp(&address, &end.address, sizeof address) && strtoul(column + digits + 1, NULL, 16) == end.port;
}

static enum socket_owner search_table(const char *table, struct inet_end peer, struct inet_end own, uid_t *user) {
    FILE *file = fopen(table, "re");
    if (!file)
        return OWNER_UNLISTED;
    bool found = false;
    char line[512], local[64], remote[64], owner[16], inode[24];
    while (!found && fgets(line, sizeof line, file)) {
        found = sscanf(line, "%*s %63s %63s %*s %*s %*s %*s %15s %*s %23s", local, remote, owner, inode) == 4 &&
                column_is(local, peer) && column_is(remote, own) && strcmp(inode, "0") != 0;
    }
    fclose(file);
    if (found)
        *user = (uid_t)strtoul(owner, NULL, 10);
    return found ? OWNER_FOUND : OWNER_UNLISTED;
}

/* Sandboxes and small kernels have no sock_diag. */
enum socket_owner socket_owner_find(struct inet_end peer, struct inet_end own, uid_t *user) {
    enum socket_owner result = ask_netlink(peer, own, user);
    if (result == OWNER_UNLISTED)
        result = search_table("/proc/self/net/tcp", peer, own, user);
    if (result == OWNER_UNLISTED)
        result = search_table("/proc/self/net/tcp6", peer, own, user);
    return result;
}
