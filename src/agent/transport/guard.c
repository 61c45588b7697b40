#include "agent/transport/guard.h"

#include "agent/jvm/jvm.h"
#include "agent/options.h"
#include "base/cstring.h"
#include "base/vector.h"

#include <dirent.h>
#include <sys/stat.h>

struct tcp_socket {
    int descriptor;
    ino_t inode;
    bool is_listening;
    union {
        struct sockaddr any;
        struct sockaddr_in ipv4;
        struct sockaddr_in6 ipv6; /* The port lies at the same place in both. */
    } own;
};

typedef VECTOR(struct tcp_socket) socket_list;

static socket_list earlier;
static struct tcp_socket listener;
static struct jdwp_peers rules;

static bool describe(int descriptor, struct tcp_socket *out) {
    *out = (struct tcp_socket){.descriptor = descriptor, .own.ipv6 = {0}};
    struct stat status;
    int protocol, is_listening;
    if (getsockopt(descriptor, SOL_SOCKET, SO_PROTOCOL, &protocol, &(socklen_t){sizeof protocol}) ||
        protocol != IPPROTO_TCP || getsockname(descriptor, &out->own.any, &(socklen_t){sizeof out->own}) ||
        getsockopt(descriptor, SOL_SOCKET, SO_ACCEPTCONN, &is_listening, &(socklen_t){sizeof is_listening}) ||
        fstat(descriptor, &status))
        return false;
    out->inode = status.st_ino;
    out->is_listening = is_listening;
    return out->own.any.sa_family == AF_INET || out->own.any.sa_family == AF_INET6;
}

static struct error *list_sockets(bool listening, socket_list *out) {
    DIR *folder = opendir("/proc/self/fd");
    if (!folder)
        return error_new(ERROR_PERMISSION,
                         "cannot tell who connects over %s, as /proc/self/fd cannot be read; to admit anyone, %s",
                         options.transport, options.peers.remedy);
    struct tcp_socket found;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        if (string_is_number(entry->d_name) && describe(atoi(entry->d_name), &found) && found.is_listening == listening)
            VECTOR_PUSH(out, found);
    }
    closedir(folder);
    return NULL;
}

struct error *transport_guard_prepare(void) {
    earlier.count = 0;
    return options.peers.users == JDWP_USERS_ANY ? NULL : list_sockets(true, &earlier);
}

static bool is_new(const struct tcp_socket *socket) {
    VECTOR_EACH (each, &earlier) {
        if (each->inode == socket->inode)
            return false;
    }
    return true;
}

struct error *transport_guard_find_listener(const char *address) {
    rules.users = JDWP_USERS_ANY;
    if (options.peers.users == JDWP_USERS_ANY)
        return NULL;
    /* The program may have opened a port of its own meanwhile. */
    const char *colon = strrchr(address, ':'), *port = colon ? colon + 1 : address;
    socket_list sockets = {0};
    TRY(list_sockets(true, &sockets));
    VECTOR_EACH (socket, &sockets) {
        bool has_port = !string_is_number(port) || strtoul(port, NULL, 10) == ntohs(socket->own.ipv4.sin_port);
        if (rules.users == JDWP_USERS_ANY && has_port && is_new(socket)) {
            listener = *socket;
            rules = jdwp_peers_for_listener(&options.peers, socket->descriptor);
        }
    }
    VECTOR_FREE(&sockets);
    if (options.peers.users == JDWP_USERS_OWN && rules.users != JDWP_USERS_OWN)
        return error_new(ERROR_UNSUPPORTED,
                         "peer=user cannot be enforced over %s, which opens no TCP port; use dt_socket",
                         options.transport);
    return NULL;
}

static bool came_through_listener(const struct tcp_socket *socket) {
    const struct sockaddr_in *ipv4 = &listener.own.ipv4;
    const struct in6_addr *ipv6 = &listener.own.ipv6.sin6_addr;
    if (socket->own.any.sa_family != ipv4->sin_family || socket->own.ipv4.sin_port != ipv4->sin_port)
        return false;
    if (ipv4->sin_family == AF_INET)
        return !ipv4->sin_addr.s_addr || ipv4->sin_addr.s_addr == socket->own.ipv4.sin_addr.s_addr;
    bool is_wildcard = IN6_IS_ADDR_UNSPECIFIED(ipv6) || (IN6_IS_ADDR_V4MAPPED(ipv6) && !ipv6->s6_addr32[3]);
    return is_wildcard || IN6_ARE_ADDR_EQUAL(ipv6, &socket->own.ipv6.sin6_addr);
}

/* If the library holds several connections, any may be the one that it reads, so all must pass. */
struct error *transport_guard_check(void) {
    if (rules.users == JDWP_USERS_ANY)
        return NULL;
    socket_list sockets = {0};
    struct error *error = list_sockets(false, &sockets);
    bool is_found = false;
    VECTOR_EACH (socket, &sockets) {
        if (!error && came_through_listener(socket)) {
            is_found = true;
            error = jdwp_peers_check(&rules, socket->descriptor, false);
        }
    }
    VECTOR_FREE(&sockets);
    if (error || is_found)
        return error;
    return error_new(ERROR_PERMISSION, "a peer is refused: its connection over %s cannot be found; to admit anyone, %s",
                     options.transport, rules.remedy);
}

void transport_guard_log(void *context UNUSED, const char *reason) {
    jvm_warn("ERROR: %s", reason);
}
