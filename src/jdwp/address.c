#include "jdwp/address.h"

#include <errno.h>
#include <fcntl.h>
#include <netdb.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/un.h>
#include <unistd.h>

static struct error *resolve_path(const char *path, struct jdwp_endpoints *endpoints) {
    struct sockaddr_un *address = (struct sockaddr_un *)&endpoints->items[0].address;
    size_t length = strlen(path);
    if (!length || length >= sizeof address->sun_path)
        return error_new(ERROR_USAGE, "the path of a Unix socket takes 1 to %zu bytes", sizeof address->sun_path - 1);
    address->sun_family = AF_UNIX;
    memcpy(address->sun_path, path, length + 1);
    endpoints->items[endpoints->count++].size = sizeof *address;
    return NULL;
}

static void add_family(struct jdwp_endpoints *endpoints, const struct addrinfo *found, int family) {
    for (; found && endpoints->count < COUNT_OF(endpoints->items); found = found->ai_next) {
        if (found->ai_family != family)
            continue;
        struct jdwp_endpoint *endpoint = &endpoints->items[endpoints->count++];
        memcpy(&endpoint->address, found->ai_addr, endpoint->size = found->ai_addrlen);
    }
}

struct error *jdwp_address_resolve(const char *address, struct jdwp_endpoints *endpoints) {
    *endpoints = (struct jdwp_endpoints){0};
    if (!strncmp(address, "unix:", 5))
        return resolve_path(address + 5, endpoints);
    const char *colon = strrchr(address, ':');
    const char *port = colon ? colon + 1 : address;
    if (!*port || port[strspn(port, "0123456789")] || strtoul(port, NULL, 10) > 65535)
        return error_new(ERROR_USAGE, "invalid port number specified in '%s'; give PORT, HOST:PORT or unix:PATH",
                         address);

    size_t length = colon ? (size_t)(colon - address) : 0;
    bool bracketed = length > 2 && address[0] == '[' && address[length - 1] == ']';
    char host[NI_MAXHOST] = "";
    if (length >= sizeof host)
        return error_new(ERROR_USAGE, "the host name is longer than %zu bytes", sizeof host - 1);
    memcpy(host, address + bracketed, length - 2 * bracketed);

    bool everywhere = !strcmp(host, "*");
    struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV | (everywhere ? AI_PASSIVE : 0)};
    struct addrinfo *found;
    int failure = getaddrinfo(everywhere || !*host ? NULL : host, port, &hints, &found);
    if (failure)
        return error_new(ERROR_NOT_FOUND, "getaddrinfo: failed for host '%s': %s", host, gai_strerror(failure));
    /* The IPv6 wildcard serves both families. Otherwise IPv4 is where Java's clients look first. */
    add_family(endpoints, found, everywhere ? AF_INET6 : AF_INET);
    add_family(endpoints, found, everywhere ? AF_INET : AF_INET6);
    freeaddrinfo(found);
    return NULL;
}

/* Returns 0 or an errno. */
static int connect_within(int socket, const struct jdwp_endpoint *endpoint, int timeout_ms) {
    if (!connect(socket, (const struct sockaddr *)&endpoint->address, endpoint->size))
        return 0;
    if (errno != EINPROGRESS)
        return errno;
    int ready;
    do
        ready = poll(&(struct pollfd){socket, POLLOUT, 0}, 1, timeout_ms ? timeout_ms : -1);
    while (ready < 0 && errno == EINTR);
    int reason = ETIMEDOUT;
    if (ready > 0)
        getsockopt(socket, SOL_SOCKET, SO_ERROR, &reason, &(socklen_t){sizeof reason});
    return reason;
}

struct error *jdwp_connect(const char *address, int timeout_ms, int *connected) {
    struct jdwp_endpoints endpoints;
    TRY(jdwp_address_resolve(address, &endpoints));
    int first_reason = 0;
    for (size_t i = 0; i < endpoints.count; i++) {
        int attempt = socket(endpoints.items[i].address.ss_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
        int reason = attempt < 0 ? errno : connect_within(attempt, &endpoints.items[i], timeout_ms);
        if (!reason) {
            fcntl(attempt, F_SETFL, 0);
            *connected = attempt;
            return NULL;
        }
        if (attempt >= 0)
            close(attempt);
        first_reason = first_reason ? first_reason : reason;
    }
    errno = first_reason;
    return error_from_errno("connect failed to %s", address);
}
