#include "analysis/waits/outside/conversation.h"

#include <unistd.h>

/* With a shorter one, the program has chosen how long it will wait. */
static const double LONG_TIMEOUT_SECONDS = 100;
static const double TIMEOUT_SHARE = 0.65;

static bool is_unix(const struct socket_facts *socket) {
    return string_equals(socket->protocol, "unix");
}

/* The kernel counts the SYN as one byte. */
static bool has_sent_nothing(const struct socket_facts *socket) {
    return socket->bytes_delivered >= 0 && socket->bytes_delivered <= 1 && socket->unsent == 0;
}

bool socket_spoke_last(const struct socket_facts *socket) {
    if (socket->unsent > 0 || socket->peer_unread > 0)
        return true;
    return !has_sent_nothing(socket) &&
           (socket->bytes_received == 0 || socket->ms_since_sent < socket->ms_since_received);
}

bool socket_heard_last(const struct socket_facts *socket) {
    return socket->unsent <= 0 && socket->bytes_received > 0 &&
           (has_sent_nothing(socket) || socket->ms_since_sent > socket->ms_since_received);
}

static double silence_of(const struct socket_facts *socket, enum expectation expectation) {
    /* A SYN is sent again after a second, and after no less each further time. */
    if (socket && expectation == EXPECTS_CONNECTION && !is_unix(socket))
        return (double)socket->retransmits;
    if (!socket || socket->ms_since_received < 0 || socket->ms_since_sent < 0)
        return -1;
    /* Data that is sent again counts as sent. Its pauses double, so the silence is at least as long as the last. */
    if (socket->retransmits > 0)
        return MAX_OF((double)socket->ms_since_sent / 1e3, 0.2 * (double)((1 << MIN_OF(socket->retransmits, 9)) - 1));
    if (expectation == EXPECTS_ROOM)
        return (double)socket->ms_since_sent / 1e3;
    return (double)MIN_OF(socket->ms_since_received, socket->ms_since_sent) / 1e3;
}

double conversation_patience(const struct conversation *talk) {
    const struct socket_facts *socket = talk->socket;
    bool is_untaken = socket->retransmits > 0 || socket->peer_unread > 0;
    if (talk->expectation > EXPECTS_REST || is_untaken)
        return SILENT_SECONDS;
    /* A client that gives up sooner would never be seen to wait for so long. */
    return talk->io->is_timed ? MAX_OF(MIN_OF(TIMEOUT_SHARE * talk->io->timeout, ANSWER_SECONDS), SILENT_SECONDS)
                              : ANSWER_SECONDS;
}

static struct conversation expecting(enum expectation expectation, enum debt debt) {
    return (struct conversation){.expectation = expectation, .debt = debt};
}

static struct conversation judge_read(const struct socket_facts *socket, const struct intent *intent) {
    if (socket && socket->is_accepted > 0 && intent->is_in_body)
        return expecting(EXPECTS_BODY, DEBT_UNKNOWN);
    if (socket && (socket->is_accepted > 0 || string_equals(socket->protocol, "udp")))
        return expecting(socket->is_accepted > 0 ? EXPECTS_REQUEST : EXPECTS_MESSAGE, DEBT_NONE);
    bool spoke_last = socket && socket_spoke_last(socket);
    bool has_heard_nothing = socket && socket->bytes_received == 0;
    if (intent->is_handshake)
        return expecting(EXPECTS_HANDSHAKE, DEBT_SURE);
    if (intent->is_in_body)
        return expecting(EXPECTS_REST, DEBT_SURE);
    if (intent->is_in_stream)
        return expecting(EXPECTS_REST, DEBT_POSSIBLE);
    if (intent->listens)
        return intent->has_just_asked && spoke_last && has_heard_nothing ? expecting(EXPECTS_DATA, DEBT_POSSIBLE)
                                                                         : expecting(EXPECTS_MESSAGE, DEBT_NONE);
    if (socket && has_heard_nothing && has_sent_nothing(socket))
        return intent->is_opening ? expecting(EXPECTS_GREETING, DEBT_LIKELY) : expecting(EXPECTS_DATA, DEBT_UNKNOWN);
    if (intent->awaits_work)
        return expecting(EXPECTS_DATA, DEBT_POSSIBLE);
    /* What has come since the request may be no answer, such as the session tickets of TLS 1.3. */
    if (spoke_last || intent->has_just_asked)
        return expecting(EXPECTS_ANSWER, intent->repeats ? DEBT_LIKELY : DEBT_SURE);
    return intent->has_asked ? expecting(EXPECTS_REST, DEBT_POSSIBLE) : expecting(EXPECTS_DATA, DEBT_UNKNOWN);
}

struct conversation conversation_of(const struct surroundings *known, const struct io_wait *io) {
    const struct socket_facts *socket = io->file ? surroundings_socket(known, io->file->inode) : NULL;
    struct conversation talk;
    if (io->descriptor == STDIN_FILENO || (socket && string_equals(socket->state, "LISTEN")))
        talk = expecting(EXPECTS_REQUEST, DEBT_NONE);
    else if (io->operation == OPERATION_CONNECT || (socket && string_equals(socket->state, "SYN_SENT")))
        talk = expecting(EXPECTS_CONNECTION, DEBT_SURE);
    else if (io->operation == OPERATION_WRITE)
        talk = expecting(EXPECTS_ROOM, io->is_timed && socket && socket->is_accepted > 0 ? DEBT_LIKELY : DEBT_SURE);
    else
        talk = judge_read(socket, io->intent);
    if (talk.debt == DEBT_SURE && talk.expectation == EXPECTS_ANSWER && io->is_timed &&
        io->timeout < LONG_TIMEOUT_SECONDS)
        talk.debt = DEBT_LIKELY;
    talk.io = io;
    talk.socket = socket;
    talk.silence = silence_of(socket, talk.expectation);
    return talk;
}
