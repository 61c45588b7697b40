/*
 * The client's side of the socket. Commands collect until someone waits, so that all which do not depend on each other
 * share a round trip.
 */
#pragma once

#include "base/error.h"
#include "base/map.h"
#include "jdwp/packet.h"

enum {
    /* An interrupt waits this long for a reply, so that it does not cut short the work on an event. */
    WIRE_GRACE_MS = 500
};

struct reply {
    uint32_t id;
    enum jdwp_command command;
    bool has_come;
    bool is_noted; /* See ask_of_object(). */
    enum jdwp_error error;
    struct jdwp_reader body;
    struct arena *arena; /* Which holds this and its body. */
};

/* A command from the JVM. Release it with free(). */
struct incoming {
    struct incoming *next;
    enum jdwp_command command;
    size_t size;
    uint8_t bytes[];
};

struct wire {
    int socket;
    int interrupt;
    uint32_t last_id;
    struct buffer output, input;
    size_t sent;
    struct map awaited; /* Replies by id. */
    struct incoming *first_incoming, *last_incoming;
    bool is_stalled;     /* The last wait was given up, so the next gets no grace. */
    const char *failure; /* Why the link is of no more use, or NULL. */
};

void wire_open(struct wire *wire, int socket, int interrupt);
/* Sends nothing more, and gives the agent WIRE_GRACE_MS to close its end. Closing ours over unread replies would reset
 * the link, and the JDK's agent would print an error for each in the program's output. */
void wire_take_leave(struct wire *wire);
void wire_close(struct wire *wire);

/* With no arena the reply is dropped, and this gives NULL. */
struct reply *wire_send(struct wire *wire, struct arena *arena, enum jdwp_command command, const void *body,
                        size_t size);
/* Drops the replies that have yet to come into that arena, so that it can be freed. */
void wire_abandon(struct wire *wire, const struct arena *arena);

/* Sends all that has collected, and takes in what has come if no command from the JVM is waiting. */
void wire_exchange(struct wire *wire);
void wire_flush(struct wire *wire);
/* Sends, and takes in, once something has come or the time is up. */
void wire_poll(struct wire *wire, int timeout_ms);
struct error *wire_wait(struct wire *wire, const struct reply *reply);
struct incoming *wire_take_incoming(struct wire *wire);
/* Closes the link over a packet that makes no sense. */
void wire_reject(struct wire *wire);

/* NULL unless the link has failed or the user has interrupted. */
struct error *wire_check(const struct wire *wire);
