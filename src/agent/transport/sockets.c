#include "agent/transport/transport.h"

#include "agent/options.h"
#include "agent/transport/guard.h"
#include "jdwp/address.h"
#include "jdwp/listener.h"

#include <jdwpTransport.h>
#include <unistd.h>

static struct jdwp_listener *listener;

static struct error *as_transport_error(jdwpTransportError number, struct error *cause) {
    if (!cause)
        return NULL;
    number = cause->kind == ERROR_USAGE ? JDWPTRANSPORT_ERROR_ILLEGAL_ARGUMENT : number;
    struct error *error = error_new(cause->kind, "transport error %d: %s", number, cause->message);
    error_free(cause);
    return error;
}

static struct error *start_listening(const char *address, const char **actual) {
    TRY(as_transport_error(JDWPTRANSPORT_ERROR_IO_ERROR,
                           jdwp_listener_open(address ? address : "0", &options.peers, &listener)));
    *actual = jdwp_listener_address(listener);
    return NULL;
}

static struct error *accept_debugger(int interrupt, struct jdwp_link **link) {
    int socket;
    struct error *error = jdwp_listener_accept(
        listener, (struct jdwp_accept_options){options.timeout_ms, interrupt, transport_guard_log, NULL}, &socket);
    jdwp_listener_close(listener);
    listener = NULL;
    *link = socket < 0 ? NULL : jdwp_link_over_socket(socket, JDWP_COMMAND_LIMIT, interrupt);
    return as_transport_error(JDWPTRANSPORT_ERROR_TIMEOUT, error);
}

static struct error *attach_to_debugger(int interrupt, struct jdwp_link **link) {
    int socket;
    TRY(as_transport_error(JDWPTRANSPORT_ERROR_IO_ERROR, jdwp_connect(options.address, options.timeout_ms, &socket)));
    struct error *error = jdwp_handshake(socket, false, options.timeout_ms);
    if (error)
        close(socket);
    else
        *link = jdwp_link_over_socket(socket, JDWP_COMMAND_LIMIT, interrupt);
    return as_transport_error(JDWPTRANSPORT_ERROR_IO_ERROR, error);
}

struct error *transport_open_sockets(const struct transport **transport) {
    static const struct transport sockets = {start_listening, accept_debugger, attach_to_debugger};
    *transport = &sockets;
    return options.allow ? as_transport_error(JDWPTRANSPORT_ERROR_ILLEGAL_ARGUMENT,
                                              jdwp_peers_allow(&options.peers, options.allow))
                         : NULL;
}
