#include "jdwp/link.h"

#include "base/clock.h"
#include "base/memory.h"

#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    READ_SIZE = 16 << 10,
    REFUSAL_WAIT_MS = 1000
};

/* A peer that answers this fast is worth waiting for awake, as being woken takes longer than the work. */
static const double SPIN_SECONDS = 100e-6;
/* On a busy CPU a yield gives a whole time slice away. After one, spinning rests for many times as long. */
static const double LOST_SLICE_SECONDS = 500e-6, REST_FACTOR = 200, LONGEST_REST_SECONDS = 5;

struct socket_link {
    struct jdwp_link link;
    int socket;
    int interrupt;
    size_t packet_limit;
    struct buffer input;
    size_t consumed;
    bool is_peer_quick;
    double next_spin; /* By clock_seconds(). */
    pthread_mutex_t sending;
};

static bool send_all(int socket, const char *bytes, size_t size) {
    while (size) {
        ssize_t sent = send(socket, bytes, size, MSG_NOSIGNAL);
        if (sent < 0 && errno != EINTR)
            return false;
        bytes += MAX_OF(sent, 0);
        size -= MAX_OF(sent, 0);
    }
    return true;
}

static void yield(struct socket_link *self, double now) {
    sched_yield();
    double lost = clock_seconds() - now;
    if (lost > LOST_SLICE_SECONDS)
        self->next_spin = now + MIN_OF(REST_FACTOR * lost, LONGEST_REST_SECONDS);
}

/* The buffer grows with what arrives, not with what a header promises. */
static enum jdwp_receipt read_more(struct socket_link *self) {
    struct buffer *input = &self->input;
    if (self->consumed) {
        memmove(input->data, input->data + self->consumed, input->length -= self->consumed);
        self->consumed = 0;
    }
    if (!input->length && input->capacity > 4 * READ_SIZE)
        buffer_free(input);
    buffer_grow(input, READ_SIZE);
    double start = clock_seconds();
    for (;;) {
        struct pollfd waits[] = {{self->socket, POLLIN, 0}, {self->interrupt, POLLIN, 0}};
        double now = clock_seconds();
        if (self->is_peer_quick && now - start < SPIN_SECONDS && now >= self->next_spin)
            yield(self, now);
        else if (poll(waits, COUNT_OF(waits), -1) > 0 && !waits[0].revents)
            return JDWP_INTERRUPTED;
        ssize_t got =
            recv(self->socket, input->data + input->length, input->capacity - input->length - 1, MSG_DONTWAIT);
        if (got > 0) {
            input->length += got;
            self->is_peer_quick = clock_seconds() - start < 2 * SPIN_SECONDS;
            return JDWP_RECEIVED;
        }
        if (!got || (errno != EINTR && errno != EAGAIN))
            return JDWP_CLOSED;
    }
}

static enum jdwp_receipt receive_packet(struct jdwp_link *link, struct jdwp_packet *packet) {
    struct socket_link *self = (struct socket_link *)link;
    for (;;) {
        size_t available = self->input.length - self->consumed;
        if (available >= 4) {
            const uint8_t *start = (const uint8_t *)self->input.data + self->consumed;
            size_t length = jdwp_read_number(&(struct jdwp_reader){.next = start, .left = 4}, 4);
            if (length < JDWP_HEADER_SIZE || length > self->packet_limit)
                return JDWP_MALFORMED;
            if (length <= available) {
                self->consumed += length;
                return jdwp_packet_decode(start, length, packet) ? JDWP_RECEIVED : JDWP_MALFORMED;
            }
        }
        enum jdwp_receipt receipt = read_more(self);
        if (receipt != JDWP_RECEIVED)
            return receipt;
    }
}

static bool send_packets(struct jdwp_link *link, const struct buffer *packets) {
    struct socket_link *self = (struct socket_link *)link;
    pthread_mutex_lock(&self->sending);
    bool sent = send_all(self->socket, packets->data, packets->length);
    pthread_mutex_unlock(&self->sending);
    return sent;
}

static void shut_down(struct jdwp_link *link) {
    shutdown(((struct socket_link *)link)->socket, SHUT_RDWR);
}

static void free_link(struct jdwp_link *link) {
    struct socket_link *self = (struct socket_link *)link;
    close(self->socket);
    buffer_free(&self->input);
    pthread_mutex_destroy(&self->sending);
    free(self);
}

struct jdwp_link *jdwp_link_over_socket(int socket, size_t packet_limit, int interrupt) {
    /* Both fail on a Unix socket, which needs neither. */
    setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    setsockopt(socket, SOL_SOCKET, SO_KEEPALIVE, &(int){1}, sizeof(int));
    struct socket_link *self = memory_allocate(1, sizeof *self);
    *self = (struct socket_link){.link = {receive_packet, send_packets, shut_down, free_link},
                                 .socket = socket,
                                 .interrupt = interrupt,
                                 .packet_limit = packet_limit};
    pthread_mutex_init(&self->sending, NULL);
    return &self->link;
}

/* The rest of the line that JDWP_REFUSAL starts. It is a stranger's text. */
static struct error *read_refusal(int socket) {
    char line[JDWP_LONGEST_REFUSAL];
    size_t length = 0;
    double deadline = clock_seconds() + REFUSAL_WAIT_MS / 1e3;
    while (length < sizeof line - 1 && clock_seconds() < deadline &&
           poll(&(struct pollfd){socket, POLLIN, 0}, 1, REFUSAL_WAIT_MS) > 0 &&
           recv(socket, line + length, 1, MSG_DONTWAIT) == 1 && line[length] >= ' ' && line[length] <= '~')
        length++;
    line[length] = '\0';
    return error_new(ERROR_PERMISSION, "the other side does not admit us%s", length ? line : " without peer=any");
}

struct error *jdwp_handshake(int socket, bool as_debugger, int timeout_ms) {
    if (as_debugger && !send_all(socket, JDWP_HANDSHAKE, JDWP_HANDSHAKE_SIZE))
        return error_from_errno("handshake failed");
    double deadline = clock_seconds() + timeout_ms / 1e3;
    char greeting[JDWP_HANDSHAKE_SIZE];
    for (size_t length = 0; length < sizeof greeting;) {
        double left_ms = (deadline - clock_seconds()) * 1e3;
        if (!poll(&(struct pollfd){socket, POLLIN, 0}, 1, timeout_ms ? (int)MAX_OF(left_ms, 0) : -1))
            return error_new(ERROR_FAILED, "timeout during handshake; check that the peer speaks JDWP");
        ssize_t got = recv(socket, greeting + length, sizeof greeting - length, MSG_DONTWAIT);
        if (got < 0 && (errno == EINTR || errno == EAGAIN))
            continue;
        if (got <= 0)
            return error_new(ERROR_FAILED, "handshake failed: the peer closed the connection; it may not admit us");
        length += got;
        bool may_be_refusal = memcmp(greeting, JDWP_REFUSAL, length) == 0;
        if (may_be_refusal && length == sizeof greeting)
            return read_refusal(socket);
        if (!may_be_refusal && memcmp(greeting, JDWP_HANDSHAKE, length) != 0)
            return error_new(ERROR_FAILED, "handshake failed: the peer does not speak JDWP; check the address");
    }
    if (!as_debugger && !send_all(socket, JDWP_HANDSHAKE, JDWP_HANDSHAKE_SIZE))
        return error_from_errno("handshake failed");
    return NULL;
}
