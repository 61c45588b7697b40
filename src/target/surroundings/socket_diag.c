/* Sockets through sock_diag(7), which alone tells how long one has been silent and who a Unix socket's peer is. */
#include "base/cstring.h"
#include "target/surroundings/private.h"

#include <fcntl.h>
#include <netinet/in.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include <linux/inet_diag.h>
#include <linux/rtnetlink.h>
#include <linux/sock_diag.h>
#include <linux/tcp.h>
#include <linux/unix_diag.h>

enum {
    REPLY_BYTES = 32 << 10,
    STATE_TIME_WAIT = 6
};

struct entry {
    const char *namespace;
    int netlink;
};

static int open_here(void) {
    return socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC, NETLINK_SOCK_DIAG);
}

/* A socket stays in the namespace that it was made in, so only this short-lived thread enters that. */
static void *open_there(void *context) {
    struct entry *entry = context;
    int namespace = open(entry->namespace, O_RDONLY | O_CLOEXEC);
    if (namespace >= 0 && setns(namespace, CLONE_NEWNET) == 0)
        entry->netlink = open_here();
    if (namespace >= 0)
        close(namespace);
    return NULL;
}

int sockets_open_netlink(pid_t process) {
    char path[32];
    snprintf(path, sizeof path, "/proc/%d/ns/net", process);
    struct stat own, other;
    if (stat("/proc/self/ns/net", &own) != 0 || (stat(path, &other) == 0 && own.st_ino == other.st_ino))
        return open_here();
    struct entry entry = {path, -1};
    pthread_t thread;
    if (pthread_create(&thread, NULL, open_there, &entry) == 0)
        pthread_join(thread, NULL);
    return entry.netlink;
}

/* Copies as much of the attribute as fits, and returns how much that is. */
static size_t copy_attribute(const struct nlmsghdr *message, size_t body_size, unsigned type, void *out, size_t size) {
    int left = (int)message->nlmsg_len - (int)NLMSG_SPACE(body_size);
    for (const struct rtattr *each = (const void *)((const char *)message + NLMSG_SPACE(body_size)); RTA_OK(each, left);
         each = RTA_NEXT(each, left)) {
        if (each->rta_type == type) {
            size = MIN_OF(size, RTA_PAYLOAD(each));
            memcpy(out, RTA_DATA(each), size);
            return size;
        }
    }
    return 0;
}

static struct socket_facts decode_inet(const struct nlmsghdr *message, const char *protocol, struct arena *arena) {
    const struct inet_diag_msg *body = NLMSG_DATA(message);
    size_t size = body->idiag_family == AF_INET ? 4 : 16;
    struct socket_facts facts = socket_facts_new(body->idiag_inode, protocol, body->idiag_state);
    facts.local = socket_address_text(arena, body->id.idiag_src, size, ntohs(body->id.idiag_sport));
    facts.remote = socket_address_text(arena, body->id.idiag_dst, size, ntohs(body->id.idiag_dport));
    facts.unread = body->idiag_rqueue;
    facts.unsent = body->idiag_wqueue;
    struct tcp_info info = {0};
    size_t told = copy_attribute(message, sizeof *body, INET_DIAG_INFO, &info, sizeof info);
    if (told >= offsetof(struct tcp_info, tcpi_pmtu)) {
        facts.ms_since_received = info.tcpi_last_data_recv;
        facts.ms_since_sent = info.tcpi_last_data_sent;
        facts.retransmits = info.tcpi_retransmits;
    }
    if (told >= offsetof(struct tcp_info, tcpi_segs_out)) {
        facts.bytes_received = (int64_t)info.tcpi_bytes_received;
        facts.bytes_delivered = (int64_t)info.tcpi_bytes_acked;
    }
    return facts;
}

static struct socket_facts decode_unix(const struct nlmsghdr *message, struct arena *arena) {
    const struct unix_diag_msg *body = NLMSG_DATA(message);
    struct socket_facts facts = socket_facts_new(body->udiag_ino, "unix", body->udiag_state);
    char name[128] = "";
    if (copy_attribute(message, sizeof *body, UNIX_DIAG_NAME, name, sizeof name - 1) && !*name)
        *name = '@';
    facts.local = arena_copy_string(arena, name);
    uint32_t peer;
    if (copy_attribute(message, sizeof *body, UNIX_DIAG_PEER, &peer, sizeof peer))
        facts.peer = peer;
    struct unix_diag_rqlen queues;
    if (copy_attribute(message, sizeof *body, UNIX_DIAG_RQLEN, &queues, sizeof queues)) {
        facts.unread = queues.udiag_rqueue;
        facts.unsent = queues.udiag_wqueue;
    }
    /* A connection that is not accepted yet has no inode, so only its listener's list leads to it. */
    uint32_t queued[256];
    size_t count = copy_attribute(message, sizeof *body, UNIX_DIAG_ICONS, queued, sizeof queued) / sizeof *queued;
    struct buffer list = {0};
    for (size_t i = 0; i < count; i++)
        buffer_printf(&list, " %u", queued[i]);
    facts.remote = count ? arena_copy_string(arena, buffer_string(&list)) : "";
    buffer_free(&list);
    return facts;
}

static bool dump(int netlink, const void *body, size_t size, const char *protocol, struct arena *arena,
                 socket_list *out) {
    struct nlmsghdr header = {NLMSG_LENGTH(size), SOCK_DIAG_BY_FAMILY, NLM_F_REQUEST | NLM_F_DUMP, 0, 0};
    struct iovec parts[] = {{&header, sizeof header}, {(void *)body, size}};
    if (sendmsg(netlink, &(struct msghdr){.msg_iov = parts, .msg_iovlen = COUNT_OF(parts)}, 0) < 0)
        return false;
    uint64_t reply[REPLY_BYTES / sizeof(uint64_t)];
    for (ssize_t left; (left = recv(netlink, reply, sizeof reply, MSG_DONTWAIT)) > 0;) {
        for (const struct nlmsghdr *each = (const void *)reply; NLMSG_OK(each, left); each = NLMSG_NEXT(each, left)) {
            if (each->nlmsg_type != SOCK_DIAG_BY_FAMILY)
                return each->nlmsg_type == NLMSG_DONE && *(const int *)NLMSG_DATA(each) == 0;
            VECTOR_PUSH(out, string_equals(protocol, "unix") ? decode_unix(each, arena)
                                                             : decode_inet(each, protocol, arena));
        }
    }
    return false;
}

bool sockets_ask_kernel(int netlink, const char *protocol, struct arena *arena, socket_list *out) {
    if (string_equals(protocol, "unix")) {
        struct unix_diag_req query = {.sdiag_family = AF_UNIX,
                                      .udiag_states = UINT32_MAX,
                                      .udiag_show =
                                          UDIAG_SHOW_NAME | UDIAG_SHOW_PEER | UDIAG_SHOW_RQLEN | UDIAG_SHOW_ICONS};
        return dump(netlink, &query, sizeof query, protocol, arena, out);
    }
    struct inet_diag_req_v2 query = {.sdiag_family = AF_INET,
                                     .sdiag_protocol = string_equals(protocol, "tcp") ? IPPROTO_TCP : IPPROTO_UDP,
                                     .idiag_ext = 1 << (INET_DIAG_INFO - 1),
                                     .idiag_states = ~(1U << STATE_TIME_WAIT)};
    if (!dump(netlink, &query, sizeof query, protocol, arena, out))
        return false;
    query.sdiag_family = AF_INET6;
    dump(netlink, &query, sizeof query, protocol, arena, out); /* It fails where the kernel has no IPv6. */
    return true;
}
