/* Picks a process's sockets from those of its network namespace, and ties each to its other end. */
#include "base/cstring.h"
#include "target/surroundings/private.h"

#include <arpa/inet.h>
#include <unistd.h>

struct socket_facts socket_facts_new(int64_t inode, const char *protocol, unsigned state) {
    static const char *const states[] = {"UNKNOWN",   "ESTABLISHED", "SYN_SENT",   "SYN_RECV", "FIN_WAIT1", "FIN_WAIT2",
                                         "TIME_WAIT", "CLOSE",       "CLOSE_WAIT", "LAST_ACK", "LISTEN",    "CLOSING"};
    return (struct socket_facts){inode,    protocol, states[state < COUNT_OF(states) ? state : 0],
                                 "",       "",       false,
                                 NOT_TOLD, NOT_TOLD, NOT_TOLD,
                                 NOT_TOLD, NOT_TOLD, NOT_TOLD,
                                 NOT_TOLD, NOT_TOLD, NOT_TOLD,
                                 NOT_TOLD};
}

const char *socket_address_text(struct arena *arena, const void *address, size_t size, unsigned port) {
    struct in6_addr bytes = {0};
    char text[INET6_ADDRSTRLEN];
    memcpy(&bytes, address, size);
    if (!port)
        return "";
    if (size == sizeof bytes && !IN6_IS_ADDR_V4MAPPED(&bytes))
        return arena_printf(arena, "[%s]:%u", inet_ntop(AF_INET6, &bytes, text, sizeof text), port);
    return arena_printf(arena, "%s:%u", inet_ntop(AF_INET, bytes.s6_addr + size - 4, text, sizeof text), port);
}

struct index {
    struct map by_inode, by_ends, listeners;
    struct map listener_by_queued; /* By the inodes of the Unix sockets that wait to be accepted. */
};

static uint64_t key_of_ends(const char *local, const char *remote) {
    return hash_word(hash_of_text(local)) + hash_of_text(remote);
}

static bool is_unix(const struct socket_facts *socket) {
    return string_equals(socket->protocol, "unix");
}

static void index_socket(struct index *index, struct socket_facts *socket) {
    map_put(&index->by_inode, socket->inode, socket);
    if (string_equals(socket->state, "LISTEN")) {
        bool is_wildcard = string_starts_with(socket->local, "0.0.0.0:") || string_starts_with(socket->local, "[::]:");
        map_put(&index->listeners, hash_of_text(is_wildcard ? strrchr(socket->local, ':') : socket->local), socket);
        for (char *next = (char *)socket->remote; *next == ' ';)
            map_put(&index->listener_by_queued, strtoull(next, &next, 10), socket);
        socket->remote = "";
    } else if (string_equals(socket->protocol, "tcp")) {
        map_put(&index->by_ends, key_of_ends(socket->local, socket->remote), socket);
    }
}

static const struct socket_facts *listener_at(const struct index *index, const char *address) {
    const char *port = strrchr(address, ':');
    return map_get(&index->listeners, hash_of_text(address))
               ?: (port ? map_get(&index->listeners, hash_of_text(port)) : NULL);
}

static bool stays_on_host(const struct socket_facts *socket) {
    const char *port = strrchr(socket->local, ':');
    return port && (string_starts_with(socket->remote, "127.") ||
                    strncmp(socket->local, socket->remote, port + 1 - socket->local) == 0);
}

/* Returns its listener, if it has one. */
static const struct socket_facts *tie(const struct index *index, struct socket_facts *socket) {
    const struct socket_facts *peer = NULL, *listener = NULL;
    if (is_unix(socket)) {
        peer = socket->peer > 0 ? map_get(&index->by_inode, socket->peer) : NULL;
        listener = map_get(&index->listener_by_queued, socket->inode);
        socket->remote = peer ? peer->local : listener ? listener->local : "";
        socket->is_accepted = *socket->local && !*socket->remote && !string_equals(socket->state, "LISTEN");
    } else if (string_equals(socket->protocol, "tcp") && *socket->remote) {
        peer = map_get(&index->by_ends, key_of_ends(socket->remote, socket->local));
        socket->is_accepted = listener_at(index, socket->local) != NULL;
        listener = peer || stays_on_host(socket) ? listener_at(index, socket->remote) : NULL;
        /* An end that its owner has closed has no inode either. */
        if (peer && (peer->inode || string_equals(peer->state, "ESTABLISHED")))
            socket->peer = peer->inode;
    }
    socket->peer_unread = peer ? peer->unread : NOT_TOLD;
    socket->listener = listener ? listener->inode : NOT_TOLD;
    return listener;
}

static void keep(struct surroundings *out, struct map *kept, const struct socket_facts *socket) {
    if (map_get(kept, socket->inode))
        return;
    map_put(kept, socket->inode, out);
    VECTOR_PUSH(&out->sockets, *socket);
    VECTOR_LAST(&out->sockets)->local = arena_copy_string(&out->texts, socket->local);
    VECTOR_LAST(&out->sockets)->remote = arena_copy_string(&out->texts, socket->remote);
}

static void read_all(pid_t process, struct arena *arena, socket_list *all) {
    static const char *const protocols[] = {"tcp", "udp", "unix"};
    int netlink = sockets_open_netlink(process);
    for (size_t i = 0; i < COUNT_OF(protocols); i++) {
        size_t before = all->count;
        if (netlink < 0 || !sockets_ask_kernel(netlink, protocols[i], arena, all)) {
            all->count = before;
            sockets_read_tables(process, protocols[i], arena, all);
        }
    }
    if (netlink >= 0)
        close(netlink);
}

void sockets_read(pid_t process, struct surroundings *out) {
    bool has_any = false;
    VECTOR_EACH (file, &out->files)
        has_any |= open_file_is_socket(file);
    if (!has_any)
        return;
    struct arena arena = {0};
    socket_list all = {0};
    read_all(process, &arena, &all);
    struct index index = {0};
    struct map kept = {0};
    VECTOR_EACH (socket, &all)
        index_socket(&index, socket);
    VECTOR_EACH (file, &out->files) {
        struct socket_facts *socket = open_file_is_socket(file) ? map_get(&index.by_inode, file->inode) : NULL;
        if (!socket)
            continue;
        const struct socket_facts *listener = tie(&index, socket);
        keep(out, &kept, socket);
        if (listener)
            keep(out, &kept, listener);
    }
    map_free(&kept);
    map_free(&index.by_inode);
    map_free(&index.by_ends);
    map_free(&index.listeners);
    map_free(&index.listener_by_queued);
    VECTOR_FREE(&all);
    arena_free(&arena);
}
