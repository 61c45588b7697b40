#include "debugger/link/wire.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/memory.h"

#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    READ_SIZE = 64 << 10,
    PACKET_LIMIT = 1 << 30,
    SILENCE_SECONDS = 300,
};

static void set_option(int socket, int level, int name, int value) {
    setsockopt(socket, level, name, &value, sizeof value);
}

void wire_open(struct wire *wire, int socket, int interrupt) {
    *wire = (struct wire){.socket = socket, .interrupt = interrupt};
    /* A link that drops without a word is noticed in half a minute. A Unix socket refuses these, and needs none. */
    set_option(socket, IPPROTO_TCP, TCP_NODELAY, 1);
    set_option(socket, SOL_SOCKET, SO_KEEPALIVE, 1);
    set_option(socket, IPPROTO_TCP, TCP_KEEPIDLE, 15);
    set_option(socket, IPPROTO_TCP, TCP_KEEPINTVL, 5);
    set_option(socket, IPPROTO_TCP, TCP_KEEPCNT, 3);
}

void wire_take_leave(struct wire *wire) {
    if (wire->failure || wire->is_stalled || shutdown(wire->socket, SHUT_WR))
        return;
    char unread[4096];
    struct pollfd wait = {wire->socket, POLLIN, 0};
    for (double left, deadline = clock_seconds() + WIRE_GRACE_MS / 1e3; (left = deadline - clock_seconds()) > 0;)
        if (poll(&wait, 1, (int)(left * 1e3)) <= 0 || recv(wire->socket, unread, sizeof unread, MSG_DONTWAIT) <= 0)
            return;
}

void wire_close(struct wire *wire) {
    LOG("closing the connection after %u commands", wire->last_id);
    close(wire->socket);
    for (struct incoming *incoming; (incoming = wire_take_incoming(wire));)
        free(incoming);
    buffer_free(&wire->output);
    buffer_free(&wire->input);
    map_free(&wire->awaited);
}

struct reply *wire_send(struct wire *wire, struct arena *arena, enum jdwp_command command, const void *body,
                        size_t size) {
    jdwp_write_int(&wire->output, (int32_t)(JDWP_HEADER_SIZE + size));
    jdwp_write_number(&wire->output, ++wire->last_id, 4);
    jdwp_write_number(&wire->output, command, 3);
    buffer_append(&wire->output, body, size);
    LOG("command %u: %s, %zu bytes", wire->last_id, jdwp_command_name(command), size);
    if (!arena)
        return NULL;
    struct reply *reply = ARENA_NEW(arena, struct reply);
    *reply = (struct reply){.id = wire->last_id, .command = command, .arena = arena};
    map_put(&wire->awaited, reply->id, reply);
    return reply;
}

void wire_abandon(struct wire *wire, const struct arena *arena) {
    struct map kept = {0};
    MAP_EACH (entry, &wire->awaited) {
        if (((struct reply *)entry->value)->arena != arena)
            map_put(&kept, entry->key, entry->value);
    }
    map_free(&wire->awaited);
    wire->awaited = kept;
}

static void log_refusal(const struct jdwp_packet *packet) {
    const char *name = jdwp_error_name(packet->error);
    LOG("command %u failed with error %d (%s)", packet->id, packet->error, name ? name : "unknown");
}

static void fail(struct wire *wire, const char *reason) {
    LOG("%s", reason);
    wire->failure = reason;
}

static void deliver(struct wire *wire, const struct jdwp_packet *packet) {
    const struct jdwp_reader *body = &packet->body;
    if (packet->is_reply) {
        if (packet->error)
            log_refusal(packet);
        struct reply *reply = map_remove(&wire->awaited, packet->id);
        if (!reply)
            return;
        reply->has_come = true;
        reply->error = packet->error;
        reply->body = (struct jdwp_reader){arena_copy(reply->arena, body->next, body->left), body->left, false};
        return;
    }
    struct incoming *incoming = memory_allocate(1, sizeof *incoming + body->left);
    incoming->command = packet->command;
    incoming->size = body->left;
    memcpy(incoming->bytes, body->next, body->left);
    *(wire->first_incoming ? &wire->last_incoming->next : &wire->first_incoming) = incoming;
    wire->last_incoming = incoming;
}

struct incoming *wire_take_incoming(struct wire *wire) {
    struct incoming *incoming = wire->first_incoming;
    if (incoming)
        wire->first_incoming = incoming->next;
    return incoming;
}

void wire_reject(struct wire *wire) {
    fail(wire, "the JVM has sent a malformed packet, so the connection is closed");
    shutdown(wire->socket, SHUT_RDWR);
}

static void split_packets(struct wire *wire) {
    struct buffer *input = &wire->input;
    size_t used = 0;
    while (input->length - used >= 4) {
        const uint8_t *start = (const uint8_t *)input->data + used;
        size_t length = jdwp_read_number(&(struct jdwp_reader){.next = start, .left = 4}, 4);
        if (length <= PACKET_LIMIT && length > input->length - used)
            break;
        struct jdwp_packet packet;
        if (length > PACKET_LIMIT || !jdwp_packet_decode(start, length, &packet)) {
            wire_reject(wire);
            return;
        }
        deliver(wire, &packet);
        used += length;
    }
    if (used)
        memmove(input->data, input->data + used, input->length -= used);
    if (!input->length && input->capacity > 4 * READ_SIZE)
        buffer_free(input);
}

static void receive(struct wire *wire) {
    struct buffer *input = &wire->input;
    if (input->capacity - input->length <= READ_SIZE)
        buffer_grow(input, READ_SIZE);
    ssize_t got = recv(wire->socket, input->data + input->length, input->capacity - input->length - 1, MSG_DONTWAIT);
    if (got > 0) {
        input->length += got;
        split_packets(wire);
    } else if (!got || (errno != EINTR && errno != EAGAIN)) {
        fail(wire, "the connection to the JVM is lost: it was killed, it crashed, or the link dropped");
    }
}

static void transmit(struct wire *wire) {
    struct buffer *output = &wire->output;
    if (!output->length)
        return;
    ssize_t sent =
        send(wire->socket, output->data + wire->sent, output->length - wire->sent, MSG_DONTWAIT | MSG_NOSIGNAL);
    /* A broken link is left for the reading side to find, as the JVM's last words may still be there. */
    bool is_broken = sent < 0 && errno != EINTR && errno != EAGAIN;
    wire->sent += MAX_OF(sent, 0);
    if (is_broken || wire->sent == output->length)
        wire->sent = output->length = 0;
}

/* Returns whether the socket had news. */
static bool poll_once(struct wire *wire, int timeout_ms) {
    if (wire->failure)
        return false;
    transmit(wire);
    struct pollfd wait = {wire->socket, POLLIN | (wire->output.length ? POLLOUT : 0), 0};
    if (poll(&wait, 1, timeout_ms) <= 0)
        return false;
    if (wait.revents & ~POLLOUT)
        receive(wire);
    return true;
}

void wire_poll(struct wire *wire, int timeout_ms) {
    poll_once(wire, timeout_ms);
}

static bool is_interrupted(const struct wire *wire) {
    return wire->interrupt >= 0 && poll(&(struct pollfd){wire->interrupt, POLLIN, 0}, 1, 0) > 0;
}

struct error *wire_check(const struct wire *wire) {
    if (wire->failure)
        return error_new(ERROR_FAILED, "%s", wire->failure);
    return is_interrupted(wire) ? error_new(ERROR_FAILED, "interrupted") : NULL;
}

/* Returns false once the wait should end. */
static bool wait_a_while(struct wire *wire, double *last_news) {
    if (poll_once(wire, WIRE_GRACE_MS)) {
        *last_news = clock_seconds();
        return true;
    }
    double silence = clock_seconds() - *last_news;
    if (silence > SILENCE_SECONDS && !wire->failure)
        fail(wire, "the JVM has not answered for five minutes; `jloupe why PID` can tell what holds it up");
    return !wire->failure && !(silence * 1e3 >= WIRE_GRACE_MS && is_interrupted(wire));
}

void wire_flush(struct wire *wire) {
    double last_news = clock_seconds();
    for (transmit(wire); wire->output.length && wait_a_while(wire, &last_news);)
        transmit(wire);
}

void wire_exchange(struct wire *wire) {
    wire_flush(wire);
    if (!wire->first_incoming && !wire->failure)
        receive(wire);
}

struct error *wire_wait(struct wire *wire, const struct reply *reply) {
    if (reply->has_come)
        return NULL;
    double last_news = clock_seconds();
    bool has_given_up = wire->is_stalled && is_interrupted(wire);
    while (!has_given_up && !reply->has_come)
        has_given_up = !wait_a_while(wire, &last_news);
    wire->is_stalled = !reply->has_come;
    if (reply->has_come)
        return NULL;
    return error_new(ERROR_FAILED, "%s", wire->failure ? wire->failure : "interrupted");
}
