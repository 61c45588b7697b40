/* Where launched JVMs call us: a socket in a folder that only we can enter. */
#pragma once

#include "base/error.h"

enum {
    LONGEST_TEMPORARY_FOLDER = 70 /* The socket's path must fit into a sockaddr_un. */
};

struct private_socket {
    char folder[LONGEST_TEMPORARY_FOLDER + 16];
    char address[LONGEST_TEMPORARY_FOLDER + 32];
    int socket;
};

/* Close it on failure too. */
struct error *private_socket_open(struct private_socket *place);
/* Takes a call that is waiting, and shakes hands. */
struct error *private_socket_accept(const struct private_socket *place, int *connected);
void private_socket_close(const struct private_socket *place);
