/* A connection that carries packets, after its handshake. One thread receives; any may send or shut down. */
#pragma once

#include "base/error.h"
#include "jdwp/packet.h"

#define JDWP_HANDSHAKE "JDWP-Handshake"
/* Starts the line that a refused user gets instead. It is as long, since the JDK's agent quotes just that much. */
#define JDWP_REFUSAL "Needs peer=any"

enum {
    JDWP_HANDSHAKE_SIZE = sizeof JDWP_HANDSHAKE - 1,
    JDWP_LONGEST_REFUSAL = 300,
    /* The largest packet that a server takes. */
    JDWP_COMMAND_LIMIT = 64 << 20,
};

enum jdwp_receipt {
    JDWP_RECEIVED,
    JDWP_CLOSED,
    JDWP_MALFORMED, /* Unknown flags, or a length under the header's or over the limit. */
    JDWP_INTERRUPTED,
};

struct jdwp_link {
    /* The packet's body is valid until the next call. */
    enum jdwp_receipt (*receive)(struct jdwp_link *link, struct jdwp_packet *packet);
    /* Whole packets, one or several. False if the peer is gone. */
    bool (*send)(struct jdwp_link *link, const struct buffer *packets);
    /* Makes every receive and send fail from now on, those under way too. */
    void (*shut_down)(struct jdwp_link *link);
    void (*free)(struct jdwp_link *link);
};

/* Takes the socket. A receive that would wait returns JDWP_INTERRUPTED while `interrupt`, unless -1, is readable. */
struct jdwp_link *jdwp_link_over_socket(int socket, size_t packet_limit, int interrupt);

/* A debugger speaks first, whichever side connected. A timeout of 0 is none. A refusal is an ERROR_PERMISSION. */
struct error *jdwp_handshake(int socket, bool as_debugger, int timeout_ms);
