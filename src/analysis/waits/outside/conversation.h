/* Whose turn it is on a socket: the kernel says who spoke last, and the thread's code says what it expects. */
#pragma once

#include "analysis/waits/outside/clients.h"
#include "analysis/waits/outside/private.h"

/* A peer that owes something and has been silent for so long is a finding. */
#define SILENT_SECONDS 2.5
/* Less than this is the latency of normal work. */
#define BRIEF_SECONDS 0.3

enum expectation {
    EXPECTS_ANSWER,
    EXPECTS_REST, /* Of an answer that has begun. */
    EXPECTS_GREETING,
    EXPECTS_HANDSHAKE,
    EXPECTS_CONNECTION,
    EXPECTS_ROOM, /* To write. */
    EXPECTS_BODY, /* Of a request that has begun. */
    EXPECTS_DATA, /* It cannot be told why. */
    EXPECTS_MESSAGE,
    EXPECTS_REQUEST,
};

enum debt {
    DEBT_NONE,     /* The thread is idle. */
    DEBT_UNKNOWN,  /* It matters only if work piles up behind it. */
    DEBT_POSSIBLE, /* As that, but it is mentioned: a subscription that was never confirmed looks the same. */
    DEBT_LIKELY,   /* One such thread may be a long poll or a paused download, and several are not. */
    DEBT_SURE,
};

struct conversation {
    const struct io_wait *io;
    const struct socket_facts *socket; /* May be NULL. */
    enum expectation expectation;
    enum debt debt; /* The peer's. */
    double silence; /* In seconds; negative if it is not known. */
};

/* Whether data has gone out since any last came in. */
bool socket_spoke_last(const struct socket_facts *socket);
/* Whether data has come in since any last went out. Within one tick of the clock, neither holds. */
bool socket_heard_last(const struct socket_facts *socket);
/* How long the silence must last to be a finding. The socket is known. */
double conversation_patience(const struct conversation *talk);
struct conversation conversation_of(const struct surroundings *known, const struct io_wait *io);
