#include "debugger/launch/private_socket.h"

#include "jdwp/address.h"
#include "jdwp/link.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    HANDSHAKE_TIMEOUT_MS = 30000
};

struct error *private_socket_open(struct private_socket *place) {
    const char *parent = getenv("TMPDIR");
    /* A comma or a quote would end the agent's option. */
    if (!parent || *parent != '/' || strlen(parent) > LONGEST_TEMPORARY_FOLDER || strpbrk(parent, ",'"))
        parent = "/tmp";
    snprintf(place->folder, sizeof place->folder, "%s/jloupe-XXXXXX", parent);
    if (!mkdtemp(place->folder))
        return error_new(ERROR_FAILED, "cannot make a folder in %s: %s; set TMPDIR to one that you can write to",
                         parent, strerror(errno));
    snprintf(place->address, sizeof place->address, "unix:%s/jdwp", place->folder);
    struct jdwp_endpoints endpoints;
    TRY(jdwp_address_resolve(place->address, &endpoints));
    place->socket = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (place->socket < 0 ||
        bind(place->socket, (struct sockaddr *)&endpoints.items[0].address, endpoints.items[0].size) ||
        listen(place->socket, SOMAXCONN))
        return error_from_errno("cannot listen on %s", place->address);
    return NULL;
}

void private_socket_close(const struct private_socket *place) {
    if (place->socket >= 0)
        close(place->socket);
    if (*place->address) {
        unlink(place->address + strlen("unix:"));
        rmdir(place->folder);
    }
}

struct error *private_socket_accept(const struct private_socket *place, int *connected) {
    int socket = accept4(place->socket, NULL, NULL, SOCK_CLOEXEC);
    if (socket < 0)
        return error_from_errno("cannot accept the JVM's connection");
    struct error *error = jdwp_handshake(socket, true, HANDSHAKE_TIMEOUT_MS);
    if (error)
        close(socket);
    else
        *connected = socket;
    return error;
}
